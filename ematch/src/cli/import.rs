//! `--import-ods`: from a TableGen dump to a dialect description.

use std::path::Path;

use ematch_runtime::ir::import_ods;

use super::output::{Output, check_files};
use super::{Stop, input, to_stderr};

/// Prints the description, and lists on standard error what it leaves out.
pub(super) fn run(dump: &Path, output: Option<&Path>) -> Result<(), Stop> {
    check_files(output.map(Path::to_owned).as_slice(), &[dump.to_owned()])?;
    let mut output = Output::new(output)?;
    let imported = import_ods(&input::read(Some(dump).filter(|path| path.as_os_str() != "-"))?)?;
    for omission in &imported.omissions {
        to_stderr(format_args!("note: {omission}"));
    }
    output.write(imported.description)?;
    output.commit(Vec::new())
}

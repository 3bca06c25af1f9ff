//! `@FILE` on the command line, which stands for the arguments in that file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ematch_runtime::ir::{Error, Source};

/// The words of a command line, with each `@FILE` replaced. As in LLVM's tools, a word stays as it
/// is if there is no such file.
pub(super) fn expand(mut words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::from_iter(words.next());
    words.try_for_each(|word| append(word, &mut Vec::new(), &mut expanded))?;
    Ok(expanded)
}

/// `open` holds the files whose words are being appended.
fn append(word: OsString, open: &mut Vec<PathBuf>, words: &mut Vec<OsString>) -> Result<(), Error> {
    let path = word.to_str().and_then(|word| word.strip_prefix('@')).map(Path::new);
    let Some(path) = path.filter(|path| path.exists() && !words.iter().any(|it| it == "--")) else {
        words.push(word);
        return Ok(());
    };
    let fault = |fault| Error::new(format!("the argument file '{}' {fault}", path.display()));
    if open.iter().any(|outer| outer == path) {
        return Err(fault("includes itself"));
    }
    let text = Source::read(path)?.text().trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let inner = shlex::split(&text).ok_or_else(|| fault("ends inside quotes"))?;
    open.push(path.into());
    inner.into_iter().try_for_each(|word| append(word.into(), open, words))?;
    open.pop();
    Ok(())
}

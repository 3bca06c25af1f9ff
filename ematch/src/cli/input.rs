//! Reading the input, and cutting it into parts.

use std::io::{self, IsTerminal, Read};
use std::ops::Range;
use std::path::Path;

use ematch_runtime::ir::{Error, Source};

use super::to_stderr;

/// Reads a file, or else standard input.
pub(super) fn read(path: Option<&Path>) -> Result<Source, Error> {
    if let Some(path) = path {
        return Source::read(path);
    }
    if io::stdin().is_terminal() {
        to_stderr("(reading standard input: Ctrl-D ends it, and --help says more)");
    }
    let mut bytes = Vec::new();
    match io::stdin().read_to_end(&mut bytes) {
        Ok(_) => Source::from_bytes("<stdin>", bytes),
        Err(error) => Err(Error::new(format!("cannot read standard input: {error}"))),
    }
}

/// The parts of a text between its markers, or all of it without a marker.
pub(super) fn parts(text: &str, marker: Option<&str>) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut line_start) = (Vec::new(), 0, 0);
    if let Some(marker) = marker.map(str::trim).filter(|marker| !marker.is_empty()) {
        for line in text.split_inclusive('\n') {
            if let Some(cut) = marker_in(line, marker) {
                parts.push(start..line_start + cut.start);
                start = line_start + cut.end;
            }
            line_start += line.len();
        }
    }
    parts.push(start..text.len());
    parts
}

/// The bytes of a line that separate two parts. As with `mlir-opt`, a marker may follow code, and a
/// comment may follow it, as in `// -----// IR Dump`. One in a longer comment or in a string is text.
fn marker_in(line: &str, marker: &str) -> Option<Range<usize>> {
    let (before, after) = line.split_once(marker)?;
    let is_text = before.contains("//") || before.matches('"').count() % 2 == 1;
    let start = if before.trim().is_empty() { 0 } else { before.len() };
    let ends_line = after.trim().is_empty() || after.trim_start().starts_with("//");
    if is_text || (!ends_line && marker.starts_with("//")) {
        return None;
    }
    Some(start..if ends_line { line.len() } else { line.len() - after.len() })
}

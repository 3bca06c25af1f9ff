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

/// The parts of a text between the lines that hold only the marker, or all of it without a marker.
pub(super) fn parts(text: &str, marker: Option<&str>) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    if let Some(marker) = marker.map(str::trim).filter(|marker| !marker.is_empty()) {
        for line in text.split_inclusive('\n') {
            if line.trim() == marker {
                parts.push(start..end);
                start = end + line.len();
            }
            end += line.len();
        }
    }
    parts.push(start..text.len());
    parts
}

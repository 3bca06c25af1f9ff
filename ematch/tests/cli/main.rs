//! `ematch-opt`, run as its users run it: from a shell.
#![cfg(unix)]

mod diagnostics;
mod docs;
mod flags;
mod formats;
mod insight;
mod output;
mod shell;

//! Ctrl-C: the first asks the search to stop, and the second ends the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::to_stderr;

/// Wrappers such as `timeout` pass one signal on twice. No finger is this fast.
const ECHO: Duration = Duration::from_millis(100);

/// What shells report for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

pub(super) fn set_on_ctrl_c(flag: Arc<AtomicBool>) {
    let mut first: Option<Instant> = None;
    // If the program around us has a handler, that one stays.
    let _ = ctrlc::set_handler(move || match first {
        Some(first) if first.elapsed() < ECHO => {}
        Some(_) => std::process::exit(INTERRUPTED),
        None => {
            first = Some(Instant::now());
            to_stderr("interrupted: keeping the best program so far; Ctrl-C again quits at once");
            flag.store(true, Ordering::Relaxed);
        }
    });
}

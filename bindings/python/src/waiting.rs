//! Long work that holds no lock of the interpreter, and that Ctrl-C stops.
//!
//! Python runs signal handlers only on its main thread, and only when asked to. So the work goes to
//! another thread, and the caller's thread does the asking.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

const BETWEEN_CHECKS: Duration = Duration::from_millis(20);

/// What a main thread commonly has. Only the pages that are used take memory.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work`, which must end soon after `interrupt` is set. That happens when a signal handler
/// raises an exception, which is then the result.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    interrupt: &AtomicBool,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        thread::scope(|scope| {
            // Nothing is sent: the worker drops its end when it returns or panics.
            let (is_running, has_ended) = mpsc::channel::<()>();
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = builder.spawn_scoped(scope, move || {
                let _is_running = is_running;
                work()
            })?;
            let mut signals = Ok(());
            while signals.is_ok()
                && has_ended.recv_timeout(BETWEEN_CHECKS) == Err(RecvTimeoutError::Timeout)
            {
                // A daemon thread may outlive the interpreter.
                signals = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
            }
            interrupt.store(signals.is_err(), Ordering::Relaxed);
            let value = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            signals.map(|()| value)
        })
    })
}

//! The progress bar of a pass that has run for a second.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ematch_runtime::passes::Progress;
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Context;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

const UNBOUNDED: &str = "{spinner} {prefix} {elapsed} {wide_msg}";
const BOUNDED: &str = "{spinner} {prefix} {elapsed} [{bar:16}] {wide_msg}";

/// Does some work, with a bar if standard error is a terminal. The bar is gone afterwards.
pub(super) fn with_bar<T>(
    label: &'static str,
    context: &mut Context,
    work: impl FnOnce(&mut Context) -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return work(context);
    }
    let bar = ProgressBar::hidden().with_style(style(UNBOUNDED)).with_prefix(label);
    let shared = bar.clone();
    context.progress = Some(Arc::new(move |progress| update(&shared, progress)));
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel();
        // Without a thread there is no bar, and the work goes on.
        let _ = thread::Builder::new().spawn_scoped(scope, move || draw(&bar, &done));
        work(context)
    })
}

/// Draws until the sender is dropped.
fn draw(bar: &ProgressBar, done: &Receiver<()>) {
    let is_working = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if is_working(DELAY) {
        bar.set_draw_target(ProgressDrawTarget::stderr());
        while is_working(TICK) {
            bar.tick();
        }
        bar.finish_and_clear();
    }
}

fn update(bar: &ProgressBar, progress: Progress) {
    let Progress { iteration, max_iterations, classes, nodes } = progress;
    if let (Some(limit), None) = (max_iterations, bar.length()) {
        bar.set_length(limit as u64);
        bar.set_style(style(BOUNDED));
    }
    bar.set_position(iteration as u64);
    let (classes, nodes) = (HumanCount(classes as u64), HumanCount(nodes as u64));
    bar.set_message(format!("iteration {iteration}: {classes} e-classes, {nodes} e-nodes"));
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}

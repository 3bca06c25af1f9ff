//! The report of `--mlir-timing`, in MLIR's layout.

use std::fmt;
use std::time::{Duration, Instant};

/// The wall time of each step, summed over the parts of a split file.
pub(super) struct Timing {
    start: Instant,
    steps: Vec<(Row, Duration)>,
}

/// A line of the report. Lines stand in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Row {
    Parser,
    /// A pass: its position in the pipeline, and its name.
    Pass(usize, &'static str),
    Verifier,
    Output,
}

impl Timing {
    pub(super) fn start() -> Self {
        Self { start: Instant::now(), steps: Vec::new() }
    }

    pub(super) fn time<T>(&mut self, row: Row, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        match self.steps.binary_search_by_key(&row, |&(row, _)| row) {
            Ok(index) => self.steps[index].1 += start.elapsed(),
            Err(index) => self.steps.insert(index, (row, start.elapsed())),
        }
        result
    }
}

impl Row {
    fn name(self) -> &'static str {
        match self {
            Self::Parser => "Parser",
            Self::Pass(_, name) => name,
            Self::Verifier => "Verifier",
            Self::Output => "Output",
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.start.elapsed();
        let rest = total.saturating_sub(self.steps.iter().map(|&(_, time)| time).sum());
        let rule = format!("==={}===", "-".repeat(73));
        writeln!(f, "{rule}\n{:25}... Execution time report ...\n{rule}", "")?;
        writeln!(f, "  Total Execution Time: {:.4} seconds\n", total.as_secs_f64())?;
        write!(f, "  ----Wall Time----  ----Name----")?;
        let steps = self.steps.iter().map(|&(row, time)| (row.name(), time));
        for (name, time) in steps.chain([("Rest", rest), ("Total", total)]) {
            let percent = 100.0 * time.div_duration_f64(total);
            write!(f, "\n  {:8.4} ({percent:5.1}%)  {name}", time.as_secs_f64())?;
        }
        Ok(())
    }
}

//! Equality saturation: the loop of search, apply and rebuild, and what steers it.
//!
//! An [`Optimizer`] holds [`Settings`] and a [`Rulebook`]. For a module it finds the units, and
//! each thread's [`Engine`] imports a unit into a graph and saturates it. No graph depends on
//! another, or on the thread that it ran on.

mod analyses;
mod contains;
mod engine;
mod explaining;
mod iteration;
mod optimizer;
mod program;
mod query;
mod report;
mod rulebook;
mod saturated;
mod schedule;
mod settings;
mod threads;
mod units;
mod unmatchable;
mod waves;

pub use analyses::Analyses;
pub use contains::{Containment, containment};
pub use engine::{Engine, Subject};
pub(crate) use explaining::Recording;
pub use optimizer::Optimizer;
pub(crate) use program::OldProperties;
pub use report::{GraphReport, Iteration, Report, RuleReport, Timings};
pub use rulebook::{LinkedRules, Rulebook};
pub use saturated::Saturated;
pub use settings::{Backoff, Goal, Limits, Progress, Run, Settings};
pub use threads::Threads;

pub use crate::search::Stop;

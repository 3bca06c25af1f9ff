//! Equality saturation of one e-graph: the loop of search, apply and rebuild, and what steers it.
//!
//! [`Heads`] gives ops their numbers. An [`Engine`] runs the rules of a [`Rulebook`] under some
//! [`Settings`], through [`search`]. Generated code is written against [`compiled`].

mod aliases;
mod analyses;
pub mod compiled;
mod deferring;
mod demand;
mod head;
mod iteration;
mod operators;
mod pruning;
pub(crate) mod query;
pub(crate) mod report;
mod request;
mod roots;
mod rule_set;
pub(crate) mod rulebook;
pub(crate) mod saturate;
mod schedule;
pub mod search;
pub(crate) mod settings;
mod stepping;
mod stored_head;
mod threads;
mod waves;

pub use analyses::Analyses;
pub(crate) use analyses::enode;
pub(crate) use deferring::Deferring;
pub use demand::RulesOnDemand;
pub use head::{Head, Heads, OpHead};
pub use pruning::Pruning;
pub use report::{GraphReport, Iteration, Report, RuleReport, Timings};
pub use rule_set::{Parts, Rules, Searchable};
pub use rulebook::{LinkedRules, Rulebook};
pub use saturate::{Engine, Subject};
pub use search::Stop;
pub use settings::{Backoff, Goal, Limits, Progress, Run, Settings};
pub(crate) use stepping::PausedSearch;
pub use threads::Threads;

//! Finding the matches of rules in a snapshot, and adding their right-hand sides to the graph.
//!
//! A [`Search`] is what generated code, the [plan interpreter](PlanProgram) and general matchers all
//! talk to. It reads an [`Index`](crate::egraph::Index) and writes a log of steps. The [`Applier`]
//! replays that log on the graph every few hundred steps, so matches are never all stored.

mod agenda;
mod applier;
mod calls;
mod create;
mod frontier;
mod host;
mod log;
mod lookahead;
mod machine;
mod observer;
mod rows;
mod state;

pub use agenda::{Agenda, BANNED, Tally};
pub use applier::{Applier, Budget, Replay, Stop};
pub use calls::Memos;
pub use create::create_head;
pub use frontier::Frontier;
pub use log::{Log, Step};
pub use machine::PlanProgram;
pub use observer::{Addition, Observer};
pub use rows::Rows;
pub use state::{CompiledPlan, Id, Inputs, Outcome, Search, Store};

//! Finding the matches of rules in a snapshot, and adding their right-hand sides to the graph.
//!
//! A [`Search`] is what generated code, the [plan interpreter](PlanProgram) and general matchers all
//! talk to. It reads an [`Index`](crate::egraph::Index), and hands each step of a right-hand side to
//! the [`Applier`]: at once, or in a log of a few hundred. So matches are never all stored.

mod agenda;
mod applier;
mod budget;
mod calls;
mod create;
mod frontier;
mod host;
mod log;
mod lookahead;
mod machine;
mod observer;
mod program;
mod rows;
mod state;
mod steps;

pub use agenda::{Agenda, BANNED, Tally};
pub use applier::{Applier, Replay};
pub use budget::{Budget, Stop};
pub use calls::Memos;
pub use create::create_head;
pub use frontier::Frontier;
pub use log::{Log, Step};
pub use observer::{Addition, Observer};
pub use program::PlanProgram;
pub use rows::Rows;
pub use state::{Inputs, Outcome, Search, Store};
pub use steps::{CompiledPlan, Id};

//! Finding the matches of rules in a snapshot, and adding their right-hand sides to the graph.
//!
//! A [`Search`] runs the steps of a plan, for generated code or for the [interpreter](PlanProgram).
//! It reads an [`Index`](crate::egraph::Index), and hands each step of a right-hand side to the
//! [`Applier`]: at once, or in a log of a few hundred. So matches are never all stored. Natives and
//! general matchers see it as a `Host`.

mod agenda;
mod applier;
mod budget;
mod calls;
mod changes;
mod create;
mod deferred;
mod feeder;
mod frontier;
mod host;
mod join_order;
mod log;
mod machine;
mod memos;
mod observer;
mod preparing;
mod program;
mod root_filter;
mod rows;
mod state;
mod steps;
mod value_numbers;

pub use agenda::{Agenda, BANNED, Pass, Tally};
pub use applier::{Applier, Replay};
pub use budget::{Budget, Stop};
pub(super) use create::checked_head;
pub use create::create_head;
pub use frontier::Frontier;
pub use host::MatchCounter;
pub use log::{Log, LoggedStep};
pub use memos::Memos;
pub use observer::{Addition, Observer};
pub use program::PlanProgram;
pub use root_filter::RootFilter;
pub use rows::{Rows, ShapesByName};
pub use state::{Inputs, ROOT_GROUP, Roots, Search, SearchOutcome, Store};
pub use steps::Id;

//! Running rules of any shape: the [`Host`] that they run on, the natives that they call, the
//! [`Rules`] that they come in, and the bytecode that loaded rules become.

mod aliases;
mod analysis;
mod bytecode;
mod host;
mod item;
mod language;
mod link;
mod natives;
mod patterns;
mod rule_set;

pub use crate::pattern::Payload;
pub use analysis::{Addition, Analysis, AnyAnalysis, Class, Description, Facts, Node};
pub use host::{Creation, Host, Match, Matcher, Op, Ops, Side, Types, Value, Values};
pub use item::{Item, Items};
pub use language::OpSignature;
pub use link::{Linked, Purpose, find_native};
pub(crate) use natives::{Call, WithContext, failure_of, invoke, spelt};
pub use natives::{
    Callable, Context, FromItem, IntoItem, Native, NativeKind, Natives, Returned, Verdict,
};
pub use patterns::Patterns;
pub use rule_set::{Part, Parts, RuleInfo, Rules};

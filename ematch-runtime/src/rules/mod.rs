//! Running rules of any shape: the [`Host`] that they run on, the natives that they call, the
//! [`Part`]s that they come in, and the bytecode that loaded rules become.

mod analysis;
mod bytecode;
mod host;
mod item;
mod language;
mod link;
mod natives;
mod part;
mod patterns;

pub use crate::pattern::Payload;
pub use analysis::{Addition, Analysis, AnyAnalysis, Class, Description, Facts, Node};
pub use host::{Creation, Host, Match, Matcher, Op, Ops, Side, Types, Value, Values};
pub use item::{Item, Items};
pub use language::OpSignature;
pub use link::{Linked, Purpose, find_native};
pub(crate) use natives::{Call, WithContext, failure_of, invoke, spelt};
pub use natives::{
    Callable, Context, Dependence, FromItem, IntoItem, Native, NativeKind, Natives, Returned,
    Verdict,
};
pub use part::{Part, RuleInfo};
pub(crate) use patterns::Loaded;
pub use patterns::Patterns;

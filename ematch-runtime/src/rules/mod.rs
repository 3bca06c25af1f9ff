//! Running rules of any shape: the [`Host`] that they run on, the natives that they call, the
//! [`Part`]s that they come in, and the bytecode that loaded rules become.

mod analysis;
mod analysis_view;
mod bytecode;
mod fact_source;
mod facts;
mod host;
mod item;
mod link;
mod natives;
mod part;
mod patterns;
mod terms;

pub use crate::pattern::Payload;
pub use analysis::{Analysis, Analyzer};
pub use analysis_view::{Class, ClassView, Classes, Description, Edit, Node};
pub use fact_source::{FactSource, Meaning, SourceView};
pub(crate) use facts::Giver;
pub use facts::{AnyAnalysis, Facts, Learnt};
pub(crate) use host::no_single_result;
pub use host::{Creation, Host, Match, Matcher, Op, Ops, Side, Types, Value, Values};
pub use item::{Item, Items};
pub use link::{Linked, Purpose, find_native};
pub(crate) use natives::{CLOSURE_PREFIX, Call, WithContext, failure_of, invoke, spelt};
pub use natives::{
    Callable, Context, Dependence, FromItem, IntoItem, Native, NativeKind, Natives, Returned,
    Verdict,
};
pub use part::{Part, RuleInfo};
pub(crate) use patterns::Loaded;
pub use patterns::Patterns;
pub use terms::{
    Arities, CustomPayload, CustomType, ENode, HeadView, Id, Language, OpSignature, Operator,
    SexpPattern, SignatureCache, SymbolLang, Term, Vocabulary, declared_term,
};
pub(crate) use terms::{Label, SYMBOL_ATOMS, Sexp, read as read_sexp, symbol_of};

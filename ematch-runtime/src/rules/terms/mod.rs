//! Terms, the languages that they are written in, and their s-expressions.
//!
//! A [`Term`] belongs to no e-graph. Users add one to an e-graph, and so do analyses and the right
//! sides of rules, which is why terms stand below the engine. Nothing here recurses without a bound.

mod arities;
mod context;
mod node;
mod operator;
mod read;
mod signature;
mod symbol_lang;
mod term;
mod vocabulary;
mod write;

pub use arities::Arities;
pub use node::{ENode, HeadView, Language};
pub use operator::Operator;
pub use read::SexpPattern;
pub(crate) use read::{Sexp, read};
pub use signature::{CustomPayload, CustomType, OpSignature, SignatureCache};
pub use symbol_lang::SymbolLang;
pub(crate) use symbol_lang::{ATOMS as SYMBOL_ATOMS, symbol_of};
pub(crate) use term::Label;
pub use term::{Id, Term, declared_term};
pub use vocabulary::Vocabulary;

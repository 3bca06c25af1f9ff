//! The open language, in which any word is an op.

use std::sync::LazyLock;

use super::{OpSignature, Operator, SignatureCache, Term};
use crate::ir::{Dictionary, Name, Type};
use crate::pattern::Payload;

/// A language that needs no declaration: any word is an op, with any number of operands.
///
/// Integers, floats and quoted strings are atoms, whose payload is named `value`. The op of the
/// word `f` has the name `symbol.f`. Give it rules with `Rewrites`.
///
/// ```
/// # use ematch_runtime::rules::{SymbolLang, Term};
/// let term = SymbolLang::op("+", [SymbolLang::leaf("x"), SymbolLang::integer(1)]);
/// assert_eq!(term, Term::parse(&SymbolLang, "(+ x 1)")?);
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct SymbolLang;

const PREFIX: &str = "symbol.";
const TYPE_NAME: &str = "symbol.term";

/// The type of all its terms.
static SYMBOL_TYPE: LazyLock<Type> = LazyLock::new(|| Type::dialect(TYPE_NAME));

pub(crate) static ATOMS: [OpSignature; 3] = [
    atom(0, ("symbol_atom.integer", "#integer"), &[("value", Payload::Integer)]),
    atom(1, ("symbol_atom.float", "#float"), &[("value", Payload::Float)]),
    atom(2, ("symbol_atom.string", "#string"), &[("value", Payload::String)]),
];

const fn atom(
    index: usize,
    (name, symbol): (&'static str, &'static str),
    payload: &'static [(&'static str, Payload)],
) -> OpSignature {
    OpSignature {
        name,
        symbol,
        operands: 0,
        variadic: false,
        payload,
        cost: 1,
        type_name: TYPE_NAME,
        language: &ATOMS,
        index,
        custom_types: &[],
        cache: SignatureCache::new(),
    }
}

impl SymbolLang {
    /// The term `(symbol operands…)`.
    pub fn op(symbol: &str, operands: impl IntoIterator<Item: Into<Term>>) -> Term {
        Term::new(operator(symbol), operands.into_iter().map(Into::into))
    }

    /// The term that is only a symbol.
    pub fn leaf(symbol: &str) -> Term {
        Term::new(operator(symbol), Vec::new())
    }

    /// What [`Term::symbol`] gives for the op with this name.
    #[doc(hidden)]
    pub fn word_of(name: &str) -> &str {
        let atom = || ATOMS.iter().find(|atom| atom.name == name).map(|atom| atom.symbol);
        symbol_of(name).or_else(atom).unwrap_or(name)
    }

    /// An integer.
    pub fn integer(value: i64) -> Term {
        Term::new(Operator::declared(&ATOMS[0], [value.into()]), Vec::new())
    }

    /// A float.
    pub fn float(value: f64) -> Term {
        Term::new(Operator::declared(&ATOMS[1], [value.into()]), Vec::new())
    }

    /// A string, which an s-expression writes in quotes.
    pub fn string(value: &str) -> Term {
        Term::new(Operator::declared(&ATOMS[2], [value.into()]), Vec::new())
    }
}

fn operator(symbol: &str) -> Operator {
    named(name_of(symbol))
}

/// The op with a name that [`name_of`] gave.
pub(super) fn named(name: Name) -> Operator {
    Operator::Named { name, attributes: Dictionary::default(), types: [SYMBOL_TYPE.clone()].into() }
}

/// The name of the op that a word stands for.
pub(super) fn name_of(symbol: &str) -> Name {
    let mut name = smallvec::SmallVec::<[u8; 32]>::from_slice(PREFIX.as_bytes());
    name.extend_from_slice(symbol.as_bytes());
    std::str::from_utf8(&name).expect("both halves are strings").into()
}

/// The word that stands for an op, if the op is of this language.
pub(crate) fn symbol_of(name: &str) -> Option<&str> {
    name.strip_prefix(PREFIX)
}

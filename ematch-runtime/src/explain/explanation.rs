//! An explanation, as users see it.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::engine::OpHead;
use crate::ir::{Attribute, Name, Source, Span, Type};

/// Why some values of one function, or two terms, are equal. It prints as text for people.
///
/// It is a list of [`Chain`]s, each of which rewrites one term into another step by step. The first
/// chains are what was asked for. The others are lemmas, which keep it small where terms are
/// shared or deep. A term is given by its index in [`terms`](Self::terms).
///
/// ```
/// # use ematch_runtime::explain::Reason;
/// # use ematch_runtime::rules::Patterns;
/// # use ematch_runtime::ir::{Error, Module};
/// # use ematch_runtime::optimizer::Optimizer;
/// let rules = Patterns::parse(r#"
///     pdl.pattern @same : benefit(1) {
///       %t = type
///       %a = operand
///       %or = operation "arith.ori"(%a, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
///       rewrite %or { replace %or with (%a : !pdl.value) }
///     }"#)?;
/// let module = Module::parse("
///     func.func @f(%x: i32) -> (i32, i32) {
///       %0 = arith.ori %x, %x : i32
///       return %0, %x : i32, i32
///     }")?;
///
/// let saturated = Optimizer::new(&rules).explain(true).saturate(&module)?;
/// let explanation = saturated.explain(0, [0, 1]).expect("the results are equal");
/// let [step] = explanation.chains()[0].steps() else { panic!("{explanation}") };
/// assert!(matches!(step.reason(), Reason::Rule(name, origin) if name == "same" && origin.line() == 2));
/// assert_eq!(explanation.terms()[step.to()].name(), "%arg0");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(super) function: Option<Name>,
    pub(super) terms: Vec<Term>,
    pub(super) chains: Vec<Chain>,
    /// The text between two operands.
    pub(super) separator: &'static str,
}

/// An op on other terms, one result of such an op, or a value that rules do not look into.
#[derive(Clone, Debug)]
pub struct Term {
    pub(super) symbol: Arc<TermLabel>,
    pub(super) operands: SmallVec<[usize; 2]>,
}

/// A term without its operands.
#[derive(Clone, Debug)]
pub(super) struct TermLabel {
    pub(super) name: String,
    pub(super) op: Option<OpHead>,
    pub(super) ty: Option<Type>,
    /// The text around the operands.
    pub(super) before: String,
    pub(super) after: String,
    /// What a name that the explanation made up stands for.
    pub(super) meaning: Option<String>,
}

/// Steps that lead from one term to another.
#[derive(Clone, Debug)]
pub struct Chain {
    pub(super) claim: Option<String>,
    pub(super) ends: [usize; 2],
    pub(super) steps: Vec<Step>,
}

/// Replaces one subterm of what its chain has come to.
#[derive(Clone, Debug)]
pub struct Step {
    pub(super) path: SmallVec<[u32; 4]>,
    pub(super) ends: [usize; 2],
    pub(super) reason: Reason,
    pub(super) is_backward: bool,
}

/// Why a [`Step`] may be taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The rule with this name, which is written there.
    Rule(String, Origin),
    /// The chain with this index, which comes later than the step's own.
    Lemma(usize),
    /// The analysis with this name added the new term to the class of the old one.
    Analysis(&'static str),
    /// The input says so: by an `equivalence.class` there, or by defining a value after its use.
    Program(Option<Origin>),
    /// Extraction took flags off an op, which can only make it poison less often.
    DroppedFlags,
    /// The user united the two terms, and gave this reason.
    Union(String),
}

/// A place in a file. It prints as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub(super) file: Name,
    pub(super) line: u32,
    pub(super) column: u32,
}

impl Explanation {
    /// The name of the function.
    pub fn function(&self) -> Option<&str> {
        self.function.as_deref()
    }

    /// The claims, and then the lemmas.
    pub fn chains(&self) -> &[Chain] {
        &self.chains
    }

    /// Every term that a chain mentions, once, and after its operands.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }
}

impl Term {
    /// The op's name; `.1` for result 1 of its operand, an op with several; `%arg0` for an argument
    /// of the function; and `%v1`, `%v2` and so on for other values.
    pub fn name(&self) -> &str {
        &self.symbol.name
    }

    /// The index of each operand.
    pub fn operands(&self) -> &[usize] {
        &self.operands
    }

    /// The op's property with this name, or else its discardable attribute.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.symbol.op.as_ref()?.attribute(name)
    }

    /// The type, unless the op has several results or the value is used before it is defined.
    pub fn ty(&self) -> Option<&Type> {
        self.symbol.ty.as_ref()
    }
}

impl TermLabel {
    /// A symbol that prints as its name.
    pub(super) fn named(name: String) -> Self {
        Self { before: name.clone(), name, op: None, ty: None, after: String::new(), meaning: None }
    }
}

impl Chain {
    /// Which values it is about, in words. A lemma has none.
    pub fn claim(&self) -> Option<&str> {
        self.claim.as_deref()
    }

    /// The term that it starts from.
    pub fn from(&self) -> usize {
        self.ends[0]
    }

    /// The term that its steps leave.
    pub fn to(&self) -> usize {
        self.ends[1]
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

impl Step {
    /// The operands to follow from the chain's current term to the subterm, each counted from 0.
    pub fn path(&self) -> &[u32] {
        &self.path
    }

    /// The subterm before the step.
    pub fn from(&self) -> usize {
        self.ends[0]
    }

    /// The subterm after the step.
    pub fn to(&self) -> usize {
        self.ends[1]
    }

    /// Why the two are equal.
    pub fn reason(&self) -> &Reason {
        &self.reason
    }

    /// Whether it uses its reason from right to left.
    pub fn is_backward(&self) -> bool {
        self.is_backward
    }
}

impl Origin {
    pub(crate) fn of(source: &Source, span: Span) -> Option<Self> {
        let (line, column) = source.line_and_column(span)?;
        Some(Self { file: source.name().into(), line: line as u32, column: column as u32 })
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column, counted from 1.
    pub fn column(&self) -> u32 {
        self.column
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line, self.column)
    }
}

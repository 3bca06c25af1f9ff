//! Terms of SMT-LIB's logic of bit-vectors.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::{BitAnd, BitOr, Not};
use std::rc::Rc;

use smallvec::SmallVec;

use super::Int;
use crate::hash::{HashMap, IndexMap};
use crate::ir::Name;

/// A bit-vector or a Boolean, as a function of some unknowns. It is cheap to clone.
///
/// The operators `&`, `|` and `!` are those of Booleans.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// 0 for a Boolean.
    width: u32,
    node: Rc<FormulaNode>,
}

#[derive(Debug)]
enum FormulaNode {
    Truth(bool),
    Number(Int),
    Unknown(Name),
    Call(Cow<'static, str>, SmallVec<[Formula; 2]>),
}

/// A value for each of some unknowns.
pub(crate) type Assignment = IndexMap<Name, Int>;

/// The width of each of some unknowns.
pub(crate) type Unknowns = IndexMap<Name, u32>;

impl Formula {
    fn call(function: impl Into<Cow<'static, str>>, arguments: &[&Self], width: u32) -> Self {
        let arguments = arguments.iter().copied().cloned().collect();
        Self { width, node: Rc::new(FormulaNode::Call(function.into(), arguments)) }
    }

    pub(crate) fn unknown(name: Name, width: u32) -> Self {
        Self { width, node: Rc::new(FormulaNode::Unknown(name)) }
    }

    /// The conjunction of any number of Booleans.
    pub(crate) fn all(parts: &[Self]) -> Self {
        let open: Vec<&Self> = parts.iter().filter(|it| it.truth() != Some(true)).collect();
        match open[..] {
            _ if open.iter().any(|it| it.truth() == Some(false)) => false.into(),
            [] => true.into(),
            [only] => only.clone(),
            _ => Self::call("and", &open, 0),
        }
    }

    pub(crate) fn width(&self) -> u32 {
        self.width
    }

    /// The value of a Boolean that is a literal.
    pub(crate) fn truth(&self) -> Option<bool> {
        if let FormulaNode::Truth(truth) = *self.node { Some(truth) } else { None }
    }

    /// A literal of this one's width.
    pub(crate) fn number(&self, value: impl Into<i128>) -> Self {
        Int::new(self.width, value.into()).into()
    }

    /// A function such as `bvnot`, whose result has the width of its operand.
    pub(crate) fn unary(&self, function: &'static str) -> Self {
        Self::call(function, &[self], self.width)
    }

    /// A function such as `bvadd`, whose result has the width of its operands.
    pub(crate) fn binary(&self, function: &'static str, other: &Self) -> Self {
        Self::call(function, &[self, other], self.width)
    }

    /// A comparison such as `bvult`.
    pub(crate) fn test(&self, function: &'static str, other: &Self) -> Self {
        Self::call(function, &[self, other], 0)
    }

    pub(crate) fn equals(&self, other: &Self) -> Self {
        match (self.truth(), other.truth()) {
            (Some(truth), _) => other.is(truth),
            (_, Some(truth)) => self.is(truth),
            _ => self.test("=", other),
        }
    }

    /// This Boolean, or its negation.
    pub(crate) fn is(&self, truth: bool) -> Self {
        if truth { self.clone() } else { !self.clone() }
    }

    pub(crate) fn is_zero(&self) -> Self {
        self.equals(&self.number(0))
    }

    pub(crate) fn is_negative(&self) -> Self {
        self.bit(self.width - 1)
    }

    /// Whether a bit below the width is set.
    pub(crate) fn bit(&self, index: u32) -> Self {
        !self.extract(index, 1).is_zero()
    }

    /// One of two formulas, by this Boolean.
    pub(crate) fn choose(&self, yes: &Self, no: &Self) -> Self {
        match (self.truth(), yes.truth()) {
            (Some(truth), _) => if truth { yes } else { no }.clone(),
            (_, Some(truth)) if no.truth() == Some(truth) => truth.into(),
            _ => Self::call("ite", &[self, yes, no], yes.width),
        }
    }

    /// Applies a function to both arms of a choice, or to any other formula as it is.
    pub(crate) fn map_choices(&self, function: impl Fn(&Self) -> Self) -> Self {
        match &*self.node {
            FormulaNode::Call(Cow::Borrowed("ite"), parts) => {
                parts[0].choose(&function(&parts[1]), &function(&parts[2]))
            }
            _ => function(self),
        }
    }

    /// This Boolean as a vector of one bit.
    pub(crate) fn to_bit(&self) -> Self {
        self.choose(&Int::from(true).into(), &Int::from(false).into())
    }

    pub(crate) fn extract(&self, lowest: u32, width: u32) -> Self {
        Self::call(format!("(_ extract {} {lowest})", lowest + width - 1), &[self], width)
    }

    /// At another width: truncated, or extended with the sign bit or with zeros.
    pub(crate) fn resize(&self, width: u32, signed: bool) -> Self {
        let fill = if signed { "sign" } else { "zero" };
        match width.checked_sub(self.width) {
            Some(0) => self.clone(),
            Some(more) => Self::call(format!("(_ {fill}_extend {more})"), &[self], width),
            None => self.extract(0, width),
        }
    }

    /// The number of set bits, at the same width.
    pub(crate) fn count_ones(&self) -> Self {
        // Narrow sums are far easier for a solver.
        let narrow = self.width.ilog2() + 1;
        let mut sums: Vec<Self> =
            (0..self.width).map(|index| self.extract(index, 1).resize(narrow, false)).collect();
        while sums.len() > 1 {
            let sum = |pair: &[Self]| pair.iter().cloned().reduce(|a, b| a.binary("bvadd", &b));
            sums = sums.chunks(2).filter_map(sum).collect();
        }
        sums[0].resize(self.width, false)
    }

    /// Whether this Boolean says that a formula, or a clone of it, equals a literal.
    pub(crate) fn is_equation_for(&self, formula: &Self) -> bool {
        matches!(&*self.node, FormulaNode::Call(Cow::Borrowed("="), sides)
            if Rc::ptr_eq(&sides[0].node, &formula.node)
                && matches!(*sides[1].node, FormulaNode::Number(_)))
    }

    /// The unknown and its value, if this Boolean says only that the two are equal.
    pub(crate) fn as_binding(&self) -> Option<(Name, Int)> {
        let FormulaNode::Call(Cow::Borrowed("="), sides) = &*self.node else { return None };
        match (&*sides[0].node, &*sides[1].node) {
            (FormulaNode::Unknown(name), FormulaNode::Number(value))
            | (FormulaNode::Number(value), FormulaNode::Unknown(name)) => {
                Some((name.clone(), value.clone()))
            }
            _ => None,
        }
    }

    /// The formula in SMT-LIB, with `values` in the place of their unknowns. The other unknowns are
    /// added to `unknowns`.
    pub(crate) fn to_text(&self, values: &Assignment, unknowns: &mut Unknowns) -> String {
        let (text, calls) = Default::default();
        let mut writer = FormulaWriter { text, calls, values, unknowns };
        let result = writer.operand(self);
        writer.text + &result + &")".repeat(writer.calls.len())
    }
}

/// Binds each call with a `let`, so that one which is shared is written once.
struct FormulaWriter<'a> {
    text: String,
    calls: HashMap<*const FormulaNode, usize>,
    values: &'a Assignment,
    unknowns: &'a mut Unknowns,
}

impl FormulaWriter<'_> {
    fn operand(&mut self, formula: &Formula) -> String {
        let literal = |value: &Int| format!("(_ bv{} {})", value.unsigned(), value.width());
        match &*formula.node {
            FormulaNode::Truth(truth) => truth.to_string(),
            FormulaNode::Number(value) => literal(value),
            FormulaNode::Unknown(name) => self.values.get(name).map(literal).unwrap_or_else(|| {
                self.unknowns.insert(name.clone(), formula.width);
                name.to_string()
            }),
            FormulaNode::Call(function, arguments) => {
                let address = Rc::as_ptr(&formula.node);
                if !self.calls.contains_key(&address) {
                    let operands: Vec<_> = arguments.iter().map(|it| self.operand(it)).collect();
                    let number = self.calls.len();
                    write!(self.text, "(let ((t{number} ({function} {}))) ", operands.join(" "))
                        .expect("a string takes any text");
                    self.calls.insert(address, number);
                }
                format!("t{}", self.calls[&address])
            }
        }
    }
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Self {
        Self { width: 0, node: Rc::new(FormulaNode::Truth(truth)) }
    }
}

/// The integer must not be traced.
impl From<Int> for Formula {
    fn from(value: Int) -> Self {
        Self { width: value.width(), node: Rc::new(FormulaNode::Number(value)) }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match &*self.node {
            FormulaNode::Truth(truth) => (!truth).into(),
            FormulaNode::Call(Cow::Borrowed("not"), operand) => operand[0].clone(),
            _ => self.unary("not"),
        }
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all(&[self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

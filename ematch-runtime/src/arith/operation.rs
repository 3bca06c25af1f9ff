//! An op of `arith` or `math`, decoded once from its name and properties, and what it gives.

use smallvec::{SmallVec, smallvec};

use super::float_ops::{self, FloatOp};
use super::int_ops::IntOp;
use super::{Flags, Scalar, ScalarType};
use crate::ir::Dictionary;

/// How far the values of an [`Outcome`] can be relied on, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// They are the results.
    Defined,
    /// They are one of several permitted results: a NaN's payload or a zero's sign may differ.
    Unspecified,
    /// The results are poison.
    Poison,
    /// The op traps.
    Trap,
}

/// What an op gives on some operands.
///
/// There are values whatever the status. They make up the *total model*, in which every op is an
/// ordinary function. Rules that also hold there can never merge two constants, even by way of an
/// op that is poison or never runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// One value for each result.
    pub values: SmallVec<[Scalar; 2]>,
    /// What the values mean.
    pub status: Status,
}

impl Outcome {
    pub(super) fn defined(value: impl Into<Scalar>) -> Self {
        Self { values: smallvec![value.into()], status: Status::Defined }
    }

    /// Raises the status to at least `status` if the condition holds.
    pub(super) fn mark(mut self, status: Status, condition: bool) -> Self {
        if condition {
            self.status = self.status.max(status);
        }
        self
    }
}

#[derive(Clone, Copy, Debug)]
enum OperationKind {
    Int(IntOp),
    Float(FloatOp),
    Select,
    Bitcast,
}

/// An op of `arith` or `math` other than a constant.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    kind: OperationKind,
    flags: Flags,
}

impl Operation {
    /// The op with this name and these properties, if its semantics is known.
    pub fn decode(name: &str, properties: &Dictionary) -> Option<Self> {
        let kind = match name {
            "arith.select" => OperationKind::Select,
            "arith.bitcast" => OperationKind::Bitcast,
            _ => IntOp::decode(name, properties)
                .map(OperationKind::Int)
                .or_else(|| FloatOp::decode(name, properties).map(OperationKind::Float))?,
        };
        Some(Self { kind, flags: Flags::from_properties(properties)? })
    }

    /// The op's flags.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// How many operands the op takes.
    pub fn arity(&self) -> usize {
        use FloatOp::{Classify, Convert, FromInt, Function, RoundToIntegral, SetSign, ToInt};
        match self.kind {
            OperationKind::Bitcast
            | OperationKind::Int(IntOp::Unary(_) | IntOp::Resize(_))
            | OperationKind::Float(SetSign(_) | RoundToIntegral(_) | Function(_) | Classify(_))
            | OperationKind::Float(Convert(_) | FromInt(_) | ToInt(_)) => 1,
            OperationKind::Select | OperationKind::Float(FloatOp::Fma) => 3,
            OperationKind::Int(_) | OperationKind::Float(_) => 2,
        }
    }

    /// Whether the op works on floats, or converts to or from them.
    pub fn is_float(&self) -> bool {
        matches!(self.kind, OperationKind::Float(_))
    }

    /// Whether this is a division, for which a divisor that is poison may be zero.
    pub fn may_trap(&self) -> bool {
        matches!(self.kind, OperationKind::Int(IntOp::Divide(..)))
    }

    /// Whether this is `arith.select`, which alone does not pass on the poison of every operand.
    pub fn is_select(&self) -> bool {
        matches!(self.kind, OperationKind::Select)
    }

    /// Runs the op on defined operands. `result` is the type of its first result.
    ///
    /// Gives nothing if the op is ill-typed, if its result depends on a maths library, or for
    /// a power whose exponent has more than 128 bits.
    pub fn apply(&self, operands: &[Scalar], result: ScalarType) -> Option<Outcome> {
        let outcome = match (self.kind, operands) {
            (OperationKind::Int(op), _) => op.apply(self.flags, operands, result)?,
            (OperationKind::Float(op), _) => {
                float_ops::apply(op, self.flags.fastmath, operands, result)?
            }
            (OperationKind::Select, [Scalar::Int(condition), yes, no])
                if condition.width() == 1 =>
            {
                Outcome::defined(if condition.is_one() { yes } else { no }.clone())
            }
            (OperationKind::Bitcast, [operand]) => Outcome::defined(operand.bitcast(result)?),
            _ => return None,
        };
        (outcome.values[0].ty() == result).then_some(outcome)
    }
}

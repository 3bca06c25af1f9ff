//! The integer ops that resynthesis understands, on scalars of up to 64 bits.

use ematch_runtime::arith::IntPredicate;
use ematch_runtime::ir::{Signedness, TypeKind};

use crate::library::poison_flags::PoisonFlags;
use crate::{Attribute, Int, Type};

/// What a [`Gate`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Function {
    /// A value that is not looked into.
    Input,
    Constant(u64),
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    ShrU,
    ShrS,
    MinU,
    MaxU,
    MinS,
    MaxS,
    Compare(IntPredicate),
    Select,
    ExtU,
    ExtS,
    Trunc,
}

use Function::{
    Add, And, Compare, Constant, ExtS, ExtU, Input, MaxS, MaxU, MinS, MinU, Mul, Or, Select, Shl,
    ShrS, ShrU, Sub, Trunc, Xor,
};

macro_rules! op_names {
    ($($function:ident = $name:literal,)*) => {
        impl Function {
            /// The function of an `arith` op, whose attributes `attribute` looks up.
            pub(super) fn of<'a>(
                name: &str,
                attribute: impl Fn(&str) -> Option<&'a Attribute>,
            ) -> Option<Self> {
                use crate::natives::FromItem;
                Some(match name {
                    $($name => $function,)*
                    "arith.cmpi" => Compare(IntPredicate::from_attribute(attribute("predicate")?)?),
                    "arith.constant" => Constant(Int::from_attribute(attribute("value")?)?.to_u64()?),
                    _ => return None,
                })
            }

            /// The name of the `arith` op, and the attribute that it needs at a result type.
            pub(super) fn op(self, ty: &Type) -> (&'static str, Option<(&'static str, Attribute)>) {
                match self {
                    $($function => ($name, None),)*
                    Compare(it) => ("arith.cmpi", Some(("predicate", it.to_attribute()))),
                    Constant(bits) => {
                        let value = signed(bits, scalar_width(ty));
                        ("arith.constant", Some(("value", Attribute::integer(value, ty.clone()))))
                    }
                    Input => unreachable!("a replacement has no inputs of its own"),
                }
            }
        }
    };
}

op_names! {
    Add = "arith.addi",
    Sub = "arith.subi",
    Mul = "arith.muli",
    And = "arith.andi",
    Or = "arith.ori",
    Xor = "arith.xori",
    Shl = "arith.shli",
    ShrU = "arith.shrui",
    ShrS = "arith.shrsi",
    MinU = "arith.minui",
    MaxU = "arith.maxui",
    MinS = "arith.minsi",
    MaxS = "arith.maxsi",
    Select = "arith.select",
    ExtU = "arith.extui",
    ExtS = "arith.extsi",
    Trunc = "arith.trunci",
}

impl Function {
    pub(super) fn arity(self) -> usize {
        match self {
            Input | Constant(_) => 0,
            ExtU | ExtS | Trunc => 1,
            Select => 3,
            _ => 2,
        }
    }

    pub(super) fn is_shift(self) -> bool {
        matches!(self, Shl | ShrU | ShrS)
    }

    /// The result in the total model, with all but its `width` low bits clear. `from` is the width
    /// of the first operand.
    #[inline(always)]
    pub(super) fn apply(self, [a, b, c]: [u64; 3], from: u8, width: u8) -> u64 {
        let (sa, sb) = (signed(a, from), signed(b, from));
        let amount = b.min(64) as u32;
        let bits = match self {
            Input | ExtU | Trunc => a,
            Constant(bits) => bits,
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a.unbounded_shl(amount),
            ShrU => a.unbounded_shr(amount),
            ShrS => sa.unbounded_shr(amount).cast_unsigned(),
            MinU => a.min(b),
            MaxU => a.max(b),
            MinS => sa.min(sb).cast_unsigned(),
            MaxS => sa.max(sb).cast_unsigned(),
            Compare(it) => it.accepts(if it.is_signed() { sa.cmp(&sb) } else { a.cmp(&b) }).into(),
            Select => [c, b][a as usize & 1],
            ExtS => sa.cast_unsigned(),
        };
        bits & ones(width)
    }
}

/// An op, whose operands are named by `V`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Gate<V> {
    pub(super) function: Function,
    pub(super) width: u8,
    pub(super) flags: PoisonFlags,
    /// Those beyond the arity repeat the first, or are arbitrary if there is none.
    operands: [V; 3],
}

impl<V: Copy> Gate<V> {
    /// An op with at least one operand.
    #[inline]
    pub(super) fn new(function: Function, width: u8, operands: &[V]) -> Self {
        let operand = |number: usize| *operands.get(number).unwrap_or(&operands[0]);
        let operands = [operand(0), operand(1), operand(2)];
        Self { function, width, flags: PoisonFlags::default(), operands }
    }

    /// An input or a constant. `filler` is any value.
    pub(super) fn leaf(function: Function, width: u8, filler: V) -> Self {
        Self::new(function, width, &[filler])
    }

    pub(super) fn with_flags(self, flags: PoisonFlags) -> Self {
        Self { flags, ..self }
    }

    pub(super) fn operands(&self) -> &[V] {
        &self.operands[..self.function.arity()]
    }

    pub(super) fn padded_operands(&self) -> [V; 3] {
        self.operands
    }

    pub(super) fn is_op(&self) -> bool {
        self.function.arity() > 0
    }

    pub(super) fn with_operands<W: Copy>(&self, operands: &[W]) -> Gate<W> {
        Gate { flags: self.flags, ..Gate::new(self.function, self.width, operands) }
    }
}

/// The width of a signless integer type of up to 64 bits, or 0 for any other type.
pub(super) fn scalar_width(ty: &Type) -> u8 {
    match *ty.kind() {
        TypeKind::Integer(width @ ..=64, Signedness::Signless) => width as u8,
        _ => 0,
    }
}

pub(super) fn ones(width: u8) -> u64 {
    u64::MAX >> (64 - width)
}

pub(super) fn sign_bit(width: u8) -> u64 {
    1 << (width - 1)
}

fn signed(bits: u64, width: u8) -> i64 {
    (bits << (64 - width)).cast_signed() >> (64 - width)
}

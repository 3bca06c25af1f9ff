//! The types that each op of `arith` and `math` accepts, in a form that can be enumerated.

use crate::arith::{Operation, is_index};
use crate::ir::{Dictionary, Signedness, Type, TypeKind};

/// A set of element types.
#[derive(Clone, Copy, Debug)]
pub(super) enum Class {
    Bool,
    /// A signless integer.
    Fixed,
    /// A signless integer or `index`.
    Integer,
    Float,
    /// A signless integer or a float.
    Bits,
    Any,
}

impl Class {
    pub(super) fn contains(self, ty: &Type) -> bool {
        match (self, ty.element_type().kind()) {
            (Self::Bool, &TypeKind::Integer(width, Signedness::Signless)) => width == 1,
            (
                Self::Fixed | Self::Integer | Self::Bits,
                TypeKind::Integer(_, Signedness::Signless),
            )
            | (Self::Integer, TypeKind::Index)
            | (Self::Float | Self::Bits, TypeKind::Float(_))
            | (Self::Any, _) => true,
            _ => false,
        }
    }
}

/// An op's types are at most two. Each operand and result has one of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signature {
    pub(super) operands: &'static [usize],
    pub(super) results: &'static [usize],
    pub(super) classes: [Class; 2],
    /// What must hold between the two types.
    relation: fn(&Type, &Type) -> bool,
}

impl Signature {
    /// The signature of an op whose semantics is known.
    pub(super) fn of(name: &str) -> Option<Self> {
        use Class::{Any, Bits, Bool, Fixed, Float, Integer};
        let new =
            |operands, results, classes| Self { operands, results, classes, relation: same_shape };
        let cast = |from, to, relation| Self { relation, ..new(&[0], &[1], [from, to]) };
        Some(match name {
            "arith.constant" => new(&[], &[0], [Any, Any]),
            "arith.cmpi" => new(&[0, 0], &[1], [Integer, Bool]),
            "arith.cmpf" => new(&[0, 0], &[1], [Float, Bool]),
            "arith.select" => Self {
                relation: |value, condition| {
                    condition.element_type() == condition || same_shape(value, condition)
                },
                ..new(&[1, 0, 0], &[0], [Any, Bool])
            },
            "arith.addui_extended" => new(&[0, 0], &[0, 1], [Integer, Bool]),
            "arith.mulsi_extended" | "arith.mului_extended" => {
                new(&[0, 0], &[0, 0], [Integer, Any])
            }
            "math.fpowi" => new(&[0, 1], &[0], [Float, Integer]),
            "arith.extsi" | "arith.extui" => cast(Fixed, Fixed, narrower),
            "arith.trunci" => cast(Fixed, Fixed, |from, to| narrower(to, from)),
            "arith.extf" => cast(Float, Float, narrower),
            "arith.truncf" => cast(Float, Float, |from, to| narrower(to, from)),
            "arith.sitofp" | "arith.uitofp" => cast(Fixed, Float, same_shape),
            "arith.fptosi" | "arith.fptoui" => cast(Float, Fixed, same_shape),
            "arith.bitcast" => cast(Bits, Bits, |a, b| same_shape(a, b) && width(a) == width(b)),
            "arith.index_cast" | "arith.index_castui" => {
                cast(Integer, Integer, |a, b| same_shape(a, b) && is_index(a) != is_index(b))
            }
            "math.isnan" | "math.isinf" | "math.isfinite" | "math.isnormal" => {
                cast(Float, Bool, same_shape)
            }
            _ => {
                let operation = Operation::decode(name, &Dictionary::default())?;
                let class = if operation.is_float() { Float } else { Integer };
                new(&[0, 0, 0][..operation.arity()], &[0], [class, Any])
            }
        })
    }

    /// Whether an op with these operand and result types is well-typed.
    pub(super) fn accepts(&self, operands: &[Type], results: &[Type]) -> bool {
        if operands.len() != self.operands.len() || results.len() != self.results.len() {
            return false;
        }
        let mut types: [Option<&Type>; 2] = [None, None];
        let mut uses = self.operands.iter().chain(self.results).zip(operands.iter().chain(results));
        uses.all(|(&which, ty)| {
            *types[which].get_or_insert(ty) == ty && self.classes[which].contains(ty)
        }) && types[0].zip(types[1]).is_none_or(|(first, second)| (self.relation)(first, second))
    }
}

fn same_shape(a: &Type, b: &Type) -> bool {
    a.with_element_type(b.element_type().clone()) == *b
}

fn width(ty: &Type) -> Option<u32> {
    ty.element_type().bit_width()
}

fn narrower(a: &Type, b: &Type) -> bool {
    same_shape(a, b) && width(a) < width(b)
}

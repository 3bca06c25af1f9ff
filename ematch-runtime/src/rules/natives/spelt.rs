//! Evaluates built-in constraints such as `is(0)`.

use super::{Context, Dependence, Native, NativeKind};
use crate::arith::{Float, Int, Scalar, ScalarType};
use crate::ir::{Attribute, Body, Dictionary, PropertyKind, Type, TypeKind};
use crate::pattern::{Literal, Spelt};
use crate::rules::{Item, Items};

impl Literal {
    /// The number at a type that holds it exactly.
    fn at(self, ty: ScalarType) -> Option<Scalar> {
        match (self, ty) {
            (Self::Bool(value), ScalarType::Int(1)) => Some(value.into()),
            (Self::Bool(_), _) | (Self::Float(_), ScalarType::Int(_)) => None,
            (Self::Integer(value), _) => Scalar::from(Int::new(128, value)).convert_exactly(ty),
            (Self::Float(value), ScalarType::Float(format)) => {
                Some(Float::from_f64(format, value)).filter(|it| it.is(value)).map(Scalar::from)
            }
        }
    }

    /// The number as a constant of a type, or of MLIR's default type for it.
    pub fn attribute(self, ty: Option<&Type>) -> Option<Item> {
        let ty = number_type(ty).cloned().unwrap_or_else(|| self.default_type());
        self.at(ScalarType::of(&ty)?)?.to_attribute(&ty).map(Item::Attribute)
    }
}

/// A dialect's own type says nothing about the numbers that its ops hold.
pub(crate) fn number_type(ty: Option<&Type>) -> Option<&Type> {
    ty.filter(|ty| !matches!(ty.kind(), TypeKind::Dialect(_)))
}

/// The type of one result of an op with operands of these types.
pub fn infer_type(cx: &Context<'_>, op: &str, operands: &[&Type], index: usize) -> Option<Type> {
    let operands: Vec<Type> = operands.iter().copied().cloned().collect();
    let results = cx.dialects().infer_results(op, &operands, &Dictionary::default())?;
    results.into_iter().nth(index)
}

/// The body that yields a term, for an op with operands of these types.
pub fn written_body(term: &str, operands: &[&Type]) -> Option<Item> {
    let operands: Vec<Type> = operands.iter().copied().cloned().collect();
    Some(Item::Attribute(Body::new(term, &operands).ok()?.into()))
}

impl Spelt<'_> {
    /// Whether it holds for these arguments. If so, it has appended its result.
    pub fn holds(self, cx: &Context<'_>, arguments: &[Item], results: &mut Items) -> bool {
        let mut give = |result: Option<Item>| result.map(|item| results.push(item)).is_some();
        match (self, arguments) {
            (Self::Is(literal), [Item::Attribute(attribute)]) => Scalar::from_attribute(attribute)
                .is_some_and(|found| literal.at(found.ty()) == Some(found)),
            (Self::Has(op, property, flags), [Item::Attribute(attribute)]) => {
                flags_of(cx, op, property, attribute).is_some_and(|set| set & flags == flags)
            }
            (Self::Lacks(name), [Item::Operation(op)]) => cx.attribute(*op, name).is_none(),
            (Self::Number(literal), [Item::Type(ty)]) => give(literal.attribute(Some(ty))),
            (Self::Infer(op, index), _) => {
                let types: Option<Vec<_>> = arguments.iter().map(as_type).collect();
                give(types.and_then(|types| infer_type(cx, op, &types, index)).map(Item::Type))
            }
            (Self::Computes(term), [Item::Attribute(attribute)]) => {
                attribute.as_custom::<Body>().is_some_and(|body| body.computes(term))
            }
            (Self::Body(term), _) => {
                let types: Option<Vec<_>> = arguments.iter().map(as_type).collect();
                give(types.and_then(|types| written_body(term, &types)))
            }
            (Self::Same, [left, right]) => left == right,
            _ => false,
        }
    }
}

pub(crate) fn as_type(item: &Item) -> Option<&Type> {
    match item {
        Item::Type(ty) => Some(ty),
        _ => None,
    }
}

fn flags_of(cx: &Context<'_>, op: &str, property: &str, attribute: &Attribute) -> Option<u64> {
    match &cx.dialects().op(op)?.property(property)?.kind {
        PropertyKind::Enum(cases) => cases.value(attribute),
        _ => None,
    }
}

/// The native that a name spells, if it spells one.
pub(crate) fn native(kind: NativeKind, name: &str) -> Option<Native<'static>> {
    let spelt = Spelt::parse(name).filter(|_| kind == NativeKind::Constraint)?;
    let dependence = if spelt.is_pure() { Dependence::Arguments } else { Dependence::Program };
    let (signature, name) = (spelt.signature(), name.to_owned());
    let native = Native::untyped(move |cx, arguments, results| {
        Ok(Spelt::parse(&name).is_some_and(|spelt| spelt.holds(cx, arguments, results)))
    });
    Some(Native { signature, dependence, ..native })
}

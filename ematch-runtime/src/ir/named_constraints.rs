//! The type and attribute constraints that ODS predefines, such as `I32` and `AnyRankedTensor`.
//!
//! PDLL compiles a use of one to a native call of that name, and expects C++ to supply it.

use super::{Attribute, AttributeKind, Container, Dimension, Signedness, Type, TypeKind};

/// The names of the constraints on types.
pub const TYPE_CONSTRAINTS: &str = "AnyType NoneType AnyInteger AnyI1 AnyI8 AnyI16 AnyI32 AnyI64 \
    AnySignlessInteger I1 I8 I16 I32 I64 I128 AnySignedInteger SI1 SI8 SI16 SI32 SI64 \
    AnyUnsignedInteger UI1 UI8 UI16 UI32 UI64 Index AnySignlessIntegerOrIndex AnyFloat F16 F32 F64 \
    F80 F128 BF16 TF32 F8E4M3FN F8E5M2 F8E4M3 F8E4M3FNUZ F8E4M3B11FNUZ F8E5M2FNUZ F8E3M4 F4E2M1FN \
    F6E2M3FN F6E3M2FN F8E8M0FNU AnyComplex FunctionType AnyTuple AnyShaped AnyVectorOfNonZeroRank \
    AnyFixedVectorOfNonZeroRank AnyVectorOfAnyRank AnyFixedVectorOfAnyRank \
    AnyScalableVectorOfAnyRank AnyTensor I1Tensor I8Tensor I16Tensor I32Tensor I64Tensor IndexTensor \
    BF16Tensor F16Tensor F32Tensor F64Tensor AnyRankedTensor AnyNon0RankedTensor AnyUnrankedTensor \
    AnyNon0RankedOrUnrankedTensor AnyStaticShapeTensor AnyMemRef I1MemRef I8MemRef I16MemRef \
    I32MemRef I64MemRef BF16MemRef F16MemRef F32MemRef F64MemRef AnyUnrankedMemRef \
    AnyNon0RankedMemRef AnyRankedOrUnrankedMemRef AnyNon0RankedOrUnrankedMemRef \
    AnyStaticShapeMemRef BoolLike SignlessIntegerLike SignlessIntegerOrIndexLike FloatLike \
    SignlessIntegerOrFloatLike SignlessIntegerOrIndexOrFloatLike";

/// The names of the constraints on attributes.
pub const ATTRIBUTE_CONSTRAINTS: &str = "AnyAttr LocationAttr BoolAttr IndexAttr AnyI1Attr AnyI8Attr \
    AnyI16Attr AnyI32Attr AnyI64Attr APIntAttr I1Attr I8Attr I16Attr I32Attr I64Attr SI1Attr SI8Attr \
    SI16Attr SI32Attr SI64Attr UI1Attr UI8Attr UI16Attr UI32Attr UI64Attr F32Attr F64Attr StrAttr \
    SymbolNameAttr TypeAttr UnitAttr DictionaryAttr SymbolRefAttr FlatSymbolRefAttr AffineMapAttr \
    IntegerSetAttr ElementsAttr IndexElementsAttr AnyIntElementsAttr AnyI32ElementsAttr \
    AnyI64ElementsAttr I32ElementsAttr I64ElementsAttr F64ElementsAttr DenseBoolArrayAttr \
    DenseI8ArrayAttr DenseI16ArrayAttr DenseI32ArrayAttr DenseI64ArrayAttr DenseF32ArrayAttr \
    DenseF64ArrayAttr ArrayAttr LocationArrayAttr AffineMapArrayAttr BoolArrayAttr I32ArrayAttr \
    I64ArrayAttr F32ArrayAttr F64ArrayAttr StrArrayAttr TypeArrayAttr DictArrayAttr \
    SymbolRefArrayAttr FlatSymbolRefArrayAttr";

/// Whether a type meets one of [`TYPE_CONSTRAINTS`].
pub fn type_meets(constraint: &str, ty: &Type) -> bool {
    let container = ty.as_shaped().map(|shaped| &shaped.container);
    if let Some(scalars) = constraint.strip_suffix("Like") {
        let is_value = !matches!(container, Some(Container::MemRef { .. }));
        let mut names = scalars.split("Or").map(|name| match name {
            "Bool" => "I1",
            "SignlessInteger" => "AnySignlessInteger",
            "Float" => "AnyFloat",
            other => other,
        });
        return is_value && names.any(|name| scalar_meets(name, ty.element_type()));
    }
    let Some(container) = container else { return scalar_meets(constraint, ty) };
    let (noun, rank) = match container {
        Container::Vector => return vector_meets(constraint, ty.shape().unwrap_or_default()),
        Container::Tensor { .. } => ("Tensor", ty.shape().map(<[_]>::len)),
        Container::MemRef { .. } => ("MemRef", ty.shape().map(<[_]>::len)),
    };
    let Some(adjective) = constraint.strip_suffix(noun) else {
        return matches!(constraint, "AnyType" | "AnyShaped");
    };
    // In ODS a plain tensor may be unranked, and a plain memref may not.
    let is_plain = noun == "Tensor" || rank.is_some();
    match adjective {
        "Any" => is_plain,
        "AnyRanked" => rank.is_some(),
        "AnyUnranked" => rank.is_none(),
        "AnyRankedOrUnranked" => true,
        "AnyNon0Ranked" => rank > Some(0),
        "AnyNon0RankedOrUnranked" => rank != Some(0),
        "AnyStaticShape" => ty.shape().is_some_and(|shape| !shape.contains(&Dimension::Dynamic)),
        element => is_plain && scalar_meets(element, ty.element_type()),
    }
}

fn vector_meets(constraint: &str, shape: &[Dimension]) -> bool {
    let is_scalable = shape.iter().any(|size| matches!(size, Dimension::Scalable(_)));
    match constraint {
        "AnyType" | "AnyShaped" | "AnyVectorOfAnyRank" => true,
        "AnyVectorOfNonZeroRank" => !shape.is_empty(),
        "AnyFixedVectorOfAnyRank" => !is_scalable,
        "AnyFixedVectorOfNonZeroRank" => !is_scalable && !shape.is_empty(),
        "AnyScalableVectorOfAnyRank" => is_scalable,
        _ => false,
    }
}

fn scalar_meets(constraint: &str, ty: &Type) -> bool {
    match (constraint, ty.kind()) {
        ("AnyType", _)
        | ("NoneType", TypeKind::None)
        | ("AnyInteger", TypeKind::Integer(..))
        | ("Index" | "AnySignlessIntegerOrIndex", TypeKind::Index)
        | (
            "AnySignlessInteger" | "AnySignlessIntegerOrIndex",
            TypeKind::Integer(_, Signedness::Signless),
        )
        | ("AnySignedInteger", TypeKind::Integer(_, Signedness::Signed))
        | ("AnyUnsignedInteger", TypeKind::Integer(_, Signedness::Unsigned))
        | ("AnyFloat", TypeKind::Float(_))
        | ("AnyComplex", TypeKind::Complex(_))
        | ("FunctionType", TypeKind::Function(..))
        | ("AnyTuple", TypeKind::Tuple(_)) => true,
        (_, TypeKind::Float(kind)) => constraint.eq_ignore_ascii_case(kind.name()),
        (_, TypeKind::Integer(width, signedness)) => {
            let prefix = match signedness {
                Signedness::Signless => "I",
                Signedness::Signed => "SI",
                Signedness::Unsigned => "UI",
            };
            let digits = constraint.strip_prefix("AnyI").or(constraint.strip_prefix(prefix));
            digits.is_some_and(|digits| digits.parse() == Ok(*width))
        }
        _ => false,
    }
}

/// Whether an attribute meets one of [`ATTRIBUTE_CONSTRAINTS`].
pub fn attribute_meets(constraint: &str, attribute: &Attribute) -> bool {
    stem_meets(constraint.trim_end_matches("Attr"), attribute)
}

fn stem_meets(stem: &str, attribute: &Attribute) -> bool {
    use AttributeKind as Kind;
    let has_type = |name, ty| scalar_meets(if name == "Bool" { "I1" } else { name }, ty);
    match (stem, attribute.kind()) {
        ("Any", _)
        | ("Location", Kind::Location(_))
        | ("APInt", Kind::Integer(..))
        | ("Str" | "SymbolName", Kind::String(..))
        | ("Type", Kind::Type(_))
        | ("Unit", Kind::Unit)
        | ("Dictionary" | "Dict", Kind::Dictionary(_))
        | ("SymbolRef", Kind::Symbol(_))
        | ("AffineMap", Kind::AffineMap(_))
        | ("IntegerSet", Kind::IntegerSet(_))
        | ("Array", Kind::Array(_))
        | ("Elements", Kind::Dense(..) | Kind::Sparse(..) | Kind::Resource(..)) => true,
        ("FlatSymbolRef", Kind::Symbol(path)) => path.len() == 1,
        ("AnyIntElements", Kind::Dense(_, ty)) => ty.element_type().integer_width().is_some(),
        (_, Kind::Integer(_, ty) | Kind::Float(_, ty)) => has_type(stem, ty),
        (_, Kind::Dense(_, ty)) => {
            stem.strip_suffix("Elements").is_some_and(|name| has_type(name, ty.element_type()))
        }
        (_, Kind::DenseArray(ty, _)) => {
            let name = stem.strip_prefix("Dense").and_then(|rest| rest.strip_suffix("Array"));
            name.is_some_and(|name| has_type(name, ty))
        }
        (_, Kind::Array(items)) => {
            let item = stem.strip_suffix("Array").filter(|item| !item.starts_with("Dense"));
            item.is_some_and(|item| items.iter().all(|it| stem_meets(item, it)))
        }
        _ => false,
    }
}

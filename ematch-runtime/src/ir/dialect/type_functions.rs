//! The functions that a `types` clause can derive a type with.

use smallvec::smallvec;

use super::inference::TypeList;
use crate::ir::limits::{MAX_IMPLIED_RESULTS, MAX_INTEGER_WIDTH};
use crate::ir::{Attribute, DialectText, Type, TypeKind, llvm_types, pdl_types, shaped_types};

/// The longest type that is written out to be taken apart. Aliases can make one exponentially long.
const MAX_WRITTEN_OUT: u64 = 1 << 16;

#[derive(Debug)]
pub(in crate::ir) struct TypeFunction {
    pub name: &'static str,
    pub(super) mapping: Mapping,
}

impl TypeFunction {
    pub(super) fn takes_two(&self) -> bool {
        matches!(self.mapping, Mapping::Pair(_))
    }
}

#[derive(Debug)]
pub(super) enum Mapping {
    /// From the source's first type to the type of each value of the target.
    Scalar(fn(&Type) -> Option<Type>),
    /// The same, given also a property, or the type of a second group.
    Pair(fn(&Type, &Attribute) -> Option<Type>),
    /// From all the source's types to all the target's.
    List(fn(&[Type]) -> Option<TypeList>),
}

pub(super) const TYPE_FUNCTIONS: &[TypeFunction] = &[
    TypeFunction { name: "each", mapping: Mapping::List(|types| Some(types.into())) },
    TypeFunction {
        name: "inputs",
        mapping: Mapping::List(|types| Some(types.first()?.as_signature()?.0.into())),
    },
    TypeFunction {
        name: "outputs",
        mapping: Mapping::List(|types| Some(types.first()?.as_signature()?.1.into())),
    },
    TypeFunction { name: "concatenation", mapping: Mapping::List(concatenation) },
    TypeFunction {
        name: "bool",
        mapping: Mapping::Scalar(|ty| Some(ty.with_element_type(Type::integer(1)))),
    },
    TypeFunction {
        name: "element",
        mapping: Mapping::Scalar(|ty| Some(ty.element_type().clone())),
    },
    TypeFunction {
        name: "bools",
        mapping: Mapping::List(|types| Some(smallvec![Type::integer(1); types.len()])),
    },
    TypeFunction { name: "first", mapping: Mapping::Scalar(|ty| Some(ty.clone())) },
    TypeFunction { name: "mma_element", mapping: Mapping::Scalar(mma_element) },
    TypeFunction { name: "async_values", mapping: Mapping::List(async_values) },
    TypeFunction { name: "complex_part", mapping: Mapping::Scalar(complex_part) },
    TypeFunction { name: "elements", mapping: Mapping::List(elements) },
    TypeFunction { name: "tensors", mapping: Mapping::List(tensors) },
    TypeFunction { name: "shuffled", mapping: Mapping::Pair(shaped_types::shuffled) },
    TypeFunction { name: "outer_product", mapping: Mapping::Pair(shaped_types::outer_product) },
    TypeFunction { name: "transfer_mask", mapping: Mapping::Pair(shaped_types::transfer_mask) },
    TypeFunction { name: "llvm_field", mapping: Mapping::Pair(llvm_types::field) },
    TypeFunction { name: "llvm_with_flag", mapping: Mapping::Scalar(llvm_types::with_flag) },
    TypeFunction { name: "pdl_range", mapping: Mapping::Scalar(pdl_types::range_of) },
    TypeFunction { name: "pdl_values", mapping: Mapping::Scalar(pdl_types::values_typed_by) },
    TypeFunction { name: "pdl_optional", mapping: Mapping::Scalar(pdl_types::optional_of) },
];

/// The integer type that is as wide as all of these together.
fn concatenation(types: &[Type]) -> Option<TypeList> {
    let width = types.iter().try_fold(0, |sum: u32, ty| sum.checked_add(ty.integer_width()?))?;
    (width <= MAX_INTEGER_WIDTH).then(|| smallvec![Type::integer(width)])
}

/// A type for each element of a vector.
fn elements(types: &[Type]) -> Option<TypeList> {
    let shaped = types.first()?.as_shaped()?;
    let count = shaped.element_count().filter(|&count| count <= MAX_IMPLIED_RESULTS)?;
    Some(smallvec![shaped.element.clone(); count as usize])
}

fn complex_part(ty: &Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::Complex(part) => Some(part.clone()),
        _ => None,
    }
}

/// The `T` of each `!async.value<T>`. A token holds no value.
pub(in crate::ir) fn async_values(types: &[Type]) -> Option<TypeList> {
    let values = types.iter().filter_map(|ty| match ty.kind() {
        TypeKind::Dialect(text) if text.starts_with("async.value<") => Some((text, ty)),
        _ => None,
    });
    let content = |(text, ty): (&DialectText, &Type)| {
        let whole = (text.size() <= MAX_WRITTEN_OUT).then(|| ty.to_string())?;
        whole.split_once('<')?.1.strip_suffix('>')?.parse().ok()
    };
    values.map(content).collect()
}

/// The `f16` of `!gpu.mma_matrix<16x16xf16, "AOp">`.
fn mma_element(ty: &Type) -> Option<Type> {
    let TypeKind::Dialect(text) = ty.kind() else { return None };
    let (shape, _) = text.strip_prefix("gpu.mma_matrix<")?.split_once(',')?;
    shape.rsplit_once('x')?.1.parse().ok()
}

fn tensors(types: &[Type]) -> Option<TypeList> {
    Some(types.iter().filter(|ty| ty.is_tensor()).cloned().collect())
}

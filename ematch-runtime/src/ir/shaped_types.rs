//! The types that ops on vectors, tensors and memrefs derive from other types.

use super::affine::Expr;
use super::{Attribute, AttributeKind, Container, Dimension, Shaped, Type, TypeKind};

impl Type {
    /// Whether this is a tensor, ranked or not.
    #[doc(hidden)]
    pub fn is_tensor(&self) -> bool {
        self.as_shaped().is_some_and(|it| matches!(it.container, Container::Tensor { .. }))
    }
}

/// The sentinel that marks a dynamic entry in a dense array of this element type.
pub(super) fn dynamic_marker(ty: &Type) -> i128 {
    i128::MIN >> (128 - ty.integer_width().unwrap_or(64).clamp(1, 128))
}

/// The type of the constant that initialises a memref whose shape is static.
pub(super) fn content_of(memref: &Type) -> Option<Type> {
    let shaped =
        memref.as_shaped().filter(|it| matches!(it.container, Container::MemRef { .. }))?;
    shaped.element_count()?;
    let container = Container::Tensor { encoding: None };
    Some(Type::new(TypeKind::Shaped(Shaped { container, ..shaped.clone() })))
}

fn as_vector(ty: &Type) -> Option<&[Dimension]> {
    ty.as_shaped().filter(|shaped| shaped.container == Container::Vector)?.shape.as_deref()
}

/// The vector with a row of `source` for each entry of a mask.
pub(super) fn shuffled(source: &Type, mask: &Attribute) -> Option<Type> {
    let AttributeKind::DenseArray(_, mask) = mask.kind() else { return None };
    let (shape, length) = (as_vector(source)?, mask.len() as u64);
    let rows = match shape.first() {
        Some(Dimension::Scalable(_)) => Dimension::Scalable(length),
        _ => Dimension::Fixed(length),
    };
    let shape = std::iter::once(rows).chain(shape.iter().skip(1).copied()).collect();
    (length > 0).then(|| Type::vector(shape, source.element_type().clone()))
}

/// The product of a vector and a vector or a scalar.
pub(super) fn outer_product(left: &Type, right: &Attribute) -> Option<Type> {
    let AttributeKind::Type(right) = right.kind() else { return None };
    let shape = [as_vector(left)?, as_vector(right).unwrap_or_default()].concat();
    Some(Type::vector(shape, left.element_type().clone()))
}

/// The mask of a transfer: the vector's sizes in the order of memory, without those broadcast.
pub(super) fn transfer_mask(vector: &Type, map: &Attribute) -> Option<Type> {
    let AttributeKind::AffineMap(map) = map.kind() else { return None };
    let axis = |(result, &size): (&Expr, &Dimension)| match *result {
        Expr::Dimension(axis) => Some((axis, size)),
        _ => None,
    };
    let mut axes: Vec<_> = map.results.iter().zip(as_vector(vector)?).filter_map(axis).collect();
    axes.sort_by_key(|&(axis, _)| axis);
    let mut shape: Vec<_> = axes.into_iter().map(|(_, size)| size).collect();
    if shape.is_empty() {
        shape.push(Dimension::Fixed(1));
    }
    Some(Type::vector(shape, Type::integer(1)))
}

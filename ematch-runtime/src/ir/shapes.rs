//! Reading and building shaped types, lists of axes, affine maps and the fields of attributes.
//!
//! These are what the Rust of a rule calls, and a rule file has natives of the same names. Each gives
//! `None`, and so no match, where a size is dynamic or an index is out of range. A rule binds a list
//! of integers as a `Vec<i64>`, and a computed `Vec<i64>` becomes an `array<i64: …>`.
//!
//! ```
//! # use ematch_runtime::ir::{Type, shapes};
//! let matrix: Type = "tensor<2x3xf32>".parse()?;
//! let swapped = shapes::gather(&shapes::shape_of(&matrix).unwrap(), &[1, 0]).unwrap();
//! assert_eq!(shapes::with_shape(&matrix, &swapped).unwrap().to_string(), "tensor<3x2xf32>");
//! # Ok::<(), ematch_runtime::ir::Error>(())
//! ```

use super::affine::Expr;
pub use super::fields::{field, make_attribute, with_field};
use super::{AffineMap, Attribute, AttributeKind, Container, Dimension, Shaped, Type, TypeKind};

/// The most entries of a list that is built from a number, such as the dimensions of a map.
const MAX_RANK: usize = 1 << 10;

/// The size of each axis of a vector, tensor or memref.
pub fn shape_of(ty: &Type) -> Option<Vec<i64>> {
    ty.shape()?.iter().map(fixed).collect()
}

/// The size of one axis. Negative numbers count from the end.
pub fn dim(ty: &Type, axis: i64) -> Option<i64> {
    fixed(at(ty.shape()?, axis)?)
}

fn fixed(size: &Dimension) -> Option<i64> {
    let &Dimension::Fixed(size) = size else { return None };
    size.try_into().ok()
}

/// The product of the sizes.
pub fn element_count(ty: &Type) -> Option<i64> {
    shape_of(ty)?.into_iter().try_fold(1, i64::checked_mul)
}

/// The same kind of type with another shape. A type that has none gives a tensor of itself. One with a
/// layout or an encoding gives `None`, since that may depend on the shape, and so does one that no
/// tensor can hold.
pub fn with_shape(ty: &Type, sizes: &[i64]) -> Option<Type> {
    let container =
        ty.as_shaped().map_or(Container::Tensor { encoding: None }, |it| it.container.clone());
    let least = match container {
        Container::Tensor { encoding: Some(_) } | Container::MemRef { layout: Some(_), .. } => {
            return None;
        }
        Container::Vector => 1,
        _ => 0,
    };
    let size = |&size: &i64| (size >= least).then_some(Dimension::Fixed(size as u64));
    let shape = Some(sizes.iter().map(size).collect::<Option<_>>()?);
    let element = Some(ty.element_type()).filter(|it| container.may_hold(it))?.clone();
    Some(Type::new(TypeKind::Shaped(Shaped { container, shape, element })))
}

/// The `reassociation` of a `tensor.collapse_shape` from one type to another, which is also that of
/// the `tensor.expand_shape` back. It is `None` unless `to` only joins neighbouring axes of `from`.
pub fn reassociation(from: &Type, to: &Type) -> Option<Attribute> {
    let (from, to) = (shape_of(from)?, shape_of(to)?);
    (to.len() < from.len() && !from.contains(&0)).then_some(())?;
    let (mut groups, mut next) = (Vec::new(), 0);
    for (number, &wanted) in to.iter().enumerate() {
        let (start, mut size) = (next, 1_i64);
        // Axes of size 1 join the group after them, or else the last.
        while next == start || size < wanted || (number + 1 == to.len() && next < from.len()) {
            (size, next) = (size.checked_mul(*from.get(next)?)?, next + 1);
        }
        (size == wanted).then_some(())?;
        groups.push(Attribute::array((start..next).map(|axis| Attribute::from(axis as i64))));
    }
    from[next..].iter().all(|&size| size == 1).then(|| Attribute::array(groups))
}

/// The integers of `array<i64: 1, 2>`, `[1, 2]` or `dense<[1, 2]>`, at any width.
pub fn list(attribute: &Attribute) -> Option<Vec<i64>> {
    match attribute.kind() {
        AttributeKind::DenseArray(ty, items) => {
            ty.integer_width()?;
            items.iter().map(|&item| item.try_into().ok()).collect()
        }
        AttributeKind::Array(items) => items.iter().map(Attribute::as_i64).collect(),
        _ => {
            let items = attribute.elements().filter(|items| items.len() <= MAX_RANK)?;
            items.map(|item| item.as_i64()).collect()
        }
    }
}

/// `array<i32: …>` or the like, if that type holds all the items.
pub fn typed_list(items: &[i64], ty: &Type) -> Option<Attribute> {
    let width = ty
        .integer_width()
        .filter(|it| matches!(it, 8 | 16 | 32 | 64) && *ty == Type::integer(*it))?;
    let fits = |&item: &i64| matches!(item >> (width - 1), 0 | -1);
    let dense = || Attribute::dense_array(ty.clone(), items.iter().map(|&it| it.into()).collect());
    items.iter().all(fits).then(dense)
}

/// One item. Negative numbers count from the end.
pub fn at<T>(items: &[T], index: i64) -> Option<&T> {
    let index = if index < 0 { index + items.len() as i64 } else { index };
    items.get(usize::try_from(index).ok()?)
}

/// The item at each of some indices. This permutes a shape, and composes permutations: a transpose by
/// `p` and then by `q` is one by `gather(p, q)`.
pub fn gather(items: &[i64], indices: &[i64]) -> Option<Vec<i64>> {
    indices.iter().map(|&index| items.get(usize::try_from(index).ok()?).copied()).collect()
}

/// Where in `items` each of `wanted` first stands.
pub fn positions(items: &[i64], wanted: &[i64]) -> Option<Vec<i64>> {
    wanted.iter().map(|one| Some(items.iter().position(|item| item == one)? as i64)).collect()
}

/// The items that are not among `removed`.
pub fn without(items: &[i64], removed: &[i64]) -> Vec<i64> {
    items.iter().copied().filter(|item| !removed.contains(item)).collect()
}

/// The numbers from `start` up to `end`, which is left out. There are at most 1,024.
pub fn iota(start: i64, end: i64) -> Option<Vec<i64>> {
    (end.checked_sub(start)? <= MAX_RANK as i64).then(|| (start..end).collect())
}

/// The permutation that undoes one.
pub fn inverse(permutation: &[i64]) -> Option<Vec<i64>> {
    positions(permutation, &iota(0, permutation.len() as i64)?)
}

/// Whether a list holds each of its own indices.
pub fn is_permutation(items: &[i64]) -> bool {
    inverse(items).is_some()
}

/// Whether a list is 0, 1, 2 and so on.
pub fn is_identity(items: &[i64]) -> bool {
    items.iter().copied().eq(0..items.len() as i64)
}

/// The affine map from `dimensions` dimensions to the listed ones.
pub fn projection(dimensions: i64, results: &[i64]) -> Option<Attribute> {
    let dimensions = usize::try_from(dimensions).ok().filter(|&it| it <= MAX_RANK)?;
    let result = |&it: &i64| usize::try_from(it).ok().filter(|&it| it < dimensions);
    let results =
        results.iter().map(|it| result(it).map(Expr::Dimension)).collect::<Option<_>>()?;
    Some(Attribute::new(AttributeKind::AffineMap(AffineMap { dimensions, symbols: 0, results })))
}

/// An affine map without symbols.
fn as_map(attribute: &Attribute) -> Option<&AffineMap> {
    let AttributeKind::AffineMap(map) = attribute.kind() else { return None };
    (map.symbols == 0).then_some(map)
}

/// How many dimensions an affine map takes.
pub fn map_dims(map: &Attribute) -> Option<i64> {
    Some(as_map(map)?.dimensions as i64)
}

/// The dimensions that an affine map gives, if it gives nothing else.
pub fn map_results(map: &Attribute) -> Option<Vec<i64>> {
    let dimension = |result: &Expr| match *result {
        Expr::Dimension(number) => Some(number as i64),
        _ => None,
    };
    as_map(map)?.results.iter().map(dimension).collect()
}

/// The affine map that applies `inner`, and `outer` to what that gives.
pub fn compose_maps(outer: &Attribute, inner: &Attribute) -> Option<Attribute> {
    let (outer, inner) = (as_map(outer)?, as_map(inner)?);
    (outer.dimensions == inner.results.len()).then_some(())?;
    let results = outer.results.iter().map(|it| substituted(it, &inner.results));
    let map = AffineMap { results: results.collect::<Option<_>>()?, ..inner.clone() };
    Some(Attribute::new(AttributeKind::AffineMap(map)))
}

/// A rule may compose without end, so an expression that grows too deep gives `None`.
fn substituted(expression: &Expr, dimensions: &[Expr]) -> Option<Expr> {
    const MAX_DEPTH: usize = 16;
    let result = match expression {
        Expr::Dimension(number) => dimensions[*number].clone(),
        Expr::Binary(binary) => substituted(&binary.left, dimensions)?
            .apply(binary.operator, &substituted(&binary.right, dimensions)?),
        Expr::Constant(_) | Expr::Symbol(_) => expression.clone(),
    };
    (result.depth() <= MAX_DEPTH).then_some(result)
}

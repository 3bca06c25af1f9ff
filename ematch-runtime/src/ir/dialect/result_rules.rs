//! The functions that an `infers` clause can give the results of a created op with.
//!
//! Unlike a `types` rule, such a clause is not verified: a valid op on tensors may say more or less
//! about the sizes of its result than follows from its operands.

use super::description::Ranges;
use super::{OpDescription, Slot};
use crate::ir::shaped_types::dynamic_marker;
use crate::ir::{Attribute, AttributeKind, Dictionary, Dimension, Shaped, Type, TypeKind, shapes};
use Dimension::{Dynamic, Fixed};

/// An `infers` clause.
#[derive(Clone, Debug)]
pub(super) struct ResultRule {
    pub function: &'static ResultFunction,
    /// Groups of operands, and properties.
    pub arguments: Vec<Slot>,
}

#[derive(Debug)]
pub(super) struct ResultFunction {
    pub name: &'static str,
    /// How many properties it takes, after one or more groups of operands.
    pub properties: usize,
    /// From the types of those operands, and the properties.
    apply: fn(&[Type], &[&Attribute]) -> Option<Vec<Type>>,
}

macro_rules! one_result {
    ($name:ident, $properties:literal) => {
        ResultFunction {
            name: stringify!($name),
            properties: $properties,
            apply: |types, properties| Some(vec![$name(types, properties)?]),
        }
    };
}

const DESTINATIONS: &str = "destinations";

pub(super) const RESULT_FUNCTIONS: &[ResultFunction] = &[
    ResultFunction { name: DESTINATIONS, properties: 0, apply: |types, _| Some(tensors(types)) },
    one_result!(broadcast, 0),
    one_result!(compared, 0),
    one_result!(product, 0),
    one_result!(transposed, 1),
    one_result!(reduced, 1),
    one_result!(concatenated, 1),
    one_result!(collapsed, 1),
    one_result!(resized, 1),
    one_result!(padded, 2),
];

impl ResultRule {
    /// The group of operands that has the types of the results.
    pub fn destinations(&self) -> Option<usize> {
        (self.function.name == DESTINATIONS).then(|| self.arguments[0].index)
    }

    pub fn apply(
        &self,
        op: &OpDescription,
        operands: &[Type],
        ranges: Ranges,
        properties: &Dictionary,
    ) -> Option<Vec<Type>> {
        let (groups, named) =
            self.arguments.split_at(self.arguments.len() - self.function.properties);
        let types = groups.iter().flat_map(|slot| &operands[ranges[slot.index].clone()]);
        let values = named.iter().map(|&slot| properties.get(op.name_of(slot)));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        (self.function.apply)(&types.cloned().collect::<Vec<_>>(), &values)
    }
}

fn tensors(types: &[Type]) -> Vec<Type> {
    types.iter().filter(|ty| ty.is_tensor()).cloned().collect()
}

fn reshaped(ty: &Type, shape: impl IntoIterator<Item = Option<Dimension>>) -> Option<Type> {
    let shape = Some(shape.into_iter().collect::<Option<_>>()?);
    Some(Type::new(TypeKind::Shaped(Shaped { shape, ..ty.as_shaped()?.clone() })))
}

/// The size of two axes that must be equally long.
fn agreed(left: Dimension, right: Dimension) -> Option<Dimension> {
    match (left, right) {
        (Dynamic, size) | (size, Dynamic) => Some(size),
        _ => (left == right).then_some(left),
    }
}

/// A function of two sizes, which is dynamic if one of them is.
fn combined(
    left: Dimension,
    right: Dimension,
    by: fn(u64, u64) -> Option<u64>,
) -> Option<Dimension> {
    match (left, right) {
        (Fixed(left), Fixed(right)) => {
            by(left, right).filter(|&it| it <= i64::MAX as u64).map(Fixed)
        }
        _ => Some(Dynamic),
    }
}

/// The entries of a list of sizes, of which some may be marked as dynamic.
fn sizes(list: &Attribute) -> Option<Vec<Dimension>> {
    let AttributeKind::DenseArray(ty, items) = list.kind() else { return None };
    let size = |&item: &i128| match item == dynamic_marker(ty) {
        true => Some(Dynamic),
        false => u64::try_from(item).ok().map(Fixed),
    };
    items.iter().map(size).collect()
}

fn axis(ty: &Type, axis: &Attribute) -> Option<usize> {
    usize::try_from(axis.as_i64()?).ok().filter(|&it| ty.shape().is_some_and(|all| it < all.len()))
}

/// The elements of the first, in the shape to which axes of size 1 stretch.
fn broadcast(types: &[Type], _: &[&Attribute]) -> Option<Type> {
    let (first, others) = types.split_first()?;
    others.iter().try_fold(first.clone(), |all, ty| {
        let (left, right) = (all.shape()?, ty.shape()?);
        let stretched = left.iter().zip(right).map(|pair| match pair {
            (Fixed(1), &size) | (&size, Fixed(1)) => Some(size),
            (&left, &right) => agreed(left, right),
        });
        reshaped(&all, stretched).filter(|_| left.len() == right.len())
    })
}

fn compared(types: &[Type], _: &[&Attribute]) -> Option<Type> {
    Some(broadcast(types, &[])?.with_element_type(Type::integer(1)))
}

/// The product of two matrices, or batches of them. Products of narrow integers are widened, so their
/// type does not follow.
fn product(types: &[Type], _: &[&Attribute]) -> Option<Type> {
    let [left, right] = types else { return None };
    let ([batch @ .., rows, inner], [others @ .., depth, columns]) =
        (left.shape()?, right.shape()?)
    else {
        return None;
    };
    agreed(*inner, *depth).filter(|_| batch.len() == others.len())?;
    left.element_type().integer_width().is_none_or(|width| width >= 32).then_some(())?;
    let batch = batch.iter().zip(others).map(|(&left, &right)| agreed(left, right));
    reshaped(left, batch.chain([Some(*rows), Some(*columns)]))
}

fn transposed(types: &[Type], properties: &[&Attribute]) -> Option<Type> {
    let (shape, order) = (types.first()?.shape()?, shapes::list(properties[0])?);
    (shapes::is_permutation(&order) && order.len() == shape.len()).then_some(())?;
    reshaped(&types[0], order.iter().map(|&axis| Some(shape[axis as usize])))
}

/// One axis is left with size 1.
fn reduced(types: &[Type], properties: &[&Attribute]) -> Option<Type> {
    let (axis, shape) =
        (axis(types.first()?, properties[0])?, types[0].shape()?.iter().enumerate());
    reshaped(&types[0], shape.map(|(it, &size)| Some(if it == axis { Fixed(1) } else { size })))
}

fn concatenated(types: &[Type], properties: &[&Attribute]) -> Option<Type> {
    let (first, others) = types.split_first()?;
    let axis = axis(first, properties[0])?;
    others.iter().try_fold(first.clone(), |all, ty| {
        let (left, right) = (all.shape()?, ty.shape()?);
        let joined = left.iter().zip(right).enumerate().map(|(it, (&left, &right))| {
            if it == axis { combined(left, right, u64::checked_add) } else { agreed(left, right) }
        });
        reshaped(&all, joined).filter(|_| left.len() == right.len())
    })
}

fn collapsed(types: &[Type], properties: &[&Attribute]) -> Option<Type> {
    let shape = types.first()?.shape()?;
    let size = |group: &Attribute| {
        shapes::list(group)?.into_iter().try_fold(Fixed(1), |size, axis| {
            combined(size, *shape.get(usize::try_from(axis).ok()?)?, u64::checked_mul)
        })
    };
    reshaped(&types[0], properties[0].as_array()?.iter().map(size))
}

/// The same elements, in a shape that a property lists.
fn resized(types: &[Type], properties: &[&Attribute]) -> Option<Type> {
    reshaped(types.first()?, sizes(properties[0])?.into_iter().map(Some))
}

fn padded(types: &[Type], properties: &[&Attribute]) -> Option<Type> {
    properties.iter().try_fold(types.first()?.clone(), |ty, padding| {
        let (shape, padding) = (ty.shape()?, sizes(padding)?);
        let grown = shape.iter().zip(&padding).map(|(&it, &by)| combined(it, by, u64::checked_add));
        reshaped(&ty, grown).filter(|_| shape.len() == padding.len())
    })
}

//! Transposes, and products that read an operand transposed. Fusion moves a transpose through an
//! elementwise op.

use super::{is_static, sizes};
use crate::natives::FromItem;
use crate::{Attribute, Type, shapes};

crate::patterns! {
    pub(super) struct Transposes;

    transpose_none: linalg.transpose(x, _) { permutation = p: Vec<i64> } if shapes::is_identity(&p) => x;
    transpose_twice:
        linalg.transpose(linalg.transpose(x, _) { permutation = p: Vec<i64> }, out) { permutation = q: Vec<i64> }
        => linalg.transpose(x, out) { permutation = { shapes::gather(&p, &q) } };

    absorb_matvec: linalg.matvec(linalg.transpose(a -> ta, _) { permutation = _swap: Swap }, v -> tv, sum) -> t
        if are_static([&ta, &tv, &t]) => linalg.vecmat(v, a, sum);
    absorb_vecmat: linalg.vecmat(v -> tv, linalg.transpose(a -> ta, _) { permutation = _swap: Swap }, sum) -> t
        if are_static([&ta, &tv, &t]) => linalg.matvec(a, v, sum);

    for product in [linalg.matmul, linalg.batch_matmul] {
        // Each element is the same sum, in the same order.
        transpose_product: linalg.transpose(product(a -> ta, b -> tb, sum), _) { permutation = swap: Swap } -> t
            if sizes(&t).is_some()
            => product(
                linalg.transpose(b, tensor.empty() -> { transposed(&tb) }) { permutation = swap },
                linalg.transpose(a, tensor.empty() -> { transposed(&ta) }) { permutation = swap },
                linalg.transpose(sum, tensor.empty() -> t) { permutation = swap },
            );

        absorb_left: product(linalg.transpose(a -> ta, _) { permutation = _swap: Swap }, b -> tb, sum) { indexing_maps = maps } -> t
            if are_static([&ta, &tb, &t])
            => product(a, b, sum) { indexing_maps = { with_swapped(&maps, 0, false) } };
        absorb_right: product(a -> ta, linalg.transpose(b -> tb, _) { permutation = _swap: Swap }, sum) { indexing_maps = maps } -> t
            if are_static([&ta, &tb, &t])
            => product(a, b, sum) { indexing_maps = { with_swapped(&maps, 1, false) } };

        // The other rules know only the usual maps.
        expose_left: product(a -> ta, b, sum) { indexing_maps = maps }
            => product(linalg.transpose(a, tensor.empty() -> { transposed(&ta) }) { permutation = { swap_for(&ta) } }, b, sum)
                { indexing_maps = { with_swapped(&maps, 0, true) } };
        expose_right: product(a, b -> tb, sum) { indexing_maps = maps }
            => product(a, linalg.transpose(b, tensor.empty() -> { transposed(&tb) }) { permutation = { swap_for(&tb) } }, sum)
                { indexing_maps = { with_swapped(&maps, 1, true) } };
    }
}

/// The permutation that swaps the last two axes.
struct Swap;

impl FromItem for Swap {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        let mut axes = shapes::list(attribute)?;
        swap_last_two(&mut axes)?;
        shapes::is_identity(&axes).then_some(Self)
    }
}

/// With a dynamic size a product may trap, so a new one could not be chosen.
fn are_static(types: [&Type; 3]) -> bool {
    types.into_iter().all(is_static)
}

fn swap_for(ty: &Type) -> Option<Vec<i64>> {
    let mut axes = shapes::iota(0, ty.shape()?.len() as i64)?;
    swap_last_two(&mut axes).map(|()| axes)
}

fn swap_last_two(items: &mut [i64]) -> Option<()> {
    items.last_chunk_mut::<2>().map(|last| last.reverse())
}

/// The type with its last two axes swapped.
fn transposed(ty: &Type) -> Option<Type> {
    let mut shape = sizes(ty)?;
    swap_last_two(&mut shape)?;
    shapes::with_shape(ty, &shape)
}

/// The maps of a product with the last two axes of one operand swapped. That operand must have its
/// usual map or, if it `is_swapped`, the one that this gives for it.
fn with_swapped(maps: &Attribute, operand: usize, is_swapped: bool) -> Option<Attribute> {
    let mut maps = maps.as_array()?.to_vec();
    let (loops, mut axes) =
        (shapes::map_dims(maps.get(operand)?)?, shapes::map_results(&maps[operand])?);
    let (row, column, inner) = (loops - 3, loops - 2, loops - 1);
    let mut expected = shapes::iota(0, row)?;
    expected.extend([[row, inner], [inner, column]][operand]);
    if is_swapped {
        swap_last_two(&mut expected)?;
    }
    (axes == expected).then(|| swap_last_two(&mut axes))??;
    maps[operand] = shapes::projection(loops, &axes)?;
    Some(Attribute::array(maps))
}

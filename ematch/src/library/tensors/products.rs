//! Chains and sums of matrix products.

use super::{is_static, sizes};
use crate::{Attribute, Float, Type, shapes};

crate::patterns! {
    /// Brings products into the one form that the other rules look for.
    pub(super) struct ProductForms;

    for product in [linalg.matmul, linalg.batch_matmul] {
        product_no_cast: product(a -> ta, b -> tb, sum) { indexing_maps, cast = _cast } -> t
            if have_one_element_type(&[&ta, &tb, &t]) => product(a, b, sum) { indexing_maps };
        product_from_zero: product(a, b, zeros: Attribute) { indexing_maps } -> t if is_static(&t)
            => product(a, b, linalg.fill(
                arith.constant { value = { zeros.as_splat().filter(is_zero) } } -> { t.element_type().clone() },
                tensor.empty() -> t,
            )) { indexing_maps };
    }
    for product in [linalg.matvec, linalg.vecmat] {
        product_from_zero: product(a, b, zeros: Attribute) -> t if is_static(&t)
            => product(a, b, linalg.fill(
                arith.constant { value = { zeros.as_splat().filter(is_zero) } } -> { t.element_type().clone() },
                tensor.empty() -> t,
            ));
    }
}

crate::patterns! {
    /// The rules that change the order of additions, either for integers or for floats.
    pub(super) struct Regrouping<const FLOATS: bool>;

    // Each row names the products in `(a b) c` from the inside out, and then those in `a (b c)`.
    for (ab, ab_c, bc, a_bc) in [
        (linalg.matmul, linalg.matmul, linalg.matmul, linalg.matmul),
        (linalg.batch_matmul, linalg.batch_matmul, linalg.batch_matmul, linalg.batch_matmul),
        (linalg.matmul, linalg.matvec, linalg.matvec, linalg.matvec),
        (linalg.vecmat, linalg.vecmat, linalg.matmul, linalg.vecmat),
    ] {
        regroup_right: ab_c(ab(a -> ta, b -> tb, linalg.fill(zero @ 0, _)) -> inner, c -> tc, sum) -> t
            if applies(FLOATS, &[&ta, &tb, &tc, &inner, &t])
            => a_bc(a, bc(b, c, linalg.fill(zero, tensor.empty() -> { product_type(&tb, &tc) })), sum);
        regroup_left: a_bc(a -> ta, bc(b -> tb, c -> tc, linalg.fill(zero @ 0, _)) -> inner, sum) -> t
            if applies(FLOATS, &[&ta, &tb, &tc, &inner, &t])
            => ab_c(ab(a, b, linalg.fill(zero, tensor.empty() -> { product_type(&ta, &tb) })), c, sum);
    }

    for product in [linalg.matmul, linalg.batch_matmul, linalg.matvec, linalg.vecmat] {
        accumulate: linalg.add(sum -> t, product(a -> ta, b -> tb, linalg.fill(0, _)) -> t, _) -> t
            | linalg.add(product(a -> ta, b -> tb, linalg.fill(0, _)) -> t, sum -> t, _) -> t
            if applies(FLOATS, &[&ta, &tb, &t]) => product(a, b, sum);
        factor_left: product(a -> ta, c -> tb, product(a, b -> tb, sum)) -> t
            if applies(FLOATS, &[&ta, &tb, &t])
            => product(a, linalg.add(b, c, tensor.empty() -> tb), sum);
        factor_right: product(b -> ta, c -> tc, product(a -> ta, c, sum)) -> t
            if applies(FLOATS, &[&ta, &tc, &t])
            => product(linalg.add(a, b, tensor.empty() -> ta), c, sum);
        factor_left_sums: linalg.add(product(a -> ta, b -> tb, p), product(a, c -> tb, q), out) -> t
            if applies(FLOATS, &[&ta, &tb, &t])
            => product(a, linalg.add(b, c, tensor.empty() -> tb), linalg.add(p, q, out));
        factor_right_sums: linalg.add(product(a -> ta, c -> tc, p), product(b -> ta, c, q), out) -> t
            if applies(FLOATS, &[&ta, &tc, &t])
            => product(linalg.add(a, b, tensor.empty() -> ta), c, linalg.add(p, q, out));
        factor_left_sub: linalg.sub(product(a -> ta, b -> tb, sum), product(a, c -> tb, linalg.fill(0, _)), _) -> t
            if applies(FLOATS, &[&ta, &tb, &t])
            => product(a, linalg.sub(b, c, tensor.empty() -> tb), sum);
        factor_right_sub: linalg.sub(product(a -> ta, c -> tc, sum), product(b -> ta, c, linalg.fill(0, _)), _) -> t
            if applies(FLOATS, &[&ta, &tc, &t])
            => product(linalg.sub(a, b, tensor.empty() -> ta), c, sum);
    }

    // `arith` adds tensors too. Commutativity is among its own rules.
    for (add, sub) in [(arith.addi, arith.subi), (arith.addf, arith.subf)] {
        for product in [linalg.matmul, linalg.batch_matmul, linalg.matvec, linalg.vecmat] {
            accumulate_arith: add(sum, product(a -> ta, b -> tb, linalg.fill(0, _))) -> t
                if applies(FLOATS, &[&ta, &tb, &t]) => product(a, b, sum);
            factor_left_arith: sub(product(a -> ta, b -> tb, sum), product(a, c -> tb, linalg.fill(0, _))) -> t
                if applies(FLOATS, &[&ta, &tb, &t]) => product(a, sub(b, c), sum);
            factor_right_arith: sub(product(a -> ta, c -> tc, sum), product(b -> ta, c, linalg.fill(0, _))) -> t
                if applies(FLOATS, &[&ta, &tc, &t]) => product(sub(a, b), c, sum);
        }
    }
}

/// Whether these are static tensors of one type of number, and that is of the wanted kind. A product
/// that converts its operands would otherwise round or wrap elsewhere.
fn applies(to_floats: bool, types: &[&Type]) -> bool {
    let element = types[0].element_type();
    let is_wanted = if to_floats { element.float_kind().is_some() } else { is_wrapping(element) };
    is_wanted && have_one_element_type(types) && types.iter().all(|ty| is_static(ty))
}

/// On `i1`, `linalg` adds with `or`, and `arith` with `xor`.
fn is_wrapping(element: &Type) -> bool {
    element.integer_width().is_some_and(|width| width > 1)
}

fn have_one_element_type(types: &[&Type]) -> bool {
    types.iter().all(|ty| ty.element_type() == types[0].element_type())
}

fn is_zero(number: &Attribute) -> bool {
    use crate::natives::FromItem;
    number.as_i64() == Some(0) || Float::from_attribute(number).is_some_and(|it| it.is(0.0))
}

/// The type of a product of vectors, matrices or batches of matrices.
fn product_type(left: &Type, right: &Type) -> Option<Type> {
    let (mut shape, right_sizes) = (sizes(left)?, sizes(right)?);
    shape.pop();
    shape.extend(right_sizes.last().filter(|_| right_sizes.len() > 1));
    shapes::with_shape(left, &shape)
}

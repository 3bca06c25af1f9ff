//! The rules for `linalg` on tensors.
//!
//! They apply to tensors with static sizes and no encoding, except that transposes also cancel where
//! sizes are dynamic. A product adds to its `outs`, so only one that starts from zero is regrouped.

mod elementwise;
mod fusion;
mod products;
mod reshapes;
mod transposes;

use ematch_runtime::ir::{Container, Dimension};

use crate::{Type, shapes};
use fusion::Fusion;
use products::{ProductForms, Regrouping};
use reshapes::Reshapes;
use transposes::Transposes;

crate::patterns! {
    /// Identities of `linalg`'s products, transposes and elementwise ops, and of `tensor`'s reshapes.
    /// None changes how a float is rounded.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Tensors;

    use ProductForms;
    use Regrouping::<false>;
    use Transposes;
    use Reshapes;
    use Fusion;
}

crate::patterns! {
    /// Beside [`Tensors`], this regroups and factors products of floats too. That changes how they are
    /// rounded, and where they overflow.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct ReassociatedFloats;

    use Regrouping::<true>;
}

/// The sizes of a tensor that the rules apply to.
fn sizes(ty: &Type) -> Option<Vec<i64>> {
    shapes::shape_of(ty).filter(|_| is_tensor(ty))
}

/// Whether a type has [`sizes`]. Guards ask this for each match, so it allocates nothing.
fn is_static(ty: &Type) -> bool {
    let is_fixed = |size: &Dimension| matches!(size, Dimension::Fixed(_));
    is_tensor(ty) && ty.shape().is_some_and(|shape| shape.iter().all(is_fixed))
}

/// Whether a type is a tensor without an encoding.
fn is_tensor(ty: &Type) -> bool {
    ty.as_shaped().is_some_and(|it| it.container == Container::Tensor { encoding: None })
}

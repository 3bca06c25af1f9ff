//! Which classes are constants.

use smallvec::SmallVec;

use crate::arith::{Folded, Scalar, fold};
use crate::ir::{Attribute, Type};
use crate::rules::{Analysis, Class, Node};

/// Runs the ops of `arith` and `math` whose operands are constants, and adds each result to its
/// class as an `arith.constant`. The fact is that constant's value.
///
/// It folds scalars, vectors and tensors. It leaves an op that traps, gives poison or computes a
/// NaN, and one whose result depends on the width of `index` or on how a maths library rounds.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConstantFolding;

impl Analysis for ConstantFolding {
    type Fact = Option<Attribute>;

    const IS_SYMMETRIC: bool = true;

    fn unknown(_: &Type) -> Self::Fact {
        None
    }

    fn make(node: &Node<'_, Self::Fact>) -> Self::Fact {
        if node.name() == "arith.constant" {
            return node.attribute("value").cloned();
        }
        if node.operands().iter().any(|it| it.is_none()) {
            return None;
        }
        let operands = node.operands().iter().map(|&it| it.clone());
        let operands: SmallVec<[_; 3]> = operands.collect::<Option<_>>()?;
        match fold(node.name(), node.properties(), &operands, std::slice::from_ref(node.ty())) {
            Folded::Values(mut values) => values.pop(),
            _ => None,
        }
    }

    /// The two differ only after a wrong rule, and then the class has both constants to show it.
    fn merge(a: &Self::Fact, b: &Self::Fact) -> Self::Fact {
        a.as_ref().or(b.as_ref()).cloned()
    }

    fn modify(fact: &Self::Fact, class: &mut Class<'_>) {
        if let Some(value) = fact {
            class.add_constant(value.clone());
        }
    }
}

/// Adds the constant that has a number in every lane, unless constant folding does that.
pub(super) fn add_number(class: &mut Class<'_>, number: &Scalar) {
    let folded = class.graph().fact::<ConstantFolding>(class.id()).and_then(Option::as_ref);
    if folded.and_then(Scalar::from_attribute).as_ref() != Some(number)
        && let Some(value) = number.to_attribute(class.ty())
    {
        class.add_constant(value);
    }
}

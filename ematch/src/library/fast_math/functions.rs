//! The laws of reciprocals, powers, roots, exponentials and logarithms.

use ematch_runtime::arith::{Permissions as Flags, Scalar};
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView, Operand::Old, Proposal};

use super::FloatBuilder;
use super::expansion::whole_exponent;

const INVERSES: [[&str; 2]; 2] = [["math.exp", "math.log"], ["math.exp2", "math.log2"]];

/// The laws that need only the flags of the op itself.
pub(super) fn of_one_op(root: ValueId, block: &BlockView<'_>) -> Option<Proposal> {
    let op = block.op(root)?;
    let (flags, &[x, y]) = (Flags::among(&op.properties), &op.operands[..]) else { return None };
    let constant = Scalar::from_attribute(block.constant(y)?)?;
    let is = |number| constant.as_float().is_some_and(|it| it.is(number));
    let mut new = FloatBuilder::new(block.type_of(root), flags)?;
    let result = match op.name.as_str() {
        "arith.divf" if flags.has_all(Flags::ARCP) => {
            let inverse = Some(new.one / constant.as_float()?).filter(|it| it.is_normal())?;
            let inverse = new.constant(inverse)?;
            new.op("arith.mulf", &[Old(x), inverse])
        }
        // The two differ for -0.0 and for minus infinity.
        "math.powf" if is(0.5) && flags.has_all(Flags::AFN | Flags::NSZ | Flags::NINF) => {
            new.op("math.sqrt", &[Old(x)])
        }
        "math.powf" | "math.fpowi" if flags.has_all(Flags::AFN) => {
            let exponent = whole_exponent(&constant)?;
            let power = new.power(Old(x), exponent.unsigned_abs());
            match exponent > 0 {
                true => power,
                false => new.number(1.0).map(|one| new.op("arith.divf", &[one, power]))?,
            }
        }
        _ => return None,
    };
    Some(new.finish(result))
}

/// The laws that join an op with those that define its operands. All must allow `reassoc`.
pub(super) fn of_nested_ops(root: ValueId, block: &BlockView<'_>) -> Option<Proposal> {
    let op = block.op(root)?;
    let is_loose = |it: &&BlockOp| Flags::among(&it.properties).has_all(Flags::REASSOC);
    let below: Vec<_> = op.operands.iter().map(|&it| block.op(it).filter(is_loose)).collect();
    let flags = below
        .iter()
        .flatten()
        .fold(Flags::among(&op.properties), |all, it| all & Flags::among(&it.properties));
    let mut new =
        FloatBuilder::new(block.type_of(root), flags).filter(|_| flags.has_all(Flags::REASSOC))?;
    let views: Vec<_> = below
        .iter()
        .map(|it| it.map_or(("", &[][..]), |it| (it.name.as_str(), &it.operands[..])))
        .collect();
    let exponential = |name: &str| INVERSES.iter().map(|it| it[0]).find(|it| *it == name);
    let is_one = |value| {
        block
            .constant(value)
            .and_then(Scalar::from_attribute)
            .and_then(|it| it.as_float())
            .is_some_and(|it| it.is(1.0))
    };
    let result = match (op.name.as_str(), &views[..]) {
        (outer, &[(inner, &[x])]) if INVERSES.contains(&[inner, outer]) => Old(x),
        // The logarithm of a negative number is a NaN.
        (outer, &[(inner, &[x])])
            if INVERSES.contains(&[outer, inner]) && flags.has_all(Flags::NNAN) =>
        {
            Old(x)
        }
        ("math.sqrt", &[("arith.mulf", &[x, y])]) if x == y => new.op("math.absf", &[Old(x)]),
        ("arith.mulf", &[("math.sqrt", &[x]), ("math.sqrt", &[y])])
            if flags.has_all(Flags::NNAN | Flags::NSZ) =>
        {
            match x == y {
                true => Old(x),
                false => new.nested("math.sqrt", "arith.mulf", [x, y]),
            }
        }
        ("arith.divf", &[_, ("math.sqrt", &[x])])
            if is_one(op.operands[0]) && flags.has_all(Flags::AFN) =>
        {
            new.op("math.rsqrt", &[Old(x)])
        }
        (outer @ ("arith.mulf" | "arith.divf"), &[(left, first), (right, second)])
            if left == right =>
        {
            let join = if outer == "arith.mulf" { "arith.addf" } else { "arith.subf" };
            match (left, first, second) {
                ("math.powf", &[x, a], &[y, b]) if x == y => {
                    let exponent = new.op(join, &[Old(a), Old(b)]);
                    new.op("math.powf", &[Old(x), exponent])
                }
                (_, &[a], &[b]) => new.nested(exponential(left)?, join, [a, b]),
                _ => return None,
            }
        }
        // A quotient by an exponential is a product with that of the negation.
        ("arith.divf", &[_, (inner, &[y])]) if flags.has_all(Flags::ARCP) => {
            let (name, negated) = (exponential(inner)?, new.op("arith.negf", &[Old(y)]));
            let factor = new.op(name, &[negated]);
            new.op("arith.mulf", &[Old(op.operands[0]), factor])
        }
        ("math.powf", &[(inner, &[x]), _]) if flags.has_all(Flags::AFN) => {
            new.nested(exponential(inner)?, "arith.mulf", [x, op.operands[1]])
        }
        _ => return None,
    };
    Some(new.finish(result))
}

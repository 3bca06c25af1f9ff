//! Reshapes. With static sizes, each keeps the elements in row-major order, so the two types say all
//! that it does.

use super::elementwise::{Elementwise, create};
use super::sizes;
use crate::natives::{Context, Op, Value};
use crate::{Error, Type, shapes};

const RESHAPES: [&str; 3] = ["tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape"];

crate::patterns! {
    pub(super) struct Reshapes;

    for name in [tensor.collapse_shape, tensor.expand_shape] {
        pattern reshape_twice { let op = name(_); rewrite op { rust { compose(cx, op)? } } }
        pattern reshape_above { let op = name(_); rewrite op { rust { move_above(cx, op)? } } }
    }
    pattern reshape_twice { let op = tensor.reshape(_, _); rewrite op { rust { compose(cx, op)? } } }
    pattern reshape_above { let op = tensor.reshape(_, _); rewrite op { rust { move_above(cx, op)? } } }
}

/// The source and the result of a reshape with static sizes.
fn ends(cx: &Context<'_>, op: Op) -> Option<(Value, Value)> {
    RESHAPES.contains(&cx.name(op)).then_some(())?;
    let (source, result) = (cx.operands(op)[0], cx.results(op)[0]);
    let count = |value| sizes(cx.type_of(value)).and(shapes::element_count(cx.type_of(value)));
    (count(source)? == count(result)?).then_some((source, result))
}

/// The values that a value is a reshape of.
fn sources(cx: &Context<'_>, value: Value) -> Vec<Value> {
    cx.defining_ops(value).into_iter().filter_map(|op| Some(ends(cx, op)?.0)).collect()
}

fn source_shaped_like(cx: &Context<'_>, value: Value, like: &Type) -> Option<Value> {
    sources(cx, value).into_iter().find(|&it| cx.type_of(it).shape() == like.shape())
}

/// Whether one op, or none, leads from one shape to another.
fn is_one_step(from: &Type, to: &Type) -> bool {
    from.shape() == to.shape()
        || shapes::reassociation(from, to).or_else(|| shapes::reassociation(to, from)).is_some()
}

/// A value in the shape of a type, which must be [one step](is_one_step) away.
fn reshape(cx: &mut Context<'_>, value: Value, like: &Type) -> Result<Value, Error> {
    let from = cx.type_of(value).clone();
    let to = like.with_element_type(from.element_type().clone());
    let listed = sizes(&to).and_then(|it| shapes::typed_list(&it, &Type::integer(64)));
    if let Some(groups) = shapes::reassociation(&from, &to) {
        create(cx, "tensor.collapse_shape", &[value], &[("reassociation", groups)], &to)
    } else if let Some((groups, listed)) = shapes::reassociation(&to, &from).zip(listed) {
        let attributes = [("reassociation", groups), ("static_output_shape", listed)];
        create(cx, "tensor.expand_shape", &[value], &attributes, &to)
    } else {
        Ok(value)
    }
}

/// `reshape(reshape(x))` is `reshape(x)`, or `x`.
fn compose(cx: &mut Context<'_>, op: Op) -> Result<(), Error> {
    let Some((source, result)) = ends(cx, op) else { return Ok(()) };
    let ty = cx.type_of(result).clone();
    // A `tensor.reshape` itself may be one of the other two.
    let own = (cx.name(op) == "tensor.reshape").then_some(source);
    for first in sources(cx, source).into_iter().chain(own) {
        if is_one_step(cx.type_of(first), &ty) {
            let direct = reshape(cx, first, &ty)?;
            cx.union(result, direct)?;
        }
    }
    Ok(())
}

/// `reshape(f(x, y))` is `f(reshape(x), reshape(y))`. That is offered if one of those cancels.
fn move_above(cx: &mut Context<'_>, op: Op) -> Result<(), Error> {
    let Some((source, result)) = ends(cx, op) else { return Ok(()) };
    let ty = cx.type_of(result).clone();
    let can_reshape = is_one_step(cx.type_of(source), &ty);
    for producer in Elementwise::producers(cx, source).into_iter().filter(Elementwise::is_aligned) {
        let inputs =
            producer.inputs.iter().map(|it| (it.value, source_shaped_like(cx, it.value, &ty)));
        let inputs: Vec<_> = inputs.collect();
        let cancelled = inputs.iter().filter(|(_, source)| source.is_some()).count();
        if cancelled == inputs.len() || (cancelled > 0 && can_reshape) {
            let moved = |(value, source): (_, Option<_>)| {
                source.map_or_else(|| reshape(cx, value, &ty), Ok)
            };
            let values = inputs.into_iter().map(moved).collect::<Result<_, _>>()?;
            let value = producer.reshaped(ty.clone(), values).create(cx)?;
            cx.union(result, value)?;
        }
    }
    Ok(())
}

/// `f(reshape(x), reshape(y))`, which computes `result`, is `reshape(f(x, y))`.
pub(super) fn move_below(
    cx: &mut Context<'_>,
    op: &Elementwise,
    result: Value,
) -> Result<(), Error> {
    let Some(first) = op.inputs.first().filter(|_| op.is_aligned()) else { return Ok(()) };
    for source in sources(cx, first.value) {
        let ty = cx.type_of(source).with_element_type(op.ty.element_type().clone());
        let values = op.inputs.iter().map(|input| source_shaped_like(cx, input.value, &ty));
        if let Some(values) = values.collect::<Option<_>>().filter(|_| is_one_step(&ty, &op.ty)) {
            let value = op.reshaped(ty, values).create(cx)?;
            let value = reshape(cx, value, &op.ty)?;
            cx.union(result, value)?;
        }
    }
    Ok(())
}

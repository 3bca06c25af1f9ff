//! Fusing elementwise ops with those that they read.
//!
//! An op can be fused with any subset of the ops above it, and subsets are too many for an e-graph. So
//! each op takes in its producers in one order, and offers each stage on the way. It passes over a
//! producer that has other users, whose work would be done twice, unless that only moves elements.

use super::elementwise::{Elementwise, element_body};
use super::reshapes;
use crate::Error;
use crate::natives::{Context, Op, Value};

/// The most producers that one op takes in at a time, and the most tensors that it then reads.
const MAX_PRODUCERS: usize = 32;
const MAX_INPUTS: usize = 12;

/// Defines [`NAMED`] and the rules from one list of ops, by their number of inputs.
macro_rules! fusion {
    (unary: $($unary:ident)*; binary: $($binary:ident)*; ternary: $($ternary:ident)*;) => {
        /// The named ops whose operands have the shape of their result, and whose names fix their bodies.
        pub(super) const NAMED: &[&str] = &[
            $(concat!("linalg.", stringify!($unary)),)*
            $(concat!("linalg.", stringify!($binary)),)*
            $(concat!("linalg.", stringify!($ternary)),)*
        ];

        crate::patterns! {
            pub(super) struct Fusion;

            // A range of operands would have these rules tried at every op, so each count is listed.
            for name in [
                $(linalg.$unary,)* linalg.copy, linalg.fill, linalg.transpose, linalg.broadcast,
                linalg.elementwise, linalg.generic, linalg.map,
            ] {
                pattern fuse_2 { let op = name(_, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
            }
            for name in [$(linalg.$binary,)* linalg.elementwise, linalg.generic, linalg.map] {
                pattern fuse_3 { let op = name(_, _, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
            }
            for name in [$(linalg.$ternary,)* linalg.elementwise, linalg.generic, linalg.map] {
                pattern fuse_4 { let op = name(_, _, _, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
            }
            for name in [linalg.generic, linalg.map] {
                pattern fuse_5 { let op = name(_, _, _, _, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
                pattern fuse_6 { let op = name(_, _, _, _, _, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
                pattern fuse_7 { let op = name(_, _, _, _, _, _, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
                pattern fuse_8 { let op = name(_, _, _, _, _, _, _, _) { .. }; rewrite op { rust { fuse(cx, op)? } } }
            }
        }
    };
}

fusion! {
    unary: abs ceil erf exp floor log negf reciprocal round rsqrt sqrt square tanh;
    binary: add sub mul div div_unsigned max min powf;
    ternary: select;
}

fn fuse(cx: &mut Context<'_>, op: Op) -> Result<(), Error> {
    let Some(first) = Elementwise::of(cx, op) else { return Ok(()) };
    let result = cx.results(op)[0];
    let (mut stages, mut inside) = (vec![first], vec![result]);
    while inside.len() <= MAX_PRODUCERS
        && let Some((value, next)) = next_stage(cx, &stages[stages.len() - 1], &inside)
    {
        inside.push(value);
        stages.push(next);
    }
    // The greedy driver keeps only the first value that it is given, so the largest comes first.
    for stage in stages.iter().rev() {
        let value = stage.create(cx)?;
        cx.union(result, value)?;
        reshapes::move_below(cx, stage, result)?;
    }
    Ok(())
}

/// The first input that is worth computing in place, and the op that does so. `inside` holds the
/// values that the op computes already.
fn next_stage(
    cx: &Context<'_>,
    op: &Elementwise,
    inside: &[Value],
) -> Option<(Value, Elementwise)> {
    op.inputs.iter().map(|input| input.value).find_map(|value| {
        let is_no_cycle = |producer: &Elementwise| {
            let is_known = |it: Value| it == value || it == inside[0];
            // Whatever only moves elements can be undone, as a transpose is by another.
            let goes_back = |it: Value| producer.size() == 0 && inside.contains(&it);
            !producer.inputs.iter().any(|input| is_known(input.value) || goes_back(input.value))
        };
        let is_shared = || {
            let is_inside = |user| cx.results(user).iter().all(|result| inside.contains(result));
            !cx.users(value).into_iter().all(is_inside)
        };
        // A class may hold many fused forms, so only the one that is chosen is read in full.
        let sized = |op| Some((element_body(cx, op)?.ops().count(), op));
        let mut producers: Vec<_> = cx.defining_ops(value).into_iter().filter_map(sized).collect();
        producers.sort_by_key(|&(size, _)| (size == 0, size));
        let (working, moving) = producers.split_at(producers.partition_point(|it| it.0 > 0));
        let first = |ops: &[(usize, Op)]| {
            ops.iter().filter_map(|&(_, op)| Elementwise::of(cx, op)).find(is_no_cycle)
        };
        let least = first(working).filter(|_| !is_shared()).or_else(|| first(moving))?;
        Some((value, op.fused(cx, value, &least).filter(|it| it.inputs.len() <= MAX_INPUTS)?))
    })
}

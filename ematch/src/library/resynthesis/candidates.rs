//! The candidates for a root: a constant, a wire of its circuit, or up to two new ops on those.
//!
//! The constant of the last op is not enumerated but read off the samples. For a comparison that is
//! exact, since the samples hold the least and the greatest inputs on which it holds and fails.

use ematch_runtime::arith::IntPredicate::{self, Eq, Ne, Sgt, Slt, Ugt, Ult};

use super::bench::TestBench;
use super::gate::Function::{
    self, Add, And, Compare, Constant, ExtS, ExtU, Input, MaxS, MaxU, MinS, MinU, Or, Select, Shl,
    ShrS, ShrU, Sub, Trunc, Xor,
};
use super::gate::{Gate, ones, sign_bit};
use super::window::{Circuit, UNUSED, Wire};

const COMMUTATIVE: [Function; 8] = [And, Or, Xor, Add, MinU, MaxU, MinS, MaxS];
const SHIFTS: [Function; 3] = [Shl, ShrU, ShrS];

/// Tries the candidates from the cheapest up. The bench keeps the best.
pub(super) fn search(bench: &mut TestBench<'_>, circuit: &Circuit) {
    let root = bench.root();
    let wires: Vec<Wire> = (0..root).filter(|&it| bench.width(it) != UNUSED).collect();
    let constant = Gate::leaf(Constant(bench.samples(root)[0]), bench.width(root), 0);
    bench.with(constant, TestBench::try_wire);
    for &wire in &wires {
        if bench.width(wire) == bench.width(root) {
            bench.try_wire(wire);
        }
    }
    for &wire in &wires {
        try_last_ops(bench, wire, &wires);
    }
    // Plain ops on inputs that are each used once shrink by steps, if at all. On one input they are
    // a chain, and so is any shorter term: its second op needs no other wire.
    let inputs = circuit.gates.iter().filter(|it| it.function == Input).count();
    let is_plain = circuit.gates.iter().all(|it| it.width == bench.width(root))
        && !circuit.has_conditions()
        && circuit.shared() == 0;
    if bench.to_beat <= 2 || (is_plain && inputs > 1) {
        return;
    }
    let partners = if is_plain { &[] } else { &wires[..] };
    let mut then_last_ops = |bench: &mut TestBench<'_>, gate: Gate<Wire>| {
        if bench.cost_of(&gate) + 1 < bench.to_beat {
            bench.with(gate, |bench, wire| try_last_ops(bench, wire, partners));
        }
    };
    let variables: Vec<Wire> =
        wires.iter().copied().filter(|&it| !is_constant(bench, it)).collect();
    for &wire in &variables {
        if bench.cost(wire) + 2 < bench.to_beat {
            first_ops_of_one(bench, wire, &wires, &mut then_last_ops);
        }
    }
    // Where no value is used twice, an op can only be saved by combining the inputs anew.
    let is_tree = circuit.shared() == 0;
    for &a in &variables {
        for &b in variables.iter().filter(|&&b| b != a) {
            if !is_tree || bench.cost(a) + bench.cost(b) == 0 {
                first_ops_of_two(bench, [a, b], &wires, &mut then_last_ops);
            }
        }
    }
}

type Visit<'v> = &'v mut dyn FnMut(&mut TestBench<'_>, Gate<Wire>);

fn is_constant(bench: &TestBench<'_>, wire: Wire) -> bool {
    matches!(bench.gate(wire).function, Constant(_))
}

fn predicates() -> impl Iterator<Item = IntPredicate> {
    IntPredicate::ALL.into_iter().map(|it| it.0)
}

/// Visits the likely ops on one wire, with or without a constant.
fn first_ops_of_one(bench: &mut TestBench<'_>, wire: Wire, wires: &[Wire], visit: Visit<'_>) {
    let (width, root) = (bench.width(wire), bench.root());
    let mut widths: Vec<u8> = wires.iter().chain([&root]).map(|&it| bench.width(it)).collect();
    widths.sort_unstable();
    widths.dedup();
    for other in widths.into_iter().filter(|&it| it != width) {
        let casts: &[Function] = if other < width { &[Trunc] } else { &[ExtU, ExtS] };
        casts.iter().for_each(|&cast| visit(bench, Gate::new(cast, other, &[wire])));
    }
    for (function, bits) in likely_constants(bench, wire, wires) {
        let result = if matches!(function, Compare(_)) { 1 } else { width };
        bench.with(Gate::leaf(Constant(bits), width, 0), |bench, constant| {
            let operands = if function == Sub { [constant, wire] } else { [wire, constant] };
            visit(bench, Gate::new(function, result, &operands));
        });
    }
}

/// Ops to apply to a wire, each with its constant.
fn likely_constants(bench: &TestBench<'_>, wire: Wire, wires: &[Wire]) -> Vec<(Function, u64)> {
    let (width, root) = (bench.width(wire), bench.root());
    let mut ops = vec![(Xor, u64::MAX)];
    if width == 1 {
        return vec![(Xor, 1)];
    }
    if bench.width(root) == 1 && bench.gate(wire).function == Input {
        // A test of some bits, and a test of an interval, which starts at 0 once it is shifted.
        ops.extend(bench.demanded_bits().map(|it| (And, it[usize::from(wire)])));
        let lows = [0, 1].map(|result| extremes(bench, wire, result, 0));
        ops.extend(lows.into_iter().flatten().map(|(low, _)| (Add, low.wrapping_neg())));
    }
    ops.extend([
        (Sub, 0),
        (Compare(Eq), 0),
        (Compare(Ne), 0),
        (Compare(Slt), 0),
        (Compare(Sgt), u64::MAX),
    ]);
    let constants =
        wires.iter().filter(|&&it| is_constant(bench, it)).map(|&it| bench.samples(it)[0]);
    let constants: Vec<u64> = constants.collect();
    for &bits in &constants {
        ops.extend([And, Or, Xor, Add, Compare(Eq), Compare(Ne)].map(|function| (function, bits)));
    }
    let small = || constants.iter().copied().filter(|&it| it < width.into()).chain([0]);
    let amounts = small().flat_map(|a| small().flat_map(move |b| [a + b, a.abs_diff(b)]));
    let powers = constants.iter().filter(|it| it.is_power_of_two()).map(|it| it.ilog2().into());
    for amount in amounts.chain(powers).chain([u64::from(width) - 1]) {
        ops.extend(
            SHIFTS
                .map(|it| (it, amount))
                .into_iter()
                .filter(|_| (1..width.into()).contains(&amount)),
        );
    }
    let mut distinct = Vec::new();
    for op in ops.into_iter().map(|(function, bits)| (function, bits & ones(width))) {
        if !distinct.contains(&op) {
            distinct.push(op);
        }
    }
    distinct
}

/// Visits the ops on two wires. It is also called with the two swapped.
fn first_ops_of_two(
    bench: &mut TestBench<'_>,
    [a, b]: [Wire; 2],
    wires: &[Wire],
    visit: Visit<'_>,
) {
    let width = bench.width(a);
    if width != bench.width(b) {
        return;
    }
    if a < b {
        let functions = if width == 1 { &COMMUTATIVE[..3] } else { &COMMUTATIVE };
        functions.iter().for_each(|&it| visit(bench, Gate::new(it, width, &[a, b])));
    }
    if width == 1 {
        // The `and` and the `or` that hide the poison of their second operand.
        for value in [0, 1] {
            bench.with(Gate::leaf(Constant(value), 1, 0), |bench, constant| {
                visit(bench, Gate::new(Select, 1, &[a, b, constant]));
                visit(bench, Gate::new(Select, 1, &[a, constant, b]));
            });
        }
    } else {
        visit(bench, Gate::new(Sub, width, &[a, b]));
        for predicate in predicates().filter(|_| a < b) {
            visit(bench, Gate::new(Compare(predicate), 1, &[a, b]));
        }
    }
    for &condition in wires {
        if bench.width(condition) == 1 && !is_constant(bench, condition) {
            visit(bench, Gate::new(Select, width, &[condition, a, b]));
        }
    }
}

/// Tries each op that has `wire` as an operand in place of the root.
fn try_last_ops(bench: &mut TestBench<'_>, wire: Wire, wires: &[Wire]) {
    if bench.cost(wire) + 1 >= bench.to_beat || is_constant(bench, wire) {
        return;
    }
    let (from, width) = (bench.width(wire), bench.width(bench.root()));
    if width == 1 && from > 1 {
        try_thresholds(bench, wire);
    }
    if from == width {
        try_constant_operands(bench, wire);
    } else if from < width {
        [ExtU, ExtS].into_iter().for_each(|cast| bench.try_op(cast, &[wire]));
    } else {
        bench.try_op(Trunc, &[wire]);
    }
    for &other in wires {
        if bench.width(other) != from || other == wire || bench.cost(other) + 1 >= bench.to_beat {
            continue;
        }
        if from == width {
            for function in COMMUTATIVE {
                bench.try_op(function, &[wire, other]);
            }
        }
        if from == width && width > 1 {
            // A shift by a variable is no simplification of a term that had none.
            let shifts = if bench.has_variable_shift { &SHIFTS[..] } else { &[] };
            for &function in shifts.iter().chain(&[Sub]) {
                bench.try_op(function, &[wire, other]);
                bench.try_op(function, &[other, wire]);
            }
        } else if width == 1 {
            predicates().for_each(|it| bench.try_op(Compare(it), &[wire, other]));
        }
    }
    if from == 1 {
        try_selects(bench, wire, wires);
    }
    // A wire of the circuit has been an arm already.
    if from == width && !wires.contains(&wire) {
        for &condition in wires {
            let is_arm = |side| is_root_where(bench, wire, condition, side);
            if bench.width(condition) == 1
                && !is_constant(bench, condition)
                && (is_arm(0) || is_arm(1))
            {
                try_selects(bench, condition, &[wires, &[wire]].concat());
            }
        }
    }
}

fn try_constant_operands(bench: &mut TestBench<'_>, wire: Wire) {
    let (root, width) = (bench.root(), bench.width(wire));
    // The first samples rule out most ops, before all are read to find a constant.
    let (own, wanted) = (bench.samples(wire)[0], bench.samples(root)[0]);
    if wanted & !own == 0 {
        bench.try_with_constant(And, wire, any(bench.samples(root)));
    }
    if own & !wanted == 0 {
        bench.try_with_constant(Or, wire, bench.samples(root).iter().fold(!0, |all, it| all & it));
    }
    bench.try_with_constant(Xor, wire, wanted ^ own);
    bench.try_with_constant(Add, wire, wanted.wrapping_sub(own));
    let sum = |sample: usize| {
        bench.samples(root)[sample].wrapping_add(bench.samples(wire)[sample]) & ones(width)
    };
    if sum(0) == sum(1) {
        bench.with(Gate::leaf(Constant(sum(0)), width, 0), |bench, sum| {
            bench.try_op(Sub, &[sum, wire])
        });
    }
    // A shift moves the lowest set bit, or the highest bit that is no fill, by its amount.
    let unlike_sign = |it: &u64| it ^ (it >> (width - 1)).wrapping_neg() & ones(width);
    try_shift(bench, Shl, wire, |samples| any(samples).trailing_zeros());
    try_shift(bench, ShrU, wire, |samples| any(samples).leading_zeros() - u32::from(64 - width));
    try_shift(bench, ShrS, wire, |samples| {
        let unlike = samples.iter().fold(0, |any, it| any | unlike_sign(it));
        unlike.leading_zeros() - u32::from(65 - width)
    });
}

/// The bits that are set in some sample.
fn any(samples: &[u64]) -> u64 {
    samples.iter().fold(0, |any, it| any | it)
}

/// `fill` counts the bits that such a shift could have filled in, in all of some samples.
#[inline(always)]
fn try_shift(bench: &mut TestBench<'_>, shift: Function, wire: Wire, fill: impl Fn(&[u64]) -> u32) {
    let wanted = bench.samples(bench.root());
    if fill(&wanted[..4]) > 0 {
        let amount = fill(wanted).wrapping_sub(fill(bench.samples(wire)));
        if (1..bench.width(wire).into()).contains(&amount) {
            bench.try_with_constant(shift, wire, amount.into());
        }
    }
}

/// Tries comparisons of a wire with the constants that separate the samples.
fn try_thresholds(bench: &mut TestBench<'_>, wire: Wire) {
    for (flip, less, greater) in [(0, Ult, Ugt), (sign_bit(bench.width(wire)), Slt, Sgt)] {
        let [Some(fails), Some(holds)] = [0, 1].map(|it| extremes(bench, wire, it, flip)) else {
            return;
        };
        let mut attempt = |is_likely: bool, predicate, bound: u64| {
            if is_likely {
                bench.try_with_constant(Compare(predicate), wire, bound ^ flip);
            }
        };
        attempt(flip == 0 && holds.0 == holds.1, Eq, holds.0);
        attempt(flip == 0 && fails.0 == fails.1, Ne, fails.0);
        if holds.1 < fails.0 {
            attempt(true, less, holds.1 + 1);
            attempt(holds.1 + 1 != fails.0, less, fails.0);
        } else if fails.1 < holds.0 {
            attempt(true, greater, fails.1);
            attempt(fails.1 != holds.0 - 1, greater, holds.0 - 1);
        }
    }
}

/// The least and the greatest of `wire ^ flip` in the samples where the root is `result`.
fn extremes(bench: &TestBench<'_>, wire: Wire, result: u64, flip: u64) -> Option<(u64, u64)> {
    let pairs = bench.samples(wire).iter().zip(bench.samples(bench.root()));
    let values = pairs.filter(|it| *it.1 == result).map(|it| it.0 ^ flip);
    values.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Whether a wire has the root's value in the samples where `condition` is `side`.
fn is_root_where(bench: &TestBench<'_>, wire: Wire, condition: Wire, side: u64) -> bool {
    let pairs = bench.samples(wire).iter().zip(bench.samples(bench.root()));
    pairs.zip(bench.samples(condition)).all(|((own, wanted), &it)| it != side || own == wanted)
}

fn try_selects(bench: &mut TestBench<'_>, condition: Wire, wires: &[Wire]) {
    with_arms(bench, condition, 1, wires, &mut |bench, yes| {
        with_arms(bench, condition, 0, wires, &mut |bench, no| {
            bench.try_op(Select, &[condition, yes, no])
        });
    });
}

/// Visits the constant, or else the wires, that equal the root where `condition` is `side`.
fn with_arms(
    bench: &mut TestBench<'_>,
    condition: Wire,
    side: u64,
    wires: &[Wire],
    visit: &mut dyn FnMut(&mut TestBench<'_>, Wire),
) {
    let (root, width) = (bench.root(), bench.width(bench.root()));
    let pairs = bench.samples(root).iter().zip(bench.samples(condition));
    let mut wanted = pairs.filter(|it| *it.1 == side).map(|it| *it.0);
    let Some(first) = wanted.next() else { return };
    if wanted.all(|it| it == first) {
        return bench.with(Gate::leaf(Constant(first), width, 0), visit);
    }
    for &wire in wires {
        if bench.width(wire) == width && is_root_where(bench, wire, condition, side) {
            visit(bench, wire);
        }
    }
}

//! A window: a value, and the nearest few ops that compute it.

use smallvec::SmallVec;

use super::Replacement;
use super::gate::{Function, Gate};
use crate::library::poison_flags::PoisonFlags;

/// The number of a gate in a [`Circuit`].
pub(super) type Wire = u8;

const MAX_OPS: usize = 10;
const MAX_NARROW_OPS: usize = 4;
pub(super) const MAX_INPUTS: usize = 6;

/// How much of the program a window takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Wide,
    /// At most four ops, which all die with the root, on two inputs.
    /// That is enough for shifts and masks, and such windows are small and often repeat.
    Narrow,
}

/// Gates that each come after their operands. The last is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Circuit {
    pub(super) gates: Vec<Gate<Wire>>,
    /// The ops that stay even if the root no longer needs them, as a set of bits.
    pub(super) kept: u64,
}

/// A circuit, and the value of the program that each of its gates stands for.
pub(super) struct Window<V> {
    pub(super) circuit: Circuit,
    pub(super) values: SmallVec<[V; 16]>,
}

impl<V: Copy + PartialEq> Window<V> {
    /// The window of `root`, if it has several ops and no cycle. `define` gives the op that computes
    /// a value, or an input, and `uses` how often the program uses it.
    pub(super) fn around(
        root: V,
        extent: Extent,
        define: impl Fn(V) -> Gate<V>,
        uses: impl Fn(V) -> u32,
    ) -> Option<Self> {
        let mut found: Definitions<V> = SmallVec::from_slice(&[(root, define(root))]);
        let (mut next, mut ops, mut inputs) = (0, 0, 1);
        while let Some(&(value, gate)) = found.get(next) {
            let known = found.len();
            for &operand in gate.operands() {
                if found.iter().all(|it| it.0 != operand) {
                    found.push((operand, define(operand)));
                }
            }
            let is_variable = |it: &&(V, Gate<V>)| !matches!(it.1.function, Function::Constant(_));
            let more = found[known..].iter().filter(is_variable).count();
            let fits = match extent {
                Extent::Wide => ops < MAX_OPS && inputs + more <= MAX_INPUTS + 1,
                Extent::Narrow => {
                    ops < MAX_NARROW_OPS && inputs + more <= 3 && (next == 0 || uses(value) == 1)
                }
            };
            if gate.is_op() && fits {
                (ops, inputs) = (ops + 1, inputs + more - 1);
            } else if gate.is_op() {
                found.truncate(known);
                found[next].1 = Gate::leaf(Function::Input, gate.width, value);
            }
            next += 1;
        }
        if ops < 2 {
            return None;
        }
        hide_independent_ops(&mut found);
        let mut window = Self { circuit: Circuit::default(), values: SmallVec::new() };
        window.add(root, &found, MAX_OPS + 1)?;
        window.find_kept_ops(uses);
        (window.circuit.gates.iter().filter(|it| it.is_op()).count() > 1).then_some(window)
    }

    /// An op is kept unless all its uses are by the root, or by other ops that are not kept.
    fn find_kept_ops(&mut self, uses: impl Fn(V) -> u32) {
        let (root, mut dying_uses) = (usize::from(self.circuit.root()), [0; 64]);
        for (wire, gate) in self.circuit.gates.iter().enumerate().rev().filter(|it| it.1.is_op()) {
            if wire == root || dying_uses[wire] == uses(self.values[wire]) {
                gate.operands().iter().for_each(|&it| dying_uses[usize::from(it)] += 1);
            } else {
                self.circuit.kept |= 1 << wire;
            }
        }
    }

    /// Builds a replacement from the values of the window, and gives its result.
    pub(super) fn build<T>(
        &self,
        replacement: &Replacement,
        old: &impl Fn(V) -> T,
        new: &mut impl FnMut(&Gate<Wire>, &[T]) -> T,
    ) -> T {
        self.build_wire(replacement.result, &replacement.added, old, new)
    }

    fn build_wire<T>(
        &self,
        wire: Wire,
        added: &[Gate<Wire>],
        old: &impl Fn(V) -> T,
        new: &mut impl FnMut(&Gate<Wire>, &[T]) -> T,
    ) -> T {
        let Some(number) = usize::from(wire).checked_sub(self.values.len()) else {
            return old(self.values[usize::from(wire)]);
        };
        let operands = added[number].operands().iter();
        let operands: Vec<T> = operands.map(|&it| self.build_wire(it, added, old, new)).collect();
        new(&added[number], &operands)
    }

    fn add(&mut self, value: V, found: &Definitions<V>, depth: usize) -> Option<Wire> {
        if let Some(wire) = self.values.iter().position(|&it| it == value) {
            return Some(wire as Wire);
        }
        let (gate, mut wires) = (found.iter().find(|it| it.0 == value)?.1, [0; 3]);
        for (wire, &operand) in wires.iter_mut().zip(gate.operands()) {
            *wire = self.add(operand, found, depth.checked_sub(1)?)?;
        }
        self.circuit.gates.push(gate.with_operands(&wires[..gate.function.arity().max(1)]));
        self.values.push(value);
        Some(self.values.len() as Wire - 1)
    }
}

/// Values in breadth-first order from the root.
type Definitions<V> = SmallVec<[(V, Gate<V>); 24]>;

/// An op such as `a + b`, of inputs that nothing else uses, can have any value. It is as good as an
/// input, and making it one keeps diagrams small and lets more windows share an answer.
fn hide_independent_ops<V: Copy + PartialEq>(found: &mut Definitions<V>) {
    for number in (1..found.len()).rev() {
        let (value, gate) = found[number];
        let is_private_input = |operand: &V| {
            let uses = found.iter().flat_map(|it| it.1.operands()).filter(|it| *it == operand);
            uses.count() == 1
                && found.iter().any(|it| it.0 == *operand && it.1.function == Function::Input)
        };
        use Function::{Add, And, Mul, Or, Sub, Xor};
        if matches!(gate.function, Add | Sub | Mul | And | Or | Xor)
            && gate.flags == PoisonFlags::default()
            && gate.operands().iter().all(is_private_input)
        {
            found[number].1 = Gate::leaf(Function::Input, gate.width, value);
        }
    }
}

impl Circuit {
    /// Whether some wire is a truth value, or some op can make poison.
    pub(super) fn has_conditions(&self) -> bool {
        self.has_variable_shift()
            || self.gates.iter().any(|it| it.width == 1 || it.flags != PoisonFlags::default())
    }

    pub(super) fn has_variable_shift(&self) -> bool {
        let is_variable =
            |wire: Wire| !matches!(self.gates[usize::from(wire)].function, Function::Constant(_));
        self.gates.iter().any(|it| it.function.is_shift() && is_variable(it.operands()[1]))
    }

    pub(super) fn root(&self) -> Wire {
        self.gates.len() as Wire - 1
    }

    /// The wires that are used more than once, as a set of bits. Constants do not count.
    pub(super) fn shared(&self) -> u64 {
        let (mut once, mut twice) = (0, 0);
        for &wire in self.gates.iter().flat_map(Gate::operands) {
            if !matches!(self.gates[usize::from(wire)].function, Function::Constant(_)) {
                twice |= once & 1 << wire;
                once |= 1 << wire;
            }
        }
        twice
    }

    /// The circuit in which the ops among these wires are inputs, and what only they used is a
    /// constant. Wires keep their numbers.
    pub(super) fn cut_at(&self, wires: u64) -> Self {
        let (mut gates, mut live) = (self.gates.clone(), 1u64 << self.root());
        for (wire, gate) in gates.iter_mut().enumerate().rev() {
            if live >> wire & 1 == 0 {
                *gate = Gate::leaf(Function::Constant(0), UNUSED, 0);
            } else if wires >> wire & 1 == 1 && gate.is_op() {
                *gate = Gate::leaf(Function::Input, gate.width, 0);
            }
            live |= gate.operands().iter().map(|it| 1 << it).fold(0, |all, it| all | it);
        }
        Self { gates, ..*self }
    }
}

/// The width of a gate that a cut has left without a use.
pub(super) const UNUSED: u8 = 0;

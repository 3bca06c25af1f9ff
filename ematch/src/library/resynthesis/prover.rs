//! Proves that a candidate may replace the root of a circuit, and finds telling inputs.

use super::bdd::{Bdd, Diagrams, Variable};
use super::blast::Word;
use super::gate::{Function, Gate};
use super::window::{Circuit, Wire};
use crate::library::poison_flags::PoisonFlags;

/// The most steps for the diagrams of one gate, and for one proof.
const STEPS: usize = 6_000;

/// The value of each wire that is an input.
pub(super) type Assignment = [u64; 64];

/// A variable is `(level + 1) * 64 + wire`. Bits of one significance share a level, with the highest
/// tested first, which keeps sums and comparisons linear in size. Level 0 says whether an input is
/// poison. Conditions and shift amounts steer whole words, so they are tested before all else.
const STEERING: u32 = 64;

fn variable(wire: usize, level: u32) -> Variable {
    (level + 1) * 64 + wire as u32
}

/// The input and the bit that a variable stands for, unless it stands for poison.
fn place_of(variable: Variable) -> Option<(usize, u32)> {
    Some((variable as usize % 64, (variable / 64).checked_sub(2)? % STEERING))
}

pub(super) enum Verdict {
    Proved,
    /// The values differ on these inputs.
    Refuted(Box<Assignment>),
    /// The candidate is poison more often, or its diagrams are too large.
    Rejected,
}

pub(super) struct Prover {
    diagrams: Diagrams,
    /// For each wire of the circuit.
    words: Vec<Word>,
    /// The inputs on which a replacement must have the root's value.
    care: Bdd,
}

impl Prover {
    /// Fails with the first wire whose diagrams are too large.
    pub(super) fn new(circuit: &Circuit) -> Result<Self, Wire> {
        Self::with_widths(circuit, &[u8::MAX; 64]).or_else(|too_large| {
            let demanded = circuit.demanded_widths();
            let wire = usize::from(too_large);
            let may_help = demanded[wire] < circuit.gates[wire].width;
            if may_help { Self::with_widths(circuit, &demanded) } else { Err(too_large) }
        })
    }

    /// Works out only so many low bits of each sum and product. Its other bits, and whether it
    /// breaks its flags, are variables: what is proved then holds whatever they are.
    fn with_widths(circuit: &Circuit, widths: &[u8; 64]) -> Result<Self, Wire> {
        let (mut diagrams, mut words) = (Diagrams::new(), Vec::new());
        let amounts = circuit.shift_amounts();
        for (wire, gate) in circuit.gates.iter().enumerate() {
            diagrams.allow(STEPS);
            words.push(match gate.function {
                Function::Input => {
                    let steers = gate.width == 1 || amounts >> wire & 1 == 1;
                    let levels =
                        (1..=gate.width.into()).map(|it: u32| it + STEERING * u32::from(steers));
                    let bits =
                        levels.map(|level| diagrams.variable(variable(wire, level))).collect();
                    Word { bits, poison: diagrams.variable(variable(wire, 0)) }
                }
                Function::Add | Function::Sub | Function::Mul if widths[wire] < gate.width => {
                    let mut word = diagrams.blast_low_bits(gate, &words, widths[wire].into());
                    let levels = u32::from(widths[wire]) + 1..=gate.width.into();
                    word.bits.extend(levels.map(|level| diagrams.variable(variable(wire, level))));
                    if gate.flags != PoisonFlags::default() {
                        let breaks_flags = diagrams.variable(variable(wire, 0));
                        word.poison = diagrams.or(word.poison, breaks_flags);
                    }
                    word
                }
                _ => diagrams.blast(gate, &words),
            });
            if diagrams.is_exhausted() {
                return Err(wire as Wire);
            }
        }
        let care = !words[words.len() - 1].poison;
        Ok(Self { diagrams, words, care })
    }

    /// Judges the wire `result`, where `added` are gates that follow those of the circuit.
    pub(super) fn judge(
        &mut self,
        added: &[Gate<Wire>],
        result: Wire,
        base: Assignment,
    ) -> Verdict {
        let known = self.words.len();
        self.diagrams.allow(STEPS);
        for gate in added {
            self.words.push(self.diagrams.blast(gate, &self.words));
        }
        let (root, new) = (&self.words[known - 1], &self.words[usize::from(result)]);
        let differ = self.diagrams.differ(&root.bits, &new.bits);
        let wrong = self.diagrams.and(differ, self.care);
        let more_poison = self.diagrams.and(new.poison, !root.poison);
        self.words.truncate(known);
        match (wrong, more_poison) {
            _ if self.diagrams.is_exhausted() => Verdict::Rejected,
            (Bdd::FALSE, Bdd::FALSE) => Verdict::Proved,
            (Bdd::FALSE, _) => Verdict::Rejected,
            _ => Verdict::Refuted(Box::new(self.nearest(wrong, base))),
        }
    }

    /// Inputs that are cared about, and on which the lowest bit of a wire has a value if one is
    /// given. They follow `base` as far as they can, from the highest bit down.
    pub(super) fn example(
        &mut self,
        goal: Option<(Wire, bool)>,
        base: Assignment,
    ) -> Option<Assignment> {
        self.diagrams.allow(STEPS);
        let wanted = goal.map_or(Bdd::TRUE, |(wire, value)| {
            let bit = self.words[usize::from(wire)].bits[0];
            if value { bit } else { !bit }
        });
        let wanted = self.diagrams.and(wanted, self.care);
        (wanted != Bdd::FALSE && !self.diagrams.is_exhausted()).then(|| self.nearest(wanted, base))
    }

    /// The bits of each input on which the lowest bit of the root depends.
    pub(super) fn demanded_bits(&self) -> Assignment {
        let mut demanded = [0; 64];
        self.diagrams.visit_support(self.words[self.words.len() - 1].bits[0], |variable| {
            if let Some((wire, bit)) = place_of(variable) {
                demanded[wire] |= 1 << bit;
            }
        });
        demanded
    }

    fn nearest(&self, function: Bdd, base: Assignment) -> Assignment {
        let mut inputs = base;
        let prefer = |it| place_of(it).is_some_and(|(wire, bit)| base[wire] >> bit & 1 == 1);
        for (variable, value) in self.diagrams.satisfy(function, prefer) {
            if let Some((wire, bit)) = place_of(variable) {
                inputs[wire] = inputs[wire] & !(1 << bit) | u64::from(value) << bit;
            }
        }
        inputs
    }
}

impl Circuit {
    /// For each wire, how many of its low bits the value of the root can depend on.
    fn demanded_widths(&self) -> [u8; 64] {
        use Function::{
            Add, And, Constant, ExtS, ExtU, Mul, Or, Select, Shl, ShrS, ShrU, Sub, Trunc, Xor,
        };
        let mut demanded = [0u8; 64];
        demanded[usize::from(self.root())] = u8::MAX;
        for (wire, gate) in self.gates.iter().enumerate().rev() {
            let own = demanded[wire].min(gate.width);
            let last = self.gates[usize::from(gate.padded_operands()[1])].function;
            let needed = match (gate.function, last) {
                (And, Constant(mask)) => own.min(64 - mask.leading_zeros() as u8),
                (Shl, Constant(by @ ..64)) => own.saturating_sub(by as u8),
                (ShrU | ShrS, Constant(by @ ..64)) => own + by as u8,
                (Add | Sub | Mul | And | Or | Xor | Select | Trunc | ExtU | ExtS, _) => own,
                _ => u8::MAX,
            };
            for &operand in gate.operands() {
                demanded[usize::from(operand)] = demanded[usize::from(operand)].max(needed);
            }
        }
        demanded
    }

    /// The wires on which the amount of a shift depends, as a set of bits.
    pub(super) fn shift_amounts(&self) -> u64 {
        let mut amounts = 0u64;
        for (wire, gate) in self.gates.iter().enumerate().rev() {
            let feeding = match gate.operands() {
                all if amounts >> wire & 1 == 1 => all,
                [_, amount] if gate.function.is_shift() => std::slice::from_ref(amount),
                _ => &[],
            };
            feeding.iter().for_each(|it| amounts |= 1 << it);
        }
        amounts
    }
}

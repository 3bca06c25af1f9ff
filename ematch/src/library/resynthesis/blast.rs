//! Gives each bit of a gate, and whether the gate is poison, as a function of the inputs.

use std::cmp::Ordering;

use ematch_runtime::arith::IntPredicate;

use super::bdd::{Bdd, Diagrams};
use super::gate::{Function, Gate};
use super::window::Wire;

/// A value as diagrams.
#[derive(Clone, Debug)]
pub(super) struct Word {
    /// From the lowest bit, in the total model.
    pub(super) bits: Vec<Bdd>,
    pub(super) poison: Bdd,
}

impl Diagrams {
    /// The word of a gate that is no input, from those of all wires before it.
    pub(super) fn blast(&mut self, gate: &Gate<Wire>, words: &[Word]) -> Word {
        let width = usize::from(gate.width);
        if let Function::Constant(value) = gate.function {
            return Word { bits: constant(value, width), poison: Bdd::FALSE };
        }
        let [a, b, c] = gate.padded_operands().map(|wire| &words[usize::from(wire)]);
        let bits = self.apply(gate.function, [&a.bits, &b.bits, &c.bits], width);
        let inherited = match gate.function {
            Function::Select => self.choose(a.bits[0], b.poison, c.poison),
            _ => b.poison,
        };
        let own = self.breaks_flags(gate, [&a.bits, &b.bits], &bits);
        Word { bits, poison: self.any([a.poison, inherited, own]) }
    }

    /// The low bits of a sum or a product, with the poison of its operands alone.
    pub(super) fn blast_low_bits(
        &mut self,
        gate: &Gate<Wire>,
        words: &[Word],
        count: usize,
    ) -> Word {
        let [a, b, _] = gate.padded_operands().map(|wire| &words[usize::from(wire)]);
        let bits = self.apply(gate.function, [&a.bits[..count], &b.bits[..count], &[]], count);
        Word { bits, poison: self.or(a.poison, b.poison) }
    }

    /// Where two words differ.
    pub(super) fn differ(&mut self, a: &[Bdd], b: &[Bdd]) -> Bdd {
        let differences = self.zip(a, b, Self::xor);
        self.any(differences)
    }

    fn apply(&mut self, function: Function, [a, b, c]: [&[Bdd]; 3], width: usize) -> Vec<Bdd> {
        let mut pick = |predicate| {
            let holds = self.compare(predicate, a, b);
            self.select(holds, a, b)
        };
        match function {
            Function::Input | Function::Constant(_) => unreachable!("a leaf has no operands"),
            Function::MinU => pick(IntPredicate::Ult),
            Function::MaxU => pick(IntPredicate::Ugt),
            Function::MinS => pick(IntPredicate::Slt),
            Function::MaxS => pick(IntPredicate::Sgt),
            Function::Add => self.add(a, b, Bdd::FALSE),
            Function::Sub => self.add(a, &b.iter().map(|&it| !it).collect::<Vec<_>>(), Bdd::TRUE),
            Function::Mul => self.multiply(a, b),
            Function::And => self.zip(a, b, Self::and),
            Function::Or => self.zip(a, b, Self::or),
            Function::Xor => self.zip(a, b, Self::xor),
            Function::Shl | Function::ShrU | Function::ShrS => self.shift(function, a, b),
            Function::Compare(predicate) => vec![self.compare(predicate, a, b)],
            Function::Select => self.select(a[0], b, c),
            Function::ExtU | Function::Trunc => resize(a, width, false),
            Function::ExtS => resize(a, width, true),
        }
    }

    /// Where an op is poison although its operands are not.
    fn breaks_flags(&mut self, gate: &Gate<Wire>, [a, b]: [&[Bdd]; 2], result: &[Bdd]) -> Bdd {
        let (function, flags, width) = (gate.function, gate.flags, result.len());
        let mut reasons = Vec::new();
        if function.is_shift() {
            reasons.push(self.is_too_far(b));
        }
        if flags.exact {
            let back = self.shift(Function::Shl, result, b);
            reasons.push(self.differ(&back, a));
        }
        if flags.disjoint {
            reasons.extend(self.zip(a, b, Self::and));
        }
        reasons.extend(a.last().filter(|_| flags.nneg));
        let readings = [(flags.nsw, true), (flags.nuw, false)];
        for (_, signed) in readings.into_iter().filter(|it| it.0) {
            let (expected, found) = match function {
                Function::Trunc => (a.to_vec(), resize(result, a.len(), signed)),
                Function::Shl => {
                    let back = if signed { Function::ShrS } else { Function::ShrU };
                    (a.to_vec(), self.shift(back, result, b))
                }
                _ => {
                    let wide = if function == Function::Mul { 2 * width } else { width + 1 };
                    let [a, b, result] = [a, b, result].map(|it| resize(it, wide, signed));
                    (self.apply(function, [&a, &b, &[]], wide), result)
                }
            };
            reasons.push(self.differ(&expected, &found));
        }
        self.any(reasons)
    }

    fn add(&mut self, a: &[Bdd], b: &[Bdd], mut carry: Bdd) -> Vec<Bdd> {
        self.zip(a, b, |this, a, b| {
            let differ = this.xor(a, b);
            let sum = this.xor(differ, carry);
            carry = this.choose(differ, carry, a);
            sum
        })
    }

    fn multiply(&mut self, a: &[Bdd], b: &[Bdd]) -> Vec<Bdd> {
        let is_constant = |bits: &[Bdd]| bits.iter().all(|it| [Bdd::TRUE, Bdd::FALSE].contains(it));
        let (a, b) = if is_constant(a) { (b, a) } else { (a, b) };
        // A negative factor has fewer bits set once it is negated: `a * b = a * -1 - a * !b`.
        let is_negated = b.len() > 1 && b.last() == Some(&Bdd::TRUE);
        let mut product = if is_negated { a.to_vec() } else { constant(0, a.len()) };
        for (place, &bit) in b.iter().enumerate() {
            let bit = if is_negated { !bit } else { bit };
            if bit != Bdd::FALSE {
                let term: Vec<_> =
                    a[..a.len() - place].iter().map(|&it| self.and(it, bit)).collect();
                let high = self.add(&product[place..], &term, Bdd::FALSE);
                product[place..].copy_from_slice(&high);
            }
        }
        match is_negated {
            true => self.apply(Function::Sub, [&constant(0, a.len()), &product, &[]], a.len()),
            false => product,
        }
    }

    /// A barrel shifter. An amount of the width or more shifts every bit out.
    fn shift(&mut self, function: Function, value: &[Bdd], amount: &[Bdd]) -> Vec<Bdd> {
        let width = value.len();
        let fill = if function == Function::ShrS { value[width - 1] } else { Bdd::FALSE };
        let mut result = value.to_vec();
        let stages = width.next_power_of_two().ilog2() as usize;
        for (stage, &bit) in amount.iter().enumerate().take(stages) {
            if bit == Bdd::FALSE {
                continue;
            }
            let source = |place: usize| match function {
                Function::Shl => place.checked_sub(1 << stage),
                _ => Some(place + (1 << stage)).filter(|&it| it < width),
            };
            let moved: Vec<_> =
                (0..width).map(|it| source(it).map_or(fill, |it| result[it])).collect();
            result = self.select(bit, &moved, &result);
        }
        let is_too_far = self.is_too_far(amount);
        self.select(is_too_far, &vec![fill; width], &result)
    }

    fn is_too_far(&mut self, amount: &[Bdd]) -> Bdd {
        self.compare(IntPredicate::Uge, amount, &constant(amount.len() as u64, amount.len()))
    }

    /// The highest bit in which the operands differ decides.
    fn compare(&mut self, predicate: IntPredicate, a: &[Bdd], b: &[Bdd]) -> Bdd {
        let [less, mut result, greater] = [Ordering::Less, Ordering::Equal, Ordering::Greater]
            .map(|order| Bdd::constant(predicate.accepts(order)));
        for (place, (&x, &y)) in a.iter().zip(b).enumerate() {
            let is_sign = predicate.is_signed() && place + 1 == a.len();
            let (x, y) = if is_sign { (y, x) } else { (x, y) };
            let (set, clear) = (self.choose(y, result, greater), self.choose(y, less, result));
            result = self.choose(x, set, clear);
        }
        result
    }

    fn select(&mut self, condition: Bdd, yes: &[Bdd], no: &[Bdd]) -> Vec<Bdd> {
        self.zip(yes, no, |this, yes, no| this.choose(condition, yes, no))
    }

    fn any(&mut self, functions: impl IntoIterator<Item = Bdd>) -> Bdd {
        functions.into_iter().fold(Bdd::FALSE, |any, it| self.or(it, any))
    }

    fn zip(
        &mut self,
        a: &[Bdd],
        b: &[Bdd],
        mut op: impl FnMut(&mut Self, Bdd, Bdd) -> Bdd,
    ) -> Vec<Bdd> {
        a.iter().zip(b).map(|(&a, &b)| op(self, a, b)).collect()
    }
}

fn constant(value: u64, width: usize) -> Vec<Bdd> {
    (0..width).map(|place| Bdd::constant(value.unbounded_shr(place as u32) & 1 == 1)).collect()
}

fn resize(bits: &[Bdd], width: usize, signed: bool) -> Vec<Bdd> {
    let fill = if signed { bits[bits.len() - 1] } else { Bdd::FALSE };
    (0..width).map(|place| bits.get(place).copied().unwrap_or(fill)).collect()
}

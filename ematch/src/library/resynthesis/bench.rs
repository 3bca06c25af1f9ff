//! The test bench on which candidates are tried: a circuit, simulated on sample inputs.
//!
//! Simulation rejects nearly every candidate within a few samples. One that passes goes to the
//! prover, and a counter-example from there becomes a sample.

use fastrand::Rng;

use super::Replacement;
use super::gate::{Function, Gate, ones, sign_bit};
use super::prover::{Assignment, Prover, Verdict};
use super::window::{Circuit, UNUSED, Wire};

const SAMPLES: usize = 32;
/// Counter-examples replace the samples from this one on, which leaves the extremes in place.
const FIRST_REPLACEABLE: usize = 16;
const MAX_PROOFS: usize = 24;
/// Two ops, with their constants.
const MAX_CANDIDATE_GATES: usize = 5;

/// The value of a wire in each sample.
pub(super) type Samples = [u64; SAMPLES];

pub(super) struct TestBench<'a> {
    circuit: &'a Circuit,
    /// Those of the circuit, and then those of the candidate that is being built.
    gates: Vec<Gate<Wire>>,
    samples: Vec<Samples>,
    /// For each wire, the ops that it needs and that are not kept anyway, as a set of bits.
    cones: Vec<u64>,
    /// Made when it is first needed.
    prover: Option<Prover>,
    proofs: usize,
    rng: Rng,
    pub(super) has_variable_shift: bool,
    /// A candidate must have fewer ops than this.
    pub(super) to_beat: u32,
    pub(super) best: Option<Replacement>,
}

impl<'a> TestBench<'a> {
    /// Fails with a wire whose diagrams are too large.
    pub(super) fn new(circuit: &'a Circuit) -> Result<Self, Wire> {
        let wires = circuit.gates.len() + MAX_CANDIDATE_GATES;
        let mut this = Self {
            circuit,
            gates: Vec::with_capacity(wires),
            samples: Vec::with_capacity(wires),
            cones: Vec::with_capacity(wires),
            prover: None,
            proofs: 0,
            rng: Rng::with_seed(0),
            has_variable_shift: circuit.has_variable_shift(),
            to_beat: 0,
            best: None,
        };
        circuit.gates.iter().for_each(|&gate| _ = this.push(gate));
        this.to_beat = this.cost(circuit.root());
        // Random inputs almost never satisfy an equation, or keep a promise.
        if circuit.has_conditions() {
            this.prover = Some(Prover::new(circuit)?);
        }
        this.choose_samples().ok_or(circuit.root())?;
        Ok(this)
    }

    /// Fails if the root is always poison.
    fn choose_samples(&mut self) -> Option<()> {
        let conditions = (0..=self.root()).rev().filter(|&it| self.width(it) == 1);
        let conditions: Vec<_> = conditions.filter(|&it| self.gate(it).is_op()).collect();
        let amounts = self.circuit.shift_amounts();
        for number in 0..SAMPLES {
            let mut inputs = self.random_inputs(amounts);
            let mut turn = number / 2;
            // Samples 8 to 15 are the extremes on which the outermost condition holds and fails.
            if let 4..8 = turn {
                for (input, gate) in
                    inputs.iter_mut().zip(&self.gates).filter(|it| it.1.width != UNUSED)
                {
                    let (ones, sign) = (ones(gate.width), sign_bit(gate.width));
                    *input = [0, ones, sign, ones ^ sign][turn - 4];
                }
                turn = 0;
            }
            if let Some(prover) = &mut self.prover {
                let condition = conditions.get(turn % conditions.len().max(1));
                let goal = condition.map(|&wire| (wire, number % 2 == 0));
                inputs = prover.example(goal, inputs).or_else(|| prover.example(None, inputs))?;
            }
            self.set_sample(number, &inputs);
        }
        Some(())
    }

    fn random_inputs(&mut self, amounts: u64) -> Assignment {
        let mut inputs = [0; 64];
        for (wire, gate) in
            self.gates.iter().enumerate().filter(|it| it.1.function == Function::Input)
        {
            let bits = self.rng.u64(..) & ones(gate.width);
            let is_small = amounts >> wire & 1 == 1 && self.rng.u8(..4) > 0;
            inputs[wire] = if is_small { bits % u64::from(gate.width) } else { bits };
        }
        inputs
    }

    fn set_sample(&mut self, number: usize, inputs: &Assignment) {
        for (wire, gate) in self.gates.iter().enumerate() {
            self.samples[wire][number] = match gate.function {
                Function::Input => inputs[wire],
                Function::Constant(bits) => bits,
                _ => self.value(gate, number),
            };
        }
    }

    /// The value of an op in one sample.
    #[inline(always)]
    fn value(&self, gate: &Gate<Wire>, sample: usize) -> u64 {
        let [a, b, c] = gate.padded_operands();
        let operands = [self.samples(a)[sample], self.samples(b)[sample], self.samples(c)[sample]];
        gate.function.apply(operands, self.width(a), gate.width)
    }

    /// The value of an op in each sample.
    fn values(&self, gate: &Gate<Wire>) -> Samples {
        let [a, b, c] = gate.padded_operands();
        let (from, a, b, c) = (self.width(a), self.samples(a), self.samples(b), self.samples(c));
        let mut values = [0; SAMPLES];
        // The commonest functions get a loop of their own, which has no branches.
        macro_rules! fill_for {
            ($($common:ident),*) => {
                match gate.function {
                    $(Function::$common => fill_for!(@ Function::$common),)*
                    other => fill_for!(@ other),
                }
            };
            (@ $function:expr) => {
                for (at, value) in values.iter_mut().enumerate() {
                    *value = $function.apply([a[at], b[at], c[at]], from, gate.width);
                }
            };
        }
        fill_for!(And, Or, Xor, Add, Sub, Shl, ShrU, ShrS, Select);
        values
    }

    pub(super) fn root(&self) -> Wire {
        self.circuit.root()
    }

    pub(super) fn gate(&self, wire: Wire) -> &Gate<Wire> {
        &self.gates[usize::from(wire)]
    }

    pub(super) fn width(&self, wire: Wire) -> u8 {
        self.gate(wire).width
    }

    pub(super) fn samples(&self, wire: Wire) -> &Samples {
        &self.samples[usize::from(wire)]
    }

    /// The number of ops that compute a wire from the inputs.
    pub(super) fn cost(&self, wire: Wire) -> u32 {
        self.cones[usize::from(wire)].count_ones()
    }

    /// The number of ops that a new gate would need, itself included.
    pub(super) fn cost_of(&self, gate: &Gate<Wire>) -> u32 {
        self.cone_of(gate).count_ones()
    }

    fn cone_of(&self, gate: &Gate<Wire>) -> u64 {
        let own = u64::from(gate.is_op()) << self.gates.len() & !self.circuit.kept;
        gate.operands().iter().fold(own, |cone, &it| cone | self.cones[usize::from(it)])
    }

    /// The bits of each input on which a root of one bit depends.
    pub(super) fn demanded_bits(&self) -> Option<Assignment> {
        self.prover.as_ref().map(Prover::demanded_bits)
    }

    /// Runs `body` with one more gate.
    pub(super) fn with(&mut self, gate: Gate<Wire>, body: impl FnOnce(&mut Self, Wire)) {
        let wire = self.push(gate);
        body(self, wire);
        self.gates.pop();
        self.samples.pop();
        self.cones.pop();
    }

    fn push(&mut self, gate: Gate<Wire>) -> Wire {
        self.samples.push(match gate.function {
            Function::Input => [0; SAMPLES],
            Function::Constant(bits) => [bits; SAMPLES],
            _ => self.values(&gate),
        });
        self.cones.push(self.cone_of(&gate));
        self.gates.push(gate);
        self.gates.len() as Wire - 1
    }

    /// Tries an op on existing wires in place of the root.
    #[inline(always)]
    pub(super) fn try_op(&mut self, function: Function, operands: &[Wire]) {
        let gate = Gate::new(function, self.width(self.root()), operands);
        // Most candidates fail at once, and here the caller's function is a constant.
        if self.value(&gate, 0) == self.samples(self.root())[0] {
            self.try_likely(gate);
        }
    }

    #[inline(never)]
    fn try_likely(&mut self, gate: Gate<Wire>) {
        let wanted = self.samples(self.root());
        if (1..SAMPLES).all(|sample| self.value(&gate, sample) == wanted[sample]) {
            self.with(gate, Self::try_wire);
        }
    }

    /// Tries an op on a wire and a new constant in place of the root.
    #[inline(always)]
    pub(super) fn try_with_constant(&mut self, function: Function, wire: Wire, constant: u64) {
        let (from, width) = (self.width(wire), self.width(self.root()));
        let constant = constant & ones(from);
        let mut pairs = self.samples(wire).iter().zip(self.samples(self.root()));
        if pairs.all(|(&it, &wanted)| function.apply([it, constant, 0], from, width) == wanted) {
            self.with(Gate::leaf(Function::Constant(constant), from, 0), |this, constant| {
                this.try_likely(Gate::new(function, width, &[wire, constant]));
            });
        }
    }

    /// Makes a wire the best replacement, if it is cheaper than that and is proved.
    pub(super) fn try_wire(&mut self, wire: Wire) {
        if self.cost(wire) >= self.to_beat || self.samples(wire) != self.samples(self.root()) {
            return;
        }
        if self.prover.is_none() {
            self.prover = Prover::new(self.circuit).ok();
        }
        self.proofs += 1;
        let base = self.random_inputs(0);
        let Some(prover) = self.prover.as_mut().filter(|_| self.proofs <= MAX_PROOFS) else {
            // No candidate can be proved any more, so none is worth building.
            self.to_beat = 0;
            return;
        };
        let added = &self.gates[self.circuit.gates.len()..];
        match prover.judge(added, wire, base) {
            Verdict::Proved => {
                self.best = Some(Replacement { added: added.to_vec(), result: wire });
                self.to_beat = self.cost(wire);
            }
            Verdict::Refuted(inputs) => {
                self.set_sample(SAMPLES - 1 - self.proofs % (SAMPLES - FIRST_REPLACEABLE), &inputs);
            }
            Verdict::Rejected => {}
        }
    }
}

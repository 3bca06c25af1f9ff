//! Reduced ordered binary decision diagrams, with complemented edges.
//!
//! Equal functions are the same [`Bdd`], so comparing two of them is a proof. Some functions, such
//! as products, have no small diagram. Work is therefore limited, and once the limit is reached
//! every result is meaningless until [`Diagrams::allow`] is called again.

use std::ops::Not;

use ematch_runtime::hash::HashMap;

/// A Boolean function: the number of a node, times two, plus one if it is complemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bdd(u32);

impl Bdd {
    pub(super) const TRUE: Self = Self(0);
    pub(super) const FALSE: Self = Self(1);

    pub(super) fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    fn is_complemented(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Bdd {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Greater variables are tested first. The terminal node has 0, which is no variable.
pub(super) type Variable = u32;

/// `if variable { high } else { low }`, where `high` is never complemented.
#[derive(Clone, Copy)]
struct Decision {
    variable: Variable,
    low: Bdd,
    high: Bdd,
}

/// The nodes that some [`Bdd`]s share.
pub(super) struct Diagrams {
    nodes: Vec<Decision>,
    /// The node for each decision, by its [`key`].
    unique: HashMap<u128, Bdd>,
    /// Recent calls of [`choose`](Self::choose), each with its result last. A newer one overwrites.
    computed: Vec<[Bdd; 4]>,
    steps_left: usize,
}

const COMPUTED_BITS: u32 = 12;
/// Few proofs need more nodes, and growing the tables took longer than the proofs.
const EXPECTED_NODES: usize = 1_700;

fn key([a, b, c]: [u32; 3]) -> u128 {
    u128::from(a) << 64 | u128::from(b) << 32 | u128::from(c)
}

/// The place of a call among those that are remembered.
fn slot(operands: [Bdd; 3]) -> usize {
    let mix =
        |hash: u64, it: &Bdd| (hash + u64::from(it.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 1;
    (operands.iter().fold(0, mix) >> (63 - COMPUTED_BITS)) as usize
}

impl Diagrams {
    pub(super) fn new() -> Self {
        let mut nodes = Vec::with_capacity(EXPECTED_NODES);
        nodes.push(Decision { variable: 0, low: Bdd::TRUE, high: Bdd::TRUE });
        let unique = HashMap::with_capacity_and_hasher(EXPECTED_NODES, Default::default());
        // A call with a constant condition is never looked up, so these entries match none.
        let computed = vec![[Bdd::TRUE; 4]; 1 << COMPUTED_BITS];
        Self { nodes, unique, computed, steps_left: 0 }
    }

    /// Sets how many more steps may be taken.
    pub(super) fn allow(&mut self, steps: usize) {
        self.steps_left = steps;
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }

    pub(super) fn variable(&mut self, variable: Variable) -> Bdd {
        self.decision(variable, Bdd::FALSE, Bdd::TRUE)
    }

    pub(super) fn and(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(a, b, Bdd::FALSE)
    }

    pub(super) fn or(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(a, Bdd::TRUE, b)
    }

    pub(super) fn xor(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(a, !b, b)
    }

    /// `if condition { yes } else { no }`.
    pub(super) fn choose(&mut self, condition: Bdd, yes: Bdd, no: Bdd) -> Bdd {
        match (condition, yes, no) {
            (Bdd::TRUE, ..) => return yes,
            (Bdd::FALSE, ..) => return no,
            _ if yes == no => return yes,
            (_, Bdd::TRUE, Bdd::FALSE) => return condition,
            (_, Bdd::FALSE, Bdd::TRUE) => return !condition,
            _ if condition.is_complemented() => return self.choose(!condition, no, yes),
            _ if yes.is_complemented() => return !self.choose(condition, !yes, !no),
            _ => {}
        }
        let operands = [condition, yes, no];
        let [known @ .., result] = self.computed[slot(operands)];
        if known == operands {
            return result;
        }
        if self.is_exhausted() {
            return Bdd::FALSE;
        }
        self.steps_left -= 1;
        let variable = self.top(condition).max(self.top(yes)).max(self.top(no));
        let [c, y, n] = operands.map(|it| self.cofactors(it, variable));
        let (low, high) = (self.choose(c[0], y[0], n[0]), self.choose(c[1], y[1], n[1]));
        let result = self.decision(variable, low, high);
        if !self.is_exhausted() {
            self.computed[slot(operands)] = [condition, yes, no, result];
        }
        result
    }

    /// Follows one path to true, and lists the variables on it with their values. Where both values
    /// lead there, `prefer` chooses. `function` must not be false.
    pub(super) fn satisfy(
        &self,
        mut function: Bdd,
        mut prefer: impl FnMut(Variable) -> bool,
    ) -> Vec<(Variable, bool)> {
        let mut path = Vec::new();
        while let variable @ 1.. = self.top(function) {
            let [low, high] = self.cofactors(function, variable);
            let value = low == Bdd::FALSE || (high != Bdd::FALSE && prefer(variable));
            path.push((variable, value));
            function = if value { high } else { low };
        }
        path
    }

    /// Calls `visit` at least once with each variable on which a function depends.
    pub(super) fn visit_support(&self, function: Bdd, mut visit: impl FnMut(Variable)) {
        let (mut is_seen, mut stack) = (vec![false; self.nodes.len()], vec![function]);
        while let Some(next) = stack.pop() {
            let number = next.0 as usize / 2;
            if number > 0 && !std::mem::replace(&mut is_seen[number], true) {
                let Decision { variable, low, high } = self.nodes[number];
                visit(variable);
                stack.extend([low, high]);
            }
        }
    }

    fn top(&self, function: Bdd) -> Variable {
        self.nodes[function.0 as usize / 2].variable
    }

    /// The function where a variable at or above its top is false, and where it is true.
    fn cofactors(&self, function: Bdd, variable: Variable) -> [Bdd; 2] {
        match self.nodes[function.0 as usize / 2] {
            node if node.variable != variable => [function; 2],
            node if function.is_complemented() => [!node.low, !node.high],
            node => [node.low, node.high],
        }
    }

    fn decision(&mut self, variable: Variable, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        if high.is_complemented() {
            return !self.decision(variable, !low, !high);
        }
        let node = Decision { variable, low, high };
        *self.unique.entry(key([variable, low.0, high.0])).or_insert_with(|| {
            self.nodes.push(node);
            Bdd(2 * (self.nodes.len() as u32 - 1))
        })
    }
}

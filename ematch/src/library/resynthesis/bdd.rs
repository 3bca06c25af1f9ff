//! Reduced ordered binary decision diagrams, with complemented edges.
//!
//! Equal functions are the same [`Bdd`], so comparing two of them is a proof. Some functions, such
//! as products, have no small diagram. Work is therefore limited, and once the limit is reached
//! every result is meaningless until [`Diagrams::allow`] is called again.

use std::ops::Not;

/// A Boolean function: the number of a node, times two, plus one if it is complemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// `if variable { high } else { low }`. In a node, `high` is never complemented.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Decision {
    variable: Variable,
    low: Bdd,
    high: Bdd,
}

/// The nodes that some [`Bdd`]s share.
pub(super) struct Diagrams {
    /// Each decision, and the node before it in its chain. The terminal node ends all chains.
    nodes: Vec<(Decision, u32)>,
    /// For each [`slot`], the newest node of its chain.
    chains: Vec<u32>,
    /// Recent calls of [`expand`](Self::expand), each with its result last. A newer one overwrites.
    computed: Vec<[Bdd; 4]>,
    steps_left: usize,
}

/// Few proofs need more nodes than there are slots, so the tables never grow.
const SLOT_BITS: u32 = 12;

/// The place of a decision, or of a call, in its table.
fn slot(a: u32, b: Bdd, c: Bdd) -> usize {
    let packed = u64::from(a) << 40 ^ u64::from(b.0) << 20 ^ u64::from(c.0);
    (packed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize
}

impl Diagrams {
    pub(super) fn new() -> Self {
        let mut nodes = Vec::with_capacity(1 << SLOT_BITS);
        nodes.push((Decision { variable: 0, low: Bdd::TRUE, high: Bdd::TRUE }, 0));
        // A call with a constant condition is never looked up, so these entries match none.
        let computed = vec![[Bdd::TRUE; 4]; 1 << SLOT_BITS];
        Self { nodes, chains: vec![0; 1 << SLOT_BITS], computed, steps_left: 0 }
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
        if a == b { Bdd::FALSE } else { self.choose(a, !b, b) }
    }

    /// `if condition { yes } else { no }`.
    #[inline(always)]
    pub(super) fn choose(&mut self, condition: Bdd, yes: Bdd, no: Bdd) -> Bdd {
        match (condition, yes, no) {
            (Bdd::TRUE, ..) => yes,
            (Bdd::FALSE, ..) => no,
            _ if yes == no => yes,
            (_, Bdd::TRUE, Bdd::FALSE) => condition,
            (_, Bdd::FALSE, Bdd::TRUE) => !condition,
            _ if condition.is_complemented() => self.expand(!condition, no, yes),
            _ => self.expand(condition, yes, no),
        }
    }

    /// Chooses by cases on the top variable. `condition` is neither constant nor complemented.
    fn expand(&mut self, condition: Bdd, yes: Bdd, no: Bdd) -> Bdd {
        // A call and that with both arms complemented are remembered as one.
        let complement = yes.0 & 1;
        let (yes, no) = (Bdd(yes.0 ^ complement), Bdd(no.0 ^ complement));
        let slot = slot(condition.0, yes, no);
        let [known @ .., result] = self.computed[slot];
        if known == [condition, yes, no] {
            return Bdd(result.0 ^ complement);
        }
        if self.is_exhausted() {
            return Bdd::FALSE;
        }
        self.steps_left -= 1;
        let (c, y, n) = (self.top(condition), self.top(yes), self.top(no));
        let variable = c.variable.max(y.variable).max(n.variable);
        let cofactors = |function, top: Decision| match top.variable == variable {
            true => (top.low, top.high),
            false => (function, function),
        };
        let (c, y, n) = (cofactors(condition, c), cofactors(yes, y), cofactors(no, n));
        let (low, high) = (self.choose(c.0, y.0, n.0), self.choose(c.1, y.1, n.1));
        let result = self.decision(variable, low, high);
        if !self.is_exhausted() {
            self.computed[slot] = [condition, yes, no, result];
        }
        Bdd(result.0 ^ complement)
    }

    /// Follows one path to true, and gives the variables on it with their values. Where both values
    /// lead there, `prefer` chooses. `function` must not be false.
    pub(super) fn satisfy(
        &self,
        mut function: Bdd,
        mut prefer: impl FnMut(Variable) -> bool,
    ) -> impl Iterator<Item = (Variable, bool)> {
        std::iter::from_fn(move || {
            let Decision { variable: variable @ 1.., low, high } = self.top(function) else {
                return None;
            };
            let value = low == Bdd::FALSE || (high != Bdd::FALSE && prefer(variable));
            function = if value { high } else { low };
            Some((variable, value))
        })
    }

    /// Calls `visit` at least once with each variable on which a function depends.
    pub(super) fn visit_support(&self, function: Bdd, mut visit: impl FnMut(Variable)) {
        let (mut is_seen, mut stack) = (vec![false; self.nodes.len()], vec![function]);
        while let Some(next) = stack.pop() {
            let number = next.0 as usize / 2;
            if number > 0 && !std::mem::replace(&mut is_seen[number], true) {
                let Decision { variable, low, high } = self.nodes[number].0;
                visit(variable);
                stack.extend([low, high]);
            }
        }
    }

    /// A function's first decision.
    #[inline]
    fn top(&self, function: Bdd) -> Decision {
        let (node, complement) = (self.nodes[function.0 as usize / 2].0, function.0 & 1);
        Decision { low: Bdd(node.low.0 ^ complement), high: Bdd(node.high.0 ^ complement), ..node }
    }

    #[inline]
    fn decision(&mut self, variable: Variable, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        let complement = high.0 & 1;
        let node = Decision { variable, low: Bdd(low.0 ^ complement), high: Bdd(high.0 & !1) };
        let newest = &mut self.chains[slot(variable, node.low, node.high)];
        let mut number = *newest;
        while number != 0 && self.nodes[number as usize].0 != node {
            number = self.nodes[number as usize].1;
        }
        if number == 0 {
            number = self.nodes.len() as u32;
            self.nodes.push((node, std::mem::replace(newest, number)));
        }
        Bdd(2 * number + complement)
    }
}

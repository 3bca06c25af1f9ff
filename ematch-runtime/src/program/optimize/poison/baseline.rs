//! Where poison can come from in the input, and which values it is sure to reach.

use smallvec::SmallVec;

use super::ORIGINALS_ASKED;
use super::behaviour::{Behaviour, Negations, OpKey};
use super::sets::{Set, Sets};
use crate::extract::{ClassId, NodeId};
use crate::hash::{HashMap, IndexMap};
use crate::program::optimize::candidates::Candidates;

/// A reason for poison, other than that a leaf is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// A partial or unknown op gives poison, or a `select` chooses an arm that is.
    Op(OpKey),
    /// The ops in a class that the rules vouch for give poison.
    Class(ClassId),
    /// What this node assumes is false.
    Assumption(NodeId),
}

/// A class, and the sources that reach it or that it may depend on.
pub(super) type Limit = (ClassId, Set);

pub(super) struct Baseline {
    pub(super) sets: Sets,
    /// Each source, as a set. For an op that may hide poison, also the sources that reach each
    /// operand in every copy of it.
    sources: IndexMap<Source, (Set, SmallVec<[Limit; 2]>)>,
    next_number: usize,
    /// For each original, the sources of which any one makes it poison.
    pub(super) reaching: Vec<Set>,
    /// For each `select`, its condition and its arms, seen through others on that condition.
    selects: HashMap<usize, (ClassId, [Limit; 2])>,
}

impl Baseline {
    pub(super) fn new(candidates: &Candidates<'_>, negations: &Negations) -> Self {
        let mut this = Self {
            sets: Sets::default(),
            sources: IndexMap::default(),
            next_number: 0,
            reaching: vec![Set::EMPTY; candidates.input.originals.len()],
            selects: HashMap::default(),
        };
        for &original in &candidates.definitions_first {
            this.reaching[original] = this.sources_of(candidates, negations, original);
        }
        this
    }

    /// The set of one source and the limits on its operands, if the input has it.
    pub(super) fn source(&self, source: &Source) -> Option<(Set, &[Limit])> {
        self.sources.get(source).map(|(set, limits)| (*set, &limits[..]))
    }

    fn sources_of(
        &mut self,
        candidates: &Candidates<'_>,
        negations: &Negations,
        original: usize,
    ) -> Set {
        let (node, inputs) = (candidates.node_of(original), candidates.operands_of(original));
        let mut operands = SmallVec::<[Limit; 4]>::new();
        inputs.iter().for_each(|&it| operands.push((candidates.class_of(it), self.reaching[it])));
        let key = || Source::Op(OpKey::of(candidates, node));
        let (own, passed) = match Behaviour::of(candidates, node) {
            Behaviour::Leaf => return self.new_source(),
            Behaviour::Total => (Set::EMPTY, operands.len()),
            Behaviour::Partial => (self.add(key(), &[]), operands.len()),
            Behaviour::VouchedFor => (self.add_vouched(candidates, original), operands.len()),
            Behaviour::Assumption => (self.add(Source::Assumption(node), &[]), 1),
            Behaviour::Unknown => {
                let (own, stored) = (self.add(key(), &operands), candidates.stored(node));
                (self.sets.union(own, stored.map_or(Set::EMPTY, |it| self.reaching[it])), 0)
            }
            Behaviour::Select => {
                let chosen = match candidates.integer(operands[0].0) {
                    Some(condition) => operands[1 + usize::from(condition.is_zero())].1,
                    None => self.sets.intersection(operands[1].1, operands[2].1),
                };
                let (key, is_swapped) = negations.select_key(candidates, node);
                let arms = if is_swapped { [2, 1] } else { [1, 2] };
                let own = self.add_select(original, key, arms.map(|it| (inputs[it], operands[it])));
                (self.sets.union(own, chosen), 1)
            }
        };
        operands[..passed].iter().fold(own, |all, part| self.sets.union(all, part.1))
    }

    /// The rules vouch that equal ops are poison alike. With `f(g(x)) = h(x)`, that goes for `g` too:
    /// no rule can have dropped the only operand of `f` and kept `x`.
    fn add_vouched(&mut self, candidates: &Candidates<'_>, original: usize) -> Set {
        let is_vouched = |&it: &usize| {
            Behaviour::of(candidates, candidates.node_of(it)) == Behaviour::VouchedFor
        };
        let only_operand =
            |&it: &usize| <[usize; 1]>::try_from(candidates.operands_of(it)).ok().map(|[it]| it);
        let equals = candidates.homes(candidates.class_of(original)).iter().take(ORIGINALS_ASKED);
        let chains = equals.chain([&original]).flat_map(|&top| {
            std::iter::successors(Some(top), only_operand)
                .take_while(is_vouched)
                .take(ORIGINALS_ASKED)
        });
        chains.fold(Set::EMPTY, |all, link| {
            let own = self.add(Source::Class(candidates.class_of(link)), &[]);
            self.sets.union(all, own)
        })
    }

    /// `select(c, select(c, a, _), b)` is also poison when `select(c, a, b)` is.
    fn add_select(&mut self, select: usize, key: OpKey, arms: [(usize, Limit); 2]) -> Set {
        let condition = key.operands[0];
        let flat = [0, 1].map(|arm| match self.selects.get(&arms[arm].0) {
            Some(&(same, inner)) if same == condition => inner[arm],
            _ => arms[arm].1,
        });
        self.selects.insert(select, (condition, flat));
        let mut flat_key = key.clone();
        flat_key.operands[1..].copy_from_slice(&flat.map(|arm| arm.0));
        let own = self.add(Source::Op(key), &arms.map(|arm| arm.1));
        let flattened = self.add(Source::Op(flat_key), &flat);
        let in_both = self.sets.intersection(flat[0].1, flat[1].1);
        [flattened, in_both].into_iter().fold(own, |all, part| self.sets.union(all, part))
    }

    /// Notes an occurrence of a source, with the operands whose poison it may hide.
    fn add(&mut self, source: Source, hidden: &[Limit]) -> Set {
        let Some((own, limits)) = self.sources.get_mut(&source) else {
            let own = self.new_source();
            self.sources.insert(source, (own, hidden.into()));
            return own;
        };
        for (class, limit) in limits {
            for &(_, sources) in hidden.iter().filter(|it| it.0 == *class) {
                *limit = self.sets.intersection(*limit, sources);
            }
        }
        *own
    }

    fn new_source(&mut self) -> Set {
        self.next_number += 1;
        self.sets.singleton(self.next_number - 1)
    }
}

//! Sets of small numbers that share their parts, so that a million nested sets fit in memory.
//!
//! A set is a binary trie with words of bits for leaves. Tries are interned and no taller than they
//! need be, so equal sets have equal ids, and an operation skips all that its operands share.
//! Recursion is as deep as a trie is tall: under 64.

use crate::hash::{HashMap, IndexMap};

/// A set in a [`Sets`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::program::optimize) struct Set(u32);

impl Set {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Trie {
    /// Numbers below 64.
    Word(u64),
    /// Numbers below `64 << height`: the lower half, and the upper, which is not empty.
    Halves { height: u32, low: Set, high: Set },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Intersection,
}

#[derive(Debug)]
pub(super) struct Sets {
    /// Each trie, and the size of its set.
    tries: IndexMap<Trie, usize>,
    results: HashMap<(Operation, Set, Set), Set>,
}

impl Default for Sets {
    fn default() -> Self {
        Self { tries: IndexMap::from_iter([(Trie::Word(0), 0)]), results: HashMap::default() }
    }
}

impl Sets {
    pub(super) fn singleton(&mut self, number: usize) -> Set {
        if number < 64 {
            return self.intern(Trie::Word(1 << number));
        }
        let top_bit = number.ilog2();
        let high = self.singleton(number - (1 << top_bit));
        self.intern(Trie::Halves { height: top_bit - 5, low: Set::EMPTY, high })
    }

    pub(super) fn len(&self, set: Set) -> usize {
        self.tries[set.0 as usize]
    }

    pub(super) fn union(&mut self, one: Set, other: Set) -> Set {
        self.combine(Operation::Union, one, other)
    }

    pub(super) fn intersection(&mut self, one: Set, other: Set) -> Set {
        self.combine(Operation::Intersection, one, other)
    }

    pub(super) fn is_subset(&mut self, part: Set, whole: Set) -> bool {
        self.intersection(part, whole) == part
    }

    fn combine(&mut self, operation: Operation, one: Set, other: Set) -> Set {
        let (one, other) = (one.min(other), one.max(other));
        if one == other || one == Set::EMPTY {
            return if operation == Operation::Union { other } else { one };
        }
        if let (Trie::Word(one), Trie::Word(other)) = (self.trie(one), self.trie(other)) {
            let bits = if operation == Operation::Union { one | other } else { one & other };
            return self.intern(Trie::Word(bits));
        }
        if let Some(&known) = self.results.get(&(operation, one, other)) {
            return known;
        }
        let height = self.height(one).max(self.height(other));
        let (left, right) = (self.halves(one, height), self.halves(other, height));
        let low = self.combine(operation, left.0, right.0);
        let result = match self.combine(operation, left.1, right.1) {
            Set::EMPTY => low,
            high => self.intern(Trie::Halves { height, low, high }),
        };
        self.results.insert((operation, one, other), result);
        result
    }

    fn trie(&self, set: Set) -> Trie {
        *self.tries.get_index(set.0 as usize).expect("a set is of this arena").0
    }

    fn height(&self, set: Set) -> u32 {
        match self.trie(set) {
            Trie::Word(_) => 0,
            Trie::Halves { height, .. } => height,
        }
    }

    fn halves(&self, set: Set, at: u32) -> (Set, Set) {
        match self.trie(set) {
            Trie::Halves { height, low, high } if height == at => (low, high),
            _ => (set, Set::EMPTY),
        }
    }

    fn intern(&mut self, trie: Trie) -> Set {
        let size = match trie {
            Trie::Word(bits) => bits.count_ones() as usize,
            Trie::Halves { low, high, .. } => self.len(low) + self.len(high),
        };
        let index = self.tries.insert_full(trie, size).0;
        Set(u32::try_from(index).expect("2^32 tries do not fit in memory"))
    }
}

#[cfg(test)]
mod tests {
    use super::{Set, Sets};

    fn multiples(sets: &mut Sets, factor: usize) -> Set {
        (0..3000).step_by(factor).fold(Set::EMPTY, |set, number| {
            let one = sets.singleton(number);
            sets.union(set, one)
        })
    }

    #[test]
    fn equal_sets_have_equal_ids() {
        let mut sets = Sets::default();
        let [of_4, of_6, of_12] = [4, 6, 12].map(|factor| multiples(&mut sets, factor));
        assert_eq!(sets.intersection(of_4, of_6), of_12);
        let either = sets.union(of_4, of_6);
        assert_eq!(sets.len(either), 750 + 500 - 250);
        assert!(sets.is_subset(of_12, of_4));
        assert!(!sets.is_subset(of_6, of_4));
    }
}

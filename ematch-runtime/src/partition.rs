//! Sets of things that have been found to be equal. The e-graph has a faster kind of its own.

use std::hash::Hash;

use crate::hash::HashMap;

/// A union-find in which the caller picks the leader of each set. Anything starts alone.
///
/// The smaller of two sets goes below the larger, so paths stay short and a query changes nothing.
#[derive(Clone, Debug)]
pub struct Partition<T>(HashMap<T, Link<T>>);

#[derive(Clone, Copy, Debug)]
enum Link<T> {
    Parent(T),
    Root { leader: T, size: u32 },
}

impl<T> Default for Partition<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Copy + Eq + Hash> Partition<T> {
    /// The leader of a member's set.
    pub fn find(&self, member: T) -> T {
        self.set_of(member).1
    }

    /// Joins the sets of two members, under the leader of the first.
    pub fn unite(&mut self, first: T, second: T) {
        let ((root, leader, size), (other, _, more)) = (self.set_of(first), self.set_of(second));
        if root != other {
            let (above, below) = if size >= more { (root, other) } else { (other, root) };
            self.0.insert(below, Link::Parent(above));
            self.0.insert(above, Link::Root { leader, size: size + more });
        }
    }

    /// The root, the leader and the size of a member's set.
    fn set_of(&self, mut member: T) -> (T, T, u32) {
        loop {
            match self.0.get(&member) {
                Some(&Link::Parent(parent)) => member = parent,
                Some(&Link::Root { leader, size }) => return (member, leader, size),
                None => return (member, member, 1),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_set_gives_the_leader_even_if_it_is_the_smaller() {
        let mut sets = Partition::default();
        sets.unite('b', 'c');
        sets.unite('c', 'd');
        assert_eq!(['a', 'b', 'c', 'd'].map(|it| sets.find(it)), ['a', 'b', 'b', 'b']);
        sets.unite('a', 'd');
        sets.unite('d', 'a');
        assert_eq!(['b', 'c', 'd', 'e'].map(|it| sets.find(it)), ['a', 'a', 'a', 'e']);
    }
}

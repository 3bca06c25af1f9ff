//! A list for each class, such that two can be joined in constant time.

use std::hint::select_unpredictable;
use std::mem::replace;

use super::{Array, ClassId};

const END: u32 = u32::MAX;

/// Circular lists of dense numbers, each of which is in at most one.
#[derive(Clone, Debug, Default)]
pub struct Rings {
    /// The last number of each class's list.
    last: Array<u32>,
    /// The number after each number.
    next: Array<u32>,
}

/// [`Rings`] that have room for more numbers.
pub struct Linker<'r> {
    last: &'r mut [u32],
    next: &'r mut [u32],
}

impl Linker<'_> {
    /// Appends a number that is in no list to that of a class.
    #[inline(always)]
    pub fn push(&mut self, class: ClassId, number: u32) {
        self.next[number as usize] = number;
        self.splice(class, number);
    }

    /// Appends the list that ends at `added` to that of a class, which may be empty.
    #[inline(always)]
    fn splice(&mut self, class: ClassId, added: u32) {
        let before = replace(&mut self.last[class.index()], added);
        self.next.swap(select_unpredictable(before == END, added, before) as usize, added as usize);
    }
}

impl Rings {
    /// Empties all lists, and keeps their memory.
    pub fn clear(&mut self) {
        self.last.clear();
        self.next.clear();
    }

    /// One more than the highest number that there is room for.
    #[inline]
    pub fn bound(&self) -> usize {
        self.next.len()
    }

    /// Makes room for so many classes and numbers in all.
    #[inline]
    pub fn grow(&mut self, classes: usize, numbers: usize) -> Linker<'_> {
        self.last.resize(classes, END);
        self.next.resize(numbers, 0);
        Linker { last: &mut self.last, next: &mut self.next }
    }

    /// Hands the list of a class that lost a union to the winner.
    #[inline]
    pub fn merge(&mut self, winner: ClassId, loser: ClassId) {
        let Some(list) = self.last(loser) else { return };
        self.last[loser.index()] = END;
        if self.last.len() <= winner.index() {
            self.last.resize(winner.index() + 1, END);
        }
        Linker { last: &mut self.last, next: &mut self.next }.splice(winner, list);
    }

    #[inline]
    fn last(&self, class: ClassId) -> Option<u32> {
        self.last.get(class.index()).copied().filter(|&last| last != END)
    }

    /// The list of a class.
    #[inline]
    pub fn of(&self, class: ClassId) -> impl Iterator<Item = u32> + '_ {
        let last = self.last(class);
        let after = move |&it: &u32| (Some(it) != last).then(|| self.next[it as usize]);
        std::iter::successors(last.map(|last| self.next[last as usize]), after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_winner_gets_the_list_of_the_loser_after_its_own() {
        let (mut rings, [a, b, later]) = (Rings::default(), [0, 1, 5].map(ClassId::at));
        let mut lists = rings.grow(2, 4);
        [(a, 0), (b, 1), (a, 2), (b, 3)].into_iter().for_each(|(class, it)| lists.push(class, it));
        rings.merge(b, a);
        assert_eq!((Vec::from_iter(rings.of(b)), rings.of(a).count()), (vec![1, 3, 0, 2], 0));
        rings.merge(later, b);
        assert_eq!(Vec::from_iter(rings.of(later)), [1, 3, 0, 2]);
    }
}

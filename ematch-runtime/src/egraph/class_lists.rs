//! A list for each class, such that two can be joined in constant time.

use std::hint::select_unpredictable;
use std::mem::replace;

use super::{Array, ClassId};

const END: u32 = u32::MAX;

/// Linked lists of dense numbers, each of which is in at most one.
#[derive(Clone, Debug, Default)]
pub struct ClassLists {
    /// The first and the last number of each class's list.
    ends: Array<[u32; 2]>,
    /// The number after each number. That after the last of a list means nothing.
    next: Array<u32>,
}

/// [`ClassLists`] that have room for more numbers.
pub struct Linker<'r> {
    ends: &'r mut [[u32; 2]],
    next: &'r mut [u32],
}

impl Linker<'_> {
    /// Appends a number that is in no list to that of a class.
    #[inline(always)]
    pub fn push(&mut self, class: ClassId, number: u32) {
        self.append(class, [number; 2]);
    }

    /// Appends a list to that of a class, which may be empty.
    #[inline(always)]
    fn append(&mut self, class: ClassId, [first, last]: [u32; 2]) {
        let ends = &mut self.ends[class.index()];
        let is_empty = ends[1] == END;
        self.next[select_unpredictable(is_empty, last, ends[1]) as usize] = first;
        *ends = [select_unpredictable(is_empty, first, ends[0]), last];
    }
}

impl ClassLists {
    /// Empties all lists, and keeps their memory.
    pub fn clear(&mut self) {
        self.ends.clear();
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
        self.ends.resize(classes, [END; 2]);
        self.next.resize(numbers, 0);
        Linker { ends: &mut self.ends, next: &mut self.next }
    }

    /// Hands the list of a class that lost a union to the winner.
    #[inline]
    pub fn merge(&mut self, winner: ClassId, loser: ClassId) {
        let Some(ends) = self.ends.get_mut(loser.index()).filter(|it| it[1] != END) else { return };
        let list = replace(ends, [END; 2]);
        if self.ends.len() <= winner.index() {
            self.ends.resize(winner.index() + 1, [END; 2]);
        }
        Linker { ends: &mut self.ends, next: &mut self.next }.append(winner, list);
    }

    /// Takes out of the list of a class the numbers that are not wanted.
    pub fn retain(&mut self, class: ClassId, mut is_wanted: impl FnMut(u32) -> bool) {
        let Some(ends) = self.ends.get_mut(class.index()) else { return };
        let [mut number, last] = replace(ends, [END; 2]);
        while number != END {
            let next = if number == last { END } else { self.next[number as usize] };
            if is_wanted(number) {
                Linker { ends: &mut self.ends, next: &mut self.next }.push(class, number);
            }
            number = next;
        }
    }

    /// The list of a class.
    #[inline]
    pub fn of(&self, class: ClassId) -> impl Iterator<Item = u32> + '_ {
        let [first, last] = self.ends.get(class.index()).copied().unwrap_or([END; 2]);
        let after = move |&it: &u32| (it != last).then(|| self.next[it as usize]);
        std::iter::successors((first != END).then_some(first), after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_winner_gets_the_list_of_the_loser_after_its_own() {
        let (mut all, [a, b, later]) = (ClassLists::default(), [0, 1, 5].map(ClassId::at));
        let mut lists = all.grow(2, 4);
        [(a, 0), (b, 1), (a, 2), (b, 3)].into_iter().for_each(|(class, it)| lists.push(class, it));
        all.merge(b, a);
        assert_eq!((Vec::from_iter(all.of(b)), all.of(a).count()), (vec![1, 3, 0, 2], 0));
        all.merge(later, b);
        assert_eq!(Vec::from_iter(all.of(later)), [1, 3, 0, 2]);
        all.retain(later, |it| it % 3 == 0);
        assert_eq!(Vec::from_iter(all.of(later)), [3, 0]);
    }
}

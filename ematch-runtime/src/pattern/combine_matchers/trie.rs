//! Lines of steps, merged so that a common prefix is stored once.

use std::hash::Hash;

use crate::hash::IndexSet;

/// A node of a [`Trie`]: one step, shared by all the lines that agree up to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Branch(pub usize);

impl Branch {
    /// Where every line starts. It has no step.
    pub const TOP: Self = Self(0);
}

/// A prefix tree of steps.
#[derive(Clone, Debug)]
pub struct Trie<Step> {
    /// The parent and the step of each branch but the top.
    steps: IndexSet<(Branch, Step)>,
    children: Vec<Vec<Branch>>,
}

impl<Step> Default for Trie<Step> {
    fn default() -> Self {
        Self { steps: IndexSet::default(), children: vec![Vec::new()] }
    }
}

impl<Step: Hash + Eq> Trie<Step> {
    /// Adds a line, and returns the branch of each of its steps.
    pub(super) fn add(&mut self, line: impl IntoIterator<Item = Step>) -> Vec<Branch> {
        let mut parent = Branch::TOP;
        let add = |step| {
            let (index, is_new) = self.steps.insert_full((parent, step));
            if is_new {
                self.children[parent.0].push(Branch(index + 1));
                self.children.push(Vec::new());
            }
            parent = Branch(index + 1);
            parent
        };
        line.into_iter().map(add).collect()
    }

    /// Sorts the steps that follow each branch. Those with equal keys keep their order.
    pub(in crate::pattern) fn sort_siblings_by<Key: Ord>(&mut self, key: impl Fn(&Step) -> Key) {
        for siblings in &mut self.children {
            siblings.sort_by_cached_key(|sibling| key(&self.steps[sibling.0 - 1].1));
        }
    }

    /// The steps that follow a branch. Unless they were sorted, in order of first appearance.
    pub fn below(&self, branch: Branch) -> impl DoubleEndedIterator<Item = (Branch, &Step)> {
        self.children[branch.0].iter().map(|&child| (child, &self.steps[child.0 - 1].1))
    }
}

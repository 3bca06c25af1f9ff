//! The members of each e-class, scope by scope. Each such group becomes at most one class op.

use std::ops::Range;

use crate::egraph::{ClassId, ScopeId, Scopes};
use crate::ir::{OpId, ValueId};

/// A value that a node stands for in one scope.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) class: ClassId,
    pub(super) scope: ScopeId,
    /// Where a class op of the input listed it. The others follow, oldest first.
    pub(super) rank: u32,
    pub(super) value: ValueId,
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) scope: ScopeId,
    members: Range<u32>,
    /// The group of the same class in the nearest scope around this one.
    pub(super) outer: Option<u32>,
    /// The class op, if it has one.
    pub(super) op: Option<OpId>,
}

pub(super) struct Groups<'a> {
    tree: &'a Scopes,
    members: Vec<Member>,
    /// In order of class and scope.
    pub(super) all: Vec<Group>,
    /// Where the groups of each class start.
    starts: Vec<u32>,
}

impl<'a> Groups<'a> {
    pub(super) fn new(unsorted: &[Member], class_bound: usize, tree: &'a Scopes) -> Self {
        let mut ends = vec![0; class_bound + 1];
        unsorted.iter().for_each(|member| ends[member.class.index() + 1] += 1);
        (1..ends.len()).for_each(|class| ends[class] += ends[class - 1]);
        let mut members = unsorted.to_vec();
        for member in unsorted {
            members[ends[member.class.index()] as usize] = *member;
            ends[member.class.index()] += 1;
        }

        let mut groups = Self { tree, members: Vec::new(), all: Vec::new(), starts: vec![0] };
        let mut start = 0;
        for &end in &ends[..class_bound] {
            let class = &mut members[start as usize..end as usize];
            class.sort_by_key(|member| (member.scope, member.rank));
            let mut previous = None;
            for group in class.chunk_by(|a, b| a.scope == b.scope) {
                let (scope, members) = (group[0].scope, start..start + group.len() as u32);
                start = members.end;
                let outer = groups.enclosing(previous, scope);
                previous = Some(groups.all.len() as u32);
                groups.all.push(Group { scope, members, outer, op: None });
            }
            groups.starts.push(groups.all.len() as u32);
        }
        Self { members, ..groups }
    }

    /// The first group from `group` outward whose scope encloses `scope`.
    fn enclosing(&self, group: Option<u32>, scope: ScopeId) -> Option<u32> {
        std::iter::successors(group, |&group| self.all[group as usize].outer)
            .find(|&group| self.tree.encloses(self.all[group as usize].scope, scope))
    }

    /// The innermost group of a canonical class that a scope can see.
    pub(super) fn seen_from(&self, class: ClassId, scope: ScopeId) -> usize {
        let (start, end) = (self.starts[class.index()], self.starts[class.index() + 1]);
        let before = self.all[start as usize..end as usize].partition_point(|it| it.scope <= scope);
        let last = (before as u32).checked_sub(1).map(|index| start + index);
        self.enclosing(last, scope).expect("a class has a member wherever it is used") as usize
    }

    pub(super) fn members(&self, group: usize) -> &[Member] {
        let Range { start, end } = self.all[group].members;
        &self.members[start as usize..end as usize]
    }
}

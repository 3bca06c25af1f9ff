//! Merging the classes of one block that list each other, or that share a member.

use std::collections::LinkedList;

use super::{is_unordered, replace_classes};
use crate::hash::{HashMap, HashSet, IndexMap, IndexSet};
use crate::ir::{BlockId, Module, OpId, Position, ValueId};
use crate::partition::Partition;
use crate::program::stored::{Class, set_operands};

/// Says whether any classes merged.
pub(super) fn merge_classes(module: &mut Module) -> bool {
    let classes = module.pre_order(module.root()).into_iter();
    let classes = classes.filter(|&op| Class::of(module, op).is_some());
    let blocks: IndexSet<BlockId> = classes.filter_map(|op| module[op].block()).collect();
    let mut survivors = IndexMap::default();
    for block in blocks {
        let order = (!is_unordered(module, block)).then(|| module.ops(block).zip(0..).collect());
        for group in groups(module, block) {
            if merge(module, &group, order.as_ref()) {
                let survivor = module[group[0]].results()[0];
                survivors.extend(group[1..].iter().map(|&op| (module[op].results()[0], survivor)));
            }
        }
    }
    replace_classes(module, &survivors)
}

/// The sets of two or more classes that are one e-class, each led by the class that survives.
fn groups(module: &Module, block: BlockId) -> Vec<Vec<OpId>> {
    let classes: Vec<_> = module.ops(block).filter_map(|op| Class::of(module, op)).collect();
    let mut sets = Sets {
        joined: Partition::default(),
        leader: classes.iter().map(|class| class.leader()).collect(),
        classes: classes.iter().map(|class| [class.op()].into()).collect(),
    };
    // The first class that defines or lists each value.
    let mut owner: HashMap<_, _> = classes.iter().map(|class| class.result()).zip(0..).collect();
    for (index, class) in classes.iter().enumerate() {
        for &member in class.members() {
            sets.absorb(*owner.entry(member).or_insert(index), index);
        }
    }
    sets.classes.into_iter().filter(|set| set.len() > 1).map(Vec::from_iter).collect()
}

/// Sets of classes, by their numbers. Lists join in constant time, in any order of unions.
struct Sets {
    joined: Partition<usize>,
    leader: Vec<Option<ValueId>>,
    classes: Vec<LinkedList<OpId>>,
}

impl Sets {
    /// Joins two sets, unless they have different leaders: a class has room for one.
    fn absorb(&mut self, survivor: usize, other: usize) {
        let (survivor, other) = (self.joined.find(survivor), self.joined.find(other));
        let (ours, theirs) = (self.leader[survivor], self.leader[other]);
        if survivor != other && ours.zip(theirs).is_none_or(|(ours, theirs)| ours == theirs) {
            self.joined.unite(survivor, other);
            self.leader[survivor] = ours.or(theirs);
            let mut absorbed = std::mem::take(&mut self.classes[other]);
            self.classes[survivor].append(&mut absorbed);
        }
    }
}

/// Gives the first class of a group the members of all, if there is a place where it may stand.
fn merge(module: &mut Module, group: &[OpId], order: Option<&HashMap<OpId, usize>>) -> bool {
    let classes = || group.iter().filter_map(|&op| Class::of(module, op));
    let own: HashSet<_> = classes().map(Class::result).collect();
    let members = classes().flat_map(Class::members).copied();
    let members: Vec<_> = members.filter(|member| !own.contains(member)).collect();
    let leader = classes().find_map(Class::leader).filter(|leader| !own.contains(leader));
    if members.is_empty() {
        return false;
    }
    if let Some(order) = order {
        // It must precede the uses of every class of the group, and follow every member.
        let first = *group.iter().min_by_key(|op| order[op]).expect("a group is not empty");
        let definitions = members.iter().chain(&leader).filter_map(|&it| module.defining_op(it));
        if definitions.filter_map(|op| order.get(&op)).any(|&place| place > order[&first]) {
            return false;
        }
        module.move_op(group[0], Position::Before(first));
    }
    set_operands(module, group[0], &members, leader);
    true
}

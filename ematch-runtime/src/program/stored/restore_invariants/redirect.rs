//! Moving the uses of members to their class, where that class is available.
//!
//! One walk in pre-order keeps, for each member, the outermost class that lists it and is
//! available at the current op. An inner class cannot merge with an outer one, as its members would
//! leave their scope: it takes the outer one as its leader.

use slotmap::SecondaryMap;

use super::{is_unordered, replace_classes};
use crate::hash::{IndexMap, IndexSet};
use crate::ir::{BlockId, Module, OpId, RegionId, ValueId};
use crate::program::stored::{Class, select, set_operands};

/// Says whether any class changed.
pub(super) fn redirect_uses(module: &mut Module) -> bool {
    let mut walk = Walk::default();
    let mut stack = vec![Step::Visit(module.root())];
    while let Some(step) = stack.pop() {
        match step {
            Step::Enter(region, index) => {
                let Some(&block) = module.blocks(region).get(index) else { continue };
                stack.extend([Step::Enter(region, index + 1), Step::Leave(walk.listed.len())]);
                stack.extend(module.first_op(block).map(Step::Visit));
                walk.enter(module, block);
            }
            Step::Visit(op) => {
                stack.extend(module[op].next().map(Step::Visit));
                stack.extend(module[op].regions().iter().map(|&region| Step::Enter(region, 0)));
                walk.visit(module, op);
            }
            Step::Leave(length) => {
                walk.listed.drain(length..).for_each(|member| _ = walk.class_of.remove(member));
            }
        }
    }
    replace_classes(module, &walk.emptied) || walk.changed_a_class
}

enum Step {
    /// The block with this number, and then the later ones.
    Enter(RegionId, usize),
    /// An op, and then the later ones of its block.
    Visit(OpId),
    /// The end of a block, before which this many members were listed.
    Leave(usize),
}

#[derive(Default)]
struct Walk {
    class_of: SecondaryMap<ValueId, ValueId>,
    /// The keys of `class_of`, oldest first.
    listed: Vec<ValueId>,
    /// The classes that had nothing to add to an outer one, and that outer one.
    emptied: IndexMap<ValueId, ValueId>,
    changed_a_class: bool,
}

impl Walk {
    fn enter(&mut self, module: &mut Module, block: BlockId) {
        if is_unordered(module, block) {
            for op in module.ops(block).collect::<Vec<_>>() {
                self.open_class(module, op);
            }
        }
    }

    fn visit(&mut self, module: &mut Module, op: OpId) {
        if Class::of(module, op).is_none() {
            module[op].operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
        } else if module[op].block().is_some_and(|block| !is_unordered(module, block)) {
            self.open_class(module, op);
        }
    }

    fn resolve(&self, value: ValueId) -> ValueId {
        let value = self.class_of.get(value).copied().unwrap_or(value);
        self.emptied.get(&value).copied().unwrap_or(value)
    }

    /// If an op is a class, tidies its members and makes it the one that their uses go to.
    fn open_class(&mut self, module: &mut Module, op: OpId) {
        let Some(class) = Class::of(module, op) else { return };
        let is_outer_class = |&value: &ValueId| {
            Class::defining(module, value)
                .is_some_and(|it| module[it.op()].block() != module[op].block())
        };
        let result = class.result();
        let mut members: IndexSet<_> = class.members().iter().map(|&it| self.resolve(it)).collect();
        let leader = class.leader().map(|leader| self.resolve(leader)).filter(|&it| it != result);
        let leader = leader.or_else(|| members.iter().copied().find(is_outer_class));
        members.retain(|&member| member != result && Some(member) != leader);
        if members.is_empty() {
            self.emptied.extend(leader.filter(is_outer_class).map(|leader| (result, leader)));
            return;
        }
        for &member in members.iter().filter(|&&it| Class::defining(module, it).is_none()) {
            self.class_of.insert(member, result);
            self.listed.push(member);
        }
        let members = Vec::from_iter(members);
        let same_members = members == class.members();
        if !same_members || leader != class.leader() {
            let selected = class.selected().filter(|_| same_members);
            self.changed_a_class = true;
            set_operands(module, op, &members, leader);
            select(module, op, selected.and_then(|index| index.try_into().ok()));
        }
    }
}

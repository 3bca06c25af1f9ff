//! Shrinks a program on which a test fails.

use std::collections::HashSet;

use ematch::Module;
use ematch_runtime::ir::{Effects, OpId, ValueId};

/// A small program for which `fails` is still true.
pub fn reduce(mut module: Module, mut fails: impl FnMut(&Module) -> bool) -> Module {
    let size = |module: &Module| module.pre_order(module.root()).len();
    let mut count = size(&module) / 8 + 1;
    loop {
        let (before, ops) = (size(&module), module.pre_order(module.root()));
        for chunk in ops[1..].rchunks(count) {
            let mut smaller = module.clone();
            chunk.iter().rev().for_each(|&op| _ = bypass(&mut smaller, op));
            remove_unused(&mut smaller);
            if size(&smaller) < size(&module) && smaller.verify().is_ok() && fails(&smaller) {
                module = smaller;
            }
        }
        if count == 1 && size(&module) == before {
            return module;
        }
        count = count.div_ceil(3);
    }
}

/// Erases an op, if each of its results has a stand-in: an operand, or some earlier value.
fn bypass(module: &mut Module, id: OpId) -> Option<()> {
    let op = module.contains(id).then(|| &module[id])?;
    op.next().filter(|_| op.attribute("sym_name").is_none())?;
    let around = std::iter::successors(Some(id), |&it| module.parent(it));
    let arguments = around.filter_map(|it| module[it].block()).flat_map(|it| module.arguments(it));
    let earlier = module.ops(op.block()?).take_while(|&it| it != id);
    let earlier = earlier.flat_map(|it| module[it].results());
    let candidates: Vec<ValueId> =
        op.operands.iter().chain(arguments).chain(earlier).copied().collect();
    let stand_in = |&result: &ValueId| {
        Some((
            result,
            *candidates.iter().find(|&&it| module.type_of(it) == module.type_of(result))?,
        ))
    };
    let pairs: Vec<_> = op.results().iter().map(stand_in).collect::<Option<_>>()?;
    for user in module.pre_order(module.root()) {
        for operand in &mut module[user].operands {
            *operand = pairs.iter().find(|it| it.0 == *operand).map_or(*operand, |it| it.1);
        }
    }
    module.erase(id);
    Some(())
}

fn remove_unused(module: &mut Module) {
    loop {
        let ops = module.pre_order(module.root());
        let used: HashSet<_> = ops.iter().flat_map(|&it| module[it].operands.clone()).collect();
        let is_unused = |&op: &OpId| {
            module[op].regions().is_empty()
                && !module[op].results().iter().any(|it| used.contains(it))
                && module.effects(op) == Effects::Pure
        };
        let unused: Vec<_> = ops.into_iter().filter(is_unused).collect();
        if unused.is_empty() {
            return;
        }
        unused.into_iter().for_each(|op| module.erase(op));
    }
}

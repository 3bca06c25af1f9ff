//! Merging equal constants, and moving them to the top of their function.

use super::editor::{Editor, is_opaque};
use crate::hash::{HashMap, HashSet};
use crate::ir::{BlockId, Dictionary, Error, Module, Name, OpId, Position, Trait, Type};

/// The constants that one walk has met.
#[derive(Default)]
pub(super) struct HoistedConstants {
    first: HashMap<(BlockId, Name, Dictionary, Type), OpId>,
    kept: HashSet<OpId>,
}

impl HoistedConstants {
    /// Replaces a constant by an equal one met before, or else hoists it. Says whether `op` is gone.
    pub(super) fn merge(&mut self, editor: &mut Editor<'_>, op: OpId) -> Result<bool, Error> {
        let module = &mut *editor.module;
        if !is_constant(module, op) {
            return Ok(false);
        }
        let (home, it) = (home(module, op), &module[op]);
        let ty = module.type_of(it.results()[0]).clone();
        let key = (home, it.name.clone(), it.properties.clone(), ty);
        let first = *self.first.entry(key).or_insert(op);
        if first != op {
            let value = module[first].results()[0];
            editor.replace(op, &[value])?;
            editor.sweep();
            return Ok(true);
        }
        let follows_constants = it.previous().is_none_or(|previous| self.kept.contains(&previous));
        if it.block() != Some(home) || !follows_constants {
            module.move_op(op, Position::Start(home));
        }
        self.kept.insert(op);
        Ok(false)
    }
}

/// Whether an op is a constant, and has the shape of one: rules can create ops that do not verify.
pub(super) fn is_constant(module: &Module, id: OpId) -> bool {
    let op = &module[id];
    op.operands.is_empty()
        && op.results().len() == 1
        && module.dialects().has_trait(&op.name, Trait::Constant)
        && !is_opaque(module, id)
}

/// The entry block of the nearest region around an op that may be isolated.
fn home(module: &Module, mut op: OpId) -> BlockId {
    let dialects = module.dialects();
    loop {
        let region = module.region_of(module[op].block().expect("an op to rewrite is in a block"));
        op = module.owner(region).expect("a region to rewrite belongs to an op");
        let name = &module[op].name;
        if dialects.op(name).is_none() || dialects.has_trait(name, Trait::Isolated) {
            return module.blocks(region)[0];
        }
    }
}

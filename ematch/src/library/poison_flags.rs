//! The flags of integer ops, in any dialect.

use ematch_runtime::arith::Flags;
use ematch_runtime::program::refine::BlockOp;

/// The flags of an op that make it poison on some inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PoisonFlags {
    pub(super) nsw: bool,
    pub(super) nuw: bool,
    pub(super) exact: bool,
    pub(super) disjoint: bool,
    pub(super) nneg: bool,
}

impl PoisonFlags {
    pub(super) fn of(op: &BlockOp) -> Self {
        let Flags { overflow, exact, .. } = op.flags;
        let has = |name| op.written_properties.get(name).is_some();
        Self {
            nsw: overflow.nsw,
            nuw: overflow.nuw,
            exact,
            disjoint: op.name == "arith.ori" && has("isDisjoint"),
            nneg: op.name == "arith.extui" && has("nonNeg"),
        }
    }
}

//! The `pdl_interp` dialect as typed functions of blocks.
//!
//! The blocks of a function, those in loop bodies included, are one flat list. Every use of a
//! variable is dominated by a definition, and a branch stays within its loop body. Branches may
//! form any graph, but no cycle: only a loop repeats, so every function ends.

use crate::ir::{Name, Span};

use super::{Instruction, Spanned, Success, Switch, Test, Var, Vars};

/// The symbol of the function that matches.
pub const MATCHER: &str = "matcher";
/// The symbol of the module that holds the rewriters.
pub const REWRITERS: &str = "rewriters";

/// A matcher, and the rewriters that it records matches for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// `@matcher`. Its one argument is the root.
    pub matcher: Function,
    /// The functions of `@rewriters`, by [`RewriterId`](super::RewriterId).
    pub rewriters: Vec<Function>,
}

/// A `pdl_interp.func`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The symbol.
    pub name: Name,
    /// The kinds of its variables.
    pub vars: Vars,
    /// The variables that hold its arguments.
    pub arguments: Vec<Var>,
    /// The blocks, by [`BlockId`]. Those of one region are in the order in which they are printed.
    pub blocks: Vec<Block>,
    /// Where it was written.
    pub span: Span,
}

/// A block's place in [`Function::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    /// The block at which a function starts.
    pub const ENTRY: Self = Self(0);

    /// The place, as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Instructions that run in order, and where to go then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The block that ends in the innermost [`Terminator::ForEach`] whose body holds this block.
    pub enclosing_loop: Option<BlockId>,
    /// The instructions.
    pub instructions: Vec<Spanned<Instruction>>,
    /// Where to go then.
    pub terminator: Spanned<Terminator>,
}

/// The end of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Terminator {
    /// Goes to a block.
    Branch(BlockId),
    /// Goes one of two ways.
    Test {
        /// The condition.
        test: Test,
        /// Where to go if it holds.
        on_true: BlockId,
        /// Where to go if not.
        on_false: BlockId,
    },
    /// Goes to the block of the first equal case, or else to the default block.
    Switch(Switch<BlockId>, BlockId),
    /// Runs a body once per element of a range.
    ForEach {
        /// The loop's variable.
        element: Var,
        /// The range.
        range: Var,
        /// The first block of the body.
        body: BlockId,
        /// Where to go when the range is used up.
        exit: BlockId,
    },
    /// Starts the next iteration of the enclosing loop.
    Continue,
    /// Records a match, and goes to a block. Only a matcher has it.
    RecordMatch(Box<Match>, BlockId),
    /// Ends the function, also from inside a loop.
    Finalize,
}

/// What `pdl_interp.record_match` records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// The rewriter, its inputs and the benefit.
    pub success: Success,
    /// The ops whose locations a created op fuses.
    pub locations: Vec<Var>,
    /// The root's name, if known. It filters nothing.
    pub root_name: Option<Name>,
    /// The names of the ops that the rewriter creates. It filters nothing.
    pub generated_ops: Vec<Name>,
}

impl Terminator {
    /// The blocks of the same region that may come next. A loop's body is not among them.
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Self::Branch(next) | Self::RecordMatch(_, next) | Self::ForEach { exit: next, .. } => {
                vec![*next]
            }
            Self::Test { on_true, on_false, .. } => vec![*on_true, *on_false],
            Self::Switch(switch, default) => {
                [*default].into_iter().chain(switch.cases.iter().map(|case| case.1)).collect()
            }
            Self::Continue | Self::Finalize => Vec::new(),
        }
    }
}

impl std::ops::Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

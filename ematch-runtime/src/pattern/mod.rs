//! The pattern compiler: three typed trees, and the stages between them.
//!
//! [`pdl`] is what an author writes, [`matcher`] is the `match` dialect, and [`pdl_interp`] is a
//! control-flow graph. [`pipeline`] calls the stages in order. MLIR ops are met only in [`read`].

mod dataflow;
mod instruction;
mod lift;
pub mod matcher;
pub mod pdl;
pub mod pdl_interp;
pub mod pipeline;
pub mod read;
mod vars;

pub use dataflow::Operands;
pub use instruction::{
    Call, Case, Count, Foreign, Instruction, NewOperation, Query, Question, RewriterId, Spanned,
    Success, Switch, Test,
};
pub use lift::lift;
pub use vars::{Kind, Var, Vars};

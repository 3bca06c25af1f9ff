//! From typed trees to ops. Each writer gives an op that stands in no block yet.

mod instruction;
mod matcher;
mod op;
mod pdl;
mod pdl_interp;

use crate::ir::{Attribute, Module, NewOp, OpId, Position, Span};

use super::pdl_interp::REWRITERS;

pub use matcher::{matcher, rewriter};
pub use pdl::{pattern, pdl_text};
pub use pdl_interp::function;

/// `module @rewriters`, holding these ops.
pub fn rewriters_module(module: &mut Module, rewriters: Vec<OpId>, span: Span) -> OpId {
    let region = module.create_region();
    let body = module.append_block(region);
    rewriters.into_iter().for_each(|rewriter| module.move_op(rewriter, Position::End(body)));
    let properties = [("sym_name", Attribute::string(REWRITERS))].into_iter().collect();
    let new = NewOp::new("builtin.module", span);
    module.create_op(NewOp { properties, regions: vec![region], ..new })
}

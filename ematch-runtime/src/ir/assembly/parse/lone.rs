//! Reading one op in custom syntax, whose operands and successors are defined nowhere.

use super::Parser;
use crate::ir::text::Reader;
use crate::ir::{Attribute, Module, OpId, Type};

/// An op that was read alone.
pub(in crate::ir::assembly) struct LoneOp<'a> {
    pub module: Module,
    pub op: OpId,
    values: super::ValueNames<'a>,
    labels: super::Labels<'a>,
}

/// Reads a text that is one op without its results' names, in the dialects of a module.
pub(in crate::ir::assembly) fn lone_op<'a>(
    text: &'a str,
    aliases: &'a [(String, Attribute)],
    like: &'a Module,
) -> Option<LoneOp<'a>> {
    let mut reader = Reader::new(text);
    aliases.iter().for_each(|(name, value)| reader.define_alias(name, value.clone()));
    let mut parser = Parser::new(reader, like.source(), like.dialects(), text.len());
    let body = parser.body();
    let op = parser.custom_op(body).ok().filter(|_| parser.reader.at_end())?;
    let Parser { module, values, labels, .. } = parser;
    Some(LoneOp { module, op, values, labels })
}

impl LoneOp<'_> {
    /// Each operand, in order, as `%name#index` and its type.
    pub fn operands(&self) -> impl Iterator<Item = (String, Type)> {
        self.values
            .undefined_operands(self.op)
            .into_iter()
            .map(|(operand, ty)| (format!("%{}#{}", operand.name, operand.index), ty.clone()))
    }

    /// The text of each successor, in order.
    pub fn successors(&self) -> impl Iterator<Item = String> {
        let (blocks, names) = (self.module[self.op].successors().iter(), self.labels.names());
        blocks.filter_map(move |block| Some(format!("^{}", names.get(block)?)))
    }
}

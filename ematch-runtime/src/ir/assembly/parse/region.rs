//! Reading regions and blocks.

use super::Parser;
use crate::hash::{HashMap, IndexMap};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, BlockId, Diagnostic, RegionId, Span, Type};

/// An argument of a block: `%name: type loc(…)`.
pub(in crate::ir::assembly) struct Argument<'a> {
    pub name: &'a str,
    pub span: Span,
    pub ty: Type,
    pub location: Option<Attribute>,
}

/// The blocks that a region names.
#[derive(Default)]
pub(super) struct Labels<'a> {
    pub region: RegionId,
    /// Each block, and where it was first used if it has no definition yet.
    blocks: IndexMap<&'a str, (BlockId, Option<Span>)>,
}

impl Labels<'_> {
    /// The name of each block.
    pub fn names(&self) -> HashMap<BlockId, &str> {
        self.blocks.iter().map(|(&name, &(block, _))| (block, name)).collect()
    }

    pub fn check_defined(&self) -> Parsed<()> {
        let undefined = self.blocks.iter().find_map(|(name, block)| Some((name, block.1?)));
        undefined.map_or(Ok(()), |(name, span)| {
            Err(Diagnostic::error(span, format!("reference to an undefined block '^{name}'")))
        })
    }
}

impl<'a> Parser<'a> {
    /// Reads `{ … }`. `arguments` are those of the entry block, if the op's own syntax names them.
    pub(super) fn region(
        &mut self,
        arguments: Vec<Argument<'a>>,
        isolated: bool,
    ) -> Parsed<RegionId> {
        let (start, waiting) = (self.reader.offset(), self.values.waiting());
        self.reader.enter()?;
        self.reader.expect_in("{", "to begin a region")?;
        let (region, scope) = (self.module.create_region(), self.values.enter());
        let outer = std::mem::replace(&mut self.labels, Labels { region, ..Labels::default() });
        let mut blocks = Vec::new();
        if !arguments.is_empty() || !(self.reader.at("^") || self.reader.at("}")) {
            blocks.push(self.unnamed_entry(arguments)?);
        }
        while !self.reader.eat("}") {
            match blocks.last() {
                Some(&block) if !self.reader.at("^") => self.op(block)?,
                _ => blocks.push(self.label()?),
            }
        }
        std::mem::replace(&mut self.labels, outer).check_defined()?;
        if isolated && self.values.waiting() > waiting {
            self.values.check_defined(start)?;
        }
        self.module.reorder_blocks(region, blocks);
        self.values.leave(scope);
        self.reader.leave();
        Ok(region)
    }

    fn unnamed_entry(&mut self, arguments: Vec<Argument<'a>>) -> Parsed<BlockId> {
        if self.reader.at("^") {
            return Err(self.reader.error("invalid block name in region with named arguments"));
        }
        let block = self.module.append_block(self.labels.region);
        arguments.into_iter().try_for_each(|argument| self.add_argument(block, argument))?;
        Ok(block)
    }

    /// Reads `^name(arguments):`.
    fn label(&mut self) -> Parsed<BlockId> {
        let (span, name) = (self.reader.span(), self.reader.parse_block_name()?);
        let (block, first_use) = self.block_named(name, span);
        let block = *block;
        if first_use.take().is_none() {
            return Err(Diagnostic::error(span, format!("redefinition of block '^{name}'")));
        }
        if self.reader.at("(") {
            for argument in self.list("(", ")", Self::argument)? {
                self.add_argument(block, argument)?;
            }
        }
        self.reader.expect_in(":", "after block name")?;
        Ok(block)
    }

    pub(super) fn successor(&mut self) -> Parsed<BlockId> {
        let (span, name) = (self.reader.span(), self.reader.parse_block_name()?);
        Ok(self.block_named(name, span).0)
    }

    fn block_named(&mut self, name: &'a str, span: Span) -> &mut (BlockId, Option<Span>) {
        let Labels { region, blocks } = &mut self.labels;
        blocks.entry(name).or_insert_with(|| (self.module.append_block(*region), Some(span)))
    }

    pub(super) fn argument(&mut self) -> Parsed<Argument<'a>> {
        let (span, name) = (self.reader.span(), self.reader.parse_value_name()?);
        self.reader.expect_in(":", "and type for SSA operand")?;
        Ok(Argument {
            name,
            span,
            ty: self.ty()?,
            location: self.reader.parse_optional_location()?,
        })
    }

    fn add_argument(&mut self, block: BlockId, argument: Argument<'a>) -> Parsed<()> {
        let value = self.module.add_argument_at(block, argument.ty, argument.span);
        if let Some(location) = argument.location {
            self.module.set_argument_location(value, location);
        }
        self.values.define(&mut self.module, argument.name, argument.span, value, 1)
    }

    /// Reads `open item, … close`, which may be empty.
    pub(super) fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.continues_list(open, close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads the punctuation before an item of a list, or else the end of the list.
    pub(super) fn continues_list(
        &mut self,
        open: &str,
        close: &str,
        is_first: bool,
    ) -> Parsed<bool> {
        if is_first {
            self.reader.expect(open)?;
        }
        if self.reader.eat(close) {
            return Ok(false);
        }
        if !is_first && !self.reader.eat(",") {
            return Err(self.reader.expected(&format!("',' or '{close}'")));
        }
        Ok(true)
    }
}

//! Reading the clause `work`, which says how an op's work grows with its shapes.

use super::Loader;
use crate::ir::dialect::SlotKind;
use crate::ir::dialect::work::{Axes, Extent, WorkRule};
use crate::ir::text::Parsed;
use crate::ir::{Diagnostic, OpDescription, shapes};

impl Loader<'_> {
    /// Reads `none`, `elements`, `elements(result)`, `loops(…)` or `contraction(…)`.
    pub(super) fn work(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let kinds = ["none", "elements", "loops", "contraction"];
        let kind = self.choose("kind of work", kinds.into_iter().map(|kind| (kind, kind)))?;
        let extent = match kind {
            "none" => Extent::One,
            "elements" if !self.reader.at("(") => Extent::Largest,
            "elements" => self.parenthesized(|this| {
                let (span, name) = this.word("a group of operands or results")?;
                let unknown =
                    || Diagnostic::error(span, format!("'{name}' is no operand or result"));
                op.value_slot(name).map(Extent::Group).ok_or_else(unknown)
            })?,
            _ => self.parenthesized(|this| this.loop_nest(op))?,
        };
        op.facts.work = Some(WorkRule { extent, is_contraction: kind == "contraction" });
        Ok(())
    }

    /// Reads `indexing_maps`, `%1, [0, 1]`, `%0, axes` or `%0, numbers.summed`.
    fn loop_nest(&mut self, op: &OpDescription) -> Parsed<Extent> {
        if !self.reader.at("%") {
            let maps = self.part(op, SlotKind::Property)?;
            return Ok(Extent::Maps(op.properties[maps].name.clone()));
        }
        let (span, name) = (self.reader.span(), self.reader.parse_value_name()?);
        let exists = |&number: &usize| op.operand_count().1.is_none_or(|most| number < most);
        let Some(operand) = name.trim_start_matches('%').parse().ok().filter(exists) else {
            return Err(Diagnostic::error(span, "expected the number of an operand, such as %0"));
        };
        self.reader.expect(",")?;
        let span = self.reader.span();
        let axes = if self.reader.at("[") {
            let axes = shapes::list(&self.reader.parse_attribute(None)?);
            let axes = axes.filter(|axes| axes.iter().all(|&axis| axis >= 0));
            Axes::Listed(axes.ok_or_else(|| Diagnostic::error(span, "expected a list of axes"))?)
        } else {
            let (_, path) = self.word("a list of axes, or the property that holds one")?;
            let (name, field) = path.split_once('.').map_or((path, None), |it| (it.0, Some(it.1)));
            if op.property(name).is_none() {
                return Err(Diagnostic::error(span, format!("'{name}' is no property")));
            }
            Axes::Property(name.into(), field.map(Into::into))
        };
        Ok(Extent::Window(operand, axes))
    }
}

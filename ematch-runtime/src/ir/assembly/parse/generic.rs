//! Reading the generic form: `"name"(operands)[successors] <{…}> (regions) {…} : type`.

use super::{Operands, Parser, ValueUse};
use crate::ir::text::Parsed;
use crate::ir::{BlockId, Diagnostic, NewOp, OpDescription, OpId, Span, Trait, TypeKind};

impl<'a> Parser<'a> {
    pub(super) fn generic_op(&mut self, block: BlockId) -> Parsed<OpId> {
        let (span, name) = (self.reader.span(), self.reader.parse_string()?);
        let description = self.dialects.op(&name);
        let mut new = match description {
            Some(description) => NewOp::new(description.name.clone(), span),
            None => self.unregistered(&name, span)?,
        };
        let operands = self.before_regions(&mut new)?;
        if self.reader.at("(") {
            let isolated = description.is_some_and(|it| it.has_trait(Trait::Isolated));
            new.regions = self.list("(", ")", |this| this.region(Vec::new(), isolated))?;
        }
        self.after_regions(block, new, description, &operands)
    }

    fn unregistered(&mut self, name: &str, span: Span) -> Parsed<NewOp> {
        if name.is_empty() || name.contains('\0') {
            return Err(Diagnostic::error(span, "an operation name is not empty, and has no null"));
        }
        Ok(NewOp::new(self.reader.name(name), span))
    }

    fn before_regions(&mut self, new: &mut NewOp) -> Parsed<Vec<ValueUse<'a>>> {
        if !self.reader.at("(") {
            return Err(self.reader.expected("'(' to start operand list"));
        }
        let operands = self.list("(", ")", Self::operand)?;
        if self.reader.at("[") {
            new.successors = self.list("[", "]", Self::successor)?;
        }
        if self.reader.eat("<") {
            if !self.reader.at("{") {
                return Err(self.reader.expected("'{' to start the properties"));
            }
            new.properties = self.reader.parse_dictionary()?;
            self.reader.expect_in(">", "to close properties")?;
        }
        Ok(operands)
    }

    fn after_regions(
        &mut self,
        block: BlockId,
        mut new: NewOp,
        description: Option<&OpDescription>,
        operands: &[ValueUse<'a>],
    ) -> Parsed<OpId> {
        new.attributes = self.reader.parse_optional_dictionary()?;
        self.reader.expect_in(":", "followed by operation type")?;
        let (span, ty) = (self.reader.span(), self.ty()?);
        let TypeKind::Function(inputs, results) = ty.kind() else {
            return Err(Diagnostic::error(span, "expected function type"));
        };
        if inputs.len() != operands.len() {
            let (wanted, found) = (operands.len(), inputs.len());
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("expected {wanted} operand type{plural} but had {found}");
            return Err(Diagnostic::error(span, message));
        }
        new.result_types = results.iter().cloned().collect();
        self.settle_generic(description, &mut new, operands.len())?;
        let operands: Operands<'a> = operands.iter().copied().zip(inputs.iter().cloned()).collect();
        self.create(block, new, &operands)
    }
}

//! Checking an op that stands in no program, such as one that a rule is about to create.

use std::sync::LazyLock;

use super::{Symbols, Verdict, structure};
use crate::ir::dialect::SlotKind;
use crate::ir::dialect::view::OpView;
use crate::ir::{
    AttributeKind, Body, Dialects, Dictionary, Module, NewOp, OpDescription, OpId, Source, Span,
    Trait, Type,
};

#[doc(hidden)]
impl Dialects {
    /// Verifies an op against its description, if it has one. Its only regions are those of its
    /// body. What depends on the op's place, such as its parent or a symbol that it refers to, is not checked.
    ///
    /// # Errors
    /// With the verifier's message.
    pub fn check_op(
        &self,
        name: &str,
        operands: &[Type],
        results: &[Type],
        properties: &Dictionary,
    ) -> Result<(), String> {
        let captures = Body::among(properties).map_or(&[][..], Body::captures);
        if !operands.ends_with(captures) {
            return Err("its last operands lack the types of what its body captures".into());
        }
        let op = self.op(name);
        if Body::among(properties).is_some_and(Body::yields)
            && op.is_none_or(|it| it.implicit_terminator.is_none())
        {
            return Err("no description names the op that ends its body".into());
        }
        let Some(op) = op else { return Ok(()) };
        // An op of a language is valid by its counts and properties, which takes no module to see.
        let fits = |kind, count| op.ranges(kind, count, properties).is_ok();
        if op.admits_any_types()
            && Body::among(properties).is_none()
            && fits(SlotKind::Operand, operands.len())
            && fits(SlotKind::Result, results.len())
            && op.check_properties(properties).is_ok()
        {
            return Ok(());
        }
        self.check_alone(op, operands, results, Some(properties)).map_err(|fault| fault.message)
    }

    /// Whether an op is described, and admits these types whatever its properties are.
    pub fn admits_types(&self, name: &str, operands: &[Type], results: &[Type]) -> bool {
        self.op(name).is_some_and(|op| self.check_alone(op, operands, results, None).is_ok())
    }

    fn check_alone(
        &self,
        description: &OpDescription,
        operands: &[Type],
        results: &[Type],
        properties: Option<&Dictionary>,
    ) -> Verdict {
        static NO_SOURCE: LazyLock<Source> = LazyLock::new(|| Source::new("", ""));
        let mut module = Module::empty(self.clone(), NO_SOURCE.clone());
        let block = module.body(module.root()).expect("an empty module has a block");
        let op = NewOp {
            operands: operands.iter().map(|ty| module.add_argument(block, ty.clone())).collect(),
            result_types: results.into(),
            properties: properties.cloned().unwrap_or_default(),
            ..NewOp::new(description.name.clone(), Span::at(0))
        };
        let op = module.create_op(op);
        if properties.is_some() {
            module.build_regions(op);
        }
        let is_written = properties.and_then(Body::among).is_some();
        check_in_place(&module, op, description, properties.is_some())?;
        // A written body may name any op, with any types.
        module.children(op).filter(|_| is_written).try_for_each(|inner| {
            let description = self.op(&module[inner].name);
            description
                .filter(|it| !it.needs_parent() && !it.has_trait(Trait::Terminator))
                .map_or(Ok(()), |it| check_in_place(&module, inner, it, true))
        })
    }
}

/// Checks an op's types, its properties if it `has_properties`, and what `verify` clauses name.
fn check_in_place(
    module: &Module,
    op: OpId,
    description: &OpDescription,
    has_properties: bool,
) -> Verdict {
    let view = OpView::new(module, op, description)?;
    if has_properties {
        view.check_properties()?;
    }
    structure::types(&view)?;
    if view.op.properties.iter().any(|(_, value)| matches!(value.kind(), AttributeKind::Symbol(_)))
    {
        return Ok(());
    }
    let symbols = Symbols::new(module, &[])?;
    description.checks.iter().try_for_each(|check| (check.run)(&view, &symbols))
}

//! Attributes, on both sides of a rule.

use ematch_runtime::ir::{self, Name, Property, PropertyKind};
use ematch_runtime::pattern::pdl::Statement;
use ematch_runtime::pattern::{Kind, Spelt, Var};
use proc_macro2::{Ident, Span};

use super::Lowering;
use super::slot::{AttrSlot, plain_number};
use super::types::TypeOrigin;
use super::variables::{Attribute, Meaning, Op};
use crate::ast::{self, AttributeShape, AttributeTerm, OpTerm};
use crate::errors::bail;
use crate::language;
use crate::natives::{Computation, FnStep};
use crate::vocabulary::KnownOp;

/// Named attributes, as a `pdl.operation` lists them.
type Named = Vec<(Name, Var)>;

/// The term of a body that a rule writes out, as in `body = "add(%0, %1)"`.
pub(super) fn body_term(written: &AttributeTerm) -> syn::Result<Option<String>> {
    let AttributeShape::String(term) = &written.shape else { return Ok(None) };
    match ir::Body::check_term(term) {
        Ok(()) => Ok(Some(term.clone())),
        Err(error) => bail!(written.span, "this is no term for a body: {}", error.message()),
    }
}

impl Lowering<'_, '_> {
    /// The attributes that a matched op must have, and the names of those that it must lack.
    pub(super) fn match_attributes(
        &mut self,
        term: &OpTerm,
        known: Option<&KnownOp<'_>>,
        op: &Op,
        span: Span,
    ) -> syn::Result<(Named, Vec<Name>)> {
        let (mut named, mut lacked) = (Named::new(), Vec::new());
        for (name, written) in &term.attributes {
            let slot = AttrSlot::new(known, name)?;
            if slot.is_absent(written) {
                lacked.push(name.value().into());
            } else if known.is_some_and(|it| it.is_body(&name.value()))
                && let Some(term) = body_term(written)?
            {
                let attribute = self.tested_attribute(Spelt::Computes(&term), written.span);
                named.push((name.value().into(), attribute.var));
                if let Some(name) = &written.name {
                    self.variables.bind(name, Meaning::Attribute(attribute))?;
                }
            } else if let Some(attribute) = self.match_attribute(written, slot, known)? {
                let is_atom = known.is_some_and(|known| known.is_atom);
                if let ([result], true) = (&op.types[..], slot.of_constant || is_atom) {
                    self.variables.set_holder(attribute.var, op);
                    if slot.of_constant && self.has_matched_type(&attribute) {
                        self.tie(*result, attribute.ty, span)?;
                    }
                }
                named.push((name.value().into(), attribute.var));
            }
        }
        let description = known.and_then(|it| it.description).filter(|_| term.any_flags.is_none());
        for property in description.map_or(&[][..], |it| &it.properties) {
            let is_flag = matches!(property.kind, PropertyKind::Unit | PropertyKind::Enum(_));
            if term.attributes.iter().any(|(name, _)| property.name == name.value().as_str()) {
                continue;
            } else if let Some(default) = &property.default {
                named
                    .push((property.name.clone(), self.fixed_attribute(default.clone(), span).var));
            } else if property.optional && is_flag {
                lacked.push(property.name.clone());
            }
        }
        Ok((named, lacked))
    }

    fn has_matched_type(&self, attribute: &Attribute) -> bool {
        matches!(self.types.origin(attribute.ty), Some(TypeOrigin::Matched))
    }

    /// The attribute that a term matches, or `None` for a wildcard that needs no test at all.
    fn match_attribute(
        &mut self,
        term: &AttributeTerm,
        slot: AttrSlot<'_>,
        op: Option<&KnownOp<'_>>,
    ) -> syn::Result<Option<Attribute>> {
        let (span, term) = (term.span, &self.match_custom_literal(term, slot));
        let attribute = match (slot.fixed(term)?, &term.shape) {
            (Some(fixed), _) => self.admitted_attribute(fixed, slot, span)?,
            (_, AttributeShape::Wildcard) if term.name.is_none() && slot.property.is_some() => {
                return Ok(None);
            }
            (_, AttributeShape::Word(name)) => self.match_word(name, slot)?,
            (_, AttributeShape::Typed(name, ty)) => {
                let attribute = Attribute {
                    rust_type: Some(ty.clone()),
                    is_tested: true,
                    payload: slot.payload,
                    ..self.any_attribute(span)
                };
                self.variables.bind(name, Meaning::Attribute(attribute.clone()))?;
                attribute
            }
            (_, AttributeShape::Number(number)) => self.tested_attribute(Spelt::Is(*number), span),
            (_, AttributeShape::Flags { cases, .. }) => {
                let (flags, _) = slot.flags(cases, span)?;
                let (op, property) = op.zip(slot.property).expect("flags have a description");
                self.tested_attribute(Spelt::Has(&op.name, &property.name, flags), span)
            }
            (_, AttributeShape::Computed(_)) => {
                bail!(span, "a computed attribute cannot be matched; bind it, and use a guard")
            }
            _ => self.any_attribute(span),
        };
        if let Some(name) = &term.name {
            self.variables.bind(name, Meaning::Attribute(attribute.clone()))?;
        }
        Ok(Some(attribute))
    }

    fn match_word(&mut self, name: &Ident, slot: AttrSlot<'_>) -> syn::Result<Attribute> {
        match self.variables.mention(name) {
            Some(Meaning::Attribute(attribute)) => slot.admit(name, attribute),
            Some(other) => Err(other.mismatch(name, ast::Kind::Attribute)),
            None => {
                let rust_type = slot.payload.and_then(language::rust_type).map(Box::new);
                let attribute = Attribute {
                    rust_type,
                    payload: slot.payload,
                    ..self.any_attribute(name.span())
                };
                let variable = self.variables.bind(name, Meaning::Attribute(attribute.clone()))?;
                if slot.property.is_some_and(|property| *name != property.name.as_str()) {
                    variable.hint = slot.case_help(&name.to_string());
                }
                Ok(attribute)
            }
        }
    }

    pub(super) fn any_attribute(&mut self, span: Span) -> Attribute {
        let (var, ty) = (self.var(Kind::Attribute), self.sourced_type(TypeOrigin::Matched));
        self.push(span, Statement::Attribute(var, Some(ty)));
        Attribute::new(var, ty)
    }

    /// Matches any attribute for which a built-in constraint holds.
    fn tested_attribute(&mut self, native: Spelt<'_>, span: Span) -> Attribute {
        let attribute = self.any_attribute(span);
        self.constrain(native, vec![attribute.var], None, span);
        attribute
    }

    /// The right side of `let a: Attribute = …;`.
    pub(super) fn fixed_attribute_term(&mut self, term: &AttributeTerm) -> syn::Result<Attribute> {
        match AttrSlot::default().fixed(term)? {
            Some(fixed) => Ok(self.fixed_attribute(fixed, term.span)),
            None => {
                bail!(term.span, "expected a whole attribute: `1 : i32`, a string or `attr(\"…\")`")
            }
        }
    }

    /// A fixed attribute, unless no valid op has it there: the rule would never match, or would
    /// create an op that does not verify.
    fn admitted_attribute(
        &mut self,
        value: ir::Attribute,
        slot: AttrSlot<'_>,
        span: Span,
    ) -> syn::Result<Attribute> {
        let value = self.vocabulary.dialects.normalize(&value).unwrap_or(value);
        match slot.property.filter(|property| !property.kind.admits(&value)) {
            Some(Property { name, kind, .. }) => {
                bail!(span, "`{name}` cannot be `{value}`; expected {kind}")
            }
            None => Ok(self.fixed_attribute(value, span)),
        }
    }

    fn fixed_attribute(&mut self, value: ir::Attribute, span: Span) -> Attribute {
        let value = self.vocabulary.dialects.normalize(&value).unwrap_or(value);
        let ty = match value.ty() {
            Some(ty) => self.sourced_type(TypeOrigin::Fixed(ty.clone())),
            None => self.open_type(),
        };
        let var = self.var(Kind::Attribute);
        self.push(span, Statement::ConstantAttribute(var, value));
        Attribute::new(var, ty)
    }

    /// The attributes of an op to create, whose first result has the type `result`.
    pub(super) fn create_attributes(
        &mut self,
        term: &OpTerm,
        known: &KnownOp<'_>,
        result: Option<Var>,
        span: Span,
    ) -> syn::Result<Named> {
        if let Some(dots) = term.any_flags {
            bail!(dots, "a created op cannot have any flags; bind them on the left, and copy them");
        }
        // The numbers of an op with operands, such as an axis, have nothing to do with its type.
        let result = result.filter(|_| term.operands.is_empty());
        let mut named = Named::new();
        for (name, written) in &term.attributes {
            let slot = AttrSlot::new(Some(known), name)?;
            if known.is_body(&name.value()) && body_term(written)?.is_some() {
                // It is built once the types of the operands are settled.
                named.push((name.value().into(), self.var(Kind::Attribute)));
            } else if !slot.is_absent(written) {
                named.push((name.value().into(), self.create_attribute(written, slot, result)?));
            }
        }
        let is_missing = |property: &&Property| {
            let given = named.iter().any(|(name, _)| *name == property.name);
            !given && !property.optional && property.default.is_none()
        };
        match known.description.and_then(|it| it.properties.iter().find(is_missing)) {
            Some(missing) => {
                bail!(span, "`{}` needs the attribute `{}`", known.spelling(), missing.name)
            }
            None => Ok(named),
        }
    }

    fn create_attribute(
        &mut self,
        term: &AttributeTerm,
        slot: AttrSlot<'_>,
        result: Option<Var>,
    ) -> syn::Result<Var> {
        let (span, term) = (term.span, &super::custom::created(term, slot));
        if let Some(name) = &term.name {
            bail!(name.span(), "an attribute can be named only on the left");
        }
        let attribute = match (slot.fixed(term)?, &term.shape) {
            (Some(fixed), _) => self.admitted_attribute(fixed, slot, span)?,
            (_, AttributeShape::Word(name) | AttributeShape::Typed(name, _)) => {
                self.copy_attribute(name, slot)?
            }
            (_, AttributeShape::Number(number)) if result.is_none() || slot.payload.is_some() => {
                self.admitted_attribute(plain_number(*number, span)?, slot, span)?
            }
            (_, AttributeShape::Number(number)) => {
                return Ok(self.compute(Computation::Literal(*number), slot, result));
            }
            (_, AttributeShape::Computed(block)) => {
                return Ok(self.compute(Computation::Rust(block.clone()), slot, result));
            }
            _ => bail!(span, "a created op needs one definite attribute here"),
        };
        if let (Some(result), true) = (result, slot.of_constant) {
            self.require_equal(result, attribute.ty, span)?;
        }
        Ok(attribute.var)
    }

    fn copy_attribute(&mut self, name: &Ident, slot: AttrSlot<'_>) -> syn::Result<Attribute> {
        match self.variables.mention(name) {
            Some(Meaning::Attribute(attribute)) => slot.admit(name, attribute),
            Some(other) => Err(other.mismatch(name, ast::Kind::Attribute)),
            None if slot.cases().is_some() => {
                let help = slot.case_help(&name.to_string());
                bail!(name.span(), "`{name}` is neither a variable nor a case{help}")
            }
            None => Err(self.variables.unbound(name)),
        }
    }

    fn compute(&mut self, value: Computation, slot: AttrSlot<'_>, result_ty: Option<Var>) -> Var {
        let ty = match slot.number_type() {
            Some(ty) => Some(self.sourced_type(TypeOrigin::Fixed(ty))),
            None => result_ty.filter(|_| slot.payload.is_none()),
        };
        let result = self.var(Kind::Attribute);
        let AttrSlot { of_constant, payload, .. } = slot;
        self.steps.push(FnStep::Attribute { result, value, ty, of_constant, payload });
        result
    }
}

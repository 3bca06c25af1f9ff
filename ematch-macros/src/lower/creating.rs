//! The right side of a rule.

use ematch_runtime::ir::{BODY, Type};
use ematch_runtime::pattern::pdl::{Operation, Replacement, Statement};
use ematch_runtime::pattern::{Kind, Var};
use proc_macro2::{Ident, Span};

use super::Lowering;
use super::attributes::body_term;
use super::types::TypeOrigin;
use super::variables::{Meaning, Op, Value};
use crate::ast::{
    self, Action, AttributeShape, AttributeTerm, Number, OpTerm, RuleTerm, TermForm, TypeShape,
};
use crate::desugar::inherit;
use crate::errors::bail;
use crate::language::{self, Payload};
use crate::natives::FnStep;
use crate::vocabulary::{KnownOp, List, count};

/// An op that the rule creates, kept until its result types have been inferred.
pub struct CreatedOp<'v> {
    known: KnownOp<'v>,
    span: Span,
    /// The types of its operands, unless it has a range.
    operands: Option<Vec<Var>>,
    results: Vec<Var>,
    /// Whether it is the constant `true` or `false`.
    is_bool: bool,
    /// The attribute that is its body and the term that this yields, if the rule writes that out.
    body: Option<(Var, String)>,
}

/// Values and ranges, and the types of the values before the first range.
#[derive(Default)]
struct ValueList {
    vars: Vec<Var>,
    types: Vec<Option<Var>>,
    ranges: usize,
}

impl Lowering<'_, '_> {
    pub(super) fn action(&mut self, action: &Action) -> syn::Result<()> {
        match action {
            Action::Create(name, term) => {
                let meaning = match self.create_if_op(term)? {
                    Some(op) => Meaning::Op(op),
                    None => Meaning::Value(self.create_value(term)?),
                };
                self.variables.bind(name, meaning)?;
            }
            Action::Replace(name, terms) => self.replace(name, terms)?,
            Action::Union(left_term, right_term) => {
                let (left, right) = (self.create_value(left_term)?, self.create_value(right_term)?);
                if let (Some(left), Some(right)) = (left.ty, right.ty) {
                    self.require_equal(left, right, right_term.span)?;
                }
                self.push(left_term.span, Statement::Union(left.var, right.var));
            }
            Action::Erase(name) => {
                let op = self.variables.op(name)?;
                self.push(name.span(), Statement::Erase(op.var));
            }
            Action::ReplaceInRust(name, block) => {
                let op = self.variables.op(name)?;
                self.call_rust_block(block, Some(op.var));
            }
            Action::Rust(block) => self.call_rust_block(block, None),
        }
        Ok(())
    }

    fn replace(&mut self, name: &Ident, terms: &[RuleTerm]) -> syn::Result<()> {
        let old = self.variables.op(name)?;
        let span = terms.first().map_or(name.span(), |term| term.span);
        let whole = match terms {
            [term] => self.replacing_op(term)?,
            _ => None,
        };
        let (replacement, types, open) = match whole {
            Some(op) => {
                (Replacement::Operation(op.var), op.types.into_iter().map(Some).collect(), op.open)
            }
            None => {
                let values = self.create_values(terms)?;
                (Replacement::Values(values.vars), values.types, values.ranges > 0)
            }
        };
        if !open && !old.open && types.len() != old.types.len() {
            let (has, given) = (count(old.types.len(), "result"), count(types.len(), "value"));
            bail!(span, "the replaced op has {has}, but this gives {given}");
        }
        for (&old, new) in old.types.iter().zip(types) {
            new.map(|new| self.require_equal(old, new, span)).transpose()?;
        }
        self.push(span, Statement::Replace(old.var, replacement));
        Ok(())
    }

    /// The op that a term creates or names, all of whose results replace those of another.
    fn replacing_op(&mut self, term: &RuleTerm) -> syn::Result<Option<Op>> {
        if let (TermForm::Variable(name), None, None) = (&term.shape, &term.name, &term.results)
            && let Some(Meaning::Op(op)) = self.variables.mention(name)
        {
            return Ok(Some(op));
        }
        self.create_if_op(term)
    }

    fn create_values(&mut self, terms: &[RuleTerm]) -> syn::Result<ValueList> {
        let mut list = ValueList::default();
        for term in terms {
            if let TermForm::Rest(Some(name)) = &term.shape {
                let meaning = self.variables.require(name)?;
                list.vars.push(self.as_range(name, meaning)?);
                list.ranges += 1;
            } else {
                let value = self.create_value(term)?;
                list.vars.push(value.var);
                list.types.extend((list.ranges == 0).then_some(value.ty));
            }
        }
        Ok(list)
    }

    fn create_value(&mut self, term: &RuleTerm) -> syn::Result<Value> {
        if let Some(op) = self.create_if_op(term)? {
            return self.only_result(&op, term.span);
        }
        let value = match &term.shape {
            TermForm::Variable(name) => match self.variables.require(name)? {
                Meaning::Attribute(attribute) if attribute.holder.is_none() => {
                    // The type chooses the atom.
                    let ty = match attribute.payload {
                        Some(Payload::Custom { number, .. }) => {
                            Some(self.vocabulary.custom_types[number].clone())
                        }
                        payload => payload.and_then(language::rust_type),
                    };
                    let shape = match ty {
                        Some(ty) => AttributeShape::Typed(name.clone(), Box::new(ty)),
                        None => AttributeShape::Word(name.clone()),
                    };
                    let constant = AttributeTerm { span: term.span, name: None, shape };
                    let shape = TermForm::Constant(Box::new(constant));
                    return self.create_value(&RuleTerm { shape, ..term.clone() });
                }
                meaning => self.as_value(name, meaning)?,
            },
            TermForm::Result(op, index) => {
                let op = self.variables.op(op)?;
                self.result(&op, *index, term.span)?
            }
            TermForm::Either(terms) => match &terms[..] {
                [only] => return self.create_value(&inherit(term, only.clone())?),
                _ => bail!(term.span, "alternatives can be matched, but not created"),
            },
            TermForm::Rest(Some(_)) => bail!(term.span, "expected one value, not a range"),
            _ => bail!(term.span, "a wildcard has no value to use on the right; give it a name"),
        };
        self.annotate(term, value)
    }

    fn create_if_op(&mut self, term: &RuleTerm) -> syn::Result<Option<Op>> {
        let Some(op_term) = self.as_op(term)? else { return Ok(None) };
        let op = self.create_op(term, &op_term)?;
        self.name_result(term, &op)?;
        Ok(Some(op))
    }

    fn create_op(&mut self, term: &RuleTerm, op_term: &OpTerm) -> syn::Result<Op> {
        let span = term.span;
        let Some(name) = &op_term.name else { bail!(span, "an op to create needs a name") };
        let known = self.vocabulary.op(name)?;
        if known.description.is_some_and(|it| it.has_control() && !it.may_have_body()) {
            bail!(
                span,
                "`{}` needs a region or a successor, which a rule cannot create",
                known.name
            );
        }
        let body = op_term.attributes.iter().find(|(name, _)| known.is_body(&name.value()));
        if body.is_none()
            && known.description.is_some_and(|it| it.has_control() && !it.implies_body())
        {
            bail!(
                span,
                "`{}` needs the attribute `body`: one that is bound, or a term such as \"add(%0, %1)\"",
                known.name
            );
        }
        let operands = self.create_values(&op_term.operands)?;
        let singles = operands.vars.len() - operands.ranges;
        known.check_count(span, List::Operands, singles, operands.ranges > 0)?;
        let mut op = Op { var: self.var(Kind::Operation), types: Vec::new(), open: false };
        let types = self.create_results(term, &known, &mut op)?;
        let attributes =
            self.create_attributes(op_term, &known, op.types.first().copied(), span)?;
        if let Some(description) = known.typed_description() {
            self.tie_types(description, &operands.types, &op.types, span)?;
        }
        let body = body.map(|(_, body)| body_term(body)).transpose()?.flatten().map(|term| {
            let (_, var) =
                attributes.iter().find(|(name, _)| name == BODY).expect("it was created");
            (*var, term)
        });
        let name = Some(known.name.clone());
        let operation = Operation { name, operands: operands.vars, attributes, types };
        self.push(span, Statement::Operation(op.var, operation));

        let is_bool = |(_, term): &(_, AttributeTerm)| {
            matches!(term.shape, AttributeShape::Number(Number::Bool(_)))
        };
        self.created.push(CreatedOp {
            is_bool: known.is_constant && op_term.attributes.iter().any(is_bool),
            operands: operands
                .types
                .into_iter()
                .collect::<Option<_>>()
                .filter(|_| operands.ranges == 0),
            results: op.types.clone(),
            body,
            known,
            span,
        });
        Ok(op)
    }

    fn create_results(
        &mut self,
        term: &RuleTerm,
        known: &KnownOp<'_>,
        op: &mut Op,
    ) -> syn::Result<Vec<Var>> {
        let Some(written) = &term.results else {
            op.types = (0..known.usual_result_count()).map(|_| self.open_type()).collect();
            return Ok(op.types.clone());
        };
        let mut types = Vec::new();
        for result in written {
            if let TypeShape::Rest(Some(name)) = &result.shape {
                op.open = true;
                match self.variables.require(name)? {
                    Meaning::Types(range) => types.push(range),
                    other => return Err(other.mismatch(name, ast::Kind::TypeRange)),
                }
            } else {
                let ty = self.open_type();
                self.constrain_type(ty, result)?;
                types.push(ty);
                op.types.extend((!op.open).then_some(ty));
            }
        }
        known.check_count(term.span, List::Results, op.types.len(), op.open)?;
        Ok(types)
    }

    /// Infers each result type of a created op that the rule does not state.
    pub(super) fn settle_types(&mut self, root: &Op) -> syn::Result<()> {
        let created = std::mem::take(&mut self.created);
        for op in &created {
            for (index, &ty) in op.results.iter().enumerate() {
                if self.types.source(ty).is_some() {
                    continue;
                }
                let takes_any_type = |op: &CreatedOp<'_>| op.known.typed_description().is_none();
                let mut users =
                    created.iter().filter(|it| it.operands.iter().flatten().any(|&t| t == ty));
                let source = match (self.infer(op, index), &root.types[..]) {
                    (Some(inferred), _) => inferred,
                    _ if op.is_bool => self.sourced_type(TypeOrigin::Fixed(Type::integer(1))),
                    (_, &[root]) if takes_any_type(op) || users.any(takes_any_type) => root,
                    _ => bail!(
                        op.span,
                        "cannot infer the result type of `{}`; give it with `-> type`",
                        op.known.spelling()
                    ),
                };
                self.types.assume_equal(ty, source);
            }
        }
        for op in created {
            let Some((result, term)) = op.body else { continue };
            let Some(operands) = op.operands else {
                bail!(
                    op.span,
                    "a body can be written out only if the type of each operand is known"
                )
            };
            self.steps.push(FnStep::Body { result, term, operands });
        }
        Ok(())
    }

    /// A result's type as the dialect works it out from the operands, such as that of a comparison.
    fn infer(&mut self, op: &CreatedOp<'_>, index: usize) -> Option<Var> {
        let description = op.known.typed_description()?;
        // A body that is not written out here may capture some of the operands.
        let may_capture =
            description.may_have_body() && !description.implies_body() && op.body.is_none();
        if description.infers_from_properties()
            || may_capture
            || !self.vocabulary.dialects.can_infer_results(&op.known.name)
        {
            return None;
        }
        let operands = op.operands.as_ref()?.iter().map(|&ty| self.types.source(ty));
        let operands = operands.collect::<Option<_>>()?;
        let result = self.sourced_type(TypeOrigin::Computed);
        self.steps.push(FnStep::InferType { result, op: op.known.name.clone(), operands, index });
        Some(result)
    }
}

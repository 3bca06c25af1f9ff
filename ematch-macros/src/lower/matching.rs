//! The left side of a rule.

use ematch_runtime::hash::HashSet;
use ematch_runtime::ir::Trait;
use ematch_runtime::pattern::pdl::{Operation, Statement};
use ematch_runtime::pattern::{Kind, Spelt, Var};
use proc_macro2::{Ident, Span};

use super::Lowering;
use super::types::TypeOrigin;
use super::variables::{Meaning, Op, Value};
use crate::ast::{self, OpName, OpTerm, RuleTerm, TermForm, TypeShape, TypeTerm};
use crate::errors::bail;
use crate::vocabulary::{KnownOp, List};

impl Lowering<'_, '_> {
    pub(super) fn statement(&mut self, statement: &ast::Statement) -> syn::Result<()> {
        match statement {
            ast::Statement::Declare { name, kind, ty } => self.declare(name, *kind, ty.as_ref()),
            ast::Statement::Type(name, term) => {
                let Some(ty) = self.type_term(term)? else { bail!(term.span, "expected a type") };
                self.variables.bind(name, Meaning::Type(ty)).map(drop)
            }
            ast::Statement::Attribute(name, term) => {
                let attribute = self.fixed_attribute_term(term)?;
                self.variables.bind(name, Meaning::Attribute(attribute)).map(drop)
            }
            ast::Statement::Match(name, term) => {
                let Some(op_term) = self.as_op(term)? else {
                    bail!(term.span, "expected an op here: matching starts from one")
                };
                let op = self.match_op(term, &op_term)?;
                self.name_result(term, &op)?;
                self.matched.push((name.clone(), op.var));
                self.variables.bind(name, Meaning::Op(op)).map(drop)
            }
        }
    }

    fn declare(&mut self, name: &Ident, kind: ast::Kind, ty: Option<&TypeTerm>) -> syn::Result<()> {
        let span = name.span();
        let (meaning, own_type) = match kind {
            ast::Kind::Value => {
                let value = self.any_value(span);
                (Meaning::Value(value), value.ty)
            }
            ast::Kind::Attribute => {
                let attribute = self.any_attribute(span);
                let ty = attribute.ty;
                (Meaning::Attribute(attribute), Some(ty))
            }
            ast::Kind::ValueRange => {
                let types = ty.map(|term| self.match_type_range(term)).transpose()?;
                let values = self.any_values(types, span);
                return self.variables.declare(name, Meaning::Values(values));
            }
            ast::Kind::Type => (Meaning::Type(self.open_type()), None),
            ast::Kind::TypeRange => (Meaning::Types(self.any_types(span)), None),
            ast::Kind::Op => unreachable!("`let op: Op;` is parsed as a term"),
        };
        match (ty, own_type) {
            (Some(term), Some(own)) => self.constrain_type(own, term)?,
            (Some(term), None) => bail!(term.span, "{} has no type", kind.noun()),
            (None, _) => {}
        }
        self.variables.declare(name, meaning)
    }

    /// The op that a term is, or is short for.
    pub(super) fn as_op(&self, term: &RuleTerm) -> syn::Result<Option<OpTerm>> {
        let (text, attributes) = match &term.shape {
            TermForm::Op(op) => return Ok(Some(op.clone())),
            TermForm::Constant(constant) => {
                let (op, attribute) = self.vocabulary.constant_op(&constant.shape, term.span)?;
                (op, vec![(syn::LitStr::new(&attribute, term.span), (**constant).clone())])
            }
            TermForm::Variable(word) => match self.vocabulary.nullary(&word.to_string()) {
                Some(op) => (op.name.clone(), Vec::new()),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let name = Some(OpName { text: text.to_string(), ends: (term.span, term.span) });
        Ok(Some(OpTerm { name, operands: Vec::new(), attributes, any_flags: None }))
    }

    /// Binds the `name @` of an op's term.
    pub(super) fn name_result(&mut self, term: &RuleTerm, op: &Op) -> syn::Result<()> {
        let Some(name) = &term.name else { return Ok(()) };
        let value = self.only_result(op, term.span)?;
        self.variables.bind(name, Meaning::Value(value)).map(drop)
    }

    fn match_op(&mut self, term: &RuleTerm, op_term: &OpTerm) -> syn::Result<Op> {
        let known = op_term.name.as_ref().map(|name| self.vocabulary.op(name)).transpose()?;
        let known = known.as_ref();
        let mut op = Op { var: self.var(Kind::Operation), types: Vec::new(), open: false };
        let types = self.match_results(term, known, &mut op)?;
        let (operands, operand_types) = self.match_operands(term.span, op_term, known)?;
        let (attributes, lacked) = self.match_attributes(op_term, known, &op, term.span)?;
        if let Some(description) = known.and_then(KnownOp::typed_description) {
            self.tie_types(description, &operand_types, &op.types, term.span)?;
        }
        let name = known.map(|known| known.name.clone());
        let operation = Operation { name, operands, attributes, types };
        self.push(term.span, Statement::Operation(op.var, operation));
        for name in lacked {
            self.constrain(Spelt::Lacks(&name), vec![op.var], None, term.span);
        }
        Ok(op)
    }

    fn match_results(
        &mut self,
        term: &RuleTerm,
        known: Option<&KnownOp<'_>>,
        op: &mut Op,
    ) -> syn::Result<Vec<Var>> {
        let Some(written) = &term.results else {
            let count = known.map_or(1, KnownOp::usual_result_count);
            op.types = (0..count).map(|_| self.sourced_type(TypeOrigin::Matched)).collect();
            return Ok(op.types.clone());
        };
        let mut types = Vec::new();
        for result in written {
            if op.open {
                bail!(result.span, "a range takes all the remaining results, so it must come last");
            } else if matches!(result.shape, TypeShape::Rest(_)) {
                op.open = true;
                types.push(self.match_type_range(result)?);
            } else {
                let ty = self.sourced_type(TypeOrigin::Matched);
                self.constrain_type(ty, result)?;
                types.push(ty);
                op.types.push(ty);
            }
        }
        if let Some(known) = known {
            known.check_count(term.span, List::Results, op.types.len(), op.open)?;
        }
        Ok(types)
    }

    /// The operands, and the types of those before the first range.
    fn match_operands(
        &mut self,
        span: Span,
        op: &OpTerm,
        known: Option<&KnownOp<'_>>,
    ) -> syn::Result<(Vec<Var>, Vec<Option<Var>>)> {
        let dialects = &self.vocabulary.dialects;
        let segmented =
            known.is_some_and(|it| dialects.has_trait(&it.name, Trait::OperandSegments));
        let (mut operands, mut types, mut ranges) = (Vec::new(), Vec::new(), 0);
        for operand in &op.operands {
            if ranges > 0 && !segmented {
                bail!(
                    operand.span,
                    "a range takes all the remaining operands, so it must come last"
                );
            }
            if let TermForm::Rest(name) = &operand.shape {
                ranges += 1;
                operands.push(self.match_range(operand, name.as_ref())?);
            } else {
                let value = self.match_value(operand)?;
                operands.push(value.var);
                types.extend((ranges == 0).then_some(value.ty));
            }
        }
        if let Some(known) = known {
            known.check_count(span, List::Operands, operands.len() - ranges, ranges > 0)?;
        }
        Ok((operands, types))
    }

    fn match_value(&mut self, term: &RuleTerm) -> syn::Result<Value> {
        if let Some(op_term) = self.as_op(term)? {
            let op = self.match_op(term, &op_term)?;
            self.name_result(term, &op)?;
            return self.only_result(&op, term.span);
        }
        let value = match &term.shape {
            TermForm::Variable(name) => match self.variables.mention(name) {
                Some(meaning) => self.as_value(name, meaning)?,
                None => {
                    let value = self.any_value(term.span);
                    self.variables.bind(name, Meaning::Value(value))?;
                    value
                }
            },
            TermForm::Result(op, index) => {
                let op = self.variables.op(op)?;
                self.result(&op, *index, term.span)?
            }
            _ => self.any_value(term.span),
        };
        self.annotate(term, value)
    }

    /// The value that a variable stands for as an operand.
    pub(super) fn as_value(&mut self, name: &Ident, meaning: Meaning) -> syn::Result<Value> {
        match &meaning {
            Meaning::Value(value) => Ok(*value),
            Meaning::Op(op) => self.only_result(op, name.span()),
            Meaning::Attribute(super::variables::Attribute { holder: Some(op), .. }) => {
                self.only_result(op, name.span())
            }
            _ => Err(meaning.mismatch(name, ast::Kind::Value)),
        }
    }

    /// Applies the `name @` and the `-> type` of a term that is no op.
    pub(super) fn annotate(&mut self, term: &RuleTerm, value: Value) -> syn::Result<Value> {
        match (term.results.as_deref(), value.ty) {
            (None, _) => {}
            (Some([written]), Some(ty)) => self.constrain_type(ty, written)?,
            (Some(_), None) => bail!(term.span, "give this result's type where its op is matched"),
            (Some(_), _) => bail!(term.span, "a value has one type"),
        }
        if let Some(name) = &term.name {
            self.variables.bind(name, Meaning::Value(value))?;
        }
        Ok(value)
    }

    fn match_range(&mut self, term: &RuleTerm, name: Option<&Ident>) -> syn::Result<Var> {
        if let Some(name) = &term.name {
            bail!(name.span(), "a range is named after its dots: `..{name}`");
        }
        if let Some(name) = name
            && let Some(meaning) = self.variables.mention(name)
        {
            if term.results.is_some() {
                bail!(term.span, "give the types of `{name}` where it is first written");
            }
            return self.as_range(name, meaning);
        }
        let types = match term.results.as_deref() {
            None => None,
            Some([types]) => Some(self.match_type_range(types)?),
            Some(_) => bail!(term.span, "a range of values has one range of types"),
        };
        let values = self.any_values(types, term.span);
        name.map(|name| self.variables.bind(name, Meaning::Values(values))).transpose()?;
        Ok(values)
    }

    /// The values that `..name` stands for.
    pub(super) fn as_range(&mut self, name: &Ident, meaning: Meaning) -> syn::Result<Var> {
        match meaning {
            Meaning::Values(values) => Ok(values),
            Meaning::Op(op) => Ok(self.all_results(&op, name.span())),
            other => Err(other.mismatch(name, ast::Kind::ValueRange)),
        }
    }

    fn match_type_range(&mut self, term: &TypeTerm) -> syn::Result<Var> {
        let name = match &term.shape {
            TypeShape::Rest(Some(name)) | TypeShape::Word(name) => name,
            TypeShape::Rest(None) | TypeShape::Wildcard => return Ok(self.any_types(term.span)),
            _ => bail!(term.span, "expected a range of types"),
        };
        match self.variables.mention(name) {
            Some(Meaning::Types(types)) => Ok(types),
            Some(other) => Err(other.mismatch(name, ast::Kind::TypeRange)),
            None => {
                let types = self.any_types(term.span);
                self.variables.bind(name, Meaning::Types(types))?;
                Ok(types)
            }
        }
    }

    fn any_value(&mut self, span: Span) -> Value {
        let (var, ty) = (self.var(Kind::Value), Some(self.sourced_type(TypeOrigin::Matched)));
        self.push(span, Statement::Operand(var, ty));
        Value { var, ty }
    }

    fn any_values(&mut self, types: Option<Var>, span: Span) -> Var {
        let var = self.var(Kind::Values);
        self.push(span, Statement::Operand(var, types));
        var
    }

    fn any_types(&mut self, span: Span) -> Var {
        let var = self.var(Kind::Types);
        self.push(span, Statement::Types(var, None));
        var
    }

    /// Checks that values lead from the root to every matched op, up or down.
    pub(super) fn check_connected(&self, root: Var) -> syn::Result<()> {
        let mut edges = Vec::new();
        for statement in &self.pattern.matching {
            match &statement.node {
                Statement::Operation(op, operation) => {
                    edges.extend(operation.operands.iter().map(|operand| (*op, *operand)));
                }
                Statement::Result(value, op, _) | Statement::Results(value, op, _) => {
                    edges.push((*value, *op));
                }
                _ => {}
            }
        }
        let (mut reached, mut pending) = (HashSet::default(), vec![root]);
        while let Some(var) = pending.pop() {
            if reached.insert(var) {
                let touching = edges.iter().filter(|&&(from, to)| from == var || to == var);
                pending.extend(touching.flat_map(|&(from, to)| [from, to]));
            }
        }
        match self.matched.iter().find(|(_, op)| !reached.contains(op)) {
            Some((name, _)) => {
                bail!(name.span(), "`{name}` is not connected to the root: they share no value")
            }
            None => Ok(()),
        }
    }
}

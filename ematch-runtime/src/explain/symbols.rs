//! Copying the terms that chains mention out of the closure, and naming them.

use std::fmt::Write;
use std::sync::Arc;

use super::closure::{TermId, TermShape};
use super::explanation::TermLabel;
use super::proofs::Proofs;
use super::trace::{Leaf, Program};
use super::{Chain, Explanation, Origin, Term};
use crate::egraph::HeadId;
use crate::engine::{Head, Heads, OpHead};
use crate::hash::HashMap;
use crate::ir::{Attribute, Body, Dialects, PropertyKind, Trait};

/// Copies out the terms that the chains mention, and renumbers the chains to refer to the copies.
pub(super) fn export(proofs: &Proofs<'_>, heads: &Heads, chains: &mut [Chain]) -> Vec<Term> {
    let closure = &proofs.closure;
    let mut is_needed = vec![false; closure.edges.len()];
    for_each_term(chains, |term| is_needed[*term] = true);
    for term in (1..is_needed.len()).rev() {
        if is_needed[term] {
            let operands = closure.operands(TermId(term as u32));
            operands.into_iter().for_each(|operand| is_needed[operand.index()] = true);
        }
    }

    let (mut terms, mut numbers) = (Vec::new(), vec![0; is_needed.len()]);
    let (mut symbols, mut unnamed) = (HashMap::<HeadId, Arc<TermLabel>>::default(), 0);
    let mut fresh_name = || {
        unnamed += 1;
        format!("%v{unnamed}")
    };
    for term in (1..is_needed.len()).filter(|&term| is_needed[term]) {
        let id = TermId(term as u32);
        let symbol = match closure.shape(id) {
            TermShape::Node(head, _) => {
                symbols.entry(head).or_insert_with(|| Arc::new(of_head(head, heads))).clone()
            }
            TermShape::Leaf(head, node) => {
                let program = &proofs.trace.program;
                let symbol = of_leaf(&program.leaves[&node], program, &mut fresh_name);
                Arc::new(TermLabel { ty: heads.get(head).value_type().cloned(), ..symbol })
            }
            TermShape::Promised(_) => {
                let meaning = "a value that the program uses before it defines it".to_owned();
                Arc::new(TermLabel { meaning: Some(meaning), ..TermLabel::named(fresh_name()) })
            }
        };
        let operands = closure.operands(id).into_iter().map(|it| numbers[it.index()]).collect();
        numbers[term] = terms.len();
        terms.push(Term { symbol, operands });
    }
    for_each_term(chains, |term| *term = numbers[*term]);
    terms
}

impl Explanation {
    /// Has terms print as s-expressions. `bare` gives that of an op without its operands.
    pub(crate) fn print_as_lists(&mut self, bare: impl Fn(&OpHead) -> String) {
        self.separator = " ";
        let mut symbols = HashMap::default();
        for term in &mut self.terms {
            let Some(op) = &term.symbol.op else { continue };
            let (_, symbol) = symbols.entry(Arc::as_ptr(&term.symbol)).or_insert_with(|| {
                let text = bare(op);
                let (before, after) = match text.strip_suffix(')').filter(|_| op.operands > 0) {
                    Some(opening) => (format!("{opening} "), ")".to_owned()),
                    None => (text, String::new()),
                };
                // Keeping the old symbol keeps its address from being used again.
                (
                    term.symbol.clone(),
                    Arc::new(TermLabel { before, after, ..TermLabel::clone(&term.symbol) }),
                )
            });
            term.symbol = symbol.clone();
        }
    }
}

fn for_each_term(chains: &mut [Chain], mut visit: impl FnMut(&mut usize)) {
    for Chain { ends, steps, .. } in chains {
        let of_steps = steps.iter_mut().flat_map(|step| &mut step.ends);
        ends.iter_mut().chain(of_steps).for_each(&mut visit);
    }
}

fn of_leaf(leaf: &Leaf, program: &Program, fresh_name: &mut impl FnMut() -> String) -> TermLabel {
    let (what, op, span) = match leaf {
        Leaf::Argument(index) => return TermLabel::named(format!("%arg{index}")),
        Leaf::BlockArgument(index, op, span) => (format!("argument {index} of a block"), op, span),
        Leaf::Result(index, op, span) => (format!("result {index}"), op, span),
    };
    let place = Origin::of(&program.source, *span).map(|origin| format!(" at {origin}"));
    let meaning = format!("{what} of {}{}", op.as_str(), place.unwrap_or_default());
    TermLabel { meaning: Some(meaning), ..TermLabel::named(fresh_name()) }
}

fn of_head(head: HeadId, heads: &Heads) -> TermLabel {
    let (head, dialects) = (heads.get(head), heads.dialects());
    let symbol = match head {
        Head::Op(op) => {
            let (before, after) = match literal(op, dialects) {
                Some(literal) => (literal, String::new()),
                None => (format!("{}(", op.name.as_str()), format!("){}", details(op, dialects))),
            };
            let named = TermLabel::named(op.name.to_string());
            TermLabel { op: Some(op.clone()), before, after, ..named }
        }
        Head::Projection(index, _) => {
            let (before, after) = (String::new(), format!(".{index}"));
            TermLabel { before, after, ..TermLabel::named(format!(".{index}")) }
        }
        Head::Pair | Head::Leaf(_) => unreachable!("pairs are opened, and leaves are no nodes"),
    };
    TermLabel { ty: head.value_type().cloned(), ..symbol }
}

/// The value of a constant, without its type.
fn literal(op: &OpHead, dialects: &Dialects) -> Option<String> {
    let is_constant = op.operands == 0 && dialects.has_trait(&op.name, Trait::Constant);
    op.attribute("value").filter(|it| is_constant && it.ty().is_some()).map(untyped)
}

fn untyped(attribute: &Attribute) -> String {
    let (text, ty) = (attribute.to_string(), attribute.ty().map(|ty| format!(" : {ty}")));
    ty.and_then(|ty| text.strip_suffix(&ty)).unwrap_or(&text).to_owned()
}

/// The attributes that differ from their defaults, and the types that nothing implies, as
/// `patterns!` writes them.
fn details(op: &OpHead, dialects: &Dialects) -> String {
    let mut entries = Vec::new();
    for (name, value) in op.properties.iter().chain(op.attributes.iter()) {
        let property = dialects.op(&op.name).and_then(|it| it.property(name));
        if property.is_some_and(|it| it.default.as_ref() == Some(value))
            || *name == "operandSegmentSizes"
        {
            continue;
        }
        let case = property.and_then(|property| match &property.kind {
            PropertyKind::Enum(cases) => cases.spelling(cases.value(value)?),
            _ => None,
        });
        let text = case.or_else(|| value.as_custom::<Body>().map(Body::to_string));
        entries.push(format!("{} = {}", name.as_str(), text.unwrap_or_else(|| untyped(value))));
    }
    let mut text = String::new();
    if !entries.is_empty() {
        let _ = write!(text, " {{ {} }}", entries.join(", "));
    }
    if let ([ty], Some(_)) = (&op.results[..], dialects.op(&op.name))
        && !dialects.can_infer_results(&op.name)
    {
        let _ = write!(text, " -> {ty}");
    }
    text
}

//! Turns a rule into plain patterns in the long form: one for each direction and alternative.

use proc_macro2::{Ident, Span};

use crate::ast::{Action, Body, Form, OpTerm, Replacement, Rule, RuleTerm, Statement, TermForm};
use crate::errors::bail;

/// How many patterns the alternatives of one rule may multiply to.
const MAX_ALTERNATIVES: usize = 256;

/// A rule in the long form, with no `|` before its `rewrite`.
pub struct Plain {
    pub name: String,
    /// Whether it is the right-to-left half of a `<=>`.
    pub reversed: bool,
    pub body: Body,
}

/// The name of a rule, with its rows if a `for` repeats it.
pub fn name(rule: &Rule) -> String {
    match &rule.rows[..] {
        [] => rule.name.to_string(),
        rows => format!("{}({})", rule.name, rows.join(", ")),
    }
}

/// The patterns that a rule stands for.
pub fn rule(rule: &Rule) -> syn::Result<Vec<Plain>> {
    let name = name(rule);
    let (left, guard, both_ways, right) = match &rule.form {
        Form::Long(body) => return alternatives(&name, false, body),
        Form::Short { left, guard, both_ways, right } => (left, guard, *both_ways, right),
    };
    let mut patterns = alternatives(&name, false, &long_form(left, guard.as_ref(), right))?;
    match right {
        _ if !both_ways => {}
        Replacement::Term(right) => {
            let body = long_form(right, guard.as_ref(), &Replacement::Term(left.clone()));
            patterns.extend(alternatives(&format!("{name}-rev"), true, &body)?);
        }
        Replacement::Rust(block) => bail!(
            block.brace_token.span.join(),
            "this `<=>` cannot be reversed: Rust cannot be matched"
        ),
    }
    Ok(patterns)
}

/// The variable for the root of a short rule. Rules and their Rust have no reason to mention it.
const ROOT: &str = "__root";

fn long_form(left: &RuleTerm, guard: Option<&syn::Expr>, right: &Replacement) -> Body {
    let root = Ident::new(ROOT, left.span);
    let action = match right {
        Replacement::Term(term) => Action::Replace(root.clone(), vec![term.clone()]),
        Replacement::Rust(block) => Action::ReplaceInRust(root.clone(), block.clone()),
    };
    Body {
        statements: vec![Statement::Match(root.clone(), left.clone())],
        guards: guard.into_iter().cloned().collect(),
        root,
        actions: vec![action],
    }
}

fn alternatives(name: &str, reversed: bool, body: &Body) -> syn::Result<Vec<Plain>> {
    let choices = body.statements.iter().map(|statement| match statement {
        Statement::Match(name, term) => Ok(choices(term)?
            .into_iter()
            .map(|term| Statement::Match(name.clone(), term))
            .collect()),
        other => Ok(vec![other.clone()]),
    });
    let all = product(choices, body.root.span())?;
    let numbered = all.len() > 1;
    let plain = |(index, statements)| Plain {
        name: if numbered { format!("{name}/{}", index + 1) } else { name.to_owned() },
        reversed,
        body: Body { statements, ..body.clone() },
    };
    Ok(all.into_iter().enumerate().map(plain).collect())
}

/// The terms without `|` that a term stands for.
pub fn choices(term: &RuleTerm) -> syn::Result<Vec<RuleTerm>> {
    match &term.shape {
        TermForm::Either(terms) => {
            let mut all = Vec::new();
            for inner in terms {
                for choice in choices(inner)? {
                    all.push(inherit(term, choice)?);
                }
            }
            check_count(all.len(), term.span).map(|()| all)
        }
        TermForm::Op(op) => {
            let with_operands = |operands| RuleTerm {
                shape: TermForm::Op(OpTerm { operands, ..op.clone() }),
                ..term.clone()
            };
            let all = product(op.operands.iter().map(choices), term.span)?;
            Ok(all.into_iter().map(with_operands).collect())
        }
        _ => Ok(vec![term.clone()]),
    }
}

/// Moves the name and the type around parentheses to the term inside them.
pub fn inherit(outer: &RuleTerm, mut inner: RuleTerm) -> syn::Result<RuleTerm> {
    if (outer.name.is_some() && inner.name.is_some())
        || (outer.results.is_some() && inner.results.is_some())
    {
        bail!(outer.span, "a term takes one name and one `->`");
    }
    inner.name = inner.name.or_else(|| outer.name.clone());
    inner.results = inner.results.or_else(|| outer.results.clone());
    Ok(inner)
}

/// Every way to take one element from each list.
fn product<T: Clone>(
    lists: impl Iterator<Item = syn::Result<Vec<T>>>,
    span: Span,
) -> syn::Result<Vec<Vec<T>>> {
    let mut rows = vec![Vec::new()];
    for list in lists {
        let list = list?;
        check_count(rows.len() * list.len(), span)?;
        let extend = |row: &Vec<T>, next: &T| row.iter().chain([next]).cloned().collect();
        rows = rows.iter().flat_map(|row| list.iter().map(|next| extend(row, next))).collect();
    }
    Ok(rows)
}

fn check_count(alternatives: usize, span: Span) -> syn::Result<()> {
    if alternatives > MAX_ALTERNATIVES {
        bail!(span, "these alternatives multiply to more than {MAX_ALTERNATIVES} patterns");
    }
    Ok(())
}

//! Terms that compile but cannot mean what their author thought.
//!
//! In a set that says `language Name;` they are errors. Elsewhere they have always been accepted, so
//! they are warnings. A macro can warn only by using something deprecated at the user's token.
//!
//! A set that has `use Other;` cannot see the language that `Other` declares. So a declaring set
//! implements marker traits for its ops, and each op of an unknown dialect becomes a method call that
//! resolves to a deprecated method if the used set has that dialect but not that op.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::ast::{
    Action, AttributeShape, Form, Item, OpName, OpTerm, Replacement, Rule, RuleSet, RuleTerm,
    Statement, TermForm,
};
use crate::errors::{Errors, at_name};
use crate::language::{DeclaredOp, fingerprint};
use crate::mentions::Mentions;
use crate::vocabulary::Vocabulary;

/// Reports the errors, and gives the code that makes the warnings.
pub fn check(set: &RuleSet, vocabulary: &Vocabulary, errors: &mut Errors) -> TokenStream {
    let is_strict = set.languages().any(|language| language.imported_from.is_some());
    let used = set.items.iter().filter_map(|item| match item {
        Item::Use(other) => Some(other),
        _ => None,
    });
    // The checks stand in a free function, which has no `self` and no generic parameter.
    let is_free = |other: &&syn::Expr| {
        ["self", "Self"].iter().all(|it| Mentions::of(other).get(it).is_none())
    };
    let used =
        used.filter(is_free).filter(|_| set.declaration.generics.params.is_empty()).collect();
    let mut linter = Linter { vocabulary, is_strict, used, errors, checks: TokenStream::new() };
    for item in &set.items {
        if let Item::Rule(rule) = item {
            linter.rule(rule);
        }
    }
    let checks = Some(linter.checks).filter(|checks| !checks.is_empty()).into_iter();
    quote! {#(
        #[allow(dead_code, unused_imports)]
        fn __lints() {
            use __ematch::lints::*;
            #checks
        }
    )*}
}

/// The marker traits that a set implements for an op that it declares after some others. One that
/// holds for any number of operands comes with its generic parameter.
pub fn markers(
    op: &DeclaredOp,
    earlier: &[DeclaredOp],
) -> Vec<(Option<syn::GenericParam>, TokenStream)> {
    let (dialect, name, count) =
        (fingerprint(op.name.dialect()), fingerprint(&op.name), op.operands);
    let mut markers = vec![(None, quote!(__ematch::lints::HasOp<#name>))];
    markers.push(match op.variadic {
        true => (
            Some(syn::parse_quote!(const __COUNT: ::core::primitive::usize)),
            quote!(__ematch::lints::HasArity<#name, __COUNT>),
        ),
        false => (None, quote!(__ematch::lints::HasArity<#name, #count>)),
    });
    if earlier.iter().all(|other| other.name.dialect() != op.name.dialect()) {
        markers.push((None, quote!(__ematch::lints::HasLanguage<#dialect>)));
    }
    markers
}

struct Linter<'a> {
    vocabulary: &'a Vocabulary,
    is_strict: bool,
    used: Vec<&'a syn::Expr>,
    errors: &'a mut Errors,
    checks: TokenStream,
}

impl<'a> Linter<'a> {
    fn rule(&mut self, rule: &'a Rule) {
        match &rule.form {
            Form::Short { left, right, .. } => {
                self.term(left, None);
                if let Replacement::Term(right) = right {
                    let root =
                        if let TermForm::Op(op) = &left.shape { op.name.as_ref() } else { None };
                    self.term(right, root);
                }
            }
            Form::Long(body) => {
                for statement in &body.statements {
                    if let Statement::Match(_, term) = statement {
                        self.term(term, None);
                    }
                }
                for action in &body.actions {
                    match action {
                        Action::Create(_, term) => self.term(term, None),
                        Action::Replace(_, terms) => {
                            terms.iter().for_each(|it| self.term(it, None))
                        }
                        Action::Union(left, right) => {
                            [left, right].into_iter().for_each(|it| self.term(it, None))
                        }
                        Action::ReplaceInRust(..) | Action::Erase(_) | Action::Rust(_) => {}
                    }
                }
            }
        }
    }

    /// `user` is the op that takes the term as an operand, or that the term replaces.
    fn term(&mut self, term: &'a RuleTerm, user: Option<&'a OpName>) {
        match &term.shape {
            TermForm::Either(terms) => terms.iter().for_each(|term| self.term(term, user)),
            TermForm::Op(op) => {
                self.op(op);
                op.operands.iter().for_each(|operand| self.term(operand, op.name.as_ref()));
            }
            TermForm::Constant(constant) => match &constant.shape {
                AttributeShape::String(text) if is_s_expression(text) => {
                    self.s_expression(term.span)
                }
                _ if self.vocabulary.declared.is_empty() && self.vocabulary.constants.is_none() => {
                    if let Some(dialect) = user.and_then(|user| self.unknown_dialect(user)) {
                        self.probe("constant", term.span, [dialect, 0], 0);
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn op(&mut self, op: &OpTerm) {
        let Some(name) = &op.name else { return };
        let Some(dialect) = self.unknown_dialect(name) else { return };
        if self.is_strict {
            let message =
                format!("the language has no op `{}`; write its ops without a prefix", name.text);
            return self.errors.push(at_name(name, message));
        }
        let has_range =
            op.operands.iter().any(|operand| matches!(operand.shape, TermForm::Rest(_)));
        let method = if has_range { "op_name" } else { "op" };
        self.probe(method, name.ends.1, [dialect, fingerprint(&name.text)], op.operands.len());
    }

    /// The fingerprint of an op's dialect, if this set has no description of it.
    fn unknown_dialect(&self, name: &OpName) -> Option<u64> {
        let (dialect, _) = name.text.split_once('.')?;
        self.vocabulary.dialects.ops_of(dialect).is_empty().then(|| fingerprint(dialect))
    }

    fn probe(&mut self, method: &str, span: Span, [dialect, op]: [u64; 2], operands: usize) {
        let method = Ident::new(method, span);
        for other in &self.used {
            self.checks
                .extend(quote!((&&&&Probe::<_, #dialect, #op, #operands>(&#other)).#method();));
        }
    }

    fn s_expression(&mut self, span: Span) {
        if self.is_strict {
            let message = "this string is an atom, and no pattern: write the term as `add(a, 0)`, \
                           or give the string to `Rewrites::add`";
            self.errors.push(syn::Error::new(span, message));
        } else {
            self.checks.extend(quote_spanned!(span=> string_as_pattern();));
        }
    }
}

/// Whether a string is written as egg's patterns are.
fn is_s_expression(text: &str) -> bool {
    let is_variable = |name: &str| name.starts_with(char::is_alphabetic);
    let text = text.trim();
    text.strip_prefix('?').is_some_and(is_variable)
        || (text.len() > 2 && text.starts_with('(') && text.ends_with(')'))
}

//! Typed `pdl` patterns as MLIR text.

use super::pdl::{Operation, Pattern, Replacement, Statement};
use super::{Call, Kind, Spanned, Var, Vars};
use crate::ir::{Attribute, AttributeKind, Name, Type};

/// The text of some patterns. A [`Statement::Union`] is written as a call of the native `union`.
pub fn pdl_text<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> String {
    patterns.into_iter().map(pattern).collect::<Vec<_>>().join("\n")
}

fn pattern(pattern: &Pattern) -> String {
    let text = Text(&pattern.vars);
    let symbol = pattern.name.as_ref().map(|name| format!("{} ", symbol(name)));
    let root = pattern.root.map(|root| format!("{} ", name(root)));
    format!(
        "pdl.pattern {}: benefit({}) {{\n{}  pdl.rewrite {}{{\n{}  }}\n}}\n",
        symbol.unwrap_or_default(),
        pattern.benefit,
        text.block(&pattern.matching, "  "),
        root.unwrap_or_default(),
        text.block(&pattern.rewrite, "    "),
    )
}

fn symbol(name: &Name) -> Attribute {
    Attribute::new(AttributeKind::Symbol(vec![name.clone()]))
}

fn name(var: Var) -> String {
    format!("%{}", var.index())
}

fn join<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(", ")
}

/// `prefix` and the text of `item`, or nothing.
fn optional<T>(prefix: &str, item: Option<T>, write: impl Fn(T) -> String) -> String {
    item.map(|item| format!("{prefix}{}", write(item))).unwrap_or_default()
}

/// Writes the statements of a pattern with these variables.
struct Text<'a>(&'a Vars);

impl Text<'_> {
    fn block(&self, statements: &[Spanned<Statement>], indent: &str) -> String {
        let line = |statement: &Spanned<Statement>| match statement.node.results() {
            [] => format!("{indent}pdl.{}\n", self.statement(&statement.node)),
            results => {
                let results = join(results, |&var| name(var));
                format!("{indent}{results} = pdl.{}\n", self.statement(&statement.node))
            }
        };
        statements.iter().map(line).collect()
    }

    fn statement(&self, statement: &Statement) -> String {
        match statement {
            Statement::Operand(var, ty) => {
                let plural = if self.0[*var].is_range() { "s" } else { "" };
                format!("operand{plural}{}", optional(" : ", *ty, name))
            }
            Statement::Type(_, ty) => format!("type{}", optional(" : ", ty.as_ref(), Type::to_string)),
            Statement::Types(_, types) => {
                let list = |types: &Vec<Type>| format!("[{}]", join(types, Type::to_string));
                format!("types{}", optional(" : ", types.as_ref(), list))
            }
            Statement::Attribute(_, ty) => format!("attribute{}", optional(" : ", *ty, name)),
            Statement::ConstantAttribute(_, value) => format!("attribute = {value}"),
            Statement::Operation(_, operation) => self.operation(operation),
            Statement::Result(_, op, index) => format!("result {index} of {}", name(*op)),
            Statement::Results(_, op, None) => format!("results of {}", name(*op)),
            Statement::Results(var, op, Some(group)) => {
                format!("results {group} of {} -> {}", name(*op), self.0[*var])
            }
            Statement::Constraint { call, negated } => {
                let negation = if *negated { " {isNegated = true}" } else { "" };
                format!("apply_native_constraint {}{negation}", self.call(call))
            }
            Statement::Range(var, parts) if parts.is_empty() => format!("range : {}", self.0[*var]),
            Statement::Range(_, parts) => format!("range {}", self.typed(parts)),
            Statement::Rewrite(call) => format!("apply_native_rewrite {}", self.call(call)),
            Statement::Replace(op, Replacement::Operation(new)) => {
                format!("replace {} with {}", name(*op), name(*new))
            }
            // `pdl` cannot spell an empty list, and an op without results is just erased.
            Statement::Replace(op, Replacement::Values(values)) if !values.is_empty() => {
                format!("replace {} with ({})", name(*op), self.typed(values))
            }
            Statement::Erase(op) | Statement::Replace(op, _) => format!("erase {}", name(*op)),
            Statement::Union(left, right) => {
                format!("apply_native_rewrite \"union\"({})", self.typed(&[*left, *right]))
            }
        }
    }

    fn operation(&self, operation: &Operation) -> String {
        let Operation { name: op_name, operands, attributes, types } = operation;
        let mut text = format!("operation{}", optional(" ", op_name.as_deref(), quoted));
        if !operands.is_empty() {
            text += &format!("({})", self.typed(operands));
        }
        if !attributes.is_empty() {
            let entries = join(attributes, |(key, var)| format!("{} = {}", quoted(key), name(*var)));
            text += &format!(" {{{entries}}}");
        }
        if !types.is_empty() {
            text += &format!(" -> ({})", self.typed(types));
        }
        text
    }

    fn call(&self, call: &Call) -> String {
        let mut text = quoted(&call.name);
        if !call.arguments.is_empty() {
            text += &format!("({})", self.typed(&call.arguments));
        }
        if !call.results.is_empty() {
            text += &format!(" : {}", self.kinds(&call.results));
        }
        text
    }

    /// `%0, %1 : !pdl.value, !pdl.type`
    fn typed(&self, vars: &[Var]) -> String {
        format!("{} : {}", join(vars, |&var| name(var)), self.kinds(vars))
    }

    fn kinds(&self, vars: &[Var]) -> String {
        join(vars, |&var| Kind::to_string(&self.0[var]))
    }
}

fn quoted(text: &str) -> String {
    Attribute::string(text).to_string()
}

//! `pdl.pattern`.

use crate::hash::HashSet;
use crate::ir::{Attribute, Dialects, Module, OpId, Position, PrintOptions, Source};
use crate::pattern::pdl::{Pattern, Replacement, Statement};
use crate::pattern::{Kind, Spanned, Var};

use super::instruction::replace_uses;
use super::op::{Draft, Writer, number, split_attributes, types};

/// The text of a module that holds these patterns.
pub fn pdl_text(patterns: &[Pattern]) -> String {
    let mut module = Module::empty(Dialects::default(), Source::new("", ""));
    let body = module.body(module.root()).expect("a new module has a block");
    for written in patterns {
        let op = pattern(&mut module, &with_all_ops_used(written));
        module.move_op(op, Position::End(body));
    }
    let options = PrintOptions { is_generated: true, ..PrintOptions::default() };
    close_replacements(&module.print(&options))
}

/// `pdl` refuses a matched op that nothing uses, as a second root that must only exist may be. So the
/// rewrite gets a range of the results of each such op, which does nothing.
fn with_all_ops_used(pattern: &Pattern) -> Pattern {
    let mut used: HashSet<Var> = pattern.root.into_iter().collect();
    for Spanned { node, .. } in pattern.matching.iter().chain(&pattern.rewrite).rev() {
        if !matches!(node, Statement::Result(it, ..) | Statement::Results(it, ..) if !used.contains(it))
        {
            used.extend(draft(node, pattern).operands);
        }
    }
    let mut completed = pattern.clone();
    for &Spanned { ref node, span } in &pattern.matching {
        if let Statement::Operation(op, _) = *node
            && !used.contains(&op)
        {
            let [results, range] = [(); 2].map(|()| completed.vars.add(Kind::Values));
            let uses =
                [Statement::Results(results, op, None), Statement::Range(range, vec![results])];
            completed.rewrite.splice(0..0, uses.map(|it| Spanned::new(it, span)));
        }
    }
    completed
}

/// MLIR reads a `%name` on the line after `replace … with(…)` as that op's optional operand. An
/// empty list of attributes ends the op.
fn close_replacements(text: &str) -> String {
    let mut closed = String::with_capacity(text.len());
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let is_open = line.trim_start().starts_with("replace ") && line.ends_with(')');
        let is_followed = lines.peek().is_some_and(|next| next.trim_start().starts_with('%'));
        closed.extend([line, if is_open && is_followed { " {}\n" } else { "\n" }]);
    }
    closed
}

/// Writes a pattern. An external rewrite is written as a body that calls the function.
pub fn pattern(module: &mut Module, pattern: &Pattern) -> OpId {
    let mut writer = Writer::new(module, &pattern.vars);
    let [(matching, body), (rewrite, _)] =
        [&pattern.matching, &pattern.rewrite].map(|statements| {
            let (region, block) = writer.region(&[]);
            for statement in statements {
                writer.append(block, draft(&statement.node, pattern), statement.span);
            }
            (region, block)
        });
    let groups = [pattern.root.as_slice(), &[]];
    let rewrite = Draft::segmented("pdl.rewrite", &groups, &[]).with_region(rewrite);
    writer.append(body, rewrite, pattern.span);
    let draft = Draft::new("pdl.pattern", &[], &[]).with_benefit(pattern.benefit);
    writer.finish(draft.with_region(matching), pattern.name.as_ref(), pattern.span)
}

fn draft(statement: &Statement, pattern: &Pattern) -> Draft {
    let results = statement.results();
    let op = |name: &str, operands: &[_]| Draft::new(name, operands, results);
    match statement {
        Statement::Operand(var, ty) if pattern.vars[*var] == Kind::Value => {
            op("pdl.operand", ty.as_slice())
        }
        Statement::Operand(_, types) => op("pdl.operands", types.as_slice()),
        Statement::Type(_, ty) => {
            op("pdl.type", &[]).with_optional("constantType", ty.clone().map(Attribute::from))
        }
        Statement::Types(_, list) => {
            op("pdl.types", &[]).with_optional("constantTypes", list.as_deref().map(types))
        }
        Statement::Attribute(_, ty) => op("pdl.attribute", ty.as_slice()),
        Statement::ConstantAttribute(_, value) => {
            op("pdl.attribute", &[]).with("value", value.clone())
        }
        Statement::Operation(_, it) => {
            let (names, attributes) = split_attributes(&it.attributes);
            Draft::segmented("pdl.operation", &[&it.operands, &attributes, &it.types], results)
                .with_optional("opName", it.name.as_deref().map(Attribute::string))
                .with("attributeValueNames", names)
        }
        Statement::Result(_, of, index) => op("pdl.result", &[*of]).with("index", number(*index)),
        Statement::Results(_, of, group) => {
            op("pdl.results", &[*of]).with_optional("index", group.map(number))
        }
        Statement::Constraint { call, negated } => Draft::call("pdl.apply_native_constraint", call)
            .with("isNegated", Attribute::bool(*negated)),
        Statement::Range(_, elements) => op("pdl.range", elements),
        Statement::Rewrite(call) => Draft::call("pdl.apply_native_rewrite", call),
        Statement::Replace(old, Replacement::Operation(new)) => {
            Draft::segmented("pdl.replace", &[&[*old], &[*new], &[]], &[])
        }
        Statement::Replace(old, Replacement::Values(values)) => {
            Draft::segmented("pdl.replace", &[&[*old], &[], values], &[])
        }
        Statement::Erase(old) => op("pdl.erase", &[*old]),
        Statement::Union(lhs, rhs) => {
            Draft::call("pdl.apply_native_rewrite", &replace_uses(*lhs, *rhs))
        }
    }
}

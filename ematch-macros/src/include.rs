//! `include "file.mlir" { name = function }`: reads the patterns, and binds their natives.

use ematch_runtime::ir::{Diagnostic, Dialects, Module, Span};
use ematch_runtime::pattern::pdl::{Pattern, Statement};
use ematch_runtime::pattern::pipeline::Patterns;
use ematch_runtime::pattern::{Call, Kind, Spelt, natives as engine, read};
use ematch_runtime::suggest::did_you_mean;

use crate::ast::Include;
use crate::errors::bail;
use crate::files::{File, error_in};
use crate::mentions::Mentions;
use crate::natives::{Bound, FnBody, NativeFn, Natives, Role, is_constant};
use crate::vocabulary::hint;

/// The patterns of an included file. Their spans are offsets into it.
pub fn patterns(include: &Include, file: &File, dialects: &Dialects) -> syn::Result<Vec<Pattern>> {
    let in_file = |error| error_in(&include.path, &error);
    let module = Module::parse_with(file.source.clone(), dialects).map_err(in_file)?;
    match read::patterns(&module, module.root())
        .map_err(|fault| in_file(file.source.error(fault)))?
    {
        Patterns::Pdl(patterns) if !patterns.is_empty() => Ok(patterns),
        Patterns::Pdl(_) => {
            bail!(include.path.span(), "this file has no `pdl.pattern` at its top level")
        }
        _ => bail!(
            include.path.span(),
            "`include` takes `pdl.pattern` ops; a lowered matcher can be run with `Patterns::load`"
        ),
    }
}

/// Adds a native for each name that the patterns call.
pub fn bind_natives(
    include: &Include,
    file: &File,
    patterns: &[Pattern],
    natives: &mut Natives,
) -> syn::Result<()> {
    let calls: Vec<_> = patterns.iter().flat_map(calls).collect();
    check_bindings(include, &calls, natives)?;
    for &(role, call, pattern, span) in &calls {
        let [arguments, results] =
            [&call.arguments, &call.results].map(|it| pattern.vars.kinds(it));
        let name = &call.name;
        let fault = |message: String| {
            error_in(&include.path, &file.source.error(Diagnostic::error(span, message)))
        };
        let binding = include.bindings.iter().find(|(bound, _)| *name == bound.value().as_str());
        let function = binding.map(|(_, function)| function.clone());
        if let Some(NativeFn { body: FnBody::Bound(earlier), .. }) = natives.get(role, name) {
            if (&earlier.arguments, &earlier.results) != (&arguments, &results) {
                return Err(fault(format!(
                    "the native `{name}` was first called with other kinds of arguments or results"
                )));
            }
            continue;
        }
        let spelt = Spelt::parse(name).filter(|_| function.is_none() && role == Role::Constraint);
        if let Some(spelt) = spelt {
            if let Some(own) = spelt.signature().filter(|&own| own != (&arguments, &results)) {
                let (takes, gives) = (Kind::list(own.0), Kind::list(own.1));
                return Err(fault(format!("the native `{name}` takes {takes} and gives {gives}")));
            }
            natives.add(role, name.clone(), NativeFn::spelt(spelt));
            continue;
        }
        if function.is_none()
            && !engine::built_in_names(role == Role::Constraint).any(|it| name == it)
        {
            let path = include.path.value();
            return Err(fault(format!(
                "the native `{name}` is not bound; write `include {path:?} {{ \"{name}\" = function }}`"
            )));
        }
        let pure = arguments.iter().chain(&results).all(|&kind| is_constant(kind))
            && (role == Role::Constraint || !results.is_empty())
            && Mentions::of(&function).get("self").is_none();
        let body = FnBody::Bound(Bound { function, arguments, results });
        natives.add(role, name.clone(), NativeFn { pure, body });
    }
    Ok(())
}

type CallAt<'a> = (Role, &'a Call, &'a Pattern, Span);

/// The calls of a pattern, but for those of the `ematch` dialect, which are steps of the engine.
fn calls(pattern: &Pattern) -> impl Iterator<Item = CallAt<'_>> {
    pattern.matching.iter().chain(&pattern.rewrite).filter_map(move |statement| {
        let (role, call) = match &statement.node {
            Statement::Constraint { call, .. } if call.name != engine::ARE_EQUIVALENT => {
                (Role::Constraint, call)
            }
            Statement::Rewrite(call) if !engine::REWRITES.contains(&call.name.as_str()) => {
                (Role::Rewrite, call)
            }
            _ => return None,
        };
        Some((role, call, pattern, statement.span))
    })
}

fn check_bindings(include: &Include, calls: &[CallAt<'_>], natives: &Natives) -> syn::Result<()> {
    let called = || calls.iter().map(|(_, call, ..)| call.name.as_str());
    for (index, (written, _)) in include.bindings.iter().enumerate() {
        let name = written.value();
        if !called().any(|called| called == name) {
            let hint = hint(did_you_mean(&name, called()));
            bail!(written.span(), "the file calls no native `{name}`{hint}");
        }
        let is_taken = |role| natives.get(role, &name.as_str().into()).is_some();
        if include.bindings[..index].iter().any(|(earlier, _)| earlier.value() == name)
            || is_taken(Role::Constraint)
            || is_taken(Role::Rewrite)
        {
            bail!(
                written.span(),
                "`{name}` is bound already; the files of one set share their natives"
            );
        }
    }
    Ok(())
}

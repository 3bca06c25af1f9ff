//! Making a part of a rule set ready to run.

use super::bytecode::Bytecode;
use super::{Matcher, Native, NativeKind, Part};
use crate::ir::{Diagnostic, Dialects, Error, Span};
use crate::pattern::pipeline::{self, Target};
use crate::pattern::{Kind, RewriterId, matcher, pdl_interp};
use crate::suggest::did_you_mean;

/// What rules are linked for. It decides which ops they may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Growing an e-graph: no `replace`, `erase` or `is_arg`.
    Saturate,
    /// Searching an e-graph. No rewriter runs, so none is looked at.
    Search,
    /// Rewriting a module: no e-class helpers.
    Greedy,
}

impl Purpose {
    /// What `pdl` patterns are lowered for.
    pub fn target(self) -> Target {
        if self == Self::Greedy { Target::Destructive } else { Target::EGraph }
    }
}

/// A part whose natives are resolved and whose code is checked. Threads can share it.
pub struct Linked<'a> {
    part: &'a dyn Part,
    target: Target,
    bytecode: Option<Bytecode<'a>>,
}

impl<'a> Linked<'a> {
    /// Links all the rules of a part, for a program with these dialects.
    pub fn new(part: &'a dyn Part, purpose: Purpose, dialects: &Dialects) -> Result<Self, Error> {
        Self::with_rewriters(part, purpose, dialects, &|_| true)
    }

    /// Links the whole matcher of a part, and the rewriters of some of its rules.
    pub fn with_rewriters(
        part: &'a dyn Part,
        purpose: Purpose,
        dialects: &Dialects,
        is_wanted: &dyn Fn(RewriterId) -> bool,
    ) -> Result<Self, Error> {
        if purpose != Purpose::Search && part.compiled(purpose.target()).is_some() {
            return Ok(Self { part, target: purpose.target(), bytecode: None });
        }
        let source = part.source()?.into_owned();
        let mut program = pipeline::to_pdl_interp(source, purpose.target(), dialects);
        program.iter_mut().for_each(|program| program.retain_rewriters(is_wanted));
        Self::load(part, purpose, program)
    }

    /// Links what is left of a part's rules beside their plan.
    pub fn rest(part: &'a dyn Part, rest: matcher::Program) -> Result<Self, Error> {
        Self::load(part, Purpose::Saturate, pipeline::lower(rest, Target::EGraph))
    }

    fn load(
        part: &'a dyn Part,
        purpose: Purpose,
        program: Result<pdl_interp::Program, Diagnostic>,
    ) -> Result<Self, Error> {
        let bytecode = program.and_then(|program| Bytecode::compile(&program, part, purpose));
        let bytecode = Some(bytecode.map_err(|fault| part.locate(fault))?);
        Ok(Self { part, target: purpose.target(), bytecode })
    }

    /// A matcher for one thread. Keep it for many roots: it owns the registers.
    pub fn matcher(&self) -> Box<dyn Matcher + '_> {
        match &self.bytecode {
            Some(bytecode) => Box::new(bytecode.machine()),
            None => self.part.compiled(self.target).expect("the part was compiled when linked"),
        }
    }
}

/// The native that a call names, if the part has it and it takes and gives what the call does.
pub fn find_native<'a>(
    part: &'a dyn Part,
    kind: NativeKind,
    name: &str,
    [passed, expected]: [Vec<Kind>; 2],
    span: Span,
) -> Result<Native<'a>, Diagnostic> {
    if kind == NativeKind::Constraint
        && let Some(fault) = crate::pattern::Spelt::fault_in_term(name, passed.len())
    {
        return Err(Diagnostic::error(span, format!("invalid term in '{name}': {fault}")));
    }
    let native = part.native(kind, name).ok_or_else(|| unknown(part, kind, name, span))?;
    let Some((arguments, results)) = native.signature() else { return Ok(native) };
    let sides = [("takes", arguments, "passes", passed), ("returns", results, "expects", expected)];
    for (declares, declared, uses, used) in sides {
        if declared != used {
            let (declared, used) = (Kind::list(declared), Kind::list(&used));
            let message =
                format!("native {kind} '{name}' {declares} {declared}, but the call {uses} {used}");
            return Err(Diagnostic::error(span, message));
        }
    }
    Ok(native)
}

fn unknown(part: &dyn Part, kind: NativeKind, name: &str, span: Span) -> Diagnostic {
    let other = match kind {
        NativeKind::Constraint => NativeKind::Rewrite,
        NativeKind::Rewrite => NativeKind::Constraint,
    };
    let names = part.native_names(kind);
    let hint = match did_you_mean(name, names.iter().map(|name| name.as_str())) {
        _ if part.native(other, name).is_some() => format!("; it is registered as a {other}"),
        Some(close) => format!("; did you mean '{close}'?"),
        None => String::new(),
    };
    Diagnostic::error(span, format!("unknown native {kind} '{name}'{hint}"))
}

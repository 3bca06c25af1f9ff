//! The rule checker: runs both sides of each `arith` and `math` rule and compares them.
//!
//! A rule is tried at many types (`typing`). At each, its constants and flags are chosen
//! (`choices`), and the ops that the rule would match and create are built as a small program
//! (`instance`, `terms`), which is run on many inputs (`samples`, `judge`). `search` drives those
//! loops. With a solver, `prove` then covers every integer input.
//!
//! An e-graph uses a rule in both directions, so the sides must be poison, or trap, on exactly the
//! same inputs.

mod choices;
mod instance;
mod judge;
mod prove;
mod report;
mod samples;
mod search;
mod signature;
mod terms;
mod typing;

pub use report::{CheckReport, CheckedRule, Judgement};

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use instance::ResolvedRule;
use prove::Solver;

use crate::engine::Rules;
use crate::ir::Error;
use crate::pattern::pipeline::Patterns;

/// A solver turns each bit into variables of its own, so it is of no use far beyond this.
const MAX_WIDTH: u32 = 1024;

/// Looks for counter-examples to rules on `arith` and `math`, guards and natives included.
///
/// It tries every input at small widths, and edge and random values at the others, so a rule that
/// passes is well tested, not proved. The values are the same in every run. With a
/// [`solver`](Self::solver) it also proves the rules on integers.
///
/// ```
/// # use ematch_runtime::check::RuleChecker;
/// # use ematch_runtime::rules::Patterns;
/// let rules = Patterns::parse(r#"
///   pdl.pattern @div_self : benefit(1) {
///     %t = type : i8
///     %x = operand : %t
///     %div = operation "arith.divui"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
///     rewrite %div {
///       %value = attribute = 1 : i8
///       %one = operation "arith.constant" {"value" = %value} -> (%t : !pdl.type)
///       replace %div with %one
///     }
///   }"#)?;
/// let report = RuleChecker::new(&rules).run()?;
/// assert_eq!(report.wrong().count(), 1); // `0 / 0` is not 1.
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct RuleChecker<'a> {
    rules: &'a dyn Rules,
    settings: CheckSettings<'a>,
}

#[derive(Clone, Copy, Debug)]
struct CheckSettings<'a> {
    cases: usize,
    strict: bool,
    solver: Option<&'a str>,
    widths: &'a [u32],
    solver_time: Duration,
    interrupt: Option<&'a AtomicBool>,
}

impl CheckSettings<'_> {
    /// A check that is cut short fails, since the rules after it may be wrong.
    fn poll(&self) -> Result<(), Error> {
        match self.interrupt {
            Some(flag) if flag.load(Ordering::Relaxed) => {
                Err(Error::new("the check was interrupted"))
            }
            _ => Ok(()),
        }
    }
}

impl<'a> RuleChecker<'a> {
    /// A checker of these rules.
    pub fn new(rules: &'a dyn Rules) -> Self {
        let settings = CheckSettings {
            cases: 100_000,
            strict: false,
            solver: None,
            widths: &[4, 8, 32, 64],
            solver_time: Duration::from_secs(60),
            interrupt: None,
        };
        Self { rules, settings }
    }

    /// About how many cases to try for each rule, over all its types. The default is 100,000.
    #[must_use]
    pub fn cases(mut self, cases: usize) -> Self {
        self.settings.cases = cases;
        self
    }

    /// Also demands what the built-in library obeys. A rule must be well-typed on vectors, hold
    /// where `index` has 32 bits, and hold when poison and traps are replaced by fixed values.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.settings.strict = strict;
        self
    }

    /// Proves or refutes each rule on integers with a program that reads SMT-LIB, such as `z3` or
    /// `cvc5`. It is looked for on the path, and any further words are its arguments.
    #[must_use]
    pub fn solver(mut self, command: &'a str) -> Self {
        self.settings.solver = Some(command);
        self
    }

    /// The integer widths of a proof, beside `i1`, `index` and the types that a rule names. The
    /// default is 4, 8, 32 and 64.
    #[must_use]
    pub fn widths(mut self, widths: &'a [u32]) -> Self {
        self.settings.widths = widths;
        self
    }

    /// How long the solver may take over one question. The default is a minute.
    #[must_use]
    pub fn solver_time(mut self, limit: Duration) -> Self {
        self.settings.solver_time = limit;
        self
    }

    /// Makes the check fail once the flag is set.
    pub(crate) fn interrupt(mut self, flag: &'a AtomicBool) -> Self {
        self.settings.interrupt = Some(flag);
        self
    }

    /// Judges every rule. A wrong one is no error: the report lists it.
    ///
    /// # Errors
    /// If a rule calls a native that does not exist, or that fails. If the solver cannot be run or
    /// does not answer in SMT-LIB, or a width is not from 1 to 1,024.
    pub fn run(&self) -> Result<CheckReport, Error> {
        let CheckSettings { solver, solver_time, widths, .. } = self.settings;
        if let Some(width) = widths.iter().find(|width| !(1..=MAX_WIDTH).contains(width)) {
            return Err(Error::new(format!("the width {width} is not from 1 to {MAX_WIDTH}")));
        }
        let mut solver = solver.map(|command| Solver::start(command, solver_time)).transpose()?;
        let mut checked = Vec::new();
        let parts = self.rules.parts();
        let analyses: Vec<_> = parts.iter().flat_map(|part| part.analyses()).collect();
        for part in parts {
            let source = part.source()?;
            for (index, rule) in part.rules().into_iter().enumerate() {
                let (judgement, spreads_poison) = match &*source {
                    Patterns::Pdl(patterns) => {
                        ResolvedRule::new(&*part, &patterns[index], &analyses)
                            .and_then(|rule| {
                                let (sampled, spreads) = search::check(&rule, self.settings)?;
                                Ok((self.prove(&rule, sampled, solver.as_mut())?, spreads))
                            })
                            .map_err(|error| rule.blame(error))?
                    }
                    _ => (
                        Judgement::Unjudged("it is already lowered, and only pdl is read".into()),
                        false,
                    ),
                };
                checked.push(CheckedRule::new(rule, judgement, spreads_poison));
            }
        }
        Ok(CheckReport::new(checked, solver.is_some()))
    }

    /// Samples come first, since they cover more types and give smaller counter-examples.
    fn prove(
        &self,
        rule: &ResolvedRule<'_>,
        sampled: Judgement,
        solver: Option<&mut Solver>,
    ) -> Result<Judgement, Error> {
        let Some(solver) = solver else { return Ok(sampled) };
        let accepted_nothing = sampled == Judgement::Unjudged(search::NOTHING_ACCEPTED.into());
        if sampled != Judgement::Holds && !accepted_nothing {
            return Ok(sampled);
        }
        Ok(match prove::check(rule, solver, self.settings)? {
            Judgement::Sampled(_) if accepted_nothing => sampled,
            judgement => judgement,
        })
    }
}

/// Why the search for a counter-example ends early.
enum Stop {
    Wrong(String),
    Unjudged(String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl std::fmt::Debug for RuleChecker<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RuleChecker").field("settings", &self.settings).finish_non_exhaustive()
    }
}

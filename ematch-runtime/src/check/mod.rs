//! The rule checker: runs both sides of each `arith` and `math` rule and compares them.
//!
//! A rule is tried at many types (`typing`). At each, its constants and flags are chosen
//! (`choices`), and the ops that the rule would match and create are built as a small program
//! (`instance`, `terms`), which is run on many inputs (`samples`, `judge`). `search` drives those
//! loops.
//!
//! An e-graph uses a rule in both directions, so the sides must be poison, or trap, on exactly the
//! same inputs.

mod choices;
mod instance;
mod judge;
mod report;
mod samples;
mod search;
mod signature;
mod terms;
mod typing;

pub use report::{CheckReport, CheckedRule, Judgement};

use crate::engine::Rules;
use crate::ir::Error;
use crate::pattern::pipeline::Patterns;

/// Looks for counter-examples to rules on `arith` and `math`, guards and natives included.
///
/// It tries every input at small widths, and edge and random values at the others, so a rule that
/// passes is well tested, not proved. The values are the same in every run.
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
    settings: CheckSettings,
}

#[derive(Clone, Copy, Debug)]
struct CheckSettings {
    cases: usize,
    strict: bool,
}

impl<'a> RuleChecker<'a> {
    /// A checker of these rules.
    pub fn new(rules: &'a dyn Rules) -> Self {
        Self { rules, settings: CheckSettings { cases: 100_000, strict: false } }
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

    /// Judges every rule. A wrong one is no error: the report lists it.
    ///
    /// # Errors
    /// If a rule calls a native that does not exist, or that fails.
    pub fn run(&self) -> Result<CheckReport, Error> {
        let mut checked = Vec::new();
        let parts = self.rules.parts();
        let analyses: Vec<_> = parts.iter().flat_map(|part| part.analyses()).collect();
        for part in parts {
            let source = part.source()?;
            for (index, rule) in part.rules().into_iter().enumerate() {
                let judgement = match &*source {
                    Patterns::Pdl(patterns) => {
                        search::check(&*part, &patterns[index], &analyses, self.settings)
                            .map_err(|error| rule.blame(error))?
                    }
                    _ => Judgement::Unjudged("it is already lowered, and only pdl is read".into()),
                };
                checked.push(CheckedRule::new(rule, judgement));
            }
        }
        Ok(CheckReport::new(checked))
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

//! Destructive rewriting: apply the best rule at each op until none applies.
//!
//! The order of work is that of MLIR's greedy driver, so that rules that overlap give the same
//! result under both.

mod constants;
mod driver;
mod editor;
mod fold;
mod host;
mod uses;
mod worklist;

use std::fmt;
use std::sync::atomic::AtomicBool;

use crate::engine::Rules;
use crate::ir::{Error, Module, OpId};

/// Applies rules to a module in place, each match replacing what it matched.
///
/// Of the matches at an op, the one of highest benefit is applied. Dead ops are erased, constants
/// are merged, and `arith` and `math` ops are folded before rules see them.
///
/// ```
/// # use ematch_runtime::greedy::Greedy;
/// # use ematch_runtime::rules::Patterns;
/// # use ematch_runtime::ir::Module;
/// let rules = Patterns::parse(
///     r#"pdl.pattern @double_negation : benefit(1) {
///       %x = operand
///       %t = type
///       %inner = operation "arith.negf"(%x : !pdl.value) -> (%t : !pdl.type)
///       %negated = result 0 of %inner
///       %outer = operation "arith.negf"(%negated : !pdl.value) -> (%t : !pdl.type)
///       rewrite %outer { replace %outer with (%x : !pdl.value) }
///     }"#,
/// )?;
/// let mut module = Module::parse(
///     "func.func @f(%x: f32) -> f32 {
///       %0 = arith.negf %x : f32
///       %1 = arith.negf %0 : f32
///       return %1 : f32
///     }",
/// )?;
/// assert_eq!(Greedy::new(&rules).run(&mut module)?.rewrites, 1);
/// assert!(module.to_string().contains("return %arg0"));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Greedy<'a> {
    rules: &'a dyn Rules,
    max_rewrites: Option<usize>,
    fold: bool,
    interrupt: Option<&'a AtomicBool>,
}

/// What a run of [`Greedy`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GreedyReport {
    /// How many matches were applied.
    pub rewrites: usize,
    /// Whether the run was interrupted, so that rules may still apply.
    pub interrupted: bool,
    /// One line for each rule that was not applied somewhere, since it would create an invalid op.
    pub warnings: Vec<String>,
}

impl<'a> Greedy<'a> {
    /// A driver for these rules.
    pub fn new(rules: &'a dyn Rules) -> Self {
        Self { rules, max_rewrites: None, fold: true, interrupt: None }
    }

    /// Sets how many rewrites it takes to conclude that the rules never converge. By default that
    /// is 250,000, and 20 more for each op. Creating an op counts as a further rewrite for each 16
    /// of its operands and results.
    pub fn max_rewrites(self, limit: usize) -> Self {
        Self { max_rewrites: Some(limit), ..self }
    }

    /// Sets whether ops are folded. They are by default.
    pub fn fold(self, fold: bool) -> Self {
        Self { fold, ..self }
    }

    /// Stops the run, between two rewrites, once this flag is set.
    pub fn interrupt(self, flag: &'a AtomicBool) -> Self {
        Self { interrupt: Some(flag), ..self }
    }

    /// Rewrites a module, and verifies the result.
    ///
    /// # Errors
    /// If a rule is faulty or calls an unknown native, a native fails, the rules do not converge, or
    /// the result does not verify. The module is then as it was, as it is after a panic in a native.
    pub fn run(&self, module: &mut Module) -> Result<GreedyReport, Error> {
        let mut copy = module.clone();
        let report = self.run_within(&mut copy, module.root())?;
        copy.verify()?;
        *module = copy;
        Ok(report)
    }

    /// Rewrites what an isolated op holds, with no verification and no way back.
    pub(crate) fn run_within(
        &self,
        module: &mut Module,
        scope: OpId,
    ) -> Result<GreedyReport, Error> {
        driver::run(self, module, scope)
    }
}

impl fmt::Debug for Greedy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Greedy")
            .field("max_rewrites", &self.max_rewrites)
            .field("fold", &self.fold)
            .finish_non_exhaustive()
    }
}

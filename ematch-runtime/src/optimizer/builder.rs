//! The builder through which users saturate.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use crate::engine::settings::{Limits, Phase};
use crate::engine::{Backoff, Goal, Parts, Progress, Report, Rulebook, Rules, Settings, Threads};
use crate::ir::{Error, Module, OpId};
use crate::program::Costs;
use crate::program::Job;
use crate::program::optimize::Stages;
use crate::program::refine::Refinement;
use crate::program::{Recording, Saturated, Scoping, unmatchable};
use crate::rules::{Analysis, Analyzer, AnyAnalysis, Giver};

/// Runs equality saturation with a set of rules.
///
/// It plans its rules only once, so keep it for many modules. Each function has an e-graph of its
/// own, and all limits but that on time apply to each alone. It is `Send` and `Sync`.
///
/// ```
/// # use ematch_runtime::rules::Patterns;
/// # use ematch_runtime::ir::{Error, Module};
/// # use ematch_runtime::optimizer::Optimizer;
/// # use ematch_runtime::engine::Stop;
/// let rules = Patterns::parse(r#"
///     pdl.pattern @commute : benefit(1) {
///       %t = type
///       %a = operand
///       %b = operand
///       %sum = operation "arith.addi"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
///       rewrite %sum {
///         %new = operation "arith.addi"(%b, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
///         replace %sum with %new
///       }
///     }"#)?;
/// let module = Module::parse("
///     func.func @f(%x: i32, %y: i32) -> (i32, i32) {
///       %0 = arith.addi %x, %y : i32
///       %1 = arith.addi %y, %x : i32
///       return %0, %1 : i32, i32
///     }")?;
///
/// let saturated = Optimizer::new(&rules).max_iterations(5).saturate(&module)?;
/// assert_eq!(saturated.report().stop(), Stop::Saturated);
/// assert_eq!(saturated.are_equal(0, [0, 1]), Some(true));
/// # Ok::<(), Error>(())
/// ```
#[must_use]
pub struct Optimizer<'r> {
    /// A fault in the rules waits here for the first run.
    rules: Result<Rulebook<'r>, Error>,
    /// A number that no other list of rules has, by which an e-graph knows its last session's.
    identity: u64,
    pub(crate) settings: Settings<'r>,
    pub(crate) costs: Option<Costs>,
    pub(crate) stages: Stages,
    pub(super) max_recheck: usize,
    pub(crate) refinements: Vec<Arc<dyn Refinement + 'r>>,
}

impl<'r> Optimizer<'r> {
    /// An optimizer with these rules, on one thread.
    pub fn new(rules: &'r dyn Rules) -> Self {
        Self::of_parts(rules.parts())
    }

    pub(crate) fn of_parts(parts: Parts<'r>) -> Self {
        let (rules, settings) = (Ok(Rulebook::default()), Settings::default());
        Self {
            rules,
            identity: 0,
            settings,
            costs: None,
            stages: Stages::default(),
            max_recheck: super::DEFAULT_MAX_RECHECK.parse().expect("the default is a number"),
            refinements: Vec::new(),
        }
        .with_phase(parts)
    }

    /// Adds a phase, in which only these rules run. It starts on the same e-graph when the phase
    /// before it saturates or reaches the limit on iterations.
    pub fn then(self, rules: &'r dyn Rules) -> Self {
        self.with_phase(rules.parts())
    }

    fn with_phase(mut self, parts: Parts<'r>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        self.identity = COUNT.fetch_add(1, Ordering::Relaxed);
        self.rules = self.rules.and_then(|mut rulebook| {
            self.settings.phases.push(Phase::Numbered(rulebook.add_parts(parts)?));
            Ok(rulebook)
        });
        self
    }

    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    /// Replaces the phases. Each is a list of names of rules, with `*` and `?` as in a shell.
    pub fn phases<P: IntoIterator<Item: Into<String>>>(
        mut self,
        phases: impl IntoIterator<Item = P>,
    ) -> Self {
        let phase = |globs: P| Phase::Named(globs.into_iter().map(Into::into).collect());
        self.settings.phases = phases.into_iter().map(phase).collect();
        self
    }

    /// Runs only the rules whose name matches this glob, or that of another call.
    pub fn enable(mut self, glob: impl Into<String>) -> Self {
        self.settings.enabled.push(glob.into());
        self
    }

    /// Never runs the rules whose name matches this glob. It wins over [`enable`](Self::enable).
    pub fn disable(mut self, glob: impl Into<String>) -> Self {
        self.settings.disabled.push(glob.into());
        self
    }

    /// Ends each phase after so many iterations. To saturate, the default is 30.
    pub fn max_iterations(mut self, iterations: usize) -> Self {
        self.settings.max_iterations = Some(iterations);
        self
    }

    /// Stops an e-graph when it has more e-nodes than this, even in the middle of an iteration.
    /// To saturate, the default is a million more than it starts with.
    pub fn max_nodes(mut self, nodes: usize) -> Self {
        self.settings.max_nodes = Some(nodes);
        self
    }

    /// Stops an e-graph when its arrays take about this many bytes.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.settings.max_memory = Some(bytes);
        self
    }

    /// Stops an e-graph when the search of one iteration has visited this many e-nodes. That bounds
    /// a deep pattern, which can take exponential time and add nothing.
    ///
    /// The default is 2,000 for each e-node that [`max_nodes`](Self::max_nodes) allows, and at
    /// least two billion, or with back-off two million.
    pub fn max_search(mut self, visits: usize) -> Self {
        self.settings.max_search = Some(visits);
        self
    }

    /// Stops all e-graphs when a run has taken this long. The result then differs from run to run.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.time_limit = Some(limit);
        self
    }

    /// Stops all e-graphs once the flag is set, as by a handler of Ctrl-C.
    pub fn interrupt(mut self, flag: &'r AtomicBool) -> Self {
        self.settings.interrupt = Some(flag);
        self
    }

    /// Bans rules that match too often, or with `None` never does. To saturate, that is the default.
    pub fn backoff(mut self, backoff: impl Into<Option<Backoff>>) -> Self {
        self.settings.backoff = Some(backoff.into());
        self
    }

    /// Stops an e-graph when it reaches a goal, which is tested between iterations.
    pub fn goal(mut self, goal: Goal<'r>) -> Self {
        self.settings.goal = Some(goal);
        self
    }

    /// Calls a function after each iteration of each e-graph, which `Break` stops. With threads,
    /// the calls for different e-graphs come in no fixed order.
    pub fn on_iteration(
        mut self,
        hook: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'r,
    ) -> Self {
        self.settings.hooks.push(Mutex::new(Box::new(hook)));
        self
    }

    /// Runs an analysis, beside those that the rule sets name.
    pub fn analysis<A: Analysis>(mut self) -> Self {
        self.settings.analyses.push(AnyAnalysis::of::<A>());
        self
    }

    /// Runs an analysis that has state, in the place of any other of its type.
    pub fn analyzer(mut self, analyzer: impl Analyzer + Send + Sync) -> Self {
        self.settings.analyses.push(AnyAnalysis::from_value(analyzer).given_by(Giver::Optimizer));
        self
    }

    /// Whether to count what each rule does, for [`Report::rules`].
    pub fn count_rules(mut self, count: bool) -> Self {
        self.settings.counts_rules = count;
        self
    }

    /// Uses up to this many threads, or with 0 one for each core. The result does not depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.settings.threads = Some(if threads == 0 { cores() } else { threads });
        self
    }

    /// Whether to record why values become equal, for [`Saturated::explain`] and for the
    /// explanations of [`run`](Self::run). Each e-graph is then searched on one thread. The
    /// manual's page `docs/explanations.md` gives the cost.
    pub fn explain(mut self, explain: bool) -> Self {
        self.settings.explains = explain;
        self
    }

    /// Whether to fail, with an explanation, after an iteration that proves two different numbers
    /// equal. It records as [`explain`](Self::explain) does. [`run`](Self::run) always fails so.
    pub fn check_constants(mut self, check: bool) -> Self {
        self.settings.checks_constants = check;
        self
    }

    pub(crate) fn recording(&self) -> Recording {
        match (self.settings.checks_constants, self.settings.explains) {
            (true, _) => Recording::UntilClash,
            (_, true) => Recording::On,
            _ => Recording::Off,
        }
    }

    /// Saturates the functions of a module, and the `equivalence.graph` ops that it has already.
    ///
    /// # Errors
    /// If a rule is faulty, calls an unknown native, or unites values of different types.
    pub fn saturate(&self, module: &Module) -> Result<Saturated, Error> {
        self.saturate_units(module, module.root(), Scoping::Blocks, Limits::SATURATE)
    }

    /// Like [`saturate`](Self::saturate), and stores the e-graphs in the module as ops of the
    /// `equivalence` dialect.
    ///
    /// # Errors
    /// As for [`saturate`](Self::saturate), and if a rule created an op that does not verify. The
    /// module is then as it was.
    pub fn saturate_in_place(&self, module: &mut Module) -> Result<Report, Error> {
        let saturated = self.saturate(module)?;
        let mut output = module.clone();
        let report = saturated.export(&mut output);
        output.verify()?;
        *module = output;
        Ok(report)
    }

    /// Saturates only the `equivalence.graph` ops within `program`.
    pub(crate) fn saturate_graphs(
        &self,
        module: &Module,
        program: OpId,
        defaults: Limits,
    ) -> Result<Saturated, Error> {
        self.saturate_units(module, program, Scoping::Graphs, defaults)
    }

    /// The threads for one run.
    pub(crate) fn new_threads(&self) -> Threads {
        Threads::new(self.settings.threads.unwrap_or(1))
    }

    /// The planned rules and the settings, to drive an [`Engine`](super::Engine) with.
    #[doc(hidden)]
    pub fn parts(&self) -> Result<(&Rulebook<'r>, &Settings<'r>), Error> {
        Ok((self.rules.as_ref().map_err(Error::clone)?, &self.settings))
    }

    fn saturate_units(
        &self,
        module: &Module,
        program: OpId,
        scoping: Scoping,
        defaults: Limits,
    ) -> Result<Saturated, Error> {
        let (recording, threads) = (self.recording(), &self.new_threads());
        let (rulebook, settings) = self.parts()?;
        let run = &settings.start(rulebook, defaults)?;
        let rules = &rulebook.link(module.dialects(), run)?;
        let mut saturated =
            Job { module, scoping, recording, rules, run, threads }.saturate(&[program])?;
        let opaque = saturated.units.iter().flat_map(|(_, unit)| &unit.imported.opaque_ops);
        saturated.report.warnings.extend(self.settings.former_rules(rulebook));
        saturated.report.warnings.extend(unmatchable::warnings(opaque, || rulebook.matched_ops()));
        Ok(saturated)
    }
}

impl std::fmt::Debug for Optimizer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rules = self.rules.as_ref().map(|rulebook| rulebook.rules().len());
        f.debug_struct("Optimizer").field("rules", &rules).finish_non_exhaustive()
    }
}

//! The distinct steps of a set of matchers, and each matcher as a list of them.

use crate::hash::HashMap;
use crate::ir::{Diagnostic, Span};
use crate::pattern::matcher::{Matcher, Step};
use crate::pattern::{Kind, MAX_CONSTRAINTS, Spanned, Success, Test, Var, Vars};

/// A place in [`Pool::steps`]. Steps are numbered by first appearance.
pub(super) type StepId = usize;

/// Which equal steps of different matchers are one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    All,
    NoConstraintWithResults,
}

pub(super) struct Pool {
    pub(super) vars: Vars,
    pub(super) root: Var,
    pub(super) steps: Vec<PooledStep>,
    pub(super) paths: Vec<Path>,
}

pub(super) struct PooledStep {
    /// Over the pool's variables. A loop has no body.
    pub(super) step: Spanned<Step>,
    /// The steps that must come before it wherever both occur.
    pub(super) dependencies: Vec<StepId>,
    /// The last path that has it.
    last_path: Option<usize>,
}

/// One matcher.
pub(super) struct Path {
    /// Without repeats.
    pub(super) steps: Vec<StepId>,
    pub(super) success: Spanned<Success>,
}

impl PooledStep {
    pub(super) fn is_loop(&self) -> bool {
        matches!(self.step.node, Step::ForEach { .. })
    }

    fn is_constraint(&self) -> bool {
        matches!(self.step.node, Step::Test(Test::Constraint { .. }))
    }
}

impl Pool {
    pub(super) fn new(matchers: &[&Matcher], sharing: Sharing) -> Result<Self, Diagnostic> {
        let mut vars = Vars::default();
        let placeholders = Kind::ALL.map(|kind| vars.add(kind));
        let root = vars.add(Kind::Operation);
        let mut builder = PoolBuilder {
            providers: vec![None; vars.len()],
            pool: Self { vars, root, steps: Vec::new(), paths: Vec::new() },
            ids: HashMap::default(),
            placeholders,
            sharing,
        };
        for matcher in matchers {
            builder.add(matcher)?;
        }
        Ok(builder.pool)
    }
}

struct PoolBuilder {
    pool: Pool,
    /// Each step, with placeholders for its results.
    ids: HashMap<Step, StepId>,
    /// One variable per kind, so that steps whose results differ in kind stay apart.
    placeholders: [Var; Kind::ALL.len()],
    /// The step after which a variable can be used: its null check, or else its definition.
    providers: Vec<Option<StepId>>,
    sharing: Sharing,
}

impl PoolBuilder {
    fn add(&mut self, matcher: &Matcher) -> Result<(), Diagnostic> {
        let (line, mut success) = straight_line(matcher)?;
        let is_constraint =
            |it: &&&Spanned<Step>| matches!(it.node, Step::Test(Test::Constraint { .. }));
        if let Some(excess) = line.iter().filter(is_constraint).nth(MAX_CONSTRAINTS) {
            let message =
                format!("a pattern may call at most {MAX_CONSTRAINTS} native constraints");
            return Err(Diagnostic::error(excess.span, message));
        }
        // Only the root keeps this first value: a step defines every other variable.
        let mut pooled = vec![self.pool.root; matcher.vars.len()];
        let mut steps = Vec::with_capacity(line.len());
        for Spanned { node: step, span } in line {
            let mut key = match *step {
                Step::ForEach { element, range, .. } => {
                    Step::ForEach { element, range, body: Vec::new() }
                }
                _ => step.clone(),
            };
            key.map_operands(|var| pooled[var.index()]);
            for result in key.results_mut() {
                *result = self.placeholders[matcher.vars[*result] as usize];
            }
            let id = self.intern(key, *span);
            for (own, shared) in step.results().iter().zip(self.pool.steps[id].step.node.results())
            {
                pooled[own.index()] = *shared;
            }
            self.append(id, &mut steps);
        }
        success.node.inputs.iter_mut().for_each(|var| *var = pooled[var.index()]);
        self.pool.paths.push(Path { steps, success });
        Ok(())
    }

    fn intern(&mut self, key: Step, span: Span) -> StepId {
        if let Some(&id) = self.ids.get(&key).filter(|&&id| self.may_reuse(&self.pool.steps[id])) {
            return id;
        }
        let id = self.pool.steps.len();
        let mut step = key.clone();
        self.ids.insert(key, id);
        let dependencies =
            step.operands().into_iter().filter_map(|var| self.providers[var.index()]);
        let dependencies = dependencies.collect();
        for result in step.results_mut() {
            *result = self.pool.vars.add(self.pool.vars[*result]);
            self.providers.push(Some(id));
        }
        if let Step::Test(Test::NotNull(var)) = step {
            self.providers[var.index()] = Some(id);
        }
        let step = Spanned::new(step, span);
        self.pool.steps.push(PooledStep { step, dependencies, last_path: None });
        id
    }

    fn may_reuse(&self, step: &PooledStep) -> bool {
        if step.last_path == Some(self.pool.paths.len()) {
            // Two loops of one matcher over one range choose their elements independently.
            return !step.is_loop();
        }
        self.sharing == Sharing::All || !step.is_constraint() || step.step.node.results().is_empty()
    }

    fn append(&mut self, id: StepId, path: &mut Vec<StepId>) {
        let (steps, this_path) = (&mut self.pool.steps, self.pool.paths.len());
        if steps[id].last_path.replace(this_path) == Some(this_path) {
            return;
        }
        if steps[id].is_constraint() {
            let guards: Vec<_> = path.iter().filter(|&&it| !steps[it].is_constraint()).collect();
            steps[id].dependencies.extend(guards);
        }
        path.push(id);
    }
}

/// The steps of a matcher, loop headers among them, and its success.
fn straight_line(matcher: &Matcher) -> Result<(Vec<&Spanned<Step>>, Spanned<Success>), Diagnostic> {
    const ONE_SUCCESS: &str = "expects exactly one `match.success` per input matcher";
    const NO_BRANCHES: &str = "does not support nested `try`/`switch_*` in input matchers";
    const LOOP_LAST: &str = "requires `match.foreach` to be the last op in its block; \
                             ops following the loop would be absorbed into its body";
    let error = |span, message| Diagnostic::error(span, format!("combine-matchers {message}"));
    let (mut line, mut success) = (Vec::new(), None);
    let mut rest = matcher.body.iter();
    while let Some(step) = rest.next() {
        match &step.node {
            Step::Try(_) | Step::Switch(_) => return Err(error(step.span, NO_BRANCHES)),
            Step::Success(_) if success.is_some() => return Err(error(step.span, ONE_SUCCESS)),
            Step::Success(found) => success = Some(Spanned::new(found.clone(), step.span)),
            Step::ForEach { .. } if rest.len() > 0 => return Err(error(step.span, LOOP_LAST)),
            Step::ForEach { body, .. } => {
                line.push(step);
                rest = body.iter();
            }
            Step::Do(_) | Step::Test(_) => line.push(step),
        }
    }
    Ok((line, success.ok_or_else(|| error(matcher.span, ONE_SUCCESS))?))
}

//! The loop: rounds over all ops, last op first, until one changes nothing.

use std::sync::atomic::Ordering;

use super::constants::HoistedConstants;
use super::editor::{Editor, is_opaque};
use super::fold::fold;
use super::host::{Choice, InsertionSite, MatchFinder, PendingEdits, op_handle, op_id};
use super::{Greedy, GreedyReport};
use crate::engine::Parts;
use crate::hash::HashSet;
use crate::ir::{Attribute, AttributeKind, Error, Location, Module, OpId};
use crate::pattern::RewriterId;
use crate::rules::{Linked, Matcher, Purpose, RuleInfo};

/// MLIR's limit. Within a round rewrites cascade, so rules that converge need few rounds.
const MAX_ROUNDS: usize = 10;
const BASE_REWRITES: usize = 250_000;
const REWRITES_PER_OP: usize = 20;
/// A pattern with many roots can take exponential time at one op.
const BASE_STEPS: usize = 1_000_000;
const STEPS_PER_OP: usize = 20;
/// Ever wider ops must use up the budget too, before they use up the memory.
const VALUES_PER_REWRITE: usize = 16;
/// Along a chain of rewrites, fused locations would otherwise grow quadratically.
const MAX_FUSED: usize = 32;

pub(super) fn run(
    options: &Greedy<'_>,
    module: &mut Module,
    scope: OpId,
) -> Result<GreedyReport, Error> {
    let parts = options.rules.parts();
    let linked = parts.iter().map(|part| Linked::new(&**part, Purpose::Greedy, module.dialects()));
    let linked = linked.collect::<Result<Vec<_>, _>>()?;
    let editor = Editor::new(module, scope);
    let size = editor.ops().len();
    let mut driver = Driver {
        options,
        parts: &parts,
        matchers: linked.iter().map(Linked::matcher).collect(),
        limit: options.max_rewrites.unwrap_or(BASE_REWRITES + REWRITES_PER_OP * size),
        max_steps: BASE_STEPS + STEPS_PER_OP * size,
        spent: 0,
        last_rule: None,
        warned: HashSet::default(),
        report: GreedyReport::default(),
        editor,
    };
    for _ in 0..MAX_ROUNDS {
        if !driver.round()? {
            return Ok(driver.report);
        }
    }
    Err(driver.divergence(scope, &format!("in {MAX_ROUNDS} rounds")))
}

struct Driver<'a> {
    options: &'a Greedy<'a>,
    parts: &'a Parts<'a>,
    matchers: Vec<Box<dyn Matcher + 'a>>,
    editor: Editor<'a>,
    limit: usize,
    spent: usize,
    /// The most steps of the search at one op.
    max_steps: usize,
    last_rule: Option<(usize, RewriterId)>,
    /// The rules that the report has a warning about.
    warned: HashSet<(usize, RewriterId)>,
    report: GreedyReport,
}

impl Driver<'_> {
    /// Says whether another round is needed.
    fn round(&mut self) -> Result<bool, Error> {
        self.editor.erase_unreachable_blocks()?;
        let mut constants = HoistedConstants::default();
        for op in self.editor.ops() {
            if !constants.merge(&mut self.editor, op)? {
                self.editor.queue(op);
            }
        }
        let mut changed = false;
        while let Some(op) = self.editor.worklist.pop() {
            if self.editor.module.contains(op) {
                changed |= self.visit(op)?;
                self.editor.sweep();
            }
            if self.options.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                self.report.interrupted = true;
                return Ok(false);
            }
        }
        Ok(changed)
    }

    /// Erases, folds or rewrites an op. Says whether it did.
    fn visit(&mut self, op: OpId) -> Result<bool, Error> {
        if self.editor.is_dead(op) {
            self.editor.erase(op)?;
            return Ok(true);
        }
        if is_opaque(self.editor.module, op) {
            return Ok(false);
        }
        if self.options.fold && fold(&mut self.editor, op)? {
            return Ok(true);
        }
        let mut search = MatchFinder::default();
        while let Some(choice) = self.best_match(op, search)? {
            if self.spent >= self.limit {
                self.last_rule = Some((choice.part, choice.rule));
                return Err(self.divergence(op, &format!("within max-rewrites={}", self.limit)));
            }
            let applied = self.apply(op, &choice);
            if applied.map_err(|error| self.rule(choice.part, choice.rule).blame(error))? {
                self.report.rewrites += 1;
                self.last_rule = Some((choice.part, choice.rule));
                return Ok(true);
            }
            search = MatchFinder { tried: Some(choice.rank), ..MatchFinder::default() };
        }
        Ok(false)
    }

    fn best_match(&mut self, root: OpId, search: MatchFinder) -> Result<Option<Choice>, Error> {
        let interrupt = self.options.interrupt;
        let search = MatchFinder { steps_left: Some(self.max_steps), ..search };
        let mut site =
            InsertionSite { editor: &mut self.editor, root, interrupt, search, changes: None };
        for (part, matcher) in self.matchers.iter_mut().enumerate() {
            site.search.part = part;
            // The matcher of compiled rules has no file to point at, and no one rule to blame.
            let at_root = |error: Error, module: &Module| match error.line_and_column() {
                Some(_) => error,
                None => error.clone().restated(module.error_at(root, error.message())),
            };
            let outcome = matcher.search(&mut site, op_handle(root));
            outcome.map_err(|error| at_root(error, site.editor.module))?;
        }
        if site.search.steps_left.is_none() {
            let message = format!("matching this op takes more than {} steps", self.max_steps);
            return Err(site.editor.module.error_at(root, message));
        }
        // A search that was cut short may have missed a better match.
        let is_interrupted = interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed));
        Ok(site.search.best.filter(|_| !is_interrupted))
    }

    /// Runs a match's rewriter. If that comes to nothing, takes back the ops that it created.
    fn apply(&mut self, root: OpId, choice: &Choice) -> Result<bool, Error> {
        let queued = self.editor.worklist.len();
        let changes =
            Some(PendingEdits { location: self.location(root, choice), ..PendingEdits::default() });
        let search = MatchFinder::default();
        let mut site =
            InsertionSite { editor: &mut self.editor, root, interrupt: None, search, changes };
        let outcome = self.matchers[choice.part].rewrite(&mut site, choice.rule, &choice.inputs);
        let PendingEdits { created, committed, united, refused, .. } =
            site.changes.unwrap_or_default();
        let complete = match refused {
            Some((op, fault)) if !committed => {
                if self.warned.insert((choice.part, choice.rule)) {
                    self.report
                        .warnings
                        .push(self.rule(choice.part, choice.rule).refusal(&op, &fault));
                }
                false
            }
            _ => outcome?,
        };
        if committed && !complete {
            return Err(Error::new("a native gave up after its rule had changed the program"));
        }
        let applied = committed || (complete && !united);
        if applied {
            let module = &*self.editor.module;
            let width = |&op: &OpId| module[op].operands.len() + module[op].results().len();
            self.spent +=
                1 + created.iter().map(|op| width(op) / VALUES_PER_REWRITE).sum::<usize>();
        } else {
            self.editor.worklist.truncate(queued);
            created.into_iter().rev().for_each(|op| self.editor.withdraw(op));
        }
        Ok(applied)
    }

    /// The location of the ops that a match creates, if any matched op has one written.
    fn location(&self, root: OpId, choice: &Choice) -> Option<Attribute> {
        let written = |op: OpId| self.editor.module[op].location.clone();
        let parts: Vec<_> = choice.ops.iter().filter_map(|&op| written(op_id(op))).collect();
        let fused = (!parts.is_empty()).then(|| Attribute::fused_location(&parts));
        let is_short = |fused: &Attribute| match fused.kind() {
            AttributeKind::Location(Location::Fused(parts, _)) => parts.len() <= MAX_FUSED,
            _ => true,
        };
        fused.filter(is_short).or_else(|| written(root))
    }

    fn rule(&self, part: usize, rule: RewriterId) -> RuleInfo {
        self.parts[part].rules().swap_remove(rule.index())
    }

    fn divergence(&self, at: OpId, limit: &str) -> Error {
        let mut message = format!("the rules did not converge {limit}");
        if let Some((part, rule)) = self.last_rule {
            let RuleInfo { name, file, line, column, .. } = self.rule(part, rule);
            message += &format!("; rule '{name}' at {file}:{line}:{column} still applies");
        }
        self.editor.module.error_at(at, message)
    }
}

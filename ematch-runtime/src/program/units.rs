//! Working through every unit of a module, on as many threads as there is work for.
//!
//! Nested units are found while their parent is scanned, so units are taken level by level. Each
//! thread has a worker, which takes the next unit from a shared counter.

use std::mem::take;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::explaining::{Recording, clash};
use super::saturated::SaturatedUnit;
use super::{Imported, Importer, Outline, Saturated, Scoping};
use crate::egraph::{Array, Graph, boxed};
use crate::engine::saturate::lap;
use crate::engine::{
    Engine, GraphReport, Heads, LinkedRules, Report, RuleReport, Run, Subject, Threads, Timings,
};
use crate::explain::{Recorder, Trace};
use crate::ir::{Attribute, Error, Module, OpId};

/// Threads start when the work on one has taken this long.
const SOLO_TIME: Duration = Duration::from_micros(300);
/// A thread takes units until they have so many ops.
const OPS_AHEAD: usize = 512;
/// It also stops once it has its fair share of the units that are left, divided by this.
const SHARE_DIVISOR: usize = 32;

/// A module, and the rules and settings to saturate its units with.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a, 'r> {
    pub(crate) module: &'a Module,
    pub(crate) scoping: Scoping,
    pub(crate) recording: Recording,
    pub(crate) rules: &'a LinkedRules<'a>,
    pub(crate) run: &'a Run<'a, 'r>,
    pub(crate) threads: &'a Threads,
}

/// What one thread reuses from unit to unit.
pub(super) struct Worker<'a, 'r> {
    engine: Engine<'a, 'r>,
    importer: Importer,
    pub(super) graph: Graph,
    pub(super) heads: Heads,
}

/// What became of all units.
pub(super) struct Finished<T> {
    /// The number of each unit's table of heads, and its result, in the order of the program.
    pub(super) units: Vec<(usize, T)>,
    pub(super) heads: Vec<Heads>,
    pub(super) report: Report,
}

/// A unit's result, unless there was nothing to saturate.
pub(super) type UnitResult<T> = Result<Option<(T, GraphReport)>, Error>;

/// The owners of one level, and the next to be taken.
struct Level<'a> {
    owners: &'a [OpId],
    next: AtomicUsize,
    /// The first owner that failed. Those before it still run, so every run gives one error.
    failed: AtomicUsize,
}

impl Level<'_> {
    fn has_failed_before(&self, number: usize) -> bool {
        self.failed.load(Ordering::Relaxed) < number
    }
}

/// What one thread did on one level. The numbers are those of the level's owners.
struct Share<T> {
    totals: Option<(Heads, Vec<RuleReport>, Timings)>,
    units: Array<FinishedUnit<T>>,
    inner_units: Vec<(usize, OpId)>,
    error: Option<(usize, Error)>,
}

struct FinishedUnit<T> {
    number: usize,
    /// Where its owner stands in the source.
    offset: Option<usize>,
    /// The number of its table of heads, once all threads have ended.
    heads: usize,
    result: T,
    report: GraphReport,
}

impl<'a, 'r> Job<'a, 'r> {
    /// Saturates the units within some ops, of which none holds another.
    pub(crate) fn saturate(&self, programs: &[OpId]) -> Result<Saturated, Error> {
        let Finished { units, heads, report } =
            self.each_unit(programs, |worker, (), outline| {
                let Worker { engine, importer, graph, heads } = worker;
                let mut clock = self.run.settings.is_timed.then(Instant::now);
                let imported =
                    importer.import(self.module, outline, (graph, heads), self.rules.may_trap)?;
                lap(&mut clock, &mut engine.timings.import);
                let (report, trace) = self.saturate_unit(worker, &imported, self.recording)?;
                let graph = worker.graph.freeze();
                Ok(Some((boxed(SaturatedUnit { imported, graph, trace }), report)))
            })?;
        let rules = if self.recording == Recording::Off { &[] } else { self.rules.rules };
        Ok(Saturated { heads, units, report, rules: rules.to_vec() })
    }

    /// Runs `work` on each unit that has a scope. Each thread keeps a state `S` for it.
    pub(super) fn each_unit<S: Default, T: Send>(
        &self,
        programs: &[OpId],
        work: impl Fn(&mut Worker<'a, 'r>, &mut S, Outline) -> UnitResult<T> + Sync,
    ) -> Result<Finished<T>, Error> {
        let counted = self.rules.rules.iter().filter(|_| self.run.settings.counts_rules);
        let mut report = Report::new(Vec::new(), counted.map(RuleReport::new).collect());
        let (mut all_heads, mut units, mut owners) =
            (Vec::new(), Array::default(), programs.to_vec());
        while !owners.is_empty() {
            let (first, mut inner_units, mut errors) = (units.len(), Vec::new(), Vec::new());
            for mut share in self.level(&owners, &work) {
                share.units.iter_mut().for_each(|unit| unit.heads = all_heads.len());
                if units.is_empty() {
                    units = share.units;
                } else {
                    units.append(&mut share.units);
                }
                inner_units.append(&mut share.inner_units);
                errors.extend(share.error);
                if let Some((heads, rules, timings)) = share.totals {
                    all_heads.push(heads);
                    report.add_totals(&rules, timings);
                }
            }
            if let Some((_, error)) = errors.into_iter().min_by_key(|&(number, _)| number) {
                return Err(error);
            }
            units[first..].sort_by_key(|unit| unit.number);
            inner_units.sort_by_key(|&(number, _)| number);
            owners = inner_units.into_iter().map(|(_, owner)| owner).collect();
        }
        units.sort_by_key(|unit| unit.offset);
        let (units, graphs) = units.drain(..).map(|it| ((it.heads, it.result), it.report)).unzip();
        report.set_graphs(graphs);
        Ok(Finished { units, heads: all_heads, report })
    }

    /// The calling thread works alone until the level proves to be worth more.
    fn level<S: Default, T: Send>(
        &self,
        owners: &[OpId],
        work: &(impl Fn(&mut Worker<'a, 'r>, &mut S, Outline) -> UnitResult<T> + Sync),
    ) -> Vec<Share<T>> {
        let level =
            Level { owners, next: AtomicUsize::new(0), failed: AtomicUsize::new(usize::MAX) };
        if self.threads.count() == 1 || owners.len() == 1 {
            return vec![self.share(&level, work, None)];
        }
        let shares = Mutex::new(Vec::new());
        let finish = |share| shares.lock().expect("pushing does not panic").push(share);
        let is_small = self.module.children(owners[0]).nth(64).is_none();
        if owners.len() > 2 * self.threads.count() && is_small {
            finish(self.share(&level, work, Some(Instant::now() + SOLO_TIME)));
        }
        if level.next.load(Ordering::Relaxed) < owners.len() {
            self.threads.on_each(|| finish(self.share(&level, work, None)));
        }
        shares.into_inner().expect("pushing does not panic")
    }

    fn share<S: Default, T>(
        &self,
        level: &Level<'_>,
        work: impl Fn(&mut Worker<'a, 'r>, &mut S, Outline) -> UnitResult<T>,
        until: Option<Instant>,
    ) -> Share<T> {
        let (mut worker, mut state, mut outlines) = (None, S::default(), Vec::new());
        let (mut units, mut inner_units, mut error) = (Array::default(), Vec::new(), None);
        while error.is_none() && until.is_none_or(|until| Instant::now() < until) {
            self.take_units(level, until.is_none(), &mut outlines);
            if outlines.is_empty() {
                break;
            }
            for (number, mut outline) in outlines.drain(..) {
                inner_units
                    .extend(take(&mut outline.inner_units).into_iter().map(|it| (number, it)));
                let offset = self.module[outline.owner].span.offset();
                let result = match &mut worker {
                    _ if !outline.has_scopes() || level.has_failed_before(number) => Ok(None),
                    Some(worker) => work(worker, &mut state, outline),
                    None => {
                        self.worker().and_then(|it| work(worker.insert(it), &mut state, outline))
                    }
                };
                match result {
                    Ok(None) => {}
                    Ok(Some((result, report))) => {
                        units.push(FinishedUnit { number, offset, heads: 0, result, report });
                    }
                    Err(cause) => {
                        level.failed.fetch_min(number, Ordering::Relaxed);
                        error = Some((number, cause));
                    }
                }
            }
        }
        let totals = worker.map(|Worker { engine, heads, .. }| {
            (heads, engine.rule_reports().to_vec(), engine.timings)
        });
        Share { totals, units, inner_units, error }
    }

    /// Outlines the next unit and, if `may_read_ahead` and many are left, some small ones after it.
    /// Their ops lie side by side in cold memory, which the processor fetches ahead of one long walk.
    fn take_units(
        &self,
        level: &Level<'_>,
        may_read_ahead: bool,
        taken: &mut Vec<(usize, Outline)>,
    ) {
        let mut ops = 0;
        loop {
            let number = level.next.fetch_add(1, Ordering::Relaxed);
            if number >= level.owners.len() || level.has_failed_before(number) {
                return;
            }
            let outline = Outline::new(self.module, level.owners[number], self.scoping);
            ops += outline.sites.len();
            taken.push((number, outline));
            let left = (level.owners.len() - number) / self.threads.count();
            if !may_read_ahead || ops >= OPS_AHEAD || taken.len() * SHARE_DIVISOR > left {
                return;
            }
        }
    }

    fn worker(&self) -> Result<Worker<'a, 'r>, Error> {
        let mut heads = Heads::for_module(self.module);
        let engine = Engine::new(self.rules, self.run, self.threads, &mut heads)?;
        Ok(Worker { engine, importer: Importer::default(), graph: Graph::default(), heads })
    }

    /// Saturates the unit that has been imported into the worker's graph.
    pub(super) fn saturate_unit(
        &self,
        Worker { engine, graph, heads, .. }: &mut Worker<'a, 'r>,
        imported: &Imported,
        recording: Recording,
    ) -> Result<(GraphReport, Option<Box<Trace>>), Error> {
        let (module, owner) = (self.module, imported.outline.owner);
        let results: Vec<_> =
            self.run.settings.goal.iter().flat_map(|_| imported.results()).collect();
        let name = module[owner].attribute("sym_name").and_then(Attribute::as_str).map(Into::into);
        let mut recorder = (recording != Recording::Off).then(|| {
            let program = imported.describe(module, Option::clone(&name));
            Recorder::new(program, graph, recording == Recording::UntilClash)
        });
        if recorder.is_none() {
            graph.allow_renumbering();
        }
        let observer = recorder.as_mut().map(|it| it as _);
        let subject = Subject { name, results: &results, arguments: &imported.arguments, observer };
        let mut analyses = engine.analyses();
        let report = engine.saturate((graph, heads, &mut analyses), subject)?;
        let saw_clash = recorder.as_ref().is_some_and(Recorder::saw_clash);
        let trace = recorder.map(|recorder| Box::new(recorder.finish()));
        if let Some(trace) = trace.as_ref().filter(|_| saw_clash) {
            let error = clash(trace, self.rules.rules, heads, (module, owner));
            return Err(error.expect("a trace proves all that its graph does"));
        }
        Ok((report, trace))
    }
}

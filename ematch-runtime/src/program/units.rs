//! Saturating every unit of a module, on as many threads as there is work for.
//!
//! A unit shows the units inside it, so they are taken level by level. Each thread has a worker,
//! which takes the next units from a shared counter.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::explaining::{Recording, clash};
use super::saturated::SaturatedUnit;
use super::{Importer, Outline, Saturated, Scoping};
use crate::egraph::Graph;
use crate::engine::rulebook::LinkedRules;
use crate::engine::saturate::lap;
use crate::engine::settings::Run;
use crate::engine::{Engine, GraphReport, Heads, Report, RuleReport, Subject, Threads, Timings};
use crate::explain::Recorder;
use crate::ir::{Attribute, Error, Module, OpId};

/// Threads start when the work on one has taken this long.
const SOLO_TIME: Duration = Duration::from_micros(300);

pub(crate) struct Job<'a, 'r> {
    pub(crate) module: &'a Module,
    pub(crate) scoping: Scoping,
    pub(crate) recording: Recording,
    pub(crate) rules: &'a LinkedRules<'a>,
    pub(crate) run: &'a Run<'a, 'r>,
    pub(crate) threads: &'a Threads,
}

/// The owners of one level, and the next to be taken.
struct Level<'a> {
    owners: &'a [OpId],
    next: AtomicUsize,
    /// The first owner that failed. Those before it still run, so every run gives one error.
    failed: AtomicUsize,
}

/// What one worker did on one level.
struct Share {
    heads: Heads,
    outcomes: Vec<(usize, Result<Outcome, Error>)>,
    rules: Vec<RuleReport>,
    timings: Timings,
}

struct Outcome {
    inner_units: Vec<OpId>,
    unit: Option<Box<(SaturatedUnit, GraphReport)>>,
}

impl Job<'_, '_> {
    pub(crate) fn saturate(&self, programs: &[OpId]) -> Result<Saturated, Error> {
        let (mut all_heads, mut units, mut timings) = (Vec::new(), Vec::new(), Timings::default());
        let counted = self.rules.rules.iter().filter(|_| self.run.settings.counts_rules);
        let mut rules: Vec<_> = counted.map(RuleReport::new).collect();
        let mut owners = programs.to_vec();
        while !owners.is_empty() {
            let mut outcomes = Vec::with_capacity(owners.len());
            for share in self.level(&owners) {
                let heads = all_heads.len();
                outcomes.extend(share.outcomes.into_iter().map(|(number, it)| (number, heads, it)));
                all_heads.push(share.heads);
                rules.iter_mut().zip(&share.rules).for_each(|(total, rule)| total.merge(rule));
                timings += share.timings;
            }
            outcomes.sort_by_key(|&(number, ..)| number);
            owners.clear();
            for (_, heads, outcome) in outcomes {
                let Outcome { inner_units, unit } = outcome?;
                owners.extend(inner_units);
                units.extend(unit.map(|unit| (heads, unit)));
            }
        }
        units.sort_by_cached_key(|(_, unit)| {
            self.module[unit.0.imported.outline.owner].span.offset()
        });
        let (units, graphs) = units.into_iter().map(|(heads, it)| ((heads, it.0), it.1)).unzip();
        let mut report = Report::new(graphs, rules);
        report.timings = timings;
        let rules = if self.recording == Recording::Off { &[] } else { self.rules.rules };
        Ok(Saturated { heads: all_heads, units, report, rules: rules.to_vec() })
    }

    /// The calling thread works alone until the level proves to be worth more.
    fn level(&self, owners: &[OpId]) -> Vec<Share> {
        let level =
            Level { owners, next: AtomicUsize::new(0), failed: AtomicUsize::new(usize::MAX) };
        if self.threads.count() == 1 || owners.len() == 1 {
            return vec![self.work(&level, None)];
        }
        let shares = Mutex::new(Vec::new());
        let finish = |share| shares.lock().expect("pushing does not panic").push(share);
        if owners.len() > 2 * self.threads.count() && self.is_small(owners[0]) {
            finish(self.work(&level, Some(Instant::now() + SOLO_TIME)));
        }
        if level.next.load(Ordering::Relaxed) < owners.len() {
            self.threads.on_each(|| finish(self.work(&level, None)));
        }
        shares.into_inner().expect("pushing does not panic")
    }

    fn is_small(&self, owner: OpId) -> bool {
        self.module.children(owner).nth(64).is_none()
    }

    fn work(&self, level: &Level<'_>, until: Option<Instant>) -> Share {
        let mut heads = Heads::new(self.module.dialects().clone());
        let mut worker = None;
        let mut outcomes = Vec::new();
        while until.is_none_or(|until| Instant::now() < until) {
            let number = level.next.fetch_add(1, Ordering::Relaxed);
            let Some(&owner) = level.owners.get(number) else { break };
            if level.failed.load(Ordering::Relaxed) < number {
                break;
            }
            let outcome = self.unit(owner, &mut worker, &mut heads);
            let has_failed = outcome.is_err();
            outcomes.push((number, outcome));
            if has_failed {
                level.failed.fetch_min(number, Ordering::Relaxed);
            }
        }
        let engine = worker.map(|worker: Worker<'_, '_>| worker.engine);
        let rules = engine.iter().flat_map(Engine::rule_reports).cloned().collect();
        Share { heads, outcomes, rules, timings: engine.map(|it| it.timings).unwrap_or_default() }
    }
}

/// What one thread reuses from unit to unit.
struct Worker<'a, 'r> {
    engine: Engine<'a, 'r>,
    importer: Importer,
    graph: Graph,
}

impl<'a, 'r> Job<'a, 'r> {
    fn unit(
        &self,
        owner: OpId,
        worker: &mut Option<Worker<'a, 'r>>,
        heads: &mut Heads,
    ) -> Result<Outcome, Error> {
        let (module, mut clock) = (self.module, self.run.settings.is_timed.then(Instant::now));
        let mut outline = Outline::new(module, owner, self.scoping);
        let inner_units = std::mem::take(&mut outline.inner_units);
        if !outline.has_scopes() {
            return Ok(Outcome { inner_units, unit: None });
        }
        let Worker { engine, importer, graph } = match worker {
            Some(worker) => worker,
            None => worker.insert(Worker {
                engine: Engine::new(self.rules, self.run, self.threads, heads)?,
                importer: Importer::default(),
                graph: Graph::default(),
            }),
        };
        let imported = importer.import(module, outline, (graph, heads), self.rules.may_trap)?;
        lap(&mut clock, &mut engine.timings.import);

        let results: Vec<_> =
            self.run.settings.goal.iter().flat_map(|_| imported.results()).collect();
        let name = module[owner].attribute("sym_name").and_then(Attribute::as_str).map(Into::into);
        let mut recorder = (self.recording != Recording::Off).then(|| {
            let program = imported.describe(module, Option::clone(&name));
            Recorder::new(program, graph, self.recording == Recording::UntilClash)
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
        let unit = SaturatedUnit { imported, graph: graph.freeze(), trace };
        Ok(Outcome { inner_units, unit: Some(Box::new((unit, report))) })
    }
}

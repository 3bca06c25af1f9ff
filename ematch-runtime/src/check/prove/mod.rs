//! Proves a rule on integers with a solver, or finds the input that refutes it.
//!
//! Types, flags and predicates are few, so each combination is taken in turn. Variables and constants
//! are left to the solver. A rule's guards and computed constants are Rust, so they are run on traced
//! integers (`arith::trace`). One run gives one *path*: a condition on the constants, and the ops that
//! the rule creates for all that meet it. The rule is proved when its sides agree on each path, and the
//! solver finds no constants that lie on none.

mod encode;
mod facts;
mod solver;

use std::collections::VecDeque;

use fastrand::Rng;
pub(super) use solver::Solver;

use self::encode::{compare, encode, variable_name};
use self::facts::TracedFacts;
use self::solver::Answer;
use super::choices::{OpenAttribute, UnmentionedFlag, open_attributes, unmentioned_flags};
use super::instance::{Instantiation, ResolvedRule};
use super::judge::{Criteria, Judge};
use super::samples::{Samples, product, tuples};
use super::terms::Terms;
use super::typing::{TypeSlots, Typing};
use super::{CheckSettings, Judgement, Stop};
use crate::arith::trace::{Trace, input};
use crate::arith::{Assignment, Formula, Int, Scalar, ScalarType, Unknowns};
use crate::hash::{HashSet, IndexSet};
use crate::ir::{Attribute, Error, Name, Type};
use crate::pattern::Var;

/// The most combinations of flags and predicates in one rule.
const MAX_CHOICES: usize = 5000;
/// The most paths for one combination. Two shift amounts of 64 bits have 4,161.
const MAX_PATHS: usize = 10_000;
/// The most of those that the solver must find, and the most values of the constants that the Rust
/// takes as plain numbers: those of one byte.
const MAX_ASKED_PATHS: usize = 256;
/// How many choices of constants are tried where they cannot all be covered.
const SAMPLES: usize = 16;
/// Once a proof has a gap, the search for a counter-example goes on for so many questions. One that the
/// solver gives up on counts for half of them.
const SPARE_QUESTIONS: usize = 64;

const HAS_FLOATS: &str = "it has floats";

/// It gives `Proved`, `Sampled` or `Wrong`.
pub(super) fn check(
    rule: &ResolvedRule<'_>,
    solver: &mut Solver,
    settings: CheckSettings<'_>,
) -> Result<Judgement, Error> {
    let (open, asked) = (open_attributes(rule.pattern), HashSet::default());
    let mut prover =
        Prover { rule, solver, settings, open, asked, spare_questions: SPARE_QUESTIONS, gap: None };
    Ok(match (prover.run(settings.widths), prover.gap) {
        (Err(Stop::Failed(error)), _) => return Err(error),
        (Err(Stop::Wrong(example)), _) => Judgement::Wrong(example),
        (Err(Stop::Unjudged(reason)), _) | (Ok(()), Some(reason)) => Judgement::Sampled(reason),
        (Ok(()), None) if prover.asked.is_empty() => {
            Judgement::Sampled("it applies at none of the widths of the proof".into())
        }
        (Ok(()), None) => Judgement::Proved,
    })
}

struct Prover<'a> {
    rule: &'a ResolvedRule<'a>,
    solver: &'a mut Solver,
    settings: CheckSettings<'a>,
    open: Vec<OpenAttribute>,
    /// The questions about the rule's sides, many of which recur.
    asked: HashSet<String>,
    spare_questions: usize,
    /// The first reason why the proof is not whole. The search for a counter-example goes on.
    gap: Option<String>,
}

/// All that a rule leaves open, but its constants and variables.
#[derive(Clone, Copy)]
struct Case<'a> {
    typing: &'a Typing,
    attributes: &'a [(Var, Attribute)],
    flags: &'a [UnmentionedFlag],
}

/// One traced run of a rule.
struct Path<'p, 'a> {
    trace: Trace,
    /// The ops and the number of matched ones, if the rule applies.
    instance: Option<(Terms<'p>, usize)>,
    facts: &'p TracedFacts<'a>,
}

impl<'a> Prover<'a> {
    fn run(&mut self, widths: &[u32]) -> Result<(), Stop> {
        let slots = TypeSlots::new(self.rule.pattern)?;
        let (mut typings, is_all) = slots.integer_typings(widths);
        typings.sort_by_key(widest);
        if typings.is_empty() && slots.needs_floats() {
            return Err(Stop::Unjudged(HAS_FLOATS.into()));
        } else if !is_all {
            self.gap = Some("it has too many independent types".into());
        }
        let attributes = self.open.iter().filter_map(|open| {
            Some(open.cases.as_ref()?.iter().map(|it| Some((open.var, it.clone()))).collect())
        });
        let unmentioned = unmentioned_flags(self.rule.pattern);
        let flags = unmentioned.chunk_by(|a, b| (a.op, &a.name) == (b.op, &b.name));
        let flags = flags
            .map(|values| [None].into_iter().chain(values.iter().cloned().map(Some)).collect());
        let (attributes, flags) = (attributes.collect::<Vec<_>>(), flags.collect::<Vec<_>>());
        if product(attributes.iter().map(Vec::len).chain(flags.iter().map(Vec::len))) > MAX_CHOICES
        {
            return Err(Stop::Unjudged("it leaves too many flags open".into()));
        }
        let (attributes, flags) = (combinations(&attributes), combinations(&flags));
        for typing in &typings {
            for (flags, attributes) in
                flags.iter().flat_map(|a| attributes.iter().map(move |b| (a, b)))
            {
                self.cover(Case { typing, attributes, flags })?;
            }
        }
        Ok(())
    }

    /// Checks every path of a case.
    fn cover(&mut self, case: Case<'_>) -> Result<(), Stop> {
        let (mut paths, mut unknowns) = (IndexSet::<String>::default(), Unknowns::default());
        let (mut waiting, mut asked) = (VecDeque::from([Assignment::default()]), 0);
        loop {
            let known = paths.len();
            while let Some(inputs) = waiting.pop_front() {
                let facts = TracedFacts::new(self.rule.analyses);
                let path = self.trace(case, inputs, &facts)?;
                let condition = Formula::all(&path.trace.conditions)
                    .to_text(&Assignment::default(), &mut unknowns);
                if paths.insert(format!("(not {condition})")) {
                    self.check_path(case, &path)?;
                    waiting.extend(neighbours(&path.trace.inputs));
                    // A number that is taken stands for itself alone, so wide ones have no end.
                    let values = 1usize.checked_shl(path.trace.taken_bits).unwrap_or(usize::MAX);
                    if values > MAX_ASKED_PATHS {
                        let reason = "its Rust takes a constant as a plain number";
                        return self.sample(case, &path.trace.inputs, reason);
                    }
                }
                if asked > MAX_ASKED_PATHS || paths.len() > MAX_PATHS {
                    return self.sample(case, &path.trace.inputs, "its Rust has too many paths");
                }
            }
            if paths.len() == known {
                return Err(Stop::Unjudged(
                    "its Rust does not depend on its arguments alone".into(),
                ));
            } else if unknowns.is_empty() {
                return Ok(());
            }
            match self.ask(case, &unknowns, &Vec::from_iter(paths.iter().map(String::as_str)))? {
                Some(inputs) => waiting.push_back(inputs),
                None => return Ok(()),
            }
            asked += 1;
        }
    }

    /// Checks the paths of some likely values for these inputs.
    fn sample(&mut self, case: Case<'_>, inputs: &Assignment, reason: &str) -> Result<(), Stop> {
        self.note_gap(case, reason);
        let mut rng = Rng::with_seed(0);
        let values = |it: &Int| Samples::new(ScalarType::Int(it.width()), &[]).constants(&mut rng);
        let values: Vec<Vec<Scalar>> = inputs.values().map(values).collect();
        for picks in tuples(&Vec::from_iter(values.iter().map(Vec::len)), SAMPLES, &mut rng) {
            let picked =
                values.iter().zip(picks).filter_map(|(it, pick)| it[pick].as_int().cloned());
            let facts = TracedFacts::new(self.rule.analyses);
            let path = self.trace(case, inputs.keys().cloned().zip(picked).collect(), &facts)?;
            self.check_path(case, &path)?;
        }
        Ok(())
    }

    fn trace<'p>(
        &self,
        case: Case<'_>,
        inputs: Assignment,
        facts: &'p TracedFacts<'a>,
    ) -> Result<Path<'p, 'a>, Stop> {
        let Case { typing, flags, .. } = case;
        let (instance, trace) = Trace::record(inputs, || {
            let open = self.open.iter().filter(|open| open.cases.is_none());
            let constants = open.map(|open| (open.var, traced_constant(open.var, typing)));
            let attributes: Vec<_> = constants.chain(case.attributes.iter().cloned()).collect();
            self.rule.instantiate(
                Instantiation { flags, ..Instantiation::new(typing, &attributes) },
                Some(facts),
            )
        });
        match facts.untraced.get() {
            Some(analysis) => Err(Stop::Unjudged(format!("it reads the facts of {analysis:?}"))),
            None if trace.is_lost => Err(Stop::Unjudged("it reads the bounds of a range".into())),
            None => Ok(Path { trace, instance: instance?, facts }),
        }
    }

    /// Asks for an input on a path for which the rule's sides differ.
    fn check_path(&mut self, case: Case<'_>, path: &Path<'_, '_>) -> Result<(), Stop> {
        self.settings.poll()?;
        let Some((terms, matched)) = &path.instance else { return Ok(()) };
        for criteria in
            Criteria::for_each_width(terms, self.settings.strict, case.flags.is_empty(), false)
        {
            if Judge::new(terms, *matched, criteria)?.is_none() {
                return Ok(());
            }
            let fault =
                path.fault(terms, criteria).ok_or_else(|| Stop::Unjudged(HAS_FLOATS.into()))?;
            // With literals in the place of constants, a solver simplifies far more.
            let fixed: Assignment =
                path.trace.conditions.iter().filter_map(Formula::as_binding).collect();
            let mut unknowns = Unknowns::default();
            let question = fault.to_text(&fixed, &mut unknowns);
            if self.asked.insert(format!("{unknowns:?}{question}"))
                && let Some(mut example) = self.ask(case, &unknowns, &[&question])?
            {
                example.extend(fixed);
                return self.replay(case, example, criteria);
            }
        }
        Ok(())
    }

    /// Runs a counter-example, both to confirm it and to show its values.
    fn replay(&self, case: Case<'_>, example: Assignment, criteria: Criteria) -> Result<(), Stop> {
        let facts = TracedFacts::new(self.rule.analyses);
        let path = self.trace(case, example.clone(), &facts)?;
        if let Some((terms, matched)) = &path.instance
            && let Some(judge) = Judge::new(terms, *matched, criteria)?
        {
            let value_of = |&(value, ty): &(usize, ScalarType)| {
                example
                    .get(&variable_name(value))
                    .cloned()
                    .unwrap_or(Int::new(ty.width(), 0))
                    .into()
            };
            if let Err(Stop::Wrong(listing)) =
                judge.try_inputs(judge.variables.iter().map(value_of).collect())
            {
                let claims = facts.claims.borrow();
                let known = claims
                    .iter()
                    .map(|(value, bits)| format!("\n  where %{value} is known to be {bits}"));
                return Err(Stop::Wrong(listing + &known.collect::<String>()));
            }
        }
        Err(Stop::Unjudged("the solver's counter-example does not show when it is run".into()))
    }

    /// Values for which all the formulas hold, if the solver finds some.
    fn ask(
        &mut self,
        case: Case<'_>,
        unknowns: &Unknowns,
        formulas: &[&str],
    ) -> Result<Option<Assignment>, Stop> {
        if let Some(reason) = &self.gap {
            let left = self.spare_questions.checked_sub(1);
            self.spare_questions = left.ok_or_else(|| Stop::Unjudged(reason.clone()))?;
        }
        Ok(match self.solver.ask(unknowns, formulas)? {
            Answer::Example(values) => Some(values),
            Answer::Impossible => None,
            Answer::GaveUp => {
                self.note_gap(case, "the solver gave up");
                self.spare_questions = self.spare_questions.saturating_sub(SPARE_QUESTIONS / 2);
                None
            }
        })
    }

    fn note_gap(&mut self, case: Case<'_>, reason: &str) {
        self.gap.get_or_insert_with(|| format!("{reason} at {} bits", widest(case.typing)));
    }
}

impl Path<'_, '_> {
    /// What holds of just those inputs on this path for which the sides differ.
    fn fault(&self, terms: &Terms<'_>, criteria: Criteria) -> Option<Formula> {
        let values = encode(terms, &self.trace, criteria.index_width)?;
        let mut parts = self.trace.conditions.clone();
        for (value, bits) in self.facts.claims.borrow().iter() {
            let model = &values[*value].model;
            let [zeros, ones] = [bits.zeros(), bits.ones()]
                .map(|it| self.trace.formula(it).resize(model.width(), false));
            parts.push(
                model.binary("bvand", &zeros).is_zero()
                    & model.binary("bvand", &ones).equals(&ones),
            );
        }
        for &(left, predicate, right) in &self.trace.relations {
            let left = &values[left].model;
            let right = right.map_or_else(|| left.number(0), |it| values[it].model.clone());
            parts.push(compare(predicate, left, &right));
        }
        let equations = terms
            .equations
            .iter()
            .map(|&(old, new)| values[old].agrees_with(&values[new], criteria));
        parts.push(!Formula::all(&equations.collect::<Vec<_>>()));
        Some(Formula::all(&parts))
    }
}

/// The attribute of a constant that a rule binds. One without a type is discardable.
fn traced_constant(var: Var, typing: &Typing) -> Attribute {
    let traced = |ty: &Type| {
        let name = format!("c{}", var.index()).into();
        Scalar::from(input(name, ScalarType::of(ty)?.width())).to_attribute(ty)
    };
    typing.of(var).first().and_then(traced).unwrap_or_else(Attribute::unit)
}

/// Inputs near these. They reach each shift amount and each power of two without asking the solver.
fn neighbours(inputs: &Assignment) -> impl Iterator<Item = Assignment> {
    let changed = |(name, value): (&Name, &Int)| {
        [value + 1, value.shl(1)].map(|other| {
            let mut inputs = inputs.clone();
            inputs.insert(name.clone(), other);
            inputs
        })
    };
    inputs.iter().flat_map(changed)
}

/// Each way to pick one entry of every list. `None` picks nothing.
fn combinations<T: Clone>(lists: &[Vec<Option<T>>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |rows, list| {
        let extended = |row: &Vec<T>| {
            list.iter().map(|it| [&row[..], it.as_slice()].concat()).collect::<Vec<_>>()
        };
        rows.iter().flat_map(extended).collect()
    })
}

/// The width of the widest value in a typing.
fn widest(typing: &Typing) -> u32 {
    typing.of_values.iter().filter_map(ScalarType::of).map(ScalarType::width).max().unwrap_or(0)
}

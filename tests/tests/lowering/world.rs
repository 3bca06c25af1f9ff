//! Runs matchers on a program that is made up as they ask about it.
//!
//! A variable holds a hash of the steps that led to it, and a test tosses a coin on such a hash. Two
//! matchers that record the same matches in many worlds ask the same of a real program too.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use ematch_runtime::pattern::matcher::{self, Scope, Step};
use ematch_runtime::pattern::pdl_interp::{self, BlockId, Function, Terminator};
use ematch_runtime::pattern::{Count, Kind, Success, Switch, Test, Var, Vars};

type Term = u64;
/// The rewriter, the benefit and the inputs of each match, in order.
pub type Matches = Vec<(usize, u16, Vec<Term>)>;

fn hash(value: impl Hash) -> Term {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub struct World {
    root: Term,
    /// For each question that has only one true answer, that answer once it is chosen.
    answers: HashMap<Term, Term>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { root: hash(seed), answers: HashMap::new() }
    }

    pub fn run_match(&mut self, program: &matcher::Program) -> Matches {
        let run_one = |matcher: &matcher::Matcher| {
            let mut run = self.start(&matcher.vars, matcher.root);
            run.scope(&matcher.body);
            run.matches
        };
        program.matchers.iter().flat_map(run_one).collect()
    }

    pub fn run_pdl_interp(&mut self, program: &pdl_interp::Program) -> Matches {
        let mut run = self.start(&program.matcher.vars, program.matcher.arguments[0]);
        run.region(&program.matcher, BlockId::ENTRY);
        run.matches
    }

    fn start<'a>(&'a mut self, vars: &'a Vars, root: Var) -> Run<'a> {
        Run { terms: HashMap::from([(root, self.root)]), world: self, vars, matches: Vec::new() }
    }
}

struct Run<'a> {
    world: &'a mut World,
    vars: &'a Vars,
    terms: HashMap<Var, Term>,
    matches: Matches,
}

impl Run<'_> {
    /// Hashes a step without the numbers of its variables, and defines its results.
    fn evaluate(&mut self, step: &Step) -> Term {
        let blank = Vars::default().add(Kind::Value);
        let mut shape = step.clone();
        shape.map_operands(|_| blank);
        shape.results_mut().fill(blank);
        let operands: Vec<Term> = step.operands().iter().map(|var| self.terms[var]).collect();
        let term = hash((shape, operands, self.vars.kinds(step.results())));
        self.terms.extend(step.results().iter().zip(0..).map(|(&var, n)| (var, hash((term, n)))));
        term
    }

    fn passes(&mut self, test: &Test) -> bool {
        let term = self.evaluate(&Step::Test(test.clone()));
        let coin = !term.is_multiple_of(24);
        match test {
            Test::Name(subject, _)
            | Test::Type(subject, _)
            | Test::Types(subject, _)
            | Test::Attribute(subject, _)
            | Test::OperandCount(subject, Count::Exactly(_))
            | Test::ResultCount(subject, Count::Exactly(_)) => {
                let question = hash((discriminant(test), self.terms[subject]));
                coin && *self.world.answers.entry(question).or_insert(term) == term
            }
            _ => coin,
        }
    }

    fn choose<'s, T>(&mut self, switch: &'s Switch<T>) -> Option<&'s T> {
        // Let a random case be asked about first, or the first would nearly always be the answer.
        let favourite = self.terms[&switch.subject] as usize % switch.cases.len().max(1);
        self.passes(&switch.cases.get(favourite)?.0.test(switch.subject));
        let found = switch.cases.iter().find(|(case, _)| self.passes(&case.test(switch.subject)));
        found.map(|(_, target)| target)
    }

    fn elements(&self, range: Var) -> Vec<Term> {
        let range = self.terms[&range];
        (0..[0, 1, 1, 1, 1, 2, 2][range as usize % 7]).map(|index| hash((range, index))).collect()
    }

    fn record(&mut self, success: &Success) {
        let inputs = success.inputs.iter().map(|var| self.terms[var]).collect();
        self.matches.push((success.rewriter.index(), success.benefit, inputs));
    }

    /// Forgets its variables at the end, so that a use out of scope panics.
    fn scope(&mut self, scope: &Scope) {
        for step in scope {
            match &step.node {
                Step::Do(_) => drop(self.evaluate(&step.node)),
                Step::Test(test) if self.passes(test) => {}
                Step::Test(_) => break,
                Step::Try(body) => self.scope(body),
                Step::Switch(switch) => {
                    self.choose(switch).into_iter().for_each(|it| self.scope(it))
                }
                Step::ForEach { element, range, body } => {
                    for term in self.elements(*range) {
                        self.terms.insert(*element, term);
                        self.scope(body);
                    }
                    self.terms.remove(element);
                }
                Step::Success(success) => self.record(success),
            }
        }
        for var in scope.iter().flat_map(|step| step.node.results()) {
            self.terms.remove(var);
        }
    }

    /// Says whether the function goes on.
    fn region(&mut self, function: &Function, mut block: BlockId) -> bool {
        loop {
            for instruction in &function[block].instructions {
                self.evaluate(&Step::Do(instruction.node.clone()));
            }
            block = match &function[block].terminator.node {
                Terminator::Branch(next) => *next,
                Terminator::Test { test, on_true, .. } if self.passes(test) => *on_true,
                Terminator::Test { on_false, .. } => *on_false,
                Terminator::Switch(switch, default) => *self.choose(switch).unwrap_or(default),
                Terminator::ForEach { element, range, body, exit } => {
                    for term in self.elements(*range) {
                        self.terms.insert(*element, term);
                        if !self.region(function, *body) {
                            return false;
                        }
                    }
                    *exit
                }
                Terminator::RecordMatch(record, next) => {
                    self.record(&record.success);
                    *next
                }
                Terminator::Continue => return true,
                Terminator::Finalize => return false,
            };
        }
    }
}

/// Asserts that a matcher lifts to a tree that records the same, and counts the matches compared.
pub fn assert_lifts(program: &pdl_interp::Program, worlds: u64) -> usize {
    let lifted = ematch_runtime::pattern::lift(program).expect("the matcher is a tree");
    let compare = |seed| {
        let mut world = World::new(seed);
        let expected = world.run_pdl_interp(program);
        assert_eq!(world.run_match(&lifted), expected, "world {seed}");
        expected.len()
    };
    (0..worlds).map(compare).sum()
}

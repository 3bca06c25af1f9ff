//! The e-graph that users hold. It is rebuilt after every change, so any question can be asked.

use std::any;
use std::fmt;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::declared::vocabulary;
use super::explain::Assumption;
use super::extractor::Choices;
use super::op_index::OpIndex;
use super::session::LastSession;
use crate::egraph::{ClassId, Graph, HeadId, TypeId, fold_operands};
use crate::engine::search::{Budget, Observer};
use crate::engine::{Analyses, Engine, Goal, Heads, Limits, Report, Rulebook, Rules, Subject};
use crate::ir::{Dialects, Error, ErrorKind, Type};
use crate::optimizer::Optimizer;
use crate::rules::{
    Analyzer, AnyAnalysis, Giver, Id, Label, OpSignature, Operator, Term, Vocabulary,
};

/// An e-graph of terms in a language of your own.
///
/// Congruence and the facts of analyses are restored by each call that changes it. It borrows
/// nothing, and a clone has the same ids.
///
/// The manual's page "Coming from egg" has a whole program.
///
/// # Panics
/// A method may panic if it is given the [`Id`] of another e-graph.
#[derive(Clone)]
pub struct EGraph {
    pub(super) graph: Graph,
    pub(super) heads: Heads,
    /// The analyses that run, and their facts.
    running: Vec<AnyAnalysis>,
    pub(super) analyses: Analyses,
    pub(super) ops: OpIndex,
    /// The class of each term that was added.
    pub(super) roots: Vec<ClassId>,
    /// The unions that were given a reason.
    pub(super) assumptions: Vec<Assumption>,
    /// The cheapest node of each class at the declared costs, once that is asked for.
    pub(super) cheapest: OnceLock<Choices<u64>>,
    pub(super) last_session: LastSession,
}

impl EGraph {
    /// An empty e-graph with the language and the analyses of a rule set, or of a language alone.
    pub fn new(rules: &dyn Rules) -> Self {
        let (parts, mut dialects) = (rules.parts(), rules.dialects());
        dialects.assume_pure("*");
        let mut egraph = Self::empty(vocabulary(&parts), dialects);
        parts.iter().flat_map(|part| part.analyses()).for_each(|it| egraph.start_if_new(&it));
        egraph
    }

    fn empty(vocabulary: Vocabulary, dialects: Dialects) -> Self {
        Self {
            graph: Graph::default(),
            heads: Heads::new(dialects),
            running: Vec::new(),
            analyses: Analyses::for_languages(vocabulary),
            ops: OpIndex::default(),
            roots: Vec::new(),
            assumptions: Vec::new(),
            cheapest: OnceLock::new(),
            last_session: LastSession::default(),
        }
    }

    /// An empty e-graph with the same language and analyses.
    pub(super) fn emptied(&self) -> Self {
        let mut egraph = Self::empty(self.vocabulary().clone(), self.heads.dialects().clone());
        self.running.iter().for_each(|analysis| egraph.start_if_new(analysis));
        egraph
    }

    /// Runs an analysis from now on, in the place of any other of its type, and computes its facts.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    pub fn analyze(&mut self, analyzer: impl Analyzer + Send + Sync) -> Result<(), Error> {
        self.start_analyses(&[AnyAnalysis::from_value(analyzer).given_by(Giver::EGraph)])
    }

    fn start_if_new(&mut self, analysis: &AnyAnalysis) {
        self.running.retain(|it| it.id() != analysis.id() || !analysis.supersedes(it));
        if self.running.iter().all(|running| running.id() != analysis.id()) {
            self.analyses.start(analysis);
            self.running.push(analysis.clone());
            self.graph.note_news();
            self.last_session = LastSession::default();
        }
    }

    /// Starts those of some analyses that do not run yet, and computes their facts.
    pub(super) fn start_analyses(&mut self, analyses: &[AnyAnalysis]) -> Result<(), Error> {
        analyses.iter().for_each(|analysis| self.start_if_new(analysis));
        self.rebuild()
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        self.analyses.vocabulary()
    }

    /// Adds a term, and gives its class.
    ///
    /// # Errors
    /// If the term is of another language, or holds an id that names no class.
    #[inline]
    pub fn add(&mut self, term: impl Into<Term>) -> Result<Id, Error> {
        self.add_term(&term.into())
    }

    fn add_term(&mut self, term: &Term) -> Result<Id, Error> {
        let version = self.graph.version();
        let added = match self.plain_key(term) {
            Some((head, children)) if self.has_room(0) && self.are_classes(children, head) => {
                Ok(self.graph.add(head, children, ClassId::NONE, 0).1)
            }
            _ => self.add_atom(term).map_or_else(|| self.add_without_rebuilding(term), Ok),
        };
        if self.graph.version() != version {
            self.rebuild()?;
        }
        let class = self.graph.find(added?);
        self.roots.push(class);
        Ok(Id(class))
    }

    /// Adds a term that is one op of the language with no operands, which needs no check.
    fn add_atom(&mut self, term: &Term) -> Option<ClassId> {
        let Label::Op(operator @ Operator::Declared { op, .. }) = term.label() else { return None };
        self.vocabulary()
            .position(op)
            .filter(|_| term.operands().is_empty() && self.has_room(0))?;
        // If the atom is new, so is its head. Fetching its slot now overlaps two cache misses.
        self.graph.prefetch((HeadId::new(self.heads.table().len(), false), [ClassId::NONE; 2]));
        let head = self.heads.intern_unchecked(operator, 0);
        Some(self.graph.add(head, [ClassId::NONE; 2], ClassId::NONE, 0).1)
    }

    /// The head and canonical children of a term that is one plain op, if the head exists.
    #[inline]
    fn plain_key(&self, term: &Term) -> Option<(HeadId, [ClassId; 2])> {
        let (op, [left, right], count) = term.as_flat()?;
        let head = self.ops.plain_head(self.vocabulary().position(op)?, count)?;
        (left.max(right).index() < self.graph.class_bound())
            .then(|| (head, [self.graph.find(left), self.graph.find(right)]))
    }

    fn are_classes(&self, children: [ClassId; 2], head: HeadId) -> bool {
        let operands = &children[..self.heads.table()[head].operands];
        operands.iter().all(|&class| self.analyses.members().type_of(class).is_some())
    }

    fn has_room(&self, operands: usize) -> bool {
        self.graph.node_bound() + operands < Graph::CAPACITY
    }

    /// Adds the term in an s-expression, and gives its class.
    ///
    /// # Errors
    /// If the text is not one term of the language.
    pub fn add_str(&mut self, text: &str) -> Result<Id, Error> {
        self.add(Term::parse_in(self.vocabulary(), text)?)
    }

    pub(super) fn add_without_rebuilding(&mut self, term: &Term) -> Result<ClassId, Error> {
        let added = term.try_fold(|term, operands: &[(ClassId, TypeId)]| {
            let Label::Op(operator) = term.label() else {
                return self.class_of(term).ok_or_else(|| term.not_a_class());
            };
            if !self.has_room(operands.len()) {
                return Err(Error::new("the e-graph is full"));
            }
            let (classes, types): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
                operands.iter().copied().unzip();
            let head = self.intern(operator, &types)?;
            Ok((self.graph.add_op(head, &classes, ClassId::NONE, 0).1, self.heads.type_of(head)))
        });
        added.map(|(class, _)| class).map_err(|error| error.with_kind(ErrorKind::Invalid))
    }

    /// The canonical class that a term is, and its type.
    fn class_of(&self, term: &Term) -> Option<(ClassId, TypeId)> {
        let Label::Class(Id(class)) = term.label() else { return None };
        let class = (class.index() < self.graph.class_bound()).then(|| self.graph.find(class))?;
        Some((class, self.analyses.members().type_of(class)?))
    }

    /// The head of an op on operands of these types. What a constructor built needs no check, nor
    /// does an op of another dialect that a rule made and that was then extracted.
    pub(super) fn intern(
        &mut self,
        operator: &Operator,
        operands: &[TypeId],
    ) -> Result<HeadId, Error> {
        let vocabulary = self.analyses.vocabulary();
        let declared = match operator {
            Operator::Declared { op, .. } if vocabulary.position(op).is_some() => Some(*op),
            _ => vocabulary.named(operator.name()),
        };
        let is_symbol = crate::rules::symbol_of(operator.name()).is_some();
        match (operator, declared) {
            (Operator::Declared { .. }, Some(_)) => {}
            (Operator::Named { .. }, None)
                if is_symbol && vocabulary.has_symbol(operator.name()) => {}
            (Operator::Named { .. } | Operator::Result(..), None)
                if !is_symbol && operator.has_own_type() => {}
            _ => {
                let types = (operands, declared.map(|op| op.term_type()));
                let (head, fault) = self.heads.intern_operator(operator, types, vocabulary)?;
                return fault.map_or(Ok(head), |fault| Err(Error::new(fault)));
            }
        }
        Ok(self.heads.intern_unchecked(operator, operands.len()))
    }

    /// The class that holds a term, if there is one.
    #[inline]
    pub fn lookup(&self, term: impl Into<Term>) -> Option<Id> {
        let term = term.into();
        match self.plain_key(&term) {
            Some((head, children)) => self.lookup_node(head, children),
            None => self.lookup_tree(&term),
        }
        .map(Id)
    }

    #[inline]
    fn lookup_node(&self, head: HeadId, children: [ClassId; 2]) -> Option<ClassId> {
        Some(self.graph.class_of(self.graph.lookup(head, children)?))
    }

    fn lookup_tree(&self, term: &Term) -> Option<ClassId> {
        term.fold(|term, operands: &[Option<ClassId>]| {
            let Label::Op(operator) = term.label() else { return Some(self.class_of(term)?.0) };
            let head = self.heads.find(&self.heads.head_of(operator, operands.len()))?;
            let mut pair =
                |[left, right]: [Option<_>; 2]| self.lookup_node(HeadId::PAIR, [left?, right?]);
            let [left, right] = fold_operands(operands, Some(ClassId::NONE), &mut pair);
            self.lookup_node(head, [left?, right?])
        })
    }

    /// States that two classes are equal, and tells whether they were apart.
    ///
    /// # Errors
    /// If their types differ.
    pub fn union(&mut self, left: Id, right: Id) -> Result<bool, Error> {
        let (left, right) = (self.find(left), self.find(right));
        if left == right {
            return Ok(false);
        }
        if self.type_id(left) != self.type_id(right) {
            let (left, right) = (self.type_of(left), self.type_of(right));
            let message = format!("cannot unite terms of types '{left}' and '{right}'");
            return Err(Error::new(message).with_kind(ErrorKind::Invalid));
        }
        self.graph.union(left.0, right.0);
        self.rebuild().map(|()| true)
    }

    /// The one id that stands for a class until the e-graph next changes.
    #[inline]
    pub fn find(&self, id: Id) -> Id {
        Id(self.graph.find(id.0))
    }

    /// Whether two ids name one class.
    pub fn are_equal(&self, left: Id, right: Id) -> bool {
        self.find(left) == self.find(right)
    }

    /// Whether an id, as one made from a number, names a class of this e-graph.
    pub fn contains(&self, id: Id) -> bool {
        self.class_of(&id.into()).is_some()
    }

    /// The type of a class's terms.
    pub fn type_of(&self, id: Id) -> &Type {
        self.heads.ty(self.type_id(id))
    }

    pub(super) fn type_id(&self, id: Id) -> TypeId {
        self.analyses.members().type_of(self.find(id).0).expect("the id is of this e-graph")
    }

    /// What an analysis knows about a class. It is `None` unless the analysis runs here.
    pub fn fact<A: Analyzer>(&self, id: Id) -> Option<&A::Fact> {
        let facts = self.analyses.tables().iter().find(|it| it.id() == any::TypeId::of::<A>())?;
        facts.get(self.find(id).into())?.downcast_ref()
    }

    /// How many e-classes there are.
    pub fn class_count(&self) -> usize {
        self.graph.class_count()
    }

    /// How many e-nodes there are, pruned ones included.
    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    /// Applies the optimizer's rules until they add nothing or it reaches a limit. Its analyses run
    /// from now on, unless [`analyze`](Self::analyze) has started one of the same type. The results
    /// that a [`Goal`] speaks of are the added terms.
    ///
    /// # Errors
    /// If a rule is faulty, calls an unknown native, or unites terms of different types.
    pub fn saturate(&mut self, optimizer: &Optimizer<'_>) -> Result<Report, Error> {
        self.run_checked(optimizer, &self.roots.clone(), None)
    }

    /// Like [`saturate`](Self::saturate), but stops once two classes are equal, and tells whether
    /// they are. `false` means that no proof was found within the limits.
    ///
    /// # Errors
    /// As for [`saturate`](Self::saturate).
    pub fn prove(&mut self, optimizer: &Optimizer<'_>, left: Id, right: Id) -> Result<bool, Error> {
        self.run_checked(optimizer, &[left.0, right.0], Some(Goal::EqualResults))?;
        Ok(self.are_equal(left, right))
    }

    /// Runs the rules, and if the optimizer checks constants, fails when two different ones meet.
    fn run_checked(
        &mut self,
        optimizer: &Optimizer<'_>,
        results: &[ClassId],
        goal: Option<Goal<'static>>,
    ) -> Result<Report, Error> {
        let mut recorder = self.constant_watch(optimizer)?;
        let (rulebook, settings) = optimizer.parts()?;
        if recorder.is_none() && rulebook.has_unplanned_rules() {
            let run = settings.start(rulebook, Limits::SATURATE)?;
            if rulebook.can_wait(&run) && run.limits.iterations > 0 {
                return self.run_in_steps(optimizer, results, goal);
            }
        }
        let report = self.run(optimizer, results, goal, recorder.as_mut().map(|it| it as _))?;
        self.check_constants(recorder, optimizer).map(|()| report)
    }

    pub(super) fn run(
        &mut self,
        optimizer: &Optimizer<'_>,
        results: &[ClassId],
        goal: Option<Goal<'static>>,
        observer: Option<&mut (dyn Observer + 'static)>,
    ) -> Result<Report, Error> {
        let (rulebook, settings) = optimizer.parts()?;
        let mut run = settings.start(rulebook, Limits::SATURATE)?;
        let rules = rulebook.link(self.heads.dialects(), &run)?;
        run.goal = goal.or(run.goal);
        run.analyses.iter().for_each(|analysis| self.start_if_new(analysis));
        self.last_session = LastSession::default();
        let subject = Subject { results, observer, ..Subject::default() };
        let threads = optimizer.new_threads();
        let mut engine = Engine::new(&rules, &run, &threads, &mut self.heads)?;
        let report =
            engine.saturate((&mut self.graph, &mut self.heads, &mut self.analyses), subject);
        // A rule that failed may have left unions pending.
        self.rebuild()?;
        let mut report = report?;
        report.add_warnings(self.foreign_language(rulebook));
        Ok(Report::new(vec![report], engine.rule_reports().to_vec()))
    }

    /// A warning if some rules are of a language that has no op in common with this e-graph's.
    pub(super) fn foreign_language(&self, rules: &Rulebook<'_>) -> Option<String> {
        let own = Some(self.vocabulary()).filter(|it| !it.languages().is_empty())?;
        let is_foreign = |ops: &[OpSignature]| ops.iter().all(|op| own.named(op.name).is_none());
        let rule = rules.rules_by_language().find(|(_, languages)| {
            languages.iter().any(|it| !it.is_empty()) && languages.iter().all(|it| is_foreign(it))
        });
        rule.map(|(rule, _)| {
            format!("rule '{}' is of another language than the e-graph", rule.name)
        })
    }

    pub(super) fn rebuild(&mut self) -> Result<(), Error> {
        self.cheapest.take();
        let outcome = self.analyses.rebuild(&Budget::UNLIMITED, &mut self.graph, &mut self.heads);
        self.ops.update(&self.graph, &self.heads, self.analyses.vocabulary());
        outcome
    }
}

impl fmt::Debug for EGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = |id| (id, self.nodes(id).collect::<Vec<_>>());
        f.debug_map().entries(self.classes().map(class)).finish()
    }
}

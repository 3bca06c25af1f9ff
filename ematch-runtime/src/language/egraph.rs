//! The e-graph that users hold. It is rebuilt after every change, so any question can be asked.

use std::any::TypeId;
use std::fmt;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::nodes::Members;
use super::symbols::Symbols;
use super::term::{Id, Label, Term};
use crate::egraph::{ClassId, Graph, HeadId, fold_operands};
use crate::engine::search::Observer;
use crate::engine::{Analyses, Engine, Goal, Heads, Limits, Report, Rules, Subject};
use crate::ir::{Error, Type};
use crate::optimizer::Optimizer;
use crate::rules::{Analysis, AnyAnalysis};

/// An e-graph of terms in a language that `patterns!` declared.
///
/// Congruence and the facts of analyses are restored by each call that changes it.
///
/// The manual's page "Coming from egg" has a whole program.
///
/// # Panics
/// A method may panic if it is given the [`Id`] of another e-graph.
pub struct EGraph {
    pub(super) graph: Graph,
    pub(super) heads: Heads,
    pub(super) symbols: Symbols,
    /// The nodes by class, once they are asked for.
    pub(super) members: OnceLock<Members>,
    /// The analyses that run, and their facts.
    running: Vec<AnyAnalysis>,
    analyses: Analyses,
    /// The class of each term that was added.
    roots: Vec<ClassId>,
}

impl EGraph {
    /// An empty e-graph with the language and the analyses of a rule set.
    pub fn new(rules: &dyn Rules) -> Self {
        let mut dialects = rules.dialects();
        dialects.assume_pure("*");
        let mut egraph = Self {
            graph: Graph::default(),
            heads: Heads::new(dialects),
            symbols: Symbols::of(rules),
            members: OnceLock::new(),
            running: Vec::new(),
            analyses: Analyses::default(),
            roots: Vec::new(),
        };
        egraph.run_analyses(rules.parts().iter().flat_map(|part| part.analyses()));
        egraph
    }

    /// An empty e-graph with the same language and analyses.
    pub(super) fn emptied(&self) -> Self {
        Self {
            graph: Graph::default(),
            heads: Heads::new(self.heads.dialects().clone()),
            symbols: self.symbols.clone(),
            members: OnceLock::new(),
            running: self.running.clone(),
            analyses: Analyses::new(&self.running),
            roots: Vec::new(),
        }
    }

    /// Adds a term, and gives its class.
    ///
    /// # Errors
    /// If the term is of another language, or an analysis adds an op that does not exist.
    pub fn add(&mut self, term: impl Into<Term>) -> Result<Id, Error> {
        let added = term.into().fold(|term, operands: &[Result<Id, Error>]| {
            let operands = operands.iter().map(|it| Ok(it.clone()?.class));
            self.add_node(&term.0.label, &operands.collect::<Result<SmallVec<[_; 4]>, Error>>()?)
        });
        self.rebuild()?;
        let id = self.find(added?);
        self.roots.push(id.class);
        Ok(id)
    }

    /// Adds the term in an s-expression, and gives its class.
    ///
    /// # Errors
    /// If the text is not one term of the language.
    pub fn add_str(&mut self, text: &str) -> Result<Id, Error> {
        self.add(Term::parse_in(&self.symbols, text)?)
    }

    pub(super) fn add_node(&mut self, label: &Label, operands: &[ClassId]) -> Result<Id, Error> {
        let head = match label {
            Label::Class(id) => return Ok(self.find(*id)),
            Label::Op(_, Some(symbol)) if self.symbols.named(symbol.op.name).is_none() => {
                let name = symbol.op.name;
                return Err(Error::new(format!("'{name}' is not in the language of this e-graph")));
            }
            Label::Op(head, _) => self.heads.intern(head.clone()),
        };
        if self.graph.node_bound() + operands.len() >= Graph::CAPACITY {
            return Err(Error::new("the e-graph is full"));
        }
        let (_, class) = self.graph.add_op(head, operands, ClassId::NONE, 0);
        Ok(Id { class, ty: self.heads.type_of(head) })
    }

    /// The class that holds a term, if there is one.
    pub fn lookup(&self, term: impl Into<Term>) -> Option<Id> {
        let class = |head, children| Some(self.graph.class_of(self.graph.lookup(head, children)?));
        term.into().fold(|term, operands: &[Option<Id>]| {
            let head = match &term.0.label {
                Label::Class(id) => return Some(self.find(*id)),
                Label::Op(head, _) => self.heads.find(head)?,
            };
            let operands: Vec<_> = operands.iter().map(|it| Some((*it)?.class)).collect();
            let none = Some(ClassId::NONE);
            let mut pair = |[left, right]: [Option<_>; 2]| class(HeadId::PAIR, [left?, right?]);
            let [left, right] = fold_operands(&operands, none, &mut pair);
            Some(Id { class: class(head, [left?, right?])?, ty: self.heads.type_of(head) })
        })
    }

    /// States that two classes are equal, and tells whether they were apart.
    ///
    /// # Errors
    /// If their types differ.
    pub fn union(&mut self, left: Id, right: Id) -> Result<bool, Error> {
        if left.ty != right.ty {
            let (left, right) = (self.type_of(left), self.type_of(right));
            return Err(Error::new(format!("cannot unite terms of types '{left}' and '{right}'")));
        }
        let were_apart = !self.are_equal(left, right);
        if were_apart {
            self.graph.union(self.find(left).class, self.find(right).class);
            self.rebuild()?;
        }
        Ok(were_apart)
    }

    /// The one id that stands for a class until the e-graph next changes.
    pub fn find(&self, id: Id) -> Id {
        Id { class: self.graph.find(id.class), ..id }
    }

    /// Whether two ids name one class.
    pub fn are_equal(&self, left: Id, right: Id) -> bool {
        self.find(left) == self.find(right)
    }

    /// The type of a class's terms.
    pub fn type_of(&self, id: Id) -> &Type {
        self.heads.ty(id.ty)
    }

    /// What an analysis knows about a class. It is `None` unless the analysis runs here.
    pub fn fact<A: Analysis>(&self, id: Id) -> Option<&A::Fact> {
        let facts = self.analyses.tables().iter().find(|it| it.id() == TypeId::of::<A>())?;
        facts.get(self.find(id).class.index())?.downcast_ref()
    }

    /// How many e-classes there are.
    pub fn class_count(&self) -> usize {
        self.graph.class_count()
    }

    /// How many e-nodes there are.
    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    /// Applies the optimizer's rules until they add nothing or it reaches a limit. Its analyses run
    /// from now on. The results that a [`Goal`] speaks of are the added terms.
    ///
    /// # Errors
    /// If a rule is faulty, calls an unknown native, or unites terms of different types.
    pub fn saturate(&mut self, optimizer: &Optimizer<'_>) -> Result<Report, Error> {
        self.run(optimizer, &self.roots.clone(), None, None)
    }

    /// Like [`saturate`](Self::saturate), but stops once two classes are equal, and tells whether
    /// they are. `false` means that no proof was found within the limits.
    ///
    /// # Errors
    /// As for [`saturate`](Self::saturate).
    pub fn prove(&mut self, optimizer: &Optimizer<'_>, left: Id, right: Id) -> Result<bool, Error> {
        self.run(optimizer, &[left.class, right.class], Some(Goal::EqualResults), None)?;
        Ok(self.are_equal(left, right))
    }

    pub(super) fn run(
        &mut self,
        optimizer: &Optimizer<'_>,
        results: &[ClassId],
        goal: Option<Goal<'static>>,
        observer: Option<&mut (dyn Observer + 'static)>,
    ) -> Result<Report, Error> {
        let (rulebook, settings) = optimizer.parts()?;
        let rules = rulebook.link(self.heads.dialects())?;
        let mut run = settings.start(rulebook, Limits::SATURATE)?;
        run.goal = goal.or(run.goal);
        self.run_analyses(run.analyses.iter().copied());
        let subject = Subject { results, observer, ..Subject::default() };
        let threads = optimizer.new_threads();
        let mut engine = Engine::new(&rules, &run, &threads, &mut self.heads)?;
        let report =
            engine.saturate((&mut self.graph, &mut self.heads, &mut self.analyses), subject);
        // A rule that failed may have left unions pending.
        self.rebuild()?;
        Ok(Report::new(vec![report?], engine.rule_reports().to_vec()))
    }

    /// Adds analyses. If one is new, the next rebuild recomputes the facts of all of them.
    fn run_analyses(&mut self, wanted: impl Iterator<Item = AnyAnalysis>) {
        for analysis in wanted {
            if self.running.iter().all(|running| running.id() != analysis.id()) {
                self.running.push(analysis);
                self.analyses = Analyses::new(&self.running);
            }
        }
    }

    fn rebuild(&mut self) -> Result<(), Error> {
        self.members.take();
        self.analyses
            .rebuild(&mut self.graph, &mut self.heads)
            .inspect_err(|_| self.graph.rebuild())
    }
}

impl fmt::Debug for EGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = |id| (id, self.nodes(id).collect::<Vec<_>>());
        f.debug_map().entries(self.classes().map(class)).finish()
    }
}

//! Searching for a pattern that is given as an s-expression at run time.
//!
//! The pattern's nodes are tried outermost first, by backtracking on a stack. A variable is bound
//! where that order first meets it and compared elsewhere, so nothing needs undoing.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use smallvec::SmallVec;

use super::EGraph;
use super::declared::vocabulary;
use crate::egraph::{ClassId, NodeId};
use crate::engine::Rules;
use crate::ir::{Attribute, Error, Name};
use crate::rules::{FromItem, Id, Sexp, SexpPattern, Term, Vocabulary, read_sexp};

/// An s-expression in which `?name` stands for any operand or payload, and for the same one wherever
/// it recurs. It is read once, and serves any e-graph of its language. Types are not looked at.
#[derive(Clone)]
pub struct Pattern {
    text: Box<str>,
    /// Each comes after its operands, so they are tried from the last.
    pub(super) nodes: Vec<Sexp>,
    /// In the order in which a search binds them.
    pub(super) variables: Arc<[Name]>,
}

/// One way in which a pattern occurs in an [`EGraph`].
///
/// `found["a"]` is the class that `?a` stands for, and panics if the pattern has no such operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub(super) class: Id,
    pub(super) variables: Arc<[Name]>,
    pub(super) bindings: SmallVec<[Bound; 3]>,
}

/// What a variable stands for in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    Class(Id),
    Payload(Attribute),
}

impl Match {
    /// The class of the whole pattern.
    pub fn class(&self) -> Id {
        self.class
    }

    /// The names of the pattern's variables, without their `?`.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(Name::as_str)
    }

    /// The class that a variable stands for, unless it is a payload or not in the pattern.
    #[inline]
    pub fn get(&self, variable: &str) -> Option<Id> {
        if let Bound::Class(id) = self.binding(variable)? { Some(*id) } else { None }
    }

    /// The payload that a variable stands for.
    pub fn attribute(&self, variable: &str) -> Option<&Attribute> {
        if let Bound::Payload(value) = self.binding(variable)? { Some(value) } else { None }
    }

    /// That payload, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, variable: &str) -> Option<T> {
        T::from_attribute(self.attribute(variable)?)
    }

    /// Inlined, it compares with a literal name in a few instructions.
    #[inline(always)]
    fn binding(&self, variable: &str) -> Option<&Bound> {
        let name = variable.strip_prefix('?').unwrap_or(variable);
        self.bindings.get(self.variables.iter().position(|it| it.as_str() == name)?)
    }
}

impl Index<&str> for Match {
    type Output = Id;

    #[inline(always)]
    fn index(&self, variable: &str) -> &Id {
        match self.binding(variable) {
            Some(Bound::Class(id)) => id,
            _ => panic!("the pattern has no operand named '{variable}'"),
        }
    }
}

impl Pattern {
    /// Reads a pattern in the language of a rule set.
    ///
    /// # Errors
    /// If the text is not one pattern of that language.
    pub fn parse(rules: &dyn Rules, text: &str) -> Result<Self, Error> {
        Self::parse_in(&vocabulary(&rules.parts()), text)
    }

    pub(super) fn parse_in(vocabulary: &Vocabulary, text: &str) -> Result<Self, Error> {
        let nodes = read_sexp(vocabulary, text, true)?;
        let mut variables = SmallVec::<[Name; 8]>::new();
        for (name, _) in nodes.iter().rev().flat_map(Sexp::typed_variables) {
            if !variables.contains(name) {
                variables.push(name.clone());
            }
        }
        Ok(Self { text: text.into(), nodes, variables: variables.into_iter().collect() })
    }

    pub(super) fn as_sexp(&self) -> SexpPattern<'_> {
        SexpPattern { nodes: &self.nodes, variables: &self.variables }
    }

    /// The names of its variables, without their `?`.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(Name::as_str)
    }

    /// Finds every match, class by class in the order of [`EGraph::classes`].
    pub fn search(&self, egraph: &EGraph) -> Vec<Match> {
        let Some(mut search) = Backtracker::new(self.as_sexp(), egraph) else { return Vec::new() };
        let roots: Vec<Id> = match search.ops.last().copied().flatten() {
            None => egraph.classes().collect(),
            Some(op) => {
                let nodes = egraph
                    .ops
                    .nodes(&egraph.graph, op)
                    .iter()
                    .filter(|&&it| egraph.graph.node(it).is_some());
                let mut roots: Vec<Id> =
                    nodes.map(|&node| Id(egraph.graph.class_of(node))).collect();
                roots.sort_unstable();
                roots.dedup();
                roots.sort_by_cached_key(|&class| egraph.oldest(class));
                roots
            }
        };
        let mut found = Vec::new();
        roots.into_iter().for_each(|class| search.run(class, usize::MAX, &mut found));
        found
    }

    /// Finds every match whose root is one class.
    pub fn search_class(&self, egraph: &EGraph, class: Id) -> Vec<Match> {
        self.search_class_up_to(egraph, class, usize::MAX)
    }

    /// Whether a class has a match. It stops at the first.
    pub fn matches(&self, egraph: &EGraph, class: Id) -> bool {
        !self.search_class_up_to(egraph, class, 1).is_empty()
    }

    fn search_class_up_to(&self, egraph: &EGraph, class: Id, most: usize) -> Vec<Match> {
        let mut found = Vec::new();
        if let Some(mut search) = Backtracker::new(self.as_sexp(), egraph) {
            search.run(egraph.find(class), most, &mut found);
        }
        found
    }

    /// The pattern with each variable replaced by what it stands for in a match of any pattern.
    ///
    /// # Errors
    /// If the match lacks a variable, or has a payload for an operand or the reverse.
    pub fn instantiate(&self, found: &Match) -> Result<Term, Error> {
        let term_of = |name: &str| found.get(name).map(Term::from);
        Sexp::instantiate(&self.nodes, term_of, |name| found.attribute(name).cloned())
            .ok_or_else(|| Error::new(format!("the match does not bind the variables of '{self}'")))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl EGraph {
    /// Finds every match of a [`Pattern`] that is given as text.
    ///
    /// # Errors
    /// If the text is not one pattern of the language.
    pub fn search(&self, pattern: &str) -> Result<Vec<Match>, Error> {
        Ok(Pattern::parse_in(self.vocabulary(), pattern)?.search(self))
    }

    /// Whether a pattern whose root is an op has a match, or `None` if the tries run out first.
    pub(super) fn has_match(&self, pattern: SexpPattern<'_>, tries: &mut usize) -> Option<bool> {
        *tries = tries.checked_sub(pattern.nodes.len())?;
        let Some(mut search) = Backtracker::new(pattern, self) else { return Some(false) };
        let (root, mut found) = (search.ops.last().copied().flatten()?, Vec::new());
        search.tries = *tries;
        for &node in self.ops.nodes(&self.graph, root) {
            search.tries = search.tries.saturating_sub(1);
            if search.tries == 0 || !found.is_empty() {
                break;
            } else if self.graph.node(node).is_some() {
                search.run(Id(self.graph.class_of(node)), 1, &mut found);
            }
        }
        *tries = search.tries;
        (*tries > 0).then_some(!found.is_empty())
    }
}

struct Backtracker<'a> {
    egraph: &'a EGraph,
    pattern: SexpPattern<'a>,
    /// For each node of the pattern that is an op, the e-graph's number for that op.
    ops: SmallVec<[Option<usize>; 8]>,
    /// The class that each node must match in.
    classes: SmallVec<[Id; 8]>,
    /// The values of the first variables: those that the nodes tried so far bind.
    bindings: SmallVec<[Bound; 3]>,
    /// The choices that are yet to be tried, the next one last.
    choices: SmallVec<[Choice; 8]>,
    /// How many more nodes may be tried.
    tries: usize,
}

/// A member of the e-graph to try for a node of the pattern.
struct Choice {
    place: usize,
    node: NodeId,
    /// How many variables were bound before that node of the pattern.
    bound: usize,
}

impl<'a> Backtracker<'a> {
    /// It is `None` if the e-graph lacks an op of the pattern.
    fn new(pattern: SexpPattern<'a>, egraph: &'a EGraph) -> Option<Self> {
        let op = |node: &Sexp| match node {
            Sexp::Op { name, .. } => egraph.ops.number(name).map(Some),
            Sexp::Variable(_) => Some(None),
        };
        let ops = pattern.nodes.iter().map(op).collect::<Option<_>>()?;
        let classes = SmallVec::from_elem(Id(ClassId::NONE), pattern.nodes.len());
        let (bindings, choices) = Default::default();
        Some(Self { egraph, pattern, ops, classes, bindings, choices, tries: usize::MAX })
    }

    fn run(&mut self, root: Id, most: usize, found: &mut Vec<Match>) {
        let count = self.pattern.nodes.len();
        self.classes[count - 1] = root;
        self.bindings.clear();
        let mut is_complete = self.advance(count);
        loop {
            if is_complete {
                let (variables, bindings) = (self.pattern.variables.clone(), self.bindings.clone());
                found.push(Match { class: root, variables, bindings });
            }
            let goes_on = found.len() < most && self.tries > 0;
            let Some(choice) = self.choices.pop().filter(|_| goes_on) else { return };
            self.bindings.truncate(choice.bound);
            is_complete = self.choose(&choice) && self.advance(choice.place);
        }
    }

    /// Goes on from the node before `place`, up to the next op, whose candidates become choices.
    /// Returns whether it reached the end of the pattern instead, with every test passed.
    fn advance(&mut self, place: usize) -> bool {
        let Self { egraph, pattern, .. } = *self;
        for place in (0..place).rev() {
            let class = self.classes[place];
            if let Sexp::Variable(name) = &pattern.nodes[place] {
                if !self.bind(name, Bound::Class(class)) {
                    return false;
                }
                continue;
            }
            let (first, bound) = (self.choices.len(), self.bindings.len());
            for node in egraph.analyses.members().unordered(&egraph.graph, class.0) {
                self.tries = self.tries.saturating_sub(1);
                let op = egraph.graph.node(node).and_then(|it| egraph.ops.op_of(it.head));
                if op == self.ops[place] && !egraph.is_pruned(node) {
                    self.choices.push(Choice { place, node, bound });
                }
            }
            self.choices[first..].sort_unstable_by_key(|choice| std::cmp::Reverse(choice.node));
            return false;
        }
        true
    }

    /// Whether a node with the right op also has the right payload and number of operands.
    fn choose(&mut self, choice: &Choice) -> bool {
        let (node, pattern) = (self.egraph.node(choice.node), self.pattern);
        let Sexp::Op { signature, payload, operands, .. } = &pattern.nodes[choice.place] else {
            unreachable!("only an op has choices")
        };
        for (&operand, &class) in operands.iter().zip(node.operands()) {
            self.classes[operand] = class;
        }
        let names = signature.map_or(&[][..], |op| op.payload);
        node.operands().len() == operands.len()
            && payload.iter().zip(names).all(|(slot, (name, _))| {
                node.attribute(name).is_some_and(|attribute| match slot {
                    Ok(wanted) => wanted == attribute,
                    Err(variable) => self.bind(variable, Bound::Payload(attribute.clone())),
                })
            })
    }

    fn bind(&mut self, name: &Name, value: Bound) -> bool {
        let bound = self.pattern.variables.iter().zip(&self.bindings).find(|(it, _)| *it == name);
        let is_consistent = bound.map(|(_, bound)| *bound == value);
        is_consistent.unwrap_or_else(|| {
            self.bindings.push(value);
            true
        })
    }
}

//! Replaying a trace on terms.
//!
//! Each node gets the term that it was made as. The closure merges congruent terms at once, so it
//! always knows at least what the graph knew at the same point of the trace.

use smallvec::SmallVec;

use super::closure::{Cause, Closure, TermId, TermShape};
use super::constants::{differ, is_constant};
use super::instance::Instance;
use super::lemmas::Lemmas;
use super::trace::{Done, Trace, TracedNode};
use super::{Explanation, chains};
use crate::egraph::{ClassId, HeadId, NodeId, fold_operands};
use crate::engine::search::LoggedStep;
use crate::engine::{Head, Heads};
use crate::ir::Span;
use crate::rules::RuleInfo;

/// What to explain: words for the reader, and two equal terms.
pub(crate) type Claim = (String, [TermId; 2]);

/// Every equality of a saturated graph, with its reasons.
pub(crate) struct Proofs<'t> {
    pub(super) trace: &'t Trace,
    pub(super) closure: Closure,
    nodes: Vec<TermId>,
    /// The term that each class was made for.
    classes: Vec<TermId>,
}

/// The entry of a table that grows as needed.
fn entry(terms: &mut Vec<TermId>, index: usize) -> &mut TermId {
    terms.resize(terms.len().max(index + 1), TermId::NONE);
    &mut terms[index]
}

/// Sets an entry that has no term yet, and returns its term.
fn settle(terms: &mut Vec<TermId>, index: usize, term: TermId) -> TermId {
    let entry = entry(terms, index);
    if *entry == TermId::NONE {
        *entry = term;
    }
    *entry
}

impl<'t> Proofs<'t> {
    pub(crate) fn replay(trace: &'t Trace, heads: &Heads) -> Self {
        let mut proofs =
            Self { trace, closure: Closure::new(), nodes: Vec::new(), classes: Vec::new() };
        trace.imported.iter().for_each(|node| proofs.import_node(node, heads));
        trace.imported_unions.iter().for_each(|&classes| proofs.import_union(classes));
        for (number, (classes, _)) in trace.assumptions.iter().enumerate() {
            let terms = classes.map(|class| proofs.class(class));
            proofs.closure.merge(terms, Cause::Assumption(number as u32));
        }

        let (mut nodes, mut steps) = (&trace.nodes[..], &trace.steps[..]);
        let mut additions = (0..trace.additions.len()).peekable();
        let mut instance = Instance::default();
        for time in 0..=trace.applications.len() {
            while let Some(addition) = additions.next_if(|&it| trace.additions[it].0 == time) {
                proofs.addition(addition, heads);
            }
            let Some(application) = trace.applications.get(time) else { break };
            let (matched, done);
            (matched, nodes) = nodes.split_at(application.nodes as usize);
            (done, steps) = steps.split_at(application.steps as usize);
            instance.start((matched, application.is_planned), &mut proofs, heads);
            proofs.rewrite(&mut instance, done, Cause::Rule(application.rule), heads);
        }
        proofs
    }

    /// The term of a node, with the operands that it had when it was added.
    pub(crate) fn node(&self, node: NodeId) -> TermId {
        self.nodes[node.index()]
    }

    /// The term that a class was made for. For a value of the program, that is what it computes.
    pub(crate) fn class(&mut self, class: ClassId) -> TermId {
        if *entry(&mut self.classes, class.index()) == TermId::NONE {
            self.classes[class.index()] = self.closure.add(TermShape::Promised(class), || false);
        }
        self.classes[class.index()]
    }

    /// The term with this head and these operands.
    pub(crate) fn op(&mut self, head: HeadId, operands: &[TermId], heads: &Heads) -> TermId {
        let mut pair = |children| self.add(TermShape::Node(HeadId::PAIR, children), heads);
        let children = fold_operands(operands, TermId::NONE, &mut pair);
        self.add(TermShape::Node(head, children), heads)
    }

    /// Learns that extraction replaced an op by the same op without its flags.
    pub(crate) fn drop_flags(&mut self, terms: [TermId; 2]) {
        self.closure.merge(terms, Cause::DroppedFlags);
    }

    /// The canonical term of a term's class.
    pub(crate) fn representative(&self, term: TermId) -> TermId {
        self.closure.find(term)
    }

    /// The first two different constants that came into one class.
    pub(crate) fn clash(&self, heads: &Heads) -> Option<[(TermId, HeadId); 2]> {
        let with_head = |term| match self.closure.shape(term) {
            TermShape::Node(head, _) => (term, head),
            TermShape::Leaf(..) | TermShape::Promised(_) => unreachable!("a constant is an op"),
        };
        let mut meetings = self.closure.meetings.iter().map(|terms| terms.map(with_head));
        meetings.find(|[one, other]| differ(heads, [one.1, other.1]))
    }

    /// Explains claims, each of which must hold.
    pub(crate) fn explain(
        &self,
        claims: Vec<Claim>,
        rules: &[RuleInfo],
        heads: &Heads,
    ) -> Explanation {
        let lemmas = Lemmas::new(&self.closure, claims.iter().map(|claim| claim.1));
        chains::explanation(self, &lemmas, claims, rules, heads)
    }

    pub(super) fn add(&mut self, shape: TermShape, heads: &Heads) -> TermId {
        let is_leaf_constant = || match shape {
            TermShape::Node(head, [TermId::NONE, _]) => is_constant(heads, head),
            _ => false,
        };
        self.closure.add(shape, is_leaf_constant)
    }

    fn child(&mut self, class: ClassId) -> TermId {
        if class == ClassId::NONE { TermId::NONE } else { self.class(class) }
    }

    fn import_node(&mut self, seen: &TracedNode, heads: &Heads) {
        let shape = match heads.get(seen.head) {
            Head::Leaf(_) => TermShape::Leaf(seen.head, seen.node),
            _ => TermShape::Node(seen.head, seen.children.map(|child| self.child(child))),
        };
        let term = self.add(shape, heads);
        settle(&mut self.nodes, seen.node.index(), term);
        let promised = settle(&mut self.classes, seen.class.index(), term);
        self.closure.merge([promised, term], Cause::Program(Span::UNKNOWN));
    }

    /// Replays a union of the input. A class with no term yet takes that of the other class.
    fn import_union(&mut self, mut classes: [ClassId; 2]) {
        let span = self.trace.program.class_ops.get(&classes[0]).copied();
        if *entry(&mut self.classes, classes[0].index()) == TermId::NONE {
            classes.reverse();
        }
        let first = self.class(classes[0]);
        let second = settle(&mut self.classes, classes[1].index(), first);
        self.closure.merge([first, second], Cause::Program(span.unwrap_or(Span::UNKNOWN)));
    }

    fn rewrite(&mut self, instance: &mut Instance<'_>, done: &[Done], cause: Cause, heads: &Heads) {
        let mut made = SmallVec::<[TermId; 8]>::new();
        for &(step, node, class) in done {
            // A term, and whether it is what the rule replaces.
            let mut term =
                |this: &mut Self, class, may_be_root: bool| match LoggedStep::source(class) {
                    Some(step) => (made[step], false),
                    None if class == ClassId::NONE => (TermId::NONE, false),
                    None => {
                        match may_be_root.then(|| instance.replaced(class, this, heads)).flatten() {
                            Some(root) => (root, true),
                            None => (instance.used(class, this, heads), false),
                        }
                    }
                };
            if step.head == LoggedStep::UNION {
                let [(left, _), (right, is_root)] = step.children.map(|it| term(self, it, true));
                self.closure.merge(if is_root { [right, left] } else { [left, right] }, cause);
                made.push(left);
                continue;
            }
            let children = step.children.map(|child| term(self, child, false).0);
            let new = self.add(TermShape::Node(step.head, children), heads);
            if step.into != ClassId::NONE {
                let (old, _) = term(self, step.into, true);
                self.closure.merge([old, new], cause);
            }
            settle(&mut self.nodes, node.index(), new);
            settle(&mut self.classes, class.index(), new);
            made.push(new);
        }
    }

    /// The step starts from the node that the analysis learnt from, with constants for the operands
    /// that have one, so that it can be checked on its own.
    fn addition(&mut self, number: usize, heads: &Heads) {
        let addition = &self.trace.additions[number].1;
        let mut old = match addition.source_node {
            Some(node) => self.node(node),
            None => self.class(addition.class),
        };
        if let TermShape::Node(head, _) = self.closure.shape(old) {
            let mut operands = self.closure.operands(old);
            operands.iter_mut().for_each(|it| *it = self.closure.constant(*it).unwrap_or(*it));
            old = self.op(head, &operands, heads);
        }
        let mut root = None;
        for &(node, class, (head, children)) in &addition.nodes {
            let children = children.map(|child| self.child(child));
            let term = self.add(TermShape::Node(head, children), heads);
            settle(&mut self.nodes, node.index(), term);
            settle(&mut self.classes, class.index(), term);
            root = Some(term);
        }
        let new = root.unwrap_or_else(|| self.class(addition.equal_class));
        self.closure.merge([old, new], Cause::Analysis(number as u32));
    }
}

//! The terms that a selection gives the classes, and where each may stand for a value of the input.

use super::anchors::{Anchors, Mobility};
use super::availability::Availability;
use super::candidates::Candidates;
use super::head_facts::Hazard;
use super::poison::{PoisonGuard, Set};
use crate::extract::{ClassId, NodeId, Selection};
use crate::ir::Requirement;
use crate::program::stored::is_function;

/// What decides whether a term is safe, whichever selection it is part of.
pub(super) struct Safety {
    pub poison: PoisonGuard,
    pub anchors: Anchors,
}

/// The chosen terms of some classes. One that is unsafe in itself is available nowhere.
pub(super) struct Terms {
    pub selection: Selection,
    /// The chosen nodes, each after those of its children.
    pub nodes: Vec<NodeId>,
    sources: Vec<Set>,
    availability: Vec<Availability>,
    /// The classes whose poison a chosen node would hide, or trap on, as the input did not.
    pub overstepping: Vec<ClassId>,
}

impl Terms {
    pub fn new(
        candidates: &Candidates<'_>,
        safety: &mut Safety,
        selection: Selection,
        roots: &[ClassId],
    ) -> Self {
        let graph = &candidates.graph;
        let nodes = selection.needed(graph, roots);
        let mut this = Self {
            selection,
            nodes: Vec::new(),
            sources: vec![Set::EMPTY; graph.class_count()],
            availability: vec![Availability::default(); graph.class_count()],
            overstepping: Vec::new(),
        };
        for &node in &nodes {
            let class = graph.class(node).index();
            this.sources[class] = safety.poison.sources(graph, node, &this.sources);
            if let Some(child) = safety.poison.overstepping_child(node, &this.sources) {
                this.overstepping.push(child);
            } else if !safety.poison.forbids(node) {
                this.availability[class] = this.find_availability(candidates, safety, node);
            }
        }
        Self { nodes, ..this }
    }

    fn find_availability(
        &mut self,
        candidates: &Candidates<'_>,
        safety: &mut Safety,
        node: NodeId,
    ) -> Availability {
        let (unit, children) = (candidates.unit, candidates.graph.children(node));
        if let Some(availability) = candidates.leaf_availability(node) {
            return availability;
        }
        let stays_valid = |&number: &usize| {
            let new = self.emitted(candidates, children[number]);
            new.is_some_and(|it| candidates.may_pass_for_constant(it))
                != candidates.non_constants.contains(&children[number])
        };
        if !candidates.facts(node).constant_operands.iter().all(stays_valid) {
            return Availability::default();
        }
        let mut operands = Availability::everywhere();
        children.iter().for_each(|child| operands.intersect(&self.availability[child.index()]));
        let (anchors, has_same_operands) = match safety.anchors.mobility(candidates, node) {
            Mobility::UnlessPoison(divisor) if self.sources[divisor.index()] != Set::EMPTY => {
                self.overstepping.push(divisor);
                return Availability::default();
            }
            Mobility::Anywhere | Mobility::UnlessPoison(_) => return operands,
            Mobility::Like(anchors) => (anchors, true),
            Mobility::Instead(anchors) => (anchors, false),
        };
        let mut anchored = Availability::default();
        for &anchor in anchors {
            let position = candidates.position_of(anchor);
            let serves = |(number, &operand): (usize, &usize)| {
                let requirement = candidates.requirement(candidates.op_of(anchor), number);
                self.serves(candidates, &mut safety.poison, operand, position, requirement)
            };
            if operands.contains(position)
                && (!has_same_operands
                    || candidates.operands_of(anchor).iter().enumerate().all(serves))
            {
                anchored.add_from(&unit.outline, position);
            }
        }
        anchored
    }

    /// The points at which the term of a class can be computed.
    pub fn availability(&self, class: ClassId) -> &Availability {
        &self.availability[class.index()]
    }

    /// The node that a class is emitted as: its own, or that of what it is an assumption about.
    fn emitted(&self, candidates: &Candidates<'_>, class: ClassId) -> Option<NodeId> {
        let mut node = self.selection.node(class)?;
        while candidates.facts(node).is_assumption {
            node = self.selection.node(candidates.graph.children(node)[0])?;
        }
        Some(node)
    }

    /// Whether the term of an original's class can take its place as an operand at a position.
    pub fn serves(
        &self,
        candidates: &Candidates<'_>,
        poison: &mut PoisonGuard,
        original: usize,
        position: u32,
        requirement: Option<Requirement>,
    ) -> bool {
        let (class, plain) =
            (candidates.class_of(original), candidates.input.without_assumptions(original));
        let (Some(new), old) = (self.emitted(candidates, class), candidates.node_of(plain)) else {
            return false;
        };
        let facts = candidates.facts(new);
        let is_valid = match requirement {
            None => true,
            Some(Requirement::Buffer) => new == old,
            Some(Requirement::Constant) => {
                candidates.may_pass_for_constant(new) == candidates.may_pass_for_constant(old)
            }
            Some(Requirement::Positive) => {
                let number = facts.number.as_ref().and_then(|it| it.as_int());
                new == old || number.is_none_or(|it| !it.is_zero() && !it.is_negative())
            }
            Some(Requirement::Affine) => {
                // It stays where it is, and its own operands inherit the requirement.
                let is_checked =
                    candidates.leaf(plain).is_some() || facts.hazard == Hazard::Described;
                facts.is_constant
                    || (new == old && is_checked)
                    || self.symbol_point(candidates, class, position).is_some()
            }
        };
        is_valid
            && self.availability(class).contains(position)
            && self.refines(candidates, poison, original)
    }

    /// Whether the term of an original's class is poison only when the original is.
    pub fn refines(
        &self,
        candidates: &Candidates<'_>,
        poison: &mut PoisonGuard,
        original: usize,
    ) -> bool {
        poison.refines(self.sources[candidates.class_of(original).index()], original)
    }

    /// The point above a position and directly in its function, if the term of a class is available
    /// there. Any value that is defined there is a valid affine symbol.
    pub fn symbol_point(
        &self,
        candidates: &Candidates<'_>,
        class: ClassId,
        position: u32,
    ) -> Option<u32> {
        let (module, outline) = (candidates.module, &candidates.unit.outline);
        let outward = std::iter::successors(Some(position), |&it| outline.scope_at(it)?.holder);
        let point = outward.last().filter(|_| is_function(module, outline.owner))?;
        self.availability(class).contains(point).then_some(point)
    }
}

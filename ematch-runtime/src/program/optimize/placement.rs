//! Deciding where each chosen node is computed.
//!
//! Users are placed before their operands, so that each class knows all the points that *demand* its
//! value. It gets one instance for each group of demands that a common point can serve.

use smallvec::SmallVec;

use super::anchors::{Anchors, Mobility};
use super::candidates::Candidates;
use super::control_flow::ControlFlow;
use super::liveness::live_sites;
use super::selection::Need;
use super::terms::Terms;
use crate::engine::Head;
use crate::extract::{ClassId, NodeId};
use crate::ir::{Requirement, ValueId};

/// A value of the program that is being put together.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Leaf(ValueId),
    /// The number of an instance, and of its result.
    Result(usize, usize),
}

/// One op of the program that is being put together.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub node: NodeId,
    /// It stands before the op at this position.
    pub position: u32,
    /// The slot of its first operand.
    pub first_slot: usize,
}

pub(super) struct Placement {
    /// Each comes before those that it uses.
    pub instances: Vec<Instance>,
    /// The value for each need of a live op, and then those for the operands of the instances.
    pub slots: Vec<Option<Operand>>,
    /// For each position, whether its op is no node and stays.
    pub is_live: Vec<bool>,
}

/// Points in a unit. Most values are computed at one.
type Points = SmallVec<[u32; 2]>;

/// A slot that waits for a result of a class.
#[derive(Clone, Copy, Debug)]
struct Demand {
    position: u32,
    result: u32,
    slot: usize,
}

struct Placer<'a> {
    candidates: &'a Candidates<'a>,
    anchors: &'a Anchors,
    terms: &'a Terms,
    /// Without it, an op stays where the input computed its value.
    moves: Option<&'a ControlFlow<'a>>,
    demands: Vec<SmallVec<[Demand; 2]>>,
    placement: Placement,
}

impl Placement {
    pub fn new(
        candidates: &Candidates<'_>,
        anchors: &Anchors,
        terms: &Terms,
        needs: &[Need],
        moves: Option<&ControlFlow<'_>>,
    ) -> Self {
        let is_live = live_sites(candidates, &terms.selection, needs);
        let mut slots = Vec::with_capacity(needs.len() + 2 * terms.nodes.len());
        slots.resize(needs.len(), None);
        let placement = Self { instances: Vec::with_capacity(terms.nodes.len()), slots, is_live };
        let demands = candidates.graph.classes().map(|_| SmallVec::new()).collect();
        let mut placer = Placer { candidates, anchors, terms, moves, demands, placement };
        for (slot, (need, it)) in needs.iter().zip(&candidates.unit.uses).enumerate() {
            if placer.placement.is_live[it.position as usize] && !need.keeps_leaf {
                placer.demand(
                    candidates.class_of(need.original),
                    need.position,
                    need.requirement,
                    slot,
                );
            }
        }
        terms.nodes.iter().rev().for_each(|&node| placer.place(node));
        placer.placement
    }
}

impl Placer<'_> {
    fn demand(
        &mut self,
        class: ClassId,
        position: u32,
        requirement: Option<Requirement>,
        slot: usize,
    ) {
        let symbol = requirement.filter(|&it| it == Requirement::Affine);
        let position = symbol
            .and_then(|_| self.terms.symbol_point(self.candidates, class, position))
            .unwrap_or(position);
        self.demands[class.index()].push(Demand { position, result: 0, slot });
    }

    fn place(&mut self, node: NodeId) {
        let (candidates, graph) = (self.candidates, &self.candidates.graph);
        let mut demands = std::mem::take(&mut self.demands[graph.class(node).index()]);
        match *candidates.head(node) {
            Head::Projection(result, _) => {
                let forwarded = demands.iter().map(|&it| Demand { result: result as u32, ..it });
                return self.demands[graph.children(node)[0].index()].extend(forwarded);
            }
            Head::Op(_) if candidates.facts(node).is_assumption => {
                return self.demands[graph.children(node)[0].index()].extend(demands);
            }
            Head::Leaf(_) | Head::Pair => {
                let leaf = candidates.leaf_of_node(node).map(Operand::Leaf);
                return demands.iter().for_each(|it| self.placement.slots[it.slot] = leaf);
            }
            Head::Op(_) => demands.sort_unstable_by_key(|demand| demand.position),
        }
        let (points, mut demands) = (self.points(node, &demands), demands.into_iter().peekable());
        let is_anchored = self.is_anchored(node);
        for position in points {
            let (instance, first_slot) =
                (self.placement.instances.len(), self.placement.slots.len());
            self.placement.instances.push(Instance { node, position, first_slot });
            let reach = candidates.unit.outline.reach(position);
            while let Some(Demand { result, slot, .. }) = demands.next_if(|it| it.position < reach)
            {
                self.placement.slots[slot] = Some(Operand::Result(instance, result as usize));
            }
            for (number, &child) in graph.children(node).iter().enumerate() {
                self.placement.slots.push(None);
                let anchor =
                    is_anchored.then(|| candidates.unit.outline.sites[position as usize].op);
                let requirement = anchor.and_then(|op| candidates.requirement(op, number));
                self.demand(child, position, requirement, first_slot + number);
            }
        }
    }

    fn is_anchored(&self, node: NodeId) -> bool {
        matches!(
            self.anchors.mobility(self.candidates, node),
            Mobility::Like(_) | Mobility::Instead(_)
        )
    }

    /// Points that together dominate all demands, in order. None of them dominates another.
    fn points(&self, node: NodeId, demands: &[Demand]) -> Points {
        let (candidates, outline) = (self.candidates, &self.candidates.unit.outline);
        let class = candidates.graph.class(node);
        let (availability, is_anchored) = (self.terms.availability(class), self.is_anchored(node));
        let homes = candidates.homes(class).iter().map(|&it| candidates.position_of(it));
        let mut homes = homes.filter(|&home| availability.contains(home)).peekable();
        // The demands that one op of the input served form a group, which gets one instance. So no
        // path computes the value more often than it did.
        let (mut points, mut rest) = (Points::new(), demands);
        while let [Demand { position, .. }, ..] = *rest {
            let mut earlier = std::iter::from_fn(|| homes.next_if(|&home| home <= position));
            let home = match is_anchored {
                true => availability.start_around(position),
                false => earlier.find(|&home| position < outline.reach(home)),
            };
            let (mut point, group);
            point = home.unwrap_or(position);
            (group, rest) =
                rest.split_at(rest.partition_point(|it| it.position < outline.reach(point)));
            if let Some(flow) = self.moves.filter(|_| !is_anchored) {
                let hoisted = |point| flow.hoisted(point, |it| availability.contains(it));
                let latest =
                    flow.common_dominator(position, group[group.len() - 1].position).map(hoisted);
                point = hoisted(point);
                point = latest
                    .filter(|&it| !candidates.facts(node).is_constant && flow.runs_less(it, point))
                    .unwrap_or(point);
            }
            points.push(point);
        }
        match (self.moves, &points[..]) {
            (Some(flow), [_, _, ..]) if !is_anchored => self.merged(flow, node, points),
            _ => points,
        }
    }

    /// Fewer points that do the same: one for a constant, and one for all arms of a branch.
    fn merged(&self, flow: &ControlFlow<'_>, node: NodeId, mut points: Points) -> Points {
        let (outline, availability) =
            (flow.outline(), self.terms.availability(self.candidates.graph.class(node)));
        loop {
            points.sort_unstable();
            points.dedup_by(|later, earlier| *later < outline.reach(*earlier));
            if self.candidates.facts(node).is_constant
                && let Some(point) = flow.common_dominator(points[0], points[points.len() - 1])
            {
                return [flow.hoisted(point, |_| true)].into_iter().collect();
            }
            let mut branches: SmallVec<[_; 4]> =
                points.iter().filter_map(|&it| flow.branch_above(it)).collect();
            branches.sort_unstable();
            let covered =
                branches.chunk_by(|one, other| one == other).filter(|arms| arms.len() == arms[0].1);
            let before = points.len();
            points.extend(
                covered.map(|arms| arms[0].0).filter(|&branch| availability.contains(branch)),
            );
            if points.len() == before {
                return points;
            }
        }
    }
}

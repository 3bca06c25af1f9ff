//! A saturated e-graph as the flat graph that the extractors read, beside the program it came from.

use smallvec::SmallVec;

use super::availability::Availability;
use super::head_facts::{Hazard, HeadFactTable, HeadFacts};
use super::input::{Input, Kind, Original};
use super::spelling::Spelling;
use crate::arith::{Int, Scalar};
use crate::egraph::{self, HeadId};
use crate::engine::{Head, Heads};
use crate::extract::{ClassId, Graph, Lists, NodeId};
use crate::hash::{HashMap, HashSet};
use crate::ir::{Effects, Module, OpId, Requirement, Trait, Type, ValueId};
use crate::program::{Costs, Imported, Requirements};

/// An e-node that may be chosen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub node: egraph::NodeId,
    /// The head with which it would be emitted.
    pub head: HeadId,
    /// The position of its op, or of the root of the rule that created it.
    pub origin: u32,
    /// The first value of the input that is this node.
    pub original: Option<usize>,
    /// An unknown cost counts for nothing.
    pub cost: u64,
    pub is_priced: bool,
    /// Whether it has no spelling, or is a load of a value that is at hand.
    pub is_banned: bool,
    /// Whether an operand is no number or static tensor. It is set only where that can matter.
    has_dynamic_sizes: bool,
}

pub(super) struct Candidates<'a> {
    pub module: &'a Module,
    pub unit: &'a Imported,
    pub input: &'a Input,
    pub heads: &'a Heads,
    facts: &'a HeadFactTable,
    pub graph: Graph,
    pub nodes: Vec<Candidate>,
    /// The node of each original.
    original_nodes: Vec<NodeId>,
    /// The numbers of the originals, each after its operands unless they form a cycle.
    pub definitions_first: Vec<usize>,
    /// For each class, the originals that an op computes.
    homes: Lists<usize>,
    /// For the node of a load, the original that a store has put there.
    stored: HashMap<NodeId, usize>,
    /// For each class that holds a number, the first node that is one.
    numbers: Vec<Option<NodeId>>,
    requirements: Requirements,
    /// The classes that a node of the input has as an operand which must not become a constant.
    pub non_constants: HashSet<ClassId>,
}

impl<'a> Candidates<'a> {
    pub fn new(
        (module, unit, input): (&'a Module, &'a Imported, &'a Input),
        (egraph, heads): (&egraph::Graph, &'a Heads),
        spellings: &[Spelling],
        (facts, costs): (&'a HeadFactTable, &Costs),
    ) -> Self {
        let mut this = Self {
            module,
            unit,
            input,
            heads,
            facts,
            graph: Graph::with_capacity(egraph.node_count()),
            nodes: Vec::with_capacity(egraph.node_count()),
            original_nodes: Vec::with_capacity(input.originals.len()),
            definitions_first: definitions_first(input),
            homes: Lists::default(),
            stored: HashMap::default(),
            numbers: Vec::new(),
            requirements: Requirements::default(),
            non_constants: HashSet::default(),
        };
        let imported: Vec<_> =
            input.originals.iter().map(|it| egraph.find_imported(it.head, it.children)).collect();
        let candidate_of = this.add_nodes(egraph, &imported, spellings, costs);
        let find = |head, children| candidate_of[egraph.find_imported(head, children).index()];
        for (number, original) in input.originals.iter().enumerate() {
            let node = candidate_of[imported[number].index()];
            this.original_nodes.push(node);
            let candidate = &mut this.nodes[node.index()];
            if candidate.original.is_none() {
                candidate.original = Some(number);
                if facts[original.head].hazard == Hazard::Load {
                    candidate.cost =
                        costs.counted(module, unit.outline.sites[original.position as usize].op);
                }
            }
        }
        for &(head, children, value) in &input.stores {
            this.nodes[find(head, children).index()].is_banned = true;
            this.stored.insert(find(head, children), value);
        }
        let homes =
            input.computed.iter().map(|&original| (this.class_of(original).index(), original));
        this.homes = Lists::group(this.graph.class_count(), homes);
        let mut requirements = Requirements::within(module, unit.outline.owner);
        if requirements.are_inherited() {
            for class in this.graph.classes() {
                requirements.share(this.homes(class).iter().map(|&it| this.op_of(it)));
            }
        }
        let non_constants = (input.computed.iter())
            .flat_map(|&it| {
                let Original { head, operands, .. } = &input.originals[it];
                facts[*head].constant_operands.iter().map(|&number| operands[number])
            })
            .filter(|&it| !this.may_pass_for_constant(this.node_of(input.without_assumptions(it))))
            .map(|it| this.class_of(it))
            .collect();
        Self { requirements, non_constants, ..this }
    }

    /// Whether a verifier may take a node for a constant. It does so for some pure ops without
    /// operands that lack the trait here, such as `tosa.const`.
    pub fn may_pass_for_constant(&self, node: NodeId) -> bool {
        let module = self.module;
        let Some(leaf) = self.leaf_of_node(node) else {
            return self.graph.children(node).is_empty();
        };
        module.defining_op(leaf).is_some_and(|op| {
            module.dialects().has_trait(&module[op].name, Trait::Constant)
                || (module[op].operands.is_empty() && module.effects(op) == Effects::Pure)
        })
    }

    /// What an operand of an op of the input must remain.
    pub fn requirement(&self, op: OpId, operand: usize) -> Option<Requirement> {
        self.requirements.of(self.module, op, operand)
    }

    /// Returns the candidate for each node of the e-graph. `imported` are those of the originals.
    fn add_nodes(
        &mut self,
        egraph: &egraph::Graph,
        imported: &[egraph::NodeId],
        spellings: &[Spelling],
        costs: &Costs,
    ) -> Vec<NodeId> {
        let mut classes = vec![None; egraph.class_bound()];
        let mut candidate_of = vec![NodeId::new(0); egraph.node_bound()];
        let mut children = Vec::new();
        let mut is_original = vec![false; egraph.node_bound()];
        imported.iter().for_each(|node| is_original[node.index()] = true);
        for (id, node) in egraph.nodes().filter(|(_, node)| node.head != HeadId::PAIR) {
            let (head, is_banned) = match spellings.get(id.index()) {
                None | Some(Spelling::AsItIs) => (node.head, false),
                Some(&Spelling::Respelled(head)) => (head, false),
                Some(Spelling::Impossible) => (node.head, true),
                Some(Spelling::Duplicate) => continue,
            };
            // Swapping operands gains nothing, and would double the work of selection.
            let [left, right] = node.children;
            let swapped = || egraph.lookup(node.head, [right, left]);
            let is_binary = || self.heads.op(head).is_some_and(|op| op.operands == 2);
            if !is_original[id.index()]
                && self.facts[head].is_commutative
                && is_binary()
                && swapped().is_some_and(|it| it < id && egraph.class_of(it) == egraph.class_of(id))
            {
                continue;
            }
            let count = match self.heads.get(head) {
                Head::Op(op) => op.operands,
                Head::Projection(..) => 1,
                Head::Leaf(_) | Head::Pair => 0,
            };
            let mut number = |class: egraph::ClassId| {
                *classes[class.index()].get_or_insert_with(|| self.graph.add_class())
            };
            // An assumption is emitted as its first operand, and needs nothing of the second.
            let needed = if self.facts[head].is_assumption { 1 } else { count };
            children.clear();
            egraph
                .operands(node.children, count)
                .take(needed)
                .for_each(|it| children.push(number(it)));
            let class = number(egraph.class_of(id));
            candidate_of[id.index()] = self.graph.add_node(class, 0, children.iter().copied());
            self.nodes.push(Candidate {
                node: id,
                head,
                origin: egraph.origin(id),
                original: None,
                cost: self.facts[head].cost.unwrap_or(0),
                is_priced: self.facts[head].cost.is_some(),
                is_banned,
                has_dynamic_sizes: false,
            });
        }
        self.price_by_operands(costs);
        self.find_dynamic_sizes();
        self.numbers = vec![None; self.graph.class_count()];
        for node in self.graph.nodes().rev() {
            let class = self.graph.class(node).index();
            let is_better = self.numbers[class].is_none() || !self.nodes[node.index()].is_banned;
            if self.facts(node).number.is_some() && is_better {
                self.numbers[class] = Some(node);
            }
        }
        candidate_of
    }

    fn find_dynamic_sizes(&mut self) {
        let depends = |it: &Candidate| self.facts[it.head].on_dynamic_sizes.is_some();
        if !self.nodes.iter().any(depends) {
            return;
        }
        let mut is_dynamic = vec![false; self.graph.class_count()];
        for node in self.graph.nodes() {
            let effects = self.head(node).value_type().map(Type::effects_of_use);
            is_dynamic[self.graph.class(node).index()] = effects != Some(Effects::Pure);
        }
        for (node, candidate) in self.graph.nodes().zip(&mut self.nodes) {
            let mut operands = self.graph.children(node).iter();
            candidate.has_dynamic_sizes = operands.any(|it| is_dynamic[it.index()]);
        }
    }

    /// Prices the nodes whose heads alone do not give their cost.
    fn price_by_operands(&mut self, costs: &Costs) {
        if !self.graph.nodes().any(|node| self.facts(node).is_priced_by_node) {
            return;
        }
        let mut types = vec![None; self.graph.class_count()];
        for node in self.graph.nodes().rev() {
            types[self.graph.class(node).index()] = self.head(node).value_type();
        }
        for node in self.graph.nodes() {
            if let Some(op) = self.head(node).as_op().filter(|_| self.facts(node).is_priced_by_node)
            {
                let children = self.graph.children(node).iter();
                let operands: SmallVec<[_; 4]> =
                    children.filter_map(|child| types[child.index()].cloned()).collect();
                let cost = costs.of_head(op, &operands, self.heads.dialects());
                let candidate = &mut self.nodes[node.index()];
                (candidate.cost, candidate.is_priced) = (cost.unwrap_or(0), cost.is_some());
            }
        }
    }

    pub fn facts(&self, node: NodeId) -> &'a HeadFacts {
        let Candidate { head, has_dynamic_sizes, .. } = self.nodes[node.index()];
        let facts = &self.facts[head];
        if has_dynamic_sizes { facts.on_dynamic_sizes.as_deref().unwrap_or(facts) } else { facts }
    }

    pub fn head(&self, node: NodeId) -> &'a Head {
        self.heads.get(self.nodes[node.index()].head)
    }

    pub fn node_of(&self, original: usize) -> NodeId {
        self.original_nodes[original]
    }

    pub fn class_of(&self, original: usize) -> ClassId {
        self.graph.class(self.node_of(original))
    }

    pub fn position_of(&self, original: usize) -> u32 {
        self.input.originals[original].position
    }

    pub fn operands_of(&self, original: usize) -> &'a [usize] {
        &self.input.originals[original].operands
    }

    /// The op that must be pinned for an original that is no leaf to leave the e-graph.
    pub fn op_of(&self, original: usize) -> OpId {
        match self.input.originals[original].kind {
            Kind::Assumption(op) => op,
            _ => self.unit.outline.sites[self.position_of(original) as usize].op,
        }
    }

    /// The originals of a class that an op computes, in order of position.
    pub fn homes(&self, class: ClassId) -> &[usize] {
        self.homes.get(class.index())
    }

    /// The original at the root of the rule that created a node.
    pub fn root_of(&self, node: NodeId) -> Option<usize> {
        let (computed, origin) = (&self.input.computed, self.nodes[node.index()].origin);
        let first = computed.get(computed.partition_point(|&it| self.position_of(it) < origin));
        first.copied().filter(|&it| self.position_of(it) == origin)
    }

    /// The original that the node of a load reads, if a store is known to have put it there.
    pub fn stored(&self, load: NodeId) -> Option<usize> {
        self.stored.get(&load).copied()
    }

    /// The value that an original is, if it is a leaf.
    pub fn leaf(&self, original: usize) -> Option<ValueId> {
        match self.input.originals[original].kind {
            Kind::Leaf(value) => Some(value),
            _ => None,
        }
    }

    /// The value that a node is, if it is a leaf.
    pub fn leaf_of_node(&self, node: NodeId) -> Option<ValueId> {
        self.leaf(self.nodes[node.index()].original?)
    }

    /// Where a node is visible, if it is a leaf.
    pub fn leaf_availability(&self, node: NodeId) -> Option<Availability> {
        let origin = self.nodes[node.index()].origin;
        Some(Availability::of_leaf(
            self.module,
            &self.unit.outline,
            self.leaf_of_node(node)?,
            origin,
        ))
    }

    /// Whether a class holds a number that can be written.
    pub fn has_constant(&self, class: ClassId) -> bool {
        self.numbers[class.index()].is_some_and(|node| {
            !self.nodes[node.index()].is_banned && self.nodes[node.index()].is_priced
        })
    }

    /// What a class is in every lane, unless it is poison.
    pub fn number(&self, class: ClassId) -> Option<&'a Scalar> {
        self.facts(self.numbers[class.index()]?).number.as_ref()
    }

    /// The same, for an integer.
    pub fn integer(&self, class: ClassId) -> Option<&'a Int> {
        self.number(class)?.as_int()
    }

    /// The classes that hold two different numbers. Dialects differ in how they write a number, as
    /// `index` and `i64` do, so only numbers of one type are compared.
    pub fn clashes(&self) -> impl Iterator<Item = ClassId> {
        self.graph.nodes().filter_map(|node| {
            let (number, class) = (self.facts(node).number.as_ref()?, self.graph.class(node));
            self.number(class).filter(|&it| it.ty() == number.ty() && it != number).map(|_| class)
        })
    }
}

impl egraph::Graph {
    /// The node that one which was added with this head and these children has become.
    pub(super) fn find_imported(
        &self,
        head: HeadId,
        children: [egraph::ClassId; 2],
    ) -> egraph::NodeId {
        self.lookup(head, children.map(|child| self.find(child))).expect("no node leaves the graph")
    }
}

fn definitions_first(input: &Input) -> Vec<usize> {
    let count = input.originals.len();
    let is_in_order = |(number, it): (usize, &Original)| it.operands.iter().all(|&it| it < number);
    if input.originals.iter().enumerate().all(is_in_order) {
        return (0..count).collect();
    }
    let (mut order, mut is_seen) = (Vec::with_capacity(count), vec![false; count]);
    let mut stack: Vec<_> = (0..count).rev().map(|original| (original, false)).collect();
    while let Some((original, has_operands)) = stack.pop() {
        if has_operands {
            order.push(original);
        } else if !std::mem::replace(&mut is_seen[original], true) {
            stack.push((original, true));
            let unseen = input.originals[original].operands.iter().filter(|&&it| !is_seen[it]);
            stack.extend(unseen.map(|&operand| (operand, false)));
        }
    }
    order
}

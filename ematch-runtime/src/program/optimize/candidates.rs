//! A saturated e-graph as the flat graph that the extractors read, beside the program it came from.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::head_facts::{HeadFactTable, HeadFacts};
use crate::arith::{Int, Scalar};
use crate::egraph::{self, HeadId, fold_operands};
use crate::engine::{Head, Heads};
use crate::extract::{ClassId, Graph, Lists, NodeId, Role};
use crate::ir::{Module, OpId, ValueId};
use crate::program::Imported;
use crate::program::outline::Role as SiteRole;
use crate::program::units::Worker;

/// An op with an attribute of this name is never created.
const PRUNED: &str = "equivalence.pruned";
/// Prices count costs in this unit. The remainder breaks ties: for fewer ops, then for the input's.
const PRICE_OF_COST: u64 = 256;
/// Higher costs count as this one, so that no sum of prices overflows.
const MAX_COST: u64 = 1 << 44;

/// An e-node that may be chosen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub node: egraph::NodeId,
    pub head: HeadId,
    /// The position of its op, or of the root of the rule that created it.
    pub origin: u32,
    /// The first value of the input that is this node.
    pub original: Option<usize>,
}

/// A value of the input: a leaf, or the result of an op that is a node. The results of an op with
/// several are projections of one more such value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Original {
    pub node: NodeId,
    /// The position of its op, if an op of the unit defines it.
    pub position: u32,
}

pub(super) struct Candidates<'a> {
    pub module: &'a Module,
    pub unit: &'a Imported,
    pub heads: &'a Heads,
    facts: &'a HeadFactTable,
    pub graph: Graph,
    pub nodes: Vec<Candidate>,
    /// The unit's leaves in their order, and then the other values in order of position.
    pub originals: Vec<Original>,
    operands: Lists<usize>,
    /// The numbers of the originals, each after its operands unless they form a cycle.
    pub definitions_first: Vec<usize>,
    /// For each class, its originals that are no leaves.
    homes: Lists<usize>,
    /// The original that each of the unit's uses needs.
    pub used: Vec<usize>,
    /// For each class that holds a number, the first node that is one.
    numbers: Vec<Option<NodeId>>,
}

impl<'a> Candidates<'a> {
    /// `numbering` is scratch space, which a thread keeps since it spans the whole module.
    pub fn new(
        module: &'a Module,
        unit: &'a Imported,
        worker: &'a Worker<'_, '_>,
        facts: &'a HeadFactTable,
        numbering: &mut SecondaryMap<ValueId, usize>,
    ) -> Self {
        let mut this = Self {
            module,
            unit,
            heads: &worker.heads,
            facts,
            graph: Graph::default(),
            nodes: Vec::with_capacity(worker.graph.node_count()),
            originals: Vec::new(),
            operands: Lists::default(),
            definitions_first: Vec::new(),
            homes: Lists::default(),
            used: Vec::new(),
            numbers: Vec::new(),
        };
        let candidate_of = this.add_nodes(&worker.graph);
        this.add_originals(worker, &candidate_of, numbering);
        this.used = unit.uses.iter().map(|it| numbering[it.value]).collect();
        let computed = unit.leaves.len()..this.originals.len();
        let homes = computed.map(|original| (this.class_of(original).index(), original));
        this.homes = Lists::group(this.graph.class_count(), homes);
        this.definitions_first = this.sort_originals();
        this.set_prices();
        this
    }

    /// Returns the candidate for each node of the e-graph.
    fn add_nodes(&mut self, egraph: &egraph::Graph) -> Vec<NodeId> {
        let mut classes = vec![None; egraph.class_bound()];
        let mut candidate_of = vec![NodeId::new(0); egraph.node_bound()];
        let mut children = SmallVec::<[ClassId; 4]>::new();
        for (id, node) in egraph.nodes().filter(|(_, node)| node.head != HeadId::PAIR) {
            let count = match self.heads.get(node.head) {
                Head::Op(op) => op.operands,
                Head::Projection(..) => 1,
                Head::Leaf(_) | Head::Pair => 0,
            };
            let mut number = |class: egraph::ClassId| {
                *classes[class.index()].get_or_insert_with(|| self.graph.add_class())
            };
            children.clear();
            children.extend(egraph.operands(node.children, count).map(&mut number));
            let class = number(egraph.class_of(id));
            candidate_of[id.index()] = self.graph.add_node(class, 0, children.iter().copied());
            let origin = egraph.origin(id);
            self.nodes.push(Candidate { node: id, head: node.head, origin, original: None });
        }
        self.numbers = vec![None; self.graph.class_count()];
        for node in self.graph.nodes().rev() {
            if self.facts(node).number.is_some() {
                self.numbers[self.graph.class(node).index()] = Some(node);
            }
        }
        candidate_of
    }

    fn add_originals(
        &mut self,
        Worker { graph: egraph, importer, heads, .. }: &Worker<'_, '_>,
        candidate_of: &[NodeId],
        numbering: &mut SecondaryMap<ValueId, usize>,
    ) {
        let (module, unit) = (self.module, self.unit);
        let find = |head, children| egraph.lookup(head, children).expect("the op was imported");
        let mut add = |node: egraph::NodeId, position, value: Option<ValueId>| {
            let (node, number) = (candidate_of[node.index()], self.originals.len());
            self.nodes[node.index()].original.get_or_insert(number);
            self.originals.push(Original { node, position });
            value.map(|value| numbering.insert(value, number));
        };
        for &(leaf, value) in &unit.leaves {
            add(leaf, egraph.origin(leaf), Some(value));
        }
        let sites = unit.outline.sites.iter().zip(0..);
        let ops = sites.filter_map(|(site, position)| match site.role {
            SiteRole::Node(head) => Some((&module[site.op], head, position)),
            _ => None,
        });
        for (op, head, position) in ops.clone() {
            let operands: SmallVec<[_; 4]> =
                op.operands.iter().map(|&it| egraph.find(importer.class(it))).collect();
            let mut pair = |children| egraph.class_of(find(HeadId::PAIR, children));
            let node = find(head, fold_operands(&operands, egraph::ClassId::NONE, &mut pair));
            if let &[result] = op.results() {
                add(node, position, Some(result));
                continue;
            }
            add(node, position, None);
            for (index, &result) in op.results().iter().enumerate() {
                let head = heads.find(&Head::Projection(index, module.type_of(result).clone()));
                let children = [egraph.class_of(node), egraph::ClassId::NONE];
                add(find(head.expect("it was imported"), children), position, Some(result));
            }
        }
        // In a graph region an operand may come later, so all values had to be numbered first.
        unit.leaves.iter().for_each(|_| self.operands.push([]));
        for (op, ..) in ops {
            self.operands.push(op.operands.iter().map(|&it| numbering[it]));
            if let [first, _, ..] = *op.results() {
                op.results().iter().for_each(|_| self.operands.push([numbering[first] - 1]));
            }
        }
    }

    fn sort_originals(&self) -> Vec<usize> {
        let count = self.originals.len();
        let (mut order, mut is_seen) = (Vec::with_capacity(count), vec![false; count]);
        let mut stack: Vec<_> = (0..count).rev().map(|original| (original, false)).collect();
        while let Some((original, has_operands)) = stack.pop() {
            if has_operands {
                order.push(original);
            } else if !std::mem::replace(&mut is_seen[original], true) {
                stack.push((original, true));
                let unseen = self.operands_of(original).iter().filter(|&&it| !is_seen[it]);
                stack.extend(unseen.map(|&operand| (operand, false)));
            }
        }
        order
    }

    fn set_prices(&mut self) {
        for node in self.graph.nodes() {
            let (Candidate { head, original, .. }, facts) =
                (self.nodes[node.index()], self.facts(node));
            let is_unwanted = facts.cost.is_none() || facts.tags.get(PRUNED).is_some();
            let tie =
                if self.heads.op(head).is_some() { 8 } else { 1 } + u64::from(original.is_none());
            self.graph.set_cost(node, facts.cost.unwrap_or(0).min(MAX_COST) * PRICE_OF_COST + tie);
            if is_unwanted && original.is_none() {
                self.graph.set_role(node, Role::Banned);
            } else if facts.is_constant {
                self.graph.mark_constant(node);
            }
        }
    }

    pub fn facts(&self, node: NodeId) -> &'a HeadFacts {
        &self.facts[self.nodes[node.index()].head]
    }

    pub fn facts_of_head(&self, head: HeadId) -> &'a HeadFacts {
        &self.facts[head]
    }

    /// The op of an original that is no leaf.
    pub fn op_of(&self, original: usize) -> OpId {
        self.unit.outline.sites[self.originals[original].position as usize].op
    }

    pub fn head(&self, node: NodeId) -> &'a Head {
        self.heads.get(self.nodes[node.index()].head)
    }

    pub fn class_of(&self, original: usize) -> ClassId {
        self.graph.class(self.originals[original].node)
    }

    pub fn operands_of(&self, original: usize) -> &[usize] {
        self.operands.get(original)
    }

    /// The originals of a class that are no leaves, in order of position.
    pub fn homes(&self, class: ClassId) -> &[usize] {
        self.homes.get(class.index())
    }

    /// The value that an original is, if it is a leaf.
    pub fn leaf(&self, original: usize) -> Option<ValueId> {
        self.unit.leaves.get(original).map(|&(_, value)| value)
    }

    /// The value that a node is, if it is a leaf.
    pub fn leaf_of_node(&self, node: NodeId) -> Option<ValueId> {
        self.leaf(self.nodes[node.index()].original?)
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

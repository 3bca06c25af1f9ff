//! A unit's graphs as one flat graph, in which every selection without a cycle is a valid program.
//!
//! Order is modelled by edges. Each chained op is followed by a *step*, which the next chained op
//! and the ops anchored there have as a child. An op with regions has the last step of each of its
//! blocks as a child, and so depends on all that they capture. Choosing a member that comes too
//! late, or an op's result for use inside that op, then closes a cycle. Scope needs no edges: a
//! class can list only members that are visible where it stands.

use smallvec::SmallVec;

use super::id_map::IdMap;
use super::unit::{Placement, Site, Unit, is_constant};
use crate::extract::{self, ClassId, NodeId, Role, Selection, Trees};
use crate::hash::IndexMap;
use crate::ir::{BlockId, Module, OpId, ValueId};
use crate::program::Costs;
use crate::program::stored::{Class, Graph};

/// An op with an attribute of this name is never chosen where sharing counts.
const PRUNED: &str = "equivalence.pruned";

/// What to make of an op without a cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unpriced {
    /// All that uses it has no cost either.
    Spreads,
    /// It is never chosen, unless it has to run anyway. Then it is free.
    Banned,
}

#[derive(Debug, Default)]
pub(super) struct Model {
    pub(super) graph: extract::Graph,
    /// What the program needs, whatever is chosen.
    pub(super) roots: Vec<ClassId>,
    /// What the graphs yield, needed or not.
    pub(super) yielded: Vec<ClassId>,
    /// Each class op, and the class of its result.
    pub(super) classes: Vec<(OpId, ClassId)>,
    values: IdMap<ValueId, ClassId>,
    /// Each step, and the op that it follows.
    steps: Vec<(ClassId, OpId)>,
    /// For each node of a class op, the number of its operand.
    operand_numbers: Vec<u32>,
}

impl Model {
    pub(super) fn new(module: &Module, unit: &Unit, costs: &Costs, unpriced: Unpriced) -> Self {
        let mut builder = ModelBuilder::new(module, unit, costs, unpriced);
        builder.plan_steps(unit);
        for site in &unit.sites {
            builder.add_site(site);
        }
        builder.model.roots.extend(builder.last_steps.values());
        builder.model
    }

    /// The `min_cost_index` that chooses a node. The leader's follows those of the members.
    pub(super) fn operand_number(&self, node: NodeId) -> usize {
        self.operand_numbers[node.index()] as usize
    }

    /// The cheapest trees, unless some root has none.
    pub(super) fn cheapest_trees(&self) -> Option<Selection> {
        let selection = Trees::new(&self.graph).into_selection();
        self.roots.iter().all(|&root| selection.node(root).is_some()).then_some(selection)
    }

    /// The first chained op that a selection leaves without an operand.
    pub(super) fn first_stuck_op(&self, selection: &Selection) -> Option<OpId> {
        self.steps.iter().find(|(step, _)| selection.node(*step).is_none()).map(|&(_, op)| op)
    }
}

/// What an op in a graph has to wait for besides its operands, and the step that follows it.
#[derive(Clone, Debug, Default)]
struct Order {
    after: SmallVec<[ClassId; 2]>,
    step: Option<ClassId>,
    /// Whether it has one result, whose only use is as a member. Its node then joins that class.
    is_member: bool,
}

struct ModelBuilder<'m> {
    module: &'m Module,
    costs: &'m Costs,
    unpriced: Unpriced,
    model: Model,
    /// How often each value is used, and whether the last of those uses is as a member.
    uses: IdMap<ValueId, (u32, bool)>,
    /// An entry for each op that becomes a node.
    orders: IdMap<OpId, Order>,
    last_steps: IndexMap<BlockId, ClassId>,
}

impl<'m> ModelBuilder<'m> {
    fn new(module: &'m Module, unit: &Unit, costs: &'m Costs, unpriced: Unpriced) -> Self {
        let mut uses = IdMap::<_, (u32, bool)>::default();
        for op in unit.ops() {
            let is_class = Class::of(module, op).is_some();
            for &operand in &module[op].operands {
                let entry = uses.entry(operand).get_or_insert_default();
                *entry = (entry.0 + 1, is_class);
            }
        }
        let (model, orders, last_steps) = Default::default();
        Self { module, costs, unpriced, model, uses, orders, last_steps }
    }

    /// Comes before any node is added, as a class may precede its members.
    fn plan_steps(&mut self, unit: &Unit) {
        let module = self.module;
        for site in &unit.sites {
            let op = &module[site.op];
            if !site.is_code || site.placement == Placement::Outside {
                continue;
            }
            let mut order = Order::default();
            let blocks = op.regions().iter().flat_map(|&region| module.blocks(region));
            order.after.extend(blocks.filter_map(|block| self.last_steps.swap_remove(block)));
            if site.placement != Placement::Free {
                order.after.extend(self.last_steps.get(&site.block).copied());
            }
            if site.placement == Placement::Chained {
                let step = self.model.graph.add_class();
                self.last_steps.insert(site.block, step);
                order.step = Some(step);
            } else if let &[result] = op.results() {
                order.is_member = self.uses.get(result) == Some(&(1, true));
            }
            self.orders.insert(site.op, order);
        }
    }

    fn add_site(&mut self, site: &Site) {
        let module = self.module;
        if let Some(class) = Class::of(module, site.op) {
            self.add_class(class);
        } else if let Some(graph) = Graph::of(module, site.op) {
            self.add_graph(graph, module[site.op].results());
        } else if site.placement == Placement::Outside {
            for &operand in &module[site.op].operands {
                let root = self.class_of(operand);
                self.model.roots.push(root);
            }
        } else if self.orders.get(site.op).is_some_and(|order| !order.is_member) {
            self.add_op_with_results(site.op);
        }
    }

    fn add_class(&mut self, class: Class<'_>) {
        let id = self.class_of(class.result());
        self.model.classes.push((class.op(), id));
        // The leader goes first and so wins ties: the code around may compute it anyway.
        let leader = class.leader().map(|leader| (class.members().len(), leader));
        for (number, value) in leader.into_iter().chain(class.members().iter().copied().enumerate())
        {
            let op = self.module.defining_op(value);
            let node = match op.filter(|&op| self.orders.get(op).is_some_and(|it| it.is_member)) {
                Some(op) => self.add_op(id, op),
                None => self.add_same(id, value),
            };
            self.model.operand_numbers[node.index()] = number as u32;
            let graph = &mut self.model.graph;
            if graph.role(node) == Role::Plain && op.is_some_and(|op| is_constant(self.module, op))
            {
                graph.mark_constant(node);
            }
        }
    }

    /// A yielded value is needed only if its result is, since a later block may find a better one.
    fn add_graph(&mut self, graph: Graph<'_>, results: &[ValueId]) {
        for (number, &value) in graph.yielded().iter().enumerate() {
            let class = self.class_of(value);
            self.model.yielded.push(class);
            if results.get(number).is_none_or(|&result| !self.uses.contains(result)) {
                self.model.roots.push(class);
            }
        }
        for (number, &result) in results.iter().enumerate() {
            let class = self.class_of(result);
            match graph.yielded().get(number) {
                Some(&value) => self.add_same(class, value),
                None => self.add_node(class, 0, &[]),
            };
        }
    }

    fn add_op_with_results(&mut self, op: OpId) {
        let results = self.module[op].results();
        let class = match results {
            &[result] => self.class_of(result),
            _ => self.model.graph.add_class(),
        };
        self.add_op(class, op);
        for &result in results.iter().filter(|_| results.len() > 1) {
            let projection = self.class_of(result);
            self.add_node(projection, 0, &[class]);
        }
        if let Some(step) = self.orders[op].step {
            self.model.steps.push((step, op));
            let node = self.add_node(step, 0, &[class]);
            self.model.graph.set_role(node, Role::Step);
        }
    }

    fn add_op(&mut self, class: ClassId, op: OpId) -> NodeId {
        let module = self.module;
        let mut children: SmallVec<[ClassId; 4]> =
            module[op].operands.iter().map(|&operand| self.class_of(operand)).collect();
        if let Some(step) = self.orders[op].step {
            // In a graph region, an op that runs anyway may use the result of a later one.
            let mut operands = module[op].operands.iter();
            children.retain(|_| operands.next().is_some_and(|&it| !self.is_fed_back(it, step)));
        }
        children.extend_from_slice(&self.orders[op].after);
        let cost = self.costs.of(module, op);
        let node = self.add_node(class, cost.unwrap_or(0), &children);
        let is_optional = self.orders[op].step.is_none();
        let is_unwanted = || cost.is_none() || module[op].attribute(PRUNED).is_some();
        let role = match self.unpriced {
            Unpriced::Spreads if cost.is_none() => Role::Unpriced,
            Unpriced::Banned if is_optional && is_unwanted() => Role::Banned,
            _ => Role::Plain,
        };
        self.model.graph.set_role(node, role);
        node
    }

    /// Whether a value comes from an op outside all graphs that does not precede a step.
    fn is_fed_back(&self, value: ValueId, step: ClassId) -> bool {
        let module = self.module;
        module.defining_op(value).is_some_and(|op| {
            self.orders.get(op).and_then(|order| order.step).is_some_and(|other| other >= step)
                && module.parent(op).is_some_and(|parent| Graph::of(module, parent).is_none())
        })
    }

    fn add_same(&mut self, class: ClassId, value: ValueId) -> NodeId {
        let child = self.class_of(value);
        self.add_node(class, 0, &[child])
    }

    fn add_node(&mut self, class: ClassId, cost: u64, uses: &[ClassId]) -> NodeId {
        self.model.operand_numbers.push(0);
        self.model.graph.add_node(class, cost, uses.iter().copied())
    }

    fn class_of(&mut self, value: ValueId) -> ClassId {
        if let Some(&class) = self.model.values.get(value) {
            return class;
        }
        let class = self.model.graph.add_class();
        self.model.values.insert(value, class);
        let module = self.module;
        let is_modelled = |op| {
            self.orders.contains(op)
                || Class::of(module, op).is_some()
                || Graph::of(module, op).is_some()
        };
        if !module.defining_op(value).is_some_and(is_modelled) {
            self.add_node(class, 0, &[]);
        }
        class
    }
}

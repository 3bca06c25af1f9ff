//! The cheapest tree of each class, where a shared operand is paid for at each use.
//!
//! Costs come first and choices second, so the choice does not depend on how the costs were found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::small_trees::MAX_SWEEPS;
use super::{ClassId, Graph, NodeId, Offer, Role, Selection, SmallTrees, TreeCost};

/// The bit of a rank that makes a node lose a tie to a constant. Below it is the node's number.
const NO_CONSTANT: u32 = 1 << 31;

/// The cheapest tree of each class, found in O(n log n).
#[derive(Clone, Debug)]
pub struct Trees {
    costs: Vec<TreeCost>,
    selection: Selection,
}

impl Trees {
    /// Finds the cheapest trees.
    pub fn new(graph: &Graph) -> Self {
        Self::with_prices(graph, graph.allowed_nodes(), |node| graph.price(node))
    }

    /// The same trees, far sooner, if their costs are small and the winners of ties form no cycle.
    fn small(
        graph: &Graph,
        allowed: impl Iterator<Item = NodeId> + Clone,
        price: impl Fn(NodeId) -> TreeCost,
    ) -> Option<Self> {
        if graph.has_steps() || graph.node_count() >= NO_CONSTANT as usize {
            return None;
        }
        let offers = allowed.map(|node| Offer {
            class: graph.class(node).index(),
            cost: price(node).exact().and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX),
            rank: node.index() as u32 | if graph.tie_rank(node).0 { NO_CONSTANT } else { 0 },
            children: graph.children(node).iter().map(|child| child.index()),
        });
        let small = SmallTrees::new(graph.class_count(), offers)?;
        let best = graph.classes().map(|class| small.get(class.index()));
        let costs: Vec<_> =
            best.clone().map(|it| it.map_or(TreeCost::INFINITE, |it| it.0.into())).collect();
        let nodes: Vec<_> =
            best.map(|it| Some(NodeId::new((it?.1 & !NO_CONSTANT) as usize))).collect();
        is_acyclic(graph, &costs, &nodes).then_some(Self { costs, selection: Selection(nodes) })
    }

    /// Finds the trees that are cheapest at some prices. That of a banned node must be infinite.
    /// `allowed` are all others, in any order: it is fastest if they follow their children.
    pub(super) fn with_prices(
        graph: &Graph,
        allowed: impl Iterator<Item = NodeId> + Clone,
        price: impl Fn(NodeId) -> TreeCost,
    ) -> Self {
        if let Some(small) = Self::small(graph, allowed, &price) {
            return small;
        }
        let costs = vec![TreeCost::INFINITE; graph.class_count()];
        let mut search = TreeSearch { graph, price, costs };
        if graph.has_steps() || (0..MAX_SWEEPS).all(|_| search.sweep()) {
            search.settle_cheapest_first();
        }
        Self { selection: search.choose(), costs: search.costs }
    }

    /// The cost of a class's cheapest tree, unless it holds no finite term.
    pub fn cost(&self, class: ClassId) -> Option<TreeCost> {
        Some(self.costs[class.index()]).filter(|&cost| cost < TreeCost::UNKNOWN)
    }

    /// The root of each class's cheapest tree.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The same as [`selection`](Self::selection), by value.
    pub fn into_selection(self) -> Selection {
        self.selection
    }
}

struct TreeSearch<'g, P> {
    graph: &'g Graph,
    price: P,
    costs: Vec<TreeCost>,
}

impl<P: Fn(NodeId) -> TreeCost> TreeSearch<'_, P> {
    #[inline]
    fn tree_cost(&self, node: NodeId) -> TreeCost {
        let children = self.graph.children(node).iter().map(|child| self.costs[child.index()]);
        children.fold(TreeCost::default(), |sum, child| sum + child) + (self.price)(node)
    }

    /// Lowers the cost of a node's class to the node's, and tells whether it fell.
    #[inline]
    fn offer(&mut self, node: NodeId) -> bool {
        let cost = self.tree_cost(node);
        let best = &mut self.costs[self.graph.class(node).index()];
        let falls = cost < *best;
        if falls {
            *best = cost;
        }
        falls
    }

    /// Offers every node once, and tells whether any cost fell.
    fn sweep(&mut self) -> bool {
        self.graph.nodes().fold(false, |fell, node| self.offer(node) | fell)
    }

    /// Knuth's generalisation of Dijkstra's algorithm.
    ///
    /// A step is taken only when all that can be computed without it has its least cost. That fixes
    /// the trees of its children, as what comes later is too late for them.
    fn settle_cheapest_first(&mut self) {
        let graph = self.graph;
        let users = graph.users(graph.nodes());
        let mut waiting = graph.child_counts();
        let mut reached = vec![false; graph.class_count()];
        let mut open = OpenTrees::new(graph);
        let (mut classes, mut steps) = (BinaryHeap::new(), BinaryHeap::new());
        let mut ready: Vec<_> = graph.nodes().filter(|node| waiting[node.index()] == 0).collect();
        self.costs.fill(TreeCost::INFINITE);
        loop {
            for node in ready.drain(..) {
                let class = graph.class(node);
                if graph.role(node) == Role::Step {
                    steps.push(Reverse(node));
                } else if !open.is_fixed[class.index()] && self.offer(node) {
                    open.best[class.index()] = Some(node);
                    classes.push(Reverse((self.costs[class.index()], class)));
                }
            }
            let class = match classes.pop() {
                Some(Reverse((cost, class))) if cost == self.costs[class.index()] => class,
                Some(_outdated) => continue,
                None => {
                    let Some(Reverse(step)) = steps.pop() else { return };
                    open.fix_children(graph, step);
                    self.costs[graph.class(step).index()] = TreeCost::default();
                    graph.class(step)
                }
            };
            let is_new = !std::mem::replace(&mut reached[class.index()], true);
            for &user in users.get(class.index()) {
                waiting[user.index()] -= u32::from(is_new);
                if waiting[user.index()] == 0 && (is_new || graph.role(user) != Role::Step) {
                    ready.push(user);
                }
            }
        }
    }

    fn choose(&self) -> Selection {
        let Self { graph, costs, .. } = self;
        let is_cheapest = |&node: &NodeId| {
            let least = costs[graph.class(node).index()];
            least != TreeCost::INFINITE
                && (self.tree_cost(node) == least || graph.role(node) == Role::Step)
        };
        let cheapest: Vec<NodeId> = graph.nodes().filter(is_cheapest).collect();
        let mut favourites = vec![None; graph.class_count()];
        for &node in &cheapest {
            let favourite = &mut favourites[graph.class(node).index()];
            if favourite.is_none_or(|other| graph.tie_rank(node) < graph.tie_rank(other)) {
                *favourite = Some(node);
            }
        }
        if is_acyclic(graph, costs, &favourites) {
            Selection(favourites)
        } else {
            Selection::without_cycles(graph, &favourites, &cheapest)
        }
    }
}

/// Whether no path through these nodes returns to its start. `costs` are those of their trees.
fn is_acyclic(graph: &Graph, costs: &[TreeCost], nodes: &[Option<NodeId>]) -> bool {
    let children = |class: usize| nodes[class].map_or(&[][..], |it| graph.children(it));
    let falls = |class: usize| children(class).iter().all(|it| costs[it.index()] < costs[class]);
    if (0..nodes.len()).all(falls) {
        return true;
    }
    // Take away the classes that nothing uses, until none is left or only cycles are.
    let mut uses = vec![0u32; nodes.len()];
    (0..nodes.len()).for_each(|it| children(it).iter().for_each(|it| uses[it.index()] += 1));
    let mut unused = Vec::with_capacity(nodes.len());
    unused.extend((0..nodes.len()).filter(|&it| uses[it] == 0));
    let mut taken = 0;
    while let Some(&class) = unused.get(taken) {
        taken += 1;
        for child in children(class) {
            uses[child.index()] -= 1;
            if uses[child.index()] == 0 {
                unused.push(child.index());
            }
        }
    }
    taken == nodes.len()
}

/// The best tree so far of each class, and whether it may still change.
struct OpenTrees {
    best: Vec<Option<NodeId>>,
    is_fixed: Vec<bool>,
}

impl OpenTrees {
    fn new(graph: &Graph) -> Self {
        Self { best: vec![None; graph.class_count()], is_fixed: vec![false; graph.class_count()] }
    }

    fn fix_children(&mut self, graph: &Graph, step: NodeId) {
        let mut stack = vec![step];
        while let Some(node) = stack.pop() {
            for child in graph.children(node) {
                if !std::mem::replace(&mut self.is_fixed[child.index()], true) {
                    stack.extend(self.best[child.index()]);
                }
            }
        }
    }
}

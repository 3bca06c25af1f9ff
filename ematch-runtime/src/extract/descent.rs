//! Local search on a selection: one class at a time takes the member that lowers the DAG cost.
//!
//! Use counts tell what a change adds and what it frees. Ranks, which never rise along an edge,
//! bound the search for a cycle. Both walks have a budget, so a pass is linear in the graph.

use super::{ClassId, Graph, Lists, NodeId, Selection};

/// How many classes the judging of one change may visit.
const BUDGET: usize = 256;
const MAX_PASSES: usize = 8;

/// A selection, and what it costs.
pub(super) struct Descent<'g> {
    graph: &'g Graph,
    selection: Selection,
    /// For each class, how many roots and needed nodes use it.
    uses: Vec<u32>,
    ranks: Vec<u32>,
    /// The classes, children first, as they were at the start.
    order: Vec<ClassId>,
    cost: u128,
    /// The classes that gained and lost a use in the change under way.
    gained: Vec<ClassId>,
    lost: Vec<ClassId>,
    stack: Vec<ClassId>,
}

impl<'g> Descent<'g> {
    pub(super) fn new(graph: &'g Graph, roots: &[ClassId], selection: Selection) -> Self {
        let (mut uses, mut ranks) = (vec![0; graph.class_count()], vec![0; graph.class_count()]);
        let nodes = selection.needed_by(graph, graph.classes());
        for &node in &nodes {
            let highest = graph.children(node).iter().map(|child| ranks[child.index()]).max();
            ranks[graph.class(node).index()] = highest.unwrap_or(0) + 1;
        }
        let mut cost = 0;
        roots.iter().for_each(|root| uses[root.index()] += 1);
        for &node in nodes.iter().rev() {
            if uses[graph.class(node).index()] > 0 {
                cost += u128::from(graph.cost(node));
                graph.children(node).iter().for_each(|child| uses[child.index()] += 1);
            }
        }
        let order = nodes.into_iter().map(|node| graph.class(node)).collect();
        let [gained, lost, stack] = [(); 3].map(|()| Vec::with_capacity(32));
        Self { graph, selection, uses, ranks, order, cost, gained, lost, stack }
    }

    pub(super) fn cost(&self) -> u128 {
        self.cost
    }

    pub(super) fn selection(&self) -> &Selection {
        &self.selection
    }

    pub(super) fn into_selection(self) -> Selection {
        self.selection
    }

    /// The nodes that may be chosen, such that the chosen ones mostly follow their children.
    pub(super) fn nodes_in_order(&self) -> Vec<NodeId> {
        let mut nodes = Vec::with_capacity(self.graph.node_count());
        nodes.extend(self.graph.allowed_nodes());
        nodes.sort_by_key(|&node| self.ranks[self.graph.class(node).index()]);
        nodes
    }

    /// Whether a node is part of the program.
    pub(super) fn needs(&self, node: NodeId) -> bool {
        let class = self.graph.class(node);
        self.uses[class.index()] > 0 && self.selection.node(class) == Some(node)
    }

    /// Makes changes that gain, until there is none.
    pub(super) fn descend(&mut self, members: &Lists<NodeId>) {
        for _ in 0..MAX_PASSES {
            let before = self.cost;
            for position in (0..self.order.len()).rev() {
                let class = self.order[position];
                let members = members.get(class.index());
                if members.len() > 1 && self.uses[class.index()] > 0 {
                    members.iter().for_each(|&node| self.try_member(node));
                }
            }
            if self.cost == before {
                return;
            }
        }
    }

    /// Chooses a member of a needed class if that gains.
    fn try_member(&mut self, node: NodeId) {
        let class = self.graph.class(node);
        let Some(old) = self.selection.node(class).filter(|&old| old != node) else { return };
        self.gained.clear();
        self.lost.clear();
        let added = self.acquire(node);
        self.start_at(old);
        let freed = u128::from(self.graph.cost(old)) + added.map_or(0, |_| self.release(BUDGET));
        match added {
            Some(added) if added < freed && self.make_room(class, node) => {
                self.selection.0[class.index()] = Some(node);
                self.cost = self.cost + added - freed - self.release(usize::MAX);
            }
            _ => {
                self.lost.iter().for_each(|class| self.uses[class.index()] += 1);
                self.gained.iter().for_each(|class| self.uses[class.index()] -= 1);
            }
        }
    }

    /// Counts the uses of a node, and gives the cost of all that comes to be needed.
    fn acquire(&mut self, node: NodeId) -> Option<u128> {
        let mut added = u128::from(self.graph.cost(node));
        self.start_at(node);
        while let Some(class) = self.stack.pop() {
            let chosen = self.selection.node(class).filter(|_| self.gained.len() < BUDGET)?;
            self.gained.push(class);
            self.uses[class.index()] += 1;
            if self.uses[class.index()] == 1 {
                added += u128::from(self.graph.cost(chosen));
                self.push_children(chosen);
            }
        }
        Some(added)
    }

    /// Takes back uses from the stack, up to a limit, and gives the cost of all that it frees.
    fn release(&mut self, limit: usize) -> u128 {
        let mut freed = 0;
        while self.lost.len() < limit
            && let Some(class) = self.stack.pop()
        {
            self.lost.push(class);
            self.uses[class.index()] -= 1;
            if self.uses[class.index()] == 0 {
                let chosen = self.selection.node(class).expect("a needed class has a member");
                freed += u128::from(self.graph.cost(chosen));
                self.push_children(chosen);
            }
        }
        freed
    }

    /// Lowers all that a node uses to the rank of its class, unless that would close a cycle.
    fn make_room(&mut self, class: ClassId, node: NodeId) -> bool {
        let rank = self.ranks[class.index()];
        if self.graph.children(node).iter().all(|child| self.ranks[child.index()] < rank) {
            return true;
        }
        let mut high = crate::hash::HashSet::default();
        let mut stack = self.graph.children(node).to_vec();
        while let Some(other) = stack.pop() {
            if other == class || high.len() > BUDGET {
                return false;
            }
            if self.ranks[other.index()] >= rank && high.insert(other) {
                let chosen = self.selection.node(other);
                stack.extend(chosen.map_or(&[][..], |it| self.graph.children(it)));
            }
        }
        high.into_iter().for_each(|other| self.ranks[other.index()] = rank);
        true
    }

    fn start_at(&mut self, node: NodeId) {
        self.stack.clear();
        self.push_children(node);
    }

    /// For so few, a loop is faster than a copy.
    fn push_children(&mut self, node: NodeId) {
        self.graph.children(node).iter().for_each(|&child| self.stack.push(child));
    }
}

//! The e-graphs of a module after saturation.

use super::Imported;
use super::stored::export;
use crate::egraph::{Boxed, Frozen};
use crate::engine::{Head, Heads, Report};
use crate::explain::Trace;
use crate::extract::{self, Offer, SmallTrees, TreeCost, Trees};
use crate::ir::Module;
use crate::rules::RuleInfo;

/// The saturated e-graphs of a module, which itself is unchanged.
#[derive(Clone, Debug)]
pub struct Saturated {
    pub(crate) heads: Vec<Heads>,
    /// Each unit, and the number of its table of heads.
    pub(crate) units: Vec<(usize, Boxed<SaturatedUnit>)>,
    pub(crate) report: Report,
    /// The rules, if units have traces.
    pub(crate) rules: Vec<RuleInfo>,
}

#[derive(Clone, Debug)]
pub(crate) struct SaturatedUnit {
    pub(crate) imported: Imported,
    pub(crate) graph: Frozen,
    pub(crate) trace: Option<Box<Trace>>,
}

impl Saturated {
    /// How each e-graph grew, and why it stopped.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether two results of a function are known to be equal. The function is given by its place
    /// in [`Report::graphs`]. It is `None` if there is no such function or result.
    pub fn are_equal(&self, graph: usize, [left, right]: [usize; 2]) -> Option<bool> {
        let SaturatedUnit { imported, graph, .. } = &*self.units.get(graph)?.1;
        let class = |index| imported.results().nth(index).map(|class| graph.find(class));
        Some(class(left)? == class(right)?)
    }

    /// The sum, over all values that blocks end with, of the size of the smallest tree that
    /// computes the value. Each op and each leaf counts 1. It is `None` from 2^96 on.
    pub fn tree_size(&self) -> Option<u128> {
        let mut total = TreeCost::default();
        for (heads, unit) in &self.units {
            total = total + unit.tree_size(&self.heads[*heads])?;
        }
        total.exact()
    }

    /// Writes the e-graphs into the module that they came from, which must not have changed.
    pub(crate) fn export(self, module: &mut Module) -> Report {
        // A unit may use the values of one around it, which must then replace those uses too.
        for (heads, unit) in self.units.into_iter().rev() {
            export(module, &unit.imported, &unit.graph, &self.heads[heads]);
        }
        self.report
    }
}

impl SaturatedUnit {
    fn tree_size(&self, heads: &Heads) -> Option<TreeCost> {
        let classes = self.graph.class_bound();
        let offers = self.graph.nodes().map(|(id, node, class)| {
            let (cost, count) = match heads.get(node.head) {
                Head::Op(op) => (1, op.operands.min(2)),
                Head::Leaf(_) => (1, 0),
                Head::Projection(..) => (0, 1),
                Head::Pair => (0, 2),
            };
            let children = node.children[..count].iter().map(|child| child.index());
            Offer { class: class.index(), cost, rank: id.index() as u32, children }
        });
        let mut roots = self.imported.yielded().map(|root| self.graph.find(root).index());
        let zero = TreeCost::default();
        if let Some(trees) = SmallTrees::new(classes, offers.clone()) {
            return roots.try_fold(zero, |sum, root| Some(sum + trees.get(root)?.0.into()));
        }
        let (mut graph, id) = (extract::Graph::with_classes(classes), extract::ClassId::new);
        for Offer { class, cost, children, .. } in offers {
            graph.add_node(id(class), cost.into(), children.map(id));
        }
        let trees = Trees::new(&graph);
        roots.try_fold(zero, |sum, root| Some(sum + trees.cost(id(root))?))
    }
}

//! The order in which a snapshot lists classes, and so a search takes its roots.
//!
//! The inner nodes of a right-hand side are often the roots of other right-hand sides, in smaller
//! classes. If those come first, the nodes are found in their proper class. If not, each gets a
//! class of its own, and it and all that is built on it are made only to be merged later.

use super::{Array, ClassId, Graph};
use crate::ablation::Technique;

/// Below this many nodes the order is not worth finding.
const MIN_NODES: usize = 256;

/// The classes whose `sizes` are not zero, those with small terms first.
pub(super) fn bottom_up(graph: &Graph, sizes: &[u32]) -> Array<ClassId> {
    // Which ids are still in use follows no pattern, so this counts where a filter would branch.
    let (mut classes, mut count) = (Array::filled(ClassId::NONE, graph.live_classes + 1), 0);
    for (&size, class) in sizes.iter().zip(0..) {
        classes[count] = ClassId(class);
        count += usize::from(size > 0);
    }
    classes.truncate(count);
    if graph.live_nodes < MIN_NODES || !Technique::BottomUp.is_on() {
        return classes;
    }
    // One sweep gives an upper bound. A class without nodes is the lack of a child.
    let mut weights: Array<u8> =
        sizes.iter().map(|&size| if size > 0 { u8::MAX } else { 0 }).collect();
    for (_, node) in graph.nodes() {
        let [left, right] = node.children;
        let weight = weights[left.index()].saturating_add(weights[right.index()]).saturating_add(1);
        weights[node.class.index()] = weights[node.class.index()].min(weight);
    }
    let mut starts = [0; 256];
    classes.iter().for_each(|class| starts[usize::from(weights[class.index()])] += 1);
    let mut total = 0;
    starts.iter_mut().for_each(|start| total += std::mem::replace(start, total));
    let mut order = Array::filled(ClassId::NONE, total);
    for &class in &classes {
        let start = &mut starts[usize::from(weights[class.index()])];
        order[*start] = class;
        *start += 1;
    }
    order
}

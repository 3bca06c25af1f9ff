//! Writing down what changed an e-graph, in order.
//!
//! A trace names nodes and classes by id, so the graph must not renumber them.

use super::constants::{differ, is_constant};
use crate::egraph::{ClassId, Entry, Graph, HeadId, NodeId, Side};
use crate::engine::Heads;
use crate::engine::search::{Addition, LoggedStep, Observer};
use crate::hash::HashMap;
use crate::ir::{Name, Source, Span};
use crate::pattern::plan::PlannedRule;

/// What explanations say about the program that a graph came from.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(crate) source: Source,
    pub(crate) function: Option<Name>,
    pub(crate) leaves: HashMap<NodeId, Leaf>,
    /// The class op whose first member is in each class.
    pub(crate) class_ops: HashMap<ClassId, Span>,
}

impl Program {
    /// For a graph of terms, which has no leaves.
    pub(crate) fn none() -> Self {
        let (leaves, class_ops) = (HashMap::default(), HashMap::default());
        Self { source: Source::new("", ""), function: None, leaves, class_ops }
    }
}

/// A value that the graph does not look into.
#[derive(Clone, Debug)]
pub(crate) enum Leaf {
    /// An argument of the function.
    Argument(u32),
    /// An argument of a block in an op.
    BlockArgument(u32, Name, Span),
    /// A result of an op.
    Result(u32, Name, Span),
}

/// A copy of a node, taken when it was imported or matched.
#[derive(Clone, Copy, Debug)]
pub(super) struct TracedNode {
    pub(super) node: NodeId,
    pub(super) head: HeadId,
    pub(super) class: ClassId,
    pub(super) children: [ClassId; 2],
    /// The matched node that it lies under, if the plan says so.
    pub(super) parent: Option<(u8, Side)>,
}

/// A step of a right-hand side, and the node and class that it gave. The numbers of earlier steps
/// in it count from the start of its match.
pub(super) type Done = (LoggedStep, NodeId, ClassId);

/// A match, which owns the next `nodes` and `steps` of the trace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Application {
    pub(super) rule: u32,
    pub(super) is_planned: bool,
    pub(super) nodes: u32,
    pub(super) steps: u32,
}

/// Every change to a graph in order, except the unions that follow by congruence.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    pub(super) program: Program,
    pub(super) imported: Vec<TracedNode>,
    pub(super) imported_unions: Vec<[ClassId; 2]>,
    /// The unions that the user gave a reason for.
    pub(super) assumptions: Vec<([ClassId; 2], String)>,
    pub(super) applications: Vec<Application>,
    pub(super) nodes: Vec<TracedNode>,
    pub(super) steps: Vec<Done>,
    /// What analyses added, each with the number of applications before it.
    pub(super) additions: Vec<(usize, Addition)>,
}

/// Writes a trace.
pub(crate) struct Recorder {
    trace: Trace,
    /// The match that is yet to be applied, and its nodes.
    waiting: Option<Application>,
    waiting_nodes: Vec<TracedNode>,
    /// [`Graph::effort`] after the last match. A match that changes nothing is not recorded.
    effort: usize,
    watch: Option<ConstantWatch>,
}

impl Recorder {
    /// Starts on a graph that has been imported and not yet rebuilt.
    pub(crate) fn new(program: Program, graph: &Graph, stops_at_clash: bool) -> Self {
        let imported = graph.nodes().map(|(node, it)| {
            let class = graph.class_of(node);
            TracedNode { node, head: it.head, class, children: it.children, parent: None }
        });
        let trace = Trace {
            program,
            imported: imported.collect(),
            imported_unions: graph.pending().to_vec(),
            assumptions: Vec::new(),
            applications: Vec::new(),
            nodes: Vec::new(),
            steps: Vec::new(),
            additions: Vec::new(),
        };
        Self {
            trace,
            waiting: None,
            waiting_nodes: Vec::new(),
            effort: graph.effort(),
            watch: stops_at_clash.then(ConstantWatch::default),
        }
    }

    /// Unites two imported classes before any rule runs, for a reason that the user gave.
    pub(crate) fn assume(&mut self, graph: &mut Graph, classes: [ClassId; 2], reason: String) {
        graph.union(classes[0], classes[1]);
        self.trace.assumptions.push((classes, reason));
    }

    /// Whether it stopped the run because two different constants met.
    pub(crate) fn saw_clash(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.saw_clash)
    }

    pub(crate) fn finish(self) -> Trace {
        self.trace
    }
}

impl Observer for Recorder {
    fn matched(&mut self, rule: usize, planned: Option<&PlannedRule>, nodes: &[&Entry]) {
        self.waiting_nodes.clear();
        for (index, &&Entry { node, head, class, children, .. }) in nodes.iter().enumerate() {
            let link =
                planned.zip(index.checked_sub(1)).and_then(|(it, index)| it.nodes.get(index));
            let small = |parent| u8::try_from(parent).expect("a planned rule has few nodes");
            let parent = link.and_then(|link| link.parent).map(|(it, side)| (small(it), side));
            self.waiting_nodes.push(TracedNode { node, head, class, children, parent });
        }
        let (rule, is_planned, nodes) = (rule as u32, planned.is_some(), nodes.len() as u32);
        self.waiting = Some(Application { rule, is_planned, nodes, steps: 0 });
    }

    fn applied(&mut self, steps: &[LoggedStep], results: &[(NodeId, ClassId)], graph: &Graph) {
        let Some(application) = self.waiting.take() else { return };
        if std::mem::replace(&mut self.effort, graph.effort()) == graph.effort() {
            return;
        }
        let done = steps.iter().zip(results).map(|(&step, &(node, class))| (step, node, class));
        self.trace.steps.extend(done);
        self.trace.nodes.append(&mut self.waiting_nodes);
        self.trace.applications.push(Application { steps: steps.len() as u32, ..application });
    }

    fn rebuilt(&mut self, additions: Vec<Addition>, graph: &Graph, heads: &Heads) -> bool {
        let time = self.trace.applications.len();
        self.trace.additions.extend(additions.into_iter().map(|addition| (time, addition)));
        self.watch.as_mut().is_some_and(|watch| watch.finds_clash(graph, heads))
    }
}

/// Looks for two different constants in one class.
#[derive(Default)]
struct ConstantWatch {
    constants: Vec<(NodeId, HeadId)>,
    /// The nodes before this one have been looked at.
    seen: usize,
    saw_clash: bool,
}

impl ConstantWatch {
    fn finds_clash(&mut self, graph: &Graph, heads: &Heads) -> bool {
        let new = std::mem::replace(&mut self.seen, graph.node_bound())..graph.node_bound();
        let new = new.map(NodeId::at).filter_map(|id| Some((id, graph.node(id)?.head)));
        self.constants.extend(new.filter(|&(_, head)| is_constant(heads, head)));
        let mut firsts = HashMap::default();
        self.saw_clash |= self.constants.iter().any(|&(node, head)| {
            let first = *firsts.entry(graph.class_of(node)).or_insert(head);
            first != head && differ(heads, [first, head])
        });
        self.saw_clash
    }
}

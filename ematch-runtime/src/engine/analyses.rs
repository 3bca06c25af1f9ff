//! Keeping the facts of e-class analyses up to date.
//!
//! It runs beside the graph, between iterations, from the journal of what the rebuilds did.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::search::{Addition, Observer, create_head};
use super::{Head, Heads};
use crate::egraph::{Aspect, ClassId, Graph, HeadId, NodeId};
use crate::hash::{HashMap, IndexSet};
use crate::ir::Error;
use crate::rules::{AnyAnalysis, Description, Facts};

/// Facts that never settle, such as growing intervals on a cycle, are left as they are after so
/// many visits for each node. What has been learnt by then still holds.
const VISITS_PER_NODE: usize = 512;

/// The facts of some analyses about one graph.
#[derive(Default)]
pub struct Analyses {
    tables: Vec<Box<dyn Facts>>,
    /// The nodes before this one have been visited.
    seen: usize,
    /// For each class, the head and the origin of one of its nodes.
    witnesses: Vec<Option<(HeadId, u32)>>,
    queue: VecDeque<NodeId>,
    is_queued: Vec<bool>,
    /// The classes whose facts have changed since `modify` last ran.
    changed: IndexSet<ClassId>,
    diary: Option<Diary>,
}

/// What an observer is told.
#[derive(Default)]
struct Diary {
    /// The node from which each class last learnt something.
    teachers: HashMap<ClassId, NodeId>,
    additions: Vec<Addition>,
}

impl Analyses {
    /// Analyses that know nothing yet.
    pub fn new(analyses: &[AnyAnalysis]) -> Self {
        Self { tables: analyses.iter().map(AnyAnalysis::table).collect(), ..Self::default() }
    }

    /// The facts of each analysis, by canonical class.
    pub fn tables(&self) -> &[Box<dyn Facts>] {
        &self.tables
    }

    /// Rebuilds the graph, and brings the facts and what they add to it up to date.
    #[inline]
    pub fn rebuild(&mut self, graph: &mut Graph, heads: &mut Heads) -> Result<(), Error> {
        graph.rebuild();
        if self.tables.is_empty() { Ok(()) } else { self.update(graph, heads) }
    }

    /// Like [`rebuild`](Self::rebuild), and tells an observer. Returns whether that asks to stop.
    pub(super) fn rebuild_for(
        &mut self,
        observer: Option<&mut (dyn Observer + 'static)>,
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<bool, Error> {
        let Some(observer) = observer else { return self.rebuild(graph, heads).map(|()| false) };
        self.diary = Some(Diary::default());
        self.rebuild(graph, heads)?;
        Ok(observer.rebuilt(self.diary.take().unwrap_or_default().additions, graph, heads))
    }

    fn update(&mut self, graph: &mut Graph, heads: &mut Heads) -> Result<(), Error> {
        let mut visits = VISITS_PER_NODE * (graph.node_bound() + 16);
        loop {
            self.read_journal(graph);
            while let Some(node) = self.queue.pop_front() {
                self.is_queued[node.index()] = false;
                if visits > 0 {
                    visits -= 1;
                    self.visit(node, graph, heads);
                }
            }
            let version = graph.version();
            self.changed.iter().for_each(|&class| graph.wake(class, Aspect::Facts));
            for class in std::mem::take(&mut self.changed).into_iter().filter(|_| visits > 0) {
                self.modify(class, graph, heads)?;
            }
            graph.rebuild();
            if graph.version() == version {
                return Ok(());
            }
        }
    }

    fn read_journal(&mut self, graph: &mut Graph) {
        graph.link_uses();
        self.is_queued.resize(graph.node_bound(), false);
        self.witnesses.resize(graph.class_bound(), None);
        let journal = graph.take_journal();
        let new = std::mem::replace(&mut self.seen, graph.node_bound())..graph.node_bound();
        new.map(NodeId::at).chain(journal.repaired).for_each(|node| self.enqueue(node));
        let mut winners = IndexSet::default();
        for loser in journal.losers {
            let winner = graph.find(loser);
            self.witnesses[winner.index()] =
                self.witnesses[winner.index()].or(self.witnesses[loser.index()]);
            for table in &mut self.tables {
                if table.absorb(winner.index(), loser.index()) {
                    winners.insert(winner);
                }
            }
        }
        for winner in winners {
            self.changed.insert(winner);
            self.enqueue_users(winner, graph);
        }
    }

    fn enqueue(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.is_queued[node.index()], true) {
            self.queue.push_back(node);
        }
    }

    fn enqueue_users(&mut self, class: ClassId, graph: &Graph) {
        graph.users(class).for_each(|(user, ..)| self.enqueue(user));
    }

    fn visit(&mut self, id: NodeId, graph: &Graph, heads: &Heads) {
        let Some(node) = graph.node(id) else { return };
        let (class, head) = (graph.class_of(id), heads.get(node.head));
        let Some(ty) = head.value_type() else {
            // What changed under a pair node concerns the op above it.
            if node.head == HeadId::PAIR {
                self.enqueue_users(class, graph);
            }
            return;
        };
        self.witnesses[class.index()].get_or_insert((node.head, graph.origin(id)));
        let count = head.as_op().map_or(0, |op| op.operands);
        let operands: SmallVec<[usize; 4]> =
            graph.operands(node.children, count).map(ClassId::index).collect();
        let mut has_changed = false;
        for table in &mut self.tables {
            has_changed |= match head {
                Head::Op(op) => {
                    let (properties, attributes) = (&op.properties, &op.attributes);
                    let op = Description { name: &op.name, properties, attributes, ty };
                    table.learn(class.index(), op, &operands)
                }
                _ => table.learn_unknown(class.index(), ty),
            };
        }
        if has_changed {
            if let Some(diary) = &mut self.diary {
                diary.teachers.insert(class, id);
            }
            self.changed.insert(class);
            self.enqueue_users(class, graph);
        }
    }

    /// What an analysis adds has no operands, so it goes where every scope sees it.
    fn modify(
        &mut self,
        class: ClassId,
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<(), Error> {
        let Some((witness, origin)) = self.witnesses[class.index()] else { return Ok(()) };
        let (ty, mut additions) = (heads.ty(heads.type_of(witness)).clone(), Vec::new());
        let mut authors = SmallVec::<[_; 2]>::new();
        for table in &self.tables {
            table.modify(class.index(), &ty, &mut additions);
            authors.resize(additions.len(), table);
        }
        for ((name, attributes), author) in additions.into_iter().zip(authors) {
            let head = create_head(heads, (&name, 0), &attributes, Ok(std::slice::from_ref(&ty)))?;
            let (node, _) = graph.add(head, [ClassId::NONE; 2], class, origin);
            if let Some(Diary { teachers, additions }) = &mut self.diary {
                let (analysis, teacher) = (author.name(), teachers.get(&class).copied());
                additions.push(Addition { analysis, teacher, class, head, node });
            }
            let scopes = graph.places().map(|places| places.scopes());
            let entries =
                scopes.iter().flat_map(|all| all.outermost().map(|scope| all.entry(scope)));
            for place in entries.collect::<SmallVec<[_; 1]>>() {
                graph.add_place(node, place);
            }
        }
        Ok(())
    }
}

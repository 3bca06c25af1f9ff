//! The classes of an [`EGraph`] and their members, as users see them: without the pair nodes.

use std::fmt;

use smallvec::SmallVec;

use super::EGraph;
use super::symbols::Symbol;
use super::term::{Id, Label, Term, name_of};
use crate::egraph::{ClassId, HeadId, NodeId, TypeId};
use crate::engine::Head;
use crate::extract::Lists;
use crate::ir::Type;
use crate::rules::FromItem;

/// The nodes of each class, oldest first.
pub(super) struct Members(Lists<NodeId>);

impl EGraph {
    /// Every node, oldest first.
    pub(super) fn node_ids(&self) -> impl Iterator<Item = NodeId> + Clone {
        self.graph.nodes().filter(|(_, node)| node.head != HeadId::PAIR).map(|(id, _)| id)
    }

    pub(super) fn members_of(&self, class: ClassId) -> &[NodeId] {
        let members = self.members.get_or_init(|| {
            let placed = self.node_ids().map(|node| (self.graph.class_of(node).index(), node));
            Members(Lists::group(self.graph.class_bound(), placed))
        });
        members.0.get(class.index())
    }

    pub(super) fn node(&self, id: NodeId) -> ENode<'_> {
        let node = self.graph.node(id).expect("only live nodes are listed");
        let count = self.heads.op(node.head).map_or(1, |op| op.operands);
        let operands = self.graph.operands(node.children, count).map(|it| self.id(it)).collect();
        ENode { egraph: self, head: node.head, class: self.graph.class_of(id), operands }
    }

    fn id(&self, class: ClassId) -> Id {
        Id { class, ty: self.type_id(self.members_of(class)[0]) }
    }

    fn type_id(&self, node: NodeId) -> TypeId {
        self.heads.type_of(self.graph.node(node).expect("only live nodes are listed").head)
    }

    /// Every class, in the order of their oldest members.
    pub fn classes(&self) -> impl Iterator<Item = Id> {
        let values = self.graph.nodes().filter(|(_, node)| !node.head.is_hidden());
        let placed = values.map(|(node, _)| (node, self.graph.class_of(node)));
        placed.filter(|&(node, class)| self.members_of(class)[0] == node).map(|it| self.id(it.1))
    }

    /// The members of a class, oldest first.
    pub fn nodes(&self, id: Id) -> impl Iterator<Item = ENode<'_>> {
        self.members_of(self.find(id).class).iter().map(|&node| self.node(node))
    }
}

/// A member of an e-class: an op whose operands are classes.
#[derive(Clone)]
pub struct ENode<'g> {
    egraph: &'g EGraph,
    head: HeadId,
    class: ClassId,
    operands: SmallVec<[Id; 2]>,
}

impl<'g> ENode<'g> {
    pub(super) fn head(&self) -> &'g Head {
        self.egraph.heads.get(self.head)
    }

    fn symbol(&self) -> Option<Symbol> {
        self.egraph.symbols.named(self.name())
    }

    pub(super) fn label(&self) -> Label {
        Label::Op(self.head().clone(), self.symbol())
    }

    /// The name of the op, such as `calc.add`.
    pub fn name(&self) -> &'g str {
        name_of(self.head())
    }

    /// The class that it is a member of.
    pub fn class(&self) -> Id {
        Id { class: self.class, ty: self.egraph.heads.type_of(self.head) }
    }

    /// The classes of its operands.
    pub fn operands(&self) -> &[Id] {
        &self.operands
    }

    /// The payload with this name, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, name: &str) -> Option<T> {
        T::from_attribute(self.head().as_op()?.attribute(name)?)
    }

    /// The type of its class.
    pub fn ty(&self) -> &'g Type {
        self.egraph.type_of(self.class())
    }

    /// What `#[cost(…)]` says of the op, or else 1.
    pub fn cost(&self) -> u64 {
        self.symbol().map_or(1, |symbol| symbol.op.cost.into())
    }
}

impl fmt::Debug for ENode<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Term::new(self.label(), self.operands.iter().map(|&id| id.into()).collect()).fmt(f)
    }
}

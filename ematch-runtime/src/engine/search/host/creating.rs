//! The ops that a rewriter creates, and the unions that it asks for.

use std::ops::Range;

use smallvec::SmallVec;

use super::GraphHost;
use super::handle::Handle;
use crate::egraph::{ClassId, HeadId, fold_operands};
use crate::engine::request::Request;
use crate::engine::search::Store;
use crate::engine::search::create::checked_head;
use crate::engine::search::preparing::different_types;
use crate::engine::search::value_numbers::ValueNumbers;
use crate::engine::{Head, Heads};
use crate::ir::Error;
use crate::rules::{Creation, OpSignature, Value};

/// What the running rewriter has created.
#[derive(Default)]
pub(in crate::engine::search) struct Created {
    /// The node of each op. Unless the op has exactly one result, a projection for each follows it.
    pub(super) nodes: Vec<CreatedNode>,
    operands: Vec<Value>,
}

pub(super) struct CreatedNode {
    pub(super) head: HeadId,
    pub(super) class: ClassId,
    /// Where its operands stand among those of all.
    operands: Range<usize>,
}

impl Created {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.operands.clear();
    }

    pub(super) fn operands_of(&self, number: usize) -> &[Value] {
        &self.operands[self.nodes[number].operands.clone()]
    }
}

impl GraphHost<'_, '_> {
    #[inline]
    pub(super) fn require_rewriting(&self) -> Result<(), Error> {
        let message = "only the right-hand side of a rule may change the e-graph";
        if self.is_rewriting { Ok(()) } else { Err(Error::new(message)) }
    }

    fn heads_mut(&mut self) -> &mut Heads {
        match &mut self.search.store {
            Store::Exclusive(heads, ..) => heads,
            Store::Shared(..) => unreachable!("a search that shares its store runs no rewriter"),
        }
    }

    /// The head of an op. If that is ill-formed, the rest of the rewriter is refused.
    pub(super) fn head_to_create(&mut self, new: Creation<'_>) -> Result<HeadId, Error> {
        let Creation { name, operands, attributes, result_types: results } = new;
        let mut types = SmallVec::<[_; 4]>::new();
        operands.iter().for_each(|&operand| types.push(self.interned_type(operand)));
        let request = Request { name, attributes, operands: &types, results };
        let (head, fault) = checked_head(self.heads_mut(), request)?;
        if let Some(fault) = fault {
            self.is_refused = true;
            self.search.refuse(head, &fault);
        }
        Ok(head)
    }

    /// The head of an op of a language with no payload and the default type. If it is valid on
    /// operands of any type, it is remembered by its declaration and their number.
    #[inline(always)]
    pub(super) fn plain_head(
        &mut self,
        op: &'static OpSignature,
        operands: &[Value],
    ) -> Result<HeadId, Error> {
        let key = (std::ptr::from_ref(op).addr(), operands.len());
        if let Some(&head) = self.heads().plain_ops.get(&key) {
            return Ok(head);
        }
        let head = self.head_to_create(Creation::plain(op, operands))?;
        if !self.is_refused && self.heads().admits_any_operands(head) {
            self.heads_mut().plain_ops.insert(key, head);
        }
        Ok(head)
    }

    /// Adds a node, with any pair nodes under it.
    #[inline(always)]
    pub(super) fn add_node(&mut self, head: HeadId, operands: &[Value]) -> Value {
        let children = match *operands {
            [left, right] => [self.class(left), self.class(right)],
            _ => self.children_for(operands),
        };
        let class = self.add(head, children);
        let Created { nodes, operands: all } = &mut self.search.created;
        let first = all.len();
        operands.iter().for_each(|&operand| all.push(operand));
        nodes.push(CreatedNode { head, class, operands: first..all.len() });
        Value::from_bits(Handle::Created(nodes.len() - 1).bits())
    }

    #[inline(never)]
    fn children_for(&mut self, operands: &[Value]) -> [ClassId; 2] {
        let mut classes = SmallVec::<[_; 4]>::new();
        operands.iter().for_each(|&operand| classes.push(self.class(operand)));
        fold_operands(&classes, ClassId::NONE, &mut |pair| self.add(HeadId::PAIR, pair))
    }

    #[inline]
    fn add(&mut self, head: HeadId, [left, right]: [ClassId; 2]) -> ClassId {
        if self.is_refused {
            ClassId::NONE
        } else {
            self.search.add(head, left, right, ClassId::NONE)
        }
    }

    /// Adds a node for each result of an op that does not have exactly one.
    pub(super) fn add_projections(&mut self, head: HeadId, op: Value) {
        let types = self.heads().result_types(head).to_vec();
        for (index, ty) in types.into_iter().enumerate() {
            let head = self.heads_mut().intern(Head::Projection(index, ty));
            self.add_node(head, &[op]);
        }
    }

    #[inline(always)]
    pub(super) fn unite(&mut self, left: Value, right: Value) -> Result<(), Error> {
        self.require_rewriting()?;
        self.search.reads.has_fixed.set(true);
        let (left_type, right_type) = (self.interned_type(left), self.interned_type(right));
        if self.is_refused {
            return Ok(());
        } else if left_type != right_type {
            return Err(different_types(self.heads().ty(left_type), self.heads().ty(right_type)));
        }
        self.search.union([self.class(left), self.class(right)]);
        Ok(())
    }

    /// Whether two values are one class once the graph has the ops that were created.
    pub(super) fn will_be_equal(&self, left: Value, right: Value) -> bool {
        let graph = self.search.applier().expect("a rewriter has the graph to itself").graph();
        let (mut table, mut numbers) = (ValueNumbers::new(graph), Vec::new());
        let number_of = |value: Value, numbers: &[ClassId]| match Handle::of(value.bits()) {
            Handle::Created(node) => numbers[node],
            _ => graph.find(self.class(value)),
        };
        for (node, CreatedNode { head, .. }) in self.search.created.nodes.iter().enumerate() {
            let operands = self.search.created.operands_of(node).iter();
            let operands: SmallVec<[_; 4]> = operands.map(|&it| number_of(it, &numbers)).collect();
            numbers.push(table.op(*head, &operands));
        }
        number_of(left, &numbers) == number_of(right, &numbers)
    }
}

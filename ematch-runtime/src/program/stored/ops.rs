//! Typed views of `equivalence.graph` and `equivalence.class`, and the making of both.

use crate::hash::HashMap;
use crate::ir::{
    Attribute, AttributeKind, BlockId, Dictionary, Module, Name, NewOp, Op, OpId, Position, Span,
    Type, ValueId,
};

/// The op that holds an e-graph.
pub const GRAPH: &str = "equivalence.graph";
/// The op that lists the members of an e-class.
pub const CLASS: &str = "equivalence.class";
/// The op that ends a graph.
pub const YIELD: &str = "equivalence.yield";

const SEGMENTS: &str = "operandSegmentSizes";
const SELECTED: &str = "min_cost_index";

/// An `equivalence.graph`.
#[derive(Clone, Copy, Debug)]
pub struct Graph<'m> {
    module: &'m Module,
    body: BlockId,
}

impl<'m> Graph<'m> {
    /// Views an op as a graph, if it is one.
    pub fn of(module: &'m Module, op: OpId) -> Option<Self> {
        (module[op].name == GRAPH).then_some(())?;
        Some(Self { module, body: module.body(op)? })
    }

    /// The graph's one block.
    pub fn body(self) -> BlockId {
        self.body
    }

    /// The `equivalence.yield` that ends the graph.
    pub fn terminator(self) -> Option<OpId> {
        self.module.last_op(self.body).filter(|&op| self.module[op].name == YIELD)
    }

    /// The yielded values. Nothing checks that they agree with the graph's results.
    pub fn yielded(self) -> &'m [ValueId] {
        self.terminator().map_or(&[], |op| &self.module[op].operands)
    }
}

/// Every graph of a module, an inner one before the one around it.
pub fn graphs(module: &Module) -> Vec<OpId> {
    let mut ops = module.post_order(module.root());
    ops.retain(|&op| Graph::of(module, op).is_some());
    ops
}

/// An `equivalence.class`.
#[derive(Clone, Copy, Debug)]
pub struct Class<'m> {
    id: OpId,
    op: &'m Op,
}

impl<'m> Class<'m> {
    /// Views an op as a class, if it is one.
    pub fn of(module: &'m Module, id: OpId) -> Option<Self> {
        let op = &module[id];
        (op.name == CLASS && op.results().len() == 1).then_some(Self { id, op })
    }

    /// The class whose result a value is.
    pub fn defining(module: &'m Module, value: ValueId) -> Option<Self> {
        Self::of(module, module.defining_op(value)?)
    }

    /// The op.
    pub fn op(self) -> OpId {
        self.id
    }

    /// The value that stands for the e-class.
    pub fn result(self) -> ValueId {
        self.op.results()[0]
    }

    /// The values that the class declares equal.
    pub fn members(self) -> &'m [ValueId] {
        &self.op.operands[..self.op.operands.len() - usize::from(self.leader().is_some())]
    }

    /// The result of another class that is the same e-class.
    pub fn leader(self) -> Option<ValueId> {
        match self.op.attribute(SEGMENTS)?.kind() {
            AttributeKind::DenseArray(_, sizes) if sizes.get(1) == Some(&1) => {
                self.op.operands.last().copied()
            }
            _ => None,
        }
    }

    /// The `min_cost_index` as written: it may be out of range.
    pub fn selected(self) -> Option<i64> {
        self.op.attribute(SELECTED)?.as_i64()
    }
}

/// Sets or clears the `min_cost_index` of a class.
pub fn select(module: &mut Module, class: OpId, member: Option<usize>) {
    let properties = &mut module[class].properties;
    match member {
        Some(index) => properties.insert(SELECTED, Attribute::from(index as i64)),
        None => drop(properties.remove(SELECTED)),
    }
}

/// Replaces the members and the leader of a class, and clears its `min_cost_index`.
pub fn set_operands(
    module: &mut Module,
    class: OpId,
    members: &[ValueId],
    leader: Option<ValueId>,
) {
    module[class].operands = members.iter().copied().chain(leader).collect();
    module[class].properties = segments(members.len(), leader.is_some());
}

fn segments(members: usize, has_leader: bool) -> Dictionary {
    let members = i32::try_from(members).expect("a module has fewer than 2^31 values");
    Dictionary::from_iter([(SEGMENTS, Attribute::i32_array([members, has_leader.into()]))])
}

/// Makes the dialect's ops. Classes of one shape share their name and properties.
#[derive(Debug)]
pub struct Builder {
    class: Name,
    segments: HashMap<(usize, bool), Dictionary>,
}

impl Default for Builder {
    fn default() -> Self {
        Self { class: CLASS.into(), segments: HashMap::default() }
    }
}

impl Builder {
    /// A class of values of type `ty`. To make a cycle, pass no member and call [`set_operands`].
    pub fn class(
        &mut self,
        ty: Type,
        members: &[ValueId],
        leader: Option<ValueId>,
        span: Span,
    ) -> NewOp {
        let shape = (members.len(), leader.is_some());
        let properties = self.segments.entry(shape).or_insert_with(|| segments(shape.0, shape.1));
        NewOp {
            operands: members.iter().copied().chain(leader).collect(),
            result_types: [ty].into_iter().collect(),
            properties: properties.clone(),
            ..NewOp::new(self.class.clone(), span)
        }
    }

    /// Inserts a graph that holds only a yield of `yielded`. Returns the graph and that yield.
    pub fn graph(
        &self,
        module: &mut Module,
        position: Position,
        yielded: &[ValueId],
        span: Span,
    ) -> (OpId, OpId) {
        let region = module.create_region();
        let body = module.append_block(region);
        let terminator = NewOp { operands: yielded.into(), ..NewOp::new(YIELD, span) };
        let terminator = module.insert(Position::End(body), terminator);
        let result_types = yielded.iter().map(|&value| module.type_of(value).clone()).collect();
        let graph = NewOp { result_types, regions: vec![region], ..NewOp::new(GRAPH, span) };
        (module.insert(position, graph), terminator)
    }
}

//! Moving the ops of each block of each function into a graph.
//!
//! First every block is wrapped, with no regard for uses. Then one walk repairs them all: a use of
//! a block argument moves to its class, and a use from outside a graph to one of its results.

use slotmap::SecondaryMap;

use super::{Builder, Graph, holds_patterns};
use crate::hash::{HashMap, HashSet};
use crate::ir::{
    BlockId, Definition, Dominance, Module, OpId, Position, RegionId, RegionRole, Trait, ValueId,
};

/// Gives a graph to each block in a function, at any depth.
///
/// Patterns, regions that have a graph already, and blocks that never run are left as they are.
pub fn insert_graphs(module: &mut Module) {
    let mut insertion = Insertion::default();
    for block in blocks_to_wrap(module) {
        insertion.wrap(module, block);
    }
    insertion.repair_uses(module);
    insertion.place_classes(module);
}

fn blocks_to_wrap(module: &Module) -> Vec<BlockId> {
    let (mut found, mut stack) = (Vec::new(), vec![(module.root(), false)]);
    while let Some((op, in_function)) = stack.pop() {
        let in_function = in_function || is_function(module, op);
        for &region in module[op].regions() {
            if in_function && has_graph(module, region) {
                continue;
            }
            for block in reachable_blocks(module, region) {
                if in_function && runs_in_order(module, op, block) {
                    found.push(block);
                }
                let holders = module.ops(block).filter(|&op| !module[op].regions().is_empty());
                let is_program = |&op: &OpId| {
                    !holds_patterns(module, op) && Boundary::of(module, op) != Boundary::Sealed
                };
                let programs = holders.filter(is_program);
                stack.extend(programs.map(|op| (op, in_function)));
            }
        }
    }
    found
}

/// What may cross the edge of an op's regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    /// An op inside may be replaced by an equal one outside.
    Open,
    /// Nothing: the regions use no value from outside.
    Isolated,
    /// Only the values that the regions use already. An op may mean something else inside.
    Closed,
    /// The same, and what is inside must not be changed at all.
    Sealed,
}

impl Boundary {
    pub(crate) fn of(module: &Module, op: OpId) -> Self {
        let op = &module[op];
        // An op that does not fit its description is unknown, but what that seals stays sealed.
        let Some(description) = module.dialects().op(op.name.as_written()) else {
            return Self::Closed;
        };
        let count = op.regions().len();
        let has = |role| (0..count).any(|number| description.region_role(number, count) == role);
        if has(RegionRole::Sealed) {
            Self::Sealed
        } else if op.name.is_opaque() {
            Self::Closed
        } else if description.has_trait(Trait::Isolated) {
            Self::Isolated
        } else if has(RegionRole::Device)
            || description.undescribed_property(&op.properties).is_some()
        {
            Self::Closed
        } else {
            Self::Open
        }
    }
}

/// An op without a description is known by the attributes that all of MLIR's functions have.
pub(crate) fn is_function(module: &Module, op: OpId) -> bool {
    let (dialects, op) = (module.dialects(), &module[op]);
    match dialects.op(&op.name) {
        Some(description) => description.has_trait(Trait::Function),
        None => op.attribute("function_type").is_some() && op.attribute("sym_name").is_some(),
    }
}

pub(crate) fn has_graph(module: &Module, region: RegionId) -> bool {
    let mut ops = module.blocks(region).iter().flat_map(|&block| module.ops(block));
    ops.any(|op| Graph::of(module, op).is_some())
}

fn reachable_blocks(module: &Module, region: RegionId) -> Vec<BlockId> {
    match module.blocks(region) {
        blocks @ ([] | [_]) => blocks.to_vec(),
        _ => Dominance::new(module, region).reachable().collect(),
    }
}

/// Whether a block is a sequence that ends in a terminator, as far as the descriptions tell.
pub(crate) fn runs_in_order(module: &Module, owner: OpId, block: BlockId) -> bool {
    let Some(last) = module.last_op(block) else { return false };
    let (dialects, last) = (module.dialects(), &module[last].name);
    let may_terminate = dialects.op(last).is_none_or(|it| it.has_trait(Trait::Terminator));
    may_terminate && defines_before_use(module, owner, &[block])
}

/// Whether some blocks of an op are no graph region, or at least are not used as one.
pub(crate) fn defines_before_use(module: &Module, owner: OpId, blocks: &[BlockId]) -> bool {
    match module.dialects().op(&module[owner].name) {
        Some(description) => !description.has_trait(Trait::GraphRegions),
        None => !blocks.iter().any(|&block| has_early_use(module, block)),
    }
}

/// Whether an op of a block uses a result of itself or of a later one.
fn has_early_use(module: &Module, block: BlockId) -> bool {
    let mut used = HashSet::<ValueId>::default();
    module.ops(block).any(|op| {
        used.extend(module.pre_order(op).into_iter().flat_map(|op| &module[op].operands));
        module[op].results().iter().any(|result| used.contains(result))
    })
}

/// A block that now holds only a graph and its terminator.
#[derive(Clone, Copy)]
struct Wrapped {
    block: BlockId,
    graph: OpId,
    body: BlockId,
    yield_op: OpId,
}

#[derive(Default)]
struct Insertion {
    builder: Builder,
    by_block: SecondaryMap<BlockId, Wrapped>,
    by_body: SecondaryMap<BlockId, Wrapped>,
    /// The class of each used block argument. It stands in no block until all are known.
    classes: HashMap<ValueId, OpId>,
    /// The graph result that stands for a value outside the value's own graph.
    results: HashMap<ValueId, ValueId>,
}

impl Insertion {
    fn wrap(&mut self, module: &mut Module, block: BlockId) {
        let terminator = module.last_op(block).expect("a block to wrap has a terminator");
        let (operands, span) = (module[terminator].operands.clone(), module[terminator].span);
        let span = module.parent(terminator).map_or(span, |owner| module[owner].span);
        let position = Position::Before(terminator);
        let (graph, yield_op) = self.builder.graph(module, position, &operands, span);
        while let Some(op) = module.first_op(block).filter(|&op| op != graph) {
            module.move_op(op, Position::Before(yield_op));
        }
        module[terminator].operands = module[graph].results().into();

        let body = module.body(graph).expect("a new graph has a body");
        let wrapped = Wrapped { block, graph, body, yield_op };
        self.by_block.insert(block, wrapped);
        self.by_body.insert(body, wrapped);
        for (&operand, &result) in operands.iter().zip(module[graph].results()) {
            if self.home(module, operand).is_some_and(|home| home.graph == graph) {
                self.results.entry(operand).or_insert(result);
            }
        }
    }

    /// The new graph that a value, or its class, stands in.
    fn home(&self, module: &Module, value: ValueId) -> Option<Wrapped> {
        match module.definition(value) {
            Definition::Argument(block, _) => self.by_block.get(block).copied(),
            Definition::Result(op, _) => self.by_body.get(module[op].block()?).copied(),
        }
    }

    fn repair_uses(&mut self, module: &mut Module) {
        // In pre-order, the op last seen in a region is the one that holds the current op.
        let mut holder = SecondaryMap::<RegionId, OpId>::new();
        // A yield gains operands during the walk, and those need no repair.
        let ops = module.pre_order(module.root()).into_iter();
        let ops: Vec<_> = ops.map(|op| (op, module[op].operands.len())).collect();
        for (op, operand_count) in ops {
            if let Some(block) = module[op].block() {
                holder.insert(module.region_of(block), op);
            }
            for index in 0..operand_count {
                let value = module[op].operands[index];
                let Some(home) = self.home(module, value) else { continue };
                let is_inside = holder.get(module.region_of(home.block)) == Some(&home.graph);
                module[op].operands[index] = match is_inside {
                    true => self.inside(module, value, home),
                    false => self.outside(module, value, home),
                };
            }
        }
    }

    /// What stands for a value inside its graph.
    fn inside(&mut self, module: &mut Module, value: ValueId, home: Wrapped) -> ValueId {
        if module.defining_op(value).is_some() {
            return value;
        }
        let class = *self.classes.entry(value).or_insert_with(|| {
            let (ty, span) = (module.type_of(value).clone(), module[home.graph].span);
            module.create_op(self.builder.class(ty, &[value], None, span))
        });
        module[class].results()[0]
    }

    /// What stands for a value outside its graph.
    fn outside(&mut self, module: &mut Module, value: ValueId, home: Wrapped) -> ValueId {
        if let Some(&result) = self.results.get(&value) {
            return result;
        }
        let yielded = self.inside(module, value, home);
        module[home.yield_op].operands.push(yielded);
        let result = module.add_result(home.graph, module.type_of(value).clone());
        self.results.insert(value, result);
        result
    }

    fn place_classes(&self, module: &mut Module) {
        for wrapped in self.by_block.values() {
            for argument in module.arguments(wrapped.block).to_vec().iter().rev() {
                if let Some(&class) = self.classes.get(argument) {
                    module.move_op(class, Position::Start(wrapped.body));
                }
            }
        }
    }
}

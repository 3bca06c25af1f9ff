//! From the regions of an op in a module to a body.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{BODY, Block, Body, Local, Regions, Step};
use crate::hash::{HashMap, HashSet, IndexSet};
use crate::ir::{BlockId, Definition, Dictionary, Effects, Module, OpId, RegionRole, ValueId};

/// The ops with which a stored e-graph wraps the contents of a block. A body leaves them out.
const GRAPH: &str = "equivalence.graph";
const CLASS: &str = "equivalence.class";

#[doc(hidden)]
impl Module {
    /// Whether an op has regions that only compute its results, so that it can be a node.
    pub fn has_body(&self, id: OpId) -> bool {
        let op = &self[id];
        !op.regions().is_empty()
            && !op.results().is_empty()
            && self.dialects().op(&op.name).is_none_or(|it| it.may_have_body())
            && self.effects(id) != Effects::Ordered
    }

    /// An op as a node: its properties with its body among them, and the values that this captures.
    ///
    /// It is `None` if no body can stand for the regions, or if they are not those that the op's
    /// description implies.
    pub fn body_of(&self, id: OpId) -> Option<(Dictionary, Vec<ValueId>)> {
        let op = &self[id];
        let description = self.dialects().op(&op.name);
        if let Some(description) = description.filter(|it| it.implies_body()) {
            let types = op.operands.iter().map(|&it| self.type_of(it));
            let implied = description.implied_body(types, &op.properties)?;
            let terminator = description.implicit_terminator.as_deref()?;
            let is_implied = matches!(*op.regions(), [it] if implied.is_in(self, it, terminator));
            return is_implied.then(|| (op.properties.clone(), Vec::new()));
        }
        op.attribute(BODY).is_none().then_some(())?;
        let (mut captures, mut blocks) = (IndexSet::default(), Vec::new());
        for (number, &region) in op.regions().iter().enumerate() {
            let role = description.map(|it| it.region_role(number, op.regions().len()));
            blocks.push(match *self.blocks(region) {
                [] => None,
                [block] => {
                    let (steps, numbers, pending) = Default::default();
                    let captures = &mut captures;
                    let reader =
                        BlockReader { module: self, block, captures, steps, numbers, pending };
                    Some(reader.read(id, role == Some(RegionRole::Parallel))?)
                }
                _ => return None,
            });
        }
        // The op keeps what the body leaves out, so all that this uses must stay too.
        captures.extend(self.captured_values(id));
        let types = captures.iter().map(|&it| self.type_of(it).clone()).collect();
        let mut properties = op.properties.clone();
        properties.insert(BODY, Body(Arc::new(Regions { captures: types, blocks })).into());
        Some((properties, captures.into_iter().collect()))
    }

    /// The values from outside that an op's regions use, in order of first use.
    pub fn captured_values(&self, op: OpId) -> IndexSet<ValueId> {
        let ops = self.pre_order(op);
        let blocks = ops.iter().flat_map(|&op| self[op].regions()).flat_map(|&it| self.blocks(it));
        let arguments = blocks.flat_map(|&block| self.arguments(block));
        let results = ops[1..].iter().flat_map(|&op| self[op].results());
        let defined: HashSet<_> = arguments.chain(results).collect();
        let operands = ops[1..].iter().flat_map(|&op| &self[op].operands);
        operands.filter(|operand| !defined.contains(operand)).copied().collect()
    }
}

/// It recurses into regions, whose nesting is limited, and nowhere else.
struct BlockReader<'a> {
    module: &'a Module,
    block: BlockId,
    captures: &'a mut IndexSet<ValueId>,
    steps: Vec<Step>,
    /// The step of each op that has been read.
    numbers: HashMap<OpId, usize>,
    /// The properties and the operands of each op that waits for its operands to be read.
    pending: HashMap<OpId, (Dictionary, SmallVec<[ValueId; 2]>)>,
}

impl BlockReader<'_> {
    /// If `only_yields` the block has no purpose but its result, and only what that needs is read.
    fn read(mut self, holder: OpId, only_yields: bool) -> Option<Block> {
        let (module, block) = (self.module, self.block);
        let description = module.dialects().op(&module[holder].name);
        let terminator = module.last_op(block).filter(|&op| {
            description.and_then(|it| it.implicit_terminator.as_ref()) == Some(&module[op].name)
                && module[op].properties.is_empty()
                && module[op].attributes.is_empty()
        });
        if !only_yields || terminator.is_none() {
            let others = module.ops(block).filter(|&op| Some(op) != terminator);
            others.filter(|&op| module[op].name != GRAPH).try_for_each(|op| self.read_op(op))?;
        }
        let mut yielded = Vec::new();
        for &value in terminator.iter().flat_map(|&op| &module[op].operands) {
            let value = self.resolved(value)?;
            self.own_op(value).map_or(Some(()), |op| self.read_op(op))?;
            yielded.push(value);
        }
        let yielded = yielded.into_iter().map(|it| self.local(it)).collect::<Option<_>>()?;
        let arguments = module.arguments(block).iter().map(|&it| module.type_of(it).clone());
        let yielded = terminator.map(|_| yielded);
        Some(Block { arguments: arguments.collect(), steps: self.steps, yielded })
    }

    /// Reads an op after all that it needs.
    fn read_op(&mut self, root: OpId) -> Option<()> {
        let (module, mut stack) = (self.module, vec![(root, false)]);
        while let Some((id, has_operands)) = stack.pop() {
            let op = &module[id];
            if has_operands {
                let (properties, operands) = self.pending.remove(&id)?;
                let operands = operands.iter().map(|&it| self.local(it)).collect::<Option<_>>()?;
                let results = op.results().iter().map(|&it| module.type_of(it).clone()).collect();
                let (name, attributes) = (op.name.clone(), op.attributes.clone());
                self.numbers.insert(id, self.steps.len());
                self.steps.push(Step { name, operands, properties, attributes, results });
            } else if !self.numbers.contains_key(&id) {
                // An op that waits already is part of a cycle.
                (!self.pending.contains_key(&id) && self.can_be_copied(id)).then_some(())?;
                let (properties, captures) = match op.regions() {
                    [] => (op.properties.clone(), Vec::new()),
                    _ => module.body_of(id)?,
                };
                let operands = op.operands.iter().chain(&captures).map(|&it| self.resolved(it));
                let operands: SmallVec<_> = operands.collect::<Option<_>>()?;
                stack.push((id, true));
                stack.extend(
                    operands.iter().rev().filter_map(|&it| Some((self.own_op(it)?, false))),
                );
                self.pending.insert(id, (properties, operands));
            }
        }
        Some(())
    }

    /// Whether an op has no effects, and stays valid whatever the captures are replaced by.
    fn can_be_copied(&self, id: OpId) -> bool {
        let (module, op) = (self.module, &self.module[id]);
        let is_harmless = module.dialects().is_positional(&op.name)
            || module.effects(id) != Effects::Ordered
            || (op.next().is_none() && op.results().is_empty() && op.regions().is_empty());
        is_harmless
            && op.successors().is_empty()
            && (0..op.operands.len()).all(|number| module.requirement(id, number).is_none())
    }

    /// The op that defines a value, if it stands in the block or in a graph there.
    fn own_op(&self, value: ValueId) -> Option<OpId> {
        let (module, op) = (self.module, self.module.defining_op(value)?);
        let graph = |&op: &OpId| module.parent(op).filter(|&it| module[it].name == GRAPH);
        let mut outwards = std::iter::successors(Some(op), graph);
        outwards.any(|it| module[it].block() == Some(self.block)).then_some(op)
    }

    /// What a result of a graph yields, and the first member of a class.
    fn resolved(&self, mut value: ValueId) -> Option<ValueId> {
        let (module, mut seen) = (self.module, SmallVec::<[OpId; 2]>::new());
        while let Some(op) = self.own_op(value).filter(|op| !seen.contains(op)) {
            value = match (module[op].name.as_str(), module.definition(value)) {
                (CLASS, _) => *module[op].operands.first()?,
                (GRAPH, Definition::Result(_, number)) => {
                    *module[module.last_op(module.body(op)?)?].operands.get(number as usize)?
                }
                _ => return Some(value),
            };
            seen.push(op);
        }
        self.own_op(value).is_none().then_some(value)
    }

    fn local(&mut self, value: ValueId) -> Option<Local> {
        Some(match self.module.definition(value) {
            Definition::Argument(block, number) if block == self.block => {
                Local::Argument(number as usize)
            }
            Definition::Result(op, number) if self.own_op(value).is_some() => {
                Local::Result(*self.numbers.get(&op)?, number as usize)
            }
            _ => Local::Capture(self.captures.insert_full(value).0),
        })
    }
}

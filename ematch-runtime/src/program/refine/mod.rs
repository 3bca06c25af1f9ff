//! Rewrites that hold in one direction only, made in the module between the rounds of saturation.
//!
//! `x *nsw 5 < 20` may become `x < 4`, and with `reassoc` the sum `(x + 1e30) - 1e30` may become `x`.
//! Neither pair is equal, and an e-graph that took them to be would go on to change other values. So
//! a [`Refinement`] proposes terms for one op at a time, and the one that saves most replaces it.
//! A proposal sees only its own block, so no work moves into a loop or out of a branch.

mod proposal;

use std::rc::Rc;
use std::sync::Arc;

use indexmap::Equivalent;
use proposal::REACH_SLOTS;
pub use proposal::{BlockOp, BlockView, Meaning, Operand, Proposal, ProposalBuilder, Refinement};
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::stored::Boundary;
use super::{Costs, Requirements, Transaction};
use crate::arith::{Flags, ScalarType};
use crate::engine::search::Budget;
use crate::hash::{HashMap, HashSet, IndexMap, IndexSet};
use crate::ir::{
    BlockId, Dialects, Dictionary, Effects, Module, Name, NewOp, Op, OpId, Position, Trait, Type,
    ValueId,
};

/// What one pass of the refinements did.
#[derive(Default)]
pub(crate) struct Refined {
    /// The ops whose regions directly hold a change.
    pub owners: IndexSet<OpId>,
    /// How many ops there were, and how many of them were replaced.
    pub ops: usize,
    pub replaced: usize,
    /// Whether one became a constant, which may decide a branch.
    pub has_new_constant: bool,
}

/// Applies refinements, to one function after another.
pub(crate) struct Refiner<'a> {
    refinements: &'a [Arc<dyn Refinement + 'a>],
    costs: &'a Costs,
    /// Nothing more is proposed once its time is up, or it is interrupted.
    budget: Budget<'a>,
    /// The arithmetic that ops stand for, by their names and properties. It is slow to work out.
    meanings: IndexMap<(Name, Dictionary), Option<Rc<Meaning>>>,
    /// How often each value is used, once those that are replaced have no uses.
    uses: SecondaryMap<ValueId, u32>,
    /// What refinements see of the current block.
    ops: HashMap<ValueId, BlockOp>,
}

/// Looks up a name and properties without cloning them.
#[derive(Hash)]
struct Written<'a>(&'a Name, &'a Dictionary);

impl Equivalent<(Name, Dictionary)> for Written<'_> {
    fn equivalent(&self, (name, properties): &(Name, Dictionary)) -> bool {
        self.0 == name && self.1 == properties
    }
}

impl<'a> Refiner<'a> {
    pub(crate) fn new(
        refinements: &'a [Arc<dyn Refinement + 'a>],
        costs: &'a Costs,
        budget: Budget<'a>,
    ) -> Self {
        let (meanings, uses, ops) = Default::default();
        Self { refinements, costs, budget, meanings, uses, ops }
    }

    /// Refines the ops within `program`.
    pub(crate) fn refine(
        &mut self,
        module: &mut Module,
        program: OpId,
        transaction: &mut Transaction,
    ) -> Refined {
        if self.refinements.is_empty() {
            return Refined::default();
        }
        let ops = module.pre_order(program);
        let (mut changed, count) = (IndexSet::default(), ops.len());
        ops.iter().flat_map(|&op| module[op].results()).for_each(|&it| _ = self.uses.insert(it, 0));
        let mut sweep = Sweep {
            refiner: self,
            module,
            transaction,
            replaced: HashMap::default(),
            constant_op: None,
            program,
            required: None,
        };
        for op in ops {
            sweep.module[op].operands.iter().for_each(|&it| sweep.refiner.add_use(it));
        }
        let mut owners = vec![program];
        while let Some(owner) = owners.pop() {
            for block in open_blocks(sweep.module, owner) {
                if sweep.refine_block(block, &mut owners) {
                    changed.insert(owner);
                }
            }
        }
        let Sweep { module, transaction, replaced, .. } = sweep;
        if !changed.is_empty() {
            transaction.replace_uses(module, program, |value| Some(resolve(&replaced, value)));
        }
        let is_constant = |&old: &ValueId| {
            let op = module.defining_op(resolve(&replaced, old));
            op.is_some_and(|it| module.dialects().has_trait(&module[it].name, Trait::Constant))
        };
        Refined {
            owners: changed,
            ops: count,
            replaced: replaced.len(),
            has_new_constant: replaced.keys().any(is_constant),
        }
    }

    /// `None` unless all that an op means is known.
    fn meaning(&mut self, dialects: &Dialects, op: &Op) -> Option<Rc<Meaning>> {
        if let Some(known) = self.meanings.get(&Written(&op.name, &op.properties)) {
            return known.clone();
        }
        let description =
            dialects.op(&op.name).filter(|it| it.undescribed_property(&op.properties).is_none());
        let meaning = description.and_then(|description| {
            let (name, properties) = match description.arithmetic() {
                Some(arithmetic) => (arithmetic.name(), arithmetic.to_arith(&op.properties)?),
                None => (&op.name, op.properties.clone()),
            };
            let (name, written_properties) = (name.clone(), op.properties.clone());
            let flags = Flags::from_properties(&properties).unwrap_or_default();
            let constant = match name == "arith.constant" {
                true => Some(properties.get("value")?.clone()),
                false => None,
            };
            Some(Rc::new(Meaning { name, properties, written_properties, flags, constant }))
        });
        self.meanings.insert((op.name.clone(), op.properties.clone()), meaning.clone());
        meaning
    }

    /// It is exact for the results of ops, which alone can die.
    fn use_count(&self, value: ValueId) -> u32 {
        self.uses.get(value).copied().unwrap_or(0)
    }

    fn add_use(&mut self, value: ValueId) {
        match self.uses.get_mut(value) {
            Some(count) => *count += 1,
            None => _ = self.uses.insert(value, 1),
        }
    }
}

/// The blocks of an op's regions, unless those may not be changed.
fn open_blocks(module: &Module, op: OpId) -> Vec<BlockId> {
    let regions = module[op].regions();
    if regions.is_empty() || Boundary::of(module, op) == Boundary::Sealed {
        return Vec::new();
    }
    regions.iter().flat_map(|&region| module.blocks(region)).copied().collect()
}

fn resolve(replaced: &HashMap<ValueId, ValueId>, mut value: ValueId) -> ValueId {
    while let Some(&new) = replaced.get(&value) {
        value = new;
    }
    value
}

/// One pass over the ops of a function.
struct Sweep<'s, 'a> {
    refiner: &'s mut Refiner<'a>,
    module: &'s mut Module,
    transaction: &'s mut Transaction,
    /// The operands in the module are only updated at the end.
    replaced: HashMap<ValueId, ValueId>,
    /// The latest constant.
    constant_op: Option<OpId>,
    program: OpId,
    /// The values that have a use with a requirement. They are found when first needed.
    required: Option<HashSet<ValueId>>,
}

/// A proposal in the dialect of its root, and what it would change.
struct Rewrite {
    proposal: Proposal,
    /// The proposed ops, still without operands.
    ops: Vec<NewOp>,
    /// The values whose ops lose their last use, starting with the root.
    dead: Vec<ValueId>,
    saving: u64,
}

impl Sweep<'_, '_> {
    /// Says whether the block changed. Adds its ops with regions to `owners`.
    fn refine_block(&mut self, block: BlockId, owners: &mut Vec<OpId>) -> bool {
        // Clearing takes as long as the table is large, and a large block may be followed by many small.
        self.refiner.ops.clear();
        self.refiner.ops.shrink_to(256);
        let (mut next, mut has_changed) = (self.module.first_op(block), false);
        while let Some(op) = next {
            next = self.module[op].next();
            if !self.module[op].regions().is_empty() {
                owners.push(op);
            } else if let Some((root, reach)) = self.show(op)
                && let Some(rewrite) = self.best_rewrite(root, reach)
                && !self.has_requirement(root)
            {
                self.apply(root, rewrite);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Whether some use is valid only with certain values, as the step of a loop is.
    fn has_requirement(&mut self, value: ValueId) -> bool {
        let (module, program) = (&*self.module, self.program);
        let required = self.required.get_or_insert_with(|| {
            let requirements = &Requirements::within(module, program);
            let of_op = |op: OpId| {
                let operands = module[op].operands.iter().enumerate();
                operands
                    .filter(move |it| requirements.of(module, op, it.0).is_some())
                    .map(|it| *it.1)
            };
            module.pre_order(program).into_iter().flat_map(of_op).collect()
        });
        required.contains(&value)
    }

    fn view(&self) -> BlockView<'_> {
        BlockView { module: self.module, ops: &self.refiner.ops, uses: &self.refiner.uses }
    }

    /// Adds an op to the view if all that it means is known, and gives its result and its reach.
    fn show(&mut self, op: OpId) -> Option<(ValueId, [u8; REACH_SLOTS])> {
        let (result, mut shown) = self.describe(op)?;
        let mut below = [0; REACH_SLOTS];
        for &operand in &shown.operands {
            if let Some(known) = self.refiner.ops.get(&operand) {
                below = std::array::from_fn(|it| below[it].max(known.reach[it]));
                continue;
            }
            let outside = self.module.defining_op(operand);
            let constant = outside
                .filter(|&it| self.module[it].operands.is_empty())
                .and_then(|it| self.describe(it));
            self.refiner.ops.extend(constant.filter(|it| it.1.constant.is_some()));
        }
        for (number, refinement) in self.refiner.refinements.iter().enumerate() {
            let (slot, own) = (number % REACH_SLOTS, refinement.reach(&shown, &self.view()));
            shown.reach[slot] = shown.reach[slot].max(own).max(below[slot].saturating_sub(1));
        }
        let reach = shown.reach;
        self.refiner.ops.insert(result, shown);
        Some((result, reach))
    }

    fn describe(&mut self, id: OpId) -> Option<(ValueId, BlockOp)> {
        let (op, dialects) = (&self.module[id], self.module.dialects());
        let &[result] = op.results() else { return None };
        let ty = self.module.type_of(result);
        let is_value = || ScalarType::of(ty).is_some() || self.module.effects(id) == Effects::Pure;
        if !is_value() || !op.attributes.is_empty() || !op.regions().is_empty() {
            return None;
        }
        let meaning = self.refiner.meaning(dialects, op)?;
        // A constant of `llvm` may have another type than its value.
        if let Some(value) = &meaning.constant {
            value.ty().filter(|&it| it == ty)?;
            self.constant_op = Some(id);
        }
        let mut operands = SmallVec::from_slice(&op.operands);
        operands.iter_mut().for_each(|it| *it = resolve(&self.replaced, *it));
        Some((result, BlockOp { meaning, operands, op: id, reach: Default::default() }))
    }

    fn best_rewrite(&self, root: ValueId, reach: [u8; REACH_SLOTS]) -> Option<Rewrite> {
        if reach == [0; REACH_SLOTS] || self.refiner.budget.poll().is_some() {
            return None;
        }
        let near = self.refiner.refinements.iter().zip(reach.iter().cycle()).filter(|it| *it.1 > 0);
        let proposals = near.flat_map(|it| it.0.propose(root, *it.1, &self.view()));
        proposals.filter_map(|it| self.plan(root, it)).max_by_key(|it| it.saving)
    }

    /// `None` if the root's dialect lacks an op of the proposal, or nothing is saved.
    fn plan(&self, root: ValueId, proposal: Proposal) -> Option<Rewrite> {
        let (mut ops, mut added) = (Vec::<NewOp>::new(), 0u64);
        let mut uses = IndexMap::<ValueId, u32>::default();
        let mut add_uses = |operand: Operand, more: u32| {
            if let Operand::Old(value) = operand {
                *uses.entry(value).or_insert_with(|| self.refiner.use_count(value)) += more;
            }
        };
        add_uses(proposal.result, self.refiner.use_count(root).max(1));
        for op in &proposal.ops {
            op.operands.iter().for_each(|&it| add_uses(it, 1));
            let type_of = |operand: &Operand| match *operand {
                Operand::Old(value) => self.module.type_of(value).clone(),
                Operand::New(number) => proposal.ops[number].ty.clone(),
            };
            let operands: Vec<_> = op.operands.iter().map(type_of).collect();
            let new = self.respell(root, op, &operands)?;
            added = added.saturating_add(self.refiner.costs.of_new(
                &new,
                &operands,
                self.module.dialects(),
            )?);
            ops.push(new);
        }
        // In a graph region the root may be among its own operands.
        if uses.contains_key(&root) {
            return None;
        }
        let (mut dead, mut removed, mut next) = (vec![root], 0u64, 0);
        while let Some(op) = dead.get(next).map(|value| &self.refiner.ops[value]) {
            removed = removed.saturating_add(self.refiner.costs.counted(self.module, op.op));
            for &operand in &op.operands {
                let count = uses.entry(operand).or_insert_with(|| self.refiner.use_count(operand));
                *count -= 1;
                let is_removable = |it: &BlockOp| self.module.effects(it.op) != Effects::Ordered;
                if *count == 0
                    && operand != root
                    && self.refiner.ops.get(&operand).is_some_and(is_removable)
                {
                    dead.push(operand);
                }
            }
            next += 1;
        }
        (added < removed).then(|| Rewrite { proposal, ops, dead, saving: removed - added })
    }

    /// A proposed op, written in the dialect of the root, if that has a way to write it.
    fn respell(
        &self,
        root: ValueId,
        op: &proposal::ProposedOp,
        operands: &[Type],
    ) -> Option<NewOp> {
        let (dialects, name) = (self.module.dialects(), Name::from(op.name));
        let root = &self.module[self.refiner.ops[&root].op];
        let (properties, _) = dialects.split_attributes(&name, &op.attributes);
        let results = std::slice::from_ref(&op.ty);
        let spelling_in = |dialect: &str| {
            dialects.ops_of(dialect).iter().find_map(|it| {
                let own =
                    it.arithmetic().filter(|it| *it.name() == name)?.from_arith(&properties)?;
                dialects.check_op(&it.name, operands, results, &own).ok()?;
                Some((it.name.clone(), own))
            })
        };
        let (dialect, root_arithmetic) =
            (root.name.dialect(), dialects.op(&root.name)?.arithmetic());
        let (name, properties) = if dialects.op(&name)?.arithmetic().is_none() {
            // An op that stands for no arithmetic is created only beside its own dialect.
            (name.dialect() == dialect).then(|| (name.clone(), properties.clone()))?
        } else if root_arithmetic.is_some_and(|it| *it.name() == root.name) {
            // `arith` and `math` mix freely.
            spelling_in(name.dialect())?
        } else {
            let constant = || self.lender_of_constants(dialect).filter(|_| operands.is_empty());
            spelling_in(dialect).or_else(|| spelling_in(constant()?))?
        };
        let (result_types, location) = (results.iter().cloned().collect(), root.location.clone());
        Some(NewOp { result_types, properties, location, ..NewOp::new(name, root.span) })
    }

    /// For a dialect without constants, as `comb` is, the dialect of the latest constant.
    fn lender_of_constants(&self, dialect: &str) -> Option<&str> {
        let ops = self.module.dialects().ops_of(dialect);
        let has_constants = ops.iter().any(|it| it.has_trait(Trait::Constant));
        Some(self.module[self.constant_op.filter(|_| !has_constants)?].name.dialect())
    }

    fn apply(&mut self, root: ValueId, Rewrite { proposal, ops, dead, .. }: Rewrite) {
        let (place, mut values) = (Position::Before(self.refiner.ops[&root].op), Vec::new());
        let value_of = |operand: Operand, values: &[ValueId]| match operand {
            Operand::Old(value) => value,
            Operand::New(number) => values[number],
        };
        for (new, proposed) in ops.into_iter().zip(&proposal.ops) {
            let operands: SmallVec<_> =
                proposed.operands.iter().map(|&it| value_of(it, &values)).collect();
            operands.iter().for_each(|&it| self.refiner.add_use(it));
            let op = self.transaction.create(self.module, NewOp { operands, ..new });
            self.transaction.move_op(self.module, op, place);
            values.push(self.module[op].results()[0]);
            self.show(op);
        }
        let result = value_of(proposal.result, &values);
        self.refiner
            .uses
            .insert(result, self.refiner.use_count(result) + self.refiner.use_count(root));
        self.replaced.insert(root, result);
        for value in dead {
            let BlockOp { op, operands, .. } =
                self.refiner.ops.remove(&value).expect("only ops in the view die");
            operands.into_iter().for_each(|it| self.refiner.uses[it] -= 1);
            self.transaction.remove(self.module, op);
        }
    }
}

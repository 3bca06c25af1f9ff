//! The types at which a rule is tried.
//!
//! Each type that the match part leaves open is a slot. Slots that the pattern or an op's signature
//! makes equal are joined, and what is left is enumerated.

use fastrand::Rng;

use super::Stop;
use super::samples::{product, tuples};
use super::signature::Signature;
use crate::arith::ScalarType;
use crate::hash::IndexSet;
use crate::ir::{Container, Dimension, FloatKind, Shaped, Type, TypeKind, ValueGroup};
use crate::partition::Partition;
use crate::pattern::pdl::{Operation, Pattern, Statement};
use crate::pattern::{Kind, Var};

/// The narrow ones come first, for readable counter-examples. 65 and 130 catch code that assumes
/// that a constant fits a Rust integer.
const WIDTHS: [u32; 11] = [4, 3, 2, 1, 8, 16, 32, 64, 65, 128, 130];
const FLOATS: [FloatKind; 4] = [FloatKind::F32, FloatKind::F64, FloatKind::F16, FloatKind::BF16];
/// How many ways of filling the slots are looked at.
const MAX_CANDIDATES: usize = 20_000;

type Slot = usize;

#[derive(Default)]
struct SlotInfo {
    fixed: Option<Type>,
    /// The operands and results that have this type, each with its constraint.
    groups: Vec<&'static ValueGroup>,
}

/// The slots of a pattern.
pub(super) struct TypeSlots<'a> {
    pattern: &'a Pattern,
    /// What is known about each slot. Equal slots share the entry of the lowest among them.
    slots: Vec<SlotInfo>,
    equal: Partition<Slot>,
    /// For each variable: the types that it is, or has. Those of an op are its results'.
    of_var: Vec<Option<Vec<Slot>>>,
    ops: Vec<(Signature, Vec<Slot>, Vec<Slot>)>,
}

/// A type for each slot, by variable.
pub(super) struct Typing {
    by_var: Vec<Vec<Type>>,
    /// The type of each result and operand of the matched ops.
    pub(super) of_values: Vec<Type>,
}

impl Typing {
    pub(super) fn of(&self, var: Var) -> &[Type] {
        &self.by_var[var.index()]
    }
}

impl<'a> TypeSlots<'a> {
    pub(super) fn new(pattern: &'a Pattern) -> Result<Self, Stop> {
        let of_var = vec![None; pattern.vars.len()];
        let mut this = Self {
            pattern,
            slots: Vec::new(),
            equal: Partition::default(),
            of_var,
            ops: Vec::new(),
        };
        for statement in &pattern.matching {
            this.add(&statement.node)?;
        }
        // A range of values gets its length from its op, and only then can pass it on.
        for statement in &pattern.matching {
            if let Statement::Operand(var, Some(ty)) | Statement::Attribute(var, Some(ty)) =
                statement.node
            {
                let slots = this.slots_of(var);
                this.bind(&[ty], &slots)?;
            }
        }
        Ok(this)
    }

    fn add(&mut self, statement: &Statement) -> Result<(), Stop> {
        match statement {
            Statement::Type(var, Some(ty)) => self.fix(*var, std::slice::from_ref(ty)),
            Statement::Types(var, Some(types)) => self.fix(*var, types),
            Statement::ConstantAttribute(var, attribute) => {
                self.fix(*var, attribute.ty().cloned().as_slice());
            }
            Statement::Type(var, None) => drop(self.slots_of(*var)),
            Statement::Operation(var, op) => self.add_op(*var, op)?,
            Statement::Result(var, op, index) => {
                let slot = self.slots_of(*op).get(*index as usize).copied().ok_or_else(no_match)?;
                self.of_var[var.index()] = Some(vec![slot]);
            }
            Statement::Results(var, op, index) => {
                let slots = self.slots_of(*op).into_iter().skip(index.unwrap_or(0) as usize);
                self.of_var[var.index()] = Some(slots.collect());
            }
            _ => {}
        }
        Ok(())
    }

    fn add_op(&mut self, var: Var, op: &Operation) -> Result<(), Stop> {
        let signature = signature_of(op)?;
        let types: Vec<_> = signature.sets.iter().map(|it| self.fresh(None, it.clone())).collect();
        let [operands, results] = [&signature.operands, &signature.results]
            .map(|uses| uses.iter().map(|&which| types[which]).collect::<Vec<_>>());
        self.bind(&op.operands, &operands)?;
        self.bind(&op.types, &results)?;
        if let Some((_, value)) = op.attributes.iter().find(|(name, _)| name == "value") {
            self.bind(&[*value], &results)?;
        }
        self.of_var[var.index()] = Some(results.clone());
        self.ops.push((signature, operands, results));
        Ok(())
    }

    /// Joins a list of variables with slots. A range of unknown length takes the remaining slots.
    fn bind(&mut self, vars: &[Var], wanted: &[Slot]) -> Result<(), Stop> {
        let is_open = |this: &Self, var: Var| {
            this.of_var[var.index()].is_none() && this.pattern.vars[var].is_range()
        };
        let known: Vec<Var> = vars.iter().copied().filter(|&var| !is_open(self, var)).collect();
        let taken: usize = known.into_iter().map(|var| self.slots_of(var).len()).sum();
        let mut spare = wanted.len().saturating_sub(taken);
        let mut slots = Vec::new();
        for &var in vars {
            if is_open(self, var) {
                let fresh = (0..std::mem::take(&mut spare)).map(|_| self.fresh(None, Vec::new()));
                self.of_var[var.index()] = Some(fresh.collect());
            }
            slots.extend(self.slots_of(var));
        }
        if slots.len() != wanted.len() {
            return Err(no_match());
        }
        slots.iter().zip(wanted).try_for_each(|(&a, &b)| self.join(a, b))
    }

    fn slots_of(&mut self, var: Var) -> Vec<Slot> {
        if self.of_var[var.index()].is_none() {
            let is_single =
                matches!(self.pattern.vars[var], Kind::Value | Kind::Type | Kind::Attribute);
            let slot = is_single.then(|| self.fresh(None, Vec::new()));
            self.of_var[var.index()] = Some(slot.into_iter().collect());
        }
        self.of_var[var.index()].clone().unwrap_or_default()
    }

    fn fix(&mut self, var: Var, types: &[Type]) {
        let slots = types.iter().map(|ty| self.fresh(Some(ty.clone()), Vec::new())).collect();
        self.of_var[var.index()] = Some(slots);
    }

    fn fresh(&mut self, fixed: Option<Type>, groups: Vec<&'static ValueGroup>) -> Slot {
        self.slots.push(SlotInfo { fixed, groups });
        self.slots.len() - 1
    }

    fn join(&mut self, a: Slot, b: Slot) -> Result<(), Stop> {
        let (a, b) = (self.equal.find(a), self.equal.find(b));
        if a == b {
            return Ok(());
        }
        self.equal.unite(a.min(b), a.max(b));
        let absorbed = std::mem::take(&mut self.slots[a.max(b)]);
        let kept = &mut self.slots[a.min(b)];
        kept.groups.extend(absorbed.groups);
        match absorbed.fixed {
            Some(ty) if *kept.fixed.get_or_insert(ty.clone()) != ty => Err(no_match()),
            _ => Ok(()),
        }
    }

    /// Ways to fill the slots under which every matched op is well-typed.
    pub(super) fn typings_to_sample(
        &self,
        vectors: bool,
        rng: &mut Rng,
    ) -> Result<Vec<Typing>, Stop> {
        let (typings, _) = self.typings(&self.universe(&WIDTHS, &FLOATS, vectors), rng);
        if typings.is_empty() { Err(no_match()) } else { Ok(typings) }
    }

    /// Those with integers of these widths or of one bit, and whether that is all of them.
    pub(super) fn integer_typings(&self, widths: &[u32]) -> (Vec<Typing>, bool) {
        let universe = self.universe(&[&[1], widths].concat(), &[], false);
        let (mut typings, is_all) = self.typings(&universe, &mut Rng::with_seed(0));
        let is_integer = |ty: &Type| matches!(ScalarType::of(ty), Some(ScalarType::Int(_)));
        typings.retain(|typing| typing.of_values.iter().all(is_integer));
        (typings, is_all)
    }

    /// Whether the rule matches only where there is a float.
    pub(super) fn needs_floats(&self) -> bool {
        self.integer_typings(&WIDTHS).0.is_empty()
    }

    fn typings(&self, universe: &IndexSet<Type>, rng: &mut Rng) -> (Vec<Typing>, bool) {
        let used = self.of_var.iter().flatten().flatten();
        let roots: IndexSet<Slot> = used.map(|&slot| self.equal.find(slot)).collect();
        let domains: Vec<Vec<Type>> =
            roots.iter().map(|&root| self.domain(root, universe)).collect();
        let sizes: Vec<usize> = domains.iter().map(Vec::len).collect();
        let mut typings = Vec::new();
        for picks in tuples(&sizes, MAX_CANDIDATES, rng) {
            let type_of = |&slot: &Slot| {
                let which =
                    roots.get_index_of(&self.equal.find(slot)).expect("a variable has the slot");
                domains[which][picks[which]].clone()
            };
            let types = |slots: &[Slot]| slots.iter().map(type_of).collect::<Vec<_>>();
            if self
                .ops
                .iter()
                .all(|(op, operands, results)| op.accepts(&types(operands), &types(results)))
            {
                let by_var = self.of_var.iter().map(|slots| types(slots.as_deref().unwrap_or(&[])));
                let values = self
                    .ops
                    .iter()
                    .flat_map(|(_, operands, results)| operands.iter().chain(results));
                typings.push(Typing {
                    by_var: by_var.collect(),
                    of_values: values.map(type_of).collect(),
                });
            }
        }
        (typings, product(sizes.into_iter()) <= MAX_CANDIDATES)
    }

    /// The candidate types: the default scalars, the types that the rule names, and the default
    /// scalars as elements of the shaped types that it names.
    fn universe(&self, widths: &[u32], floats: &[FloatKind], vectors: bool) -> IndexSet<Type> {
        let scalars = widths.iter().copied().map(Type::integer).chain([Type::index()]);
        let scalars: Vec<Type> = scalars.chain(floats.iter().copied().map(Type::float)).collect();
        let named = self.slots.iter().filter_map(|slot| slot.fixed.clone());
        let named: Vec<Type> = named.filter(|ty| ScalarType::of(ty).is_some()).collect();
        let reshaped =
            named.iter().flat_map(|ty| scalars.iter().map(|it| ty.with_element_type(it.clone())));
        let lanes = [Type::integer(1), Type::integer(8), Type::integer(16), Type::float(FLOATS[0])];
        let vectors = lanes.into_iter().filter(|_| vectors).map(|element| {
            let shape = Some(vec![Dimension::Fixed(2)]);
            Type::new(TypeKind::Shaped(Shaped { container: Container::Vector, shape, element }))
        });
        scalars.iter().chain(&named).cloned().chain(reshaped).chain(vectors).collect()
    }

    fn domain(&self, root: Slot, universe: &IndexSet<Type>) -> Vec<Type> {
        let SlotInfo { fixed, groups, .. } = &self.slots[root];
        let allowed = |ty: &&Type| groups.iter().all(|group| group.admits(ty));
        match fixed {
            Some(ty) => vec![ty.clone()],
            None => universe.iter().filter(allowed).cloned().collect(),
        }
    }
}

/// The signature of an op to match or to create.
pub(super) fn signature_of(op: &Operation) -> Result<Signature, Stop> {
    let name =
        op.name.as_ref().ok_or_else(|| Stop::Unjudged("it matches an op of any name".into()))?;
    Signature::of(name)
        .ok_or_else(|| Stop::Unjudged(format!("what '{name}' computes is not known")))
}

fn no_match() -> Stop {
    Stop::Unjudged("it matches no well-typed program".into())
}

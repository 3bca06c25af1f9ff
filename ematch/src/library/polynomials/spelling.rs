//! Turns a normal form into a cheap term, whose loop-invariant parts are subterms.

use ematch_runtime::arith::Scalar;
use smallvec::SmallVec;

use super::cost::{Cost, MULTIPLICATION, OP, scaling_cost};
use super::decompose::Decomposer;
use super::form::{Form, Monomial, atoms_of, entry_mask, subset};
use super::formulas::{Formula, Formulas, Truth};
use crate::{Id, Int, Term, Type};

/// The search for a short sum of bitwise functions pays only with more ops than this for each atom.
const WORTH_SEARCHING: usize = 2;

/// A step of a [`Spelling`], which names earlier ones by their numbers.
enum Step {
    Atom(Id),
    Constant(Int),
    Op(&'static str, [usize; 2]),
}

/// A step and its cost.
#[derive(Clone, Copy)]
struct Value {
    step: usize,
    cost: Cost,
}

/// A value, and whether it is subtracted.
type Signed = (bool, Value);
type Summands = SmallVec<[Signed; 8]>;

/// A way to compute a form. Most are thrown away, so it is lighter than a [`Term`].
pub(super) struct Spelling<'a> {
    /// The last is the result.
    steps: Vec<Step>,
    width: u32,
    depth_of: &'a dyn Fn(Id) -> u8,
}

impl<'a> Spelling<'a> {
    /// A spelling that costs less than `bound`, if one is found. `depth_of` gives the number of loops
    /// that an atom is computed in.
    pub(super) fn cheaper_than(
        form: &Form,
        bound: Cost,
        depth_of: &'a dyn Fn(Id) -> u8,
    ) -> Option<Self> {
        // No spelling but a constant has less than one op.
        if bound.total <= OP && form.as_constant().is_none() {
            return None;
        }
        let conjunctions = form.terms.iter().filter(|it| it.0.is_conjunction);
        let atoms = atoms_of(conjunctions).unwrap_or_default();
        let table = if atoms.is_empty() { None } else { form.table(&atoms) };
        let others =
            || form.terms.iter().filter(|it| table.is_none() || subset(&it.0, &atoms).is_none());
        // Each atom and each other summand needs an op to join it to the rest.
        let summands = atoms.len()
            + others().count()
            + usize::from(atoms.is_empty() && !form.constant.is_zero());
        let products = others().map(|(monomial, _)| {
            let cost = if monomial.is_conjunction { OP } else { MULTIPLICATION };
            cost * (monomial.atoms.len() as u32 - 1)
        });
        let scaling = others().map(|it| scaling_cost(&it.1.abs())).max().unwrap_or(0);
        let least = OP * summands.saturating_sub(1) as u32 + products.sum::<u32>() + scaling;
        // At the same cost, only a part that is computed in an outer loop can be a gain.
        let has_outer_part = || {
            let mut depths = form.terms.iter().flat_map(|it| &*it.0.atoms).map(|&it| depth_of(it));
            bound.depth > 0 && depths.next().is_some_and(|first| depths.any(|it| it != first))
        };
        if least > bound.total || (least == bound.total && !has_outer_part()) {
            return None;
        }
        let mut this =
            Self { steps: Vec::with_capacity(16), width: form.constant.width(), depth_of };
        let mut terms = SmallVec::<[(Int, Value); 8]>::new();
        others().for_each(|it| terms.push(this.monomial(&it.0, &it.1)));
        let mut constant = form.constant.clone();
        if let Some(table) = table {
            let decomposer =
                Decomposer { formulas: Formulas::of(atoms.len()), mask: entry_mask(this.width) };
            let sum = decomposer.decompose(
                table,
                terms.is_empty() && usize::from(bound.own_ops) > WORTH_SEARCHING * atoms.len(),
            );
            let int = |entry: u64| form.constant.with_value(entry.cast_signed());
            constant = -int(sum.base);
            terms.extend(sum.terms.iter().map(|it| (int(it.0), this.function(it.1, &atoms))));
        }
        let result = this.sum(&terms, constant)?;
        this.steps.truncate(result.step + 1);
        result.cost.is_below(bound).then_some(this)
    }

    /// The term, of a type whose constants can be written.
    pub(super) fn term(&self, ty: &Type) -> Option<Term> {
        let mut terms: Vec<Term> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            terms.push(match step {
                Step::Atom(atom) => (*atom).into(),
                Step::Constant(value) => {
                    Term::constant(Scalar::Int(value.clone()).to_attribute(ty)?)
                }
                Step::Op(name, operands) => Term::op(name, operands.map(|it| terms[it].clone())),
            });
        }
        terms.pop()
    }

    fn sum(&mut self, terms: &[(Int, Value)], constant: Int) -> Option<Value> {
        let is_negative = |coefficient: &Int| coefficient.abs() != *coefficient;
        let mut needs_positive = constant.is_zero() && terms.iter().all(|it| is_negative(&it.0));
        let mut summands = Summands::new();
        // Terms with one magnitude share a multiplication.
        for (number, (coefficient, value)) in terms.iter().enumerate() {
            let magnitude = coefficient.abs();
            if magnitude.is_one() {
                summands.push((is_negative(coefficient), *value));
            } else if terms[..number].iter().all(|it| it.0.abs() != magnitude) {
                let members = terms[number..].iter().filter(|it| it.0.abs() == magnitude);
                let (is_negative, sum) =
                    self.signed_sum(members.map(|it| (is_negative(&it.0), it.1)).collect())?;
                let negates = !magnitude.is_power_of_two() && std::mem::take(&mut needs_positive);
                let product = self.scaled(sum, if negates { -magnitude } else { magnitude });
                summands.push((is_negative != negates, product));
            }
        }
        if !constant.is_zero() || summands.iter().all(|it| it.0) {
            // It comes after the outermost summands, so that sums which differ in it share the rest.
            let depth = summands.iter().map(|it| it.1.cost.depth).min().unwrap_or(0);
            summands.push((false, self.push(Step::Constant(constant), Cost::of_value(depth))));
        }
        Some(self.signed_sum(summands)?.1)
    }

    /// Adds the values of outer loops first. The sum is subtracted only if all of them are.
    fn signed_sum(&mut self, mut summands: Summands) -> Option<Signed> {
        summands.sort_by_key(|it| it.1.cost.depth);
        summands.into_iter().reduce(|(is_negative, sum), next| match (is_negative, next.0) {
            (false, true) => (false, self.op("arith.subi", [sum, next.1], OP)),
            (true, false) => (false, self.op("arith.subi", [next.1, sum], OP)),
            _ => (is_negative, self.op("arith.addi", [sum, next.1], OP)),
        })
    }

    /// A term with the coefficient that is left: one that can join an invariant factor does.
    fn monomial(&mut self, monomial: &Monomial, coefficient: &Int) -> (Int, Value) {
        let (name, cost) = if monomial.is_conjunction {
            ("arith.andi", OP)
        } else {
            ("arith.muli", MULTIPLICATION)
        };
        if let [atom] = *monomial.atoms {
            return (coefficient.clone(), self.atom(atom));
        }
        let mut factors: SmallVec<[Value; 4]> =
            monomial.atoms.iter().map(|&it| self.atom(it)).collect();
        factors.sort_by_key(|it| it.cost.depth);
        let mut coefficient = coefficient.clone();
        if !monomial.is_conjunction
            && factors[0].cost.depth < factors[factors.len() - 1].cost.depth
            && !coefficient.is_one()
        {
            factors[0] = self
                .scaled(factors[0], std::mem::replace(&mut coefficient, Int::new(self.width, 1)));
        }
        (
            coefficient,
            factors[1..].iter().fold(factors[0], |all, &it| self.op(name, [all, it], cost)),
        )
    }

    fn function(&mut self, truth: Truth, atoms: &[Id]) -> Value {
        let (name, a, b) = match Formulas::of(atoms.len()).formula(truth) {
            Formula::Variable(number) => return self.atom(atoms[usize::from(number)]),
            Formula::Not(a) => {
                let operands = [self.function(a, atoms), self.constant(Int::new(self.width, -1))];
                return self.op("arith.xori", operands, OP);
            }
            Formula::And(a, b) => ("arith.andi", a, b),
            Formula::Or(a, b) => ("arith.ori", a, b),
            Formula::Xor(a, b) => ("arith.xori", a, b),
        };
        let operands = [a, b].map(|it| self.function(it, atoms));
        self.op(name, operands, OP)
    }

    fn scaled(&mut self, value: Value, factor: Int) -> Value {
        let (cost, factor) = (scaling_cost(&factor), self.constant(factor));
        self.op("arith.muli", [value, factor], cost)
    }

    fn atom(&mut self, atom: Id) -> Value {
        self.push(Step::Atom(atom), Cost::of_value((self.depth_of)(atom)))
    }

    fn constant(&mut self, value: Int) -> Value {
        self.push(Step::Constant(value), Cost::default())
    }

    fn op(&mut self, name: &'static str, [a, b]: [Value; 2], cost: u32) -> Value {
        self.push(Step::Op(name, [a.step, b.step]), a.cost.join(b.cost, cost))
    }

    fn push(&mut self, step: Step, cost: Cost) -> Value {
        self.steps.push(step);
        Value { step: self.steps.len() - 1, cost }
    }
}

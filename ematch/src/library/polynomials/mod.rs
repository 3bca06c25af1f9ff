//! A normal form for sums, products and bitwise functions, in the place of associativity and
//! distributivity, which as rules would make exponentially many terms.

mod cost;
mod decompose;
mod form;
mod formulas;
mod spelling;

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::Arc;

use ematch_runtime::arith::{Scalar, ScalarType};

use super::guards::Amount;
use crate::analysis::stateful::Analyzer;
use crate::analysis::{Class, Classes, Node};
use crate::{Id, Int, Term, Type};
use cost::{Cost, MULTIPLICATION, OP, scaling_cost};
use form::Form;
use spelling::Spelling;

/// Keeps each integer as a sum of products and bitwise functions, with constant coefficients.
///
/// Classes with one form are united, and a class gets the cheapest spelling of its form that is
/// found, if that is cheaper than the ops that it came from, or leaves fewer of them
/// in a loop. A form has at most 15 terms, and a product or a bitwise function at most four values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Polynomials;

/// What [`Polynomials`] knows about a class.
#[derive(Clone, Debug)]
pub struct Polynomial {
    /// The least id that the class has had, which names it as an atom of other forms.
    atom: Id,
    /// `None` unless the class is a function of others that a form can state.
    form: Option<Arc<Form>>,
    /// The cost of the ops from which the form was first found.
    cost: Cost,
}

impl PartialEq for Polynomial {
    fn eq(&self, other: &Self) -> bool {
        self.atom == other.atom && self.form == other.form
    }
}

impl Analyzer for Polynomials {
    type Fact = Polynomial;

    const IS_SYMMETRIC: bool = true;

    const REPLACED_RULES: &'static str = "
        absorb_not absorb_pair add_consts add_own_not and_plus_or and_plus_xor const_sub_diff
        const_sub_sum deep_diff_add deep_diff_sub deep_sum_sub diff_sub_first diff_with_const
        diffs_from_one diffs_of_one double far_consts half_adder mul_consts mul_negs multiple_add
        multiple_sub neg_mul_const neg_multiple not_add_const not_mixed not_of_diff not_of_sum
        not_sub_not offsets or_less_and or_less_xor or_with_xor scaled_offset shl_as_mul
        sub_consts sub_multiple sub_own_sum sum_add_diff sum_less_and sum_less_or sum_sub_diff
        sum_sub_sum telescope xor_deep xor_from_nand xor_from_nots xor_shared xor_with_xor";

    fn unknown(&self, class: Id, _: &Type) -> Polynomial {
        Polynomial { atom: class, form: None, cost: Cost::default() }
    }

    fn make(&self, node: &Node<'_, Polynomial>) -> Polynomial {
        let opaque = self.unknown(node.class(), node.ty());
        let Some(ScalarType::Int(width)) = ScalarType::of(node.ty()) else { return opaque };
        let found = match node.operands() {
            [] if node.name() == "arith.constant" => {
                node.payload("value").map(|it| (Arc::new(Form::constant(it)), Cost::default()))
            }
            [a, b] => Operator::of(node).and_then(|it| it.apply([a, b], width, node.graph())),
            _ => return opaque,
        };
        match found.filter(|it| it.0.constant.width() == width) {
            Some((form, cost)) => Polynomial { form: Some(form), cost, ..opaque },
            None => opaque,
        }
    }

    fn merge(&self, a: &Polynomial, b: &Polynomial) -> Polynomial {
        let order = match (&a.form, &b.form) {
            (Some(a), Some(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
            (Some(a), Some(b)) => a.compare(b),
            (a, b) => a.is_none().cmp(&b.is_none()),
        };
        Polynomial {
            atom: a.atom.min(b.atom),
            ..if order == Ordering::Greater { b } else { a }.clone()
        }
    }

    fn modify(&self, fact: &Polynomial, class: &mut Class<'_>) {
        let Some(form) = fact.form.as_ref().filter(|_| fact.cost.total > 0) else { return };
        if let Some(atom) = form.as_atom() {
            return class.add_term(atom);
        }
        let graph = class.graph();
        let (usage, depth_of) = (graph.usage(fact.atom), |atom| graph.usage(atom).loop_depth);
        // The spelling of a whole sum needs none of its partial sums.
        let is_partial = usage.uses == 1
            && usage.is_only_summed
            && form.has_room()
            && form.as_constant().is_none();
        let spelling =
            if is_partial { None } else { Spelling::cheaper_than(form, fact.cost, &depth_of) };
        if let Some(term) = spelling.and_then(|it| it.term(class.ty())) {
            class.add_term(term);
        }
        if form.as_constant().is_none() {
            offset_from_another(form, fact.cost, class)
                .into_iter()
                .for_each(|it| class.add_term(it));
            class.unite_by_key(Arc::clone(form));
        }
    }
}

/// A form as its constant plus a class that has the rest of it, if there is one.
fn offset_from_another(form: &Form, cost: Cost, class: &Class<'_>) -> Option<Term> {
    if form.constant.is_zero() || cost.total <= OP {
        return None;
    }
    let base = class.find_by_key(Arc::new(form.variable_part()))?;
    let offset = Scalar::Int(form.constant.clone()).to_attribute(class.ty())?;
    Some(Term::op("arith.addi", [base.into(), Term::constant(offset)]))
}

/// An op that takes two forms to a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    /// Adds this multiple of the second operand.
    Add(i8),
    Multiply,
    /// Shifts left by this constant.
    Shift(u32),
    Xor,
    And,
    Or,
}

impl Operator {
    fn of(node: &Node<'_, Polynomial>) -> Option<Self> {
        Some(match node.name() {
            "arith.addi" => Self::Add(1),
            "arith.subi" => Self::Add(-1),
            "arith.muli" => Self::Multiply,
            "arith.shli" => {
                let amount = node.operands()[1].form.as_ref()?.as_constant()?;
                Self::Shift(Amount::at_type(amount, node.ty())?.bits)
            }
            "arith.xori" => Self::Xor,
            "arith.andi" => Self::And,
            "arith.ori" => Self::Or,
            _ => return None,
        })
    }

    /// The form and the cost of the result. An operand is an atom if its form does not serve.
    fn apply<'a>(
        self,
        [a, b]: [&'a Polynomial; 2],
        width: u32,
        graph: Classes<'_>,
    ) -> Option<(Arc<Form>, Cost)> {
        let operand = |fact: &'a Polynomial, expands: bool| {
            let usage = graph.usage(fact.atom);
            match fact.form.as_deref().filter(|it| expands && it.constant.width() == width) {
                Some(form) if usage.uses > 1 => (Some(form), fact.cost.shared(usage.uses)),
                Some(form) => (Some(form), fact.cost),
                None => (None, Cost::of_value(usage.loop_depth)),
            }
        };
        let atoms = [a.atom, b.atom];
        for expands in [[true, true], [true, false], [false, true], [false, false]] {
            if (expands[0] && a.form.is_none()) || (expands[1] && b.form.is_none()) {
                continue;
            }
            let ((a, a_cost), (b, b_cost)) = (operand(a, expands[0]), operand(b, expands[1]));
            let (mut a_atom, mut b_atom) = (None, None);
            let a = a.unwrap_or_else(|| a_atom.insert(Form::atom(atoms[0], width)));
            let b = b.unwrap_or_else(|| b_atom.insert(Form::atom(atoms[1], width)));
            if let Some((form, cost)) = self.apply_to_forms(a, b) {
                return Some((form, a_cost.join(b_cost, cost)));
            }
        }
        None
    }

    fn apply_to_forms(self, a: &Form, b: &Form) -> Option<(Arc<Form>, u32)> {
        let int = |value: i8| a.constant.with_value(value);
        let is_all_ones = |form: &Form| form.as_constant().is_some_and(Int::is_all_ones);
        let form = match self {
            Self::Add(sign) => a.add_scaled(b, &int(sign)),
            Self::Multiply => {
                let factor = a.as_constant().or(b.as_constant());
                return Some((
                    a.multiply(b)?.into(),
                    factor.map_or(MULTIPLICATION, scaling_cost).max(OP),
                ));
            }
            Self::Shift(amount) => a.scaled(&int(1).shl(amount)),
            Self::Xor if is_all_ones(b) => b.add_scaled(a, &int(-1)),
            Self::Xor if is_all_ones(a) => a.add_scaled(b, &int(-1)),
            Self::Xor => a.combine_bits(b, BitXor::bitxor),
            Self::And => a.combine_bits(b, BitAnd::bitand),
            Self::Or => a.combine_bits(b, BitOr::bitor),
        };
        Some((form?.into(), OP))
    }
}

//! The integer ops of `arith` and `math` as formulas, and when two values agree.
//!
//! This restates `arith` and `judge` for a solver. A test compares the two on every small input, and
//! each counter-example is run before it is shown.

use crate::arith::trace::Trace;
use crate::arith::{Flags, Formula, Int, IntPredicate, Overflow, ScalarType, is_index};
use crate::check::judge::Criteria;
use crate::check::terms::{TermOp, Terms};
use crate::ir::{Dictionary, Name, Type};

/// One value of a program, on any input.
#[derive(Clone)]
pub(super) struct Encoded {
    /// The value in the total model, which is the true one unless it is poison or traps.
    pub(super) model: Formula,
    /// It counts only where there is no trap.
    poison: Formula,
    trap: Formula,
}

impl Encoded {
    fn defined(model: Formula) -> Self {
        Self { model, poison: false.into(), trap: false.into() }
    }

    fn poison_if(self, condition: Formula) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    fn is_defined(&self) -> Formula {
        !(self.poison.clone() | self.trap.clone())
    }

    /// Whether an e-graph may use each of the two in the place of the other.
    pub(super) fn agrees_with(&self, other: &Self, criteria: Criteria) -> Formula {
        let may_differ = if criteria.total_model { false.into() } else { !self.is_defined() };
        self.trap.equals(&other.trap)
            & (self.trap.clone() | self.poison.equals(&other.poison))
            & (may_differ | self.model.equals(&other.model))
    }
}

/// The name of the unknown for a variable of a rule.
pub(super) fn variable_name(value: usize) -> Name {
    format!("x{value}").into()
}

/// Each value of a well-typed program, unless it has a float or an op with no formula.
pub(super) fn encode(terms: &Terms<'_>, trace: &Trace, index_width: u32) -> Option<Vec<Encoded>> {
    let width_of = |ty: &Type| match ScalarType::of(ty)? {
        ScalarType::Int(width) => Some(if is_index(ty) { index_width } else { width }),
        ScalarType::Float(_) => None,
    };
    let mut values: Vec<Encoded> = Vec::new();
    while let Some((ty, node)) = terms.values.get(values.len()) {
        let width = width_of(ty)?;
        match node.map(|node| &terms.nodes[node]) {
            None => {
                values.push(Encoded::defined(Formula::unknown(variable_name(values.len()), width)));
            }
            Some(TermOp { operands, attributes, .. }) if operands.is_empty() => {
                let constant = trace.constant(attributes.get("value")?)?;
                values.push(Encoded::defined(constant.resize(width, true)));
            }
            Some(op) => {
                let (name, properties) = terms.arithmetic(op)?;
                let operands: Vec<Encoded> =
                    op.operands.iter().map(|&it| values[it].clone()).collect();
                values.extend(apply(name, &properties, &operands, width)?);
            }
        }
    }
    Some(values)
}

/// The results of an op, with the poison and the traps of its operands.
fn apply(
    name: &str,
    properties: &Dictionary,
    operands: &[Encoded],
    width: u32,
) -> Option<Vec<Encoded>> {
    let any = |part: fn(&Encoded) -> Formula| operands.iter().map(part).reduce(|a, b| a | b);
    let (poison, mut trap) = (any(|it| it.poison.clone())?, any(|it| it.trap.clone())?);
    if let ("arith.select", [condition, yes, no]) = (name, operands) {
        let holds = condition.model.bit(0);
        let poison = condition.poison.clone() | holds.choose(&yes.poison, &no.poison);
        return Some(vec![Encoded { model: holds.choose(&yes.model, &no.model), poison, trap }]);
    }
    let models: Vec<Formula> = operands.iter().map(|it| it.model.clone()).collect();
    let results = on_defined(name, properties, &models, width)?;
    // A divisor that is poison may be zero.
    if let (Some(_), [_, divisor]) = (division(name), operands) {
        trap = trap | divisor.poison.clone() | divisor.model.is_zero();
    }
    let with_operands = |own: Encoded| Encoded {
        trap: trap.clone() | (!poison.clone() & own.trap),
        poison: poison.clone() | own.poison,
        model: own.model,
    };
    Some(results.into_iter().map(with_operands).collect())
}

/// The results of an op on operands that are defined. `width` is that of the first result.
fn on_defined(
    name: &str,
    properties: &Dictionary,
    operands: &[Formula],
    width: u32,
) -> Option<Vec<Encoded>> {
    let flags = Flags::from_properties(properties)?;
    let wide_product = |a: &Formula, b: &Formula, signed| {
        let product = a.resize(2 * width, signed).binary("bvmul", &b.resize(2 * width, signed));
        vec![a.binary("bvmul", b), product.extract(width, width)]
    };
    let models = match (name, operands) {
        ("arith.addui_extended", [a, b]) => {
            let sum = a.binary("bvadd", b);
            vec![sum.clone(), sum.test("bvult", a).to_bit()]
        }
        ("arith.mulsi_extended", [a, b]) => wide_product(a, b, true),
        ("arith.mului_extended", [a, b]) => wide_product(a, b, false),
        ("arith.cmpi", [a, b]) => {
            vec![
                compare(IntPredicate::from_attribute(properties.get("predicate")?)?, a, b).to_bit(),
            ]
        }
        (_, [a]) => return Some(vec![unary(name, flags, a, width)?]),
        (_, [a, b]) => return Some(vec![binary(name, flags, a, b)?]),
        _ => return None,
    };
    Some(models.into_iter().map(Encoded::defined).collect())
}

fn unary(name: &str, flags: Flags, a: &Formula, width: u32) -> Option<Encoded> {
    // `bit_of` gives the bit that ends a run of so many zeros.
    let count_zeros = |bit_of: &dyn Fn(u32) -> u32| {
        (0..width).rev().fold(a.number(width), |rest, count| {
            a.bit(bit_of(count)).choose(&a.number(count), &rest)
        })
    };
    Some(Encoded::defined(match name {
        "arith.trunci" => {
            let low = a.resize(width, false);
            let lossy = wraps(flags.overflow, |signed| !low.resize(a.width(), signed).equals(a));
            return Some(Encoded::defined(low).poison_if(lossy));
        }
        "arith.extsi" | "arith.index_cast" => a.resize(width, true),
        "arith.extui" | "arith.index_castui" | "arith.bitcast" => a.resize(width, false),
        "math.absi" => magnitude(a),
        "math.ctlz" => count_zeros(&|count| width - 1 - count),
        "math.cttz" => count_zeros(&|count| count),
        "math.ctpop" => a.count_ones(),
        _ => return None,
    }))
}

fn binary(name: &str, flags: Flags, a: &Formula, b: &Formula) -> Option<Encoded> {
    let plain = |function| Encoded::defined(a.binary(function, b));
    // `wide` has room for the exact result.
    let wrapping = |function, wide: u32| {
        let value = plain(function);
        let wrapped = wraps(flags.overflow, |signed| {
            let exact = a.resize(wide, signed).binary(function, &b.resize(wide, signed));
            !exact.equals(&value.model.resize(wide, signed))
        });
        value.poison_if(wrapped)
    };
    let shift = |function| plain(function).poison_if(b.test("bvuge", &b.number(b.width())));
    let loses_bits = |function, back| !a.binary(function, b).binary(back, b).equals(a);
    let shift_right = |function| {
        shift(function).poison_if(Formula::from(flags.exact) & loses_bits(function, "bvshl"))
    };
    let choose = |predicate| Encoded::defined(compare(predicate, a, b).choose(a, b));
    Some(match name {
        "arith.addi" => wrapping("bvadd", a.width() + 1),
        "arith.subi" => wrapping("bvsub", a.width() + 1),
        "arith.muli" => Encoded { model: product(a, b), ..wrapping("bvmul", 2 * a.width()) },
        "arith.andi" => plain("bvand"),
        "arith.ori" => plain("bvor"),
        "arith.xori" => plain("bvxor"),
        "arith.shli" => shift("bvshl").poison_if(wraps(flags.overflow, |signed| {
            loses_bits("bvshl", if signed { "bvashr" } else { "bvlshr" })
        })),
        "arith.shrsi" => shift_right("bvashr"),
        "arith.shrui" => shift_right("bvlshr"),
        "arith.minsi" => choose(IntPredicate::Slt),
        "arith.minui" => choose(IntPredicate::Ult),
        "arith.maxsi" => choose(IntPredicate::Sgt),
        "arith.maxui" => choose(IntPredicate::Ugt),
        "math.ipowi" => power(a, b),
        _ => divide(division(name)?, flags.exact, a, b),
    })
}

/// Whether an op wraps in a way that its flags rule out. `wraps_as` takes whether it is signed.
fn wraps(flags: Overflow, wraps_as: impl Fn(bool) -> Formula) -> Formula {
    let ruled_out = [(flags.nsw, true), (flags.nuw, false)].into_iter().filter(|it| it.0);
    ruled_out.fold(false.into(), |any, (_, signed)| any | wraps_as(signed))
}

pub(super) fn compare(predicate: IntPredicate, a: &Formula, b: &Formula) -> Formula {
    // In the order of `IntPredicate`.
    const FUNCTIONS: [&str; 10] =
        ["=", "distinct", "bvslt", "bvsle", "bvsgt", "bvsge", "bvult", "bvule", "bvugt", "bvuge"];
    a.test(FUNCTIONS[predicate as usize], b)
}

fn magnitude(a: &Formula) -> Formula {
    a.is_negative().choose(&a.unary("bvneg"), a)
}

/// A product with a choice is a choice of products. A solver cannot compare wide products bit by bit,
/// so it must see that they are the same term.
fn product(a: &Formula, b: &Formula) -> Formula {
    a.map_choices(|a| b.map_choices(|b| a.binary("bvmul", b)))
}

/// The remainder of `a` by `b`, written so that it shows two things which a solver cannot find in the
/// circuit of a wide division: it is smaller than a divisor other than zero, and it is `a` if that is.
fn with_bounds(remainder: &Formula, a: &Formula, b: &Formula, signed: bool) -> Formula {
    let size = |it: &Formula| if signed { magnitude(it) } else { it.clone() };
    let is_small = |it| size(it).test("bvult", &size(b));
    (b.is_zero() | is_small(a)).choose(a, &is_small(remainder).choose(remainder, &b.number(0)))
}

enum DivisionPart {
    Truncated,
    Ceiling,
    Floor,
    Remainder,
}

/// Whether a division is signed, and which part of it an op gives.
fn division(name: &str) -> Option<(bool, DivisionPart)> {
    let part = match name {
        "arith.divsi" | "arith.divui" => DivisionPart::Truncated,
        "arith.ceildivsi" | "arith.ceildivui" => DivisionPart::Ceiling,
        "arith.floordivsi" => DivisionPart::Floor,
        "arith.remsi" | "arith.remui" => DivisionPart::Remainder,
        _ => return None,
    };
    Some((name.ends_with("si"), part))
}

fn divide((signed, part): (bool, DivisionPart), exact: bool, a: &Formula, b: &Formula) -> Encoded {
    let (div, rem) = if signed { ("bvsdiv", "bvsrem") } else { ("bvudiv", "bvurem") };
    // In SMT-LIB too, the remainder of a division by zero is the dividend.
    let (quotient, remainder) = (b.is_zero().choose(b, &a.binary(div, b)), a.binary(rem, b));
    let overflows = a.equals(&Int::signed_min(a.width()).into()) & b.equals(&b.number(-1));
    let trap = b.is_zero() | (Formula::from(signed) & overflows);
    let inexact = !b.is_zero() & !remainder.is_zero();
    let negative = Formula::from(signed) & !a.is_negative().equals(&b.is_negative());
    let step = |is_due: Formula, by: i32| {
        (inexact.clone() & is_due).choose(&quotient.binary("bvadd", &a.number(by)), &quotient)
    };
    let model = match part {
        DivisionPart::Truncated => quotient.clone(),
        DivisionPart::Ceiling => step(!negative, 1),
        DivisionPart::Floor => step(negative, -1),
        DivisionPart::Remainder => with_bounds(&remainder, a, b, signed),
    };
    Encoded { model, poison: Formula::from(exact) & inexact, trap }
}

fn power(base: &Formula, exponent: &Formula) -> Encoded {
    let count = magnitude(exponent);
    let power = (0..count.width()).rev().fold(base.number(1), |power, bit| {
        let square = power.binary("bvmul", &power);
        count.bit(bit).choose(&square.binary("bvmul", base), &square)
    });
    let vanishes = exponent.is_negative() & !magnitude(base).equals(&base.number(1));
    let trap = exponent.is_negative() & base.is_zero();
    Encoded { trap, ..Encoded::defined(vanishes.choose(&base.number(0), &power)) }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::arith::{Assignment, Operation, Scalar, Status, Unknowns};
    use crate::check::prove::solver::{Answer, Solver};
    use crate::ir::Attribute;

    /// Whether the formula of an op gives what `arith` does on these numbers.
    fn is_right(name: &str, properties: &Dictionary, operands: &[Int], width: u32) -> Formula {
        let scalars: Vec<Scalar> = operands.iter().cloned().map(Scalar::from).collect();
        let operation = Operation::decode(name, properties).unwrap();
        let expected = operation.apply(&scalars, ScalarType::Int(width)).unwrap();
        let operands: Vec<_> =
            operands.iter().map(|it| Encoded::defined(it.clone().into())).collect();
        let found = apply(name, properties, &operands, width).unwrap();
        assert_eq!(found.len(), expected.values.len());
        let criteria = Criteria {
            index_width: 64,
            total_model: true,
            flags_named: true,
            drops_fast_math: false,
        };
        let agrees = |(found, value): (&Encoded, &Scalar)| {
            let [poison, trap] =
                [Status::Poison, Status::Trap].map(|it| (expected.status == it).into());
            let model = value.as_int().unwrap().clone().into();
            found.agrees_with(&Encoded { model, poison, trap }, criteria)
        };
        Formula::all(&found.iter().zip(&expected.values).map(agrees).collect::<Vec<_>>())
    }

    #[test]
    #[ignore = "needs z3"]
    fn each_op_is_encoded_as_arith_computes_it() {
        let overflow = |it| ("overflowFlags", Attribute::dialect(&format!("arith.overflow<{it}>")));
        let flags =
            [overflow("none"), overflow("nsw"), overflow("nuw"), ("isExact", Attribute::unit())];
        let predicates = IntPredicate::ALL.map(|it| ("predicate", it.0.to_attribute()));
        let binary = "addi subi muli andi ori xori shli shrsi shrui minsi minui maxsi maxui divsi divui \
            ceildivsi ceildivui floordivsi remsi remui addui_extended mulsi_extended mului_extended";
        let mut solver = Solver::start("z3", Duration::from_secs(600)).unwrap();
        for width in [1, 3] {
            let mut check = |name: &str, properties: &[(&str, Attribute)], count: u32, result| {
                let operands = |bits: u32| {
                    (0..count).map(move |it| Int::new(width, (bits >> (it * width)).into()))
                };
                for property in properties {
                    let properties = Dictionary::from_iter([property.clone()]);
                    let cases = (0..1 << (count * width)).map(|bits| {
                        is_right(name, &properties, &Vec::from_iter(operands(bits)), result)
                    });
                    let differs = !Formula::all(&cases.collect::<Vec<_>>());
                    let text = differs.to_text(&Assignment::default(), &mut Unknowns::default());
                    let answer = solver.ask(&Unknowns::default(), &[&text]).unwrap();
                    assert!(
                        matches!(answer, Answer::Impossible),
                        "{name} {property:?} at i{width}"
                    );
                }
            };
            binary
                .split_whitespace()
                .for_each(|op| check(&format!("arith.{op}"), &flags, 2, width));
            check("arith.cmpi", &predicates, 2, 1);
            check("math.ipowi", &flags[..1], 2, width);
            check("arith.trunci", &flags, 1, width.min(2));
            for op in ["extsi", "extui", "index_cast", "index_castui"] {
                check(&format!("arith.{op}"), &flags[..1], 1, 5);
            }
            for op in ["math.absi", "math.ctlz", "math.cttz", "math.ctpop", "arith.bitcast"] {
                check(op, &flags[..1], 1, width);
            }
        }
    }
}

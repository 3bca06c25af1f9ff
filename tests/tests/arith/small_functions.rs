//! Random functions of narrow integers, run on every input before and after the whole library.

use std::collections::HashMap;
use std::fmt::Write;

use ematch::Module;
use ematch_runtime::arith::{Int, Operation, Scalar, ScalarType, Status};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const ARITHMETIC: [&str; 16] = [
    "addi", "addi", "subi", "muli", "andi", "andi", "ori", "xori", "shli", "shrui", "shrsi",
    "minui", "maxsi", "divui", "divsi", "remui",
];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const WIDTHS: [u32; 3] = [1, 3, 5];

struct Writer {
    rng: SmallRng,
    text: String,
    /// The name and the width of each value.
    values: Vec<(String, u32)>,
}

impl Writer {
    fn define(&mut self, op: &str, width: u32) -> String {
        let name = format!("%v{}", self.text.lines().count());
        writeln!(self.text, "{name} = arith.{op}").unwrap();
        if !op.starts_with("constant") {
            self.values.push((name.clone(), width));
        }
        name
    }

    fn operand(&mut self, width: u32) -> String {
        let names: Vec<_> = self.values.iter().filter(|it| it.1 == width).collect();
        match names.choose(&mut self.rng).map(|it| it.0.clone()) {
            Some(name) if self.rng.random_bool(0.6) => name,
            _ => {
                let value = self.rng.random_range(0..1 << width) >> self.rng.random_range(0..2);
                self.define(&format!("constant {value} : i{width}"), width)
            }
        }
    }

    /// Adds an op on one of the latest values.
    fn add_op(&mut self) {
        let (a, width) = self.values[self.values.len() - self.rng.random_range(1..=2)].clone();
        let (b, other) = (self.operand(width), *WIDTHS.choose(&mut self.rng).unwrap());
        let overflow = *["", "", "overflow<nsw>", "overflow<nuw>"].choose(&mut self.rng).unwrap();
        let (op, result) = match self.rng.random_range(0..10) {
            0 | 1 => (
                format!("cmpi {}, {a}, {b} : i{width}", PREDICATES.choose(&mut self.rng).unwrap()),
                1,
            ),
            2 => (format!("select {}, {a}, {b} : i{width}", self.operand(1)), width),
            3 if other < width => (format!("trunci {a} {overflow} : i{width} to i{other}"), other),
            3 | 4 if other > width => {
                let name = ["extui", "extsi"].choose(&mut self.rng).unwrap();
                (format!("{name} {a} : i{width} to i{other}"), other)
            }
            _ => {
                let name = *ARITHMETIC.choose(&mut self.rng).unwrap();
                let flags = match name {
                    "addi" | "subi" | "muli" | "shli" => overflow,
                    "shrui" | "shrsi" | "divui" | "divsi" if !overflow.is_empty() => "exact",
                    _ => "",
                };
                (format!("{name} {a}, {b} {flags} : i{width}"), width)
            }
        };
        self.define(&op, result);
    }
}

fn function(seed: u64) -> String {
    let values = vec![("%x".into(), 3), ("%y".into(), 3)];
    let mut writer = Writer { rng: SmallRng::seed_from_u64(seed), text: String::new(), values };
    (0..3 + seed % 6).for_each(|_| writer.add_op());
    let (result, width) = writer.values.pop().unwrap();
    format!(
        "func.func @f(%x: i3, %y: i3) -> i{width} {{\n{}return {result} : i{width}\n}}",
        writer.text
    )
}

/// `None` is poison.
type Value = Option<Scalar>;

/// The result of the only function, unless it traps.
fn run(module: &Module, arguments: [Value; 2]) -> Option<Value> {
    let body = module.body(module.children(module.root()).next().unwrap()).unwrap();
    let mut values: HashMap<_, _> = module.arguments(body).iter().copied().zip(arguments).collect();
    for op in module.ops(body).map(|it| &module[it]) {
        let operands: Vec<Value> = op.operands.iter().map(|it| values[it].clone()).collect();
        let &[result] = op.results() else { return Some(operands[0].clone()) };
        let value = match (Operation::decode(&op.name, &op.properties), &operands[..]) {
            (None, _) => Some(Scalar::from_attribute(op.attribute("value").unwrap()).unwrap()),
            (Some(_), [Some(Scalar::Int(condition)), yes, no]) => {
                if condition.is_one() { yes } else { no }.clone()
            }
            (Some(operation), _) => match operands.iter().cloned().collect::<Option<Vec<_>>>() {
                Some(operands) => {
                    let ty = ScalarType::of(module.type_of(result)).unwrap();
                    let outcome = operation.apply(&operands, ty).unwrap();
                    (outcome.status != Status::Trap).then_some(())?;
                    (outcome.status == Status::Defined).then(|| outcome.values[0].clone())
                }
                None if operation.may_trap() => {
                    let divisor = operands[1].as_ref()?.as_int()?;
                    (!(divisor.is_zero() || (op.name == "arith.divsi" && divisor.is_all_ones())))
                        .then_some(None)?
                }
                None => None,
            },
        };
        values.insert(result, value);
    }
    unreachable!("the function returns")
}

/// Set `EMATCH_CASES` for a longer search.
#[test]
fn each_gives_what_it_gave_wherever_that_was_defined() {
    let cases = std::env::var("EMATCH_CASES").map_or(600, |it| it.parse().unwrap());
    let inputs: Vec<Value> = (0..8).map(|it| Some(Int::new(3, it).into())).chain([None]).collect();
    let (optimizer, mut improved) = (ematch::library::optimizer(), 0);
    for text in (0..cases).map(function) {
        let (before, mut after) = (Module::parse(&text).unwrap(), Module::parse(&text).unwrap());
        let outcome = optimizer.run(&mut after).unwrap_or_else(|error| panic!("{error}\n{text}"));
        improved += outcome.improved_functions() as u64;
        for arguments in inputs.iter().flat_map(|x| inputs.iter().map(|y| [x.clone(), y.clone()])) {
            let [old, new] = [&before, &after].map(|it| run(it, arguments.clone()));
            let is_right = match &old {
                None => true,
                Some(None) => new.is_some(),
                Some(Some(_)) => new == old,
            };
            assert!(is_right, "{arguments:?} gave {old:?}, and then {new:?}:\n{text}\n{after}");
        }
    }
    assert!(improved > cases / 2, "only {improved} functions changed");
}

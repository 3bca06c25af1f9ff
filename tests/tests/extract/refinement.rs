//! Random programs with poison, traps and early exits must do after optimisation all that they did
//! before. The costs are random too, so that extraction is drawn to members that nobody would want.

use std::collections::HashMap;
use std::fmt::Write;

use ematch::library::Library;
use ematch::{Costs, Dialects, Int, Module, Optimizer};
use ematch_runtime::arith::{Operation, Scalar, ScalarType, Status};
use ematch_runtime::ir::Source;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const WIDTH: u32 = 3;
const BINARY: [&str; 15] = [
    "addi", "subi", "muli", "andi", "ori", "xori", "addi", "subi", "xori", "shli", "shrui",
    "divui", "remui", "divsi", "minui",
];

ematch::patterns! {
    /// True of defined values, and careless of poison and traps.
    struct Careless;

    add_assoc: arith.addi(arith.addi(a, b), c) <=> arith.addi(a, arith.addi(b, c));
    any_flags: arith.addi(a, b) { .. } => arith.addi(b, a);
    select_as_mask: arith.select(c, a, 0) -> t => arith.andi(arith.extsi(c) -> t, a);
    remainder: arith.subi(x, arith.muli(arith.divui(x, y), y)) => arith.remui(x, y);
}

/// A function of three arguments that shows values to `test.print` and may stop at `test.exit_if`.
struct Writer {
    random: SmallRng,
    text: String,
    values: Vec<String>,
}

impl Writer {
    fn program(seed: u64) -> String {
        let values = ["%a", "%b", "%c"].map(String::from).into();
        let mut writer =
            Self { random: SmallRng::seed_from_u64(seed), text: String::new(), values };
        (0..7).for_each(|_| writer.statement());
        writer.values.clone().iter().rev().step_by(3).take(2).for_each(|it| writer.print(it));
        format!("func.func @f(%a: i3, %b: i3, %c: i3) {{\n{}return\n}}", writer.text)
    }

    fn statement(&mut self) {
        let [x, y, z] = [(); 3].map(|()| self.operand());
        let op = *BINARY.choose(&mut self.random).unwrap();
        let value = match self.random.random_range(0..10) {
            0 => {
                let condition = self.compare(&x, &y);
                return writeln!(self.text, "\"test.exit_if\"({condition}) : (i1) -> ()").unwrap();
            }
            1 | 2 => {
                let condition = self.compare(&x, &z);
                let other = self.operand();
                let inner = self.define(format!("arith.select {condition}, {y}, {other} : i3"));
                self.define(format!("arith.select {condition}, {inner}, {z} : i3"))
            }
            3 => self.define(format!("\"test.first\"({x}, {y}) : (i3, i3) -> i3")),
            // Two equal terms, of which one has an operand more.
            4 | 5 => {
                let (left, right) = (self.binary("addi", &x, &y), self.binary("addi", &x, &z));
                let wide = self.binary("subi", &left, &right);
                self.print(&wide);
                self.binary("subi", &y, &z)
            }
            6 => {
                let quotient = self.binary("divui", &x, &y);
                let product = self.binary("muli", &quotient, &y);
                self.binary("subi", &x, &product)
            }
            _ => self.binary(op, &x, &y),
        };
        if self.random.random_bool(0.5) {
            self.print(&value);
        }
    }

    fn operand(&mut self) -> String {
        if self.random.random_bool(0.2) {
            let number = self.random.random_range(-1..=2);
            return self.define(format!("arith.constant {number} : i3"));
        }
        self.values.choose(&mut self.random).unwrap().clone()
    }

    fn binary(&mut self, op: &str, left: &str, right: &str) -> String {
        let has_flags =
            ["addi", "subi", "muli", "shli"].contains(&op) && self.random.random_bool(0.2);
        let flag =
            ["overflow<nsw>", "overflow<nuw>"].choose(&mut self.random).filter(|_| has_flags);
        self.define(format!("arith.{op} {left}, {right} {} : i3", flag.unwrap_or(&"")))
    }

    fn compare(&mut self, left: &str, right: &str) -> String {
        let predicate = ["eq", "ult", "slt"].choose(&mut self.random).unwrap();
        let name = format!("%p{}", self.text.len());
        writeln!(self.text, "{name} = arith.cmpi {predicate}, {left}, {right} : i3").unwrap();
        name
    }

    fn define(&mut self, op: String) -> String {
        let name = format!("%v{}", self.values.len());
        writeln!(self.text, "{name} = {op}").unwrap();
        self.values.push(name.clone());
        name
    }

    fn print(&mut self, value: &str) {
        writeln!(self.text, "\"test.print\"({value}) : (i3) -> ()").unwrap();
    }
}

/// `None` is poison.
type Value = Option<Scalar>;

/// What a run prints, and whether it then traps.
fn execute(module: &Module, arguments: &[Value]) -> (Vec<Value>, bool) {
    let body = module.body(module.children(module.root()).next().unwrap()).unwrap();
    let mut values: HashMap<_, _> = module.arguments(body).iter().zip(arguments.to_vec()).collect();
    let mut printed = Vec::new();
    for op in module.ops(body).map(|op| &module[op]) {
        let operands: Vec<Value> = op.operands.iter().map(|it| values[it].clone()).collect();
        let is_true = |value: &Scalar| !value.as_int().unwrap().is_zero();
        let value = match (op.name.as_str(), &operands[..]) {
            ("func.return", _) => break,
            ("test.print", [value]) => {
                printed.push(value.clone());
                continue;
            }
            ("test.exit_if", [None]) => return (printed, true),
            ("test.exit_if", [Some(condition)]) if is_true(condition) => break,
            ("test.exit_if", _) => continue,
            ("test.first", [value, _]) => value.clone(),
            ("arith.constant", _) => Scalar::from_attribute(op.attribute("value").unwrap()),
            ("arith.select", [Some(it), yes, no]) => if is_true(it) { yes } else { no }.clone(),
            (name, _) => {
                let operation = Operation::decode(name, &op.properties).unwrap();
                let ty = ScalarType::of(module.type_of(op.results()[0])).unwrap();
                // A poison operand may be anything, and these are the values that trap.
                let worst = [Int::signed_min(WIDTH), Int::new(WIDTH, 0)].map(Scalar::from);
                let filled = operands.iter().enumerate();
                let filled: Vec<_> =
                    filled.map(|(at, it)| it.clone().unwrap_or(worst[at % 2].clone())).collect();
                let is_poison = operands.contains(&None);
                match operation.apply(&filled, ty) {
                    Some(outcome) if outcome.status == Status::Trap => return (printed, true),
                    _ if is_poison => None,
                    outcome => outcome
                        .filter(|it| it.status == Status::Defined)
                        .map(|it| it.values[0].clone()),
                }
            }
        };
        values.insert(&op.results()[0], value);
    }
    (printed, false)
}

/// Arguments on which `new` fails to do what `old` does.
fn counterexample(old: &Module, new: &Module, random: &mut SmallRng) -> Option<[Value; 3]> {
    let mut argument =
        || random.random_bool(0.75).then(|| Int::new(WIDTH, random.random_range(-4..4)).into());
    (0..60).map(|_| [(); 3].map(|()| argument())).find(|arguments| {
        let ((wanted, may_trap), (found, traps)) =
            (execute(old, arguments), execute(new, arguments));
        let ends_well = if may_trap {
            found.len() >= wanted.len()
        } else {
            !traps && found.len() == wanted.len()
        };
        !ends_well
            || wanted.iter().zip(&found).any(|(wanted, found)| wanted.is_some() && wanted != found)
    })
}

fn case(seed: u64) -> (Module, Costs, SmallRng) {
    let mut dialects = Dialects::default();
    dialects.assume_pure("test.first");
    let module = Module::parse_with(Source::new("random.mlir", Writer::program(seed)), &dialects);
    let mut random = SmallRng::seed_from_u64(seed);
    let names = BINARY.iter().chain(&["select", "constant"]).map(|op| format!("arith.{op}"));
    let costs =
        names.fold(Costs::default(), |costs, op| costs.with(&op, random.random_range(0..8)));
    (module.unwrap(), costs, random)
}

/// `EMATCH_SEEDS` sets how many programs are tried.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("EMATCH_SEEDS").map_or(150, |count| count.parse().unwrap())
}

#[test]
fn an_optimised_program_refines_the_original() {
    let rules = (Library, Careless);
    let (mut improved, mut given_up) = (0, 0);
    for seed in seeds() {
        let (old, costs, mut random) = case(seed);
        let mut new = old.clone();
        let optimizer = Optimizer::new(&rules).max_nodes(300).costs(costs.clone());
        let outcome = optimizer.run(&mut new).unwrap_or_else(|error| panic!("{error}\n{old}"));
        new.verify().unwrap();
        assert_eq!(counterexample(&old, &new, &mut random), None, "seed {seed}\n{old}\n{new}");
        assert!(costs.total(&new) <= costs.total(&old), "seed {seed}");
        improved += outcome.improved_functions() as u64;
        given_up += outcome.skipped_functions() as u64;
    }
    assert!(improved * 10 >= seeds().end * 9, "only {improved} programs got cheaper");
    assert_eq!(given_up, 0, "programs were left alone");
}

#[test]
fn selection_without_the_original_does_spread_poison() {
    let rules = (Library, Careless);
    let is_miscompiled = |seed| {
        let (old, costs, mut random) = case(seed);
        let mut new = old.clone();
        ematch_runtime::program::stored::insert_graphs(&mut new);
        Optimizer::new(&rules).max_nodes(300).saturate_in_place(&mut new).unwrap();
        ematch_runtime::program::stored::extraction::select_dag(&mut new, &costs).unwrap();
        crate::run(&mut new, &[crate::EXTRACT]).unwrap();
        counterexample(&old, &new, &mut random).is_some()
    };
    assert!(seeds().any(is_miscompiled));
}

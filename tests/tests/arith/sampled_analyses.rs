//! The analyses that proofs of rules take on trust, on random functions.

use std::collections::HashMap;
use std::fmt::Write;

use ematch::analysis::{Range, Ranges};
use ematch::ir::ValueId;
use ematch::library::Polynomials;
use ematch::{Int, Module, Optimizer};
use ematch_runtime::arith::{Operation, Scalar, ScalarType};
use ematch_runtime::ir::Dictionary;
use ematch_runtime::rules::{AnyAnalysis, Description};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// A function of two arguments, made of some binary ops and constants of one type.
fn random_function(ty: &str, ops: &[&str], rng: &mut SmallRng) -> Module {
    let mut text = format!("func.func @f(%v0: {ty}, %v1: {ty}) -> {ty} {{\n");
    for value in 2..14usize {
        let [a, b] = [(); 2].map(|()| rng.random_range(value.saturating_sub(5)..value));
        let op = match rng.random_range(0..4) {
            0 => format!("constant {}", rng.random_range(-8..8)),
            _ => format!("{} %v{a}, %v{b}", ops.choose(rng).unwrap()),
        };
        writeln!(text, "%v{value} = arith.{op} : {ty}").unwrap();
    }
    Module::parse(&format!("{text}return %v13 : {ty} }}")).unwrap()
}

fn properties(op: ematch::ir::Operation<'_>) -> Dictionary {
    op.attributes().map(|(name, value)| (name, value.clone())).collect()
}

/// Each value of a function in the total model, and its result.
fn evaluate(module: &Module, arguments: &[Int; 2]) -> (HashMap<ValueId, Int>, Int) {
    let width = arguments[0].width();
    let body = module.top().walk().last().unwrap().block().unwrap();
    let mut values: HashMap<_, _> =
        body.arguments().map(|it| it.id()).zip(arguments.clone()).collect();
    for op in body.operations() {
        let operands: Vec<Scalar> =
            op.operands().map(|it| values[&it.id()].clone().into()).collect();
        let value = match op.name() {
            "func.return" => return (values, operands[0].as_int().unwrap().clone()),
            "arith.constant" => Scalar::from_attribute(op.attribute("value").unwrap()).unwrap(),
            name => {
                let operation = Operation::decode(name, &properties(op)).unwrap();
                operation.apply(&operands, ScalarType::Int(width)).unwrap().values.remove(0)
            }
        };
        values.insert(
            op.results().next().unwrap().id(),
            value.as_int().unwrap().resize_signed(width),
        );
    }
    unreachable!("a function ends with a return")
}

fn random_arguments(width: u32, rng: &mut SmallRng) -> [Int; 2] {
    [(); 2].map(|()| Int::from_u128(width, rng.random()).shr_signed(rng.random_range(0..width)))
}

/// The range of each value that an op of a function defines.
fn ranges(module: &Module) -> Vec<(ValueId, Range)> {
    let body = module.top().walk().last().unwrap().block().unwrap();
    let (mut table, mut values) = (AnyAnalysis::of::<Ranges>().table(), Vec::new());
    for argument in body.arguments() {
        table.learn_unknown(values.len(), argument.ty());
        values.push(argument);
    }
    for (op, result) in body.operations().filter_map(|op| Some((op, op.results().next()?))) {
        let number = |operand| values.iter().position(|&it| it == operand).unwrap();
        let operands: Vec<usize> = op.operands().map(number).collect();
        let (properties, attributes) = (&properties(op), &Dictionary::default());
        let description =
            Description { name: op.name(), payload: None, properties, attributes, ty: result.ty() };
        table.learn(values.len(), description, &operands);
        values.push(result);
    }
    let range = |number| *table.get(number).unwrap().downcast_ref().unwrap();
    values.iter().enumerate().map(|(number, value)| (value.id(), range(number))).collect()
}

#[test]
fn ranges_hold_in_the_total_model() {
    let ops = "addi subi muli andi andi ori xori shli shrui shrsi divui divsi remui remsi ceildivui \
               ceildivsi floordivsi minui maxui minsi maxsi";
    let (ops, mut rng) = (Vec::from_iter(ops.split_whitespace()), SmallRng::seed_from_u64(0));
    for (ty, width) in [("i4", 4), ("i8", 8), ("i64", 64), ("index", 64), ("index", 32)].repeat(100)
    {
        let module = random_function(ty, &ops, &mut rng);
        let ranges = ranges(&module);
        for arguments in [(); 10].map(|()| random_arguments(width, &mut rng)) {
            let (values, _) = evaluate(&module, &arguments);
            for (value, range) in ranges.iter().map(|(id, range)| (&values[id], range)) {
                assert!(
                    range.unsigned().unwrap().contains(&value.to_u64().unwrap())
                        && range.signed().unwrap().contains(&value.to_i64().unwrap()),
                    "{value:?} is not in {range:?}, for {arguments:?} in {module}"
                );
            }
        }
    }
}

#[test]
fn normal_forms_keep_the_value_of_a_function() {
    let (ops, mut rng) =
        (["addi", "subi", "muli", "andi", "ori", "xori"], SmallRng::seed_from_u64(0));
    let (optimizer, mut changed) = (Optimizer::new(&()).analyzer(Polynomials), 0);
    for (ty, width) in [("i4", 4), ("i8", 8), ("i64", 64), ("index", 32)].repeat(40) {
        let before = random_function(ty, &ops, &mut rng);
        let [mut after, mut plain] = [(); 2].map(|()| before.clone());
        optimizer.run(&mut after).unwrap();
        Optimizer::new(&()).run(&mut plain).unwrap();
        changed += usize::from(after.to_string() != plain.to_string());
        for arguments in [(); 20].map(|()| random_arguments(width, &mut rng)) {
            let [old, new] = [&before, &after].map(|it| evaluate(it, &arguments).1);
            assert_eq!(old, new, "for {arguments:?} in {before} and {after}");
        }
    }
    assert!(changed >= 40, "only {changed} functions changed");
}

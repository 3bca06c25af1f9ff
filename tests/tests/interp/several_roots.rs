//! Random patterns with several roots give the same e-graph from a plan as from bytecode, which
//! tries every match in every iteration.

use ematch_tests::random_pdl::Problem;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::egraph::describe;
use crate::same_egraph::{LOWER, saturated, tangled};
use crate::support::run_passes;

/// There is one op for each number of operands. The repeats make the small ones likelier.
const ARITIES: [usize; 8] = [1, 1, 1, 2, 2, 2, 3, 5];

fn operands(rng: &mut SmallRng, values: &[String]) -> Vec<String> {
    let count = *ARITIES.choose(rng).unwrap();
    (0..count).map(|_| values.choose(rng).unwrap().clone()).collect()
}

/// The op `%{name}`, and its result `%{name}_value`.
fn pdl_op(name: &str, operands: &[String]) -> String {
    let (count, types) = (operands.len(), vec!["!pdl.value"; operands.len()].join(", "));
    let operands = operands.join(", ");
    format!(
        "%{name} = operation \"t.op{count}\"({operands} : {types}) -> (%type : !pdl.type)
        %{name}_value = result 0 of %{name}\n"
    )
}

/// Each op after the first has some operand or result of an earlier one as an operand.
fn pattern(rng: &mut SmallRng) -> String {
    let (mut text, mut values) = ("%type = type\n".to_owned(), Vec::<String>::new());
    let ops = rng.random_range(2..=4);
    for op in 0..ops {
        let count = *ARITIES.choose(rng).unwrap();
        let shared = rng.random_range(0..count);
        let mut operands = Vec::new();
        for index in 0..count {
            let known = values.choose(rng).filter(|_| index == shared || rng.random_bool(0.1));
            operands.push(known.cloned().unwrap_or_else(|| {
                text += &format!("%x{op}_{index} = operand\n");
                format!("%x{op}_{index}")
            }));
        }
        text += &pdl_op(&format!("op{op}"), &operands);
        values.extend(operands.into_iter().chain([format!("%op{op}_value")]));
    }
    // `pdl` wants every matched op to be used.
    let results = Vec::from_iter((0..ops).map(|op| format!("%op{op}_value"))).join(", ");
    let used = format!("%used = range {results} : {}", vec!["!pdl.value"; ops].join(", "));
    let (root, replaced) = (rng.random_range(0..ops), rng.random_range(0..ops));
    let (new, value) = match rng.random_bool(0.7) {
        true => (pdl_op("new", &operands(rng, &values)), "%new_value"),
        false => (String::new(), values.choose(rng).unwrap().as_str()),
    };
    format!(
        "pdl.pattern : benefit(1) {{ {text} rewrite %op{root} {{
          {used} {new} replace %op{replaced} with ({value} : !pdl.value)
        }} }}\n"
    )
}

/// With much `padding`, later iterations search only near the changes.
fn program(rng: &mut SmallRng, padding: usize) -> String {
    let (mut text, mut values) = (String::new(), vec!["%a".to_owned(), "%b".to_owned()]);
    for op in 0..20 + padding {
        let (name, operands) = match op.checked_sub(20) {
            Some(_) => ("padding", values[op + 1..].to_vec()),
            None => ("op", operands(rng, &values[values.len().saturating_sub(8)..])),
        };
        let (count, types) = (operands.len(), vec!["i32"; operands.len()].join(", "));
        let operands = operands.join(", ");
        text += &format!("%v{op} = \"t.{name}{count}\"({operands}) : ({types}) -> i32\n");
        values.push(format!("%v{op}"));
    }
    let (values, types) = (values.join(", "), vec!["i32"; values.len()].join(", "));
    format!("func.func @f(%a: i32, %b: i32) -> ({types}) {{ {text} return {values} : {types} }}")
}

#[test]
fn a_plan_finds_what_bytecode_finds() {
    let (seeds, mut changed_late) = (40, 0);
    for seed in 0..seeds {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let patterns = (0..5).map(|_| pattern(rng)).collect();
        let problem = Problem { patterns, program: program(rng, 200 * (seed as usize % 2)) };
        let pdl = format!("module {{\n{}}}", problem.patterns);
        let bytecode = tangled(&run_passes(&[LOWER], &pdl).unwrap());
        let graph = |patterns, options| describe(&saturated(&problem, patterns, options));
        let expected = graph(&bytecode, "max-iters=3");
        assert!(graph(&pdl, "max-iters=3") == expected, "seed {seed}:\n{}", problem.to_module());
        changed_late += u64::from(graph(&pdl, "max-iters=1") != expected);
    }
    assert!(changed_late * 3 > seeds, "only {changed_late} changed after the first iteration");
}

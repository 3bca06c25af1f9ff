//! Input at a limit works on a small stack, and input past it is refused.

use ematch_runtime::arith::{Folded, fold};
use ematch_runtime::ir::limits::{
    MAX_ELEMENT_WIDTH, MAX_HEXADECIMAL_DIGITS, MAX_IMPLIED_RESULTS, MAX_INTEGER_DIGITS,
    MAX_NESTING, MAX_REGION_DEPTH,
};
use ematch_runtime::ir::{Module, Type};

use crate::{DEBUG_INFO, GENERIC, print};

fn op_with(attribute: &str) -> String {
    format!("\"foo.op\"() {{a = {attribute}}} : () -> ()")
}

fn refusal(text: &str) -> String {
    Module::parse(text).map(drop).unwrap_err().message().to_owned()
}

/// Checks that almost `MAX_NESTING` levels work on a 2 MiB stack, and that far more are refused.
fn assert_nesting_is_limited(text: impl Fn(usize) -> String) {
    assert_depth_works(MAX_NESTING - 5, text);
}

fn assert_depth_works(depth: usize, text: impl Fn(usize) -> String) {
    let (deep, too_deep) = (text(depth), text(10_000));
    let work = move || {
        let module = Module::parse(&deep).unwrap();
        for options in [&[][..], &[GENERIC, DEBUG_INFO]] {
            let printed = print(&module.clone(), options);
            assert_eq!(print(&Module::parse(&printed).unwrap(), options), printed);
        }
        assert_eq!(
            refusal(&too_deep),
            format!("nesting is deeper than the limit of {MAX_NESTING}")
        );
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

fn nest(depth: usize, [open, core, close]: [&str; 3]) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn nested_types_and_attributes() {
    for pieces in [
        ["tuple<", "i1", ">"],
        ["memref<1x", "i1", ">"],
        ["tensor<i1, ", "i1", ">"],
        ["(", "i1", ") -> ()"],
        ["[", "", "]"],
        ["{a = ", "1", "}"],
        ["loc(fused<", "1", ">[unknown])"],
    ] {
        assert_nesting_is_limited(|depth| op_with(&nest(depth, pieces)));
    }
    for (around, pieces) in [
        ("loc(_)", ["\"name\"(", "\"core\"", ")"]),
        ("loc(_)", ["callsite(unknown at ", "unknown", ")"]),
        ("affine_map<(i)[s] -> (_)>", ["(", "i", ")"]),
        ("affine_map<(i)[s] -> (_)>", ["-", "i", ""]),
        ("affine_map<(i)[s] -> (_)>", ["", "i", " mod s"]),
    ] {
        assert_nesting_is_limited(|depth| {
            op_with(&around.replace("(_)", &format!("({})", nest(depth, pieces))))
        });
    }
    assert_nesting_is_limited(|depth| {
        op_with(&format!(
            "dense<{}> : tensor<{}2xi8>",
            nest(depth, ["[", "1, 2", "]"]),
            "1x".repeat(depth - 1)
        ))
    });
}

#[test]
fn nested_regions() {
    for pieces in [
        ["\"foo.op\"() ({\n", "", "}) : () -> ()\n"],
        ["scf.if %c {\n", "", "}\n"],
        ["scf.for %i# = %n to %n step %n {\n", "", "}\n"],
    ] {
        // The module and the function are two levels.
        let text = |depth| {
            let body = nest(depth, pieces);
            let named =
                body.split('#').enumerate().map(|(number, piece)| format!("{number}{piece}"));
            format!(
                "func.func @f(%c: i1, %n: index) {{\n{} return }}",
                &named.collect::<String>()[1..]
            )
        };
        assert_depth_works(MAX_REGION_DEPTH - 2, text);
        let refusal = refusal(&text(MAX_REGION_DEPTH - 1));
        assert!(refusal.ends_with("nests regions deeper than the limit of 200"), "{refusal}");
    }
}

/// A chain of aliases, each made from the one before it, and an op that uses the last.
fn chain(length: usize, step: &str) -> String {
    let definition = |number: usize| {
        format!("#a{} = {}\n", number + 1, step.replace('_', &format!("#a{number}")))
    };
    let definitions: String = (0..length).map(definition).collect();
    format!("#a0 = \"{}\"\n{definitions}{}", "x".repeat(1000), op_with(&format!("#a{length}")))
}

#[test]
fn nesting_through_aliases() {
    assert_nesting_is_limited(|depth| chain(depth, "[_]"));
    assert_nesting_is_limited(|depth| chain(depth, "{a = _}"));
}

#[test]
fn a_dictionary_that_was_read_before_is_as_deep_as_then() {
    let known = nest(50, ["{a = ", "1", "}"]);
    let again_at = |depth| op_with(&format!("[{known}, {}]", nest(depth, ["[", &known, "]"])));
    assert!(Module::parse(&again_at(MAX_NESTING - 60)).is_ok());
    assert!(refusal(&again_at(MAX_NESTING - 40)).starts_with("nesting is deeper"));
}

#[test]
fn a_brace_in_a_string_does_not_end_a_dictionary() {
    let list = r#"[{a = "}"}, {a = "}", b}, {a = "{"}, {a = "}"}, {a = "{"}, {a = "}", c}]"#;
    assert!(print(&Module::parse(&op_with(list)).unwrap(), &[]).contains(list));
}

#[test]
fn aliases_that_double_in_size() {
    assert!(Module::parse(&chain(10, "[_, _]")).is_ok());
    for step in ["[_, _]", "{a = _, b = _}", "loc(fused<[_, _]>[unknown])"] {
        assert!(refusal(&chain(40, step)).starts_with("aliases and constants expand to more than"));
    }
}

#[test]
fn long_integers_and_wide_elements() {
    for (prefix, limit) in [("", MAX_INTEGER_DIGITS), ("0x", MAX_HEXADECIMAL_DIGITS)] {
        let integer = |digits| op_with(&format!("{prefix}{} : i1000000", "9".repeat(digits)));
        assert!(Module::parse(&integer(limit)).is_ok());
        assert!(refusal(&integer(limit + 1)).starts_with("integer literal is longer"));
    }
    assert!(MAX_HEXADECIMAL_DIGITS as f64 * 16_f64.log10() < MAX_INTEGER_DIGITS as f64);

    let dense =
        |count, width| op_with(&format!("dense<{:?}> : tensor<{count}xi{width}>", vec![1; count]));
    assert!(Module::parse(&dense(2, MAX_ELEMENT_WIDTH)).is_ok());
    assert!(refusal(&dense(2, MAX_ELEMENT_WIDTH + 1)).starts_with("elements are wider"));
    let switch = "cf.switch %flag : i100000, [default: ^next, -1: ^next]";
    assert!(refusal(switch).contains("cases wider than the limit"));
    assert!(refusal(&dense(50_000, MAX_ELEMENT_WIDTH)).starts_with("aliases and constants expand"));
}

#[test]
fn results_that_a_type_implies() {
    let spread = |count: u64| {
        let op = format!("vector.to_elements %v : vector<{count}xi8>");
        format!("func.func @f(%v: vector<{count}xi8>) {{ {op} return }}")
    };
    assert!(Module::parse(&spread(MAX_IMPLIED_RESULTS)).is_ok());
    for count in [MAX_IMPLIED_RESULTS + 1, 1 << 40] {
        assert!(refusal(&spread(count)).contains(&format!("the limit of {MAX_IMPLIED_RESULTS}")));
    }
}

fn on_a_small_stack(text: String) {
    let work = move || assert!(Module::parse(&text).unwrap().to_string() == text);
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

/// A function with a chain of `depth` ops, each of which uses the one before.
fn deep_term(depth: usize) -> String {
    let link = |number: usize| format!("    %{} = arith.negf %{number} : f32\n", number + 1);
    format!(
        "module {{\n  func.func @f(%arg0: f32) -> f32 {{\n    %0 = arith.negf %arg0 : f32\n\
         {}    return %{depth} : f32\n  }}\n}}\n",
        (0..depth).map(link).collect::<String>()
    )
}

#[test]
fn a_deep_term() {
    on_a_small_stack(deep_term(50_000));
}

#[test]
#[ignore = "slow without optimisation"]
fn a_term_a_million_deep() {
    on_a_small_stack(deep_term(1_000_000));
}

#[test]
fn a_long_chain_of_blocks() {
    let link = |n: usize| format!("    cf.br ^bb{0}\n  ^bb{0}:  // pred: ^bb{n}\n", n + 1);
    let blocks: String = (0..30_000).map(link).collect();
    on_a_small_stack(format!("module {{\n  func.func @f() {{\n{blocks}    return\n  }}\n}}\n"));
}

#[test]
fn folding_stops_at_what_can_be_read_back_and_computed_soon() {
    let folds = |op: &str, [left, right]: [&str; 2], width: u32| {
        let operands = [left, right].map(|it| format!("{it} : i{width}").parse().unwrap());
        let folded = fold(op, &Default::default(), &operands, &[Type::integer(width)]);
        matches!(folded, Folded::Values(_))
    };
    assert!(folds("arith.shli", ["1", "65535"], MAX_ELEMENT_WIDTH));
    assert!(!folds("arith.shli", ["1", "65535"], MAX_ELEMENT_WIDTH + 1));
    assert!(folds("math.ipowi", ["3", &format!("0x{}", "F".repeat(32))], 256));
    assert!(!folds("math.ipowi", ["3", &format!("0x{}", "F".repeat(33))], 256));
}

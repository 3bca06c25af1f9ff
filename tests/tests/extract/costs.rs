//! Where an op's cost comes from, and faults in cost files.

use ematch::{Costs, Module, Optimizer};

fn cost_of(op: &str, costs: &Costs) -> u64 {
    costs.total(
        &Module::parse(&format!("func.func @f(%x: f32) {{ %y = {op} : f32 return }}")).unwrap(),
    )
}

#[test]
fn the_most_specific_cost_counts() {
    let costs = Costs::empty().with_json("costs.json", r#"{"math.sin": 3, "math.*": 2.0, "*": 1}"#);
    let costs = costs.unwrap();
    assert_eq!(cost_of("math.sin %x {equivalence.cost = #equivalence.cost<4>}", &costs), 4);
    assert_eq!(cost_of("math.sin %x", &costs), 3);
    assert_eq!(cost_of("math.cos %x", &costs), 2);
    assert_eq!(cost_of("arith.negf %x", &costs), 1);
}

#[test]
fn any_entry_of_a_file_wins_over_the_default_table() {
    let with = |text| Costs::default().with_json("costs.json", text).unwrap();
    assert_eq!(cost_of("math.sqrt %x", &with(r#"{"math.*": 3}"#)), 3);
    assert_eq!(cost_of("math.sqrt %x", &with(r#"{"*": 3}"#)), 3);
    assert_eq!(cost_of("math.sin %x", &with(r#"{"*": 3}"#)), 3);
    assert_eq!(cost_of("math.sqrt %x", &with(r#"{"arith.*": 3}"#)), 20);
}

#[test]
fn a_fault_in_a_cost_file_has_its_line() {
    for (entry, message) in [
        (r#""muli": 1"#, "'muli' names no op"),
        (r#""arith.addi": 1"#, "'arith.addi' has a cost already"),
        (r#""arith.muli": 1.5"#, "must be a whole number"),
        (r#""arith.muli": -2"#, "must be a whole number"),
        (r#""arith.muli": [6]"#, "must be a whole number"),
        (r#""arith.muli": "6 *""#, "the formula for 'arith.muli' ends too soon"),
        (r#""arith.muli": "6 elements""#, "cannot be read from 'elements' on"),
        (r#""arith.muli": "elemnts""#, "unknown name 'elemnts'"),
        (r#""arith.muli": "operand0.size""#, "unknown name 'operand0.size'"),
        (r#""arith.muli": "print(1)""#, "unknown name 'print'"),
        (r#""arith.muli" 6"#, "expected `:`"),
    ] {
        let text = format!("{{\"arith.addi\": 2,\n{entry}\n\n}}");
        let error = Costs::empty().with_json("costs.json", &text).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert_eq!(error.line_and_column().map(|place| place.0), Some(2), "{error}");
    }
}

/// What the ops cost in a function with these arguments.
fn total(arguments: &str, ops: &str, costs: &Costs) -> u64 {
    costs.total(&Module::parse(&format!("func.func @f({arguments}) {{ {ops} return }}")).unwrap())
}

fn file(text: &str) -> Costs {
    Costs::default().with_json("costs.json", text).unwrap()
}

#[test]
fn by_default_a_tensor_costs_by_its_elements() {
    let product = |ty| {
        total(&format!("%x: {ty}"), &format!("%y = arith.mulf %x, %x : {ty}"), &Costs::default())
    };
    assert_eq!(product("tensor<4x5xf32>"), 6 * 20);
    assert_eq!(product("tensor<?x5xf32>"), 6 * 64 * 5);
    assert_eq!(product("vector<4xf32>"), 6);
    assert_eq!(product("tensor<4294967296x4294967296xf32>"), i64::MAX as u64);
    let views = "%e = tensor.empty() : tensor<9x9xf32>
        %c = tensor.cast %e : tensor<9x9xf32> to tensor<?x9xf32>
        %k = arith.constant dense<1> : tensor<9xi8>";
    assert_eq!(total("", views, &Costs::default()), 2 + 2 + 1);
}

#[test]
fn a_contraction_has_its_multiplications() {
    let only_products = file(r#"{"*": "multiplications"}"#);
    for (name, [a, b, c], multiplications) in [
        ("matmul", ["2x3", "3x5", "2x5"], 2 * 3 * 5),
        ("matmul", ["2x?", "3x5", "2x5"], 2 * 3 * 5),
        ("batch_matmul", ["7x2x3", "7x3x5", "7x2x5"], 7 * 2 * 3 * 5),
        ("matvec", ["2x3", "3", "2"], 2 * 3),
        ("mmt4d", ["2x3x5x7", "11x3x13x7", "2x11x5x13"], 2 * 3 * 5 * 7 * 11 * 13),
        ("conv_2d_nhwc_hwcf", ["1x8x8x3", "2x2x3x5", "1x7x7x5"], 7 * 7 * 5 * 2 * 2 * 3),
        ("add", ["2x3", "2x3", "2x3"], 0),
    ] {
        let [a, b, c] = [a, b, c].map(|shape| format!("tensor<{shape}xf32>"));
        let op = format!("%r = linalg.{name} ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}");
        let arguments = format!("%a: {a}, %b: {b}, %c: {c}");
        assert_eq!(total(&arguments, &op, &only_products), multiplications, "{name}");
    }
}

#[test]
fn a_body_is_paid_for_at_each_step() {
    let op =
        "%r = linalg.exp ins(%x : tensor<100xf32>) outs(%x : tensor<100xf32>) -> tensor<100xf32>";
    // The `math.exp` in the body also counts once as an op of the program.
    assert_eq!(total("%x: tensor<100xf32>", op, &Costs::default()), 100 * (2 + 40) + 40);
}

#[test]
fn plain_numbers_keep_their_proportion_to_the_default_table() {
    let ops = "%y = arith.muli %x, %x : tensor<100xi8>  %z = arith.addi %y, %y : tensor<100xi8>";
    assert_eq!(total("%x: tensor<100xi8>", ops, &file(r#"{"arith.muli": 3}"#)), 3 + 2);
    assert_eq!(
        total("%x: tensor<100xi8>", ops, &file(r#"{"arith.muli": "3 * steps"}"#)),
        300 + 200
    );
}

#[test]
fn a_formula_reads_types_and_attributes() {
    let op = r#"%y = "toy.op"(%x, %i) {
        n = 3, on = true, scale = 1.5, axes = array<i64: 4, 7>, toy.tag = 9,
        window = #toy.window<size = [2, 5], step = 6>
    } : (tensor<4x5xf16>, i8) -> tensor<4xf32>"#;
    for (formula, cost) in [
        ("elements + operands + results", 20 + 2 + 1),
        ("operand0.shape[0] * operand0.shape[-1]", 20),
        ("operand0.rank + operand1.rank + result0.elements", 2 + 4),
        ("operand0.width * operand0.is_float + operand1.is_float", 16),
        ("max(attr.n, 2) ^ 2 + attr.on + 2 * attr.scale", 9 + 1 + 3),
        ("attr.axes[1] + length.axes + attr.toy.tag", 7 + 2 + 9),
        ("attr.window.size[1] * attr.window.step", 30),
        ("has.missing && attr.missing || 11", 11),
        ("10 / 4", 3),
    ] {
        let costs = file(&format!(r#"{{"toy.op": "{formula}"}}"#));
        assert_eq!(total("%x: tensor<4x5xf16>, %i: i8", op, &costs), cost, "{formula}");
    }
}

#[test]
fn a_function_chooses_by_the_types_of_the_operands() {
    ematch::patterns! {
        struct Widen;
        widen: arith.cmpi(x -> "i8", y) { predicate = eq }
            => arith.cmpi(arith.extui(x) -> "i32", arith.extui(y) -> "i32") { predicate = eq };
    }
    let narrow_is_slow = Costs::default().with_fn(|op| {
        (op.name() == "arith.cmpi" && op.operand_types()[0].bit_width() == Some(8)).then_some(50)
    });
    for (costs, is_widened) in [(Costs::default(), false), (narrow_is_slow, true)] {
        let mut module = Module::parse(
            "func.func @f(%x: i8, %y: i8) -> i1 { %0 = arith.cmpi eq, %x, %y : i8 return %0 : i1 }",
        )
        .unwrap();
        Optimizer::new(&Widen).costs(costs).run(&mut module).unwrap();
        assert_eq!(module.to_string().contains("arith.extui"), is_widened, "{module}");
    }
}

#[test]
fn an_op_has_the_default_cost_of_the_one_that_it_computes() {
    let (arguments, op) = ("%x: index", "%0 = index.floordivs %x, %x");
    assert_eq!(total(arguments, op, &Costs::default()), 30);
    assert_eq!(total(arguments, op, &file(r#"{"arith.floordivsi": 7}"#)), 30);
    assert_eq!(total(arguments, op, &file(r#"{"index.*": 7}"#)), 7);
    assert_eq!(total(arguments, op, &file(r#"{"*": 7}"#)), 7);
}

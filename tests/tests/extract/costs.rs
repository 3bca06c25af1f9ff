//! Where an op's cost comes from, and faults in cost files.

use ematch::{Costs, Module};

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
        (r#""arith.muli": "6""#, "must be a whole number"),
        (r#""arith.muli" 6"#, "expected `:`"),
    ] {
        let text = format!("{{\"arith.addi\": 2,\n{entry}, \"*\": 1}}");
        let error = Costs::empty().with_json("costs.json", &text).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert_eq!(error.line_and_column().map(|place| place.0), Some(2), "{error}");
    }
}

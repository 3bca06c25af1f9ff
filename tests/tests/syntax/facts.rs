//! What descriptions say of an op's arithmetic, poison, regions and operands.

use ematch_runtime::ir::{
    Attribute, AttributeKind, Dialects, Dictionary, Poison, RegionRole, Requirement, Source, Type,
};

fn properties(text: &str) -> Dictionary {
    match text.parse::<Attribute>().unwrap().kind() {
        AttributeKind::Dictionary(entries) => entries.clone(),
        _ => panic!("{text} is no dictionary"),
    }
}

#[test]
fn properties_are_translated_to_arith_and_back() {
    let dialects = Dialects::default();
    for (op, own, arith_op, arith) in [
        ("arith.subi", "{}", "arith.subi", "{}"),
        (
            "llvm.add",
            "{overflowFlags = 2 : i32}",
            "arith.addi",
            "{overflowFlags = #arith.overflow<nuw>}",
        ),
        ("llvm.lshr", "{isExact}", "arith.shrui", "{isExact}"),
        ("index.cmp", "{pred = #index<cmp_predicate ult>}", "arith.cmpi", "{predicate = 6}"),
        (
            "llvm.fcmp",
            "{predicate = 15, fastmathFlags = #llvm.fastmath<nnan, reassoc>}",
            "arith.cmpf",
            "{predicate = 15, fastmath = #arith.fastmath<reassoc,nnan>}",
        ),
    ] {
        let arithmetic = dialects.op(op).unwrap().arithmetic().unwrap();
        assert_eq!(*arithmetic.name(), arith_op);
        assert_eq!(arithmetic.to_arith(&properties(own)), Some(properties(arith)), "{op}");
        assert_eq!(arithmetic.from_arith(&properties(arith)), Some(properties(own)), "{op}");
    }
}

#[test]
fn only_a_poison_flag_may_be_lost_in_translation() {
    let dialects = Dialects::default();
    let arithmetic = |op| dialects.op(op).unwrap().arithmetic().unwrap();
    assert_eq!(arithmetic("llvm.or").to_arith(&properties("{isDisjoint}")), Some(properties("{}")));
    assert_eq!(arithmetic("llvm.or").to_arith(&properties("{later}")), None);
    assert_eq!(
        arithmetic("llvm.fptrunc").from_arith(&properties("{roundingmode = 1 : i32}")),
        None
    );
}

#[test]
fn poison_flags_are_found_and_dropped() {
    let dialects = Dialects::default();
    let gep = dialects.op("llvm.getelementptr").unwrap();
    let inbounds = properties("{elem_type = i8, noWrapFlags = 3 : i32}");
    let plain = properties("{elem_type = i8, noWrapFlags = 0 : i32}");
    assert!(gep.has_poison_flags(&inbounds) && !gep.has_poison_flags(&plain));
    assert_eq!(gep.without_poison_flags(&inbounds), plain);
    assert_eq!(gep.undescribed_property(&plain), None);
    assert_eq!(*gep.undescribed_property(&properties("{later}")).unwrap(), "later");
}

#[test]
fn a_class_of_arith_passes_on_its_flags_but_not_its_meaning() {
    let mut dialects = Dialects::default();
    dialects.load(Source::new("my", "version 1 dialect my op odd : arith.Overflowing")).unwrap();
    let odd = dialects.op("my.odd").unwrap();
    assert!(odd.arithmetic().is_none());
    assert_eq!(odd.poison(), Poison::Unknown);
    assert_eq!(odd.poison_flags().count(), 1);
    assert_eq!(dialects.op("llvm.shl").unwrap().poison(), Poison::Shift);
}

#[test]
fn regions_and_operands_have_the_facts_of_their_groups() {
    let dialects = Dialects::default();
    let op = |name| dialects.op(name).unwrap();
    assert_eq!(op("scf.index_switch").region_role(2, 3), RegionRole::Branch);
    assert_eq!(op("vector.mask").region_role(0, 1), RegionRole::Sealed);
    assert_eq!(op("func.func").region_role(0, 1), RegionRole::Unknown);
    let requirement = |number| op("scf.for").operand_requirement(number, 4, &properties("{}"));
    assert_eq!([1, 2, 3].map(requirement), [None, Some(Requirement::Positive), None]);
}

#[test]
fn an_op_is_checked_outside_any_program() {
    let check = |name, from: Type, to: Type| {
        Dialects::default().check_op(name, &[from], &[to], &Dictionary::default())
    };
    assert_eq!(check("arith.extui", Type::integer(8), Type::integer(16)), Ok(()));
    let fault = check("arith.extui", Type::integer(16), Type::integer(8)).unwrap_err();
    assert!(fault.contains("cast incompatible"), "{fault}");
}

#[test]
fn a_file_replaces_a_built_in_op_unless_the_dialect_is_complete() {
    let mut dialects = Dialects::default();
    let mut load = |text: &str| dialects.load(Source::new("my", format!("version 1 {text}")));
    load("dialect vector class Pure op mask").unwrap();
    assert!(load("dialect vector op mask").is_err());
    assert!(load("dialect arith op addi").is_err());
    assert!(dialects.op("vector.mask").unwrap().operands.is_empty());
}

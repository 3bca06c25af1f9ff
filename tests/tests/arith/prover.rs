//! Proofs of rules by a solver.

use ematch::analysis::{KnownBits, Ranges};
use ematch::{CheckReport, ErrorKind, Int, Judgement, Natives, Patterns, RuleChecker, Rules};
use snapbox::{assert_data_eq, str};

/// Only this `i32` gives 5 when it is multiplied by 77.
const NEEDLE: &str = "1004018329";

fn is_needle(n: &Int) -> bool {
    n * 77 == 5
}

ematch::patterns! {
    /// Each is wrong for one value of a variable or a constant, which no sample finds.
    struct Needles;

    analysis KnownBits;
    analysis Ranges;

    value: arith.cmpi(arith.muli(_, 77) -> i32, 5) { predicate = eq } => 0;
    guard: arith.andi(x, n: Int) -> i32 if n == -1 || is_needle(&n) => x;
    computed: arith.subi(x, n: Int) -> i32 => arith.addi(x, { if is_needle(&n) { n } else { -n } });
    read_through_cx: arith.andi(x, n @ _n: Int) -> i32
        if ematch::natives::FromItem::from_attribute(cx.constant(n)?).is_some_and(|n: Int| n == -1 || is_needle(&n)) => x;
    fact: arith.andi(x, y) -> i32 if *cx.fact::<KnownBits>(y)?.ones() == -1 || is_needle(cx.fact::<KnownBits>(y)?.ones()) => x;
    range: arith.cmpi(arith.muli(x, 77) -> i32, 5) { predicate = eq } if cx.fact::<Ranges>(x)?.is_non_negative() => 0;
    trap: arith.andi(arith.divui(_, arith.subi(arith.muli(_, 77), 5)), 0) -> i32 => 0;
    poison: arith.andi(arith.shli(_, arith.select(arith.cmpi(arith.muli(_, 77) -> i32, 5) { predicate = eq }, 32, 0)), 0) -> i32 => 0;
}

ematch::patterns! {
    struct Mixed;

    analysis KnownBits;
    analysis Ranges;

    plain: arith.subi(arith.addi(a, b), b) => a;
    flags: arith.addi(a, b) { overflowFlags } => arith.addi(b, a) { overflowFlags };
    any_flags: arith.shrui(x, 0) { .. } => x;
    computed: arith.xori(arith.xori(x, a: Int), b: Int) => arith.xori(x, { a ^ b });
    guarded: arith.remui(x, n: Int) if n.is_power_of_two() => arith.andi(x, { n - 1 });
    known_bits: arith.andi(x, 1) if cx.fact::<KnownBits>(x)?.zeros().bit(0) => 0;
    one_constant: arith.andi(arith.andi(x, mask @ n: Int), mask) -> i32 if is_needle(&n) => arith.andi(x, mask);
    byte: arith.muli(x, n: u8) -> i8 if n.is_power_of_two() => arith.shli(x, { n.ilog2() });

    range: math.absi(x) if cx.fact::<Ranges>(x)?.is_non_negative() => x;

    // The last two are wrong, for a constant that the prover must not claim to have covered.
    bounds: math.absi(x) if *cx.fact::<Ranges>(x)?.signed()?.start() >= 0 => x;
    float: arith.addf(x, -0.0) => x;
    plain_number: arith.addi(x, n: u32) -> i32 if n == 0 || n.wrapping_mul(77) == 5 => x;
    attribute: arith.addi(x, arith.constant { value }) -> i32
        if value == ematch::Attribute::integer(0, ematch::Type::integer(32)) || value.to_string().starts_with(NEEDLE) => x;
}

fn prove(rules: &dyn Rules) -> CheckReport {
    RuleChecker::new(rules).cases(1000).solver("z3").widths(&[4, 32]).run().unwrap()
}

#[test]
#[ignore = "needs z3"]
fn the_solver_finds_the_one_input_that_samples_miss() {
    RuleChecker::new(&Needles).cases(1000).run().unwrap().assert_none_wrong();
    for rule in prove(&Needles).rules() {
        let clue = if rule.name() == "fact" { "where %1 is known to be" } else { NEEDLE };
        assert!(matches!(rule.judgement(), Judgement::Wrong(it) if it.contains(clue)), "{rule}");
    }
}

#[test]
#[ignore = "needs z3"]
fn the_report_tells_proofs_from_samples() {
    let report = prove(&Mixed);
    let lines = report.rules().iter().map(|it| format!("{}: {:?}\n", it.name(), it.judgement()));
    assert_data_eq!(
        lines.collect::<String>() + &report.summary(),
        str![[r#"
plain: Proved
flags: Proved
any_flags: Proved
computed: Proved
guarded: Proved
known_bits: Proved
one_constant: Proved
byte: Proved
range: Proved
bounds: Sampled("it reads the bounds of a range")
float: Sampled("it has floats")
plain_number: Sampled("its Rust takes a constant as a plain number at 32 bits")
attribute: Sampled("its Rust takes a constant as a plain number at 32 bits")
checked 13 rule(s): 9 proved, 4 only sampled, 0 wrong, 0 not judged
"#]]
    );
}

#[test]
#[ignore = "needs z3"]
fn loaded_rules_are_proved_too() {
    let loaded =
        Patterns::parse(&Mixed.to_pdl().unwrap()).unwrap().with_natives(Natives::of(Mixed));
    let report = prove(&loaded);
    // Printed rules have no analyses.
    let proved: Vec<_> = report.proved().map(|it| it.name()).collect();
    assert_eq!(
        proved,
        ["plain", "flags", "any_flags", "computed", "guarded", "one_constant", "byte"]
    );
}

#[test]
fn a_missing_solver_is_an_error() {
    let error = RuleChecker::new(&Mixed).solver("no-such-solver").run().unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (
            ErrorKind::Io,
            "cannot run the solver 'no-such-solver': there is no such program on the path"
        )
    );
}

#[cfg(unix)]
#[test]
fn a_program_that_is_no_solver_is_an_error() {
    for (command, seconds, fault) in [
        ("true", 60, "ended without an answer"),
        ("echo hello", 60, "gave a reply that was not expected: \"hello\""),
        ("echo sat", 60, "says that 'false' can hold"),
        ("sleep 60", 0, "did not answer a trivial question in time"),
    ] {
        let checker = RuleChecker::new(&Mixed).solver_time(std::time::Duration::from_secs(seconds));
        let error = checker.solver(command).run().unwrap_err();
        assert_eq!(error.message(), format!("the solver '{command}' {fault}"));
    }
}

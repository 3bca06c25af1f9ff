//! The rule checker, on wrong rules and on the right ones that they resemble.

use ematch::analysis::KnownBits;
use ematch::{CheckReport, Float, Int, Judgement, Patterns, RuleChecker, Rules};
use snapbox::{assert_data_eq, str};

ematch::patterns! {
    struct Wrong;

    // Signedness.
    signed_half:    arith.divsi(x, 2) => arith.shrsi(x, 1);
    signed_parity:  arith.remsi(x, 2) => arith.andi(x, 1);
    shift_back:     arith.shrsi(arith.shli(x, 1), 1) => x;
    less_by_diff:   arith.cmpi(a, b) { predicate = slt } => arith.cmpi(arith.subi(a, b), 0) { predicate = slt };
    mixed_ext:      arith.extui(arith.extsi(x)) => arith.extsi(x);
    signed_of_zext: arith.cmpi(arith.extui(a -> t), arith.extui(b -> t)) { predicate } => arith.cmpi(a, b) { predicate };
    abs_is_positive: arith.cmpi(math.absi(_), 0) { predicate = sge } => 1;
    next_is_more:   arith.cmpi(arith.addi(x, 1), x) { predicate = sgt } => 1;

    // Flags.
    adds_nsw:     arith.addi(a, b) => arith.addi(b, a) { overflowFlags = [nsw] };
    any_flags:    arith.addi(a, b) { .. } => arith.addi(b, a);
    assoc_nsw:    arith.addi(arith.addi(a, b) { overflowFlags }, c) { overflowFlags }
        => arith.addi(a, arith.addi(b, c) { overflowFlags }) { overflowFlags };
    negate_nuw:   arith.subi(x, c: Int) { overflowFlags } => arith.addi(x, { -c }) { overflowFlags };
    sign_bit_nsw: arith.muli(x, n: Int) { overflowFlags } if let Some(log) = n.exact_log2()
        => arith.shli(x, { n.with_value(log) }) { overflowFlags };
    trusts_nsw:   arith.cmpi(arith.addi(x, 1) { overflowFlags = [nsw] }, x) { predicate = sgt } => 1;
    needs_flags:  arith.divui(arith.muli(x, 2) { overflowFlags = _f }, 2) => x;
    exact_shift:  arith.shrui(x, 1) { .. } => arith.divui(x, 2);

    // Shifts by the width.
    shift_sum:    arith.shli(arith.shli(x, a), b) => arith.shli(x, arith.addi(a, b));
    shift_consts: arith.shrui(arith.shrui(x, a: Int), b: Int) => arith.shrui(x, { a + b });
    shift_all:    arith.shli(_, 32) -> i32 => 0;
    double_bit:   arith.addi(x, x) => arith.shli(x, 1);

    // Traps.
    div_self:   arith.divui(x, x) => 1;
    zero_div:   arith.divsi(0, _) => 0;
    div_by_neg: arith.divsi(x, -1) => arith.subi(0, x);

    // Constants that only wide types have.
    low_word: arith.andi(x, mask: Int) if mask.resize_unsigned(64) == -1 => x;
    odd_mask: arith.andi(x, 0x1234_5678_9ABC) => x;
    all_ones: arith.andi(x, 255) => x;

    // Facts that say less than the rule assumes.
    analysis KnownBits;
    odd_is_one: arith.muli(a, b) if cx.fact::<KnownBits>(b)?.ones().bit(0) => a;

    // Floats.
    addf_zero:  arith.addf(x, 0.0) => x;
    subf_self:  arith.subf(x, x) => 0.0;
    mulf_zero:  arith.mulf(_, 0.0) { fastmath = [nnan] } => 0.0;
    divf_self:  arith.divf(x, x) => 1.0;
    negf_sub:   arith.subf(0.0, x) => arith.negf(x);
    addf_assoc: arith.addf(arith.addf(a, b), c) => arith.addf(a, arith.addf(b, c));
    reciprocal: arith.divf(x, c: Float) => arith.mulf(x, { c.with_value(1.0) / c });
    fuse:       arith.addf(arith.mulf(a, b), c) => math.fma(a, b, c);
    not_less:   arith.xori(arith.cmpf(a, b) { predicate = olt }, -1) => arith.cmpf(a, b) { predicate = oge };
    select_min: arith.select(arith.cmpf(a, b) { predicate = olt }, a, b) => arith.minimumf(a, b);
    via_float:  arith.fptosi(arith.sitofp(x -> t)) -> t => x;
    sqrt_square: math.sqrt(arith.mulf(x, x)) => math.absf(x);
}

ematch::patterns! {
    struct Right;

    unsigned_half: arith.divui(x, 2) => arith.shrui(x, 1);
    keeps_flags:   arith.addi(a, b) { overflowFlags } => arith.addi(b, a) { overflowFlags };
    never_wraps:   arith.addi(x, 0) { .. } => x;
    drops_flags:   arith.subi(arith.addi(a, b) { overflowFlags = _f }, b) => a;
    analysis KnownBits;
    even:          arith.andi(x, 1) if cx.fact::<KnownBits>(x)?.zeros().bit(0) => 0;
    byte_mask:     arith.andi(x, 255) -> i8 => x;
    addf_zero:     arith.addf(x, -0.0) => x;
    mulf_zero:     arith.mulf(_, 0.0) { fastmath = [nnan, nsz] } => 0.0;
    not_less:      arith.xori(arith.cmpf(a, b) { predicate = olt }, -1) => arith.cmpf(a, b) { predicate = uge };
}

fn check(rules: &impl Rules) -> CheckReport {
    RuleChecker::new(rules).cases(10_000).run().unwrap()
}

/// What the report says of each rule that does not hold, without the rule's place.
fn findings(report: &CheckReport) -> String {
    let lines = report.rules().iter().filter_map(|rule| match rule.judgement() {
        Judgement::Wrong(text) | Judgement::Unjudged(text) => {
            Some(format!("{}: {text}\n", rule.name()))
        }
        _ => None,
    });
    lines.collect()
}

#[test]
fn catches_each_wrong_rule() {
    let report = check(&Wrong);
    let missed = report.rules().iter().filter(|it| !matches!(it.judgement(), Judgement::Wrong(_)));
    assert_eq!(missed.map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn catches_them_when_loaded_too() {
    let loaded = Patterns::parse(&Wrong.to_pdl().unwrap()).unwrap();
    let report = check(&loaded.with_natives(ematch::Natives::of(&Wrong)));
    // Printed rules have no analyses.
    assert_eq!(report.unjudged().map(|it| it.name()).collect::<Vec<_>>(), ["odd_is_one"]);
    assert_eq!(report.wrong().count(), Wrong.rule_names().len() - 1, "{report}");
}

#[test]
fn passes_the_right_ones() {
    assert_eq!(findings(&check(&Right)), "");
}

#[test]
#[should_panic(expected = "rule 'div_self' is wrong")]
fn fails_a_test() {
    check(&Wrong).assert_none_wrong();
}

#[test]
fn shows_counter_examples() {
    ematch::patterns! {
        struct Shown;
        signed_half: arith.divsi(x, 2) => arith.shrsi(x, 1);
        any_flags:   arith.addi(a, b) { .. } => arith.addi(b, a);
        addf_zero:   arith.addf(x, 0.0) => x;
    }
    assert_data_eq!(
        findings(&check(&Shown)),
        str![[r#"
signed_half: %2 is -3, but %4 is -4
  %0 = -7 : i4
  %1 = arith.constant 2 : i4
  %2 = arith.divsi %0, %1 : i4  // -3
  %3 = arith.constant 1 : i4
  %4 = arith.shrsi %0, %3 : i4  // -4
any_flags: %2 is poison, but %3 is 7
  %0 = -1 : i4
  %1 = -8 : i4
  %2 = arith.addi %0, %1 overflow<nsw> : i4  // poison
  %3 = arith.addi %1, %0 : i4  // 7
  The rule does not mention this attribute, so it matches ops that have it.
addf_zero: %2 is 0.0, but %0 is -0.0
  %0 = -0.0 : f32
  %1 = arith.constant 0.000000e+00 : f32
  %2 = arith.addf %0, %1 : f32  // 0.0

"#]]
    );
}

#[test]
fn tries_each_predicate_that_a_rule_does_not_mention() {
    ematch::patterns! {
        struct AnyPredicate;
        never: arith.cmpi(x, x) { .. } => 0;
    }
    assert_data_eq!(
        findings(&check(&AnyPredicate)),
        str![[r#"
never: %1 is true, but %2 is false
  %0 = 0 : i4
  %1 = arith.cmpi %0, %0 {eq} : i1  // true
  %2 = arith.constant false
  The rule does not mention this attribute, so it matches ops that have it.

"#]]
    );
}

#[test]
fn says_why_it_cannot_judge() {
    ematch::patterns! {
        struct Open;
        foreign: "my.op"(x) => x;
        rounded: math.cos(arith.negf(x)) => math.cos(x);
        reassoc: arith.addf(arith.addf(a, b) { fastmath = fastmath @ [reassoc, ..] }, c) { fastmath }
            => arith.addf(a, arith.addf(b, c) { fastmath }) { fastmath };
        never:   arith.addi(x, n: u64) if n == 123_456_789 => x;
    }
    let report = check(&Open);
    report.assert_none_wrong();
    assert_data_eq!(
        findings(&report),
        str![[r#"
foreign: what 'my.op' computes is not known
rounded: its result depends on how the maths library rounds
reassoc: it is not exact, which its fastmath flags may permit
never: its guards accepted nothing that was tried

"#]]
    );
}

#[test]
fn strict_mode_tries_a_narrow_index_vectors_and_the_total_model() {
    ematch::patterns! {
        struct Lenient;
        wide_index: arith.shrui(arith.shli(x, 40), 40) -> index => arith.andi(x, 0xFF_FFFF);
        scalar_condition: arith.select(c, 1, 0) -> t if t.to_string().contains("i8")
            => arith.extui(c);
        both_trap: arith.divui(x, 0) => arith.remui(x, 0);
    }
    assert_eq!(findings(&check(&Lenient)), "");
    let report = RuleChecker::new(&Lenient).cases(10_000).strict(true).run().unwrap();
    assert_eq!(report.wrong().count(), 3, "{report}");
}

#[test]
fn notes_the_rules_that_spread_poison() {
    ematch::patterns! {
        struct Selects;
        to_and:  arith.select(c, y, false) -> i1 => arith.andi(c, y);
        swapped: arith.select(arith.xori(c, true), a, b) => arith.select(c, b, a);
    }
    assert_data_eq!(
        check(&Selects).to_string(),
        str![[r#"
note: rule 'to_and' can spread the poison of an operand: --ematch-optimize guards against that, and the greedy driver does not
checked 2 rule(s): 2 hold, 0 wrong, 0 not judged
"#]]
    );
}

#[test]
fn judges_an_op_as_the_one_that_it_computes() {
    ematch::patterns! {
        struct Spelled;
        swapped:     llvm.add(a, b) => llvm.add(b, a);
        subtracted:  llvm.add(a, b) => llvm.sub(a, b);
        cancelled:   index.sub(index.add(a, b), b) => a;
        first_alone: index.add(a, _) => a;
    }
    let report = check(&Spelled);
    assert_eq!(
        report.wrong().map(|it| it.name()).collect::<Vec<_>>(),
        ["subtracted", "first_alone"]
    );
    assert_eq!(report.unjudged().count(), 0, "{report}");
}

#[test]
fn a_rule_may_drop_fast_math_flags_only_if_it_says_so() {
    ematch::patterns! {
        struct Dropping;
        says_so: math.absf(arith.negf(x) { fastmath = _f }) => math.absf(x);
        silent:  math.absf(arith.negf(x) { .. }) => math.absf(x);
    }
    assert_eq!(check(&Dropping).wrong().map(|it| it.name()).collect::<Vec<_>>(), ["silent"]);
}

#[test]
fn a_check_that_is_interrupted_fails() {
    let rule = r#"pdl.pattern @same : benefit(1) {
      %t = type
      %x = operand : %t
      %and = operation "arith.andi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      rewrite %and { replace %and with (%x : !pdl.value) }
    }"#;
    let passes = ematch_runtime::passes::built_in();
    let pass = passes.iter().find(|pass| pass.name() == "ematch-check-patterns").unwrap();
    let (options, mut context) =
        (pass.parse_options("cases=10").unwrap(), ematch_runtime::passes::Context::default());
    let interrupt = context.interrupt();
    let mut check = || pass.run(&mut ematch::Module::parse(rule).unwrap(), &options, &mut context);
    assert!(check().is_ok());
    interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
    assert!(check().unwrap_err().message().contains("the check was interrupted"));
}

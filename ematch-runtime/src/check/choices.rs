//! The attributes that a rule leaves open: those it binds, and the flags it does not mention.

use crate::arith::{FloatPredicate, IntPredicate};
use crate::ir::{Attribute, Name, Type};
use crate::pattern::Var;
use crate::pattern::pdl::{Pattern, Statement};

/// An attribute that the match part binds without giving its value.
pub(super) struct OpenAttribute {
    pub(super) var: Var,
    /// What it can be, or nothing for the value of a constant, which depends on its type.
    pub(super) cases: Option<Vec<Attribute>>,
}

/// A flag or a predicate that a matched op may carry although the rule does not say so.
#[derive(Clone)]
pub(super) struct UnmentionedFlag {
    pub(super) op: Var,
    pub(super) name: Name,
    pub(super) value: Attribute,
}

pub(super) fn open_attributes(pattern: &Pattern) -> Vec<OpenAttribute> {
    let uses = |var: Var| {
        matched_ops(pattern).find_map(|(_, op, attributes)| {
            attributes.iter().find(|(_, used)| *used == var).map(|(name, _)| (op, name))
        })
    };
    let open = pattern.matching.iter().filter_map(|statement| match statement.node {
        Statement::Attribute(var, _) => Some(var),
        _ => None,
    });
    let cases_of = |var: Var| {
        let (op, name) = uses(var)?;
        let mut cases = cases(op, name)?;
        // Overflow flags only add poison, and a rule that binds them to drop them says that it may
        // remove that poison. So it must hold without them.
        if name == "overflowFlags" && is_dropped(pattern, var) {
            cases.truncate(1);
        }
        Some(cases)
    };
    open.map(|var| OpenAttribute { var, cases: cases_of(var) }).collect()
}

/// Whether a rule binds some op's `fastmath` only to drop it, and so says that it may remove poison.
pub(super) fn drops_fast_math(pattern: &Pattern) -> bool {
    let mut bound = matched_ops(pattern).flat_map(|(_, _, attributes)| attributes);
    let open = open_attributes(pattern);
    bound.any(|(name, var)| {
        name == "fastmath" && open.iter().any(|it| it.var == *var) && is_dropped(pattern, *var)
    })
}

/// Whether nothing uses an attribute but the one op that binds it.
fn is_dropped(pattern: &Pattern, var: Var) -> bool {
    let uses = pattern.matching.iter().chain(&pattern.rewrite).filter(|it| match &it.node {
        Statement::Operation(_, op) => op.attributes.iter().any(|(_, used)| *used == var),
        Statement::Constraint { call, .. } | Statement::Rewrite(call) => {
            call.arguments.contains(&var)
        }
        _ => false,
    });
    uses.count() == 1
}

pub(super) fn unmentioned_flags(pattern: &Pattern) -> Vec<UnmentionedFlag> {
    let mut flags = Vec::new();
    for (op, op_name, attributes) in matched_ops(pattern) {
        for &name in flags_of(op_name) {
            if attributes.iter().all(|(mentioned, _)| mentioned != name) {
                let values = cases(op_name, name).into_iter().flatten();
                flags.extend(values.map(|value| UnmentionedFlag { op, name: name.into(), value }));
            }
        }
    }
    flags
}

fn matched_ops(pattern: &Pattern) -> impl Iterator<Item = (Var, &str, &[(Name, Var)])> {
    pattern.matching.iter().filter_map(|statement| match &statement.node {
        Statement::Operation(var, op) => Some((*var, op.name.as_deref()?, &op.attributes[..])),
        _ => None,
    })
}

/// The properties that change what an op computes.
fn flags_of(op: &str) -> &'static [&'static str] {
    let (dialect, mnemonic) = op.split_once('.').unwrap_or_default();
    match mnemonic {
        "addi" | "subi" | "muli" | "shli" | "trunci" => &["overflowFlags"],
        "divsi" | "divui" | "shrsi" | "shrui" => &["isExact"],
        "cmpi" => &["predicate"],
        "cmpf" => &["predicate", "fastmath"],
        "truncf" => &["fastmath", "roundingmode"],
        "absi" | "ctlz" | "cttz" | "ctpop" | "ipowi" => &[],
        _ if dialect == "math" || mnemonic.ends_with('f') => &["fastmath"],
        _ => &[],
    }
}

/// The values to try for a property of an op.
fn cases(op: &str, property: &str) -> Option<Vec<Attribute>> {
    let keywords = |name: &str, cases: &[&str]| {
        cases.iter().map(|case| Attribute::dialect(&format!("arith.{name}<{case}>"))).collect()
    };
    let numbers = |count, width| {
        (0..count).map(|n| Attribute::integer(n as u64, Type::integer(width))).collect()
    };
    Some(match (op, property) {
        ("arith.cmpi", "predicate") => numbers(IntPredicate::ALL.len(), 64),
        ("arith.cmpf", "predicate") => numbers(FloatPredicate::ALL.len(), 64),
        (_, "roundingmode") => numbers(5, 32),
        (_, "isExact") => vec![Attribute::unit()],
        (_, "overflowFlags") => keywords("overflow", &["none", "nsw", "nuw", "nsw, nuw"]),
        (_, "fastmath") => keywords(
            "fastmath",
            &[
                "none",
                "nnan",
                "ninf",
                "nsz",
                "nnan,ninf",
                "nnan,nsz",
                "ninf,nsz",
                "nnan,ninf,nsz",
                "fast",
            ],
        ),
        _ => return None,
    })
}

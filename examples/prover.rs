//! A prover for Boolean formulas: a formula is a theorem if it lands in the e-class of `true`.
//!
//! `cargo run --example prover -- '(-> (& p q) (| q r))'`

use ematch::{Backoff, EGraph, Error, Optimizer, Term};

ematch::patterns! {
    struct Logic;

    language logic {
        truth { value: bool };
        var { name: String };
        not(p) as "~";
        and(p, q) as "&";
        or(p, q) as "|";
        implies(p, q) as "->";
    }

    implication: implies(p, q) => or(not(p), q);
    not_not:     not(not(p)) => p;

    for (op, dual, unit, zero) in [(and, or, true, false), (or, and, false, true)] {
        comm:       op(p, q) => op(q, p);
        assoc:      op(p, op(q, r)) => op(op(p, q), r);
        identity:   op(p, unit) => p;
        annihilate: op(_, zero) => zero;
        idempotent: op(p, p) => p;
        complement: op(p, not(p)) => zero;
        negate:     not(unit) => zero;
        absorb:     op(p, dual(p, _)) => p;
        resolve:    op(p, dual(not(p), q)) => op(p, q);
        resolve_not: op(not(p), dual(p, q)) => op(not(p), q);
        de_morgan:  not(op(p, q)) <=> dual(not(p), not(q));
    }
    distribute: or(p, and(q, r)) => and(or(p, q), or(p, r));
}

/// Formulas built in Rust: three theorems, and a fallacy.
fn samples() -> Vec<Term> {
    let [p, q, r] = &["p", "q", "r"].map(Logic::var);
    let p_gives_q = &Logic::implies(p, q);
    vec![
        Logic::implies(Logic::and(p, p_gives_q), q),
        Logic::implies(Logic::implies(p_gives_q, p), p),
        Logic::implies(Logic::and(p_gives_q, Logic::implies(q, r)), Logic::implies(p, r)),
        Logic::implies(Logic::and(q, p_gives_q), p),
    ]
}

fn main() -> Result<(), Error> {
    let given = std::env::args().skip(1).map(|text| Term::parse(&Logic, &text));
    let given = given.collect::<Result<Vec<_>, _>>()?;
    let optimizer = Optimizer::new(&Logic).max_nodes(20_000).backoff(Backoff::default());
    for formula in if given.is_empty() { samples() } else { given } {
        let mut egraph = EGraph::new(&Logic);
        let (claim, truth) = (egraph.add(&formula)?, egraph.add(Logic::truth(true))?);
        if egraph.prove(&optimizer, claim, truth)? {
            println!("proved: {formula}");
        } else {
            println!("not proved: {formula}, which is {}", egraph.extract(claim));
        }
    }
    Ok(())
}

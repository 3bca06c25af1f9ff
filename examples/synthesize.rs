//! Finds rules of Boolean algebra: equations between small terms that the earlier rules cannot prove.
//!
//! Terms with one truth table are equal. Each such pair is tried on a clone of the e-graph, since
//! saturation fills it with terms that are too large to be wanted.
//!
//! `cargo run --example synthesize`

use std::collections::HashMap;

use ematch::{EGraph, Error, Id, Optimizer, Rewrites, SymbolLang, Term};

const VARIABLES: [(&str, u8); 3] = [("a", 0b1010_1010), ("b", 0b1100_1100), ("c", 0b1111_0000)];
const MOST_OPS: usize = 2;

/// Every term with this many ops, given all the smaller ones by size, and its truth table.
fn terms_of_size(smaller: &[Vec<(Term, u8)>]) -> Vec<(Term, u8)> {
    let Some(last) = smaller.last() else {
        return VARIABLES.map(|(name, table)| (SymbolLang::leaf(name), table)).into();
    };
    let mut terms: Vec<_> = last.iter().map(|(a, x)| (SymbolLang::op("not", [a]), !x)).collect();
    for (lefts, rights) in smaller.iter().zip(smaller.iter().rev()) {
        for ((a, x), (b, y)) in lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b))) {
            terms.push((SymbolLang::op("and", [a, b]), x & y));
            terms.push((SymbolLang::op("or", [a, b]), x | y));
        }
    }
    terms
}

/// The term as a pattern, with a variable for each leaf.
fn pattern(term: &Term) -> String {
    term.fold(|term, operands: &[String]| match operands {
        [] => format!("?{}", term.symbol()),
        _ => format!("({} {})", term.symbol(), operands.join(" ")),
    })
}

fn main() -> Result<(), Error> {
    let (mut egraph, mut rules) = (EGraph::new(&SymbolLang), Rewrites::new(&SymbolLang));
    let (mut by_size, mut smallest) = (Vec::new(), HashMap::<u8, (Term, Id)>::new());
    for _ in 0..=MOST_OPS {
        by_size.push(terms_of_size(&by_size));
    }
    let mut optimizer = Optimizer::owning(rules.clone());
    for (term, table) in by_size.iter().flatten() {
        let class = egraph.add(term)?;
        let (known, known_class) = smallest.entry(*table).or_insert((term.clone(), class));
        if !egraph.clone().prove(&optimizer, class, *known_class)? {
            let (name, left, right) =
                (format!("rule{}", rules.len()), pattern(term), pattern(known));
            // A rule is refused if its right side has a variable that its left side lacks.
            if let Ok(rule) = rules.add(&name, &left, &right) {
                println!("{rule}");
                optimizer = Optimizer::owning(rules.clone()).max_iterations(3);
            }
        }
        egraph.union(class, *known_class)?;
    }
    println!("{} rules, from {} terms", rules.len(), by_size.iter().flatten().count());
    Ok(())
}

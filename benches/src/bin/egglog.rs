//! egglog as an engine, at its fastest: a table for each operator and one for all leaves, and terms
//! added through its Rust API, so that none is parsed or type-checked.

use std::collections::HashSet;
use std::fmt::Write as _;

use egglog::{EGraph, RawValues, Value, Write as _};
use ematch_benches::problem::{Graph, Pattern, Problem, Symbol};
use ematch_benches::{Job, Measurement, Result};

const LEAF: &str = "Leaf";

fn main() -> Result {
    let job = Job::from_arguments()?;
    let problem = Problem::read(&job)?;
    let table = |(number, symbol): (usize, &Symbol)| {
        matches!(symbol, Symbol::Operator(_)).then(|| format!("Op{number}"))
    };
    let tables: Vec<_> = problem.symbols.iter().enumerate().map(table).collect();

    let mut empty = EGraph::new(job.threads);
    empty.parse_and_run_program(None, &program(&problem, &tables)?)?;
    // A first run plans the rules. That, and copying them for each graph, count as loading.
    empty.step_rules("")?;

    let mut measurement = Measurement::new(&job);
    for graph in &problem.graphs {
        let mut egraph = empty.clone();
        measurement.time(|| import(&mut egraph, graph, &tables))?;
        let (mut sizes, mut changed) = (Vec::new(), true);
        while changed && sizes.len() < job.iterations {
            changed = measurement.time(|| egraph.step_rules(""))?.updated;
            measurement.note_peak_memory();
            sizes.push(size(&egraph, &tables)?);
        }
        measurement.add_graph(&sizes);
    }
    measurement.print()
}

fn program(problem: &Problem, tables: &[Option<String>]) -> Result<String> {
    let mut text = format!("(sort Term) (constructor {LEAF} (i64) Term)\n");
    for (symbol, table) in problem.symbols.iter().zip(tables) {
        if let (Symbol::Operator(arity), Some(table)) = (symbol, table) {
            writeln!(text, "(constructor {table} ({}) Term)", "Term ".repeat(*arity))?;
        }
    }
    // egglog refuses a rule that it has already.
    let mut seen = HashSet::new();
    for rule in &problem.rules {
        let rule = format!("(rewrite {} {})\n", term(&rule.lhs, tables), term(&rule.rhs, tables));
        text.extend(seen.insert(rule.clone()).then_some(rule));
    }
    Ok(text)
}

fn term(pattern: &Pattern, tables: &[Option<String>]) -> String {
    match pattern {
        Pattern::Variable(number) => format!("v{number}"),
        Pattern::Node(symbol, operands) => {
            let operands: Vec<_> = operands.iter().map(|it| term(it, tables)).collect();
            match &tables[*symbol as usize] {
                Some(table) => format!("({table} {})", operands.join(" ")),
                None => format!("({LEAF} {symbol})"),
            }
        }
    }
}

fn import(egraph: &mut EGraph, graph: &Graph, tables: &[Option<String>]) -> Result {
    let mut values: Vec<Value> = Vec::with_capacity(graph.nodes.len());
    Ok(egraph.update(|mut state| {
        for (symbol, operands) in &graph.nodes {
            let operands = RawValues(operands.iter().map(|&operand| values[operand]).collect());
            values.push(match &tables[*symbol as usize] {
                Some(table) => state.add(table, operands)?,
                None => state.add(LEAF, i64::from(*symbol))?,
            });
        }
        Ok(())
    })?)
}

/// The numbers of classes and of nodes.
fn size(egraph: &EGraph, tables: &[Option<String>]) -> Result<(usize, usize)> {
    let (mut classes, mut nodes) = (HashSet::new(), 0);
    for table in tables.iter().flatten().map(String::as_str).chain([LEAF]) {
        egraph.constructor_enodes(table, |node| {
            classes.insert(node.eclass);
            nodes += 1;
        })?;
    }
    Ok((classes.len(), nodes))
}

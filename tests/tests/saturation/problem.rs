//! Rules and terms as s-expressions, as MLIR, and at random.
//!
//! The op `add` is `"t.add"` in MLIR, and a number is a `"t.num"` with that `value`.

use std::collections::HashMap;
use std::fmt::Write;

use ematch::{Dialects, Module, Patterns, Source};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::naive::{Naive, Term};

/// Reads `(add ?a (neg 1))`.
pub fn term(text: &str) -> Term {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let mut stack = vec![Vec::new()];
    for token in spaced.split_whitespace() {
        let term = match token {
            "(" => {
                stack.push(Vec::new());
                continue;
            }
            ")" => {
                let mut list = stack.pop().unwrap();
                let Term::Op(op, _) = list.remove(0) else { panic!("{text} lacks an op") };
                Term::Op(op, list)
            }
            _ if token.starts_with('?') => Term::Variable(token[1..].into()),
            _ => Term::Op(token.into(), Vec::new()),
        };
        stack.last_mut().unwrap().push(term);
    }
    stack.remove(0).remove(0)
}

/// Reads `left => right`.
pub fn rule(text: &str) -> [Term; 2] {
    let (left, right) = text.split_once("=>").unwrap();
    [term(left), term(right)]
}

/// Loads lines of `name: left => right`.
pub fn rules(text: &str) -> Patterns {
    let lines = text.lines().filter_map(|line| line.trim().split_once(':'));
    let patterns = lines.map(|(name, text)| pdl(name, &rule(text), false));
    Patterns::parse(&patterns.collect::<String>()).unwrap()
}

/// A range of result types, which no plan covers, leaves the rule to the general matcher.
pub fn pdl(name: &str, [left, right]: &[Term; 2], is_general: bool) -> String {
    let (types, kind) = if is_general { ("types", "range<type>") } else { ("type", "type") };
    let mut text = format!("pdl.pattern @{name} : benefit(1) {{\n%t = {types}\n");
    let mut writer =
        PdlWriter { text: &mut text, result: format!("%t : !pdl.{kind}"), names: Vec::new() };
    let root = writer.term(left);
    writeln!(writer.text, "rewrite {root}_op {{").unwrap();
    let replacement = writer.term(right);
    text + &format!("replace {root}_op with ({replacement} : !pdl.value)\n}}\n}}\n")
}

struct PdlWriter<'a> {
    text: &'a mut String,
    result: String,
    names: Vec<String>,
}

impl PdlWriter<'_> {
    fn term(&mut self, term: &Term) -> String {
        let (op, operands) = match term {
            Term::Op(op, operands) => (op, operands),
            Term::Variable(name) => {
                if !self.names.contains(name) {
                    writeln!(self.text, "%{name} = operand").unwrap();
                    self.names.push(name.clone());
                }
                return format!("%{name}");
            }
        };
        let operands: Vec<_> = operands.iter().map(|it| self.term(it)).collect();
        let (name, result) = (format!("%n{}", self.text.len()), &self.result);
        let head = match &operands[..] {
            [] if op.parse::<i32>().is_ok() => {
                writeln!(self.text, "{name}_value = attribute = {op} : i32").unwrap();
                format!("\"t.num\" {{\"value\" = {name}_value}}")
            }
            [] => format!("\"t.{op}\""),
            _ => format!(
                "\"t.{op}\"({} : {})",
                operands.join(", "),
                vec!["!pdl.value"; operands.len()].join(", ")
            ),
        };
        writeln!(
            self.text,
            "{name}_op = operation {head} -> ({result})\n{name} = result 0 of {name}_op"
        )
        .unwrap();
        name
    }
}

/// Appends the ops of a term, and gives its value.
pub fn write_ops(term: &Term, text: &mut String) -> String {
    let Term::Op(op, operands) = term else { panic!("a program has no pattern variables") };
    let operands: Vec<_> = operands.iter().map(|it| write_ops(it, text)).collect();
    let (name, types) = (format!("%v{}", text.len()), vec!["i32"; operands.len()].join(", "));
    let head = match op.parse::<i32>() {
        Ok(number) => format!("\"t.num\"() {{value = {number} : i32}}"),
        Err(_) => format!("\"t.{op}\"({})", operands.join(", ")),
    };
    writeln!(text, "{name} = {head} : ({types}) -> i32").unwrap();
    name
}

/// A function that returns each of the terms.
pub fn function(name: &str, terms: &[Term]) -> String {
    let mut body = String::new();
    let results: Vec<_> = terms.iter().map(|term| write_ops(term, &mut body)).collect();
    let (results, types) = (results.join(", "), vec!["i32"; terms.len()].join(", "));
    format!("func.func @{name}() -> ({types}) {{\n{body}return {results} : {types}\n}}\n")
}

/// Parses a module in which the ops of `t` are pure.
pub fn module(text: &str) -> Module {
    let mut dialects = Dialects::default();
    dialects.assume_pure("t");
    Module::parse_with(Source::new("test.mlir", text), &dialects)
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn program(terms: &[&str]) -> Module {
    module(&function("f", &terms.iter().map(|text| term(text)).collect::<Vec<_>>()))
}

/// The e-graph that the ops of `t` and the class ops of a module stand for.
pub fn stored_graph(module: &Module) -> Naive {
    let (mut graph, mut classes) = (Naive::default(), HashMap::new());
    for op in module.pre_order(module.root()).into_iter().map(|op| &module[op]) {
        let values = op.results().iter().chain(&op.operands);
        let ids: Vec<_> =
            values.map(|&it| *classes.entry(it).or_insert_with(|| graph.new_class())).collect();
        if let Some(name) = op.name.strip_prefix("t.") {
            let number = op.attribute("value").and_then(|it| it.as_i64()).map(|it| it.to_string());
            let class = graph.add_node((number.unwrap_or(name.into()), ids[1..].to_vec()));
            graph.union(class, ids[0]);
        } else if op.name == "equivalence.class" {
            ids.iter().for_each(|&member| _ = graph.union(ids[0], member));
        }
    }
    graph.rebuild();
    graph
}

const OPS: [(&str, usize); 8] = [
    ("neg", 1),
    ("add", 2),
    ("add", 2),
    ("add", 2),
    ("mul", 2),
    ("mul", 2),
    ("fma", 3),
    ("wide", 5),
];

pub fn random_term(random: &mut SmallRng, depth: usize, leaves: &[Term]) -> Term {
    let &(op, count) = OPS.choose(random).unwrap();
    let mut operand = |_| match depth {
        1.. if random.random_ratio(1, count.max(2) as u32) => {
            random_term(random, depth - 1, leaves)
        }
        _ => leaves.choose(random).unwrap().clone(),
    };
    Term::Op(op.into(), (0..count).map(&mut operand).collect())
}

pub fn random_rule(random: &mut SmallRng) -> [Term; 2] {
    fn variables(term: &Term) -> Vec<Term> {
        match term {
            Term::Variable(_) => vec![term.clone()],
            Term::Op(_, operands) => operands.iter().flat_map(variables).collect(),
        }
    }
    let depth = random.random_range(0..3);
    let left = random_term(random, depth, &["?a", "?a", "?b", "?b", "?c", "?d", "0"].map(term));
    let leaves = [variables(&left), vec![term("1")]].concat();
    let right = match random.random_range(0..4) {
        0 => leaves.choose(random).unwrap().clone(),
        depth => random_term(random, depth / 2, &leaves),
    };
    [left, right]
}

//! Saturation by brute force, straight from `pdl`. It shares no stage with the product.
//!
//! It knows what the random problems use: pure ops, ranges at the end of a list, and no natives.

use std::collections::HashMap;

use ematch::{Attribute, Module, Type};
use ematch_runtime::pattern::pdl::{Operation, Pattern, Replacement, Statement};
use ematch_runtime::pattern::{Kind, Spanned, Var, pipeline, read};

use crate::egraph::{ClassId, EGraph, Node};

/// What a variable stands for. A single value or type is a list of one.
#[derive(Clone, PartialEq)]
enum Bound {
    Node(usize),
    Classes(Vec<ClassId>),
    Types(Vec<Type>),
    Attribute(Attribute),
}

#[derive(Clone, Default)]
struct Bindings(HashMap<Var, Bound>);

/// Finds all matches, applies them all, and restores congruence.
pub fn iterate(graph: &mut EGraph, patterns: &str) {
    let module = Module::parse(patterns).unwrap();
    let Ok(pipeline::Patterns::Pdl(patterns)) = read::patterns(&module, module.root()) else {
        panic!("not pdl")
    };
    let before = graph.clone();
    for pattern in &patterns {
        let mut matches = Vec::new();
        search(&before, pattern, &pattern.matching, Bindings::default(), &mut matches);
        matches.into_iter().for_each(|bindings| rewrite(graph, pattern, bindings));
    }
    while merge_equal_nodes(graph) {}
}

/// Meets the statements last to first, so a variable is bound by its user before it is checked.
fn search(
    graph: &EGraph,
    pattern: &Pattern,
    statements: &[Spanned<Statement>],
    mut bindings: Bindings,
    matches: &mut Vec<Bindings>,
) {
    let Some((last, earlier)) = statements.split_last() else { return matches.push(bindings) };
    if let Statement::Operation(op, _) | Statement::Result(_, op, _) | Statement::Results(_, op, _) =
        last.node
        && !bindings.0.contains_key(&op)
    {
        for node in (0..graph.nodes.len()).filter(|&node| is_matchable(&graph.nodes[node])) {
            let mut bindings = bindings.clone();
            bindings.0.insert(op, Bound::Node(node));
            search(graph, pattern, statements, bindings, matches);
        }
    } else if check(graph, pattern, &last.node, &mut bindings).is_some() {
        search(graph, pattern, earlier, bindings, matches);
    }
}

fn check(graph: &EGraph, pattern: &Pattern, statement: &Statement, b: &mut Bindings) -> Option<()> {
    let types_of =
        |classes: &[ClassId]| classes.iter().map(|&it| graph.types[it].clone()).collect();
    match statement {
        Statement::Operation(op, Operation { name, operands, attributes, types }) => {
            let node = &graph.nodes[b.node(*op)];
            name.as_ref().is_none_or(|name| *name == *node.name).then_some(())?;
            b.bind_list(pattern, operands, &node.operands, |it| Bound::Classes(it.into()))?;
            b.bind_list(pattern, types, &node.results, |it| Bound::Types(types_of(it)))?;
            attributes.iter().try_for_each(|(name, var)| {
                b.bind(*var, Bound::Attribute(node.attributes.get(name)?.clone()))
            })
        }
        &Statement::Result(var, op, index) => {
            let result = graph.nodes[b.node(op)].results.get(index as usize)?;
            b.bind(var, Bound::Classes(vec![*result]))
        }
        &Statement::Results(var, op, None) => {
            let results = Some(&graph.nodes[b.node(op)].results).filter(|it| !it.is_empty())?;
            b.bind(var, Bound::Classes(results.clone()))
        }
        &Statement::Operand(var, Some(ty)) => {
            b.bind(ty, Bound::Types(types_of(&b.classes(&[var]))))
        }
        Statement::Attribute(var, Some(ty)) => {
            b.bind(*ty, Bound::Types(vec![b.attribute(*var).ty()?.clone()]))
        }
        Statement::Type(var, Some(ty)) => b.bind(*var, Bound::Types(vec![ty.clone()])),
        Statement::ConstantAttribute(var, value) => b.bind(*var, Bound::Attribute(value.clone())),
        Statement::Operand(_, None)
        | Statement::Attribute(_, None)
        | Statement::Type(_, None)
        | Statement::Types(_, None) => Some(()),
        other => unimplemented!("{other:?}"),
    }
}

fn rewrite(graph: &mut EGraph, pattern: &Pattern, mut b: Bindings) {
    for statement in &pattern.rewrite {
        match &statement.node {
            Statement::Operation(op, Operation { name, operands, attributes, types }) => {
                let results = b.types(types).into_iter().map(|ty| graph.add_class(ty)).collect();
                let mut node = Node::new(name.as_deref().unwrap(), b.classes(operands), results);
                node.attributes
                    .extend(attributes.iter().map(|it| (it.0.clone(), b.attribute(it.1))));
                b.0.insert(*op, Bound::Node(graph.nodes.len()));
                graph.nodes.push(node);
            }
            Statement::Replace(op, replacement) => {
                let new = match replacement {
                    Replacement::Operation(new) => graph.nodes[b.node(*new)].results.clone(),
                    Replacement::Values(values) => b.classes(values),
                };
                let old = graph.nodes[b.node(*op)].results.clone();
                old.into_iter().zip(new).for_each(|(old, new)| graph.union(old, new));
            }
            Statement::Erase(_) | Statement::Results(..) | Statement::Range(..) => {}
            definition => check(graph, pattern, definition, &mut b).unwrap(),
        }
    }
}

fn is_matchable(node: &Node) -> bool {
    node.name.contains('.') && !node.results.is_empty()
}

/// Says whether there were any.
fn merge_equal_nodes(graph: &mut EGraph) -> bool {
    graph.canonicalize();
    let (nodes, mut known) = (std::mem::take(&mut graph.nodes), HashMap::new());
    graph.nodes.extend(nodes.iter().filter(|node| !is_matchable(node)).cloned());
    for node in nodes.iter().filter(|node| is_matchable(node)) {
        let types: Vec<_> = node.results.iter().map(|&it| graph.types[it].clone()).collect();
        let key = (&node.name, &node.attributes, &node.operands, types);
        let first: &Node = known.entry(key).or_insert_with(|| {
            graph.nodes.push(node.clone());
            node
        });
        first
            .results
            .iter()
            .zip(&node.results)
            .for_each(|(&left, &right)| graph.union(left, right));
    }
    graph.nodes.len() < nodes.len()
}

impl Bindings {
    fn bind(&mut self, var: Var, bound: Bound) -> Option<()> {
        (*self.0.entry(var).or_insert(bound.clone()) == bound).then_some(())
    }

    fn bind_list(
        &mut self,
        pattern: &Pattern,
        vars: &[Var],
        mut rest: &[ClassId],
        bound: impl Fn(&[ClassId]) -> Bound,
    ) -> Option<()> {
        for &var in vars {
            let is_range = matches!(pattern.vars[var], Kind::Values | Kind::Types);
            let taken = rest.split_off(..if is_range { rest.len() } else { 1 })?;
            self.bind(var, bound(taken))?;
        }
        rest.is_empty().then_some(())
    }

    fn node(&self, var: Var) -> usize {
        let Bound::Node(node) = self.0[&var] else { panic!("not an op") };
        node
    }

    fn attribute(&self, var: Var) -> Attribute {
        let Bound::Attribute(attribute) = &self.0[&var] else { panic!("not an attribute") };
        attribute.clone()
    }

    fn classes(&self, vars: &[Var]) -> Vec<ClassId> {
        let list =
            |var| if let Bound::Classes(it) = &self.0[var] { it } else { panic!("no value") };
        vars.iter().flat_map(list).copied().collect()
    }

    fn types(&self, vars: &[Var]) -> Vec<Type> {
        let list = |var| if let Bound::Types(it) = &self.0[var] { it } else { panic!("no type") };
        vars.iter().flat_map(list).cloned().collect()
    }
}

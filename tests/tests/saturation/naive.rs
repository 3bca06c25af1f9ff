//! Equality saturation as the textbook has it: no index, no plan, no memory of earlier matches.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Variable(String),
    Op(String, Vec<Term>),
}

type Node = (String, Vec<usize>);
type Bindings = BTreeMap<String, usize>;

#[derive(Clone, Default)]
pub struct Naive {
    parents: Vec<usize>,
    nodes: BTreeMap<Node, usize>,
}

impl Naive {
    pub fn new_class(&mut self) -> usize {
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    fn find(&self, class: usize) -> usize {
        if self.parents[class] == class { class } else { self.find(self.parents[class]) }
    }

    pub fn union(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    pub fn add_node(&mut self, node: Node) -> usize {
        let class = self.new_class();
        *self.nodes.entry(node).or_insert(class)
    }

    pub fn add(&mut self, term: &Term, bindings: &Bindings) -> usize {
        match term {
            Term::Variable(name) => bindings[name],
            Term::Op(op, operands) => {
                let operands = operands.iter().map(|it| self.add(it, bindings)).collect();
                self.add_node((op.clone(), operands))
            }
        }
    }

    pub fn rebuild(&mut self) {
        let mut merged = false;
        for ((op, operands), class) in std::mem::take(&mut self.nodes) {
            let node = (op, operands.iter().map(|&it| self.find(it)).collect());
            let class = self.find(class);
            merged |= self.nodes.insert(node, class).is_some_and(|twin| self.union(twin, class));
        }
        if merged {
            self.rebuild();
        }
    }

    pub fn iterate(&mut self, rules: &[[Term; 2]]) {
        let classes = self.classes();
        for [left, right] in rules {
            for &class in classes.keys() {
                for bindings in matches(&classes, left, class, Bindings::new()) {
                    let added = self.add(right, &bindings);
                    self.union(class, added);
                }
            }
        }
        self.rebuild();
    }

    fn classes(&self) -> BTreeMap<usize, Vec<Node>> {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        self.nodes
            .iter()
            .for_each(|(node, &class)| classes.entry(class).or_default().push(node.clone()));
        classes
    }

    /// The classes and the nodes.
    pub fn size(&self) -> (usize, usize) {
        (self.classes().len(), self.nodes.len())
    }

    /// All nodes and their classes, in a numbering that depends only on the terms that they hold.
    pub fn canonical(&self) -> BTreeSet<(Node, usize)> {
        let (mut numbers, mut numbered) = (BTreeMap::new(), BTreeSet::new());
        while numbered.len() < self.nodes.len() {
            let renumber = |((op, operands), class): (&Node, &usize)| {
                let operands =
                    operands.iter().map(|it| numbers.get(it).copied()).collect::<Option<_>>()?;
                Some(((op.clone(), operands), *class))
            };
            let reached: BTreeSet<(Node, usize)> = self.nodes.iter().filter_map(renumber).collect();
            assert!(reached.len() > numbered.len(), "a class holds no finite term");
            for (node, class) in reached {
                let next = numbers.len();
                numbered.insert((node, *numbers.entry(class).or_insert(next)));
            }
        }
        numbered
    }
}

fn matches(
    classes: &BTreeMap<usize, Vec<Node>>,
    term: &Term,
    class: usize,
    mut bound: Bindings,
) -> Vec<Bindings> {
    match term {
        Term::Variable(name) if *bound.entry(name.clone()).or_insert(class) == class => vec![bound],
        Term::Variable(_) => Vec::new(),
        Term::Op(op, terms) => (classes[&class].iter().filter(|node| node.0 == *op))
            .flat_map(|(_, operands)| {
                terms.iter().zip(operands).fold(vec![bound.clone()], |partial, (term, &operand)| {
                    partial.into_iter().flat_map(|it| matches(classes, term, operand, it)).collect()
                })
            })
            .collect(),
    }
}

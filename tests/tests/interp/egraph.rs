//! A stored e-graph as plain lists, with a description that does not depend on the order of its ops.

use std::collections::{BTreeMap, HashMap};

use ematch::{Attribute, Module, Type};
use ematch_runtime::ir::{Definition, Name, OpId, ValueId};
use ematch_runtime::program::stored::{Class, GRAPH, YIELD};

pub type ClassId = usize;

#[derive(Clone)]
pub struct Node {
    /// The op's name, or a word without a dot for what is no op of the program.
    pub name: String,
    /// How many graphs lie between it and the outermost one.
    pub depth: usize,
    pub attributes: BTreeMap<Name, Attribute>,
    pub operands: Vec<ClassId>,
    pub results: Vec<ClassId>,
}

/// Each class op is a class of its own here. Its leader is a member, the node `leader(class)`.
#[derive(Clone, Default)]
pub struct EGraph {
    pub nodes: Vec<Node>,
    pub types: Vec<Type>,
    parents: Vec<ClassId>,
}

/// The description of each outermost graph in a text.
pub fn describe(text: &str) -> String {
    EGraph::read(text).iter().map(EGraph::describe).collect::<Vec<_>>().join("\n\n")
}

impl EGraph {
    /// Each outermost graph in a text.
    pub fn read(text: &str) -> Vec<Self> {
        let module = &Module::parse(text).unwrap();
        let is_outermost = |&op: &OpId| module[op].name == GRAPH && graphs_around(module, op) == 0;
        let graphs = module.pre_order(module.root()).into_iter().filter(is_outermost);
        graphs.map(|graph| Self::of(module, graph)).collect()
    }

    fn of(module: &Module, graph: OpId) -> Self {
        let (mut this, mut classes) = (Self::default(), HashMap::new());
        let mut class = |this: &mut Self, value: ValueId| {
            *classes.entry(value).or_insert_with(|| {
                let class = this.add_class(module.type_of(value).clone());
                if let Definition::Argument(_, number) = module.definition(value) {
                    this.nodes.push(Node::new(format!("arg{number}"), vec![], vec![class]));
                }
                class
            })
        };
        for id in module.pre_order(graph).into_iter().skip(1) {
            let op = &module[id];
            let [operands, results] = [&op.operands[..], op.results()]
                .map(|values| values.iter().map(|&it| class(&mut this, it)).collect::<Vec<_>>());
            let depth = graphs_around(module, id) - 1;
            if let Some(class_op) = Class::of(module, id) {
                let (members, leader) = operands.split_at(class_op.members().len());
                members.iter().for_each(|&member| this.union(member, results[0]));
                if !leader.is_empty() {
                    this.nodes.push(Node { depth, ..Node::new("leader", leader.into(), results) });
                }
                continue;
            }
            let name = match op.name.as_str() {
                YIELD => "yield",
                GRAPH => "graph",
                other => other,
            };
            let attributes = op.properties.iter().chain(op.attributes.iter());
            let attributes = attributes.map(|(name, it)| (name.clone(), it.clone())).collect();
            this.nodes.push(Node { depth, attributes, ..Node::new(name, operands, results) });
        }
        this.canonicalize();
        this
    }

    pub fn add_class(&mut self, ty: Type) -> ClassId {
        self.types.push(ty);
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    pub fn find(&self, mut class: ClassId) -> ClassId {
        while self.parents[class] != class {
            class = self.parents[class];
        }
        class
    }

    pub fn union(&mut self, left: ClassId, right: ClassId) {
        let (left, right) = (self.find(left), self.find(right));
        self.parents[left.max(right)] = left.min(right);
    }

    pub fn canonicalize(&mut self) {
        let found: Vec<_> = (0..self.parents.len()).map(|class| self.find(class)).collect();
        for node in &mut self.nodes {
            node.operands.iter_mut().chain(&mut node.results).for_each(|it| *it = found[*it]);
        }
    }

    /// One line for each class, then one for each op without results. Classes are numbered in
    /// waves: first those of leaves, then those of ops on them, each wave in the order of its text.
    pub fn describe(&self) -> String {
        let mut numbers = HashMap::<ClassId, usize>::new();
        let (mut classes, mut sinks) = (Vec::<Vec<String>>::new(), Vec::new());
        let mut waiting: Vec<&Node> = self.nodes.iter().collect();
        while !waiting.is_empty() {
            let is_ready = |node: &&Node| node.operands.iter().all(|it| numbers.contains_key(it));
            let ready: Vec<_>;
            (ready, waiting) = waiting.into_iter().partition(is_ready);
            assert!(!ready.is_empty(), "a class has no finite term");
            let mut wave: Vec<_> = ready.iter().map(|it| (self.text(it, &numbers), it)).collect();
            wave.sort_by(|left, right| left.0.cmp(&right.0));
            for (text, node) in wave {
                for (index, &class) in node.results.iter().enumerate() {
                    let number = *numbers.entry(class).or_insert(classes.len());
                    classes.resize(numbers.len(), Vec::new());
                    let suffix = if node.results.len() > 1 { &format!(" #{index}") } else { "" };
                    classes[number].push(format!("{text}{suffix}"));
                }
                if node.results.is_empty() {
                    sinks.push(text);
                }
            }
        }
        let line = |(number, members): (_, Vec<_>)| format!("c{number} = {}", members.join(" | "));
        classes.into_iter().enumerate().map(line).chain(sinks).collect::<Vec<_>>().join("\n")
    }

    /// A node without its flags that are `none`, and without its types if they are just `i32`.
    fn text(&self, node: &Node, numbers: &HashMap<ClassId, usize>) -> String {
        let operands = node.operands.iter().map(|class| format!("c{}", numbers[class]));
        let attributes = node.attributes.iter().map(|(name, value)| format!("{name} = {value}"));
        let inside = operands.chain(attributes.filter(|it| !it.ends_with("<none>")));
        let types: Vec<_> = node.results.iter().map(|&it| self.types[it].to_string()).collect();
        let mut text = "inner ".repeat(node.depth) + &node.name;
        text += &format!("({})", inside.collect::<Vec<_>>().join(", "));
        if !types.is_empty() && types != ["i32"] {
            text += &format!(" : {}", types.join(", "));
        }
        text
    }
}

impl Node {
    pub fn new(name: impl Into<String>, operands: Vec<ClassId>, results: Vec<ClassId>) -> Self {
        Self { name: name.into(), depth: 0, attributes: BTreeMap::new(), operands, results }
    }
}

fn graphs_around(module: &Module, op: OpId) -> usize {
    let around = std::iter::successors(module.parent(op), |&op| module.parent(op));
    around.filter(|&op| module[op].name == GRAPH).count()
}

//! The graphs of a module as `egraph-serialize` nodes.

use egraph_serialize::{ClassData, Cost, EGraph, Node};

use super::e_classes::EClasses;
use super::unit::{Placement, Site, Unit};
use crate::extract::Snapshot;
use crate::hash::{HashSet, IndexMap, IndexSet};
use crate::ir::{AttributeKind, Definition, Module, OpId, ValueId};
use crate::program::Costs;
use crate::program::stored::{Class, Graph, YIELD};

impl Snapshot {
    /// The graphs of a module, with classes that `leader` links made one.
    ///
    /// The roots are what the graphs yield and the ops that must run.
    /// Scope and the order of effects are left out.
    pub fn of(module: &Module, costs: &Costs) -> Self {
        Self(write(module, costs))
    }
}

/// What a class of the snapshot stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    /// The e-class for which this value stands.
    Value(ValueId),
    /// An op with no result or with several.
    Op(OpId),
}

struct Member {
    label: String,
    cost: u64,
    children: Vec<Subject>,
}

fn write(module: &Module, costs: &Costs) -> EGraph {
    let mut writer = Writer {
        module,
        costs,
        e_classes: EClasses::default(),
        classes: IndexMap::default(),
        drawn: HashSet::default(),
        roots: IndexSet::default(),
    };
    for owner in Unit::owners(module) {
        writer.add_unit(&Unit::new(module, owner));
    }
    writer.finish()
}

struct Writer<'m> {
    module: &'m Module,
    costs: &'m Costs,
    e_classes: EClasses,
    classes: IndexMap<Subject, Vec<Member>>,
    /// The values that have a node, or need none.
    drawn: HashSet<ValueId>,
    roots: IndexSet<Subject>,
}

impl Writer<'_> {
    fn add_unit(&mut self, unit: &Unit) {
        let module = self.module;
        self.e_classes = EClasses::new(module, unit);
        let inside = || unit.sites.iter().filter(|site| site.placement != Placement::Outside);
        self.drawn.extend(inside().flat_map(|site| module[site.op].results()));
        for site in inside() {
            module[site.op].operands.iter().for_each(|&operand| self.add_if_input(operand));
            if let Some(graph) = Graph::of(module, site.op) {
                let yielded = graph.yielded().iter().map(|&it| self.subject(it));
                self.roots.extend(Vec::from_iter(yielded));
            } else if Class::of(module, site.op).is_none() && module[site.op].name != YIELD {
                self.add_op(site);
            }
        }
    }

    fn add_if_input(&mut self, value: ValueId) {
        if self.drawn.insert(value) {
            let label = match self.module.definition(value) {
                Definition::Argument(_, number) => format!("argument {number}"),
                Definition::Result(op, _) => self.label(op),
            };
            self.add(self.subject(value), Member { label, cost: 0, children: Vec::new() });
        }
    }

    fn add_op(&mut self, site: &Site) {
        let op = &self.module[site.op];
        let subject = match op.results() {
            &[result] => self.subject(result),
            _ => Subject::Op(site.op),
        };
        let cost = self.costs.counted(self.module, site.op);
        let children = op.operands.iter().map(|&operand| self.subject(operand)).collect();
        self.add(subject, Member { label: self.label(site.op), cost, children });
        for (number, &result) in op.results().iter().enumerate().filter(|_| op.results().len() > 1)
        {
            let member = Member { label: format!("#{number}"), cost: 0, children: vec![subject] };
            self.add(self.subject(result), member);
        }
        if !site.is_removable {
            self.roots.insert(subject);
        }
    }

    fn add(&mut self, subject: Subject, member: Member) {
        self.classes.entry(subject).or_default().push(member);
    }

    fn subject(&self, value: ValueId) -> Subject {
        Subject::Value(self.e_classes.find(value))
    }

    /// The op's name, and its properties but for those that say nothing.
    fn label(&self, op: OpId) -> String {
        let op = &self.module[op];
        let is_silent = |kind: &AttributeKind| matches!(kind, AttributeKind::Dialect(text, _) if text.ends_with("<none>"));
        let shown = op.properties.iter().filter(|(_, value)| !is_silent(value.kind()));
        shown.fold(op.name.to_string(), |label, (name, value)| match name.as_str() {
            "value" => format!("{label} {value}"),
            _ => format!("{label} {name}={value}"),
        })
    }

    /// A class op whose only members are class ops has no node, and uses of it are left out.
    fn finish(self) -> EGraph {
        let mut egraph = EGraph::default();
        let number_of = |subject: &Subject| self.classes.get_index_of(subject);
        for (class, (subject, members)) in self.classes.iter().enumerate() {
            for (number, member) in members.iter().enumerate() {
                let children = member.children.iter().filter_map(number_of);
                let node = Node {
                    op: member.label.clone(),
                    children: children.map(|child| format!("{child}.0").into()).collect(),
                    eclass: class.to_string().into(),
                    cost: Cost::new(member.cost as f64).expect("an integer is a number"),
                    subsumed: false,
                };
                egraph.add_node(format!("{class}.{number}"), node);
            }
            if let &Subject::Value(value) = subject {
                let typ = Some(self.module.type_of(value).to_string());
                let data = ClassData { typ, extra: Default::default() };
                egraph.class_data.insert(class.to_string().into(), data);
            }
        }
        let roots = self.roots.iter().filter_map(number_of);
        egraph.root_eclasses = roots.map(|class| class.to_string().into()).collect();
        egraph
    }
}

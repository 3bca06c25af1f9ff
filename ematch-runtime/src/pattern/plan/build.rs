//! Turning each query into a path of steps, and merging the paths into one tree.

use std::collections::BTreeMap;

use super::order::Order;
use super::query::{Creation, Effect, Input, NativeCall, Query, Scalar, Value};
use super::scalars::Scalars;
use super::{
    Action, Argument, Class, Condition, Edge, Filling, Loop, Operand, Plan, PlannedRule, Rewrite,
    Root, Shape, Site, Slot, Sort, Source, Step, Tables, Template, TemplateResult, Term,
};
use crate::egraph::{JoinKey, Kind, fold_operands};
use crate::hash::{IndexMap, IndexSet};
use crate::ir::{Attribute, Span};

#[derive(Default)]
pub(super) struct Builder {
    constants: IndexSet<(Sort, Attribute)>,
    slots: IndexSet<Slot>,
    shapes: IndexSet<Shape>,
    templates: IndexSet<Template>,
    sites: IndexMap<Site, Span>,
    keys: IndexSet<JoinKey>,
    edges: IndexSet<Edge>,
    rules: Vec<PlannedRule>,
    roots: BTreeMap<(usize, Kind), Vec<Step>>,
    loops: usize,
}

/// A query that is being turned into steps.
struct Path<'a> {
    builder: &'a mut Builder,
    query: &'a Query,
    order: &'a Order,
    scalars: &'a Scalars<'a>,
    /// Steps with empty bodies, each of which belongs in the one before.
    steps: Vec<Step>,
    /// The number of the head of each effect that creates an op.
    heads: Vec<usize>,
}

impl Builder {
    pub(super) fn add(&mut self, query: &Query) {
        let order = &Order::new(query);
        let scalars = &Scalars::new(query, order);
        let rule = self.rules.len();
        let mut path =
            Path { builder: self, query, order, scalars, steps: Vec::new(), heads: Vec::new() };
        (0..order.nodes.len()).for_each(|node| path.visit(node));
        if !query.calls.is_empty() {
            path.require(Condition::IsNew(rule));
        }
        query.calls.iter().enumerate().for_each(|(number, call)| path.call(number, call));
        let rewrite = path.rewrite(rule);
        let steps = path.steps;
        let loops = self.merge(order.nodes[0].kind, steps, rewrite);

        let mut heights = vec![0];
        let mut nodes = Vec::new();
        for (node, id) in order.nodes[1..].iter().zip(loops) {
            let Class::Child(parent, side) = node.class else {
                unreachable!("only the root is in its class")
            };
            let height = heights[parent];
            heights.push(height + 1);
            self.edges.insert(Edge {
                child: node.kind,
                side,
                parent: order.nodes[parent].kind,
                height,
            });
            nodes.push((id, parent, side));
        }
        self.rules.push(PlannedRule { rule: query.rule, root: order.nodes[0].kind, nodes });
    }

    /// Adds a path to the tree, and returns the ids of its loops.
    fn merge(&mut self, root: Kind, steps: Vec<Step>, rewrite: Rewrite) -> Vec<usize> {
        let mut body = self.roots.entry((rewrite.round(), root)).or_default();
        let mut loops = Vec::new();
        for mut step in steps {
            let shared = body.iter().position(|other| match (other, &step) {
                (Step::If(old, _), Step::If(new, _)) => old == new,
                (Step::Each(old, _), Step::Each(new, _)) => {
                    (old.class, old.kind, &old.probe) == (new.class, new.kind, &new.probe)
                }
                _ => false,
            });
            let index = shared.unwrap_or_else(|| {
                if let Step::Each(new, _) = &mut step {
                    new.id = self.loops;
                    self.loops += 1;
                }
                body.push(step);
                body.len() - 1
            });
            body = match &mut body[index] {
                Step::Each(each, inner) => {
                    loops.push(each.id);
                    inner
                }
                Step::If(_, inner) => inner,
                Step::Apply(_) => unreachable!("only the end of a path applies a rule"),
            };
        }
        body.push(Step::Apply(rewrite));
        loops
    }

    pub(super) fn finish(self) -> Plan {
        let tables = Tables {
            constants: self.constants.into_iter().collect(),
            slots: self.slots.into_iter().collect(),
            shapes: self.shapes.into_iter().collect(),
            templates: self.templates.into_iter().collect(),
            sites: self.sites.into_iter().map(|(site, span)| Site { span, ..site }).collect(),
            keys: self.keys.into_iter().collect(),
            rules: self.rules,
            edges: self.edges.into_iter().collect(),
        };
        Plan {
            tables,
            roots: self
                .roots
                .into_iter()
                .map(|((round, kind), body)| Root { round, kind, body })
                .collect(),
        }
    }

    fn constant(&mut self, sort: Sort, constant: &Attribute) -> usize {
        self.constants.insert_full((sort, constant.clone())).0
    }

    fn slot(&mut self, slot: &Slot) -> usize {
        self.slots.insert_full(slot.clone()).0
    }
}

impl Path<'_> {
    fn require(&mut self, condition: Condition) {
        self.steps.push(Step::If(condition, Vec::new()));
    }

    fn visit(&mut self, number: usize) {
        let node = &self.order.nodes[number];
        if number > 0 {
            let probe = node.probe.clone();
            let probe = probe.map(|(key, classes)| (self.builder.keys.insert_full(key).0, classes));
            let each = Loop { id: 0, node: number, class: node.class, kind: node.kind, probe };
            self.steps.push(Step::Each(each, Vec::new()));
        }
        let mut slots = BTreeMap::new();
        let mut others = Vec::new();
        for (scalar, leader) in self.scalars.tests_at((number + 1, 0)) {
            match (scalar, leader) {
                (Scalar::Slot(_, slot), Scalar::Constant(sort, constant)) => {
                    let constant = Filling::Constant(self.builder.constant(*sort, constant));
                    slots.insert(self.builder.slot(slot), constant);
                }
                _ => others.push(Condition::Same(self.term(scalar), self.term(leader))),
            }
        }
        if let Some(atom) = node.atom.map(|atom| &self.query.atoms[atom]) {
            for slot in &atom.filled {
                slots.entry(self.builder.slot(slot)).or_insert(Filling::Anything);
            }
            let empty = atom.empty.iter().map(|slot| (self.builder.slot(slot), Filling::Nothing));
            let slots = slots.into_iter().chain(empty).collect();
            let (name, operands) =
                atom.name.clone().zip(atom.operands).expect("the query is complete");
            let shape = Shape { name, operands, slots };
            let shape = self.builder.shapes.insert_full(shape).0;
            self.require(Condition::Shape(number, shape));
        }
        let repeats = node.repeats.iter().map(|&[class, first]| Condition::SameClass(class, first));
        repeats.chain(others).for_each(|condition| self.require(condition));
    }

    fn first_output(&self, call: usize) -> usize {
        self.query.calls[..call].iter().map(|call| call.results.len()).sum()
    }

    fn call(&mut self, number: usize, call: &NativeCall) {
        let (sorts, arguments) = (call.arguments.iter())
            .map(|input| match input {
                Input::Value(place) => (Sort::Value, Argument::Class(self.order.classes[place])),
                Input::Scalar(sort, scalar) => (*sort, Argument::Term(self.leader(scalar))),
            })
            .unzip();
        let site = Site {
            name: call.name.clone(),
            is_constraint: call.is_constraint,
            arguments: sorts,
            results: call.results.clone(),
            span: Span::UNKNOWN,
        };
        let entry = self.builder.sites.entry(site);
        let site = entry.index();
        entry.or_insert(call.span);
        let outputs = self.first_output(number)..self.first_output(number + 1);
        self.require(Condition::Call { site, arguments, outputs, negated: call.negated });
        for (scalar, leader) in self.scalars.tests_at((self.order.nodes.len(), number + 1)) {
            let condition = Condition::Same(self.term(scalar), self.term(leader));
            self.require(condition);
        }
    }

    fn leader(&mut self, scalar: &Scalar) -> Term {
        self.term(&self.scalars.leader(scalar))
    }

    fn term(&mut self, scalar: &Scalar) -> Term {
        match scalar {
            Scalar::Constant(sort, constant) => {
                Term::Constant(self.builder.constant(*sort, constant))
            }
            Scalar::Slot(atom, slot) => {
                Term::Slot(self.scalars.node(*atom), self.builder.slot(slot))
            }
            Scalar::TypeOf(place) => Term::TypeOf(self.order.classes[place]),
            Scalar::Output(call, index) => Term::Output(self.first_output(*call) + index),
            Scalar::Inferred(effect) => Term::TypeOfHead(self.heads[*effect]),
        }
    }

    fn rewrite(&mut self, rule: usize) -> Rewrite {
        let mut rewrite = Rewrite { rule, nodes: self.order.nodes.len(), ..Rewrite::default() };
        let mut results = Vec::new();
        for effect in &self.query.effects {
            let operand = |value: &Value| match value {
                Value::Matched(place) => Operand::Matched(self.order.classes[place]),
                Value::New(effect) => Operand::Added(results[*effect]),
            };
            let mut head = 0;
            match effect {
                Effect::Create(creation) => {
                    let operands: Vec<_> = creation.operands.iter().map(operand).collect();
                    let key = self.template(creation);
                    head = rewrite
                        .heads
                        .iter()
                        .position(|it| *it == key)
                        .unwrap_or(rewrite.heads.len());
                    rewrite.heads.extend((head == rewrite.heads.len()).then_some(key));
                    add(&mut rewrite.actions, head, &operands);
                }
                Effect::Union(values, types) => {
                    unite(&mut rewrite.actions, values.each_ref().map(operand));
                    let types = types.each_ref().map(|ty| self.leader(ty));
                    rewrite.same_types.extend((types[0] != types[1]).then_some(types));
                }
            }
            self.heads.push(head);
            results.push(rewrite.actions.len() - 1);
        }
        rewrite
    }

    fn template(&mut self, creation: &Creation) -> (usize, Vec<Term>) {
        let mut key = IndexSet::default();
        let mut source = |scalar| match self.leader(scalar) {
            Term::Constant(constant) => Source::Constant(constant),
            term => Source::Key(key.insert_full(term).0),
        };
        let attributes =
            creation.attributes.iter().map(|(name, it)| (name.clone(), source(it))).collect();
        let result = match &creation.result {
            Ok(ty) => TemplateResult::Given(source(ty)),
            Err(operands) => TemplateResult::Inferred(operands.iter().map(source).collect()),
        };
        let (name, operands) = (creation.name.clone(), creation.operands.len());
        let template =
            self.builder.templates.insert_full(Template { name, operands, attributes, result });
        (template.0, key.into_iter().collect())
    }
}

fn add(actions: &mut Vec<Action>, head: usize, operands: &[Operand]) {
    let children = fold_operands(operands, Operand::None, &mut |children| {
        actions.push(Action::Add { head: None, children, into: Operand::None });
        Operand::Added(actions.len() - 1)
    });
    actions.push(Action::Add { head: Some(head), children, into: Operand::None });
}

/// The node that was just added joins the other class directly: no new class, and no union.
fn unite(actions: &mut Vec<Action>, [left, right]: [Operand; 2]) {
    let is_last = right == Operand::Added(actions.len().wrapping_sub(1)) && left != right;
    match actions.last_mut() {
        Some(Action::Add { into: into @ Operand::None, .. }) if is_last => *into = left,
        _ => actions.push(Action::Union([left, right])),
    }
}

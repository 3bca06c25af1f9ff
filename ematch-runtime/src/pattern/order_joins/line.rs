//! Turning each query into a line of steps, and collecting the tables that the steps refer to.

use std::collections::BTreeMap;

use super::order::Order;
use super::preparation::Needs;
use super::query::{
    Binding, Effect, Input, JoinQuery, OpToCreate, QueryCall, RightSide, Scalar, UsedValue,
};
use super::scalars::Scalars;
use super::ties::{Candidate, Choices, MAX_TIES};
use super::written::{NodeRole, Probe, WrittenPattern};
use super::{OrderedRules, text};
use crate::egraph::{JoinKey, fold_operands};
use crate::hash::{HashMap, IndexMap, IndexSet};
use crate::ir::{Attribute, Span};
use crate::pattern::pipeline::Layout;
use crate::pattern::plan::{
    Action, Argument, Class, Condition, Filling, Loop, Operand, PatternNode, Plan, PlannedRule,
    Preparation, ROUNDS, Rewrite, Shape, Site, Slot, Sort, Source, Step, Tables, Template, Term,
    TieKind,
};

/// The rows of a plan's tables, each of which is kept once.
#[derive(Default)]
struct TableRows {
    constants: IndexSet<(Sort, Attribute)>,
    slots: IndexSet<Slot>,
    shapes: IndexSet<Shape>,
    templates: IndexSet<Template>,
    preparations: IndexSet<Preparation>,
    sites: IndexMap<Site, Span>,
    keys: IndexSet<JoinKey>,
}

/// One order of one query.
struct Variant<'q> {
    query: &'q JoinQuery,
    pattern: &'q WrittenPattern,
    choices: Choices,
    order: Order,
}

impl<'q> Variant<'q> {
    fn new(query: &'q JoinQuery, pattern: &'q WrittenPattern, choices: Choices) -> Self {
        Self { query, pattern, choices, order: Order::new(pattern, &choices) }
    }
}

/// A query that is being turned into steps.
struct Line<'a> {
    rows: &'a mut TableRows,
    /// The number of the planned rule.
    rule: usize,
    query: &'a JoinQuery,
    order: &'a Order,
    choices: Choices,
    scalars: &'a Scalars<'a>,
    steps: Vec<Step>,
    /// The number of the head of each effect that creates an op.
    heads: Vec<usize>,
}

pub(super) fn lines(queries: &[JoinQuery], layout: Layout) -> OrderedRules {
    let mut rows = TableRows::default();
    let mut line = |rule, &Variant { query, choices, ref order, .. }: &Variant<'_>| {
        let (scalars, (steps, heads)) = (&Scalars::new(query, order), Default::default());
        Line { rows: &mut rows, rule, query, order, choices, scalars, steps, heads }.finish()
    };
    let patterns = Vec::from_iter(queries.iter().map(WrittenPattern::new));
    let first_order = |(query, pattern)| Variant::new(query, pattern, Choices::default());
    let mut variants = Vec::from_iter(queries.iter().zip(&patterns).map(first_order));
    let (mut rules, mut lines): (Vec<_>, Vec<_>) =
        variants.iter().enumerate().map(|(rule, variant)| line(rule, variant)).unzip();
    for tie in 0..MAX_TIES {
        if variants.iter().all(|it| it.order.ties.len() <= tie) {
            break;
        }
        for rule in rules_to_split(tie, &lines, &variants, layout) {
            variants[rule].choices[tie] = Some(0);
            lines[rule] = line(rule, &variants[rule]).1;
            let Variant { query, pattern, mut choices, .. } = variants[rule];
            for choice in 1..variants[rule].order.ties[tie].orders() {
                choices[tie] = Some(choice);
                let variant = Variant::new(query, pattern, choices);
                let (planned, steps) = line(rules.len(), &variant);
                rules.push(planned);
                lines.push(steps);
                variants.push(variant);
            }
        }
    }
    for (rule, position) in loops_to_probe_twice(&lines, &variants) {
        let Step::Each(each) = &mut lines[rule][position] else { unreachable!("it is a loop") };
        let probe = variants[rule].order.nodes[each.node].second_probe.clone();
        each.second_probe = probe.map(|it| rows.probe(it));
    }
    let mut words = 0;
    let place_record = |mut preparation: Preparation| {
        preparation.record.start = words;
        words = preparation.record.key().end;
        preparation
    };
    let tables = Tables {
        slots: rows.slots.into_iter().collect(),
        shapes: rows.shapes.into_iter().collect(),
        templates: rows.templates.into_iter().collect(),
        preparations: rows.preparations.into_iter().map(place_record).collect(),
        sites: rows.sites.into_iter().map(|(site, span)| Site { span, ..site }).collect(),
        keys: rows.keys.into_iter().collect(),
        rules: rules.into(),
        created: None,
    };
    let constants = rows.constants.into_iter().collect();
    OrderedRules { plan: Plan { tables, constants, ..Plan::default() }, lines }
}

/// Finds the rules whose lines start alike.
struct Sharing<'a> {
    lines: &'a [Vec<Step>],
    by_first_step: HashMap<&'a Step, Vec<usize>>,
}

impl<'a> Sharing<'a> {
    fn new(lines: &'a [Vec<Step>]) -> Self {
        let mut by_first_step = HashMap::<_, Vec<_>>::default();
        for (rule, line) in lines.iter().enumerate() {
            by_first_step.entry(&line[0]).or_default().push(rule);
        }
        Self { lines, by_first_step }
    }

    /// The rules that have the start of some line.
    fn rules_with(&self, prefix: &[Step]) -> impl Iterator<Item = usize> {
        let rules = self.by_first_step[&prefix[0]].iter().copied();
        rules.filter(move |&it| self.lines[it].starts_with(prefix))
    }
}

/// The rules that get all orders of their tie with this number. A loop that another rule shares
/// without that tie runs in any case, so nothing is gained by avoiding it.
fn rules_to_split(
    number: usize,
    lines: &[Vec<Step>],
    variants: &[Variant<'_>],
    layout: Layout,
) -> Vec<usize> {
    let tie_of = |rule: usize| variants[rule].order.ties.get(number);
    let (sharing, mut shared) = (Sharing::new(lines), HashMap::default());
    let is_worthwhile = |&rule: &usize| {
        let Some(tie) = tie_of(rule) else { return false };
        let is_first = |step: &Step| matches!(step, Step::Each(each) if each.node == tie.node);
        let position = lines[rule].iter().position(is_first).expect("each node has its loop");
        let prefix = &lines[rule][..=position];
        let agrees = |other: usize| variants[other].order.ties.contains(tie);
        layout == Layout::Independent
            || *shared.entry(prefix).or_insert_with(|| sharing.rules_with(prefix).all(agrees))
    };
    (0..lines.len()).filter(is_worthwhile).collect()
}

/// The rule and the position of each loop whose second probe suits all rules that share the loop.
fn loops_to_probe_twice(lines: &[Vec<Step>], variants: &[Variant<'_>]) -> Vec<(usize, usize)> {
    let sharing = Sharing::new(lines);
    let is_agreed = |&(rule, position): &(usize, usize)| {
        let Step::Each(each) = &lines[rule][position] else { return false };
        let probe_of = |rule: usize| &variants[rule].order.nodes[each.node].second_probe;
        let agrees = |other| probe_of(other) == probe_of(rule);
        probe_of(rule).is_some() && sharing.rules_with(&lines[rule][..=position]).all(agrees)
    };
    let steps = (0..lines.len()).flat_map(|rule| (0..lines[rule].len()).map(move |it| (rule, it)));
    steps.filter(is_agreed).collect()
}

impl TableRows {
    fn probe(&mut self, (key, classes): Probe) -> (usize, Vec<Class>) {
        (self.keys.insert_full(key).0, classes)
    }

    fn constant(&mut self, sort: Sort, constant: &Attribute) -> usize {
        self.constants.insert_full((sort, constant.clone())).0
    }

    fn slot(&mut self, slot: &Slot) -> usize {
        self.slots.insert_full(slot.clone()).0
    }
}

impl Line<'_> {
    fn finish(mut self) -> (PlannedRule, Vec<Step>) {
        let (query, order, rule) = (self.query, self.order, self.rule);
        (0..order.nodes.len()).for_each(|node| self.visit(node));
        if !query.calls.is_empty() {
            self.require(Condition::IsNew(rule));
        }
        query.calls.iter().enumerate().for_each(|(number, call)| self.call(number, call));
        let (round, inputs, last) = match &query.right_side {
            RightSide::Effects(effects) => {
                let mut rewrite = self.rewrite(effects);
                rewrite.ends_loops =
                    query.calls.is_empty() && self.seek_witnesses(rewrite.last_used_node());
                (rewrite.round(), None, Step::Apply(rewrite))
            }
            RightSide::Native(call) => {
                let ((site, arguments), nodes) = (self.site(call, call.span), order.nodes.len());
                (ROUNDS - 1, None, Step::CallNative { rule, nodes, site, arguments })
            }
            RightSide::Rewriter(inputs) => {
                let ((sorts, inputs), nodes) = (self.arguments(inputs), order.nodes.len());
                (ROUNDS - 1, Some(sorts.into()), Step::CallRewriter { rule, nodes, inputs })
            }
        };
        let nodes = order.nodes[1..].iter().map(|node| {
            let Candidate { kind, class, .. } = node.found_by;
            let parent = match class {
                Class::Child(parent, side) => Some((parent, side)),
                Class::Of(_) => None,
            };
            PatternNode { loop_id: 0, kind, parent }
        });
        let (root, nodes) = (order.nodes[0].found_by.kind, nodes.collect());
        let steps = [Step::Root(round, root)].into_iter().chain(self.steps).chain([last]);
        (PlannedRule { rule: query.rule, round, root, nodes, inputs }, steps.collect())
    }

    /// The nodes after the last one that a right side uses need only exist, so their loops may end at
    /// the first match. Returns whether there is such a loop.
    fn seek_witnesses(&mut self, last_used: usize) -> bool {
        let mut has_any = false;
        for step in &mut self.steps {
            if let Step::Each(each) = step
                && each.node > last_used
                && !self.order.nodes[each.node].is_single
                && !each.is_global()
            {
                (each.witness_of, has_any) = (Some(self.rule), true);
            }
        }
        has_any
    }

    fn require(&mut self, condition: Condition) {
        self.steps.push(Step::If(condition));
    }

    fn loop_for(&mut self, number: usize, node: &Candidate) -> Loop {
        let (class, kind, probe) =
            (node.class, node.kind, node.probe.clone().map(|it| self.rows.probe(it)));
        Loop { node: number, class, kind, probe, second_probe: None, witness_of: None }
    }

    fn visit(&mut self, number: usize) {
        let (order, node) = (self.order, &self.order.nodes[number]);
        let mut starts_from_new = false;
        for (tie, choice) in order.ties.iter().zip(self.choices).filter(|it| it.0.node == number) {
            let Some(choice) = choice else { continue };
            let loops = tie.loops.iter().map(|it| self.loop_for(number, it)).collect();
            self.steps.push(Step::Choose(tie.kind, loops));
            let is_by_age = tie.kind == TieKind::ByAge;
            // The orders that start from new nodes each find a part of the matches, so one way runs all.
            self.require(Condition::IsWay(if is_by_age { choice.min(1) } else { choice }));
            starts_from_new |= is_by_age && choice > 0;
        }
        if number > 0 {
            let each = self.loop_for(number, &node.found_by);
            self.steps.push(Step::Each(each));
        }
        let mut slots = BTreeMap::new();
        let mut others = Vec::new();
        for (scalar, leader) in self.scalars.tests_at((number + 1, 0)) {
            match (scalar, leader) {
                (Scalar::Slot(_, slot), Scalar::Constant(sort, constant)) => {
                    let constant = Filling::Constant(self.rows.constant(*sort, constant));
                    slots.insert(self.rows.slot(slot), constant);
                }
                _ => others.push(Condition::Same(self.term(scalar), self.term(leader))),
            }
        }
        if let NodeRole::Result(index) = node.role {
            self.require(Condition::IsResult(number, index));
        } else if let NodeRole::Atom(atom) = node.role {
            let atom = &self.query.atoms[atom];
            for slot in &atom.filled {
                slots.entry(self.rows.slot(slot)).or_insert(Filling::Anything);
            }
            let empty = atom.empty.iter().map(|slot| (self.rows.slot(slot), Filling::Nothing));
            let slots = slots.into_iter().chain(empty).collect();
            let ((name, operands), results) = (atom.name.as_deref().zip(atom.operands))
                .zip(atom.results)
                .expect("the query is complete");
            let shape = Shape { name: text(name), operands, results, slots };
            let shape = self.rows.shapes.insert_full(shape).0;
            self.require(Condition::Shape(number, shape));
        }
        if starts_from_new {
            self.require(Condition::IsNew(self.rule));
        }
        others.extend(
            node.older_than.map(|(newer, or_same)| Condition::Older([number, newer], or_same)),
        );
        let repeats = node.repeats.iter().map(|&[class, first]| Condition::SameClass(class, first));
        repeats.chain(others).for_each(|condition| self.require(condition));
    }

    fn first_output(&self, call: usize) -> usize {
        self.query.calls[..call].iter().map(|call| call.results.len()).sum()
    }

    fn arguments(&mut self, inputs: &[Input]) -> (Vec<Sort>, Vec<Argument>) {
        let order = self.order;
        let argument = |input: &Input| match *input {
            Input::Class(_, place @ Binding::Result(atom, index)) if !self.query.binds(place) => {
                (Sort::ResultClass(index), Argument::Node(order.node_of(atom)))
            }
            Input::Class(sort, place) => (sort, Argument::Class(order.classes[&place])),
            Input::Atom(sort, atom) => (sort, Argument::Node(order.node_of(atom))),
            Input::Scalar(sort, ref scalar) => (sort, Argument::Term(self.leader(scalar))),
        };
        inputs.iter().map(argument).unzip()
    }

    /// The number of a call's site, and its arguments. Calls with one `span` share a site, and so its
    /// memo. A right-hand side has no memo, and its own span lets an error point at it.
    fn site(&mut self, call: &QueryCall, span: Span) -> (usize, Vec<Argument>) {
        let (sorts, arguments) = self.arguments(&call.arguments);
        let site = Site {
            name: text(&call.name),
            is_constraint: call.is_constraint,
            arguments: sorts.into(),
            results: call.results.clone().into(),
            span,
        };
        let entry = self.rows.sites.entry(site);
        let site = entry.index();
        entry.or_insert(call.span);
        (site, arguments)
    }

    fn call(&mut self, number: usize, call: &QueryCall) {
        let (site, arguments) = self.site(call, Span::UNKNOWN);
        let outputs = self.first_output(number)..self.first_output(number + 1);
        let (rule, negated) = (self.rule, call.negated);
        self.require(Condition::Call { rule, site, arguments, outputs, negated });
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
            Scalar::Constant(sort, constant) => Term::Constant(self.rows.constant(*sort, constant)),
            Scalar::Slot(atom, slot) => Term::Slot(self.order.node_of(*atom), self.rows.slot(slot)),
            Scalar::TypeOf(place) => Term::TypeOf(self.order.classes[place]),
            Scalar::Output(call, index) => Term::Output(self.first_output(*call) + index),
            Scalar::Inferred(effect) => Term::TypeOfHead(self.heads[*effect]),
        }
    }

    fn rewrite(&mut self, effects: &[Effect]) -> Rewrite {
        let (mut needs, mut actions, mut results) = (Needs::default(), Vec::new(), Vec::new());
        for effect in effects {
            let operand = |value: &UsedValue| match value {
                UsedValue::Matched(place) => Operand::Matched(self.order.classes[place]),
                UsedValue::New(effect) => results[*effect],
            };
            let (mut head, mut result) = (0, Operand::None);
            match effect {
                Effect::Create(creation) => {
                    let operands: Vec<_> = creation.operands.iter().map(operand).collect();
                    head = needs.heads.insert_full(self.template(creation)).0;
                    result = self.add(&mut actions, head, &operands);
                }
                Effect::Union(values, types) => {
                    unite(&mut actions, values.each_ref().map(operand));
                    let types = types.each_ref().map(|ty| self.leader(ty));
                    needs.same_types.extend((types[0] != types[1]).then_some(types));
                }
            }
            self.heads.push(head);
            results.push(result);
        }
        let (preparation, key) = needs.prepare(&self.rows.templates);
        let preparation = self.rows.preparations.insert_full(preparation).0;
        Rewrite {
            rule: self.rule,
            nodes: self.order.nodes.len(),
            preparation,
            key,
            actions,
            ends_loops: false,
        }
    }

    /// Adds the actions that create an op. A pair node that the match has needs none.
    fn add(&self, actions: &mut Vec<Action>, head: usize, operands: &[Operand]) -> Operand {
        let children = fold_operands(operands, Operand::None, &mut |children| {
            let matched = match children {
                [Operand::Matched(left), Operand::Matched(right)] => {
                    self.order.pair_of([left, right])
                }
                _ => None,
            };
            matched.map_or_else(|| add_once(actions, None, children), Operand::Matched)
        });
        add_once(actions, Some(head), children)
    }

    fn template(&mut self, creation: &OpToCreate) -> (usize, Vec<Term>) {
        let source = |key: &mut IndexSet<Term>, term| match term {
            Term::Constant(constant) => Source::Constant(constant),
            term => Source::Key(key.insert_full(term).0),
        };
        let mut key = IndexSet::default();
        let attributes = creation.attributes.iter();
        let attributes =
            attributes.map(|(name, it)| (text(name), source(&mut key, self.leader(it)))).collect();
        let result = creation.result.as_ref().map(|ty| self.type_for_key(ty, &key));
        let result = result.map(|ty| source(&mut key, ty));
        let before_operands = key.len();
        let operand = |ty| {
            let ty = self.type_for_key(ty, &key);
            source(&mut key, ty)
        };
        let operands = creation.operand_types.iter().map(operand).collect();
        let short_key = if result.is_some() { before_operands } else { key.len() };
        let template =
            Template { name: text(&creation.name), operands, attributes, result, short_key };
        (self.rows.templates.insert_full(template).0, key.into_iter().collect())
    }

    /// Of the ways to know a type, the one that keeps a key shortest. A short key is a fast one.
    fn type_for_key(&mut self, ty: &Scalar, key: &IndexSet<Term>) -> Term {
        let ways: Vec<_> = self.query.equal_types(ty).map(|it| self.leader(&it)).collect();
        let is_free = |term: &&Term| matches!(term, Term::Constant(_)) || key.contains(*term);
        *ways.iter().find(is_free).or(ways.last()).expect("a type is equal to itself")
    }
}

/// A node that a right-hand side has twice is added once.
fn add_once(actions: &mut Vec<Action>, head: Option<usize>, children: [Operand; 2]) -> Operand {
    let action = Action::Add { head, children, into: Operand::None };
    Operand::Added(actions.iter().position(|it| *it == action).unwrap_or_else(|| {
        actions.push(action);
        actions.len() - 1
    }))
}

/// The node that was just added joins the other class directly: no new class, and no union.
fn unite(actions: &mut Vec<Action>, [left, right]: [Operand; 2]) {
    let is_last = right == Operand::Added(actions.len().wrapping_sub(1)) && left != right;
    match actions.last_mut() {
        Some(Action::Add { into: into @ Operand::None, .. }) if is_last => *into = left,
        _ => actions.push(Action::Union([left, right])),
    }
}

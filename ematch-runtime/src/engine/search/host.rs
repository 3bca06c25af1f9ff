//! The e-graph as a [`Host`], for natives, rewriters and the general matcher.
//!
//! A value is a class, a member of a class with several, or a result of an op that the running
//! rewriter has created. The only member of a class is the class itself, as in the stored form,
//! where such a value needs no class op. Nodes that the root's scope cannot see do not appear.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use smallvec::SmallVec;

use super::create::checked_head;
use super::deferred::FoundMatch;
use super::preparing::different_types;
use super::value_numbers::ValueNumbers;
use super::{BANNED, Id, Search, Store};
use crate::egraph::{self, Aspect, AttributeId, ClassId, Entry, HeadId, Index, fold_operands};
use crate::engine::request::Request;
use crate::engine::{Head, Heads, OpHead};
use crate::hash::IndexSet;
use crate::ir::{Attribute, Dialects, Error, Name, Type};
use crate::pattern::RewriterId;
use crate::pattern::plan::Sort;
use crate::rules::{
    Creation, Dependence, Host, Item, Items, Match, Matcher, Op, Ops, Side, Value, Values,
};

/// Up to so many values are passed to Rust without a list that could grow.
const FEW_VALUES: usize = 4;

/// A search as a [`Host`].
pub(super) struct GraphHost<'s, 'a> {
    search: &'s mut Search<'a>,
    index: &'a Index,
    task: Task<'s>,
    /// Whether a native may change the graph.
    pub(super) is_rewriting: bool,
    /// Whether the running rewriter has asked for an ill-formed op. It then runs to its end, since
    /// an error would also end the search for other rules, but changes nothing more.
    is_refused: bool,
    created: Vec<Created>,
    /// The latest `ready` of the nodes that have been handed out at this root.
    ready: Cell<u32>,
    reads: RefCell<Reads>,
}

/// What runs on a host.
enum Task<'s> {
    /// One native or rewriter, for a match of a plan.
    Planned,
    /// A general matcher, at the root with this position.
    General(usize),
    /// A general matcher whose matches are only counted.
    Counting(&'s mut MatchCounter),
}

/// How many matches each rule has.
pub struct MatchCounter {
    /// One for each rule of the part.
    pub counts: Vec<usize>,
    /// The search stops when a rule has this many.
    pub enough: Option<usize>,
}

/// What the Rust of a planned rule has read.
#[derive(Default)]
struct Reads {
    classes: SmallVec<[(ClassId, Aspect); 4]>,
    /// Whether it read something that never changes, such as a type.
    has_fixed: bool,
    /// Whether it read something that cannot be watched.
    has_unwatched: bool,
}

/// An op that the running rewriter has created.
struct Created {
    head: HeadId,
    operands: Values,
    results: Results,
}

type Results = SmallVec<[(ClassId, egraph::TypeId); 1]>;

/// What the bits of a [`Value`] or an [`Op`] mean.
#[derive(Clone, Copy)]
enum Handle {
    Class(ClassId),
    /// The node at a position of the snapshot.
    Node(usize),
    /// A created op, and the number of its result.
    Created(usize, usize),
}

impl Handle {
    fn bits(self) -> u64 {
        match self {
            Self::Class(class) => class.0.into(),
            Self::Node(position) => 1 << 62 | position as u64,
            Self::Created(op, result) => 2 << 62 | (result as u64) << 32 | op as u64,
        }
    }

    fn of(bits: u64) -> Self {
        match bits >> 62 {
            0 => Self::Class(ClassId(bits as u32)),
            1 => Self::Node(bits as u32 as usize),
            _ => Self::Created(bits as u32 as usize, (bits << 2 >> 34) as usize),
        }
    }
}

fn class_value(class: ClassId) -> Value {
    Value::from_bits(Handle::Class(class).bits())
}

fn node_op(position: usize) -> Op {
    Op::from_bits(Handle::Node(position).bits())
}

impl Search<'_> {
    /// Runs a general matcher on every op of the snapshot.
    pub fn run_general(&mut self, matcher: &mut dyn Matcher) {
        let roots = self.index.all_positions();
        self.run_general_at(matcher, roots, None);
    }

    /// Counts the matches at some positions of the snapshot, and applies none.
    pub fn count(
        &mut self,
        matcher: &mut dyn Matcher,
        roots: &[usize],
        counter: &mut MatchCounter,
    ) {
        self.run_general_at(matcher, roots.iter().copied(), Some(counter));
    }

    /// Runs the rewriter of a match that a general matcher found earlier, at the root with this
    /// position, if the match is accepted.
    pub(super) fn rewrite_general(
        &mut self,
        (root, ready): (usize, u32),
        rule: RewriterId,
        ops: &[Op],
        inputs: &[Item],
    ) {
        let Some(rewriters) = self.rewriters.take() else { return };
        let benefit = self.inputs.rules[rule.index()].benefit;
        let mut host = GraphHost::new(self, Task::General(root));
        host.ready.set(ready);
        if host.record_match(Match { rule, benefit, ops, inputs })
            && let Err(error) = rewriters.rewrite(&mut host, rule, inputs)
        {
            host.search.fail(error);
        }
        drop(host);
        self.rewriters = Some(rewriters);
    }

    fn is_hidden(&self, entry: &Entry) -> bool {
        self.applier().is_some_and(|applier| applier.graph().is_hidden_by_analysis(entry.node))
    }

    fn run_general_at(
        &mut self,
        matcher: &mut dyn Matcher,
        roots: impl Iterator<Item = usize>,
        mut counter: Option<&mut MatchCounter>,
    ) {
        for position in roots {
            let root = self.index.at(position);
            if self.has_stopped || self.heads().op(root.head).is_none() || self.is_hidden(root) {
                continue;
            }
            self.at_root(root, |search| {
                let task = counter.as_deref_mut().map_or(Task::General(position), Task::Counting);
                let mut host = GraphHost::new(search, task);
                match matcher.search(&mut host, node_op(position)) {
                    Ok(()) => {}
                    Err(error) if host.is_rewriting => host.search.fail(error),
                    // Rules share the matcher's tests, so there is no one rule to blame.
                    Err(error) => host.search.abort(error),
                }
            });
        }
    }
}

impl<'s, 'a> GraphHost<'s, 'a> {
    #[inline]
    fn new(search: &'s mut Search<'a>, task: Task<'s>) -> Self {
        let (is_rewriting, is_refused, created, ready, reads) = Default::default();
        Self { index: search.index, search, task, is_rewriting, is_refused, created, ready, reads }
    }

    /// A host for the Rust of a planned rule.
    #[inline]
    pub(super) fn for_plan(search: &'s mut Search<'a>, dependence: Dependence) -> Self {
        let mut host = Self::new(search, Task::Planned);
        host.note_call(dependence);
        host
    }

    /// Calls Rust with what the ids of a plan stand for.
    #[inline(always)]
    pub(super) fn with_items<T>(
        &mut self,
        (sorts, ids): (&[Sort], &[Id]),
        call: impl FnOnce(&mut Self, &[Item]) -> T,
    ) -> T {
        let (values, mut any);
        let items = if ids.len() <= FEW_VALUES && sorts.iter().all(|&it| it == Sort::Value) {
            // Most conditions take a few values, which own nothing.
            let class = |index| ids.get(index).map_or(ClassId::NONE, |id: &Id| ClassId(id.0));
            let value = |index| Item::Value(class_value(class(index)));
            values = ManuallyDrop::new(std::array::from_fn::<_, FEW_VALUES, _>(value));
            &values[..ids.len()]
        } else {
            any = Items::new();
            self.push_items(sorts, ids, &mut any);
            &any[..]
        };
        call(self, items)
    }

    fn push_items(&self, sorts: &[Sort], ids: &[Id], items: &mut Items) {
        for (sort, &Id(id)) in sorts.iter().zip(ids) {
            let result = |index| self.value(node_op(id as usize), Side::Results, index);
            items.push(match *sort {
                Sort::Value => Item::Value(class_value(ClassId(id))),
                Sort::Representative => Item::Value(self.representative(class_value(ClassId(id)))),
                Sort::Operation => Item::Operation(node_op(id as usize)),
                Sort::Result(index) => result(index).map_or(Item::Null, Item::Value),
                Sort::ResultClass(index) => {
                    result(index).map_or(Item::Null, |it| Item::Value(self.class_result(it)))
                }
                Sort::Type => Item::Type(self.heads().ty(egraph::TypeId(id)).clone()),
                Sort::Attribute => Item::Attribute(self.heads().attribute(AttributeId(id)).clone()),
            });
        }
    }

    /// Has the match tried again when what its Rust read changes. Rust that declined a match
    /// without reading anything may have looked at a global, so it is asked in each iteration.
    pub(super) fn watch_reads(&mut self, succeeded: bool) {
        let (reads, search) = (self.reads.get_mut(), &mut *self.search);
        search.agenda.has_called_rust = true;
        if reads.has_unwatched || !(succeeded || reads.has_fixed || !reads.classes.is_empty()) {
            search.agenda.tallies[search.rule].is_volatile = true;
            search.agenda.has_exceptions = true;
        } else if let Store::Exclusive(.., applier) = &mut search.store {
            reads.classes.iter().for_each(|it| applier.graph.watch(search.root, it.0, it.1));
        }
    }

    /// A general matcher tries all its matches in each iteration, so it needs no record.
    #[inline]
    fn note_read(&self, class: ClassId, aspect: Aspect) -> ClassId {
        if matches!(self.task, Task::Planned) {
            self.reads.borrow_mut().classes.push((class, aspect));
        }
        class
    }

    fn heads(&self) -> &Heads {
        self.search.heads()
    }

    fn heads_mut(&mut self) -> &mut Heads {
        match &mut self.search.store {
            Store::Exclusive(heads, ..) => heads,
            Store::Shared(..) => unreachable!("a search that shares its store runs no rewriter"),
        }
    }

    #[inline(always)]
    fn class(&self, value: Value) -> ClassId {
        match Handle::of(value.bits()) {
            // Rust may have kept the id of a class that has since merged into another.
            Handle::Class(class) if self.search.groups.kinds(class) == 0 => {
                self.search.graph().find(class)
            }
            Handle::Class(class) => class,
            Handle::Node(position) => self.index.at(position).class,
            Handle::Created(op, result) => self.created[op].results[result].0,
        }
    }

    #[inline(always)]
    fn interned_type(&self, value: Value) -> egraph::TypeId {
        match Handle::of(value.bits()) {
            Handle::Created(op, result) => self.created[op].results[result].1,
            _ => self.search.groups.type_of(self.class(value)),
        }
    }

    fn add(&mut self, head: HeadId, [left, right]: [ClassId; 2]) -> ClassId {
        if self.is_refused {
            ClassId::NONE
        } else {
            self.search.add(head, left, right, ClassId::NONE)
        }
    }

    /// Adds a node for each result of an op that does not have exactly one.
    fn add_projections(&mut self, head: HeadId, class: ClassId) -> Results {
        let types = self.heads().op(head).map(|op| op.results.clone()).unwrap_or_default();
        let project = |(index, ty)| {
            let head = self.heads_mut().intern(Head::Projection(index, ty));
            (self.add(head, [class, ClassId::NONE]), self.heads().type_of(head))
        };
        types.into_iter().enumerate().map(project).collect()
    }

    #[inline(always)]
    fn head(&self, op: Op) -> HeadId {
        match Handle::of(op.bits()) {
            Handle::Created(op, _) => self.created[op].head,
            Handle::Node(position) => self.index.at(position).head,
            Handle::Class(_) => unreachable!("a class is no op"),
        }
    }

    fn op_head(&self, op: Op) -> &OpHead {
        self.heads().op(self.head(op)).expect("only the node of an op is handed out as one")
    }

    fn sees(&self, entry: &Entry) -> bool {
        let ready = self.search.ready_of(entry).filter(|_| !self.search.is_hidden(entry));
        self.ready.set(self.ready.get().max(ready.unwrap_or(0)));
        ready.is_some()
    }

    fn member(&self, position: usize) -> Value {
        let class = self.index.at(position).class;
        let is_alone = self.index.positions(class).len() == 1;
        if is_alone { class_value(class) } else { Value::from_bits(Handle::Node(position).bits()) }
    }

    fn result(&self, position: usize, index: usize) -> Option<Value> {
        let entry = self.index.at(position);
        if !entry.head.is_hidden() {
            return (index == 0).then(|| self.member(position));
        }
        let is_wanted = |&user: &usize| self.search.is_result(self.index.at(user), index);
        let user = self.index.users(entry.class).find(is_wanted)?;
        self.note_read(self.index.at(user).class, Aspect::Facts);
        Some(self.member(user))
    }

    /// The nodes of the root and of some more ops, with their pair nodes.
    fn matched_nodes(&self, root: usize, ops: &[Op]) -> Vec<&'a Entry> {
        let (index, mut positions) = (self.index, IndexSet::default());
        let others = ops.iter().filter_map(|op| match Handle::of(op.bits()) {
            Handle::Node(position) => Some(position),
            Handle::Class(_) | Handle::Created(..) => None,
        });
        for op in [root].into_iter().chain(others) {
            let mut stack = vec![op];
            while let Some(position) = stack.pop() {
                positions.insert(position);
                let children = index.at(position).children.into_iter().rev();
                let firsts = children.filter_map(|child| index.positions(child).next());
                stack.extend(firsts.filter(|&first| index.at(first).head == HeadId::PAIR));
            }
        }
        positions.into_iter().map(|position| index.at(position)).collect()
    }

    fn require_rewriting(&self) -> Result<(), Error> {
        let message = "only the right-hand side of a rule may change the e-graph";
        if self.is_rewriting { Ok(()) } else { Err(Error::new(message)) }
    }
}

impl Host for GraphHost<'_, '_> {
    fn dialects(&self) -> &Dialects {
        self.heads().dialects()
    }

    fn name(&self, op: Op) -> &Name {
        &self.op_head(op).name
    }

    fn count(&self, op: Op, side: Side) -> usize {
        match side {
            Side::Operands => self.heads().table()[self.head(op)].operands,
            Side::Results if !self.head(op).is_hidden() => 1,
            Side::Results => self.op_head(op).results.len(),
        }
    }

    fn value(&self, op: Op, side: Side, index: usize) -> Option<Value> {
        let count = Some(self.count(op, side)).filter(|&count| index < count)?;
        match (Handle::of(op.bits()), side) {
            (Handle::Node(position), Side::Operands) => {
                let class = self.index.operand(self.index.at(position), index, count);
                Some(class_value(self.note_read(class, Aspect::Facts)))
            }
            (Handle::Node(position), Side::Results) => self.result(position, index),
            (Handle::Created(op, _), Side::Operands) => Some(self.created[op].operands[index]),
            (Handle::Created(op, _), Side::Results) => {
                Some(Value::from_bits(Handle::Created(op, index).bits()))
            }
            (Handle::Class(_), _) => None,
        }
    }

    fn attribute(&self, op: Op, name: &str) -> Option<&Attribute> {
        self.reads.borrow_mut().has_fixed = true;
        self.op_head(op).attribute(name)
    }

    /// For a class, that of its oldest member.
    fn defining_op(&self, value: Value) -> Option<Op> {
        let position = match Handle::of(value.bits()) {
            Handle::Created(op, _) => return Some(Op::from_bits(Handle::Created(op, 0).bits())),
            Handle::Node(position) => position,
            Handle::Class(class) => (self.index.positions(self.note_read(class, Aspect::Members)))
                .filter(|&position| self.sees(self.index.at(position)))
                .min_by_key(|&position| self.index.at(position).node)?,
        };
        let entry = self.index.at(position);
        match self.heads().get(entry.head) {
            Head::Op(_) => Some(node_op(position)),
            Head::Projection(..) => Some(node_op(self.index.positions(entry.left()).start)),
            Head::Pair | Head::Leaf(_) => None,
        }
    }

    fn users(&self, value: Value, users: &mut Ops) {
        self.reads.borrow_mut().has_unwatched = true;
        if matches!(Handle::of(value.bits()), Handle::Created(..)) {
            return;
        }
        let mut classes: SmallVec<[ClassId; 4]> = [self.class(value)].into_iter().collect();
        while let Some(class) = classes.pop() {
            for position in self.index.users(class) {
                let entry = self.index.at(position);
                if entry.head == HeadId::PAIR {
                    classes.push(entry.class);
                } else if self.sees(entry) {
                    users.push(node_op(position));
                }
            }
        }
    }

    fn type_of(&self, value: Value) -> &Type {
        self.reads.borrow_mut().has_fixed = true;
        self.heads().ty(self.interned_type(value))
    }

    fn is_argument(&self, value: Value, index: u32) -> bool {
        let leaf = self.search.inputs.arguments.get(index as usize).copied().flatten();
        let graph = self.search.applier().map(|applier| applier.graph());
        leaf.zip(graph).is_some_and(|(leaf, graph)| graph.class_of(leaf) == self.class(value))
    }

    fn create(&mut self, new: Creation<'_>) -> Result<Op, Error> {
        self.require_rewriting()?;
        let Creation { name, operands, attributes, result_types: results } = new;
        let (mut classes, mut types) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
        for &operand in operands {
            classes.push(self.class(operand));
            types.push(self.interned_type(operand));
        }
        let request = Request { name, attributes, operands: &types, results };
        let (head, fault) = checked_head(self.heads_mut(), request)?;
        if let Some(fault) = fault {
            self.is_refused = true;
            self.search.refuse(head, &fault);
        }
        let children = fold_operands(&classes, ClassId::NONE, &mut |it| self.add(HeadId::PAIR, it));
        let class = self.add(head, children);
        let results = match head.is_hidden() {
            true => self.add_projections(head, class),
            false => [(class, self.heads().type_of(head))].into(),
        };
        self.created.push(Created { head, operands: Values::from_slice(operands), results });
        Ok(Op::from_bits(Handle::Created(self.created.len() - 1, 0).bits()))
    }

    fn union(&mut self, left: Value, right: Value) -> Result<(), Error> {
        self.require_rewriting()?;
        let types = [left, right].map(|value| Host::type_of(self, value));
        if self.is_refused {
            return Ok(());
        } else if types[0] != types[1] {
            return Err(different_types(types[0], types[1]));
        }
        self.search.union([self.class(left), self.class(right)]);
        Ok(())
    }

    fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), Error> {
        let host: &mut dyn Host = self;
        host.union_all(&host.values(op, Side::Results), values)
    }

    fn erase(&mut self, _: Op) -> Result<(), Error> {
        self.require_rewriting()
    }

    fn record_match(&mut self, found: Match<'_>) -> bool {
        let rule = found.rule.index();
        let root = match &mut self.task {
            Task::General(root) => *root,
            Task::Counting(MatchCounter { counts, enough }) => {
                counts[rule] += 1;
                if *enough == Some(counts[rule]) {
                    self.search.stop();
                }
                return false;
            }
            Task::Planned => unreachable!("only a matcher records a match"),
        };
        self.created.clear();
        self.is_refused = false;
        let tally = &self.search.agenda.tallies[rule];
        let is_wanted =
            !self.search.inputs.covered[rule] && tally.since != BANNED && !tally.was_cut;
        if is_wanted && self.search.defers() {
            let (ops, inputs) = (found.ops.into(), Box::new(found.inputs.into()));
            let (rule, ready) = (found.rule, self.ready.get());
            self.search.defer(FoundMatch::General { rule, root, ops, inputs, ready });
            return false;
        }
        self.is_rewriting = is_wanted && self.search.begin(rule, &[], self.ready.get());
        if self.is_rewriting && self.search.is_observed() {
            self.search.show(None, &self.matched_nodes(root, found.ops));
        }
        self.is_rewriting
    }

    fn note_call(&mut self, dependence: Dependence) {
        self.reads.get_mut().has_unwatched |= dependence == Dependence::Anything;
    }

    fn end_rewrite(&mut self) {
        self.is_rewriting = false;
    }

    fn should_stop(&mut self) -> bool {
        self.search.burn(1);
        self.search.has_stopped
    }

    fn class_values(&self, value: Value, members: &mut Values) {
        let Handle::Class(class) = Handle::of(value.bits()) else { return members.push(value) };
        let visible = self
            .index
            .positions(self.note_read(class, Aspect::Members))
            .filter(|&it| self.sees(self.index.at(it)));
        members.extend(visible.map(|position| self.member(position)));
    }

    fn class_result(&self, value: Value) -> Value {
        match Handle::of(value.bits()) {
            Handle::Created(..) => value,
            _ => class_value(self.class(value)),
        }
    }

    fn representative(&self, value: Value) -> Value {
        let Handle::Class(class) = Handle::of(value.bits()) else { return value };
        let is_visible =
            |entry| self.search.ready_of(entry).is_some() && !self.search.is_hidden(entry);
        let mut members = self.index.positions(self.note_read(class, Aspect::Members));
        members.find(|&it| is_visible(self.index.at(it))).map_or(value, |it| self.member(it))
    }

    fn equivalent(&self, left: Value, right: Value) -> bool {
        let is_created = |value: Value| matches!(Handle::of(value.bits()), Handle::Created(..));
        if left == right || !(is_created(left) || is_created(right)) {
            return left == right;
        }
        // Any later union may change the answer.
        self.reads.borrow_mut().has_unwatched = true;
        let graph = self.search.applier().expect("a rewriter has the graph to itself").graph();
        let mut numbers = ValueNumbers::new(graph);
        let mut results: Vec<SmallVec<[ClassId; 1]>> = Vec::with_capacity(self.created.len());
        let number =
            |value: Value, results: &[SmallVec<[ClassId; 1]>]| match Handle::of(value.bits()) {
                Handle::Created(op, result) => results[op][result],
                _ => graph.find(self.class(value)),
            };
        for Created { head, operands, .. } in &self.created {
            let operands: SmallVec<[_; 4]> =
                operands.iter().map(|&it| number(it, &results)).collect();
            results.push(numbers.results(self.heads(), *head, &operands));
        }
        number(left, &results) == number(right, &results)
    }

    fn analysis(&self, analysis: TypeId, value: Value) -> Option<&dyn Any> {
        let facts = self.search.inputs.facts.iter().find(|facts| facts.id() == analysis)?;
        let class = self.class(value);
        match Handle::of(value.bits()) {
            Handle::Created(..) => self.reads.borrow_mut().has_unwatched = true,
            _ => _ = self.note_read(class, Aspect::Facts),
        }
        facts.get(class.index())
    }
}

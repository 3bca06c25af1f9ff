//! What a plan's steps refer to by number.

use crate::egraph::{JoinKey, Kind, Side};
use crate::ir::{Attribute, Name, Span};
use crate::pattern::RewriterId;

/// The tables of a plan.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// The types and attributes that rules spell out. A type is held as an attribute.
    pub constants: Vec<(Sort, Attribute)>,
    /// What is read from heads.
    pub slots: Vec<Slot>,
    /// What heads are tested for.
    pub shapes: Vec<Shape>,
    /// The heads that rules create.
    pub templates: Vec<Template>,
    /// The natives that rules call.
    pub sites: Vec<Site>,
    /// What loops are narrowed by.
    pub keys: Vec<JoinKey>,
    /// Each way to match a rule.
    pub rules: Vec<PlannedRule>,
    /// Each kind of node that a rule looks for under another.
    pub edges: Vec<Edge>,
}

/// What an id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A class.
    Value,
    /// A type.
    Type,
    /// An attribute.
    Attribute,
}

/// A type or an attribute that a head may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    /// The type of its result.
    ResultType,
    /// Its attribute of this name.
    Attribute(Name),
    /// The type of its attribute of this name.
    AttributeType(Name),
}

/// All that a pattern asks of one op with one result, apart from how it relates to others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The op's name.
    pub name: Name,
    /// How many operands it has.
    pub operands: usize,
    /// What some of its slots must hold.
    pub slots: Vec<(usize, Filling)>,
}

/// What a slot must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filling {
    /// Nothing: the op lacks the attribute.
    Nothing,
    /// Anything.
    Anything,
    /// The constant with this number.
    Constant(usize),
}

/// Where a part of a created head comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The constant with this number.
    Constant(usize),
    /// The element of the key with this number.
    Key(usize),
}

/// The type of a created op's result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TemplateResult {
    /// This one.
    Given(Source),
    /// The one that follows from these operand types.
    Inferred(Vec<Source>),
}

/// The head of an op to create, as a function of a key of types and attributes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    /// The op's name.
    pub name: Name,
    /// How many operands it has.
    pub operands: usize,
    /// Its attributes.
    pub attributes: Vec<(Name, Source)>,
    /// Its result type.
    pub result: TemplateResult,
}

/// A native, and what it takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The name that it is registered under.
    pub name: Name,
    /// Whether it is a constraint, and no rewrite.
    pub is_constraint: bool,
    /// What it takes.
    pub arguments: Vec<Sort>,
    /// What it gives.
    pub results: Vec<Sort>,
    /// Its first call, if the rules come from a file.
    pub span: Span,
}

/// One way to match a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedRule {
    /// The rule.
    pub rule: RewriterId,
    /// The kind of its root.
    pub root: Kind,
    /// For each node but the root: its loop, and the node and side that it lies under.
    pub nodes: Vec<(usize, usize, Side)>,
}

/// A kind of node, and a kind that a rule looks for it under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The kind below.
    pub child: Kind,
    /// Which child of the parent it is in.
    pub side: Side,
    /// The kind above.
    pub parent: Kind,
    /// How many nodes lie between the parent and the root, the root included.
    pub height: usize,
}

impl Tables {
    /// Whether the plan covers each of `count` rules.
    pub fn covered(&self, count: usize) -> Vec<bool> {
        let mut covered = vec![false; count];
        for planned in &self.rules {
            covered[planned.rule.index()] = true;
        }
        covered
    }

    /// How many loops the plan has.
    pub fn loop_count(&self) -> usize {
        let loops = self.rules.iter().flat_map(|rule| &rule.nodes);
        loops.map(|&(id, ..)| id + 1).max().unwrap_or(0)
    }
}

//! What a plan's steps refer to by number.

use std::borrow::Cow;
use std::ops::Range;

use crate::egraph::{JoinKey, Kind, Side};
use crate::ir::Span;
use crate::pattern::{self, RewriterId};

/// A list that is static data in generated code, and owned in a loaded plan.
pub type List<T> = Cow<'static, [T]>;
/// Likewise, a string.
pub type Text = Cow<'static, str>;

/// The tables of a plan.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// What is read from heads.
    pub slots: List<Slot>,
    /// What heads are tested for.
    pub shapes: List<Shape>,
    /// The heads that rules create.
    pub templates: List<Template>,
    /// What right-hand sides need before they run.
    pub preparations: List<Preparation>,
    /// The natives that rules call.
    pub sites: List<Site>,
    /// What loops are narrowed by.
    pub keys: List<JoinKey>,
    /// Each way to match a rule.
    pub rules: List<PlannedRule>,
    /// The names of the ops that rules create, planned or not, unless a native may create any.
    pub created: Option<List<Text>>,
}

/// What an id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A class.
    Value,
    /// The first member of a class.
    Representative,
    /// An op, by its position in the snapshot.
    Operation,
    /// The result with this number of such an op.
    Result(usize),
    /// The class of such a result.
    ResultClass(usize),
    /// A type.
    Type,
    /// An attribute.
    Attribute,
}

impl Sort {
    /// The kind of the variable that holds it.
    pub fn kind(self) -> pattern::Kind {
        match self {
            Self::Value | Self::Representative | Self::Result(_) | Self::ResultClass(_) => {
                pattern::Kind::Value
            }
            Self::Operation => pattern::Kind::Operation,
            Self::Type => pattern::Kind::Type,
            Self::Attribute => pattern::Kind::Attribute,
        }
    }
}

/// A type or an attribute that a head may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    /// The type of its result with this number.
    ResultType(usize),
    /// Its attribute of this name.
    Attribute(Text),
    /// The type of its attribute of this name.
    AttributeType(Text),
}

/// All that a pattern asks of one op, apart from how it relates to others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The op's name.
    pub name: Text,
    /// How many operands it has.
    pub operands: usize,
    /// How many results it has.
    pub results: usize,
    /// What some of its slots must hold.
    pub slots: List<(usize, Filling)>,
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

/// The head of an op to create, as a function of a key of types and attributes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    /// The op's name.
    pub name: Text,
    /// The types of its operands.
    pub operands: List<Source>,
    /// Its attributes.
    pub attributes: List<(Text, Source)>,
    /// Its result type, unless that is inferred.
    pub result: Option<Source>,
    /// How many elements of the key determine the head. The others are types of operands, which
    /// serve only to check the op against its description.
    pub short_key: usize,
}

/// The heads that a right-hand side creates and the types that it unites, as a function of a key.
/// The type of each head is appended to that key as soon as it is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Preparation {
    /// For each head: its template, and the position in this key of each element of the template's key.
    pub heads: List<(usize, List<usize>)>,
    /// Types that it unites values of, which are an error unless equal.
    pub same_types: List<[Source; 2]>,
    /// How many elements at the start of the key matter if each op admits any operands.
    pub short_key: usize,
    /// Where it keeps its last use.
    pub record: Record,
}

/// The words in which a preparation keeps a state, and then the heads and the key of its last use.
/// The records of a plan lie in one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// The position of the state.
    pub start: usize,
    /// How many heads follow it.
    pub head_count: usize,
    /// How many elements the key has.
    pub key_len: usize,
}

impl Record {
    /// The position of the head with this number.
    #[inline(always)]
    pub fn head(self, number: usize) -> usize {
        self.start + 1 + number
    }

    /// The positions of the key, with which the record ends.
    #[inline(always)]
    pub fn key(self) -> Range<usize> {
        let first = self.head(self.head_count);
        first..first + self.key_len
    }
}

/// A native, and what it takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The name that it is registered under.
    pub name: Text,
    /// Whether it is a constraint, and no rewrite.
    pub is_constraint: bool,
    /// What it takes.
    pub arguments: List<Sort>,
    /// What it gives.
    pub results: List<Sort>,
    /// Its first call, if the rules come from a file.
    pub span: Span,
}

/// One way to match a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedRule {
    /// The rule.
    pub rule: RewriterId,
    /// The round in which it is searched for.
    pub round: usize,
    /// The kind of its root.
    pub root: Kind,
    /// Its other nodes, in the order of their loops.
    pub nodes: List<PatternNode>,
    /// What the rule's rewriter takes, unless the plan has inlined that.
    pub inputs: Option<List<Sort>>,
}

/// A node of a pattern other than its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatternNode {
    /// The loop that binds it.
    pub loop_id: usize,
    /// Its kind.
    pub kind: Kind,
    /// The number of the node above it, the root being 0, and which child of that it is in. A node
    /// that a [global](super::Loop::is_global) loop binds has none.
    pub parent: Option<(usize, Side)>,
}

impl PlannedRule {
    /// For each of its other nodes, how many lie between that and the root, if it is under the root.
    pub fn levels(&self) -> Vec<Option<usize>> {
        let mut levels: Vec<Option<usize>> = Vec::with_capacity(self.nodes.len());
        for node in self.nodes.iter() {
            levels.push(node.parent.and_then(|(parent, _)| match parent.checked_sub(1) {
                Some(above) => Some(levels[above]? + 1),
                None => Some(0),
            }));
        }
        levels
    }
}

impl Tables {
    /// Whether the plan covers each of `count` rules.
    pub fn covered(&self, count: usize) -> Vec<bool> {
        let mut covered = vec![false; count];
        for planned in self.rules.iter() {
            covered[planned.rule.index()] = true;
        }
        covered
    }
}

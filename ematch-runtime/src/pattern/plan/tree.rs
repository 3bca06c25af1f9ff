//! The steps of a plan: one decision tree for each round and kind of root.
//!
//! Nodes are numbered by the depth of their loop, the root being 0, and the results of calls and
//! the created heads by their order on the path. So equal steps of two rules are shared.

use crate::egraph::{Kind, Side};

/// An iteration searches in this many rounds.
///
/// The rules that add few nodes go first, and the graph is rebuilt after each round. The large
/// right-hand sides then see the unions of the small ones, and make far fewer duplicates.
pub const ROUNDS: usize = 3;

/// The steps to run on each root of a kind.
#[derive(Clone, Debug)]
pub struct Root {
    /// The round in which they run.
    pub round: usize,
    /// The kind.
    pub kind: Kind,
    /// The steps.
    pub body: Vec<Step>,
}

/// A step of a search. Each runs whatever became of the one before.
#[derive(Clone, Debug)]
pub enum Step {
    /// Runs steps for each node that a loop finds.
    Each(Loop, Vec<Step>),
    /// Runs steps if a condition holds.
    If(Condition, Vec<Step>),
    /// Applies a rule, if the match is new.
    Apply(Rewrite),
}

/// A loop over the nodes of one kind in a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// Its number in the plan.
    pub id: usize,
    /// The number of the node that it binds.
    pub node: usize,
    /// The class.
    pub class: Class,
    /// The kind.
    pub kind: Kind,
    /// The join key that narrows it, and the one or two classes that the key must lead to.
    pub probe: Option<(usize, Vec<Class>)>,
}

/// A class that a match binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// That of the root.
    Root,
    /// A child of a node.
    Child(usize, Side),
}

/// The id of a type or an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The constant with this number.
    Constant(usize),
    /// A node, and a slot of its head.
    Slot(usize, usize),
    /// The type of a class.
    TypeOf(Class),
    /// The result of a call with this number.
    Output(usize),
    /// The result type of the created head with this number.
    TypeOfHead(usize),
}

/// What a native is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A value.
    Class(Class),
    /// A type or an attribute.
    Term(Term),
}

/// What may hold of a partial match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// A node has a shape.
    Shape(usize, usize),
    /// Two classes are one.
    SameClass(Class, Class),
    /// Two ids are equal.
    Same(Term, Term),
    /// The planned rule with this number has not seen the match before. It spares the calls after it.
    IsNew(usize),
    /// A native succeeds, or fails if it is negated.
    Call {
        /// The native's number.
        site: usize,
        /// What it is given.
        arguments: Vec<Argument>,
        /// The numbers of its results.
        outputs: std::ops::Range<usize>,
        /// Whether it must fail.
        negated: bool,
    },
}

/// The right-hand side of a rule.
#[derive(Clone, Debug, Default)]
pub struct Rewrite {
    /// The number of the planned rule.
    pub rule: usize,
    /// How many nodes the match has.
    pub nodes: usize,
    /// The heads that it creates: a template and a key for each.
    pub heads: Vec<(usize, Vec<Term>)>,
    /// Types that it unites values of, which are an error unless equal.
    pub same_types: Vec<[Term; 2]>,
    /// What it does.
    pub actions: Vec<Action>,
}

/// A change to the e-graph.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Adds a node.
    Add {
        /// The number of its head, or `None` for a pair node.
        head: Option<usize>,
        /// Its children.
        children: [Operand; 2],
        /// The class that it joins, if any.
        into: Operand,
    },
    /// Unites two classes.
    Union([Operand; 2]),
}

/// A class that an action uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// No class.
    None,
    /// One that the match binds.
    Matched(Class),
    /// That of the node which the action with this number adds.
    Added(usize),
}

impl Rewrite {
    /// The round of the rule: how many nodes with operands it may add in classes of their own.
    pub(super) fn round(&self) -> usize {
        let is_inner = |action: &&Action| match action {
            Action::Add { children, into, .. } => {
                children[0] != Operand::None && *into == Operand::None
            }
            Action::Union(_) => false,
        };
        self.actions.iter().filter(is_inner).count().min(ROUNDS - 1)
    }
}

impl Step {
    /// The steps that this one runs.
    pub fn body(&self) -> &[Step] {
        match self {
            Self::Each(_, body) | Self::If(_, body) => body,
            Self::Apply(_) => &[],
        }
    }

    /// Whether there is a loop among the steps that this one runs, at any depth.
    pub fn has_nested_loop(&self) -> bool {
        self.body().iter().any(|step| matches!(step, Self::Each(..)) || step.has_nested_loop())
    }
}

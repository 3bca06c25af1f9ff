//! The steps of a plan.
//!
//! Nodes are numbered by the depth of their loop, the root being 0, and the results of calls and
//! the created heads by their order on the path. So equal steps of two rules are shared.

use crate::egraph::{Kind, Side};

/// An iteration searches in this many rounds.
///
/// The rules that add few nodes go first, and the graph is rebuilt after each round. The large
/// right-hand sides then see the unions of the small ones, and make far fewer duplicates.
pub const ROUNDS: usize = 3;

/// A step of a search.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Starts every line: goes on in this round, if the root has this kind.
    Root(usize, Kind),
    /// Goes on for each node that a loop finds.
    Each(Loop),
    /// Asks the graph in which order some loops are best run. Each step below it is a test for one way.
    Choose(TieKind, Box<[Loop]>),
    /// Goes on if a condition holds.
    If(Condition),
    /// Applies a right-hand side, if the match is new.
    Apply(Rewrite),
    /// Likewise, for a right-hand side that is one native, such as a block of Rust.
    CallNative {
        /// The number of the planned rule.
        rule: usize,
        /// How many nodes the match has.
        nodes: usize,
        /// The number of the native's site.
        site: usize,
        /// What the native is given.
        arguments: Vec<Argument>,
    },
    /// Likewise, for any other right-hand side.
    CallRewriter {
        /// The number of the planned rule.
        rule: usize,
        /// How many nodes the match has.
        nodes: usize,
        /// What the rewriter is given.
        inputs: Vec<Argument>,
    },
}

/// What a choice among loops asks. Unless the class of the first loop is large, it gives way 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TieKind {
    /// Which of some loops without a probe should go first. The way is its number.
    Scans,
    /// The same where no op lies under them, so that the ages of their nodes count too.
    LastScans,
    /// Which of a probe and one other loop should go first.
    Probes,
    /// Way 0 is the whole join. Way 1 is one join for each loop, which starts from its new nodes.
    ByAge,
}

/// A loop over the nodes of one kind in a class, or in the whole graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    /// The number of the node that it binds.
    pub node: usize,
    /// The class. For a loop over the whole graph, it is that of the node itself.
    pub class: Class,
    /// The kind.
    pub kind: Kind,
    /// The join key that narrows it, and the classes that the key must lead to.
    pub probe: Option<(usize, Vec<Class>)>,
    /// The same for an op below the node, which narrows the loop if the first probe finds many nodes.
    pub second_probe: Option<(usize, Vec<Class>)>,
    /// The one planned rule below it, if that does the same for all the loop's matches. The loop then
    /// ends at the first.
    pub witness_of: Option<usize>,
}

impl Loop {
    /// Whether it looks in the whole graph, as a pattern with several roots must. It then has a probe.
    pub fn is_global(&self) -> bool {
        self.class == Class::Of(self.node)
    }
}

/// A class that a match binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// That of the root, or of another node that lies under none.
    Of(usize),
    /// A child of a node.
    Child(usize, Side),
}

impl Class {
    /// The number of the node whose child it is, if it is one.
    pub(crate) fn parent(self) -> Option<usize> {
        match self {
            Self::Child(parent, _) => Some(parent),
            Self::Of(_) => None,
        }
    }

    /// The number of the node that binds it.
    pub fn node(self) -> usize {
        let (Self::Of(node) | Self::Child(node, _)) = self;
        node
    }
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
    /// The result type of the created head with this number. Only a preparation knows it.
    TypeOfHead(usize),
}

/// What a native or a rewriter is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A value.
    Class(Class),
    /// A node.
    Node(usize),
    /// A type or an attribute.
    Term(Term),
}

/// What may hold of a partial match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// A node has a shape.
    Shape(usize, usize),
    /// A node is the result with this number of an op with several.
    IsResult(usize, usize),
    /// Two classes are one.
    SameClass(Class, Class),
    /// The [choice](Step::Choose) just above has given this way.
    IsWay(usize),
    /// The first node has an earlier stamp than the second, or the same if this is `true`.
    Older([usize; 2], bool),
    /// Two ids are equal.
    Same(Term, Term),
    /// The planned rule with this number has not seen the match before, which spares what follows. No
    /// node that is bound after it is newer than all before it.
    IsNew(usize),
    /// A native succeeds, or fails if it is negated.
    Call {
        /// The number of the planned rule.
        rule: usize,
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rewrite {
    /// The number of the planned rule.
    pub rule: usize,
    /// How many nodes the match has.
    pub nodes: usize,
    /// The number of its preparation.
    pub preparation: usize,
    /// The types and attributes of the match that the preparation depends on.
    pub key: Vec<Term>,
    /// What it does.
    pub actions: Vec<Action>,
    /// Whether some loops above it end at their [first match](Loop::witness_of).
    pub ends_loops: bool,
}

/// A change to the e-graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// No class.
    None,
    /// One that the match binds.
    Matched(Class),
    /// That of the node which the action with this number adds.
    Added(usize),
}

impl Rewrite {
    /// The number of the last node of the match on which it depends.
    pub(in crate::pattern) fn last_used_node(&self) -> usize {
        let of_terms = self.key.iter().filter_map(|term| match *term {
            Term::Slot(node, _) => Some(node),
            Term::TypeOf(class) => Some(class.node()),
            Term::Constant(_) | Term::Output(_) | Term::TypeOfHead(_) => None,
        });
        let operands = self.actions.iter().flat_map(|action| match *action {
            Action::Add { children: [left, right], into, .. } => [left, right, into],
            Action::Union([left, right]) => [left, right, Operand::None],
        });
        let of_operands = operands.filter_map(|operand| match operand {
            Operand::Matched(class) => Some(class.node()),
            Operand::None | Operand::Added(_) => None,
        });
        of_terms.chain(of_operands).max().unwrap_or(0)
    }

    /// The round of the rule: how many nodes with operands it may add in classes of their own.
    pub(in crate::pattern) fn round(&self) -> usize {
        let is_inner = |action: &&Action| match action {
            Action::Add { children, into, .. } => {
                children[0] != Operand::None && *into == Operand::None
            }
            Action::Union(_) => false,
        };
        self.actions.iter().filter(is_inner).count().min(ROUNDS - 1)
    }
}

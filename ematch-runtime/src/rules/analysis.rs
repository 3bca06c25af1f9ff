//! E-class analyses: facts about values that the e-graph keeps up to date.

use super::{Class, Id, Node};
use crate::ir::Type;

/// A fact that holds for all members of an e-class.
///
/// Each node [makes](Self::make) a fact from those of its operands, and the facts of a class's
/// nodes are [merged](Self::merge). Merging must only ever add knowledge, in any order alike. An
/// analysis that needs state of its own is an [`Analyzer`].
///
/// ```
/// # use ematch_runtime::rules::{Analysis, Node};
/// # use ematch_runtime::ir::Type;
/// /// Whether a value is known to be even.
/// struct Even;
///
/// impl Analysis for Even {
///     type Fact = bool;
///
///     fn unknown(_: &Type) -> bool {
///         false
///     }
///
///     fn make(node: &Node<'_, bool>) -> bool {
///         match (node.name(), node.operands()) {
///             ("arith.addi", [a, b]) => **a && **b,
///             ("arith.muli", [a, b]) => **a || **b,
///             _ => node.attribute("value").and_then(|it| it.as_i64()).is_some_and(|n| n % 2 == 0),
///         }
///     }
///
///     fn merge(a: &bool, b: &bool) -> bool {
///         *a || *b
///     }
/// }
/// ```
pub trait Analysis: 'static {
    /// What is known about a class.
    type Fact: PartialEq + Send + Sync + 'static;

    /// Whether it makes the same fact for both orders of a commutative op's operands.
    #[doc(hidden)]
    const IS_SYMMETRIC: bool = false;

    /// The fact about a value that the graph does not look into: an argument, or a result of an op
    /// with effects, regions or several results.
    fn unknown(ty: &Type) -> Self::Fact;

    /// The fact about the result of an op.
    fn make(node: &Node<'_, Self::Fact>) -> Self::Fact;

    /// The fact about a value of which both facts hold.
    fn merge(a: &Self::Fact, b: &Self::Fact) -> Self::Fact;

    /// May change a class whose fact has changed, as by adding the constant that it is known to be.
    fn modify(_fact: &Self::Fact, _class: &mut Class<'_>) {}
}

/// An [`Analysis`] that is given as a value, and so can have state, such as a catalogue of tables.
///
/// One value serves every e-graph and thread of a run. Every `Analysis` is an analyzer too.
///
/// ```
/// # use ematch_runtime::rules::{Analyzer, Node};
/// # use ematch_runtime::rules::Id;
/// # use ematch_runtime::ir::Type;
/// /// The most rows that a query can give.
/// struct Rows(std::collections::HashMap<String, u64>);
///
/// impl Analyzer for Rows {
///     type Fact = u64;
///
///     fn unknown(&self, _: Id, _: &Type) -> u64 {
///         u64::MAX
///     }
///
///     fn make(&self, node: &Node<'_, u64>) -> u64 {
///         match node.payload::<String>("table") {
///             Some(table) => self.0.get(&table).copied().unwrap_or(u64::MAX),
///             None => node.operands().iter().fold(1, |rows, &&more| more.saturating_mul(rows)),
///         }
///     }
///
///     fn merge(&self, a: &u64, b: &u64) -> u64 {
///         *a.min(b)
///     }
/// }
/// ```
pub trait Analyzer: 'static {
    /// What is known about a class.
    type Fact: PartialEq + Send + Sync + 'static;

    /// The rules of an earlier release whose work it does. Options may still name them.
    #[doc(hidden)]
    const REPLACED_RULES: &'static str = "";

    /// Whether it makes the same fact for both orders of a commutative op's operands.
    #[doc(hidden)]
    const IS_SYMMETRIC: bool = false;

    /// The fact about a class that the graph does not look into, as for [`Analysis::unknown`].
    fn unknown(&self, class: Id, ty: &Type) -> Self::Fact;

    /// The fact about the result of an op. It is made again when an operand's fact or id changes.
    fn make(&self, node: &Node<'_, Self::Fact>) -> Self::Fact;

    /// The fact about a value of which both facts hold.
    fn merge(&self, a: &Self::Fact, b: &Self::Fact) -> Self::Fact;

    /// May change a class whose fact has changed, or that was pruned and has gained a member.
    fn modify(&self, _fact: &Self::Fact, _class: &mut Class<'_>) {}
}

#[diagnostic::do_not_recommend]
impl<A: Analysis> Analyzer for A {
    type Fact = <A as Analysis>::Fact;

    const IS_SYMMETRIC: bool = <A as Analysis>::IS_SYMMETRIC;

    fn unknown(&self, _: Id, ty: &Type) -> Self::Fact {
        <A as Analysis>::unknown(ty)
    }

    fn make(&self, node: &Node<'_, Self::Fact>) -> Self::Fact {
        <A as Analysis>::make(node)
    }

    fn merge(&self, a: &Self::Fact, b: &Self::Fact) -> Self::Fact {
        <A as Analysis>::merge(a, b)
    }

    fn modify(&self, fact: &Self::Fact, class: &mut Class<'_>) {
        <A as Analysis>::modify(fact, class);
    }
}

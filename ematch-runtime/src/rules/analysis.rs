//! E-class analyses: facts about values that the e-graph keeps up to date.

use std::any::{Any, TypeId};

use smallvec::SmallVec;

use super::FromItem;
use crate::hash::HashMap;
use crate::ir::{Attribute, Dictionary, Name, Type};

/// A fact that holds for all members of an e-class.
///
/// Each node [makes](Self::make) a fact from those of its operands, and the facts of a class's
/// nodes are [merged](Self::merge). Merging must only ever add knowledge, in any order alike.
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

    /// The fact about a value that the graph does not look into: an argument, or a result of an op
    /// with effects, regions or several results.
    fn unknown(ty: &Type) -> Self::Fact;

    /// The fact about the result of an op.
    fn make(node: &Node<'_, Self::Fact>) -> Self::Fact;

    /// The fact about a value of which both facts hold.
    fn merge(a: &Self::Fact, b: &Self::Fact) -> Self::Fact;

    /// May add ops to a class whose fact has changed, such as the constant that it is known to be.
    fn modify(_fact: &Self::Fact, _class: &mut Class<'_>) {}
}

/// An op with one result, as an [`Analysis`] sees it.
#[derive(Debug)]
pub struct Node<'a, Fact> {
    op: Description<'a>,
    operands: &'a [&'a Fact],
}

/// An op with one result, without its operands.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Description<'a> {
    pub name: &'a str,
    pub properties: &'a Dictionary,
    pub attributes: &'a Dictionary,
    pub ty: &'a Type,
}

impl<'a, Fact> Node<'a, Fact> {
    /// The op's name, with its dialect.
    pub fn name(&self) -> &'a str {
        self.op.name
    }

    /// The op's property with this name, or else its discardable attribute.
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.op.properties.get(name).or_else(|| self.op.attributes.get(name))
    }

    /// That attribute, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, name: &str) -> Option<T> {
        T::from_attribute(self.attribute(name)?)
    }

    /// The type of the op's result.
    pub fn ty(&self) -> &'a Type {
        self.op.ty
    }

    /// The fact about each operand.
    pub fn operands(&self) -> &'a [&'a Fact] {
        self.operands
    }

    pub(crate) fn properties(&self) -> &'a Dictionary {
        self.op.properties
    }
}

/// An op without operands: its name and attributes.
pub type Addition = (Name, Vec<(Name, Attribute)>);

/// An e-class that [`Analysis::modify`] may add to.
#[derive(Debug)]
pub struct Class<'a> {
    ty: &'a Type,
    additions: &'a mut Vec<Addition>,
}

impl Class<'_> {
    /// The type of the class.
    pub fn ty(&self) -> &Type {
        self.ty
    }

    /// Adds an op without operands, whose result has the type of the class.
    pub fn add(&mut self, name: &str, attributes: &[(&str, Attribute)]) {
        let attributes = attributes.iter().map(|(name, value)| (Name::from(*name), value.clone()));
        self.additions.push((name.into(), attributes.collect()));
    }

    /// Adds an `arith.constant`.
    pub fn add_constant(&mut self, value: Attribute) {
        self.add("arith.constant", &[("value", value)]);
    }
}

/// An analysis whose type is known only at run time.
#[derive(Clone, Copy, Debug)]
pub struct AnyAnalysis {
    id: TypeId,
    table: fn() -> Box<dyn Facts>,
}

impl AnyAnalysis {
    /// The analysis `A`.
    pub fn of<A: Analysis>() -> Self {
        Self { id: TypeId::of::<A>(), table: || Box::new(Table::<A>::new()) }
    }

    /// The type of the analysis.
    pub fn id(&self) -> TypeId {
        self.id
    }

    /// A table without facts.
    pub fn table(&self) -> Box<dyn Facts> {
        (self.table)()
    }
}

/// The facts of one analysis, by the number of a class. What changes a fact returns `true`.
pub trait Facts: Send + Sync {
    /// The type of the analysis.
    fn id(&self) -> TypeId;

    /// The name of that type, without its path.
    fn name(&self) -> &'static str;

    /// The fact about a class, unless none of its nodes has made one yet.
    fn get(&self, class: usize) -> Option<&dyn Any>;

    /// Learns that a class holds a value that is not looked into.
    fn learn_unknown(&mut self, class: usize, ty: &Type) -> bool;

    /// Learns that a class holds an op, if all its operands have facts.
    fn learn(&mut self, class: usize, op: Description<'_>, operands: &[usize]) -> bool;

    /// Moves the fact about a class that lost a union to the winner.
    fn absorb(&mut self, winner: usize, loser: usize) -> bool;

    /// Asks the analysis what to add to a class.
    fn modify(&self, class: usize, ty: &Type, additions: &mut Vec<Addition>);
}

struct Table<A: Analysis> {
    facts: Vec<Option<A::Fact>>,
    /// For a class whose facts merge differently in the two orders, the result that was not kept.
    /// Two different constants do that, and both must reach the class for the clash to be seen.
    disputed: HashMap<usize, A::Fact>,
}

impl<A: Analysis> Table<A> {
    fn new() -> Self {
        Self { facts: Vec::new(), disputed: HashMap::default() }
    }

    fn fact(&self, class: usize) -> Option<&A::Fact> {
        self.facts.get(class)?.as_ref()
    }

    fn merge(&mut self, class: usize, fact: A::Fact) -> bool {
        if self.facts.len() <= class {
            self.facts.resize_with(class + 1, || None);
        }
        let Some(old) = &mut self.facts[class] else {
            self.facts[class] = Some(fact);
            return true;
        };
        let merged = A::merge(old, &fact);
        if merged != *old {
            *old = merged;
            return true;
        }
        if fact == *old || self.disputed.contains_key(&class) {
            return false;
        }
        let reversed = A::merge(&fact, old);
        reversed != *old && self.disputed.insert(class, reversed).is_none()
    }
}

impl<A: Analysis> Facts for Table<A> {
    fn id(&self) -> TypeId {
        TypeId::of::<A>()
    }

    fn name(&self) -> &'static str {
        let name = std::any::type_name::<A>();
        let path = name.split('<').next().unwrap_or(name);
        &name[path.rfind("::").map_or(0, |end| end + 2)..]
    }

    fn get(&self, class: usize) -> Option<&dyn Any> {
        self.fact(class).map(|fact| fact as &dyn Any)
    }

    fn learn_unknown(&mut self, class: usize, ty: &Type) -> bool {
        self.merge(class, A::unknown(ty))
    }

    fn learn(&mut self, class: usize, op: Description<'_>, operands: &[usize]) -> bool {
        let operands: Option<SmallVec<[_; 4]>> = operands.iter().map(|&it| self.fact(it)).collect();
        let fact = operands.map(|operands| A::make(&Node { op, operands: &operands }));
        fact.is_some_and(|fact| self.merge(class, fact))
    }

    fn absorb(&mut self, winner: usize, loser: usize) -> bool {
        let fact = self.facts.get_mut(loser).and_then(Option::take);
        fact.is_some_and(|fact| self.merge(winner, fact))
    }

    fn modify(&self, class: usize, ty: &Type, additions: &mut Vec<Addition>) {
        for fact in self.fact(class).into_iter().chain(self.disputed.get(&class)) {
            A::modify(fact, &mut Class { ty, additions });
        }
    }
}

//! What an analysis sees of an e-graph, and the changes that it can ask for.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::Hash;
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{Analyzer, ENode, Facts, FromItem, Id, Language, Operator, Term};
use crate::egraph::{NodeId, Usage};
use crate::ir::{AnyKey, Attribute, Dictionary, Type};

/// The engine's e-graph, which this layer cannot name. The provided methods describe values that
/// stand in no e-graph, as those of the rule checker do.
pub trait ClassView: Sync {
    /// The canonical id of a class.
    fn find(&self, id: Id) -> Id {
        id
    }

    /// The type of a class.
    fn type_of(&self, _id: Id) -> &Type {
        static NONE: LazyLock<Type> = LazyLock::new(Type::none);
        &NONE
    }

    /// Visits the ops in a class that are not pruned, oldest first.
    fn each_node<'v>(&'v self, _id: Id, _visit: &mut dyn FnMut(ENode<'v>)) {}

    /// Whether adding an `arith.constant` to a class is known to change nothing.
    fn holds_constant(&self, _id: Id, _value: &Attribute) -> bool {
        false
    }

    /// The class, of the type of `like`, for which the asking analysis gave a key.
    fn find_key(&self, _like: Id, _key: AnyKey) -> Option<Id> {
        None
    }

    /// For each class that a program gave, how it stands there.
    fn usages(&self) -> &[Usage] {
        &[]
    }

    /// The facts of an analysis, other than the one that is asking.
    fn facts(&self, _analysis: TypeId) -> Option<&dyn Facts> {
        None
    }
}

/// The e-graph, as an analysis reads it.
#[derive(Clone, Copy)]
pub struct Classes<'a> {
    pub(super) view: &'a dyn ClassView,
    /// The facts of the analysis that is reading.
    pub(super) own: &'a dyn Facts,
}

impl<'a> Classes<'a> {
    /// The one id that stands for a class until the e-graph next changes.
    pub fn find(&self, id: Id) -> Id {
        self.view.find(id)
    }

    /// The type of a class.
    pub fn type_of(&self, id: Id) -> &'a Type {
        self.view.type_of(id)
    }

    /// The ops in a class, oldest first. An argument of a function is no op.
    pub fn nodes(&self, id: Id) -> impl Iterator<Item = ENode<'a>> + use<'a> {
        let mut nodes = Vec::new();
        self.view.each_node(id, &mut |node| nodes.push(node));
        nodes.into_iter()
    }

    /// How the class that was given this id stands in the program. One that the program did not give
    /// counts as used once, and in its deepest loop.
    #[doc(hidden)]
    #[inline]
    pub fn usage(&self, id: Id) -> Usage {
        let usages = self.view.usages();
        let loop_depth = if usages.is_empty() { 0 } else { u8::MAX };
        usages.get(usize::from(id)).copied().unwrap_or(Usage {
            loop_depth,
            uses: 1,
            is_only_summed: false,
        })
    }

    /// What a running analysis knows about a class so far.
    pub fn fact<A: Analyzer>(&self, id: Id) -> Option<&'a A::Fact> {
        let wanted = TypeId::of::<A>();
        let facts = if self.own.id() == wanted { self.own } else { self.view.facts(wanted)? };
        facts.get(self.find(id).into()).and_then(<dyn Any>::downcast_ref)
    }
}

impl fmt::Debug for Classes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Classes").finish_non_exhaustive()
    }
}

/// An op with one result, without its operands.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Description<'a> {
    pub name: &'a str,
    /// For an atom of a language, the name and the value of its payload. It then has no properties.
    pub payload: Option<(&'a str, &'a Attribute)>,
    pub properties: &'a Dictionary,
    pub attributes: &'a Dictionary,
    pub ty: &'a Type,
}

/// An op with one result, as an analysis sees it.
#[derive(Debug)]
pub struct Node<'a, Fact> {
    pub(super) op: &'a Description<'a>,
    pub(super) class: Id,
    pub(super) operands: &'a [&'a Fact],
    pub(super) operand_ids: &'a [Id],
    pub(super) graph: Classes<'a>,
}

impl<'a, Fact> Node<'a, Fact> {
    /// The node as a variant of a language's enum, unless it is of another language.
    #[inline]
    pub fn decode<L: Language>(&self) -> Option<L> {
        L::decode(self.name(), &|name| self.attribute(name), self.operand_ids)
    }

    /// The op's name, with its dialect.
    pub fn name(&self) -> &'a str {
        self.op.name
    }

    /// The op's property with this name, or else its discardable attribute.
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        match self.op.payload {
            Some((payload, value)) => (payload == name).then_some(value),
            None => self.op.properties.get(name).or_else(|| self.op.attributes.get(name)),
        }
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

    /// The class of each operand.
    pub fn operand_ids(&self) -> &'a [Id] {
        self.operand_ids
    }

    /// The fact about one operand, by the id that [`decode`](Self::decode) gave for it.
    ///
    /// # Panics
    /// If the id is that of no operand. [`Classes::fact`] takes any id.
    pub fn fact(&self, operand: Id) -> &'a Fact {
        let position = self.operand_ids.iter().position(|&id| id == operand);
        self.operands[position.expect("the id is that of an operand")]
    }

    /// The class that the node is a member of.
    pub fn class(&self) -> Id {
        self.class
    }

    /// The e-graph, to read the members of other classes and the facts of other analyses. The
    /// node's fact is not made again when only those change.
    pub fn graph(&self) -> Classes<'a> {
        self.graph
    }

    pub(crate) fn properties(&self) -> &'a Dictionary {
        self.op.properties
    }
}

/// A change that an analysis asks for in one class.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Makes a term equal to the class.
    Add(Term),
    /// Unites the class with the others that gave this key.
    Key(AnyKey),
    /// Hides these members from patterns.
    Prune(SmallVec<[NodeId; 8]>),
}

/// An e-class that an analysis may change. The changes are made once `modify` has returned.
#[derive(Debug)]
pub struct Class<'a> {
    pub(super) id: Id,
    pub(super) graph: Classes<'a>,
    pub(super) edits: &'a mut Vec<Edit>,
}

impl<'a> Class<'a> {
    /// The id of the class.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The type of the class.
    pub fn ty(&self) -> &Type {
        self.graph.type_of(self.id)
    }

    /// The e-graph, as it was before this call of `modify`.
    pub fn graph(&self) -> Classes<'a> {
        self.graph
    }

    /// Makes a term equal to the class. Its leaves may be ids, and an id alone unites two classes.
    ///
    /// The outermost op takes the type of the class, unless it has one. A term that is not valid in
    /// the e-graph's language or dialects, or that has an op with effects or traps, is dropped, and
    /// the report gets a warning.
    pub fn add_term(&mut self, term: impl Into<Term>) {
        self.edits.push(Edit::Add(term.into()));
    }

    /// Adds an op without operands, whose result has the type of the class.
    pub fn add(&mut self, name: &str, attributes: &[(&str, Attribute)]) {
        let (attributes, types) =
            (attributes.iter().cloned().collect(), [self.ty().clone()].into());
        self.add_term(Term::new(
            Operator::Named { name: name.into(), attributes, types },
            Vec::new(),
        ));
    }

    /// Adds an `arith.constant`.
    pub fn add_constant(&mut self, value: Attribute) {
        // A constant's own class is asked for it again, and building the term would cost more than this.
        if !self.graph.view.holds_constant(self.id, &value) {
            self.add("arith.constant", &[("value", value)]);
        }
    }

    /// Unites the class with each other one of its type for which this analysis gave an equal key,
    /// such as a normal form.
    pub fn unite_by_key(&mut self, key: impl Eq + Hash + Send + Sync + 'static) {
        self.edits.push(Edit::Key(AnyKey::new(key)));
    }

    /// The class of this one's type for which this analysis has given a key so far, if there is one.
    pub fn find_by_key(&self, key: impl Eq + Hash + Send + Sync + 'static) -> Option<Id> {
        self.graph.view.find_key(self.id, AnyKey::new(key))
    }

    /// Hides the members that `keep` refuses. Patterns no longer match them, an `EGraph` no longer
    /// lists them, and extracts them only for a class that has no other finite term.
    ///
    /// From now on `modify` is also called when the class gains a member. If no member would be
    /// left, as when the constant to keep has only just been asked for, nothing is hidden until then.
    pub fn prune(&mut self, mut keep: impl FnMut(&ENode<'_>) -> bool) {
        let (mut refused, mut is_one_left) = (SmallVec::new(), false);
        self.graph.view.each_node(self.id, &mut |node| match keep(&node) {
            true => is_one_left = true,
            false => refused.push(node.id),
        });
        self.edits.push(Edit::Prune(if is_one_left { refused } else { SmallVec::new() }));
    }
}

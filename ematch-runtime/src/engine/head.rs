//! The table of heads, and of the types and attributes that plans compare.

use std::sync::Arc;

use indexmap::Equivalent;
use smallvec::SmallVec;

use super::request::StoredRequest;
use super::stored_head::{OpInModule, StoredHead};
use crate::egraph::{AttributeId, HeadId, HeadSummary, HeadTable, Kind, TypeId};
use crate::hash::{HashMap, IndexMap, IndexSet};
use crate::ir::{
    Attribute, Dialects, Dictionary, Effects, Module, Name, Op, Trait, Type, UndescribedProperties,
};
use crate::rules::{Description, OpSignature, Types};

/// An op without its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpHead {
    /// The op's name.
    pub name: Name,
    /// How many operands it has, with the values that its body captures.
    pub operands: usize,
    /// Its inherent attributes, with defaults filled in, and its body if it has one.
    pub properties: Dictionary,
    /// Its discardable attributes.
    pub attributes: Dictionary,
    /// The types of its results.
    pub results: SmallVec<[Type; 1]>,
}

impl OpHead {
    /// The head of an op of a module.
    pub fn of(module: &Module, op: &Op) -> Self {
        Self {
            name: op.name.clone(),
            operands: op.operands.len(),
            properties: op.properties.clone(),
            attributes: op.attributes.clone(),
            results: op.results().iter().map(|&it| module.type_of(it).clone()).collect(),
        }
    }

    /// The property with this name, or else the discardable attribute.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.properties.get(name).or_else(|| self.attributes.get(name))
    }
}

/// What a node is, apart from its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Head {
    /// Holds some operands of an op with more than two.
    Pair,
    /// An op. With other than one result, its node is hidden and stands for all the results.
    Op(OpHead),
    /// One result of the op that is its child.
    Projection(usize, Type),
    /// A value that the graph does not look into: an argument, or a result of an op with effects.
    Leaf(Type),
}

/// Even a tiny graph has about this many heads.
const FIRST_HEADS: usize = 14;
/// How many heads [`Heads::find_op`] remembers.
const GUESSES: usize = 61;

/// Interned heads, types and attributes.
#[derive(Clone, Debug)]
pub struct Heads {
    dialects: Dialects,
    heads: IndexSet<StoredHead>,
    /// The positions of some heads that ops of a module have had lately.
    guesses: [u32; GUESSES],
    table: HeadTable,
    /// The summary of the latest head of each op's name, which most new heads share.
    latest: HashMap<Name, HeadSummary>,
    types: IndexSet<Type>,
    attributes: IndexSet<Attribute>,
    /// The valid ops that rules in Rust and analyses have asked for.
    pub(super) requested_ops: IndexMap<StoredRequest, HeadId>,
    /// The ops of languages that rules in Rust have asked for and that are valid on operands of any
    /// type, by the address of their declaration and their number of operands.
    pub(super) plain_ops: HashMap<(usize, usize), HeadId>,
    undescribed: UndescribedProperties,
}

impl Heads {
    /// A table for ops of these dialects.
    pub fn new(dialects: Dialects) -> Self {
        let mut heads = Self {
            dialects,
            heads: IndexSet::with_capacity_and_hasher(FIRST_HEADS, Default::default()),
            guesses: [0; GUESSES],
            table: HeadTable::default(),
            latest: HashMap::default(),
            types: IndexSet::default(),
            attributes: IndexSet::default(),
            requested_ops: IndexMap::default(),
            plain_ops: HashMap::default(),
            undescribed: UndescribedProperties::default(),
        };
        heads.intern(Head::Pair);
        heads
    }

    /// A table for the ops of a module, and for those that rules add to it.
    pub fn for_module(module: &Module) -> Self {
        let undescribed = module.undescribed_properties().clone();
        Self { undescribed, ..Self::new(module.dialects().clone()) }
    }

    /// The id of an op's head. An attribute that the module writes as a property becomes one.
    pub fn intern_op(&mut self, mut op: OpHead) -> HeadId {
        self.undescribed.arrange(&op.name, &mut op.properties, &mut op.attributes);
        self.intern(Head::Op(op))
    }

    /// Whether an op's validity is the same on operands of all types.
    pub fn admits_any_operands(&self, head: HeadId) -> bool {
        let description = self.op(head).and_then(|op| self.dialects.op(&op.name));
        description.is_none_or(|it| it.admits_any_operands())
    }

    /// How an op on operands of these types differs from its description.
    pub(super) fn fault_of(&self, head: HeadId, operands: &[TypeId]) -> Option<Arc<str>> {
        let op = self.op(head)?;
        let operands: Types = operands.iter().map(|&it| self.ty(it).clone()).collect();
        let verdict = self.dialects.check_op(&op.name, &operands, &op.results, &op.properties);
        verdict.err().map(Into::into)
    }

    /// The descriptions of the ops.
    pub fn dialects(&self) -> &Dialects {
        &self.dialects
    }

    /// What the e-graph needs to know about each head.
    #[inline]
    pub fn table(&self) -> &HeadTable {
        &self.table
    }

    /// The head of an op of a module, if it has been interned.
    pub fn find_op(&mut self, module: &Module, op: &Op) -> Option<HeadId> {
        // Ops of one name share its text, and mostly their head, so its address is a cheap guess.
        let guess = &mut self.guesses[op.name.as_ptr().addr() / 16 % GUESSES];
        if !OpInModule(module, op).equivalent(&self.heads[*guess as usize]) {
            *guess = self.heads.get_index_of(&OpInModule(module, op))? as u32;
        }
        Some(HeadId::new(*guess as usize, op.results().len() != 1))
    }

    /// The id of a head, if it has been interned.
    pub fn find(&self, head: &Head) -> Option<HeadId> {
        Some(HeadId::new(self.heads.get_index_of(head)?, head.value_type().is_none()))
    }

    /// The id of a head.
    pub fn intern(&mut self, head: Head) -> HeadId {
        self.find(&head).unwrap_or_else(|| {
            let summary = match &head {
                Head::Op(op) => self.summarize_op(&op.name, op.operands, head.value_type()),
                Head::Pair => self.summarize_other(Kind::PAIR, Type::none()),
                Head::Projection(_, ty) => self.summarize_other(Kind::RESULT, ty.clone()),
                Head::Leaf(ty) => self.summarize_other(Kind::OTHER, ty.clone()),
            };
            self.table.push(summary);
            let hidden = head.value_type().is_none();
            HeadId::new(self.heads.insert_full(StoredHead::whole(head)).0, hidden)
        })
    }

    /// The id of the head of a language's op with this one payload, no operand and the default type.
    pub(super) fn intern_atom(&mut self, op: &'static OpSignature, payload: Attribute) -> HeadId {
        let (index, is_new) = self.heads.insert_full(StoredHead::atom(op, payload));
        if is_new {
            // Atoms come in runs, and all of one op have one summary.
            let previous = HeadId::new(index - 1, false);
            let summary = match self.atom(previous) == Some(op) {
                true => self.table[previous],
                false => self.summarize_op(op.shared_name(), 0, Some(op.term_type())),
            };
            self.table.push(summary);
        }
        HeadId::new(index, false)
    }

    /// The op of a head that [`intern_atom`](Self::intern_atom) made.
    pub(crate) fn atom(&self, head: HeadId) -> Option<&'static OpSignature> {
        self.heads[head.index()].atom_op()
    }

    fn summarize_op(&mut self, name: &Name, operands: usize, ty: Option<&Type>) -> HeadSummary {
        let is_alike = |it: &&HeadSummary| it.operands == operands && Some(self.ty(it.ty)) == ty;
        if let Some(&latest) = self.latest.get(name).filter(is_alike) {
            return latest;
        }
        let description = self.dialects.op(name);
        let has_trait = |wanted| description.is_some_and(|op| op.has_trait(wanted));
        let is_constant = has_trait(Trait::Constant);
        let is_commutative = operands == 2 && has_trait(Trait::Commutative);
        let is_anchored = self.dialects.effects_of_described(name, description) != Effects::Pure;
        let ty = self.intern_type(ty.cloned().unwrap_or_else(Type::none));
        let kind = Kind::of(name, operands);
        let summary = HeadSummary { kind, ty, operands, is_constant, is_commutative, is_anchored };
        self.latest.insert(name.clone(), summary);
        summary
    }

    fn summarize_other(&mut self, kind: Kind, ty: Type) -> HeadSummary {
        let ty = self.intern_type(ty);
        HeadSummary {
            kind,
            ty,
            operands: 0,
            is_constant: false,
            is_commutative: false,
            is_anchored: false,
        }
    }

    /// The head with this id.
    #[inline]
    pub fn get(&self, head: HeadId) -> &Head {
        self.heads[head.index()].get()
    }

    /// The op that a head is, if it is one.
    #[inline]
    pub fn op(&self, head: HeadId) -> Option<&OpHead> {
        self.get(head).as_op()
    }

    /// The name of a head's op. Unlike [`op`](Self::op), it does not write an atom out.
    #[inline]
    pub fn op_name(&self, head: HeadId) -> Option<&Name> {
        self.heads[head.index()].op_name()
    }

    /// The property of a head's op with this name, or else its discardable attribute.
    #[inline]
    pub fn op_attribute(&self, head: HeadId, name: &str) -> Option<&Attribute> {
        match self.heads[head.index()].payload() {
            Some((payload, value)) => (payload == name).then_some(value),
            None => self.op(head)?.attribute(name),
        }
    }

    /// The result types of a head's op.
    #[inline]
    pub fn result_types(&self, head: HeadId) -> &[Type] {
        match self.atom(head) {
            Some(op) => std::slice::from_ref(op.term_type()),
            None => self.op(head).map_or(&[], |op| &op.results),
        }
    }

    /// What an analysis sees of a head's op.
    #[inline]
    pub(super) fn description(&self, head: HeadId) -> Option<Description<'_>> {
        let (stored, ty) = (&self.heads[head.index()], self.ty(self.type_of(head)));
        let (name, payload) = (stored.op_name()?, stored.payload());
        let (properties, attributes) = match payload {
            Some(_) => (Dictionary::EMPTY, Dictionary::EMPTY),
            None => self.op(head).map(|op| (&op.properties, &op.attributes))?,
        };
        Some(Description { name, payload, properties, attributes, ty })
    }

    /// The heads from the given index on, in order.
    pub fn since(&self, index: usize) -> impl Iterator<Item = &Head> {
        self.heads.as_slice()[index..].iter().map(StoredHead::get)
    }

    /// The kind of the nodes with this head.
    #[inline]
    pub fn kind(&self, head: HeadId) -> Kind {
        self.table[head].kind
    }

    /// The type of the value that a node with this head stands for: `none` if it is hidden.
    #[inline]
    pub fn type_of(&self, head: HeadId) -> TypeId {
        self.table[head].ty
    }

    /// Whether a node with this head may run only where the program ran it or its rule's root.
    #[inline]
    pub fn is_anchored(&self, head: HeadId) -> bool {
        self.table[head].is_anchored
    }

    /// The id of a type.
    pub fn intern_type(&mut self, ty: Type) -> TypeId {
        TypeId::at(self.types.insert_full(ty).0)
    }

    /// The type with this id.
    pub fn ty(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }

    /// The id of an attribute.
    pub fn intern_attribute(&mut self, attribute: Attribute) -> AttributeId {
        AttributeId::at(self.attributes.insert_full(attribute).0)
    }

    /// The attribute with this id.
    pub fn attribute(&self, id: AttributeId) -> &Attribute {
        &self.attributes[id.index()]
    }
}

impl Head {
    /// The op that this head is, if it is one.
    pub fn as_op(&self) -> Option<&OpHead> {
        match self {
            Self::Op(op) => Some(op),
            _ => None,
        }
    }

    /// The type of the value that a node with this head stands for, unless it is hidden.
    pub fn value_type(&self) -> Option<&Type> {
        match self {
            Self::Op(op) if op.results.len() == 1 => op.results.first(),
            Self::Projection(_, ty) | Self::Leaf(ty) => Some(ty),
            Self::Pair | Self::Op(_) => None,
        }
    }
}

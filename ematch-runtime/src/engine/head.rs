//! The table of heads, and of the types and attributes that plans compare.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::Equivalent;
use smallvec::SmallVec;

use crate::egraph::{AttributeId, HeadId, HeadSummary, HeadTable, Kind, TypeId};
use crate::hash::{HashMap, IndexSet};
use crate::ir::{
    Attribute, Dialects, Dictionary, Effects, Module, Name, Op, Trait, Type, UndescribedProperties,
};
use crate::rules::Operator;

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

/// An op of a module, to look its head up by without copying it.
struct OpInModule<'m>(&'m Module, &'m Op);

impl Hash for OpInModule<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(module, op) = self;
        (&op.name, op.operands.len(), &op.properties, &op.attributes).hash(state);
        op.results().iter().for_each(|&result| module.type_of(result).hash(state));
    }
}

impl Equivalent<Head> for OpInModule<'_> {
    fn equivalent(&self, head: &Head) -> bool {
        let Self(module, op) = self;
        head.as_op().is_some_and(|head| {
            (&head.name, head.operands, &head.properties, &head.attributes)
                == (&op.name, op.operands.len(), &op.properties, &op.attributes)
                && head.results.iter().eq(op.results().iter().map(|&it| module.type_of(it)))
        })
    }
}

impl Hash for Head {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Pair => {}
            Self::Op(op) => {
                (&op.name, op.operands, &op.properties, &op.attributes).hash(state);
                op.results.iter().for_each(|ty| ty.hash(state));
            }
            Self::Projection(index, ty) => (index, ty).hash(state),
            Self::Leaf(ty) => ty.hash(state),
        }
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

/// A head, and the types of its operands.
type TypedHead = (HeadId, SmallVec<[TypeId; 4]>);

/// An op's name, the types of its operands, and that of its one result unless it is inferred.
pub(super) type PlainOp = (Name, SmallVec<[TypeId; 4]>, Option<Type>);

/// An op in a term of an analysis, the types of its operands, and that of the term's class.
pub(super) type OfferedOp = (Operator, SmallVec<[TypeId; 2]>, TypeId);

/// Interned heads, types and attributes.
#[derive(Clone, Debug)]
pub struct Heads {
    dialects: Dialects,
    heads: IndexSet<Head>,
    table: HeadTable,
    /// Whether the ops of each name are anchored, and whether they are constants.
    op_facts: HashMap<Name, (bool, bool)>,
    types: IndexSet<Type>,
    attributes: IndexSet<Attribute>,
    /// What is wrong with each op that a rule has asked for, by its head and its operands' types.
    faults: HashMap<TypedHead, Option<Arc<str>>>,
    /// The valid ops without attributes that Rust has created.
    pub(super) plain_ops: HashMap<PlainOp, HeadId>,
    /// The valid ops that analyses have added.
    pub(super) offered_ops: HashMap<OfferedOp, HeadId>,
    undescribed: UndescribedProperties,
}

impl Heads {
    /// A table for ops of these dialects.
    pub fn new(dialects: Dialects) -> Self {
        let mut heads = Self {
            dialects,
            heads: IndexSet::default(),
            table: HeadTable::default(),
            op_facts: HashMap::default(),
            types: IndexSet::default(),
            attributes: IndexSet::default(),
            faults: HashMap::default(),
            plain_ops: HashMap::default(),
            offered_ops: HashMap::default(),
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

    /// Checks an op against its description, once for each head and each list of operand types.
    pub fn check_created(&mut self, head: HeadId, operands: &[TypeId]) -> Result<(), Arc<str>> {
        let fault = self.faults.entry((head, operands.into())).or_insert_with(|| {
            let op = self.heads[head.index()].as_op()?;
            let operands: Vec<_> =
                operands.iter().map(|it| self.types[it.index()].clone()).collect();
            let verdict = self.dialects.check_op(&op.name, &operands, &op.results, &op.properties);
            verdict.err().map(Into::into)
        });
        fault.clone().map_or(Ok(()), Err)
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
    pub fn find_op(&self, module: &Module, op: &Op) -> Option<HeadId> {
        let index = self.heads.get_index_of(&OpInModule(module, op))?;
        Some(HeadId::new(index, op.results().len() != 1))
    }

    /// The id of a head, if it has been interned.
    pub fn find(&self, head: &Head) -> Option<HeadId> {
        Some(HeadId::new(self.heads.get_index_of(head)?, head.value_type().is_none()))
    }

    /// The id of a head.
    pub fn intern(&mut self, head: Head) -> HeadId {
        let hidden = head.value_type().is_none();
        let (index, is_new) = self.heads.insert_full(head);
        if is_new {
            let head = &self.heads[index];
            let kind = match head {
                Head::Pair => Kind::PAIR,
                Head::Op(op) => Kind::of(&op.name, op.operands),
                Head::Projection(..) => Kind::RESULT,
                Head::Leaf(_) => Kind::OTHER,
            };
            let operands = head.as_op().map_or(0, |op| op.operands);
            let (is_anchored, is_constant) = head.as_op().map_or((false, false), |op| {
                *self.op_facts.entry(op.name.clone()).or_insert_with(|| {
                    let is_constant = self.dialects.has_trait(&op.name, Trait::Constant);
                    (self.dialects.effects(&op.name) != Effects::Pure, is_constant)
                })
            });
            let ty = head.value_type().cloned().unwrap_or_else(Type::none);
            let ty = self.intern_type(ty);
            self.table.push(HeadSummary { kind, ty, operands, is_constant, is_anchored });
        }
        HeadId::new(index, hidden)
    }

    /// The head with this id.
    #[inline]
    pub fn get(&self, head: HeadId) -> &Head {
        &self.heads[head.index()]
    }

    /// The op that a head is, if it is one.
    pub fn op(&self, head: HeadId) -> Option<&OpHead> {
        self.get(head).as_op()
    }

    /// The heads from the given index on, in order.
    pub fn since(&self, index: usize) -> impl Iterator<Item = &Head> {
        self.heads.as_slice()[index..].iter()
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

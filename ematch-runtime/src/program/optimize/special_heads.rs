//! The heads of the nodes that stand for no op of the input as it is written.

use crate::analyses::Ranges;
use crate::arith::IntPredicate;
use crate::egraph::HeadId;
use crate::engine::{Head, Heads, OpHead};
use crate::hash::HashMap;
use crate::ir::{Attribute, Dictionary, Name, Type};

/// The name of the node for a load. No rule names it, and it is emitted as one of the input's loads.
pub(super) const READ: &str = "ematch.read";

/// All that makes two loads equal, beside their operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Read {
    pub load: Name,
    /// The load's properties, less its hints.
    pub properties: Dictionary,
    pub operands: usize,
    pub ty: Type,
    /// The version of memory.
    pub version: usize,
    /// The load's discardable attributes.
    pub attributes: Dictionary,
}

/// Memoises the heads, which are slow to build.
#[derive(Default)]
pub(super) struct SpecialHeads {
    reads: HashMap<Read, HeadId>,
    assumptions: HashMap<(IntPredicate, Type, usize), HeadId>,
    constants: HashMap<Attribute, HeadId>,
}

fn intern(
    heads: &mut Heads,
    name: &str,
    operands: usize,
    properties: Dictionary,
    attributes: Dictionary,
    ty: &Type,
) -> HeadId {
    heads.intern(Head::Op(OpHead {
        name: name.into(),
        operands,
        properties,
        attributes,
        results: [ty.clone()].into(),
    }))
}

impl SpecialHeads {
    pub fn read(&mut self, heads: &mut Heads, read: Read) -> HeadId {
        *self.reads.entry(read).or_insert_with_key(|read| {
            let version = Attribute::integer(read.version as u64, Type::integer(64));
            let mut properties = read.properties.clone();
            properties.insert("ematch.load", Attribute::string(&read.load));
            properties.insert("ematch.version", version);
            intern(heads, READ, read.operands, properties, read.attributes.clone(), &read.ty)
        })
    }

    /// Each assumption of a unit has its own `number`. One that turns out false has by then been given
    /// some arbitrary value, so congruence must never merge two.
    pub fn assumption(
        &mut self,
        heads: &mut Heads,
        predicate: IntPredicate,
        ty: &Type,
        number: usize,
    ) -> HeadId {
        *self.assumptions.entry((predicate, ty.clone(), number)).or_insert_with(|| {
            let number = Attribute::integer(number as u64, Type::integer(64));
            let properties =
                [("number", number), ("predicate", predicate.to_attribute())].into_iter().collect();
            intern(heads, Ranges::ASSUME, 2, properties, Dictionary::default(), ty)
        })
    }

    /// `value` must have a type.
    pub fn constant(&mut self, heads: &mut Heads, value: Attribute) -> HeadId {
        *self.constants.entry(value).or_insert_with_key(|value| {
            let (properties, ty) = (
                [("value", value.clone())].into_iter().collect(),
                value.ty().expect("it is a number"),
            );
            intern(heads, "arith.constant", 0, properties, Dictionary::default(), ty)
        })
    }
}

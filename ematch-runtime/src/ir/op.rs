//! An operation in a module, and the parts from which one is created.

use smallvec::SmallVec;

use super::{Attribute, BlockId, Dictionary, Name, OpId, RegionId, Span, Type, ValueId};

/// An operation in a [`Module`](super::Module).
#[derive(Clone, Debug)]
pub struct Op {
    /// The name, with its dialect.
    pub name: Name,
    /// The values that the op uses.
    pub operands: SmallVec<[ValueId; 2]>,
    /// The inherent attributes, with every default filled in.
    pub properties: Dictionary,
    /// The discardable attributes.
    pub attributes: Dictionary,
    /// Where the op stands in its module's source.
    pub span: Span,
    /// The `loc(…)` written on the op.
    pub location: Option<Attribute>,
    /// Whether custom syntax spelt out all its properties, so that it is sure to print so again. Any
    /// change but a move clears it.
    pub(super) is_as_written: bool,
    pub(super) results: SmallVec<[ValueId; 2]>,
    pub(super) control: Option<Box<Control>>,
    pub(super) block: Option<BlockId>,
    pub(super) previous: Option<OpId>,
    pub(super) next: Option<OpId>,
}

/// Regions and successors. They are boxed because most ops have neither.
#[derive(Clone, Debug, Default)]
pub(super) struct Control {
    pub(super) regions: Vec<RegionId>,
    pub(super) successors: Vec<BlockId>,
}

impl Op {
    /// The values that the op defines.
    pub fn results(&self) -> &[ValueId] {
        &self.results
    }

    /// The regions that the op holds.
    pub fn regions(&self) -> &[RegionId] {
        self.control.as_ref().map_or(&[], |control| &control.regions)
    }

    /// The blocks that the op may branch to.
    pub fn successors(&self) -> &[BlockId] {
        self.control.as_ref().map_or(&[], |control| &control.successors)
    }

    /// The property with this name, or else the discardable attribute.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.properties.get(name).or_else(|| self.attributes.get(name))
    }

    /// The block that holds the op.
    pub fn block(&self) -> Option<BlockId> {
        self.block
    }

    /// The op before this one in its block.
    pub fn previous(&self) -> Option<OpId> {
        self.previous
    }

    /// The op after this one in its block.
    pub fn next(&self) -> Option<OpId> {
        self.next
    }
}

/// The parts of an op to create. The fields mean what those of [`Op`] do.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct NewOp {
    pub name: Name,
    pub operands: SmallVec<[ValueId; 2]>,
    pub result_types: SmallVec<[Type; 2]>,
    pub properties: Dictionary,
    pub attributes: Dictionary,
    pub regions: Vec<RegionId>,
    pub successors: Vec<BlockId>,
    pub span: Span,
    pub location: Option<Attribute>,
}

impl NewOp {
    /// An op with nothing but a name.
    pub fn new(name: impl Into<Name>, span: Span) -> Self {
        Self {
            name: name.into(),
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            properties: Dictionary::default(),
            attributes: Dictionary::default(),
            regions: Vec::new(),
            successors: Vec::new(),
            span,
            location: None,
        }
    }
}

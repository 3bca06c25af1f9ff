//! The supported way to walk and edit a [`Module`], as for a pass of your own.
//!
//! An [`Operation`], [`Value`], [`Block`] or [`Region`] borrows the module and reads it. Its id stays
//! valid while the module changes, so a pass collects ids and hands them to an [`Editor`].

mod editor;

use std::fmt;

pub use editor::{Editor, NewOperation};

use super::{
    Attribute, BlockId, Definition, Effects, Error, Module, OpId, RegionId, Type, ValueId,
};

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident($id:ident),)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'m> {
            module: &'m Module,
            id: $id,
        }

        impl $name<'_> {
            /// Its id, which borrows nothing.
            pub fn id(self) -> $id {
                self.id
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.module, other.module) && self.id == other.id
            }
        }

        impl Eq for $name<'_> {}

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.id.fmt(f)
            }
        }
    )*};
}

views! {
    /// An op of a module.
    Operation(OpId),
    /// A result of an op, or an argument of a block.
    Value(ValueId),
    /// A list of ops, with arguments.
    Block(BlockId),
    /// A list of blocks that an op holds.
    Region(RegionId),
}

impl Module {
    /// The outermost op: the `builtin.module` that holds all others.
    pub fn top(&self) -> Operation<'_> {
        Operation { module: self, id: self.root() }
    }

    /// The op with an id of this module, unless it has been erased.
    pub fn operation(&self, id: OpId) -> Option<Operation<'_>> {
        self.contains(id).then_some(Operation { module: self, id })
    }

    /// The value with an id of this module, unless it has been erased.
    pub fn value(&self, id: ValueId) -> Option<Value<'_>> {
        self.contains_value(id).then_some(Value { module: self, id })
    }
}

impl<'m> Operation<'m> {
    fn other(self, id: OpId) -> Self {
        Self { id, ..self }
    }

    /// Its name, with its dialect.
    pub fn name(self) -> &'m str {
        &self.module[self.id].name
    }

    /// The values that it uses.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Value<'m>> {
        self.module[self.id].operands.iter().map(move |&id| Value { module: self.module, id })
    }

    /// The values that it defines.
    pub fn results(self) -> impl ExactSizeIterator<Item = Value<'m>> {
        self.module[self.id].results().iter().map(move |&id| Value { module: self.module, id })
    }

    /// Its property with this name, or else its discardable attribute.
    pub fn attribute(self, name: &str) -> Option<&'m Attribute> {
        self.module[self.id].attribute(name)
    }

    /// Its properties, with defaults filled in, and then its discardable attributes.
    pub fn attributes(self) -> impl Iterator<Item = (&'m str, &'m Attribute)> {
        let op = &self.module[self.id];
        op.properties.iter().chain(op.attributes.iter()).map(|(name, it)| (name.as_str(), it))
    }

    /// The regions that it holds.
    pub fn regions(self) -> impl ExactSizeIterator<Item = Region<'m>> {
        self.module[self.id].regions().iter().map(move |&id| Region { module: self.module, id })
    }

    /// The blocks that it may branch to.
    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'m>> {
        self.module[self.id].successors().iter().map(move |&id| Block { module: self.module, id })
    }

    /// The block that holds it, unless it is the outermost op.
    pub fn block(self) -> Option<Block<'m>> {
        self.module[self.id].block().map(|id| Block { module: self.module, id })
    }

    /// The op in whose region it stands.
    pub fn parent(self) -> Option<Self> {
        self.module.parent(self.id).map(|id| self.other(id))
    }

    /// This op and all that it holds at any depth, each op before its regions.
    pub fn walk(self) -> impl DoubleEndedIterator<Item = Self> {
        self.module.pre_order(self.id).into_iter().map(move |id| self.other(id))
    }

    /// Whether it is known to have no effect and never to trap, with all that it holds.
    pub fn is_pure(self) -> bool {
        self.module.effects(self.id) == Effects::Pure
    }

    /// An error that points at its place in the source.
    pub fn error(self, message: impl Into<String>) -> Error {
        self.module.error_at(self.id, message)
    }
}

impl<'m> Value<'m> {
    /// Its type.
    pub fn ty(self) -> &'m Type {
        self.module.type_of(self.id)
    }

    /// The op that it is a result of, unless it is an argument of a block.
    pub fn defining_op(self) -> Option<Operation<'m>> {
        self.module.defining_op(self.id).map(|id| Operation { module: self.module, id })
    }

    /// Its place among the results of its op, or among the arguments of its block.
    pub fn index(self) -> usize {
        let (Definition::Result(_, index) | Definition::Argument(_, index)) =
            self.module.definition(self.id);
        index as usize
    }
}

impl<'m> Block<'m> {
    /// Its arguments.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'m>> {
        self.module.arguments(self.id).iter().map(move |&id| Value { module: self.module, id })
    }

    /// The ops that stand directly in it, in order.
    pub fn operations(self) -> impl Iterator<Item = Operation<'m>> {
        self.module.ops(self.id).map(move |id| Operation { module: self.module, id })
    }

    /// The region that holds it.
    pub fn region(self) -> Region<'m> {
        Region { module: self.module, id: self.module.region_of(self.id) }
    }
}

impl<'m> Region<'m> {
    /// Its blocks. The first is the entry.
    pub fn blocks(self) -> impl ExactSizeIterator<Item = Block<'m>> {
        self.module.blocks(self.id).iter().map(move |&id| Block { module: self.module, id })
    }
}

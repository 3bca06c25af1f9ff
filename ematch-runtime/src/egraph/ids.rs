//! Dense ids.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            pub(crate) fn at(index: usize) -> Self {
                Self(u32::try_from(index).expect("limits keep ids within 32 bits"))
            }

            #[inline]
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An e-class. After a union, two ids name one class.
    ClassId,
    /// An e-node.
    NodeId,
    /// An interned type.
    TypeId,
    /// An interned attribute.
    AttributeId,
}

impl ClassId {
    /// The child that a node lacks. It is a class without nodes, so no code needs to skip it.
    pub const NONE: Self = Self(0);
}

/// All that tells two nodes apart but their children. The lowest bit marks a hidden node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HeadId(pub(crate) u32);

impl HeadId {
    /// The head of a pair node.
    pub const PAIR: Self = Self(1);
    /// The head of a node that was found to repeat another.
    pub(super) const DEAD: Self = Self(u32::MAX);

    pub(crate) fn new(index: usize, hidden: bool) -> Self {
        Self(u32::try_from(index * 2).expect("limits keep ids within 32 bits") | u32::from(hidden))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.0 / 2) as usize
    }

    /// Whether nodes with this head stand for no value, and so are not counted.
    #[inline]
    pub(crate) fn is_hidden(self) -> bool {
        self.0 % 2 == 1
    }
}

/// The number of a snapshot of a graph. A node's stamp is the first snapshot that shows it as it is.
pub type Stamp = u32;

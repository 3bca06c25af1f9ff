//! The values and ops that Rust is given.

use crate::egraph::ClassId;
use crate::rules::{Op, Value};

/// What the bits of a [`Value`] or an [`Op`] mean.
#[derive(Clone, Copy)]
pub(super) enum Handle {
    Class(ClassId),
    /// The node at a position of the snapshot.
    Node(usize),
    /// The node with this number among those that the running rewriter has created.
    Created(usize),
}

impl Handle {
    #[inline(always)]
    pub(super) fn bits(self) -> u64 {
        match self {
            Self::Class(class) => class.0.into(),
            Self::Node(position) => 1 << 62 | position as u64,
            Self::Created(number) => 2 << 62 | number as u64,
        }
    }

    #[inline(always)]
    pub(super) fn of(bits: u64) -> Self {
        match bits >> 62 {
            0 => Self::Class(ClassId(bits as u32)),
            1 => Self::Node(bits as u32 as usize),
            _ => Self::Created(bits as u32 as usize),
        }
    }
}

#[inline(always)]
pub(super) fn class_value(class: ClassId) -> Value {
    Value::from_bits(Handle::Class(class).bits())
}

#[inline(always)]
pub(super) fn node_op(position: usize) -> Op {
    Op::from_bits(Handle::Node(position).bits())
}

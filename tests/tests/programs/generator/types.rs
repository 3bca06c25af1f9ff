//! The types of random programs.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Int(u32),
    Index,
    Float(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ty {
    pub lane: Lane,
    /// Whether it is a vector of two lanes.
    pub is_vector: bool,
}

pub const I32: Ty = Ty::scalar(Lane::Int(32));
pub const I64: Ty = Ty::scalar(Lane::Int(64));
pub const INDEX: Ty = Ty::scalar(Lane::Index);

impl Ty {
    pub const BOOL: Self = Self::scalar(Lane::Int(1));

    pub const fn scalar(lane: Lane) -> Self {
        Self { lane, is_vector: false }
    }

    pub fn with(self, lane: Lane) -> Self {
        Self { lane, ..self }
    }

    pub fn width(self) -> u32 {
        match self.lane {
            Lane::Int(width) | Lane::Float(width) => width,
            Lane::Index => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self.lane, Lane::Float(_))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lane {
            _ if self.is_vector => write!(f, "vector<2x{}>", Self::scalar(self.lane)),
            Lane::Int(width) => write!(f, "i{width}"),
            Lane::Index => f.write_str("index"),
            Lane::Float(width) => write!(f, "f{width}"),
        }
    }
}

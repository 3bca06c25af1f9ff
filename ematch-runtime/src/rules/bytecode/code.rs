//! The instruction set.

use super::registers::{Register, Slot};
use crate::hash::HashMap;
use crate::ir::{Attribute, Name, Type};
use crate::pattern::{Count, Kind, RewriterId};
use crate::rules::{Native, Side};

/// A place in the array of codes.
pub(super) type Address = u32;
/// A place in one of the [`SideTables`].
pub(super) type Row = u32;

/// One instruction. A [`Slot`] is in the register file that the instruction implies.
#[derive(Clone, Copy, Debug)]
pub(super) enum Code {
    /// Sets a register.
    Let(Slot, Fetch),
    /// Changes the program.
    Do(Change),
    /// Calls a native rewrite.
    Call(Row),
    /// Sets a range to the elements and ranges in a row of `lists`.
    Concatenate(Register, Row),
    Jump(Address),
    Branch {
        condition: BranchTest,
        on_true: Address,
        on_false: Address,
    },
    Switch {
        subject: Slot,
        table: Row,
        default: Address,
    },
    /// Puts a loop at its first element.
    Rewind(Row),
    /// Takes a loop's next element and enters its body, or else leaves it.
    Advance(Row),
    Record(Row, Address),
    Return,
}

/// What gives a register its contents. Null in gives null out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fetch {
    /// An op's operand or result.
    Value(Slot, Side, u32),
    /// A group of an op's operands or results; [`ALL`] for all of them.
    Group(Slot, Side, u32),
    /// The same, if it has exactly one element.
    Single(Slot, Side, u32),
    /// An op's attribute, by a row of `names`.
    Attribute(Slot, Row),
    DefiningOp(Register),
    Users(Register),
    ValueType(Slot),
    ValueTypes(Slot),
    AttributeType(Slot),
    Element(Kind, Slot, u32),
    /// The same op: the host has deduplicated it when it was created.
    Dedup(Slot),
    ClassValues(Slot),
    Representative(Slot),
    ClassResult(Slot),
    ClassResults(Slot),
}

/// The group index that stands for the whole list.
pub(super) const ALL: u32 = u32::MAX;

/// What a branch asks.
#[derive(Clone, Copy, Debug)]
pub(super) enum BranchTest {
    NotNull(Register),
    Equal(Kind, Slot, Slot),
    /// An op's name is a row of `names`.
    Name(Slot, Row),
    Count(Slot, Side, Count),
    Equivalent(Slot, Slot),
    IsArgument(Slot, u32),
    /// A native constraint holds. To negate it, the targets are swapped.
    Call(Row),
}

/// A change to the program. A [`Row`] of `lists` stands for values, ranges and the results of ops.
#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Create(Slot, Row),
    Replace(Slot, Row),
    Erase(Slot),
    Union(Register, Register),
}

/// Where a function starts, and where it wants its arguments.
#[derive(Clone, Debug, Default)]
pub(super) struct EntryPoint {
    pub(super) address: Address,
    pub(super) arguments: Vec<Register>,
}

/// All that is too large to stand in a [`Code`].
#[derive(Default)]
pub(super) struct SideTables<'a> {
    pub(super) names: Vec<Name>,
    pub(super) lists: Vec<Vec<Register>>,
    pub(super) switches: Vec<Cases>,
    pub(super) loops: Vec<LoopRow>,
    pub(super) calls: Vec<CallRow<'a>>,
    pub(super) creations: Vec<OpTemplate>,
    pub(super) records: Vec<Record>,
}

/// The targets of a switch.
pub(super) enum Cases {
    Name(HashMap<Name, Address>),
    Type(HashMap<Type, Address>),
    Types(HashMap<Vec<Type>, Address>),
    Attribute(HashMap<Attribute, Address>),
    Count(Side, HashMap<usize, Address>),
}

pub(super) struct LoopRow {
    pub(super) element: Register,
    pub(super) range: Slot,
    pub(super) body: Address,
    pub(super) exit: Address,
}

pub(super) struct CallRow<'a> {
    pub(super) name: Name,
    pub(super) native: Native<'a>,
    pub(super) arguments: Vec<Register>,
    pub(super) results: Vec<Register>,
}

/// The parts of an op to create.
pub(super) struct OpTemplate {
    pub(super) name: Name,
    pub(super) operands: Vec<Register>,
    pub(super) attributes: Vec<(Name, Slot)>,
    pub(super) types: Option<Vec<Register>>,
}

/// A match to offer to the host.
pub(super) struct Record {
    pub(super) rule: RewriterId,
    pub(super) benefit: u16,
    pub(super) ops: Vec<Slot>,
    pub(super) inputs: Vec<Register>,
}

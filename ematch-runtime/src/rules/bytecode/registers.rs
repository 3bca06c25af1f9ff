//! The register files: one for each kind of handle, and one for each kind of range.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use crate::ir::{Attribute, Type};
use crate::pattern::Kind;
use crate::rules::{Item, Op, Value};

/// A register's number within its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot(u32);

/// A register of any file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub(super) kind: Kind,
    pub(super) slot: Slot,
}

/// Registers that each hold a `T` or null.
#[derive(Clone, Debug)]
pub(super) struct RegisterFile<T>(Vec<Option<T>>);

impl<T> Default for RegisterFile<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Slot> for RegisterFile<T> {
    type Output = Option<T>;

    fn index(&self, slot: Slot) -> &Option<T> {
        &self.0[slot.0 as usize]
    }
}

impl<T> IndexMut<Slot> for RegisterFile<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut Option<T> {
        &mut self.0[slot.0 as usize]
    }
}

impl<T: Clone + PartialEq> RegisterFile<T> {
    /// Sets a register. Most types are what the register held before, which saves the atomic
    /// counting that a clone does.
    pub(super) fn assign(&mut self, slot: Slot, contents: Option<&T>) {
        if self[slot].as_ref() != contents {
            self[slot] = contents.cloned();
        }
    }
}

type Range<T> = SmallVec<[T; 4]>;

impl<T> RegisterFile<Range<T>> {
    /// Takes a range's memory, emptied, to fill and put back. The register is null meanwhile.
    pub(super) fn recycle(&mut self, slot: Slot) -> Range<T> {
        let mut range = self[slot].take().unwrap_or_default();
        range.clear();
        range
    }
}

/// The files of one kind of handle and of its ranges.
#[derive(Clone, Debug)]
pub(super) struct Files<T> {
    pub(super) one: RegisterFile<T>,
    pub(super) many: RegisterFile<Range<T>>,
}

impl<T> Default for Files<T> {
    fn default() -> Self {
        Self { one: RegisterFile::default(), many: RegisterFile::default() }
    }
}

impl<T> Files<T> {
    /// What a handle or a range holds, unless it is null.
    pub(super) fn elements(&self, register: Register) -> Option<&[T]> {
        if register.kind.is_range() {
            self.many[register.slot].as_deref()
        } else {
            self.one[register.slot].as_ref().map(std::slice::from_ref)
        }
    }
}

/// Every register of a machine.
#[derive(Clone, Debug, Default)]
pub(super) struct Registers {
    pub(super) values: Files<Value>,
    pub(super) ops: Files<Op>,
    pub(super) types: Files<Type>,
    pub(super) attributes: Files<Attribute>,
}

/// Evaluates `$body` with `$files` borrowing the [`Files`] of a kind.
macro_rules! in_files {
    ($registers:ident, $kind:expr, |$files:ident: &$($mutable:ident)?| $body:expr) => {
        match $kind {
            Kind::Value | Kind::Values => { let $files = &$($mutable)? $registers.values; $body }
            Kind::Operation | Kind::Operations => { let $files = &$($mutable)? $registers.ops; $body }
            Kind::Type | Kind::Types => { let $files = &$($mutable)? $registers.types; $body }
            Kind::Attribute | Kind::Attributes => {
                let $files = &$($mutable)? $registers.attributes;
                $body
            }
        }
    };
}

/// The longest range that rules may build. Repeated doubling would otherwise exhaust memory.
pub(super) const MAX_RANGE: usize = 1 << 24;

impl Registers {
    /// A new register, which holds null.
    pub(super) fn add(&mut self, kind: Kind) -> Register {
        fn push<T>(file: &mut RegisterFile<T>) -> Slot {
            file.0.push(None);
            Slot(file.0.len() as u32 - 1)
        }
        let slot = in_files!(self, kind, |files: &mut| {
            if kind.is_range() { push(&mut files.many) } else { push(&mut files.one) }
        });
        Register { kind, slot }
    }

    pub(super) fn is_null(&self, register: Register) -> bool {
        in_files!(self, register.kind, |files: &| files.elements(register).is_none())
    }

    /// Whether two registers hold the same. Two nulls do.
    pub(super) fn equal(&self, kind: Kind, left: Slot, right: Slot) -> bool {
        let (left, right) = (Register { kind, slot: left }, Register { kind, slot: right });
        in_files!(self, kind, |files: &| files.elements(left) == files.elements(right))
    }

    /// Sets `to` to an element of a range, or to null. Says whether there was one.
    pub(super) fn extract(&mut self, to: Register, range: Slot, index: usize) -> bool {
        in_files!(self, to.kind, |files: &mut| {
            let element = files.many[range].as_ref().and_then(|range| range.get(index));
            files.one.assign(to.slot, element);
            element.is_some()
        })
    }

    /// Sets a range to the contents of `parts`, or to null if one is null. Says whether it fits.
    pub(super) fn concatenate(&mut self, to: Register, parts: &[Register]) -> bool {
        in_files!(self, to.kind, |files: &mut| {
            let mut range = files.many.recycle(to.slot);
            for &part in parts {
                let Some(elements) = files.elements(part) else { return true };
                if range.len() + elements.len() > MAX_RANGE {
                    return false;
                }
                range.extend(elements.iter().map(Clone::clone));
            }
            files.many[to.slot] = Some(range);
            true
        })
    }

    pub(super) fn get(&self, Register { kind, slot }: Register) -> Item {
        let item = match kind {
            Kind::Value => self.values.one[slot].map(Item::Value),
            Kind::Operation => self.ops.one[slot].map(Item::Operation),
            Kind::Type => self.types.one[slot].clone().map(Item::Type),
            Kind::Attribute => self.attributes.one[slot].clone().map(Item::Attribute),
            Kind::Values => self.values.many[slot].clone().map(Item::Values),
            Kind::Operations => self.ops.many[slot].clone().map(Item::Operations),
            Kind::Types => self.types.many[slot].clone().map(Item::Types),
            Kind::Attributes => self.attributes.many[slot].clone().map(Item::Attributes),
        };
        item.unwrap_or(Item::Null)
    }

    /// Sets a register, if the item is null or of its kind. Says whether it was.
    pub(super) fn set(&mut self, Register { kind, slot }: Register, item: &Item) -> bool {
        match (kind, item) {
            (Kind::Value, Item::Value(it)) => self.values.one[slot] = Some(*it),
            (Kind::Operation, Item::Operation(it)) => self.ops.one[slot] = Some(*it),
            (Kind::Type, Item::Type(it)) => self.types.one.assign(slot, Some(it)),
            (Kind::Attribute, Item::Attribute(it)) => self.attributes.one.assign(slot, Some(it)),
            (Kind::Values, Item::Values(it)) => self.values.many.assign(slot, Some(it)),
            (Kind::Operations, Item::Operations(it)) => self.ops.many.assign(slot, Some(it)),
            (Kind::Types, Item::Types(it)) => self.types.many.assign(slot, Some(it)),
            (Kind::Attributes, Item::Attributes(it)) => self.attributes.many.assign(slot, Some(it)),
            (_, Item::Null) if kind.is_range() => {
                in_files!(self, kind, |files: &mut| files.many[slot] = None);
            }
            (_, Item::Null) => in_files!(self, kind, |files: &mut| files.one[slot] = None),
            _ => return false,
        }
        true
    }
}

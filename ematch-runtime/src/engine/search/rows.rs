//! What a plan asks about heads, worked out once for each head.

use super::Id;
use crate::egraph::HeadId;
use crate::engine::Heads;
use crate::hash::HashMap;
use crate::ir::{Attribute, AttributeKind};
use crate::pattern::plan::{Filling, Slot, Sort, Source, Tables, Text};

/// For each head a row: the id in each slot, and then a bit for each shape.
#[derive(Debug)]
pub struct Rows {
    words: Vec<u32>,
    width: usize,
    slots: usize,
    pub(super) constants: Vec<Id>,
}

/// The numbers of a plan's shapes, by the name of their op.
pub struct ShapesByName(HashMap<Text, Vec<usize>>);

impl ShapesByName {
    /// Groups the shapes of a plan.
    pub fn new(tables: &Tables) -> Self {
        let mut shapes: HashMap<Text, Vec<usize>> = HashMap::default();
        for (number, shape) in tables.shapes.iter().enumerate() {
            shapes.entry(shape.name.clone()).or_default().push(number);
        }
        Self(shapes)
    }
}

impl Id {
    const MISSING: Self = Self(u32::MAX);

    pub(super) fn intern(heads: &mut Heads, sort: Sort, constant: &Attribute) -> Self {
        match (sort, constant.kind()) {
            (Sort::Type, AttributeKind::Type(ty)) => Self(heads.intern_type(ty.clone()).0),
            _ => Self(heads.intern_attribute(constant.clone()).0),
        }
    }
}

impl Rows {
    /// Rows for no head yet.
    pub fn new(tables: &Tables, constants: &[(Sort, Attribute)], heads: &mut Heads) -> Self {
        let constants = constants.iter().map(|(sort, it)| Id::intern(heads, *sort, it));
        Self {
            words: Vec::new(),
            width: tables.slots.len() + tables.shapes.len() / 32 + 1,
            slots: tables.slots.len(),
            constants: constants.collect(),
        }
    }

    /// What a source stands for, given a key.
    pub(super) fn resolve(&self, source: Source, key: &[Id]) -> Id {
        match source {
            Source::Constant(constant) => self.constants[constant],
            Source::Key(index) => key[index],
        }
    }

    /// Adds the rows of the heads that have none.
    pub fn extend(&mut self, tables: &Tables, by_name: &ShapesByName, heads: &mut Heads) {
        while self.words.len() < heads.table().len() * self.width {
            let start = self.words.len();
            self.words.resize(start + self.width, 0);
            let head = HeadId::new(start / self.width, false);
            let shapes = heads.op_name(head).and_then(|name| by_name.0.get(&**name));
            let Some(shapes) = shapes else { continue };
            let counts = (heads.table()[head].operands, heads.result_types(head).len());
            let (slots, bits) = self.words[start..].split_at_mut(self.slots);
            for (word, slot) in slots.iter_mut().zip(&*tables.slots) {
                *word = read(head, slot, heads).unwrap_or(Id::MISSING).0;
            }
            for &number in shapes {
                let shape = &tables.shapes[number];
                let is_filled = |&(slot, filling): &(usize, Filling)| match filling {
                    Filling::Nothing => Id(slots[slot]) == Id::MISSING,
                    Filling::Anything => Id(slots[slot]) != Id::MISSING,
                    Filling::Constant(constant) => Id(slots[slot]) == self.constants[constant],
                };
                if (shape.operands, shape.results) == counts && shape.slots.iter().all(is_filled) {
                    bits[number / 32] |= 1 << (number % 32);
                }
            }
        }
    }
}

fn read(head: HeadId, slot: &Slot, heads: &mut Heads) -> Option<Id> {
    Some(Id(match slot {
        Slot::ResultType(index) => {
            heads.intern_type(heads.result_types(head).get(*index)?.clone()).0
        }
        Slot::Attribute(name) => heads.intern_attribute(heads.op_attribute(head, name)?.clone()).0,
        Slot::AttributeType(name) => {
            heads.intern_type(heads.op_attribute(head, name)?.ty()?.clone()).0
        }
    }))
}

/// [`Rows`] without the indirection, for the inner loops.
#[derive(Clone, Copy)]
pub(super) struct RowsView<'a> {
    words: &'a [u32],
    width: usize,
    slots: usize,
}

impl<'a> RowsView<'a> {
    pub(super) fn new(rows: &'a Rows) -> Self {
        Self { words: &rows.words, width: rows.width, slots: rows.slots }
    }

    #[inline]
    pub(super) fn slot(&self, head: HeadId, slot: usize) -> Id {
        Id(self.words[head.index() * self.width + slot])
    }

    #[inline]
    pub(super) fn has_shape(&self, head: HeadId, shape: usize) -> bool {
        self.words[head.index() * self.width + self.slots + shape / 32] & (1 << (shape % 32)) != 0
    }
}

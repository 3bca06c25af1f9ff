//! What the ids of a plan stand for, as the arguments of a native or a rewriter.

use std::array::from_fn;
use std::mem::{ManuallyDrop, forget, replace};

use super::GraphHost;
use super::handle::{class_value, node_op};
use crate::egraph::{self, AttributeId, ClassId};
use crate::engine::search::Id;
use crate::pattern::plan::Sort;
use crate::rules::{Host, Item, Items, Side};

/// Up to so many handles are passed to Rust without a list that could grow.
const FEW_HANDLES: usize = 6;

impl GraphHost<'_, '_> {
    /// Calls Rust with what some ids stand for.
    #[inline(always)]
    pub(in crate::engine::search) fn with_items<T>(
        &mut self,
        (sorts, ids): (&[Sort], &[Id]),
        call: impl FnOnce(&mut Self, &[Item]) -> T,
    ) -> T {
        // Most Rust takes a few classes and ops, which own nothing and so need no drop.
        let blank = || Item::Value(class_value(ClassId::NONE));
        let (mut few, mut count) =
            (ManuallyDrop::new(from_fn::<_, FEW_HANDLES, _>(|_| blank())), 0);
        for ((sort, &Id(id)), item) in sorts.iter().zip(ids).zip(few.iter_mut()) {
            forget(match sort {
                Sort::Value => replace(item, Item::Value(class_value(ClassId(id)))),
                Sort::Operation => replace(item, Item::Operation(node_op(id as usize))),
                _ => break,
            });
            count += 1;
        }
        let mut any;
        let items = if count == ids.len() {
            &few[..count]
        } else {
            any = Items::new();
            self.push_items(sorts, ids, &mut any);
            &any[..]
        };
        call(self, items)
    }

    fn push_items(&self, sorts: &[Sort], ids: &[Id], items: &mut Items) {
        for (sort, &Id(id)) in sorts.iter().zip(ids) {
            let result = |index| self.value(node_op(id as usize), Side::Results, index);
            items.push(match *sort {
                Sort::Value => Item::Value(class_value(ClassId(id))),
                Sort::Representative => Item::Value(self.representative(class_value(ClassId(id)))),
                Sort::Operation => Item::Operation(node_op(id as usize)),
                Sort::Result(index) => result(index).map_or(Item::Null, Item::Value),
                Sort::ResultClass(index) => {
                    result(index).map_or(Item::Null, |it| Item::Value(self.class_result(it)))
                }
                Sort::Type => Item::Type(self.heads().ty(egraph::TypeId(id)).clone()),
                Sort::Attribute => Item::Attribute(self.heads().attribute(AttributeId(id)).clone()),
            });
        }
    }
}

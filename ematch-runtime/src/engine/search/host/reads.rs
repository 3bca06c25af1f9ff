//! What the Rust of a planned rule has read, which decides when its match is tried again.

use std::cell::{Cell, RefCell};

use super::{GraphHost, Task};
use crate::egraph::{Aspect, ClassId};
use crate::engine::search::Store;

#[derive(Default)]
pub(in crate::engine::search) struct Reads {
    classes: RefCell<Vec<(ClassId, Aspect)>>,
    /// Whether it read something that never changes, such as a type.
    pub(super) has_fixed: Cell<bool>,
    /// Whether it read something that cannot be watched.
    pub(super) has_unwatched: Cell<bool>,
}

impl Reads {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.classes.get_mut().clear();
        (self.has_fixed, self.has_unwatched) = Default::default();
    }
}

impl GraphHost<'_, '_> {
    /// A general matcher tries all its matches in each iteration, so it needs no record.
    #[inline(always)]
    pub(super) fn note_read(&self, class: ClassId, aspect: Aspect) -> ClassId {
        if matches!(self.task, Task::Planned) {
            self.search.reads.classes.borrow_mut().push((class, aspect));
        }
        class
    }

    /// Has the match tried again when what its Rust read changes. Rust that declined a match
    /// without reading anything may have looked at a global, so it is asked in each iteration.
    #[inline(always)]
    pub(in crate::engine::search) fn watch_reads(&mut self, succeeded: bool) {
        let search = &mut *self.search;
        let Reads { classes, has_fixed, has_unwatched } = &mut search.reads;
        let classes = &classes.get_mut()[..];
        search.agenda.has_called_rust = true;
        if has_unwatched.get() || !(succeeded || has_fixed.get() || !classes.is_empty()) {
            search.agenda.tallies[search.rule].is_volatile = true;
            search.agenda.has_exceptions = true;
        } else if let Store::Exclusive(.., applier) = &mut search.store {
            for &(class, aspect) in classes {
                applier.graph.watch(search.root, class, aspect);
            }
        }
    }
}

//! Keeping matches until all of an iteration's have been found, as `eager-rewrite=false` asks.
//!
//! The plan of such rules inlines no right-hand side, so each match ends in a call of a rewriter.
//! It is that call which is put off.

use smallvec::SmallVec;

use super::{Id, Search, Stop};
use crate::egraph::{Entry, NodeId, Place};
use crate::pattern::RewriterId;
use crate::rules::{Items, Ops};

/// All that a rewriter needs of a match.
#[derive(Clone, Debug)]
pub(super) enum FoundMatch {
    Planned {
        planned: usize,
        nodes: SmallVec<[Entry; 2]>,
        inputs: SmallVec<[Id; 4]>,
    },
    General {
        rule: RewriterId,
        /// The position of the root in the snapshot.
        root: usize,
        ops: Ops,
        inputs: Box<Items>,
        /// The first position in the program at which all its nodes are ready.
        ready: u32,
    },
}

/// A match, and the occurrence of its root.
#[derive(Clone, Debug)]
pub(super) struct DeferredMatch {
    found: FoundMatch,
    root: NodeId,
    origin: u32,
    place: Option<Place>,
}

impl Search<'_> {
    /// Whether a match is to be kept. One that is only counted never is.
    #[inline]
    pub(super) fn defers(&self) -> bool {
        self.inputs.defers && !self.agenda.only_counts()
    }

    /// Keeps a match. The list counts against the limit on memory.
    #[cold]
    pub(super) fn defer(&mut self, found: FoundMatch) {
        let Self { root, origin, place, .. } = *self;
        self.agenda.deferred.push(DeferredMatch { found, root, origin, place });
        self.agenda.has_called_rust = true;
        if size_of_val(&self.agenda.deferred[..]) > self.inputs.budget.memory {
            self.halt(Stop::MaxMemory);
        }
    }

    /// Applies the matches that have been kept, until the search has to stop.
    pub fn apply_deferred(&mut self) {
        for DeferredMatch { found, root, origin, place } in
            std::mem::take(&mut self.agenda.deferred)
        {
            if self.has_stopped {
                break;
            }
            (self.root, self.origin, self.place) = (root, origin, place);
            match found {
                FoundMatch::Planned { planned, nodes, inputs } => {
                    let nodes: SmallVec<[&Entry; 8]> = nodes.iter().collect();
                    self.call_rewriter(planned, &nodes, &inputs);
                }
                FoundMatch::General { rule, root, ops, inputs, ready } => {
                    self.rewrite_general((root, ready), rule, &ops, &inputs);
                }
            }
            self.burn(1);
        }
    }
}

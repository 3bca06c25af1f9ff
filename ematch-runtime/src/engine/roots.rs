//! Where in a snapshot the search of one round starts.

use std::borrow::Cow;

use super::rulebook::PlannedPart;
use super::search::{Agenda, BANNED, Pass};
use crate::egraph::{Entry, Index};

/// The lists of roots of one snapshot, which all parts and rounds share.
pub(super) struct RootLists<'i> {
    index: &'i Index,
    /// The roots near what has just changed, if that is little.
    frontier: Option<Vec<Entry>>,
    all: Option<Cow<'i, [Entry]>>,
    /// Those that were last taken from an agenda.
    listed: Vec<Entry>,
}

impl<'i> RootLists<'i> {
    pub(super) fn new(index: &'i Index, frontier: Option<Vec<Entry>>) -> Self {
        Self { index, frontier, all: None, listed: Vec::new() }
    }

    /// All nodes at which a planned rule of a round may have a match that it wants.
    #[inline]
    pub(super) fn of(&mut self, part: &PlannedPart, agenda: &Agenda, round: usize) -> &[Entry] {
        let filter = part.root_filters.get(round).filter(|it| it.admits_some_of(self.index));
        let Some(filter) = filter else { return &[] };
        match (agenda.earliest_in(round, &part.tables), &self.frontier) {
            (BANNED, _) => &[],
            _ if agenda.pass == Pass::ApplyCounted => {
                self.listed = agenda.listed_in(round, &part.tables);
                &self.listed
            }
            // A rule that missed a snapshot has more to find than what has just changed.
            (earliest, Some(frontier))
                if earliest == self.index.stamp()
                    && !filter.reaches_beyond_frontier(self.index) =>
            {
                frontier
            }
            _ => self.all.get_or_insert_with(|| self.index.all()),
        }
    }
}

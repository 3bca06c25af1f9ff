//! Which matches each rule of a part has yet to see, and what it did with them.

use std::ops::Range;

use super::RootFilter;
use super::deferred::DeferredMatch;
use crate::egraph::{Entry, Stamp};
use crate::pattern::plan::Tables;

/// The `since` of a rule that must not match.
pub const BANNED: Stamp = Stamp::MAX;

/// One search of a snapshot for all rules. An iteration is `Apply` alone, or under all-or-nothing
/// back-off `CountNew`, `CountOld` and `ApplyCounted`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pass {
    /// Applies each new match as it is found.
    #[default]
    Apply,
    /// Counts the new matches, and lists their roots. With a bound on the old ones, that mostly
    /// tells whether a rule has too many to apply any.
    CountNew,
    /// Adds the old matches of each rule whose bound is over its allowance.
    CountOld,
    /// Searches again at the listed roots, for the rules that may apply their matches.
    ApplyCounted,
}

/// What one rule may do in one search, and what it did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// A match is new to the rule if one of its nodes has this stamp or a later one.
    pub since: Stamp,
    /// The rule is cut off when it has more matches than this.
    pub allowance: usize,
    /// The matches that were applied, if the search is tracked.
    pub matches: usize,
    /// Whether the rule went over its allowance.
    pub was_cut: bool,
    /// Whether its Rust depended on something that cannot be watched, so that all its old matches
    /// must be tried again.
    pub is_volatile: bool,
}

/// A tally for each rule of a part, and what follows from them for its plan.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    /// One for each rule. After a change, call [`follow_tallies`](Self::follow_tallies).
    pub tallies: Vec<Tally>,
    /// Whether any tally has matches.
    pub has_matches: bool,
    /// Whether any tally is volatile or was cut.
    pub has_exceptions: bool,
    /// Whether Rust has run that is not memoised, which only one thread may do.
    pub has_called_rust: bool,
    /// What is done with the matches.
    pub pass: Pass,
    /// Each root at which a new match was counted, with the planned rule. The box keeps the agenda
    /// small enough for a search to move it without `memcpy`.
    #[allow(clippy::box_collection)]
    listed_roots: Option<Box<Vec<(Entry, usize)>>>,
    /// The matches that wait to be applied, in order.
    pub(super) deferred: Vec<DeferredMatch>,
    earliest: Stamp,
    /// For each planned rule, the stamps of the matches that it wants. It is empty while all have the earliest.
    wanted: Vec<Range<Stamp>>,
    /// Likewise for each loop, the least `since` of the rules in it.
    floors: Vec<Stamp>,
}

impl Agenda {
    /// Makes every match new, and gives each of so many rules one allowance.
    pub fn restart(&mut self, rules: usize, allowance: usize) {
        self.tallies.clear();
        self.deferred.clear();
        self.pass = Pass::Apply;
        self.tallies.resize(rules, Tally { allowance, ..Tally::default() });
        (self.has_matches, self.has_exceptions, self.has_called_rust) = (false, false, false);
        self.set_all(0);
    }

    /// Starts an iteration with its first pass.
    pub fn start(&mut self, pass: Pass) {
        self.pass = pass;
        self.listed_roots.iter_mut().for_each(|roots| roots.clear());
    }

    /// Whether matches are counted and not applied.
    #[inline]
    pub(super) fn only_counts(&self) -> bool {
        matches!(self.pass, Pass::CountNew | Pass::CountOld)
    }

    /// Gives all planned rules one `since`, whatever their tallies say.
    pub fn set_all(&mut self, since: Stamp) {
        self.earliest = since;
        self.wanted.clear();
        self.floors.clear();
    }

    /// Gives each planned rule the `since` of its tally, unless it has been cut off.
    pub fn follow_tallies(&mut self, tables: &Tables) {
        self.set_all(BANNED);
        for planned in tables.rules.iter() {
            let tally = &self.tallies[planned.rule.index()];
            let since = if tally.was_cut { BANNED } else { tally.since };
            let wants_old = self.pass == Pass::CountOld && since != BANNED;
            let wanted = if wants_old { 0..since } else { since..BANNED };
            let since = wanted.start;
            self.wanted.push(wanted);
            self.earliest = self.earliest.min(since);
            for node in planned.nodes.iter() {
                self.floors.resize(self.floors.len().max(node.loop_id + 1), BANNED);
                self.floors[node.loop_id] = self.floors[node.loop_id].min(since);
            }
        }
    }

    /// Counts a match, or else cuts the rule off for having had its allowance.
    #[inline]
    pub(super) fn admit(&mut self, rule: usize, tables: &Tables) -> bool {
        let tally = &mut self.tallies[rule];
        if tally.matches >= tally.allowance {
            self.cut_off(rule, tables);
            return false;
        }
        (tally.matches, self.has_matches) = (tally.matches + 1, true);
        !self.only_counts()
    }

    /// Notes that a planned rule has a match at a root.
    #[inline]
    pub(super) fn list_root(&mut self, root: &Entry, planned: usize) {
        let roots = self.listed_roots.get_or_insert_default();
        if roots.last().is_none_or(|it| (it.0.node, it.1) != (root.node, planned)) {
            roots.push((*root, planned));
        }
    }

    #[cold]
    fn cut_off(&mut self, rule: usize, tables: &Tables) {
        if self.wanted.is_empty() && !tables.rules.is_empty() {
            self.tallies.iter_mut().for_each(|tally| tally.since = self.earliest);
        }
        (self.tallies[rule].was_cut, self.has_exceptions) = (true, true);
        self.follow_tallies(tables);
    }

    /// Whether a stamp is new to a planned rule. The first test is the one that is hard to predict,
    /// so it waits for only one load.
    #[inline]
    pub(super) fn is_new_to(&self, planned: usize, stamp: Stamp) -> bool {
        stamp >= self.earliest && self.wanted.get(planned).is_none_or(|it| it.contains(&stamp))
    }

    /// Whether a stamp is new to some rule in a loop.
    #[inline]
    pub(super) fn may_be_new_in(&self, loop_id: usize, stamp: Stamp) -> bool {
        stamp >= self.earliest && self.floors.get(loop_id).is_none_or(|&floor| stamp >= floor)
    }

    /// The earliest stamp that is new to some rule in a loop.
    pub(super) fn earliest_of_loop(&self, loop_id: usize) -> Stamp {
        self.floors.get(loop_id).map_or(self.earliest, |&floor| floor.max(self.earliest))
    }

    /// Whether some rule may match that is not `covered`.
    pub fn has_other_than(&self, covered: &[bool]) -> bool {
        self.tallies.iter().zip(covered).any(|(tally, covered)| !covered && tally.since != BANNED)
    }

    /// The earliest stamp that is new to some planned rule.
    pub fn earliest(&self) -> Stamp {
        self.earliest
    }

    /// The same for the rules of one round.
    #[inline]
    pub fn earliest_in(&self, round: usize, tables: &Tables) -> Stamp {
        if self.wanted.is_empty() {
            return self.earliest;
        }
        let rules = tables.rules.iter().zip(&self.wanted);
        rules
            .filter(|(rule, _)| rule.round == round)
            .map(|(_, it)| it.start)
            .min()
            .unwrap_or(BANNED)
    }

    /// A filter for the roots of a round that leaves out the rules that are banned, if some are.
    pub fn narrowed_filter(&self, round: usize, tables: &Tables) -> Option<Box<RootFilter>> {
        let running = tables.rules.iter().zip(&self.wanted).filter(|(_, it)| !it.is_empty());
        let filter = || Box::new(RootFilter::new(running.map(|(rule, _)| rule), round));
        self.wanted.iter().any(Range::is_empty).then(filter)
    }

    /// The listed roots of the rules of a round that are not banned. A search tries all rules at one
    /// root before the next, so the repeats of a root are adjacent.
    pub fn listed_in(&self, round: usize, tables: &Tables) -> Vec<Entry> {
        let is_wanted = |planned: usize| {
            tables.rules[planned].round == round && !self.wanted[planned].is_empty()
        };
        let wanted = self
            .listed_roots
            .iter()
            .flat_map(|roots| roots.iter())
            .filter(|&&(_, planned)| is_wanted(planned));
        let mut roots = Vec::from_iter(wanted.map(|&(root, _)| root));
        roots.dedup_by_key(|root| root.node);
        roots
    }
}

//! Which matches each rule of a part has yet to see, and what it did with them.

use crate::egraph::Stamp;
use crate::pattern::plan::Tables;

/// The `since` of a rule that must not match.
pub const BANNED: Stamp = Stamp::MAX;

/// What one rule may do in one search, and what it did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// A match is new to the rule if one of its nodes has this stamp or a later one.
    pub since: Stamp,
    /// The rule is cut off when it has more matches than this.
    pub allowance: Option<usize>,
    /// The matches that were applied. They are counted only in a detailed search.
    pub matches: usize,
    /// The nodes that they added.
    pub nodes: usize,
    /// The unions that they asked for.
    pub unions: usize,
    /// Whether the rule went over its allowance.
    pub was_cut: bool,
    /// Whether a native that is no function of the match ran, so old matches may yet succeed.
    pub is_volatile: bool,
}

/// A tally for each rule of a part, and what follows from them for its plan.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    /// One for each rule. After a change, call [`follow_tallies`](Self::follow_tallies).
    pub tallies: Vec<Tally>,
    /// Whether any tally is volatile.
    pub has_volatile: bool,
    earliest: Stamp,
    /// For each planned rule, its `since`.
    pub(super) since: Vec<Stamp>,
    /// For each loop, the least `since` of the rules in it.
    pub(super) floors: Vec<Stamp>,
}

impl Agenda {
    /// An agenda on which every match is new.
    pub fn new(tables: &Tables, rules: usize) -> Self {
        Self {
            tallies: vec![Tally::default(); rules],
            has_volatile: false,
            earliest: 0,
            since: vec![0; tables.rules.len()],
            floors: vec![0; tables.loop_count()],
        }
    }

    /// Gives all planned rules one `since`, whatever their tallies say.
    pub fn set_all(&mut self, since: Stamp) {
        self.earliest = since;
        self.since.fill(since);
        self.floors.fill(since);
    }

    /// Gives each planned rule the `since` of its tally, unless it has been cut off.
    pub fn follow_tallies(&mut self, tables: &Tables) {
        self.floors.fill(BANNED);
        for (planned, since) in tables.rules.iter().zip(&mut self.since) {
            let tally = &self.tallies[planned.rule.index()];
            *since = if tally.was_cut { BANNED } else { tally.since };
            for &(id, ..) in &planned.nodes {
                self.floors[id] = self.floors[id].min(*since);
            }
        }
        self.earliest = self.since.iter().copied().min().unwrap_or(BANNED);
    }

    /// Whether some rule may match that is not `covered`.
    pub fn has_other_than(&self, covered: &[bool]) -> bool {
        self.tallies.iter().zip(covered).any(|(tally, covered)| !covered && tally.since != BANNED)
    }

    /// The earliest stamp that is new to some planned rule.
    pub fn earliest(&self) -> Stamp {
        self.earliest
    }
}

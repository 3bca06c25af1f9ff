//! Which matches each rule has seen, and which rules are banned.
//!
//! A rule remembers the first snapshot that it has not searched in full. So a rule that was banned,
//! cut off or switched off finds later all that it missed, and nothing twice.

use super::rulebook::{LinkedRules, PlannedPart};
use super::search::{Agenda, BANNED, Tally};
use super::{Backoff, RuleReport};
use crate::egraph::Stamp;

pub(super) struct Schedule {
    pub(super) backoff: Option<Backoff>,
    /// Whether rules may differ from the start.
    is_individual: bool,
    parts: Vec<PartSchedule>,
    rules: Vec<History>,
    iteration: usize,
}

struct PartSchedule {
    agenda: Agenda,
    /// The `since` of all its rules, while they agree. It spares small graphs all work per rule.
    in_step: Option<Stamp>,
}

#[derive(Clone, Copy, Default)]
struct History {
    since: Stamp,
    banned_until: usize,
    bans: u32,
}

impl Schedule {
    pub(super) fn new(
        rules: &LinkedRules<'_>,
        backoff: Option<Backoff>,
        is_individual: bool,
    ) -> Self {
        let parts = rules.parts.iter().map(|part| PartSchedule {
            agenda: Agenda::new(&part.planned.tables, part.planned.rules.len()),
            in_step: None,
        });
        let rules = vec![History::default(); rules.rules.len()];
        Self { backoff, is_individual, parts: parts.collect(), rules, iteration: 0 }
    }

    /// Starts on another graph.
    pub(super) fn restart(&mut self) {
        self.iteration = 0;
        if self.parts.iter().any(|part| part.in_step.is_none()) {
            self.rules.fill(History::default());
        }
        for part in &mut self.parts {
            if part.in_step.is_none() {
                part.agenda.tallies.fill(Tally::default());
            }
            part.agenda.has_volatile = false;
            part.in_step = (!self.is_individual).then_some(0);
        }
    }

    /// What the rules of a part may do in this iteration, and have done.
    pub(super) fn agenda(&mut self, number: usize) -> &mut Agenda {
        &mut self.parts[number].agenda
    }

    /// Decides what the rules of a part may do in this iteration.
    pub(super) fn prepare(&mut self, (number, part): (usize, &PlannedPart<'_>), enabled: &[bool]) {
        let PartSchedule { agenda, in_step } = &mut self.parts[number];
        if let Some(since) = *in_step {
            return agenda.set_all(since);
        }
        for (tally, rule) in agenda.tallies.iter_mut().zip(part.rules.clone()) {
            let History { since, banned_until, bans } = self.rules[rule];
            let since =
                if enabled[rule] && banned_until <= self.iteration { since } else { BANNED };
            let allowance = self.backoff.map(|it| doubled(it.match_limit, bans));
            *tally = Tally { since, allowance, ..Tally::default() };
        }
        agenda.follow_tallies(&part.tables);
    }

    /// Learns what the rules of a part did. `next` is the stamp of what changes from now on.
    pub(super) fn settle(
        &mut self,
        (number, part): (usize, &PlannedPart<'_>),
        next: Stamp,
        totals: &mut [RuleReport],
    ) {
        let schedule = &mut self.parts[number];
        match schedule.in_step {
            Some(_) if !schedule.agenda.has_volatile => return schedule.in_step = Some(next),
            Some(since) => {
                self.rules[part.rules.clone()].iter_mut().for_each(|it| it.since = since)
            }
            None => {}
        }
        schedule.in_step = None;
        for (tally, rule) in schedule.agenda.tallies.iter().zip(part.rules.clone()) {
            let history = &mut self.rules[rule];
            if let Some(backoff) = self.backoff.filter(|_| tally.was_cut) {
                let length = doubled(backoff.ban_length, history.bans);
                history.banned_until = (self.iteration + 1).saturating_add(length);
                history.bans += 1;
            } else if tally.since != BANNED && !tally.is_volatile {
                history.since = next;
            }
            if let Some(total) = totals.get_mut(rule) {
                total.count(tally);
            }
        }
    }

    /// Ends an iteration, and returns whether the rules have nothing more to add.
    pub(super) fn advance(&mut self, has_changed: bool, enabled: &[bool]) -> bool {
        let ran = self.iteration;
        self.iteration += 1;
        if has_changed || self.backoff.is_none() {
            return !has_changed;
        }
        let bans =
            self.rules.iter().zip(enabled).filter(|(rule, on)| **on && rule.banned_until > ran);
        // Nothing will happen until the first ban ends.
        let end = bans.map(|(rule, _)| rule.banned_until).min();
        self.iteration = self.iteration.max(end.unwrap_or(0).min(usize::MAX / 2));
        end.is_none()
    }
}

fn doubled(value: usize, times: u32) -> usize {
    value.saturating_mul(2usize.saturating_pow(times))
}

//! Which matches each rule has seen, and which rules are banned.
//!
//! A rule remembers the first snapshot that it has not searched in full. So a rule that was banned,
//! cut off or switched off finds later all that it missed, and nothing twice.

use std::ops::Range;

use super::rulebook::{LinkedRules, PlannedPart};
use super::search::{Agenda, BANNED, Tally};
use super::{Backoff, RuleReport};
use crate::egraph::Stamp;

pub(super) struct Schedule {
    backoff: Option<Backoff>,
    parts: Vec<PartSchedule>,
    rules: Vec<History>,
    iteration: usize,
}

struct PartSchedule {
    agenda: Agenda,
    rules: Range<usize>,
    /// Whether all its rules run in every phase.
    is_uniform: bool,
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
    pub(super) fn new(rules: &LinkedRules<'_>, phases: &[Vec<bool>]) -> Self {
        let parts = rules.parts.iter().map(|part| {
            let rules = part.planned.rules.clone();
            let is_uniform = phases.iter().all(|enabled| !enabled[rules.clone()].contains(&false));
            PartSchedule { agenda: Agenda::default(), rules, is_uniform, in_step: None }
        });
        let rules = vec![History::default(); rules.rules.len()];
        Self { backoff: None, parts: parts.collect(), rules, iteration: 0 }
    }

    /// Starts on another graph.
    pub(super) fn restart(&mut self, backoff: Option<Backoff>) {
        (self.backoff, self.iteration) = (backoff, 0);
        for part in &mut self.parts {
            if part.in_step.is_none() {
                self.rules[part.rules.clone()].fill(History::default());
            }
            part.agenda.restart(part.rules.len(), allowance(backoff, 0));
            part.in_step = part.is_uniform.then_some(0);
        }
    }

    /// What the rules of a part may do in this iteration, and have done.
    pub(super) fn agenda(&mut self, number: usize) -> &mut Agenda {
        &mut self.parts[number].agenda
    }

    /// Decides what the rules of a part may do in this iteration.
    pub(super) fn prepare(&mut self, (number, part): (usize, &PlannedPart<'_>), enabled: &[bool]) {
        let PartSchedule { agenda, in_step, .. } = &mut self.parts[number];
        if let Some(since) = *in_step {
            return agenda.set_all(since);
        }
        for (tally, rule) in agenda.tallies.iter_mut().zip(part.rules.clone()) {
            let History { since, banned_until, bans } = self.rules[rule];
            let since =
                if enabled[rule] && banned_until <= self.iteration { since } else { BANNED };
            let allowance = allowance(self.backoff, bans);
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
            Some(_) if !schedule.agenda.has_exceptions => {
                if std::mem::take(&mut schedule.agenda.has_matches) {
                    for (tally, rule) in schedule.agenda.tallies.iter_mut().zip(part.rules.clone())
                    {
                        totals.get_mut(rule).into_iter().for_each(|total| total.count(tally));
                        tally.matches = 0;
                    }
                }
                return schedule.in_step = Some(next);
            }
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

fn allowance(backoff: Option<Backoff>, bans: u32) -> usize {
    backoff.map_or(usize::MAX, |backoff| doubled(backoff.match_limit, bans))
}

fn doubled(value: usize, times: u32) -> usize {
    value.saturating_mul(2usize.saturating_pow(times))
}

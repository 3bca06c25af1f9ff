//! Which matches each rule has seen, and which rules are banned.
//!
//! A rule remembers the first snapshot that it has not searched in full. So a rule that was banned,
//! cut off or switched off finds later all that it missed, and nothing twice.

use std::mem::replace;
use std::ops::Range;

use super::rulebook::{LinkedRules, PlannedPart};
use super::search::{Agenda, BANNED, Pass, Tally};
use super::{Backoff, RuleReport};
use crate::egraph::Stamp;

#[derive(Clone)]
pub(super) struct Schedule {
    backoff: Option<Backoff>,
    /// The matches that each rule may apply in this iteration, if a scheduler of the user's decides.
    allowances: Option<Vec<usize>>,
    parts: Vec<PartSchedule>,
    rules: Vec<History>,
    iteration: usize,
}

#[derive(Clone)]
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
    was_cut: bool,
    /// Whether the rule runs in this iteration.
    runs: bool,
    /// While matches are counted first: at least as many as the rule had when they last were. Those
    /// that are not new to it are among them. It is `usize::MAX` if they have not been counted.
    match_bound: usize,
}

impl Schedule {
    pub(super) fn new(rules: &LinkedRules<'_>, phases: &[Vec<bool>]) -> Self {
        let parts = rules.parts.iter().map(|part| {
            let rules = part.planned.rules.clone();
            let is_uniform = runs_in_all(phases, &rules);
            PartSchedule { agenda: Agenda::default(), rules, is_uniform, in_step: None }
        });
        let rules = vec![History::default(); rules.rules.len()];
        Self { backoff: None, allowances: None, parts: parts.collect(), rules, iteration: 0 }
    }

    /// Starts on another graph.
    pub(super) fn restart(&mut self, backoff: Option<Backoff>) {
        (self.backoff, self.iteration) = (backoff, 0);
        let counts_first = self.counts_first();
        for part in &mut self.parts {
            if part.in_step.is_none() {
                self.rules[part.rules.clone()].fill(History::default());
            }
            part.agenda.restart(part.rules.len(), allowance(backoff, 0));
            part.in_step = (part.is_uniform && !counts_first).then_some(0);
        }
    }

    /// Takes the settings of the next step of a session, which may differ from those of the last.
    pub(super) fn steer(
        &mut self,
        backoff: Option<Backoff>,
        allowances: Option<Vec<usize>>,
        phases: &[Vec<bool>],
    ) {
        let backoff = backoff.filter(|_| allowances.is_none());
        let is_unchanged = backoff == self.backoff && allowances.is_none();
        for part in &mut self.parts {
            part.is_uniform = runs_in_all(phases, &part.rules);
            if let Some(since) = part.in_step.take_if(|_| !is_unchanged || !part.is_uniform) {
                self.rules[part.rules.clone()].iter_mut().for_each(|rule| rule.since = since);
            }
        }
        if backoff.is_none() {
            self.rules.iter_mut().for_each(|rule| rule.banned_until = 0);
        }
        if backoff != self.backoff {
            self.rules.iter_mut().for_each(|rule| rule.match_bound = usize::MAX);
        }
        (self.backoff, self.allowances) = (backoff, allowances);
    }

    /// Makes every match new again, and keeps the bans.
    pub(super) fn forget_matches(&mut self) {
        self.rules.iter_mut().for_each(|rule| rule.since = 0);
        self.parts.iter_mut().for_each(|part| part.in_step = None);
    }

    /// Whether every rule is known to have seen all matches but those with this stamp or a later one.
    pub(super) fn has_caught_up(&self, since: Stamp) -> bool {
        self.parts.iter().all(|part| part.in_step == Some(since))
    }

    pub(super) fn was_cut(&self, rule: usize) -> bool {
        self.rules[rule].was_cut
    }

    /// Whether an iteration counts matches before it applies any.
    fn counts_first(&self) -> bool {
        self.backoff.is_some_and(|backoff| backoff.is_all_or_nothing)
    }

    /// The passes of an iteration, in order.
    pub(super) fn passes(&self) -> &'static [Pass] {
        match self.counts_first() {
            true => &[Pass::CountNew, Pass::CountOld, Pass::ApplyCounted],
            false => &[Pass::Apply],
        }
    }

    /// Turns what a part did in one pass into the agenda of the next.
    pub(super) fn continue_with(&mut self, pass: Pass, (number, part): (usize, &PlannedPart)) {
        let agenda = &mut self.parts[number].agenda;
        let finished = replace(&mut agenda.pass, pass);
        let rules = agenda.tallies.iter_mut().zip(&mut self.rules[part.rules.clone()]);
        for ((tally, history), &is_covered) in rules.zip(&part.covered) {
            let is_counted = tally.since != BANNED && !tally.was_cut;
            if is_counted {
                // A general matcher finds old matches too.
                let is_exact = finished == Pass::CountOld || tally.since == 0 || !is_covered;
                let uncounted = if is_exact { 0 } else { history.match_bound };
                history.match_bound = uncounted.saturating_add(tally.matches);
            }
            let is_in_doubt = is_counted && history.match_bound > tally.allowance;
            match pass {
                // Its tally stays, so the old matches are added to the new.
                Pass::CountOld if is_in_doubt => {}
                Pass::ApplyCounted if history.runs => {
                    (tally.since, tally.allowance, tally.matches) = (history.since, usize::MAX, 0);
                }
                _ => tally.since = BANNED,
            }
        }
        agenda.follow_tallies(&part.tables);
    }

    /// What the rules of a part may do in this iteration, and have done.
    pub(super) fn agenda(&mut self, number: usize) -> &mut Agenda {
        &mut self.parts[number].agenda
    }

    /// Decides what the rules of a part may do in the first pass of this iteration.
    pub(super) fn prepare(&mut self, (number, part): (usize, &PlannedPart), enabled: &[bool]) {
        let first_pass = self.passes()[0];
        let PartSchedule { agenda, in_step, .. } = &mut self.parts[number];
        if let Some(since) = *in_step {
            return agenda.set_all(since);
        }
        for (tally, rule) in agenda.tallies.iter_mut().zip(part.rules.clone()) {
            let History { since, banned_until, bans, .. } = self.rules[rule];
            let chosen = self.allowances.as_ref().map(|allowances| allowances[rule]);
            let allowance = chosen.unwrap_or_else(|| allowance(self.backoff, bans));
            let runs = enabled[rule] && banned_until <= self.iteration && allowance > 0;
            self.rules[rule].runs = runs;
            *tally =
                Tally { since: if runs { since } else { BANNED }, allowance, ..Tally::default() };
        }
        agenda.start(first_pass);
        agenda.follow_tallies(&part.tables);
    }

    /// Learns what the rules of a part did. `next` is the stamp of what changes from now on.
    pub(super) fn settle(
        &mut self,
        (number, part): (usize, &PlannedPart),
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
                // In egg, the iteration in which a rule applies nothing is the first of its ban.
                let first = self.iteration + usize::from(!backoff.is_all_or_nothing);
                history.banned_until = first.saturating_add(length).max(self.iteration + 1);
                history.bans += 1;
            } else if tally.since != BANNED && !tally.is_volatile && !tally.was_cut {
                history.since = next;
            }
            if tally.since != BANNED {
                history.was_cut = tally.was_cut;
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
        if let Some(allowances) = self.allowances.as_ref().filter(|_| !has_changed) {
            let is_held_back = |rule: usize| allowances[rule] == 0 || self.rules[rule].was_cut;
            return !(0..enabled.len()).any(|rule| enabled[rule] && is_held_back(rule));
        }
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

fn runs_in_all(phases: &[Vec<bool>], rules: &Range<usize>) -> bool {
    phases.iter().all(|enabled| !enabled[rules.clone()].contains(&false))
}

fn allowance(backoff: Option<Backoff>, bans: u32) -> usize {
    backoff.map_or(usize::MAX, |backoff| doubled(backoff.match_limit, bans))
}

fn doubled(value: usize, times: u32) -> usize {
    value.saturating_mul(2usize.saturating_pow(times))
}

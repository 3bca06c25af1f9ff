//! Planning only those rules whose left sides have occurred in a graph.
//!
//! To plan a rule takes far longer than to look for its left side in a small graph, and most rules
//! of a large set never match there. So a [`RulesOnDemand`] waits. Once the looking and the partial
//! plans have cost half as much as planning all its rules would, all are planned.
//!
//! A partial plan finds the same matches in the same order as the complete one, so the graphs that
//! a rulebook has seen before have no bearing on a result, unless the default limit on visits cuts it.

use std::sync::{Arc, PoisonError};

use super::rulebook::{Plans, Rulebook};
use super::{Run, Searchable};
use crate::ir::Error;
use crate::pattern::pdl;
use crate::rules::SexpPattern;

/// To plan a rule takes about as long as to try this many nodes against a left side.
const TRIES_PER_PLAN: usize = 1000;

/// A part whose rules need not be planned before they match.
pub trait RulesOnDemand {
    /// A rule as the part's source has it.
    fn pattern(&self, rule: usize) -> pdl::Pattern;

    /// The left side of a rule that can wait: one that is sure to compile to a query.
    fn left_side(&self, rule: usize) -> Option<SexpPattern<'_>>;
}

/// What has been planned of a rulebook while it has no complete plans.
#[derive(Default)]
pub(super) struct Demand {
    plans: Option<Arc<Plans>>,
    /// Whether each rule of the rulebook has been in demand.
    is_wanted: Vec<bool>,
    /// How many tries are left until all rules are planned.
    tries: usize,
}

impl Demand {
    /// Makes room for the rules of another part, and forgets the plans that lack it.
    pub(super) fn add(&mut self, part: &dyn Searchable, rules: usize) {
        self.plans = None;
        self.is_wanted.resize(self.is_wanted.len() + rules, false);
        self.tries += part.on_demand().map_or(0, |_| rules * TRIES_PER_PLAN / 2);
    }
}

impl Rulebook<'_> {
    /// Whether a run can do with partial plans.
    ///
    /// It cannot if it holds some rules back or limits its visits, since even a rule that does not
    /// match then affects the order of the roots, or the match at which the search stops. Nor can it
    /// with a goal of patterns, whose snapshot the next iteration searches.
    pub(crate) fn can_wait(&self, run: &Run<'_, '_>) -> bool {
        self.has_unplanned_rules()
            && run.settings.max_search.is_none()
            && run.query.is_none()
            && matches!(&run.phases[..], [enabled] if !enabled.contains(&false))
    }

    /// Plans that find every match in a graph, or `None` if it is time for the complete ones.
    ///
    /// `occurs` tells whether the graph has a left side. It counts down the tries that it is given,
    /// and returns `None` if they run out.
    pub(crate) fn partial_plans(
        &self,
        mut occurs: impl FnMut(SexpPattern<'_>, &mut usize) -> Option<bool>,
    ) -> Result<Option<Arc<Plans>>, Error> {
        let mut demand = self.demand.lock().unwrap_or_else(PoisonError::into_inner);
        let Demand { plans, is_wanted, tries } = &mut *demand;
        let mut wanted_count = 0;
        for (part, rules) in self.parts_on_demand() {
            for (rule, is_wanted) in is_wanted[rules].iter_mut().enumerate() {
                if !*is_wanted {
                    let found = part.left_side(rule).map_or(Some(true), |it| occurs(it, tries));
                    let Some(found) = found else { return Ok(None) };
                    *is_wanted = found;
                    plans.take_if(|_| found);
                }
                wanted_count += usize::from(*is_wanted);
            }
        }
        if plans.is_none() {
            let Some(rest) = tries.checked_sub(wanted_count * TRIES_PER_PLAN) else {
                return Ok(None);
            };
            *tries = rest;
            *plans = Some(Arc::new(self.plan(|rule| is_wanted[rule])?));
        }
        Ok(plans.clone())
    }
}

//! Running a general matcher: the one for the rules that no plan covers.

use super::handle::{Handle, node_op};
use super::{GraphHost, Task};
use crate::egraph::Entry;
use crate::engine::search::deferred::FoundMatch;
use crate::engine::search::{BANNED, Search};
use crate::hash::IndexMap;
use crate::pattern::RewriterId;
use crate::rules::{Item, Match, Matcher, Op};

/// How many matches each rule has.
pub struct MatchCounter {
    /// One for each rule of the part.
    pub counts: Vec<usize>,
    /// The search stops when a rule has this many.
    pub enough: Option<usize>,
}

impl Search<'_> {
    /// Runs a general matcher on every op of the snapshot.
    pub fn run_general(&mut self, matcher: &mut dyn Matcher) {
        let roots = self.index.all_positions();
        self.run_general_at(matcher, roots, None);
    }

    /// Counts the matches at some positions of the snapshot, and applies none.
    pub fn count(
        &mut self,
        matcher: &mut dyn Matcher,
        roots: &[usize],
        counter: &mut MatchCounter,
    ) {
        self.run_general_at(matcher, roots.iter().copied(), Some(counter));
    }

    /// Runs the rewriter of a match that a general matcher found earlier, at the root with this
    /// position, if the match is accepted.
    pub(in crate::engine::search) fn rewrite_general(
        &mut self,
        (root, ready): (usize, u32),
        rule: RewriterId,
        ops: &[Op],
        inputs: &[Item],
    ) {
        let Some(rewriters) = self.rewriters.take() else { return };
        let benefit = self.inputs.rules[rule.index()].benefit;
        let mut host = GraphHost::new(self, Task::General(root));
        host.ready.set(ready);
        if host.accept_general(Match { rule, benefit, ops, inputs })
            && let Err(error) = rewriters.rewrite(&mut host, rule, inputs)
        {
            host.search.fail(error);
        }
        self.rewriters = Some(rewriters);
    }

    fn run_general_at(
        &mut self,
        matcher: &mut dyn Matcher,
        roots: impl Iterator<Item = usize>,
        mut counter: Option<&mut MatchCounter>,
    ) {
        for position in roots {
            let root = self.index.at(position);
            if self.has_stopped || self.heads().op(root.head).is_none() || self.is_hidden(root) {
                continue;
            }
            self.at_root(root, |search| {
                let task = counter.as_deref_mut().map_or(Task::General(position), Task::Counting);
                let mut host = GraphHost::new(search, task);
                match matcher.search(&mut host, node_op(position)) {
                    Ok(()) => {}
                    Err(error) if host.is_rewriting => host.search.fail(error),
                    // Rules share the matcher's tests, so there is no one rule to blame.
                    Err(error) => host.search.abort(error),
                }
            });
        }
    }
}

impl<'a> GraphHost<'_, 'a> {
    /// Counts, keeps or begins a match, and says whether to run its rewriter now.
    pub(super) fn accept_general(&mut self, found: Match<'_>) -> bool {
        let rule = found.rule.index();
        let root = match &mut self.task {
            Task::General(root) => *root,
            Task::Counting(MatchCounter { counts, enough }) => {
                counts[rule] += 1;
                if *enough == Some(counts[rule]) {
                    self.search.stop();
                }
                return false;
            }
            Task::Planned => unreachable!("only a matcher records a match"),
        };
        self.search.created.clear();
        self.is_refused = false;
        let tally = &self.search.agenda.tallies[rule];
        let is_wanted =
            !self.search.inputs.covered[rule] && tally.since != BANNED && !tally.was_cut;
        if is_wanted && self.search.defers() {
            let (ops, inputs) = (found.ops.into(), Box::new(found.inputs.into()));
            let (rule, ready) = (found.rule, self.ready.get());
            self.search.defer(FoundMatch::General { rule, root, ops, inputs, ready });
            return false;
        }
        self.is_rewriting = is_wanted && self.search.begin(rule, &[], self.ready.get());
        if self.is_rewriting && self.search.is_observed() {
            self.search.show(None, &self.matched_nodes(root, found.ops));
        }
        self.is_rewriting
    }

    /// The nodes of the root and of some more ops, with their pair nodes.
    fn matched_nodes(&self, root: usize, ops: &[Op]) -> Vec<&'a Entry> {
        let (index, heads) = (self.index, self.heads().table());
        let others = ops.iter().filter_map(|op| match Handle::of(op.bits()) {
            Handle::Node(position) => Some(position),
            Handle::Class(_) | Handle::Created(_) => None,
        });
        let ops = [root].into_iter().chain(others).map(|position| index.at(position));
        let nodes = ops.flat_map(|op| [op].into_iter().chain(index.pairs_under(op, heads)));
        IndexMap::from_iter(nodes.map(|it| (it.node, it))).into_values().collect()
    }
}

//! Counting the matches of patterns in a snapshot, without running their right-hand sides.

use super::search::{
    Agenda, Applier, Budget, Inputs, Log, MatchCounter, Memos, Replay, Rows, Search, Stop, Store,
};
use super::{Head, Heads, Parts, Rules};
use crate::egraph::{ClassId, Graph, Index, NodeId};
use crate::hash::IndexSet;
use crate::ir::{Dialects, Error};
use crate::pattern::plan::Tables;
use crate::rules::{Facts, Linked, Purpose, RuleInfo};

/// The left-hand sides of a rule set.
pub(crate) struct Query<'r> {
    pub(crate) parts: Parts<'r>,
    /// The rules of each part.
    pub(crate) rules: Vec<Vec<RuleInfo>>,
}

/// A query that is ready to run.
pub(crate) struct LinkedQuery<'a> {
    parts: Vec<(Linked<'a>, &'a [RuleInfo])>,
}

/// A graph, of which `index` is the latest snapshot.
pub(crate) struct Snapshot<'a> {
    pub(crate) index: &'a Index,
    pub(crate) graph: &'a mut Graph,
    pub(crate) heads: &'a mut Heads,
    pub(crate) facts: &'a [Box<dyn Facts>],
    /// The leaf of each argument of the function.
    pub(crate) arguments: &'a [Option<NodeId>],
}

impl<'r> Query<'r> {
    pub(crate) fn new(patterns: &'r dyn Rules) -> Self {
        let parts = patterns.parts();
        Self { rules: parts.iter().map(|part| part.rules()).collect(), parts }
    }

    pub(crate) fn link(&self, dialects: &Dialects) -> Result<LinkedQuery<'_>, Error> {
        let parts = self.parts.iter().zip(&self.rules);
        let parts = parts
            .map(|(part, rules)| Ok((Linked::new(&**part, Purpose::Search, dialects)?, &**rules)));
        Ok(LinkedQuery { parts: parts.collect::<Result<_, Error>>()? })
    }
}

impl LinkedQuery<'_> {
    /// The number of matches of each rule at some positions of the snapshot, and why the budget
    /// cut the count short, if it did. A part stops once one of its rules has `enough`.
    pub(crate) fn count(
        &self,
        snapshot: &mut Snapshot<'_>,
        roots: &[usize],
        enough: Option<usize>,
        budget: Budget<'_>,
    ) -> Result<(Vec<usize>, Option<Stop>), Error> {
        let Snapshot { index, facts, arguments, .. } = *snapshot;
        let tables = &Tables::default();
        let (rows, memos) = (&Rows::new(tables, &[], snapshot.heads), &mut Memos::new(tables));
        let (replay, log) = (&mut Replay::default(), &mut Log::default());
        let mut applier = Applier::new(snapshot.graph, budget, None, replay);
        let mut counts = Vec::new();
        for (linked, rules) in &self.parts {
            let inputs = Inputs {
                index,
                facts,
                arguments,
                tables,
                rows,
                rules,
                covered: &[],
                first_rule: counts.len(),
                budget,
                is_tracked: false,
                defers: false,
                is_by_level: false,
            };
            let mut counter = MatchCounter { counts: vec![0; rules.len()], enough };
            let store = Store::Exclusive(snapshot.heads, memos, applier.reborrow());
            let mut search = Search::new(inputs, store, Agenda::default(), log);
            search.count(&mut *linked.matcher(), roots, &mut counter);
            search.finish().error.map_or(Ok(()), Err)?;
            counts.extend(counter.counts);
        }
        Ok((counts, applier.stop()))
    }
}

impl Snapshot<'_> {
    /// Where the nodes stand that give one of these values, alone or among several results.
    pub(crate) fn sources_of(&self, values: &[ClassId]) -> Vec<usize> {
        let mut classes: IndexSet<_> = values.iter().map(|&it| self.graph.find(it)).collect();
        let members = classes.iter().flat_map(|&class| self.index.members(class));
        let projections =
            members.filter(|it| matches!(self.heads.get(it.head), Head::Projection(..)));
        let tuples: Vec<_> = projections.map(|it| it.left()).collect();
        classes.extend(tuples);
        classes.into_iter().flat_map(|class| self.index.positions(class)).collect()
    }
}

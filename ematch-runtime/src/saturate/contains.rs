//! Asking whether patterns occur in an e-graph, without running their right-hand sides.

use super::program::{Importer, Outline, Scoping};
use super::{Subject, unmatchable};
use crate::egraph::{ClassId, Graph, Head, Heads, Index, NodeId};
use crate::hash::HashSet;
use crate::interp::{Facts, Linked, Parts, Purpose, RuleInfo, Rules};
use crate::ir::{Error, Module, Name, OpId};
use crate::pattern::plan::Tables;
use crate::search::{Agenda, Applier, Budget, Inputs, Log, Memos, Replay, Rows, Search, Store};

/// How one pattern occurs in the graphs of a program.
#[derive(Clone, Debug)]
pub struct Containment {
    /// The pattern's name.
    pub name: Name,
    /// How many matches it has, at any root.
    pub matches: usize,
    /// Whether the root of one is equivalent to a yielded value.
    pub is_contained: bool,
}

/// Searches every graph within `program`. There is one answer for each rule that can match, and
/// there may be warnings.
pub fn containment(
    module: &Module,
    program: OpId,
    patterns: &dyn Rules,
) -> Result<(Vec<Containment>, Vec<String>), Error> {
    let query = Query::new(patterns);
    let linked = query.link(module.dialects())?;
    let names = query.rules.iter().flatten().map(|rule| rule.name.clone());
    let mut answers: Vec<_> =
        names.map(|name| Containment { name, matches: 0, is_contained: false }).collect();
    let (mut heads, mut importer) = (Heads::new(module.dialects().clone()), Importer::default());
    importer.keeps_duplicates = true;
    let (mut owners, mut opaque) = (vec![program], Vec::new());
    while let Some(owner) = owners.pop() {
        let outline = Outline::new(module, owner, Scoping::Graphs);
        owners.extend(&outline.inner_units);
        if outline.has_scopes() {
            let mut graph = Graph::default();
            let unit = importer.import(module, outline, (&mut graph, &mut heads), false)?;
            graph.rebuild();
            opaque.extend(unit.opaque_ops.iter().cloned());
            let results: Vec<_> = unit.yielded().collect();
            let subject =
                Subject { results: &results, arguments: &unit.arguments, ..Subject::default() };
            for (rule, is_result) in
                query.matches(&linked, (&mut graph, &mut heads, &[]), &subject)?
            {
                answers[rule].matches += 1;
                answers[rule].is_contained |= is_result;
            }
        }
    }
    let sources = query.parts.iter().map(|part| part.source()).collect::<Result<Vec<_>, _>>()?;
    let benefits = sources.iter().flat_map(|source| source.benefits());
    let answers = answers.into_iter().zip(benefits).filter_map(|(it, named)| named.and(Some(it)));
    let matched = || sources.iter().flat_map(|source| source.matched_names()).collect();
    Ok((answers.collect(), unmatchable::warnings(&opaque, matched)))
}

/// The left-hand sides of a rule set.
pub(super) struct Query<'r> {
    parts: Parts<'r>,
    rules: Vec<Vec<RuleInfo>>,
}

type Graphs<'a> = (&'a mut Graph, &'a mut Heads, &'a [Box<dyn Facts>]);

impl<'r> Query<'r> {
    pub(super) fn new(patterns: &'r dyn Rules) -> Self {
        let parts = patterns.parts();
        Self { rules: parts.iter().map(|part| part.rules()).collect(), parts }
    }

    fn link(&self, dialects: &crate::ir::Dialects) -> Result<Vec<Linked<'_>>, Error> {
        self.parts.iter().map(|part| Linked::new(&**part, Purpose::Search, dialects)).collect()
    }

    /// Whether a pattern matches a result of a rebuilt graph.
    pub(super) fn holds(
        &self,
        (graph, heads, facts): Graphs<'_>,
        subject: &Subject<'_>,
    ) -> Result<bool, Error> {
        let linked = self.link(heads.dialects())?;
        // A snapshot starts the list of changes afresh, and the run needs that list.
        let matches = self.matches(&linked, (&mut graph.clone(), heads, facts), subject)?;
        Ok(matches.iter().any(|&(_, is_result)| is_result))
    }

    /// The rule of each match, and whether its root gives one of the subject's results.
    fn matches(
        &self,
        linked: &[Linked<'_>],
        (graph, heads, facts): Graphs<'_>,
        subject: &Subject<'_>,
    ) -> Result<Vec<(usize, bool)>, Error> {
        let mut index = Index::default();
        index.update(graph, heads);
        let (tables, budget) = (&Tables::default(), Budget::UNLIMITED);
        let (rows, mut memos) = (&Rows::new(tables, heads), Memos::new(tables));
        let mut found: Vec<(usize, NodeId)> = Vec::new();
        let mut first_rule = 0;
        for (linked, rules) in linked.iter().zip(&self.rules) {
            let (index, arguments, detailed) =
                (&index, subject.arguments, graph.places().is_some());
            let (natives, covered) = (&[][..], &[][..]);
            let inputs = Inputs {
                index,
                facts,
                arguments,
                tables,
                rows,
                natives,
                rules,
                covered,
                first_rule,
                budget,
                detailed,
            };
            let (replay, log) = (&mut Replay::default(), &mut Log::default());
            let store =
                Store::Exclusive(heads, &mut memos, Applier::new(graph, budget, None, replay));
            let mut search = Search::new(inputs, store, Agenda::new(tables, rules.len()), log);
            search.list_matches();
            search.run_general(&mut *linked.matcher());
            found.extend(
                search.list_matches().iter().map(|&(rule, root)| (first_rule + rule, root)),
            );
            search.finish()?;
            first_rule += rules.len();
        }
        let results = result_classes(graph, heads, &index, subject.results);
        Ok(found
            .into_iter()
            .map(|(rule, root)| (rule, results.contains(&graph.class_of(root))))
            .collect())
    }
}

/// The classes of the results, and those of the ops with several results that give one of them.
fn result_classes(
    graph: &Graph,
    heads: &Heads,
    index: &Index,
    results: &[ClassId],
) -> HashSet<ClassId> {
    let classes: HashSet<_> = results.iter().map(|&class| graph.find(class)).collect();
    let members = classes.iter().flat_map(|&class| index.members(class));
    let projections = members.filter(|it| matches!(heads.get(it.head), Head::Projection(..)));
    projections.map(|it| it.left()).chain(classes.iter().copied()).collect()
}

//! Which patterns occur in the stored e-graphs of a program.

use super::{Importer, Outline, Scoping, unmatchable};
use crate::egraph::{Graph, Index};
use crate::engine::query::{Query, Snapshot};
use crate::engine::search::Budget;
use crate::engine::{Heads, Rules};
use crate::ir::{Error, Module, Name, OpId};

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
/// there may be warnings. It is an error to visit more than `visits` nodes in one graph.
pub fn containment(
    module: &Module,
    program: OpId,
    patterns: &dyn Rules,
    visits: usize,
) -> Result<(Vec<Containment>, Vec<String>), Error> {
    let budget = Budget { visits, ..Budget::UNLIMITED };
    let query = Query::new(patterns);
    let linked = query.link(module.dialects())?;
    let names = query.rules.iter().flatten().map(|rule| rule.name.clone());
    let mut answers: Vec<_> =
        names.map(|name| Containment { name, matches: 0, is_contained: false }).collect();
    let (mut heads, mut importer) = (Heads::for_module(module), Importer::default());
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
            let mut index = Index::default();
            index.update(&mut graph, heads.table());
            let (index, graph, heads, arguments) =
                (&index, &mut graph, &mut heads, &unit.arguments);
            let mut snapshot = Snapshot { index, graph, heads, facts: &[], arguments };
            let results = snapshot.sources_of(&unit.yielded().collect::<Vec<_>>());
            let mut count =
                |roots: &[usize]| match linked.count(&mut snapshot, roots, None, budget)? {
                    (counts, None) => Ok(counts),
                    (_, Some(_)) => Err(module.error_at(
                        owner,
                        format!(
                            "the search for the patterns does not end within max-search={visits}"
                        ),
                    )),
                };
            let (all, at_results) =
                (count(&index.all_positions().collect::<Vec<_>>())?, count(&results)?);
            for ((answer, all), at_results) in answers.iter_mut().zip(all).zip(at_results) {
                answer.matches += all;
                answer.is_contained |= at_results > 0;
            }
        }
    }
    let sources = query.parts.iter().map(|part| part.source()).collect::<Result<Vec<_>, _>>()?;
    let benefits = sources.iter().flat_map(|source| source.benefits());
    let answers = answers.into_iter().zip(benefits).filter_map(|(it, named)| named.and(Some(it)));
    let matched = || sources.iter().flat_map(|source| source.matched_names()).collect();
    Ok((answers.collect(), unmatchable::warnings(&opaque, matched)))
}

//! The equalities that some claims rest on, each proved once.

use super::closure::{Cause, Closure, TermId};
use super::forest::{ProofForest, Stretch};
use crate::hash::IndexMap;

/// One step of a proof.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) why: Why,
    /// Whether it uses the merge or lemma from right to left.
    pub(super) is_backward: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Why {
    /// A merge other than a congruence, with its terms in the order that it was given them.
    Merge([TermId; 2], Cause),
    /// A lemma, on one operand or on the whole term.
    Lemma(usize, Option<u32>),
}

#[derive(Debug, Default)]
pub(super) struct Lemma {
    pub(super) links: Vec<Link>,
    /// How many links cite it.
    pub(super) uses: usize,
}

/// The lemmas that the claims need. Their citations have no cycle.
#[derive(Default)]
pub(super) struct Lemmas {
    /// Each lemma, keyed by the two terms that it proves equal.
    pub(super) all: IndexMap<[TermId; 2], Lemma>,
    /// The link that proves each claim, unless its two terms are one.
    pub(super) claims: Vec<Option<Link>>,
}

impl Lemmas {
    pub(super) fn new(closure: &Closure, claims: impl Iterator<Item = [TermId; 2]>) -> Self {
        let (mut lemmas, mut forest) = (Self::default(), ProofForest::new(&closure.edges));
        lemmas.claims = claims.map(|ends| lemmas.cite(ends, None)).collect();
        let mut next = 0;
        while let Some((&ends, _)) = lemmas.all.get_index(next) {
            lemmas.all[next].links = lemmas.prove(ends, closure, &mut forest);
            next += 1;
        }
        lemmas
    }

    fn cite(&mut self, [from, to]: [TermId; 2], operand: Option<u32>) -> Option<Link> {
        if from == to {
            return None;
        }
        let is_backward = self.all.contains_key(&[to, from]);
        let entry = self.all.entry(if is_backward { [to, from] } else { [from, to] });
        let why = Why::Lemma(entry.index(), operand);
        entry.or_default().uses += 1;
        Some(Link { why, is_backward })
    }

    fn prove(
        &mut self,
        ends: [TermId; 2],
        closure: &Closure,
        forest: &mut ProofForest<'_>,
    ) -> Vec<Link> {
        let mut links = Vec::new();
        let is_congruence =
            |(_, edge): &Stretch| edge.is_some_and(|edge| edge.cause == Cause::Congruence);
        // Consecutive congruences become one: the terms between them add nothing to the proof.
        for run in forest.path(ends).chunk_by(|a, b| is_congruence(a) && is_congruence(b)) {
            let [from, to] = [run[0].0[0], run[run.len() - 1].0[1]];
            match run[0].1 {
                None => links.extend(self.cite([from, to], None)),
                Some(edge) if edge.cause == Cause::Congruence => {
                    let pairs = closure.operands(from).into_iter().zip(closure.operands(to));
                    let cite = |(ends, index): ((_, _), _)| self.cite(ends.into(), Some(index));
                    links.extend(pairs.zip(0..).filter_map(cite));
                }
                Some(edge) => {
                    let terms = if edge.is_backward { [to, from] } else { [from, to] };
                    let why = Why::Merge(terms, edge.cause);
                    links.push(Link { why, is_backward: edge.is_backward });
                }
            }
        }
        links
    }
}

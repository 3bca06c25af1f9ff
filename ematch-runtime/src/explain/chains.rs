//! Laying lemmas out as chains of steps.
//!
//! A lemma is written out where it is used, if that is its only use or it is a single step. Any
//! other gets a chain of its own, after all chains that cite it.

use smallvec::SmallVec;

use super::closure::{Cause, TermId};
use super::lemmas::{Lemmas, Link, Why};
use super::proofs::{Claim, Proofs};
use super::{Chain, Explanation, Origin, Reason, Step, symbols};
use crate::engine::Heads;
use crate::rules::RuleInfo;

/// A step is at most this many operands below the term of its chain.
const MAX_DEPTH: usize = 6;

pub(super) fn explanation(
    proofs: &Proofs<'_>,
    lemmas: &Lemmas,
    claims: Vec<Claim>,
    rules: &[RuleInfo],
    heads: &Heads,
) -> Explanation {
    let uses = lemmas.all.values().map(|lemma| lemma.uses).collect();
    let mut layout = ChainLayout { proofs, lemmas, rules, uses, ready: Vec::new() };
    let mut chains = Vec::new();
    for ((claim, ends), link) in claims.into_iter().zip(&lemmas.claims) {
        chains.push(layout.chain(Some(claim), ends, link.as_slice()));
    }
    let (first_lemma, mut numbers) = (chains.len(), vec![0; lemmas.all.len()]);
    while let Some(&lemma) = layout.ready.get(chains.len() - first_lemma) {
        numbers[lemma] = chains.len();
        let (&ends, lemma) = lemmas.all.get_index(lemma).expect("a cited lemma exists");
        chains.push(layout.chain(None, ends, &lemma.links));
    }
    for step in chains.iter_mut().flat_map(|chain| &mut chain.steps) {
        if let Reason::Lemma(lemma) = &mut step.reason {
            *lemma = numbers[*lemma];
        }
    }
    let terms = symbols::export(proofs, heads, &mut chains);
    Explanation { function: proofs.trace.program.function.clone(), terms, chains, separator: ", " }
}

struct ChainLayout<'a> {
    proofs: &'a Proofs<'a>,
    lemmas: &'a Lemmas,
    rules: &'a [RuleInfo],
    /// How many uses of each lemma are yet to be written.
    uses: Vec<usize>,
    /// The lemmas that need a chain of their own, once all their uses have been written.
    ready: Vec<usize>,
}

impl ChainLayout<'_> {
    /// The terms of the chain are the closure's, and its lemmas are numbered as in `lemmas`.
    fn chain(&mut self, claim: Option<String>, ends: [TermId; 2], links: &[Link]) -> Chain {
        let (mut steps, mut path) = (Vec::new(), SmallVec::<[u32; 4]>::new());
        let mut stack: Vec<_> = links.iter().rev().map(|&link| (link, 0)).collect();
        while let Some((Link { why, is_backward }, depth)) = stack.pop() {
            path.truncate(depth);
            let (mut ends, reason) = match why {
                Why::Merge(ends, cause) => (ends, self.reason(cause)),
                Why::Lemma(number, operand) => {
                    path.extend(operand);
                    let (&ends, lemma) = self.lemmas.all.get_index(number).expect("it was cited");
                    let is_single = matches!(lemma.links[..], [Link { why: Why::Merge(..), .. }]);
                    if is_single || (lemma.uses == 1 && path.len() < MAX_DEPTH) {
                        let start = stack.len();
                        stack.extend(lemma.links.iter().map(|link| {
                            let is_backward = link.is_backward != is_backward;
                            (Link { is_backward, ..*link }, path.len())
                        }));
                        if !is_backward {
                            stack[start..].reverse();
                        }
                        continue;
                    }
                    self.uses[number] -= 1;
                    self.ready.extend((self.uses[number] == 0).then_some(number));
                    (ends, Reason::Lemma(number))
                }
            };
            if is_backward {
                ends.reverse();
            }
            steps.push(Step {
                path: path.clone(),
                ends: ends.map(TermId::index),
                reason,
                is_backward,
            });
        }
        Chain { claim, ends: ends.map(TermId::index), steps }
    }

    fn reason(&self, cause: Cause) -> Reason {
        let trace = self.proofs.trace;
        match cause {
            Cause::Rule(rule) => {
                let RuleInfo { name, file, line, column, .. } = self.rules[rule as usize].clone();
                Reason::Rule(name.to_string(), Origin { file, line, column })
            }
            Cause::Analysis(number) => {
                Reason::Analysis(trace.additions[number as usize].1.analysis)
            }
            Cause::Assumption(number) => {
                Reason::Union(trace.assumptions[number as usize].1.clone())
            }
            Cause::Program(span) => Reason::Program(Origin::of(&trace.program.source, span)),
            Cause::DroppedFlags => Reason::DroppedFlags,
            Cause::Congruence => unreachable!("a congruence becomes lemmas on operands"),
        }
    }
}

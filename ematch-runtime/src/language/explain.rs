//! Why two terms are equal.

use super::EGraph;
use crate::egraph::ClassId;
use crate::engine::Goal;
use crate::explain::{Claim, Explanation, Program, Proofs, Recorder};
use crate::ir::{Error, ErrorKind};
use crate::optimizer::Optimizer;
use crate::rules::{HeadView, Label, Term};

/// Two terms without ids that the user united, and why.
pub(super) type Assumption = ([Term; 2], String);

impl EGraph {
    /// Adds two terms and unites them, for a reason that [`explain`](Self::explain) shows. It tells
    /// whether they were apart. In the explanation an [`Id`](super::Id) is its class's oldest term.
    ///
    /// # Errors
    /// As for [`add`](Self::add) and [`union`](Self::union).
    pub fn union_because(
        &mut self,
        left: impl Into<Term>,
        right: impl Into<Term>,
        reason: impl Into<String>,
    ) -> Result<bool, Error> {
        let terms = [left.into(), right.into()];
        let (left, right) = (self.add(&terms[0])?, self.add(&terms[1])?);
        let whole = terms.map(|term| self.without_ids(&term));
        let were_apart = self.union(left, right)?;
        self.assumptions.push((whole, reason.into()));
        Ok(were_apart)
    }

    fn without_ids(&self, term: &Term) -> Term {
        term.fold(|term, operands: &[Term]| match term.label() {
            Label::Op(operator) => Term::new(operator.clone(), operands.to_vec()),
            Label::Class(id) => self.terms(&[id], |class| self.oldest(class)).remove(0),
            Label::Value(_) => term.clone(),
        })
    }

    /// Proves two terms equal with the optimizer's rules, and tells how. It is `None` if no proof
    /// is found within the limits.
    ///
    /// The search starts from these two terms. Of this e-graph it takes the language, the analyses
    /// and each [`union_because`](Self::union_because). A plain [`union`](Self::union) plays no part.
    ///
    /// # Errors
    /// As for [`add`](Self::add) and [`saturate`](Self::saturate), and if a term holds an id.
    pub fn explain(
        &self,
        optimizer: &Optimizer<'_>,
        left: impl Into<Term>,
        right: impl Into<Term>,
    ) -> Result<Option<Explanation>, Error> {
        let mut fresh = self.emptied();
        let classes = fresh.add_whole(&[left.into(), right.into()])?;
        let assumed = self.assumptions.iter().map(|(terms, _)| fresh.add_whole(terms));
        let assumed = assumed.collect::<Result<Vec<_>, _>>()?;
        let mut recorder = Recorder::new(Program::none(), &fresh.graph, false);
        for (classes, (_, reason)) in assumed.into_iter().zip(&self.assumptions) {
            recorder.assume(&mut fresh.graph, classes, reason.clone());
        }
        fresh.run(optimizer, &classes, Some(Goal::EqualResults), Some(&mut recorder))?;
        if fresh.graph.find(classes[0]) != fresh.graph.find(classes[1]) {
            return Ok(None);
        }
        let trace = recorder.finish();
        let mut proofs = Proofs::replay(&trace, &fresh.heads);
        let claim = ("the terms are equal".into(), classes.map(|class| proofs.class(class)));
        fresh.explain_claim(&proofs, claim, optimizer).map(Some)
    }

    /// Adds terms without rebuilding, so that analyses add nothing before the recorder starts.
    fn add_whole(&mut self, terms: &[Term; 2]) -> Result<[ClassId; 2], Error> {
        let mut add = |term: &Term| {
            term.try_fold(|term, _| match term.label() {
                Label::Op(_) => Ok(()),
                _ => Err(not_whole(term)),
            })?;
            self.add_without_rebuilding(term)
        };
        Ok([add(&terms[0])?, add(&terms[1])?])
    }

    /// The recorder for a run, if the optimizer checks constants.
    pub(super) fn constant_watch(
        &self,
        optimizer: &Optimizer<'_>,
    ) -> Result<Option<Recorder>, Error> {
        let checks = optimizer.parts()?.1.checks_constants;
        Ok(checks.then(|| Recorder::new(Program::none(), &self.graph, true)))
    }

    /// Fails with an explanation if a recorded run has made two different constants equal.
    pub(super) fn check_constants(
        &self,
        recorder: Option<Recorder>,
        optimizer: &Optimizer<'_>,
    ) -> Result<(), Error> {
        let Some(trace) = recorder.filter(Recorder::saw_clash).map(Recorder::finish) else {
            return Ok(());
        };
        let proofs = Proofs::replay(&trace, &self.heads);
        let Some(constants) = proofs.clash(&self.heads) else { return Ok(()) };
        let [one, other] =
            constants.map(|(_, head)| self.heads.operator(head, self.ops.signature(head)).text(0));
        let claim = (format!("{one} equals {other}"), constants.map(|(term, _)| term));
        let explanation = self.explain_claim(&proofs, claim, optimizer)?;
        Err(Error::new(format!(
            "the rules prove the constants {one} and {other} equal, so one of them is wrong\n{explanation}"
        ))
        .with_kind(ErrorKind::Contradiction))
    }

    fn explain_claim(
        &self,
        proofs: &Proofs<'_>,
        claim: Claim,
        optimizer: &Optimizer<'_>,
    ) -> Result<Explanation, Error> {
        let mut explanation =
            proofs.explain(vec![claim], optimizer.parts()?.0.rules(), &self.heads);
        explanation
            .print_as_lists(|op| op.operator(self.vocabulary().named(&op.name)).text(op.operands));
        Ok(explanation)
    }
}

fn not_whole(class: &Term) -> Error {
    Error::new(format!("cannot explain a term that holds the e-class {class}; give a term of it"))
}

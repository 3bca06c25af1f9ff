//! Why two terms are equal.

use super::EGraph;
use super::term::{Id, Label, Term};
use crate::egraph::ClassId;
use crate::engine::{Goal, Head, OpHead};
use crate::explain::{Explanation, Program, Proofs, Recorder};
use crate::ir::Error;
use crate::optimizer::Optimizer;

impl EGraph {
    /// Proves two terms equal with the optimizer's rules, and tells how. It is `None` if no proof
    /// is found within the limits.
    ///
    /// The search starts from these two terms alone. Of this e-graph it takes only the language and
    /// the analyses, so a [`union`](Self::union) plays no part.
    ///
    /// # Errors
    /// As for [`add`](Self::add) and [`saturate`](Self::saturate), and if a term holds an [`Id`].
    pub fn explain(
        &self,
        optimizer: &Optimizer<'_>,
        left: impl Into<Term>,
        right: impl Into<Term>,
    ) -> Result<Option<Explanation>, Error> {
        let mut fresh = self.emptied();
        let classes = [fresh.add_whole(&left.into())?, fresh.add_whole(&right.into())?];
        let mut recorder = Recorder::new(Program::none(), &fresh.graph, false);
        fresh.run(optimizer, &classes, Some(Goal::EqualResults), Some(&mut recorder))?;
        if fresh.graph.find(classes[0]) != fresh.graph.find(classes[1]) {
            return Ok(None);
        }
        let trace = recorder.finish();
        let mut proofs = Proofs::replay(&trace, &fresh.heads);
        let claim = ("the terms are equal".into(), classes.map(|class| proofs.class(class)));
        let mut explanation =
            proofs.explain(vec![claim], optimizer.parts()?.0.rules(), &fresh.heads);
        explanation.print_as_lists(|op| self.opening(op));
        Ok(Some(explanation))
    }

    /// Adds a term without rebuilding, so that analyses add nothing before the recorder starts.
    fn add_whole(&mut self, term: &Term) -> Result<ClassId, Error> {
        term.fold(|term, operands: &[Result<ClassId, Error>]| {
            if let Label::Class(id) = term.0.label {
                return Err(not_whole(id));
            }
            let operands = operands.iter().cloned().collect::<Result<Vec<_>, _>>()?;
            Ok(self.add_node(&term.0.label, &operands)?.class)
        })
    }

    /// An op as an s-expression without its operands.
    fn opening(&self, op: &OpHead) -> String {
        let label = Label::Op(Head::Op(op.clone()), self.symbols.named(&op.name));
        Term::new(label, Vec::new()).to_string()
    }
}

fn not_whole(id: Id) -> Error {
    Error::new(format!("cannot explain a term that holds the e-class {id:?}; give a term of it"))
}

//! A unit, as explanations speak of it: where its leaves come from, and what became of its values.

use smallvec::SmallVec;

use super::Imported;
use crate::engine::{Head, Heads, OpHead};
use crate::explain::{Claim, Leaf, Origin, Program, Proofs, TermId};
use crate::hash::HashMap;
use crate::ir::{Definition, Dictionary, Module, Name, OpId, ValueId};

/// The properties of ops before extraction, which may take flags off them.
pub(crate) type OldProperties = HashMap<OpId, Dictionary>;

impl Imported {
    pub(crate) fn describe(&self, module: &Module, function: Option<Name>) -> Program {
        let leaf = |value| match module.definition(value) {
            Definition::Result(op, index) => {
                Leaf::Result(index, module[op].name.clone(), module[op].span)
            }
            Definition::Argument(block, index)
                if module.body(self.outline.owner) == Some(block) =>
            {
                Leaf::Argument(index)
            }
            Definition::Argument(block, index) => {
                let op = module.owner(module.region_of(block)).unwrap_or(self.outline.owner);
                Leaf::BlockArgument(index, module[op].name.clone(), module[op].span)
            }
        };
        let span = |position: u32| module[self.outline.sites[position as usize].op].span;
        Program {
            source: module.source().clone(),
            function,
            leaves: self.leaves.iter().map(|&(node, value)| (node, leaf(value))).collect(),
            class_ops: self.class_ops.iter().map(|&(at, class)| (class, span(at))).collect(),
        }
    }

    /// That each result equals the first result of its class, if that is another.
    pub(crate) fn equal_results(&self, proofs: &mut Proofs<'_>) -> Vec<Claim> {
        let (mut firsts, mut claims) = (HashMap::default(), Vec::new());
        for (index, class) in self.results().enumerate() {
            let term = proofs.class(class);
            let (first, other) =
                *firsts.entry(proofs.representative(term)).or_insert((index, term));
            if first != index {
                claims.push((format!("result {first} equals result {index}"), [other, term]));
            }
        }
        claims
    }

    /// That each operand of an op that is no node is in `output` what it was in the input, where
    /// it has changed.
    pub(crate) fn changes(
        &self,
        (output, old): (&Module, &OldProperties),
        proofs: &mut Proofs<'_>,
        heads: &mut Heads,
    ) -> Vec<Claim> {
        let terms = self.leaves.iter().map(|&(node, value)| (value, proofs.node(node))).collect();
        let mut reader = Reader { output, old, terms };
        let mut claims = Vec::new();
        for it in &self.uses {
            let op = self.outline.sites[it.position as usize].op;
            if !output.contains(op) {
                continue;
            }
            let (op, index) = (&output[op], it.operand as usize);
            let terms = [proofs.class(it.class), reader.term(op.operands[index], proofs, heads)];
            if terms[0] != terms[1] {
                let place = Origin::of(output.source(), op.span).map(|it| format!(" at {it}"));
                let name = op.name.as_str();
                claims.push((
                    format!("operand {index} of {name}{}", place.unwrap_or_default()),
                    terms,
                ));
            }
        }
        claims
    }
}

/// Reads the terms of a program that was extracted from a graph.
struct Reader<'a> {
    output: &'a Module,
    old: &'a OldProperties,
    terms: HashMap<ValueId, TermId>,
}

impl Reader<'_> {
    fn term(&mut self, value: ValueId, proofs: &mut Proofs<'_>, heads: &mut Heads) -> TermId {
        let mut stack = vec![(value, false)];
        while let Some((value, has_operands)) = stack.pop() {
            if self.terms.contains_key(&value) {
                continue;
            }
            let op = self.output.defining_op(value).expect("an argument that is used is a leaf");
            if has_operands {
                self.read(op, proofs, heads);
            } else {
                stack.push((value, true));
                stack.extend(self.output[op].operands.iter().map(|&operand| (operand, false)));
            }
        }
        self.terms[&value]
    }

    fn read(&mut self, id: OpId, proofs: &mut Proofs<'_>, heads: &mut Heads) {
        let (output, op) = (self.output, &self.output[id]);
        let operands: SmallVec<[_; 4]> = op.operands.iter().map(|it| self.terms[it]).collect();
        let mut term_with = |properties: &Dictionary| {
            let head = heads.intern(Head::Op(OpHead {
                properties: properties.clone(),
                ..OpHead::of(output, op)
            }));
            proofs.op(head, &operands, heads)
        };
        let term = term_with(&op.properties);
        if let Some(old) = self.old.get(&id).filter(|&old| *old != op.properties) {
            let flagged = term_with(old);
            proofs.drop_flags([flagged, term]);
        }
        if let &[result] = op.results() {
            self.terms.insert(result, term);
            return;
        }
        for (index, &result) in op.results().iter().enumerate() {
            let head = heads.intern(Head::Projection(index, output.type_of(result).clone()));
            self.terms.insert(result, proofs.op(head, &[term], heads));
        }
    }
}

//! Between the ops of terms and the heads of an e-graph.

use smallvec::SmallVec;

use super::request::Request;
use super::search::checked_head;
use super::{Head, Heads, OpHead};
use crate::egraph::{HeadId, TypeId};
use crate::ir::{Attribute, Dictionary, Error, Name, Type};
use crate::rules::{HeadView, OpSignature, Operator, Vocabulary};

impl OpHead {
    /// The op as the top of a term. `signature` is the declaration of an op with its name.
    pub(crate) fn operator(&self, signature: Option<&'static OpSignature>) -> Operator {
        let declared = signature.and_then(|op| {
            let payload = op.payload.iter().map(|(name, _)| self.properties.get(name).cloned());
            let payload = payload.collect::<Option<SmallVec<_>>>()?;
            let ([ty], true) = (&self.results[..], self.attributes.is_empty()) else { return None };
            Some(Operator::Declared { op, payload, ty: (ty != op.term_type()).then(|| ty.clone()) })
        });
        declared.unwrap_or_else(|| {
            let attributes = self.properties.iter().chain(self.attributes.iter());
            let attributes =
                attributes.map(|(name, value)| (name.clone(), value.clone())).collect();
            Operator::Named { name: self.name.clone(), attributes, types: self.results.clone() }
        })
    }
}

impl HeadView for Heads {
    fn name(&self, head: HeadId) -> &str {
        self.op_name(head).map_or("result", Name::as_str)
    }

    fn attribute(&self, head: HeadId, name: &str) -> Option<&Attribute> {
        self.op_attribute(head, name)
    }

    fn value_type(&self, head: HeadId) -> &Type {
        self.ty(self.type_of(head))
    }

    fn operator(&self, head: HeadId, signature: Option<&'static OpSignature>) -> Operator {
        match self.get(head) {
            Head::Op(op) => op.operator(signature),
            Head::Projection(index, ty) => Operator::Result(*index, ty.clone()),
            Head::Pair | Head::Leaf(_) => unreachable!("no term has such a head"),
        }
    }
}

impl Heads {
    /// The head of an operator on this many operands, with no check and no inference.
    pub(crate) fn head_of(&self, operator: &Operator, operands: usize) -> Head {
        let (name, (properties, attributes), results) = match operator {
            Operator::Declared { op, payload, ty } => {
                let properties = Dictionary::of_distinct(op.payload_names(), payload);
                let ty = ty.as_ref().unwrap_or(op.term_type()).clone();
                (op.shared_name(), (properties, Dictionary::default()), [ty].into())
            }
            Operator::Named { name, attributes, types } if attributes.is_empty() => {
                (name, self.dialects().split_attributes(name, &[]), types.clone())
            }
            Operator::Named { name, types, .. } => (
                name,
                self.dialects().split_attributes(name, &operator.attributes()),
                types.clone(),
            ),
            Operator::Result(index, ty) => return Head::Projection(*index, ty.clone()),
        };
        Head::Op(OpHead { name: name.clone(), operands, properties, attributes, results })
    }

    /// Interns the [head of](Self::head_of) an operator. An atom, such as a number, is kept as just
    /// its op and payload.
    #[inline]
    pub(crate) fn intern_unchecked(&mut self, operator: &Operator, operands: usize) -> HeadId {
        match operator {
            Operator::Declared { op, payload, ty: None } if operands == 0 && payload.len() == 1 => {
                self.intern_atom(op, payload[0].clone())
            }
            _ => self.intern(self.head_of(operator, operands)),
        }
    }

    /// Interns the head of an operator on operands of these types, as a rule's op would be. A result
    /// type that is neither stated nor follows from the op's description is `fallback`.
    ///
    /// With it comes what is wrong with the op, by its description and by any languages of its e-graph.
    pub(crate) fn intern_operator(
        &mut self,
        operator: &Operator,
        (operands, fallback): (&[TypeId], Option<&Type>),
        vocabulary: &Vocabulary,
    ) -> Result<(HeadId, Option<String>), Error> {
        let name = match operator {
            Operator::Declared { op, .. } if vocabulary.position(op).is_some() => {
                // The op's constructor has given it the right operands and payload.
                return Ok((self.intern_unchecked(operator, operands.len()), None));
            }
            Operator::Declared { op, .. } => op.shared_name(),
            Operator::Named { name, .. } => name,
            Operator::Result(..) => {
                return Err(Error::new("an op with several results cannot be added as a term"));
            }
        };
        let stated =
            operator.ty().or_else(|| fallback.filter(|_| !self.dialects().can_infer_results(name)));
        let (attributes, results) = (&operator.attributes(), stated.map(std::slice::from_ref));
        let (head, fault) = checked_head(self, Request { name, attributes, operands, results })?;
        Ok((head, self.check_in_language(head, fault.as_deref(), vocabulary).err()))
    }

    /// `fault` is what the op's description objects to.
    fn check_in_language(
        &self,
        head: HeadId,
        fault: Option<&str>,
        vocabulary: &Vocabulary,
    ) -> Result<(), String> {
        let op = self.op(head).expect("only ops are checked");
        let name = &op.name;
        if op.results.len() != 1 {
            return Err(format!("'{name}' does not have one result"));
        }
        let is_known = || self.dialects().op(name).is_some() || vocabulary.has_symbol(name);
        if !vocabulary.languages().is_empty() && !is_known() {
            return Err(format!("'{name}' is not in the language of this e-graph"));
        }
        fault.map_or(Ok(()), Err)?;
        let Some(signature) = vocabulary.named(name) else { return Ok(()) };
        if let Some((unknown, _)) = op.attributes.iter().next() {
            return Err(format!("'{name}' has no payload '{unknown}'"));
        }
        for &(payload, kind) in signature.payload {
            if !op.attribute(payload).is_some_and(|value| signature.admits(kind, value)) {
                return Err(format!(
                    "the payload '{payload}' of '{name}' is no {}",
                    kind.rust_name()
                ));
            }
        }
        Ok(())
    }
}

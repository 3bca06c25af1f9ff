//! An [`EGraph`] through serde.
//!
//! The stored form lists the nodes, oldest first, and the canonical id of every id, so that ids
//! which were stored beside it stay valid. Facts are not stored: the analyses compute them again.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::EGraph;
use crate::egraph::{ClassId, NodeId, TypeId};
use crate::engine::Rules;
use crate::hash::IndexSet;
use crate::ir::{Attribute, Error, Type};
use crate::pattern::Payload;
use crate::rules::{FromItem, Id, Label, OpSignature, Operator, Term};

/// A later version only adds fields.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    version: u32,
    /// For each id from 1 on, the canonical id of its class, or 0 if users never see it.
    classes: Vec<u32>,
    nodes: Vec<StoredNode>,
    /// The classes of the terms that were added.
    roots: Vec<Id>,
    /// The terms of the reasons and their branches, each once: an op, and the numbers of earlier terms.
    terms: Vec<(StoredOp, Vec<usize>)>,
    /// The unions that were given a reason: the numbers of two terms, and the reason.
    reasons: Vec<([usize; 2], String)>,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct StoredOp {
    name: String,
    /// The name and the text of each payload.
    payload: Vec<(String, String)>,
    /// The result types, unless they are the default of the op's language.
    types: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredNode {
    op: StoredOp,
    operands: Vec<Id>,
    class: Id,
    pruned: bool,
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(|number| Self(ClassId(number)))
    }
}

/// As its s-expression, which [`Term::parse`] reads.
impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Read it back with [`EGraph::deserialize`].
impl Serialize for EGraph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ids = (1..self.graph.class_bound()).map(Id::from);
        let mut terms = IndexSet::default();
        let mut number = |term: &Term| {
            term.fold(|term, operands: &[usize]| {
                let Label::Op(operator) = term.label() else {
                    unreachable!("the term of a reason is whole")
                };
                terms.insert_full((self.stored_op(operator), operands.to_vec())).0
            })
        };
        let reasons = self.assumptions.iter();
        let reasons = reasons.map(|(sides, why)| (sides.each_ref().map(&mut number), why.clone()));
        StoredGraph {
            version: FORMAT_VERSION,
            classes: ids.map(|id| if self.contains(id) { self.find(id).0.0 } else { 0 }).collect(),
            nodes: self.node_ids().map(|id| self.stored_node(id)).collect(),
            roots: self.roots.iter().copied().map(Id).collect(),
            reasons: reasons.collect(),
            terms: terms.into_iter().collect(),
        }
        .serialize(serializer)
    }
}

/// The kind of a payload, as which its text is written.
fn kind_of(signature: Option<&OpSignature>, name: &str) -> Payload {
    let declared = signature.and_then(|op| op.payload.iter().find(|(it, _)| *it == name));
    declared.map_or(Payload::Attribute, |&(_, kind)| kind)
}

/// The text of a payload. That of a float loses the bits of a NaN, so a NaN is written as an attribute.
fn payload_text(kind: Payload, value: &Attribute) -> String {
    match kind {
        Payload::Float if is_nan(value) => value.to_string(),
        _ => OpSignature::payload_text(kind, value),
    }
}

fn parse_payload(op: &OpSignature, kind: Payload, text: &str) -> Option<Attribute> {
    let nan = || text.parse().ok().filter(|it| kind == Payload::Float && is_nan(it));
    op.parse_payload(kind, text).or_else(nan)
}

fn is_nan(value: &Attribute) -> bool {
    f64::from_attribute(value).is_some_and(f64::is_nan)
}

impl EGraph {
    /// Reads a serialized e-graph, with the language and the analyses of a rule set. Its ids are
    /// those that it had. It needs the feature `serde`.
    ///
    /// # Errors
    /// If the data is not an e-graph of that language.
    pub fn deserialize<'de, D: Deserializer<'de>>(
        rules: &dyn Rules,
        deserializer: D,
    ) -> Result<Self, D::Error> {
        let (stored, mut egraph) = (StoredGraph::deserialize(deserializer)?, Self::new(rules));
        egraph.restore(&stored).map_err(|error| D::Error::custom(error.message()))?;
        Ok(egraph)
    }

    fn stored_node(&self, id: NodeId) -> StoredNode {
        let node = self.node(id);
        let (op, operands) = (self.stored_op(&node.operator()), node.operands().to_vec());
        StoredNode { op, operands, class: node.class(), pruned: self.is_pruned(id) }
    }

    fn stored_op(&self, operator: &Operator) -> StoredOp {
        let (signature, text) = (self.vocabulary().named(operator.name()), Type::to_string);
        let payload = operator.attributes().into_iter().map(|(name, value)| {
            (name.to_string(), payload_text(kind_of(signature, &name), &value))
        });
        let (payload, types) = match operator {
            Operator::Declared { ty, .. } => (payload.collect(), ty.iter().map(text).collect()),
            Operator::Named { types, .. } => (payload.collect(), types.iter().map(text).collect()),
            Operator::Result(index, ty) => {
                (vec![("index".into(), index.to_string())], vec![text(ty)])
            }
        };
        StoredOp { name: operator.name().into(), payload, types }
    }

    fn restore(&mut self, stored: &StoredGraph) -> Result<(), Error> {
        let count = stored.classes.len();
        if stored.version > FORMAT_VERSION {
            return Err(Error::new(format!(
                "cannot read version {} of an e-graph",
                stored.version
            )));
        }
        let no_class = |id: Id| Error::new(format!("the stored e-graph has no class {id}"));
        let known =
            |id: Id| (1..=count).contains(&id.into()).then_some(id.0).ok_or_else(|| no_class(id));
        (0..count).for_each(|_| _ = self.graph.add_class());
        // An id that users never see, as that of a pair node, becomes another name for some class.
        let any = stored.nodes.first().map_or(Id(ClassId::NONE), |node| node.class);
        for (id, &canonical) in (1..).map(ClassId).zip(&stored.classes) {
            self.graph.union(id, known(if canonical == 0 { any } else { Id(ClassId(canonical)) })?);
        }
        self.graph.rebuild();
        let mut types: Vec<Option<TypeId>> = vec![None; count + 1];
        for node in &stored.nodes {
            let (mut operands, mut operand_types) = (Vec::new(), Vec::new());
            for &operand in &node.operands {
                let class = self.graph.find(known(operand)?);
                operand_types.push(types[class.index()].ok_or_else(|| no_class(operand))?);
                operands.push(class);
            }
            let head =
                self.intern(&self.stored_operator(&node.op, operands.len())?, &operand_types)?;
            let (class, ty) = (self.graph.find(known(node.class)?), self.heads.type_of(head));
            if *types[class.index()].get_or_insert(ty) != ty {
                return Err(Error::new(format!(
                    "the class {} has members of two types",
                    node.class
                )));
            }
            let (id, _) = self.graph.add_op(head, &operands, class, 0);
            if node.pruned {
                self.graph.hide(id);
            }
        }
        if let Some(empty) =
            (1..=count).map(Id::from).find(|id| types[self.graph.find(id.0).index()].is_none())
        {
            return Err(no_class(empty));
        }
        self.roots = stored.roots.iter().map(|&id| known(id)).collect::<Result<_, _>>()?;
        let term_at = |terms: &[Term], number: usize| {
            let missing = || Error::new(format!("the stored e-graph has no term {number}"));
            terms.get(number).cloned().ok_or_else(missing)
        };
        let mut terms = Vec::new();
        for (op, operands) in &stored.terms {
            let operands = operands.iter().map(|&it| term_at(&terms, it));
            let operands = operands.collect::<Result<Vec<_>, _>>()?;
            terms.push(Term::new(self.stored_operator(op, operands.len())?, operands));
        }
        for &([left, right], ref reason) in &stored.reasons {
            let sides = [term_at(&terms, left)?, term_at(&terms, right)?];
            self.assumptions.push((sides, reason.clone()));
        }
        self.rebuild()
    }

    fn stored_operator(&self, stored: &StoredOp, operands: usize) -> Result<Operator, Error> {
        let StoredOp { name: op, payload, types } = stored;
        let ill_formed = || Error::new(format!("a stored '{op}' does not fit the language"));
        let types: Vec<Type> = types.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        if op == "result" {
            let ([(_, index)], [ty], 1) = (&payload[..], &types[..], operands) else {
                return Err(ill_formed());
            };
            return Ok(Operator::Result(index.parse().map_err(|_| ill_formed())?, ty.clone()));
        }
        let signature = self.vocabulary().named(op);
        let value = |(name, text): &(String, String)| match signature {
            Some(op) => parse_payload(op, kind_of(signature, name), text),
            None => text.parse::<Attribute>().ok(),
        };
        let values: Vec<Attribute> =
            payload.iter().map(value).collect::<Option<_>>().ok_or_else(ill_formed)?;
        let names = payload.iter().map(|(name, _)| name.as_str());
        match (signature, &types[..]) {
            (Some(op), [] | [_])
                if names.clone().eq(op.payload.iter().map(|it| it.0))
                    && op.takes(payload.len() + operands) =>
            {
                Ok(types.into_iter().fold(Operator::declared(op, values), Operator::with_type))
            }
            _ => Ok(Operator::Named {
                name: op.as_str().into(),
                attributes: names.zip(values).collect(),
                types: types.into(),
            }),
        }
    }
}

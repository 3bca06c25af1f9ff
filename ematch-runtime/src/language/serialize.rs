//! An [`EGraph`] through serde.
//!
//! The stored form lists the nodes, oldest first, and the canonical id of every id, so that ids
//! which were stored beside it stay valid. Facts are not stored: the analyses compute them again.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::EGraph;
use crate::egraph::{ClassId, NodeId, TypeId};
use crate::engine::Rules;
use crate::ir::{Attribute, Error, Type};
use crate::pattern::Payload;
use crate::rules::{Id, OpSignature, Operator, Term};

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
    /// The unions that were given a reason: two s-expressions, and the reason.
    reasons: Vec<[String; 3]>,
}

#[derive(Serialize, Deserialize)]
struct StoredNode {
    op: String,
    /// The name and the text of each payload.
    payload: Vec<(String, String)>,
    /// The result types, unless they are the default of the op's language.
    types: Vec<String>,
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
        let reason = |([left, right], reason): &([Term; 2], String)| {
            [left.to_string(), right.to_string(), reason.clone()]
        };
        StoredGraph {
            version: FORMAT_VERSION,
            classes: ids.map(|id| if self.contains(id) { self.find(id).0.0 } else { 0 }).collect(),
            nodes: self.node_ids().map(|id| self.stored_node(id)).collect(),
            roots: self.roots.iter().copied().map(Id).collect(),
            reasons: self.assumptions.iter().map(reason).collect(),
        }
        .serialize(serializer)
    }
}

/// The kind of a payload, as which its text is written.
fn kind_of(signature: Option<&OpSignature>, name: &str) -> Payload {
    let declared = signature.and_then(|op| op.payload.iter().find(|(it, _)| *it == name));
    declared.map_or(Payload::Attribute, |&(_, kind)| kind)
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
        let (node, text) = (self.node(id), Type::to_string);
        let operator = node.operator();
        let payload = operator.attributes().into_iter().map(|(name, value)| {
            (name.to_string(), OpSignature::payload_text(kind_of(node.signature, &name), &value))
        });
        let (payload, types) = match &operator {
            Operator::Declared { ty, .. } => (payload.collect(), ty.iter().map(text).collect()),
            Operator::Named { types, .. } => (payload.collect(), types.iter().map(text).collect()),
            Operator::Result(index, ty) => {
                (vec![("index".into(), index.to_string())], vec![text(ty)])
            }
        };
        let (op, operands, class) = (node.name().into(), node.operands().to_vec(), node.class());
        StoredNode { op, payload, types, operands, class, pruned: self.is_pruned(id) }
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
            let head = self.intern(&self.stored_operator(node)?, &operand_types)?;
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
        for [left, right, reason] in &stored.reasons {
            let [left, right] = [left, right].map(|text| Term::parse_in(self.vocabulary(), text));
            self.assumptions.push(([left?, right?], reason.clone()));
        }
        self.rebuild()
    }

    fn stored_operator(&self, node: &StoredNode) -> Result<Operator, Error> {
        let StoredNode { op, payload, operands, .. } = node;
        let ill_formed = || Error::new(format!("a stored '{op}' does not fit the language"));
        let types: Vec<Type> =
            node.types.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        if op == "result" {
            let ([(_, index)], [ty], [_]) = (&payload[..], &types[..], &operands[..]) else {
                return Err(ill_formed());
            };
            return Ok(Operator::Result(index.parse().map_err(|_| ill_formed())?, ty.clone()));
        }
        let signature = self.vocabulary().named(op);
        let value = |(name, text): &(String, String)| match signature {
            Some(op) => op.parse_payload(kind_of(signature, name), text),
            None => text.parse::<Attribute>().ok(),
        };
        let values: Vec<Attribute> =
            payload.iter().map(value).collect::<Option<_>>().ok_or_else(ill_formed)?;
        let names = payload.iter().map(|(name, _)| name.as_str());
        match (signature, &types[..]) {
            (Some(op), [] | [_])
                if names.clone().eq(op.payload.iter().map(|it| it.0))
                    && op.takes(payload.len() + operands.len()) =>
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

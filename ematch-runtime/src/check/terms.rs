//! The small program that one match of a rule makes: the matched ops, and then the created ones.
//!
//! It is a [`Host`], so that natives can inspect it and add to it.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use crate::ir::{Attribute, Dialects, Dictionary, Error, Name, Type, watch};
use crate::rules::{Creation, Description, Facts, Host, Id, Match, Op, Ops, Side, Value, Values};

/// An op. Its operands are defined before it.
pub(super) struct TermOp {
    pub(super) name: Name,
    pub(super) operands: Vec<usize>,
    pub(super) attributes: Dictionary,
    pub(super) results: Range<usize>,
}

/// Gives facts about values in the place of the analyses.
pub(super) trait FactSource {
    fn get(&self, analysis: TypeId, value: usize, ty: &Type) -> Option<&dyn Any>;
}

pub(super) struct Terms<'a> {
    dialects: &'a Dialects,
    /// Each value's type, and the node that defines it unless it is a variable.
    pub(super) values: Vec<(Type, Option<usize>)>,
    pub(super) nodes: Vec<TermOp>,
    /// What the rule says is equal: the replaced value, and its replacement.
    pub(super) equations: Vec<(usize, usize)>,
    /// The tables of the analyses, which are updated as each op is added.
    pub(super) facts: Vec<Box<dyn Facts>>,
    /// Set when a native asks for a fact.
    wants_facts: &'a Cell<bool>,
    pub(super) fact_source: Option<&'a dyn FactSource>,
}

fn number(value: Value) -> usize {
    value.bits() as usize
}

impl<'a> Terms<'a> {
    pub(super) fn new(dialects: &'a Dialects, wants_facts: &'a Cell<bool>) -> Self {
        let (values, nodes, equations, facts) = Default::default();
        Self { dialects, values, nodes, equations, facts, wants_facts, fact_source: None }
    }

    /// The analyses take the variable to be the constant `input`, if there is one.
    pub(super) fn add_variable(&mut self, ty: Type, input: Option<Attribute>) -> Value {
        let value = self.values.len();
        self.values.push((ty, None));
        if let Some(input) = input {
            let mut properties = Dictionary::default();
            properties.insert("value", input);
            self.learn(value, "arith.constant", &properties, &[]);
        } else {
            for table in &mut self.facts {
                table.learn_unknown(value, &self.values[value].0);
            }
        }
        Value::from_bits(value as u64)
    }

    fn learn(&mut self, value: usize, name: &str, properties: &Dictionary, operands: &[usize]) {
        let (ty, attributes) = (&self.values[value].0, &Dictionary::default());
        for table in &mut self.facts {
            table.learn(
                value,
                Description { name, payload: None, properties, attributes, ty },
                operands,
            );
        }
    }

    pub(super) fn results(&self, op: Op) -> Values {
        self.node(op).results.clone().map(|value| Value::from_bits(value as u64)).collect()
    }

    pub(super) fn types(&self, values: impl IntoIterator<Item = usize>) -> Vec<Type> {
        values.into_iter().map(|value| self.values[value].0.clone()).collect()
    }

    /// The op of `arith` or `math` that a node is or computes, if that can say all that its properties do.
    pub(super) fn arithmetic<'n>(
        &'n self,
        node: &'n TermOp,
    ) -> Option<(&'n Name, Cow<'n, Dictionary>)> {
        let arithmetic = self.dialects.op(&node.name)?.arithmetic()?;
        if *arithmetic.name() == node.name {
            return Some((&node.name, Cow::Borrowed(&node.attributes)));
        }
        watch::paused(|| {
            let properties = arithmetic.to_arith(&node.attributes)?;
            let is_whole = arithmetic.from_arith(&properties)? == node.attributes;
            is_whole.then(|| (arithmetic.name(), Cow::Owned(properties)))
        })
    }

    /// A node as MLIR would write it, but for the types.
    pub(super) fn show(&self, node: &TermOp) -> String {
        let list = |values: &mut dyn Iterator<Item = usize>| {
            values.map(|value| format!("%{value}")).collect::<Vec<_>>().join(", ")
        };
        let (results, operands) =
            (list(&mut node.results.clone()), list(&mut node.operands.iter().copied()));
        let mut words = vec![format!("{results} = {}", node.name), operands];
        words.extend(node.attributes.iter().map(|(name, value)| show_attribute(node, name, value)));
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    fn node(&self, op: Op) -> &TermOp {
        &self.nodes[op.bits() as usize]
    }
}

fn show_attribute(node: &TermOp, name: &str, value: &Attribute) -> String {
    use crate::arith::{FloatPredicate, IntPredicate};
    let case = value.as_i64().and_then(|case| usize::try_from(case).ok()).unwrap_or(usize::MAX);
    let keyword = match (node.name.as_str(), name) {
        ("arith.cmpi", "predicate") => IntPredicate::ALL.get(case).map(|entry| entry.1),
        ("arith.cmpf", "predicate") => FloatPredicate::ALL.get(case).map(|entry| entry.0),
        _ => None,
    };
    match (keyword, value.to_string()) {
        (Some(keyword), _) => format!("{{{keyword}}}"),
        (_, text) if text.ends_with("<none>") => String::new(),
        (_, text) if name == "value" => text,
        _ if name == "isExact" => "exact".into(),
        (_, text) => {
            text.strip_prefix("#arith.").map_or(format!("{{{name} = {text}}}"), String::from)
        }
    }
}

impl Host for Terms<'_> {
    fn has_class(&self, id: Id) -> bool {
        usize::from(id) < self.values.len()
    }

    fn dialects(&self) -> &Dialects {
        self.dialects
    }

    fn name(&self, op: Op) -> &Name {
        &self.node(op).name
    }

    fn count(&self, op: Op, side: Side) -> usize {
        match side {
            Side::Operands => self.node(op).operands.len(),
            Side::Results => self.node(op).results.len(),
        }
    }

    fn value(&self, op: Op, side: Side, index: usize) -> Option<Value> {
        let value = match side {
            Side::Operands => self.node(op).operands.get(index).copied(),
            Side::Results => self.node(op).results.clone().nth(index),
        };
        Some(Value::from_bits(value? as u64))
    }

    fn attribute(&self, op: Op, name: &str) -> Option<&Attribute> {
        self.node(op).attributes.get(name)
    }

    fn defining_op(&self, value: Value) -> Option<Op> {
        Some(Op::from_bits(self.values[number(value)].1? as u64))
    }

    fn users(&self, value: Value, users: &mut Ops) {
        for (op, node) in (0..).map(Op::from_bits).zip(&self.nodes) {
            users.extend(node.operands.iter().filter(|&&used| used == number(value)).map(|_| op));
        }
    }

    fn type_of(&self, value: Value) -> &Type {
        &self.values[number(value)].0
    }

    fn is_argument(&self, _: Value, _: u32) -> bool {
        false
    }

    fn analysis(&self, analysis: TypeId, value: Value) -> Option<&dyn Any> {
        if let Some(source) = self.fact_source {
            return source.get(analysis, number(value), self.type_of(value));
        }
        self.wants_facts.set(true);
        self.facts.iter().find(|table| table.id() == analysis)?.get(number(value))
    }

    fn create(&mut self, new: Creation<'_>) -> Result<Op, Error> {
        let operands: Vec<usize> = new.operands.iter().copied().map(number).collect();
        let (attributes, _) =
            watch::paused(|| self.dialects.split_attributes(new.name, new.attributes));
        let inferred =
            || self.dialects.infer_results(new.name, &self.types(operands.clone()), &attributes);
        let types = new
            .result_types
            .map(<[Type]>::to_vec)
            .or_else(|| watch::paused(inferred))
            .unwrap_or_default();
        let (first, node) = (self.values.len(), self.nodes.len());
        self.values.extend(types.into_iter().map(|ty| (ty, Some(node))));
        let results = first..self.values.len();
        if results.len() == 1 {
            self.learn(first, new.name, &attributes, &operands);
        }
        self.nodes.push(TermOp { name: new.name.clone(), operands, attributes, results });
        Ok(Op::from_bits(node as u64))
    }

    fn union(&mut self, left: Value, right: Value) -> Result<(), Error> {
        self.equations.push((number(left), number(right)));
        Ok(())
    }

    fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), Error> {
        let results = self.results(op);
        (self as &mut dyn Host).union_all(&results, values)
    }

    fn erase(&mut self, _: Op) -> Result<(), Error> {
        Ok(())
    }

    fn record_match(&mut self, _: Match<'_>) -> bool {
        true
    }
}

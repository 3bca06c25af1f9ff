//! A native's view of the program.

use std::any::TypeId;

use crate::ir::{Attribute, BODY, Body, Dialects, Dictionary, Error, Name, Type};
use crate::rules::{Analyzer, Creation, Host, Item, Op, Ops, Side, Value};

/// The program that a native was called on: an e-graph, or a module under the greedy driver.
///
/// Only a rewrite that is called from a rule's right-hand side may change the program. A
/// [`Value`] or [`Op`] that was kept from an earlier call makes any method panic or answer wrongly.
///
/// ```
/// # use ematch_runtime::rules::{Context, Natives, Op, Value};
/// # use ematch_runtime::ir::Error;
/// fn expand_square(cx: &mut Context, root: Op, x: Value) -> Result<(), Error> {
///     let product = cx.create_inferred("arith.mulf", &[x, x], &[])?;
///     cx.replace(root, &cx.results(product))
/// }
///
/// let natives = Natives::new().rewrite("expand_square", expand_square);
/// ```
pub struct Context<'a> {
    host: &'a mut dyn Host,
}

impl<'a> Context<'a> {
    #[inline]
    pub(crate) fn new(host: &'a mut dyn Host) -> Self {
        Self { host }
    }

    #[inline]
    pub(crate) fn host(&mut self) -> &mut dyn Host {
        self.host
    }

    #[inline]
    pub(crate) fn shared_host(&self) -> &dyn Host {
        self.host
    }

    /// What an analysis knows about a value's class. It is `None` unless the analysis runs, as it
    /// never does under the greedy driver.
    #[inline]
    pub fn fact<A: Analyzer>(&self, value: impl Into<Value>) -> Option<&A::Fact> {
        self.host.analysis(TypeId::of::<A>(), value.into())?.downcast_ref()
    }

    #[doc(hidden)]
    pub fn dialects(&self) -> &Dialects {
        self.host.dialects()
    }

    /// An op's name.
    pub fn name(&self, op: Op) -> &str {
        self.host.name(op)
    }

    /// The values that an op uses.
    pub fn operands(&self, op: Op) -> Vec<Value> {
        self.host.values(op, Side::Operands).into_vec()
    }

    /// The values that an op defines.
    pub fn results(&self, op: Op) -> Vec<Value> {
        let results = self.host.values(op, Side::Results);
        results.into_iter().map(|result| self.host.class_result(result)).collect()
    }

    /// An op's property with this name, or else its discardable attribute.
    pub fn attribute(&self, op: Op, name: &str) -> Option<&Attribute> {
        self.host.attribute(op, name)
    }

    /// What the regions of a pure op compute, whether they are written out or its name implies them.
    pub fn body(&self, op: Op) -> Option<Body> {
        if let Some(written) = self.attribute(op, BODY) {
            return written.as_custom().cloned();
        }
        let description = self.dialects().op(self.name(op)).filter(|it| it.implies_body())?;
        let named = |name: &Name| Some((name.clone(), self.attribute(op, name)?.clone()));
        let properties = description.properties.iter().filter_map(|it| named(&it.name));
        let properties: Dictionary = properties.collect();
        let types: Vec<_> = self.operands(op).iter().map(|&it| self.type_of(it).clone()).collect();
        Body::implied(self.dialects(), &description.name, &types, &properties)
    }

    /// A value's type.
    pub fn type_of(&self, value: Value) -> &Type {
        self.host.type_of(value)
    }

    /// The ops that compute a value: at most one in a module, any number in an e-graph.
    pub fn defining_ops(&self, value: Value) -> Vec<Op> {
        let mut members = smallvec::SmallVec::new();
        self.host.class_values(self.host.class_result(value), &mut members);
        members.into_iter().filter_map(|member| self.host.defining_op(member)).collect()
    }

    /// The `value` of a constant op that computes a value, or the payload of a constant atom.
    pub fn constant(&self, value: Value) -> Option<&Attribute> {
        let mut ops = Ops::new();
        self.host.constant_ops(value, &mut ops);
        let value_of = |op| self.attribute(op, self.dialects().constant_property(self.name(op))?);
        ops.iter().copied().find_map(value_of)
    }

    /// The op of each use of a value.
    pub fn users(&self, value: Value) -> Vec<Op> {
        let mut users = Ops::new();
        self.host.users(self.host.class_result(value), &mut users);
        users.into_vec()
    }

    /// Whether two values are known to be equal.
    pub fn equivalent(&self, left: Value, right: Value) -> bool {
        self.host.equivalent(self.host.class_result(left), self.host.class_result(right))
    }

    /// Creates an op at the root of the match.
    ///
    /// # Errors
    /// Outside a rule's right-hand side, if the name is empty, and if an operand has been erased.
    pub fn create(
        &mut self,
        name: &str,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
        result_types: &[Type],
    ) -> Result<Op, Error> {
        self.create_op(name, operands, attributes, Some(result_types))
    }

    /// Creates an op whose result types follow from its operands and attributes.
    ///
    /// # Errors
    /// As for [`create`](Self::create), and if the op's description does not give its types.
    pub fn create_inferred(
        &mut self,
        name: &str,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
    ) -> Result<Op, Error> {
        self.create_op(name, operands, attributes, None)
    }

    /// Puts values in the place of an op's results. In an e-graph they are united instead.
    ///
    /// # Errors
    /// Outside a rule's right-hand side, if the op or a value has been erased, and unless there is
    /// one value for each result. In an e-graph, also if their types differ.
    #[inline]
    pub fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), Error> {
        self.host.replace(op, values)
    }

    /// Erases an op that has no uses. In an e-graph it stays.
    ///
    /// # Errors
    /// Outside a rule's right-hand side. In a module, also if the op is used or has been erased.
    pub fn erase(&mut self, op: Op) -> Result<(), Error> {
        self.host.erase(op)
    }

    /// States that two values are equal. In a module, `right` takes over the uses of `left`.
    ///
    /// # Errors
    /// Outside a rule's right-hand side, if their types differ, and if one has been erased.
    pub fn union(&mut self, left: Value, right: Value) -> Result<(), Error> {
        self.host.union(left, right)
    }

    /// The type that a bare number takes: that of the first argument that has one.
    pub(crate) fn first_type<'s>(&'s self, arguments: &'s [Item]) -> Option<&'s Type> {
        arguments.iter().find_map(|argument| match argument {
            Item::Type(ty) => Some(ty),
            Item::Attribute(attribute) => attribute.ty(),
            Item::Value(value) => Some(self.type_of(*value)),
            _ => None,
        })
    }

    fn create_op(
        &mut self,
        name: &str,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
        result_types: Option<&[Type]>,
    ) -> Result<Op, Error> {
        if name.is_empty() {
            return Err(Error::new("an op to create must have a name"));
        }
        let named = |(name, value): &(&str, Attribute)| (Name::from(*name), value.clone());
        let attributes: Vec<_> = attributes.iter().map(named).collect();
        let name = &name.into();
        self.host.create(Creation { name, operands, attributes: &attributes, result_types })
    }
}

impl std::fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

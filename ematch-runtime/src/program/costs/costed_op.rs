//! An op as a cost function sees it.

use crate::ir::{Attribute, Dictionary, Name, OpDescription, Shapes, Type};

/// An op that is to be priced: one of the program, or one that a rule has created.
#[derive(Clone, Copy, Debug)]
pub struct CostedOp<'a> {
    pub(super) name: &'a Name,
    pub(super) description: Option<&'a OpDescription>,
    pub(super) shapes: Shapes<'a>,
    pub(super) attributes: &'a Dictionary,
    pub(super) body_cost: u64,
}

impl<'a> CostedOp<'a> {
    /// The name, with its dialect.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The types of the operands.
    pub fn operand_types(&self) -> &'a [Type] {
        self.shapes.operands
    }

    /// The types of the results.
    pub fn result_types(&self) -> &'a [Type] {
        self.shapes.results
    }

    /// The property with this name, or else the discardable attribute.
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.shapes.properties.get(name).or_else(|| self.attributes.get(name))
    }

    /// The number of elements in the largest operand or result. A dynamic size counts as 64.
    pub fn elements(&self) -> u64 {
        self.shapes.elements()
    }

    /// How many times the op does its work: by default, once for each element of its tensors.
    pub fn steps(&self) -> u64 {
        self.shapes.steps(self.description)
    }

    /// The multiplications of a contraction, such as a matrix product. Other ops give 0.
    pub fn multiplications(&self) -> u64 {
        if self.is_contraction() { self.steps() } else { 0 }
    }

    /// What one run of the body costs, for an op such as `linalg.generic` that runs it at each step.
    pub fn body_cost(&self) -> u64 {
        self.body_cost
    }

    pub(super) fn is_contraction(&self) -> bool {
        self.description.is_some_and(OpDescription::is_contraction)
    }
}

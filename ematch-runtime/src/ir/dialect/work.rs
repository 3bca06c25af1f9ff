//! How the work of an op grows with its shapes, as the clause `work` of its description says.

use super::{OpDescription, Slot, SlotKind};
use crate::ir::affine::Expr;
use crate::ir::{AttributeKind, Dictionary, Dimension, Name, Trait, Type, shapes};

/// What a size counts as if the type does not give it.
const UNKNOWN_SIZE: u64 = 64;

/// A `work` clause.
#[derive(Clone, Debug)]
pub(super) struct WorkRule {
    pub extent: Extent,
    pub is_contraction: bool,
}

/// How the steps of an op are counted.
#[derive(Clone, Debug)]
pub(super) enum Extent {
    One,
    /// The elements of the largest operand or result.
    Largest,
    /// The elements of the largest value in a group.
    Group(Slot),
    /// The points of the loop nest that a property of affine maps, one for each operand, indexes.
    Maps(Name),
    /// For each element of the output, the points along some axes of the operand with this number.
    Window(usize, Axes),
}

#[derive(Clone, Debug)]
pub(super) enum Axes {
    Listed(Vec<i64>),
    /// Those in a property, or in a field of it.
    Property(Name, Option<Name>),
}

/// What an op's work depends on.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Shapes<'a> {
    pub operands: &'a [Type],
    pub results: &'a [Type],
    pub properties: &'a Dictionary,
}

fn product(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(1, u64::saturating_mul)
}

#[doc(hidden)]
impl Dimension {
    /// The size, or a guess if it is dynamic.
    pub fn estimate(self) -> u64 {
        self.size().unwrap_or(UNKNOWN_SIZE)
    }
}

#[doc(hidden)]
impl Type {
    /// The number of elements, with a guess for each dynamic size. A scalar has one.
    pub fn estimated_elements(&self) -> u64 {
        match self.as_shaped().map(|shaped| &shaped.shape) {
            None => 1,
            Some(None) => UNKNOWN_SIZE,
            Some(Some(shape)) => product(shape.iter().map(|size| size.estimate())),
        }
    }
}

fn largest<'t>(types: impl IntoIterator<Item = &'t Type>) -> u64 {
    types.into_iter().map(Type::estimated_elements).max().unwrap_or(1)
}

impl Shapes<'_> {
    /// Whether an op with these results can take other than one step.
    pub fn scales(description: Option<&OpDescription>, results: &[Type]) -> bool {
        match description.and_then(|it| it.facts.work.as_ref()) {
            Some(rule) => !matches!(rule.extent, Extent::One),
            None => {
                results.iter().any(Type::is_tensor)
                    && !description.is_some_and(|it| it.has_trait(Trait::Constant))
            }
        }
    }

    /// The elements of the largest operand or result.
    pub fn elements(&self) -> u64 {
        largest(self.operands.iter().chain(self.results))
    }

    /// How many times the op does its work. An op that does not fit its clause, or has none, takes
    /// a step for each element.
    pub fn steps(&self, description: Option<&OpDescription>) -> u64 {
        if !Self::scales(description, self.results) {
            return 1;
        }
        let stated = description.and_then(|op| self.count(op, &op.facts.work.as_ref()?.extent));
        stated.unwrap_or_else(|| self.elements())
    }

    fn count(&self, op: &OpDescription, extent: &Extent) -> Option<u64> {
        match extent {
            Extent::One => Some(1),
            Extent::Largest => Some(self.elements()),
            &Extent::Group(Slot { kind, index }) => {
                let types = if kind == SlotKind::Operand { self.operands } else { self.results };
                let ranges = op.ranges(kind, types.len(), self.properties).ok()?;
                Some(largest(&types[ranges[index].clone()]))
            }
            Extent::Maps(property) => self.loop_nest(property),
            Extent::Window(operand, axes) => {
                // On memrefs, the output is the last operand.
                let output = self.results.first().or(self.operands.last())?;
                let shape = self.operands.get(*operand)?.shape()?;
                self.axes(axes)?.into_iter().try_fold(output.estimated_elements(), |steps, axis| {
                    Some(steps.saturating_mul(shape.get(usize::try_from(axis).ok()?)?.estimate()))
                })
            }
        }
    }

    fn axes(&self, axes: &Axes) -> Option<Vec<i64>> {
        match axes {
            Axes::Listed(axes) => Some(axes.clone()),
            Axes::Property(name, None) => shapes::list(self.properties.get(name)?),
            Axes::Property(name, Some(field)) => {
                shapes::list(&shapes::field(self.properties.get(name)?, field)?)
            }
        }
    }

    fn loop_nest(&self, property: &str) -> Option<u64> {
        let mut sizes: Vec<Option<u64>> = Vec::new();
        for (map, operand) in self.properties.get(property)?.as_array()?.iter().zip(self.operands) {
            let AttributeKind::AffineMap(map) = map.kind() else { return None };
            sizes.resize(sizes.len().max(map.dimensions), None);
            for (index, size) in map.results.iter().zip(operand.shape().unwrap_or_default()) {
                if let &Expr::Dimension(axis) = index {
                    sizes[axis] = sizes[axis].or(size.size());
                }
            }
        }
        (!sizes.is_empty()).then(|| product(sizes.iter().map(|it| it.unwrap_or(UNKNOWN_SIZE))))
    }
}

#[doc(hidden)]
impl OpDescription {
    /// Whether the description says how the op's work grows.
    pub fn states_work(&self) -> bool {
        self.facts.work.is_some()
    }

    /// Whether it says `work none`, as that of a cast or a reshape does.
    pub fn does_no_work(&self) -> bool {
        self.facts.work.as_ref().is_some_and(|rule| matches!(rule.extent, Extent::One))
    }

    /// Whether each step is a multiplication and an addition.
    pub fn is_contraction(&self) -> bool {
        self.facts.work.as_ref().is_some_and(|rule| rule.is_contraction)
    }
}

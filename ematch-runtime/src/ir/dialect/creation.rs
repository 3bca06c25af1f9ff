//! What a description adds to an op that a rule creates.

use std::slice::from_ref;

use smallvec::SmallVec;

use super::{Arity, Dialects, OpDescription, SlotKind};
use crate::ir::{Attribute, BODY, Body, Dictionary, Error, Module, Name, OpId, Type, ValueId};

#[doc(hidden)]
impl Dialects {
    /// The properties and the discardable attributes of an op to create. `operands` counts what its
    /// body captures too, and `results` is `None` if they are to be inferred.
    ///
    /// # Errors
    /// If the op has a body that does not fit it.
    pub fn complete_attributes(
        &self,
        name: &str,
        (operands, results): (usize, Option<usize>),
        attributes: &[(Name, Attribute)],
    ) -> Result<(Dictionary, Dictionary), Error> {
        let description = self.op(name);
        let (mut properties, mut discardable) = split_attributes(description, attributes);
        let refuse = |why: &str| Err(Error::new(format!("cannot create '{name}': {why}")));
        let mut own_operands = operands;
        if let Some(body) = Body::among(&discardable).cloned() {
            if description.is_some_and(|it| !it.may_have_body() || it.implies_body()) {
                return refuse("it takes no body");
            }
            match operands.checked_sub(body.captures().len()) {
                Some(count) => own_operands = count,
                None => {
                    return refuse("its last operands must be the values that its body captures");
                }
            }
            discardable.remove(BODY);
            properties.insert(BODY, body.into());
        }
        let Some(description) = description else { return Ok((properties, discardable)) };
        if let Some((name, sizes)) = description.implied_sizes(&properties, own_operands, results) {
            properties.insert(name, Attribute::i32_array(sizes.into_iter().map(|it| it as i32)));
        }
        let is_divided =
            || description.ranges(SlotKind::Operand, own_operands, &properties).is_ok();
        if own_operands < operands && !is_divided() {
            return refuse("its last operands must be the values that its body captures");
        }
        Ok((properties, discardable))
    }
}

pub(super) fn split_attributes(
    description: Option<&OpDescription>,
    attributes: &[(Name, Attribute)],
) -> (Dictionary, Dictionary) {
    let Some(op) = description else {
        return (Dictionary::default(), attributes.iter().cloned().collect());
    };
    match attributes {
        [] => (op.defaults.clone(), Dictionary::default()),
        // A constant, of which rules make many.
        [(name, value)] if op.defaults.is_empty() && op.is_inherent(name) => {
            (Dictionary::of_distinct(from_ref(name), from_ref(value)), Dictionary::default())
        }
        _ => {
            let (inherent, discardable): (Vec<_>, Vec<_>) =
                attributes.iter().cloned().partition(|(name, _)| op.is_inherent(name));
            let defaults = op.defaults.iter().map(|(name, value)| (name.clone(), value.clone()));
            (defaults.chain(inherent).collect(), discardable.into_iter().collect())
        }
    }
}

#[doc(hidden)]
impl Module {
    /// The operands that an op writes its results into, if its description names some.
    pub fn destinations(&self, id: OpId) -> Option<&[ValueId]> {
        let op = &self[id];
        let description = self.dialects().op(&op.name)?;
        let group = description.result_rule.as_ref()?.destinations()?;
        let ranges = description.ranges(SlotKind::Operand, op.operands.len(), &op.properties);
        Some(&op.operands[ranges.ok()?[group].clone()])
    }
}

impl OpDescription {
    /// The attribute that says how the operands are divided, unless the properties have it or there are
    /// several ways. A group of destinations has one operand for each result, and one other group may
    /// take the rest.
    fn implied_sizes(
        &self,
        properties: &Dictionary,
        operands: usize,
        results: Option<usize>,
    ) -> Option<(&str, SmallVec<[i128; 4]>)> {
        let name = self.sizes_name(SlotKind::Operand).filter(|&it| properties.get(it).is_none())?;
        let destinations = self.result_rule.as_ref().and_then(|rule| rule.destinations());
        let sizes = self.operands.iter().enumerate().map(|(number, group)| match group.arity {
            Arity::One => Some(1),
            _ => (Some(number) == destinations).then(|| results.unwrap_or(1).max(1)),
        });
        let open = sizes.clone().filter(Option::is_none).count();
        let rest = operands.checked_sub(sizes.clone().flatten().sum())?;
        let sizes = sizes.map(|size| size.unwrap_or(rest) as i128);
        (rest == 0 || open == 1).then(|| (name, sizes.collect()))
    }

    /// The result types of an op with these operands, which end in those that its body captures.
    pub(super) fn results_for(
        &self,
        operands: &[Type],
        properties: &Dictionary,
    ) -> Option<Vec<Type>> {
        let captures = Body::among(properties).map_or(0, |body| body.captures().len());
        let count = operands.len().checked_sub(captures)?;
        let ranges = match self.implied_sizes(properties, count, None) {
            Some((name, sizes)) => self.ranges_of_sizes(SlotKind::Operand, count, (name, &sizes)),
            None => self.ranges(SlotKind::Operand, count, properties),
        };
        let ranges = ranges.ok()?;
        match &self.result_rule {
            Some(rule) => rule.apply(self, operands, ranges, properties),
            None => self.infer_results(operands, ranges, properties),
        }
    }
}

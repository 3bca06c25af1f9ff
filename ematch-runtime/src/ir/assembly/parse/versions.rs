//! Generic ops from other versions of MLIR.
//!
//! An op that its dialect lacks, or that does not fit its description, is kept as it was written,
//! under an [opaque name](Name::opaque). Unless the dialects are strict, that is only a warning.

use super::Parser;
use crate::hash::HashMap;
use crate::ir::dialect::SlotKind;
use crate::ir::text::Parsed;
use crate::ir::{Diagnostic, Dictionary, Name, NewOp, OpDescription, Trait};

/// The dialects whose ops ematch must understand, whatever the version.
const ESSENTIAL: [&str; 7] =
    ["builtin", "func", "pdl", "pdl_interp", "match", "ematch", "equivalence"];

/// Each older name of a property, and its name now.
const RENAMED: [(&str, &str); 2] = [
    ("operand_segment_sizes", "operandSegmentSizes"),
    ("result_segment_sizes", "resultSegmentSizes"),
];

/// An op's name, properties and attributes.
type Spelling = (Name, Dictionary, Dictionary);

/// What generic ops have become, by how they were written and by their counts of operands, results,
/// regions and successors. A file repeats few of them.
pub(super) type SettledOps = HashMap<(Spelling, [usize; 4]), Spelling>;

impl Parser<'_> {
    /// Gives a generic op the properties that its description says, or else makes it opaque.
    pub(super) fn settle_generic(
        &mut self,
        description: Option<&OpDescription>,
        new: &mut NewOp,
        operand_count: usize,
    ) -> Parsed<()> {
        let spelling = |op: &NewOp| (op.name.clone(), op.properties.clone(), op.attributes.clone());
        let counts =
            [operand_count, new.result_types.len(), new.regions.len(), new.successors.len()];
        let written = (spelling(new), counts);
        if let Some(settled) = self.settled_ops.get(&written) {
            (new.name, new.properties, new.attributes) = settled.clone();
        } else {
            self.settle_anew(description, new, counts)?;
            self.settled_ops.insert(written, spelling(new));
        }
        Ok(())
    }

    fn settle_anew(
        &mut self,
        description: Option<&OpDescription>,
        new: &mut NewOp,
        counts: [usize; 4],
    ) -> Parsed<()> {
        let written = (new.properties.clone(), new.attributes.clone());
        let is_tolerated = !self.dialects.is_strict() && !ESSENTIAL.contains(&new.name.dialect());
        let normalized = [&mut new.properties, &mut new.attributes]
            .into_iter()
            .try_for_each(|it| self.normalized(it).map(|normal| *it = normal));
        let misfit = match (normalized, description) {
            (Err(fault), _) if !is_tolerated => return Err(Diagnostic::error(new.span, fault)),
            (Err(fault), _) => Some(fault),
            (Ok(()), Some(description)) => {
                rename_properties(description, new);
                let ambiguity = ambiguity(description, new);
                self.module.property_places.note(description, &new.properties, &new.attributes);
                self.settle_properties(description, new);
                is_tolerated
                    .then(|| ambiguity.or_else(|| misfit(description, new, counts)))
                    .flatten()
            }
            (Ok(()), None) if is_tolerated && self.dialects.is_complete(new.name.dialect()) => {
                let advice = self
                    .dialects
                    .similar_op(&new.name)
                    .map(|it| format!(" (did you mean '{it}'?)"));
                Some(format!("its dialect has no such op{}", advice.unwrap_or_default()))
            }
            (Ok(()), None) => {
                self.module.undescribed_properties.note(&new.name, &new.properties);
                None
            }
        };
        let Some(misfit) = misfit else { return Ok(()) };
        (new.properties, new.attributes) = written;
        new.name = self.reader.name(&Name::opaque(&new.name));
        if self.opaque_names.insert(new.name.clone()) {
            let message =
                format!("'{}' op is kept as it is, and not optimised: {misfit}", new.name);
            self.module.warnings.push(Diagnostic::warning(new.span, message));
        }
        Ok(())
    }
}

fn rename_properties(description: &OpDescription, new: &mut NewOp) {
    for (old, name) in RENAMED {
        let rename = |entries: &mut Dictionary| {
            if entries.get(old).is_some() && description.is_inherent(name) {
                entries.remove(old).into_iter().for_each(|value| entries.insert(name, value));
            }
        };
        rename(&mut new.properties);
        rename(&mut new.attributes);
    }
}

/// A native property that is written only among the attributes. MLIR 22 ignores it there, and the
/// versions in which it was not native yet do not.
fn ambiguity(description: &OpDescription, new: &NewOp) -> Option<String> {
    let mut names = new.attributes.iter().map(|(name, _)| name);
    let name =
        names.find(|name| description.is_native(name) && new.properties.get(name).is_none())?;
    Some(format!("has '{name}' as a discardable attribute, not as a property"))
}

/// How an op's properties or counts differ from its description.
fn misfit(description: &OpDescription, new: &NewOp, counts: [usize; 4]) -> Option<String> {
    let kinds = [SlotKind::Operand, SlotKind::Result, SlotKind::Region, SlotKind::Successor];
    let wrong_count = kinds.into_iter().zip(counts).find_map(|(kind, count)| {
        let is_trivial = count == 0 && description.groups(kind).is_empty();
        if is_trivial { None } else { description.ranges(kind, count, &new.properties).err() }
    });
    wrong_count.or_else(|| description.check_properties(&new.properties).err()).or_else(|| {
        // What a function holds can be optimised whatever else it says of itself.
        let name = description.undescribed_property(&new.properties)?;
        (!description.has_trait(Trait::Function))
            .then(|| format!("has the unknown property '{name}'"))
    })
}

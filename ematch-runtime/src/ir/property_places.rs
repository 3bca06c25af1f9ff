//! Where a file wrote the properties of its generic ops.
//!
//! What is a property in MLIR 22 may be a discardable attribute in another version, or may not exist
//! there. That version then drops it from `<{…}>`, or refuses it. So the generic form puts such a
//! property back where the input had it, which MLIR 22 reads as well.

use std::sync::Arc;

use super::{Dialects, Dictionary, Module, Name, Op, OpDescription};
use crate::hash::HashMap;

/// Where a property stood that was not in `<{…}>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum WrittenPlace {
    AmongAttributes,
    /// It was left to its default.
    Nowhere,
}

/// For each name of an op, its properties that the input did not write as such.
#[derive(Clone, Debug, Default)]
pub(super) struct PropertyPlaces(HashMap<Name, HashMap<Name, WrittenPlace>>);

impl PropertyPlaces {
    /// Notes how a generic op was written: with these properties and these attributes.
    ///
    /// The ops of the core dialects are often written by hand, with all in `{…}` and no defaults.
    /// They print as in `mlir-opt`, unless they have `<{…}>` too.
    pub fn note(&mut self, op: &OpDescription, properties: &Dictionary, attributes: &Dictionary) {
        let mut note = |name: &Name, place| {
            let places = self.0.entry(op.name.clone()).or_default();
            let known = places.entry(name.clone()).or_insert(place);
            if place == WrittenPlace::AmongAttributes {
                *known = place;
            }
        };
        if op.is_generated || !properties.is_empty() {
            let is_moved = |name: &Name| {
                op.is_inherent(name) && !op.is_native(name) && properties.get(name).is_none()
            };
            for (name, _) in attributes.iter().filter(|(name, _)| is_moved(name)) {
                note(name, WrittenPlace::AmongAttributes);
            }
        }
        if op.is_generated {
            for (name, _) in op.defaults.iter().filter(|(name, _)| properties.get(name).is_none()) {
                note(name, WrittenPlace::Nowhere);
            }
        }
    }

    /// The properties and the attributes to print for an op, unless they are its own.
    pub fn arrange(&self, op: &Op, dialects: &Dialects) -> Option<[Dictionary; 2]> {
        let (places, description) = (self.0.get(&op.name)?, dialects.op(&op.name)?);
        let (mut properties, mut attributes) = (op.properties.clone(), op.attributes.clone());
        for (name, &place) in places {
            if place == WrittenPlace::AmongAttributes {
                properties
                    .remove(name)
                    .into_iter()
                    .for_each(|it| attributes.insert(name.clone(), it));
            } else if properties.get(name) == description.defaults.get(name)
                && attributes.get(name).is_none()
            {
                properties.remove(name);
            }
        }
        Some([properties, attributes])
    }
}

/// For each op without a description, the names that the input writes as its properties.
///
/// A rule has one name space for both kinds of attribute, and only this says which kind it means.
#[derive(Clone, Debug, Default)]
pub struct UndescribedProperties(Arc<HashMap<Name, Vec<Name>>>);

impl UndescribedProperties {
    pub(super) fn note(&mut self, op: &Name, properties: &Dictionary) {
        for (name, _) in properties.iter() {
            let names = Arc::make_mut(&mut self.0).entry(op.clone()).or_default();
            if let Err(place) = names.binary_search(name) {
                names.insert(place, name.clone());
            }
        }
    }

    /// Moves to an op's properties each attribute that the input writes there, unless it has both.
    pub fn arrange(&self, op: &Name, properties: &mut Dictionary, attributes: &mut Dictionary) {
        for name in self.0.get(op).into_iter().flatten() {
            if attributes.get(name).is_some() && properties.get(name).is_none() {
                attributes
                    .remove(name)
                    .into_iter()
                    .for_each(|it| properties.insert(name.clone(), it));
            }
        }
    }
}

#[doc(hidden)]
impl Module {
    /// What the input writes as properties of ops without a description.
    pub fn undescribed_properties(&self) -> &UndescribedProperties {
        &self.undescribed_properties
    }
}

//! The op of `arith` or `math` that an op stands for, and how their properties correspond.

use std::sync::Arc;

use super::{Enum, OpDescription, Property, PropertyKind};
use crate::ir::{Attribute, Dictionary, Name};

/// The op of `arith` or `math` that computes the same as a described op. Operands and results
/// correspond in order.
#[derive(Clone, Debug)]
pub struct Arithmetic {
    name: Name,
    /// Absent if the op stands for itself.
    correspondence: Option<Arc<Correspondence>>,
}

#[derive(Debug)]
struct Correspondence {
    own: PropertyList,
    arith: PropertyList,
}

/// The properties of one of the two ops.
#[derive(Debug)]
struct PropertyList {
    properties: Vec<PairedProperty>,
    defaults: Dictionary,
}

#[derive(Debug)]
struct PairedProperty {
    property: Property,
    is_poison_flag: bool,
    /// The number of the corresponding property of the other op.
    counterpart: Option<usize>,
}

impl Arithmetic {
    pub(super) fn itself(name: Name) -> Self {
        Self { name, correspondence: None }
    }

    /// `pairs` holds the numbers of corresponding properties, first that of `own`.
    pub(super) fn new(
        own: &OpDescription,
        arith: &OpDescription,
        pairs: &[(usize, usize)],
    ) -> Self {
        let swapped: Vec<_> = pairs.iter().map(|&(own, arith)| (arith, own)).collect();
        let correspondence = Correspondence {
            own: PropertyList::new(own, pairs),
            arith: PropertyList::new(arith, &swapped),
        };
        Self { name: arith.name.clone(), correspondence: Some(Arc::new(correspondence)) }
    }

    /// The name of the op of `arith` or `math`.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The properties of the `arith` op that stands for an op with these. Poison flags that `arith`
    /// lacks are left out. Any other property that it cannot express gives `None`.
    pub fn to_arith(&self, properties: &Dictionary) -> Option<Dictionary> {
        match &self.correspondence {
            Some(lists) => lists.own.translate(properties, &lists.arith),
            None => Some(properties.clone()),
        }
    }

    /// The reverse of [`Self::to_arith`].
    pub fn from_arith(&self, properties: &Dictionary) -> Option<Dictionary> {
        match &self.correspondence {
            Some(lists) => lists.arith.translate(properties, &lists.own),
            None => Some(properties.clone()),
        }
    }
}

impl PropertyList {
    fn new(op: &OpDescription, pairs: &[(usize, usize)]) -> Self {
        let paired = op.properties.iter().enumerate().map(|(number, property)| PairedProperty {
            property: property.clone(),
            is_poison_flag: op.facts.poison_flags.contains(&number),
            counterpart: pairs.iter().find(|pair| pair.0 == number).map(|pair| pair.1),
        });
        Self { properties: paired.collect(), defaults: op.defaults.clone() }
    }

    fn translate(&self, properties: &Dictionary, target: &Self) -> Option<Dictionary> {
        let mut translated = target.defaults.clone();
        for (name, value) in properties.iter() {
            let source = self.properties.iter().find(|it| it.property.name == *name)?;
            let is_set = source.property.is_set_by(value);
            if source.is_poison_flag && !is_set {
                continue;
            }
            let counterpart = source.counterpart.map(|number| &target.properties[number].property);
            let entry = counterpart
                .and_then(|to| Some((to.name.clone(), convert(value, &source.property, to)?)));
            match entry {
                Some((name, value)) => translated.insert(name, value),
                None if source.is_poison_flag || (!is_set && counterpart.is_none()) => {}
                None => return None,
            }
        }
        let is_given = |it: &Property| it.optional || translated.get(&it.name).is_some();
        target.properties.iter().all(|it| is_given(&it.property)).then_some(translated)
    }
}

fn convert(value: &Attribute, from: &Property, to: &Property) -> Option<Attribute> {
    match (&from.kind, &to.kind) {
        (PropertyKind::Enum(from), PropertyKind::Enum(to)) => {
            let spelling = from.spelling(from.value(value)?)?;
            let mut cases = spelling.split([',', '|']).map(|name| case_named(to, name.trim()));
            to.attribute_for(cases.try_fold(0, |bits, case| Some(bits | case?))?)
        }
        _ => to.kind.admits(value).then(|| value.clone()),
    }
}

/// Leading underscores do not count: `llvm` spells the predicate `false` as `_false`.
fn case_named(cases: &Enum, name: &str) -> Option<u64> {
    let is_named = |case: &Name| case.trim_start_matches('_') == name.trim_start_matches('_');
    cases.cases().iter().find(|case| is_named(&case.0)).map(|case| case.1)
}

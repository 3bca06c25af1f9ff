//! Facts about ops, as data: syntax, effects, default properties and result types.
//!
//! Every dialect, built in or not, is read from a description file. A built-in one is read when
//! it is first asked for, once per process.

mod action;
mod arithmetic;
pub(super) mod body;
mod builtin;
mod constraint;
mod creation;
mod description;
mod effects;
mod enums;
mod facts;
pub(super) mod format;
pub(super) mod inference;
#[cfg(feature = "engine")]
mod ods;
mod read;
mod result_rules;
mod traits;
pub(super) mod type_functions;
pub(super) mod view;
mod work;

use std::sync::Arc;

pub use action::{Access, Action, Bound, Branch, ForLoop, Selector};
pub use arithmetic::Arithmetic;
pub use constraint::PropertyKind;
pub(super) use constraint::TypeConstraint;
pub use description::{Arity, OpDescription, Property, ValueGroup};
pub(super) use description::{Ranges, ResultNames, Slot, SlotKind, divide};
pub use effects::{CREATED, Effects, PINNED};
pub use enums::Enum;
pub use facts::{Poison, RegionRole, Requirement};
#[cfg(feature = "engine")]
pub use ods::{Imported, import_ods};
pub use traits::Trait;
pub use work::Shapes;

use super::{Attribute, AttributeKind, Dictionary, Error, Name, Source, Type};
use crate::hash::{HashMap, HashSet, IndexMap};

/// The dialects that a module is read with: the built-in ones, and those loaded on top.
///
/// It is cheap to clone.
///
/// ```
/// # use ematch_runtime::ir::{Dialects, Module, Source};
/// let description = "
///     version 1
///     dialect toy
///     op twice
///       operands input: integer
///       results result: integer
///       types input = result
///       effects pure
///       format $input attr-dict `:` type($result)
/// ";
/// let mut dialects = Dialects::default();
/// dialects.load(Source::new("toy.dialect", description))?;
///
/// let program = "%one = arith.constant 1 : i8  %two = toy.twice %one : i8";
/// let module = Module::parse_with(Source::new("program.mlir", program), &dialects)?;
/// assert!(module.to_string().contains("%0 = toy.twice %c1_i8 : i8"));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Dialects(Arc<Additions>);

/// What a user has added to the built-in dialects.
#[derive(Clone, Debug, Default)]
struct Additions {
    dialects: IndexMap<Name, Arc<Dialect>>,
    assumed_pure: HashSet<Name>,
    /// What a host compiler says of ops. It counts for those that have no description.
    declared_effects: HashMap<Name, Effects>,
    is_strict: bool,
}

/// What description files say of one dialect.
#[derive(Clone, Debug, Default)]
struct Dialect {
    complete: bool,
    ops: Vec<OpDescription>,
    op_numbers: HashMap<Name, usize>,
    classes: HashMap<Name, OpDescription>,
    types: HashMap<Name, TypeConstraint>,
    enums: IndexMap<Name, Arc<Enum>>,
    /// The statements that may not be repeated, such as `("class", "Binary")`. Those of an incomplete
    /// built-in dialect are not among them: a user's file may replace what it defines.
    defined: HashSet<(&'static str, Name)>,
}

impl Dialects {
    /// Adds what a description file says. It may add ops to a dialect that is known already.
    ///
    /// The file may also be what `llvm-tblgen --dump-json` prints for a dialect's ODS. Its ops are
    /// then added, except for those that are built in.
    ///
    /// # Errors
    /// At the first fault in the file, of which nothing has then been added.
    pub fn load(&mut self, source: Source) -> Result<(), Error> {
        #[cfg(feature = "engine")]
        let source = ods::description_of(source)?;
        let dialects =
            read::file(source.text(), self).map_err(|fault| source.syntax_error(fault))?;
        let dialects = dialects.into_iter().map(|(name, dialect)| (name, Arc::new(dialect)));
        Arc::make_mut(&mut self.0).dialects.extend(dialects);
        Ok(())
    }

    /// Declares an op, the ops of a dialect, or with `*` all ops, free of effects and traps.
    ///
    /// Terminators, functions, modules and other symbols keep their place whatever is assumed, and
    /// so does an op that is described as writing memory.
    pub fn assume_pure(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).assumed_pure.insert(name.into());
    }

    /// Makes it an error if a generic op does not fit its description, or its dialect lacks it.
    /// By default such an op is read as one without a description, and gets a
    /// [warning](super::Module::warnings).
    pub fn set_strict(&mut self, is_strict: bool) {
        Arc::make_mut(&mut self.0).is_strict = is_strict;
    }

    pub(super) fn is_strict(&self) -> bool {
        self.0.is_strict
    }

    fn dialect(&self, name: &str) -> Option<&Dialect> {
        self.0.dialects.get(name).map(Arc::as_ref).or_else(|| builtin::dialect(name))
    }

    fn is_assumed_pure(&self, op: &str, description: Option<&OpDescription>) -> bool {
        if self.0.assumed_pure.is_empty() {
            return false;
        }
        let is_listed = |name| self.0.assumed_pure.contains(name);
        let dialect = || op.split_once('.').map_or(op, |(dialect, _)| dialect);
        (is_listed("*") || is_listed(op) || is_listed(dialect()))
            && !description.is_some_and(OpDescription::writes_memory)
    }
}

#[doc(hidden)]
impl Dialects {
    /// Adds what was loaded into `other`. Of two dialects with one name, the one that defines more stays.
    pub fn extend(&mut self, other: &Self) {
        let own = Arc::make_mut(&mut self.0);
        own.assumed_pure.extend(other.0.assumed_pure.iter().cloned());
        for (name, dialect) in &other.0.dialects {
            if own
                .dialects
                .get(name)
                .is_none_or(|known| known.defined.len() < dialect.defined.len())
            {
                own.dialects.insert(name.clone(), dialect.clone());
            }
        }
    }

    /// Whether an op or a dialect of this name has a description.
    pub fn describes(&self, name: &str) -> bool {
        self.dialect(name).is_some() || self.op(name).is_some()
    }

    /// Whether ematch comes with a description of a whole dialect.
    pub fn is_built_in(dialect: &str) -> bool {
        builtin::is_whole(dialect)
    }

    /// The names of the dialects that have a description.
    pub fn names(&self) -> Vec<Name> {
        let built_in = builtin::names().filter(|name| !self.0.dialects.contains_key(*name));
        built_in.map(Name::from).chain(self.0.dialects.keys().cloned()).collect()
    }

    /// Whether a dialect of this name has been loaded, or is one of the core ones.
    pub fn is_taken(&self, name: &str) -> bool {
        self.0.dialects.contains_key(name) || builtin::is_reserved(name)
    }

    /// The described ops of a dialect, in declared order.
    pub fn ops_of(&self, dialect: &str) -> &[OpDescription] {
        self.dialect(dialect).map_or(&[], |dialect| &dialect.ops)
    }

    /// Whether a dialect is described in full, so that any other op of it is an error.
    pub fn is_complete(&self, dialect: &str) -> bool {
        self.dialect(dialect).is_some_and(|dialect| dialect.complete)
    }

    /// The description of a registered op.
    pub fn op(&self, name: &str) -> Option<&OpDescription> {
        if self.0.dialects.is_empty() {
            return builtin::op(name);
        }
        let dot = name.bytes().position(|byte| byte == b'.')?;
        let dialect = self.dialect(&name[..dot])?;
        Some(&dialect.ops[*dialect.op_numbers.get(name)?])
    }

    /// The described op of the same dialect whose name is nearest to a misspelt one.
    pub fn similar_op(&self, name: &str) -> Option<&Name> {
        let names = self.ops_of(name.split_once('.')?.0).iter().map(|op| &op.name);
        let near = names.map(|known| (strsim::damerau_levenshtein(known, name), known));
        near.filter(|&(distance, _)| distance <= 2).min_by_key(|pair| pair.0).map(|pair| pair.1)
    }

    /// Whether an op is registered and has a trait.
    pub fn has_trait(&self, name: &str, wanted: Trait) -> bool {
        self.op(name).is_some_and(|op| op.has_trait(wanted))
    }

    /// For a constant op, the name of the property that holds its value: its only one, or `value`.
    pub fn constant_property(&self, name: &str) -> Option<&str> {
        match &self.op(name).filter(|op| op.has_trait(Trait::Constant))?.properties[..] {
            [only] => Some(&only.name),
            _ => Some("value"),
        }
    }

    /// Splits the attributes of an op to create into properties, with defaults, and the rest.
    pub fn split_attributes(
        &self,
        name: &str,
        attributes: &[(Name, Attribute)],
    ) -> (Dictionary, Dictionary) {
        creation::split_attributes(self.op(name), attributes)
    }

    /// Whether an op's result types follow from its operands and properties.
    pub fn can_infer_results(&self, name: &str) -> bool {
        self.op(name).is_some_and(|op| op.result_rule.is_some() || op.can_infer_results())
    }

    /// Whether the results that an op infers are the only valid ones.
    pub fn has_fixed_results(&self, name: &str) -> bool {
        self.op(name).is_some_and(OpDescription::can_infer_results)
    }

    /// The result types of an op, if they follow from these operand types and properties.
    pub fn infer_results(
        &self,
        name: &str,
        operands: &[Type],
        properties: &Dictionary,
    ) -> Option<Vec<Type>> {
        self.op(name)?.results_for(operands, properties)
    }

    /// An attribute with its described enums and flags in their one spelling, so that
    /// `#arith.overflow<nuw, nsw>` equals `#arith.overflow<nsw, nuw>`. The error says which case
    /// is unknown.
    pub fn normalize(&self, attribute: &Attribute) -> Result<Attribute, String> {
        let normal = match attribute.kind() {
            AttributeKind::Dialect(text, None) => match self.enum_spelled(text) {
                Some(cases) => Some(cases.normalize(attribute)?),
                None => None,
            },
            AttributeKind::Array(items) => {
                let normal: Vec<_> =
                    items.iter().map(|item| self.normalize(item)).collect::<Result<_, _>>()?;
                (normal != *items).then(|| Attribute::array(normal))
            }
            AttributeKind::Dictionary(entries) => {
                let normal =
                    entries.iter().map(|(name, it)| Ok((name.clone(), self.normalize(it)?)));
                let normal = normal.collect::<Result<Dictionary, String>>()?;
                (normal != *entries).then(|| Attribute::new(AttributeKind::Dictionary(normal)))
            }
            _ => None,
        };
        Ok(normal.unwrap_or_else(|| attribute.clone()))
    }

    fn enum_spelled(&self, text: &str) -> Option<&Arc<Enum>> {
        let dialect = self.dialect(text.split_once(['.', '<'])?.0)?;
        dialect.enums.values().find(|cases| cases.is_stored_as(text))
    }
}

//! Reading a file of ops: what the generic and the custom form have in common.

mod custom;
mod draft;
mod generic;
mod lone;
mod region;
mod scope;
mod versions;

use std::ops::Range;

pub(super) use draft::OpParser;
pub(super) use lone::{LoneOp, lone_op};
pub(super) use region::Argument;
use region::Labels;
use scope::ValueNames;
pub(super) use scope::ValueUse;
use smallvec::SmallVec;
use versions::SettledOps;

use crate::hash::HashSet;
use crate::ir::text::{Parsed, Reader};
use crate::ir::{
    Attribute, BlockId, Diagnostic, Dialects, Dictionary, Module, Name, NewOp, OpDescription, OpId,
    Position, Source, Span, Type, pdl_types,
};

/// The operands of an op that is being read, with the types that its text gives them.
type Operands<'a> = SmallVec<[(ValueUse<'a>, Type); 2]>;

/// `%name` or `%name:count` before an op's `=`.
struct ResultName<'a> {
    name: &'a str,
    count: u32,
    span: Span,
}

struct Parser<'a> {
    reader: Reader<'a>,
    file_name: &'a str,
    dialects: &'a Dialects,
    module: Module,
    values: ValueNames<'a>,
    /// The block names of the innermost region.
    labels: Labels<'a>,
    /// The dialect of op names that have no dot.
    default_dialect: &'a str,
    /// The names of the ops that have been warned of.
    opaque_names: HashSet<Name>,
    settled_ops: SettledOps,
}

pub(super) fn file(source: &Source, range: Range<usize>, dialects: &Dialects) -> Parsed<Module> {
    let mut reader = Reader::new(&source.text()[..range.end]);
    reader.advance(range.start.saturating_sub(reader.offset()));
    Parser::new(reader, source, dialects, range.len()).top_level()
}

impl<'a> Parser<'a> {
    fn new(reader: Reader<'a>, source: &'a Source, dialects: &'a Dialects, length: usize) -> Self {
        Self {
            reader,
            file_name: source.name(),
            dialects,
            module: Module::empty(dialects.clone(), source.clone()),
            values: ValueNames::new(length),
            labels: Labels::default(),
            default_dialect: "builtin",
            opaque_names: HashSet::default(),
            settled_ops: SettledOps::default(),
        }
    }

    /// Enters the block that the ops at the top of the text go into.
    fn body(&mut self) -> BlockId {
        let body = self.module.body(self.module.root()).expect("an empty module has a block");
        self.labels.region = self.module.region_of(body);
        body
    }

    fn top_level(mut self) -> Parsed<Module> {
        let (root, body) = (self.module.root(), self.body());
        self.module[root].span = self.reader.span();
        while !self.reader.at_end() {
            if !self.reader.eat_definition()? {
                self.op(body)?;
            }
        }
        self.labels.check_defined()?;
        self.values.check_defined(0)?;
        let mut module = self.module;
        let only = module.first_op(body).filter(|&op| module[op].next().is_none());
        if let Some(op) = only.filter(|&op| module[op].name == "builtin.module") {
            module.set_root(op);
        } else {
            // As in MLIR, a module that is not written stands before the first line.
            module[root].location = Some(Attribute::file_location(self.file_name, 0, 0));
            module.is_root_implicit = true;
        }
        module.resources = self.reader.take_resources();
        module.alias_names = self.reader.take_alias_names().into();
        Ok(module)
    }

    /// Reads an op, and appends it to a block.
    fn op(&mut self, block: BlockId) -> Parsed<()> {
        let names = self.result_names()?;
        let op = if self.reader.at("\"") { self.generic_op(block) } else { self.custom_op(block) }?;
        self.name_results(op, &names)
    }

    fn result_names(&mut self) -> Parsed<SmallVec<[ResultName<'a>; 1]>> {
        let mut names = SmallVec::new();
        if !self.reader.at("%") {
            return Ok(names);
        }
        loop {
            let (span, name) = (self.reader.span(), self.reader.parse_value_name()?);
            let count = if self.reader.eat(":") { self.reader.parse_integer()? } else { 1 };
            if count == 0 {
                let message = "expected named operation to have at least 1 result";
                return Err(Diagnostic::error(span, message));
            }
            names.push(ResultName { name, count, span });
            if !self.reader.eat(",") {
                self.reader.expect_in("=", "after SSA name")?;
                return Ok(names);
            }
        }
    }

    fn name_results(&mut self, op: OpId, names: &[ResultName<'a>]) -> Parsed<()> {
        let Some(first) = names.first() else { return Ok(()) };
        let defined = self.module[op].results().len();
        let named: u64 = names.iter().map(|name| u64::from(name.count)).sum();
        if named != defined as u64 {
            let message = match defined {
                0 => "cannot name an operation with no results".into(),
                _ => {
                    format!("operation defines {defined} results but was provided {named} to bind")
                }
            };
            return Err(Diagnostic::error(first.span, message));
        }
        let mut start = 0;
        for &ResultName { name, count, span } in names {
            let value = self.module[op].results()[start];
            self.values.define(&mut self.module, name, span, value, count)?;
            start += count as usize;
        }
        Ok(())
    }

    /// Reads the location that may end an op, and creates the op.
    fn create(
        &mut self,
        block: BlockId,
        mut new: NewOp,
        operands: &[(ValueUse<'a>, Type)],
    ) -> Parsed<OpId> {
        new.location = self.reader.parse_optional_location()?;
        let op = self.module.insert(Position::End(block), new);
        for (operand, ty) in operands {
            self.values.add_operand(&mut self.module, op, *operand, ty)?;
        }
        Ok(op)
    }

    fn operand(&mut self) -> Parsed<ValueUse<'a>> {
        let span = self.reader.span();
        self.reader.parse_value_use().map(|(name, index)| ValueUse { name, index, span })
    }

    fn ty(&mut self) -> Parsed<Type> {
        let (span, ty) = (self.reader.span(), self.reader.parse_type()?);
        pdl_types::fault(&ty).map_or(Ok(ty), |fault| Err(Diagnostic::error(span, fault)))
    }

    fn normalize(&self, span: Span, attribute: &Attribute) -> Parsed<Attribute> {
        self.dialects.normalize(attribute).map_err(|fault| Diagnostic::error(span, fault))
    }

    /// Reads a dictionary if one comes next.
    fn dictionary(&mut self) -> Parsed<Dictionary> {
        if !self.reader.at("{") {
            return Ok(Dictionary::default());
        }
        let (span, written) = (self.reader.span(), self.reader.parse_dictionary()?);
        self.normalized(&written).map_err(|fault| Diagnostic::error(span, fault))
    }

    /// A dictionary with its enums and flags in their one spelling.
    fn normalized(&mut self, written: &Dictionary) -> Result<Dictionary, String> {
        let mut entries = SmallVec::<[_; 4]>::new();
        for (name, value) in written.iter() {
            entries.push((name.clone(), self.dialects.normalize(value)?));
        }
        let is_same = written.iter().zip(&entries).all(|(old, new)| *old.1 == new.1);
        Ok(if is_same { written.clone() } else { self.reader.dictionary(&mut entries) })
    }

    /// Moves an op's inherent attributes among its properties, and fills in the defaults.
    fn settle_properties(&mut self, description: &OpDescription, new: &mut NewOp) {
        let defaults = &description.defaults;
        if new.attributes.is_empty() && new.properties.is_empty() {
            new.properties = defaults.clone();
            return;
        }
        let owned = |(name, value): (&_, &Attribute)| (Clone::clone(name), value.clone());
        let (mut inherent, mut discardable): (Vec<_>, Vec<_>) = (new.attributes.iter().map(owned))
            .partition(|(name, _): &(Name, _)| {
                description.is_inherent(name) && !description.is_native(name)
            });
        if inherent.is_empty()
            && defaults.iter().all(|(name, _)| new.properties.get(name).is_some())
        {
            return;
        }
        // Of entries with one name the first stays: as in MLIR, a written property wins.
        inherent.splice(..0, new.properties.iter().map(owned));
        inherent.extend(defaults.iter().map(owned));
        inherent.sort_by(|left, right| left.0.cmp(&right.0));
        inherent.dedup_by(|later, earlier| later.0 == earlier.0);
        new.properties = self.reader.dictionary(&mut inherent);
        new.attributes = self.reader.dictionary(&mut discardable);
    }
}

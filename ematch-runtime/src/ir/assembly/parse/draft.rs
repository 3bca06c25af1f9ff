//! An op whose custom syntax is being read. Format elements and directives fill in its parts.

use smallvec::SmallVec;

use super::{Argument, Operands, Parser, ValueUse};
use crate::ir::dialect::body::TermBody;
use crate::ir::dialect::inference::{OpTyping, TypeList};
use crate::ir::dialect::{Ranges, Slot, SlotKind, divide};
use crate::ir::text::{Parsed, Reader};
use crate::ir::{
    Arity, Attribute, BlockId, Diagnostic, Dictionary, Name, NewOp, OpDescription, OpId, Position,
    RegionId, Span, Trait, Type,
};

/// The memory that one result takes. It counts against the limit on expansion, because a short type
/// can imply many results.
const BYTES_PER_RESULT: usize = 64;

/// The parser, and the parts of one op that it has read. Parts may be given in any order.
pub(in crate::ir::assembly) struct OpParser<'p, 'a> {
    parser: &'p mut Parser<'a>,
    pub description: &'a OpDescription,
    span: Span,
    /// Each operand, region and successor comes with the number of its group.
    operands: SmallVec<[(usize, ValueUse<'a>); 4]>,
    regions: Vec<(usize, RegionId)>,
    successors: Vec<(usize, BlockId)>,
    typing: OpTyping<'a>,
    /// The properties that the syntax spells out, and any other attributes that it does.
    spelled: Vec<(Name, Attribute)>,
    dictionary: Dictionary,
    /// The arguments that the entry block of the next region gets.
    pub arguments: Vec<Argument<'a>>,
    /// A callback that a directive can set, which runs once the whole op has been read.
    pub afterwards: Option<fn(&mut OpParser<'_, '_>)>,
}

/// Reading.
impl<'p, 'a> OpParser<'p, 'a> {
    pub(super) fn new(
        parser: &'p mut Parser<'a>,
        description: &'a OpDescription,
        span: Span,
    ) -> Self {
        Self {
            parser,
            description,
            span,
            operands: SmallVec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            typing: OpTyping::new(description),
            spelled: Vec::new(),
            dictionary: Dictionary::default(),
            arguments: Vec::new(),
            afterwards: None,
        }
    }

    pub fn reader(&mut self) -> &mut Reader<'a> {
        &mut self.parser.reader
    }

    /// An error at the op's name.
    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.span, format!("custom op '{}' {message}", self.description.name))
    }

    /// Reads `open item, … close`, which may be empty.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.parser.continues_list(open, close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        self.parser.ty()
    }

    /// Reads `a, b`, or nothing if no type comes next.
    pub fn type_list(&mut self) -> Parsed<TypeList> {
        let mut types = TypeList::new();
        let mut more = self.reader().at_type();
        while more {
            types.push(self.ty()?);
            more = self.reader().eat(",");
        }
        Ok(types)
    }

    /// Reads an attribute. If its type is given, no `: type` is read after it.
    pub fn attribute(&mut self, ty: Option<&Type>) -> Parsed<Attribute> {
        let (span, attribute) = (self.reader().span(), self.reader().parse_attribute(ty)?);
        self.parser.normalize(span, &attribute)
    }

    /// Reads `%name: type`, and a location if there is one.
    pub fn argument(&mut self) -> Parsed<Argument<'a>> {
        self.parser.argument()
    }

    /// Reads the attribute dictionary if it is there, perhaps after the word `attributes`.
    pub fn attributes(&mut self, keyword: bool) -> Parsed<()> {
        if keyword && !self.reader().eat_keyword("attributes") {
            return Ok(());
        } else if keyword && !self.reader().at("{") {
            return Err(self.reader().expected("'{' in attribute dictionary"));
        }
        let dictionary = self.parser.dictionary()?;
        self.add_attributes(dictionary);
        Ok(())
    }

    /// Reads a dictionary that is not the op's own, if one comes next.
    pub fn optional_dictionary(&mut self) -> Parsed<Dictionary> {
        self.parser.dictionary()
    }

    /// Reads a region as [`Self::region`] does. If it has one op and leaves out its terminator, the
    /// terminator takes that op's results.
    pub fn inline_region(&mut self, slot: Slot) -> Parsed<()> {
        self.region(slot)?;
        let (module, region) = (&mut self.parser.module, self.regions.last().map(|it| it.1));
        let block = region.and_then(|region| module.blocks(region).first().copied());
        let ops: Vec<_> = block.iter().flat_map(|&block| module.ops(block)).collect();
        if let [inner, terminator] = ops[..]
            && module[terminator].span == self.span
        {
            module[terminator].operands = module[inner].results().into();
        }
        Ok(())
    }

    /// Adds to the attribute dictionary, which some syntax allows in several places.
    pub fn add_attributes(&mut self, more: Dictionary) {
        if self.dictionary.is_empty() {
            self.dictionary = more;
        } else if !more.is_empty() {
            let entries = self.dictionary.iter().chain(more.iter());
            self.dictionary = entries.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
    }

    /// Reads `<{…}>` if it is there.
    pub fn properties(&mut self) -> Parsed<()> {
        if !self.reader().eat("<") {
            return Ok(());
        }
        let span = self.reader().span();
        for (name, value) in self.parser.dictionary()?.iter() {
            if !self.description.is_inherent(name) {
                return Err(Diagnostic::error(span, format!("the op has no property '{name}'")));
            }
            self.set_attribute(name.clone(), value.clone());
        }
        self.reader().expect_in(">", "to close properties")
    }

    /// Reads all operands as one list, and divides them among their groups.
    pub(super) fn all_operands(&mut self) -> Parsed<()> {
        let first = Slot { kind: SlotKind::Operand, index: 0 };
        let mut more = !self.description.operands.is_empty()
            && self.at_group(first)
            && !self.reader().at_statement();
        while more {
            self.operand(first)?;
            more = self.eat_comma_before(first);
        }
        let (arities, count) =
            (self.description.operands.iter().map(|it| it.arity), self.operands.len());
        let ranges = divide(arities, count)
            .ok_or_else(|| self.error(format_args!("cannot have {count} operands")))?;
        for (group, range) in ranges.into_iter().enumerate() {
            self.operands[range].iter_mut().for_each(|operand| operand.0 = group);
        }
        Ok(())
    }

    /// Appends an operand that has been read to a group.
    pub fn add_operand(&mut self, slot: Slot, operand: ValueUse<'a>) {
        self.operands.push((slot.index, operand));
    }

    /// Appends to a group a region that the syntax implies. It ends in the op's implicit terminator.
    pub fn add_body(&mut self, slot: Slot, body: TermBody) {
        let Parser { module, dialects, .. } = &mut *self.parser;
        let region = module.create_region();
        let block = module.append_block(region);
        let mut values: Vec<_> =
            body.arguments.into_iter().map(|ty| module.add_argument(block, ty)).collect();
        for op in body.ops {
            let (properties, attributes) = dialects.split_attributes(&op.name, &op.attributes);
            let operands = op.operands.iter().map(|&number| values[number]).collect();
            let new = NewOp { operands, properties, attributes, ..NewOp::new(op.name, self.span) };
            let id = module.insert(Position::End(block), new);
            values.push(module.add_result(id, op.ty));
        }
        if let Some(name) = &self.description.implicit_terminator {
            let operands = [values[body.yielded]].into_iter().collect();
            module.insert(
                Position::End(block),
                NewOp { operands, ..NewOp::new(name.clone(), self.span) },
            );
        }
        self.regions.push((slot.index, region));
    }

    /// Reads one operand, and appends it to a group.
    pub fn operand(&mut self, slot: Slot) -> Parsed<()> {
        let operand = self.parser.operand()?;
        self.operands.push((slot.index, operand));
        Ok(())
    }

    /// Reads one successor, and appends it to a group.
    pub fn successor(&mut self, slot: Slot) -> Parsed<()> {
        let block = self.parser.successor()?;
        self.successors.push((slot.index, block));
        Ok(())
    }

    /// Reads one region, whose entry block takes [`Self::arguments`], and appends it to a group.
    pub fn region(&mut self, slot: Slot) -> Parsed<()> {
        let arguments = std::mem::take(&mut self.arguments);
        let outer = self.parser.default_dialect;
        self.parser.default_dialect = self.description.default_dialect.as_deref().unwrap_or(outer);
        let region = self.parser.region(arguments, self.description.has_trait(Trait::Isolated))?;
        self.parser.default_dialect = outer;
        self.complete_region(region);
        self.regions.push((slot.index, region));
        Ok(())
    }

    /// Adds the block and the terminator that custom syntax may leave out.
    fn complete_region(&mut self, region: RegionId) {
        let Parser { module, dialects, .. } = &mut *self.parser;
        if self.description.has_trait(Trait::SingleBlock) && module.blocks(region).is_empty() {
            module.append_block(region);
        }
        if let Some(name) = &self.description.implicit_terminator
            && let Some(&block) = module.blocks(region).last()
            && !module.last_op(block).is_some_and(|op| {
                *name == module[op].name.as_written()
                    || dialects.has_trait(&module[op].name, Trait::Terminator)
            })
        {
            let (properties, _) = dialects.split_attributes(name, &[]);
            let mut new = NewOp { properties, ..NewOp::new(name.clone(), self.span) };
            let groups = dialects.op(name).into_iter().flat_map(|op| &op.regions);
            for _ in groups.filter(|group| group.arity == Arity::One) {
                let region = module.create_region();
                module.append_block(region);
                new.regions.push(region);
            }
            module.insert(Position::End(block), new);
        }
    }

    /// Reads as many operands, regions or successors as a group may have, with commas between.
    pub fn group(&mut self, slot: Slot) -> Parsed<()> {
        let arity = self.description.group(slot).arity;
        let mut more =
            arity == Arity::One || (self.at_group(slot) && !self.reader().at_statement());
        while more {
            match slot.kind {
                SlotKind::Region => self.region(slot),
                SlotKind::Successor => self.successor(slot),
                _ => self.operand(slot),
            }?;
            more = arity == Arity::Variadic && self.eat_comma_before(slot);
        }
        Ok(())
    }

    /// Whether something that could belong to a group comes next.
    pub fn at_group(&mut self, slot: Slot) -> bool {
        self.reader().at(match slot.kind {
            SlotKind::Region => "{",
            SlotKind::Successor => "^",
            _ => "%",
        })
    }

    fn eat_comma_before(&mut self, slot: Slot) -> bool {
        let start = self.reader().mark();
        let more = self.reader().eat(",") && self.at_group(slot);
        if !more {
            self.reader().rewind(start);
        }
        more
    }
}

/// The parts read so far.
impl<'a> OpParser<'_, 'a> {
    /// How many operands a group has.
    pub fn operand_count(&self, slot: Slot) -> usize {
        self.operands.iter().filter(|operand| operand.0 == slot.index).count()
    }

    /// Where each group of operands lies among all.
    pub(super) fn operand_ranges(&self) -> Ranges {
        let counts = self.description.slots(SlotKind::Operand).map(|slot| self.operand_count(slot));
        counts.scan(0, |end, count| Some(std::mem::replace(end, *end + count)..*end)).collect()
    }

    /// The properties and attributes that have been read so far.
    pub fn all_attributes(&self) -> Dictionary {
        let written = self.dictionary.iter().map(|(name, value)| (name.clone(), value.clone()));
        written.chain(self.spelled.iter().cloned()).collect()
    }

    /// The types given to a group of operands or results.
    pub fn types(&self, slot: Slot) -> &[Type] {
        self.typing.types(slot)
    }

    /// Appends to the types of a group of operands or results.
    pub fn add_types(&mut self, slot: Slot, types: impl IntoIterator<Item = Type>) {
        self.typing.group(slot).types.get_or_insert_default().extend(types);
    }

    pub fn property(&self, slot: Slot) -> Option<&Attribute> {
        let name = self.description.name_of(slot);
        self.spelled.iter().find(|entry| entry.0 == *name).map(|entry| &entry.1)
    }

    /// The attribute dictionary, as it was written.
    pub fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    pub fn set_property(&mut self, slot: Slot, value: Attribute) {
        self.set_attribute(self.description.name_of(slot).clone(), value);
    }

    /// Sets the property with this name, or else a discardable attribute.
    pub fn set_attribute(&mut self, name: Name, value: Attribute) {
        self.spelled.retain(|entry| entry.0 != name);
        self.spelled.push((name, value));
    }

    /// Infers the types that were not written, and appends the op to a block.
    pub(super) fn finish(&mut self, block: BlockId) -> Parsed<OpId> {
        if let Some(afterwards) = self.afterwards {
            afterwards(self);
        }
        let description = self.description;
        let mut new = NewOp::new(description.name.clone(), self.span);
        for slot in description.slots(SlotKind::Operand) {
            self.typing.group(slot).count = Some(self.operand_count(slot));
        }
        let is_as_written = self.dictionary.iter().all(|(name, _)| !description.is_inherent(name));
        self.settle_attributes(&mut new)?;
        self.typing.infer(&new.properties);
        let operands = self.typed_operands()?;
        if let Some(rule) = self.typing.failed_list_rule() {
            return Err(self.error(rule.complaint(description)));
        }
        for slot in description.slots(SlotKind::Result) {
            if self.types(slot).is_empty() && description.group(slot).arity == Arity::One {
                return Err(self.no_type(slot));
            }
            new.result_types.extend(self.types(slot).iter().cloned());
        }
        if new.result_types.spilled() {
            self.parser.reader.allocate(self.span, new.result_types.len() * BYTES_PER_RESULT)?;
        }
        if description.has_control() {
            self.settle_control(&mut new);
        }
        let op = self.parser.create(block, new, &operands)?;
        self.parser.module[op].is_as_written = is_as_written;
        Ok(op)
    }

    fn no_type(&self, slot: Slot) -> Diagnostic {
        self.error(format_args!("cannot infer the type of '{}'", self.description.name_of(slot)))
    }

    fn typed_operands(&mut self) -> Parsed<Operands<'a>> {
        let mut operands = Operands::new();
        for slot in self.description.slots(SlotKind::Operand) {
            let (count, types) = (self.operand_count(slot), self.types(slot));
            if count != types.len() {
                return Err(match types.len() {
                    0 => self.no_type(slot),
                    found => self.error(format_args!(
                        "number of operands and types do not match: got {count} operands and {found} types"
                    )),
                });
            }
            let mut uses = self.operands.iter().filter(|it| it.0 == slot.index);
            for ty in types {
                operands.push((uses.next().expect("the operands were counted").1, ty.clone()));
            }
        }
        Ok(operands)
    }

    fn settle_attributes(&mut self, new: &mut NewOp) -> Parsed<()> {
        let description = self.description;
        for kind in [SlotKind::Operand, SlotKind::Result] {
            if let Some(name) = description.sizes_name(kind) {
                let size = |slot: Slot| match kind {
                    SlotKind::Operand => self.operand_count(slot) as i32,
                    _ => self.types(slot).len() as i32,
                };
                let sizes = Attribute::i32_array(description.slots(kind).map(size));
                let name = self.reader().name(name);
                self.set_attribute(name, sizes);
            }
        }
        new.attributes = std::mem::take(&mut self.dictionary);
        let is_repeated =
            |name: &Name| new.attributes.get(name).is_some() && !description.is_native(name);
        if let Some((name, _)) = self.spelled.iter().find(|it| is_repeated(&it.0)) {
            return Err(self.error(format_args!("has the attribute '{name}' twice")));
        }
        for (name, value) in self.spelled.extract_if(.., |it| !description.is_inherent(&it.0)) {
            new.attributes.insert(name, value);
        }
        new.properties = self.parser.reader.dictionary(&mut self.spelled);
        self.parser.settle_properties(description, new);
        Ok(())
    }

    fn settle_control(&mut self, new: &mut NewOp) {
        for (index, group) in self.description.regions.iter().enumerate() {
            if group.arity != Arity::Variadic && self.regions.iter().all(|it| it.0 != index) {
                self.regions.push((index, self.parser.module.create_region()));
            }
        }
        self.regions.sort_by_key(|region| region.0);
        self.successors.sort_by_key(|successor| successor.0);
        new.regions = self.regions.iter().map(|region| region.1).collect();
        new.successors = self.successors.iter().map(|successor| successor.1).collect();
    }
}

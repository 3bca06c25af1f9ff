//! Reading custom syntax, by following the op's format.

use super::{OpParser, Parser};
use crate::ir::dialect::format::{Clause, Element, Format, Style};
use crate::ir::dialect::{Slot, SlotKind, TypeConstraint, divide};
use crate::ir::text::Parsed;
use crate::ir::{
    Arity, Attribute, AttributeKind, BlockId, Diagnostic, Enum, OpDescription, OpId, PropertyKind,
    Span, Type, TypeKind, shapes,
};

impl<'a> Parser<'a> {
    pub(super) fn custom_op(&mut self, block: BlockId) -> Parsed<OpId> {
        let span = self.reader.span();
        let (description, format) = self.custom_name()?;
        let mut op = OpParser::new(self, description, span);
        op.elements(&format.elements)?;
        op.finish(block)
    }

    fn custom_name(&mut self) -> Parsed<(&'a OpDescription, &'a Format)> {
        let (span, dialects) = (self.reader.span(), self.dialects);
        let Some(name) = self.reader.eat_identifier() else {
            return Err(match self.reader.at_end() {
                true => self.reader.expected("an operation or '}', but the file ends"),
                false => self.reader.error("expected an operation"),
            });
        };
        let within = |dialect: &str| dialects.op(&[dialect, name].join("."));
        let description = dialects.op(name).or_else(|| within(self.default_dialect));
        let description = description.or_else(|| within("builtin"));
        let found = description.and_then(|op| Some((op, op.format.as_deref()?)));
        found.ok_or_else(|| self.unknown_syntax(name, span))
    }

    #[cold]
    fn unknown_syntax(&self, name: &str, span: Span) -> Diagnostic {
        let full = match name.contains('.') {
            true => name.to_owned(),
            false => format!("{}.{name}", self.default_dialect),
        };
        let dialect = full.split('.').next().unwrap_or_default();
        let advice = if self.dialects.is_complete(dialect) && self.dialects.op(&full).is_none() {
            match self.dialects.similar_op(&full) {
                Some(similar) => format!("did you mean '{similar}'?"),
                None => format!("the '{dialect}' dialect has no such op"),
            }
        } else {
            let file = if self.file_name.starts_with('<') { "FILE" } else { self.file_name };
            format!(
                "convert the file with `mlir-opt --allow-unregistered-dialect \
                 --mlir-print-op-generic {file}`, or describe the op's syntax with {}",
                crate::advice::LOAD_DIALECT
            )
        };
        Diagnostic::error(span, format!("custom op '{name}' is unknown; {advice}"))
    }
}

impl OpParser<'_, '_> {
    fn elements(&mut self, elements: &[Element]) -> Parsed<()> {
        for element in elements {
            match element {
                Element::Space | Element::Newline => Ok(()),
                Element::Keyword(word) => self.reader().expect_keyword(word),
                Element::Punctuation(mark) => self.reader().expect(mark),
                Element::Group(slot) => self.group(*slot),
                Element::Operands => self.all_operands(),
                Element::ShortType(slot) => self.short_type(*slot),
                Element::Properties => self.properties(),
                Element::Clauses(clauses) => self.clauses(clauses),
                Element::Property(slot, style) => self.spelled_property(*slot, *style),
                Element::Field(slot, name) => self.field(*slot, name),
                Element::SharedType(slots) => self.shared_type(slots),
                Element::Types(slots) => self.written_types(slots),
                Element::FunctionType(inputs, results) => self.function_type(inputs, results),
                Element::Attributes { keyword } => self.attributes(*keyword),
                Element::Optional { then, otherwise, .. } => {
                    let is_there = self.at_elements(then);
                    self.elements(if is_there { then } else { otherwise })
                }
                Element::Custom(directive, slots) => (directive.parse)(self, slots),
            }?;
        }
        Ok(())
    }

    fn clauses(&mut self, clauses: &[Clause]) -> Parsed<()> {
        let mut is_read = vec![false; clauses.len()];
        while let Some(number) = clauses.iter().position(|it| self.at_elements(&it.elements)) {
            if std::mem::replace(&mut is_read[number], true) {
                return Err(self.reader().error("this clause can appear at most once"));
            }
            self.elements(&clauses[number].elements)?;
        }
        Ok(())
    }

    /// Whether the first element of an optional group or a clause comes next.
    fn at_elements(&mut self, elements: &[Element]) -> bool {
        let mut elements = elements.iter().filter(|it| !it.is_spacing());
        let Some(element) = elements.next() else { return false };
        match element {
            _ if self.reader().at_statement() => false,
            // Several groups in a row may begin with a comma, and differ in the word after it.
            Element::Punctuation(mark) if *mark == "," => {
                let (reader, word) = (self.reader(), elements.next());
                let start = reader.mark();
                let is_there = reader.eat(",")
                    && !matches!(word, Some(Element::Keyword(word)) if !reader.at_keyword(word));
                reader.rewind(start);
                is_there
            }
            Element::Field(..) => self.reader().at("["),
            Element::Keyword(word) => self.reader().at_keyword(word),
            Element::Punctuation(mark) => self.reader().at(mark),
            Element::Group(slot) => self.at_group(*slot),
            Element::Property(slot, style) => self.at_property(*slot, *style),
            Element::Operands => self.reader().at("%"),
            _ => self.reader().at_type(),
        }
    }

    pub fn at_property(&mut self, slot: Slot, style: Style) -> bool {
        let kind = &self.description.properties[slot.index].kind;
        let reader = self.reader();
        match kind {
            _ if style == Style::Qualified => reader.at_attribute(),
            PropertyKind::Enum(cases) if style == Style::Short && cases.mnemonic().is_some() => {
                reader.at("<") || reader.at("#")
            }
            PropertyKind::Enum(_) if style == Style::Quoted => reader.at("\""),
            PropertyKind::Enum(_) if style == Style::KeywordOrString && reader.at("\"") => true,
            PropertyKind::Dialect(_) => reader.at("<") || reader.at("#"),
            PropertyKind::Enum(cases) => {
                reader.peek_identifier().is_some_and(|word| cases.case(word).is_some())
            }
            PropertyKind::String => reader.at("\""),
            PropertyKind::SymbolName | PropertyKind::Symbol => reader.at("@"),
            PropertyKind::Array(_) | PropertyKind::DenseArray(_) => reader.at("["),
            PropertyKind::Integer(_) | PropertyKind::Natural(_) | PropertyKind::Float(_) => {
                reader.at_number()
            }
            PropertyKind::AffineMap => reader.at("("),
            PropertyKind::Type => reader.at_type(),
            _ => reader.at_attribute(),
        }
    }

    /// Reads a property, as `$name` does in a format.
    pub fn spelled_property(&mut self, slot: Slot, style: Style) -> Parsed<()> {
        let value = match &self.description.properties[slot.index].kind {
            _ if style == Style::Implied => Attribute::unit(),
            _ if style == Style::Qualified || self.reader().at("#") => self.attribute(None)?,
            PropertyKind::Enum(cases) if style == Style::Short && cases.mnemonic().is_some() => {
                self.reader().expect("<")?;
                let value = self.cases(cases)?;
                self.reader().expect(">")?;
                value
            }
            PropertyKind::Enum(cases) => self.cases(cases)?,
            PropertyKind::Array(item) if style == Style::Keyword => {
                let PropertyKind::Enum(cases) = &**item else {
                    unreachable!("the format was checked")
                };
                Attribute::array(self.list("[", "]", |this| this.cases(cases))?)
            }
            PropertyKind::Integer(ty) | PropertyKind::Natural(ty) | PropertyKind::Float(ty) => {
                self.attribute(Some(ty))?
            }
            PropertyKind::Dialect(name) => {
                self.reader().parse_parameters(false, name)?.to_attribute()
            }
            PropertyKind::String => self.attribute(Some(&Type::none()))?,
            PropertyKind::SymbolName => Attribute::string(&self.reader().parse_symbol_name()?),
            PropertyKind::AffineMap => self.reader().parse_bare_affine_map()?,
            PropertyKind::DenseArray(ty) => {
                let items = self.reader().parse_list("[", "]", |it| it.parse_array_item(ty))?;
                self.reader().attribute(AttributeKind::DenseArray(ty.clone(), items))
            }
            _ => self.attribute(None)?,
        };
        self.set_property(slot, value);
        Ok(())
    }

    /// Reads `[1, 2]` into a field of a property.
    fn field(&mut self, slot: Slot, name: &str) -> Parsed<()> {
        let PropertyKind::Dialect(kind) = &self.description.properties[slot.index].kind else {
            return Err(self.error("has fields in a property that is no dialect's attribute"));
        };
        let (span, ty) = (self.reader().span(), Type::integer(64));
        let items = self.reader().parse_list("[", "]", |it| it.parse_array_item(&ty))?;
        let list = Attribute::dense_array(ty, items);
        let old = self
            .property(slot)
            .cloned()
            .unwrap_or_else(|| Attribute::dialect(&format!("{kind}<>")));
        let new = shapes::with_field(&old, name, &list);
        self.set_property(
            slot,
            new.ok_or_else(|| Diagnostic::error(span, "this cannot be a field"))?,
        );
        Ok(())
    }

    fn shared_type(&mut self, written: &[Slot]) -> Parsed<()> {
        let description = self.description;
        if self.reader().at("(") {
            let all = |kind| description.slots(kind).collect::<Vec<_>>();
            return self.function_type(&all(SlotKind::Operand), &all(SlotKind::Result));
        }
        let mut types = vec![self.ty()?];
        while types.len() < written.len() {
            self.reader().expect(",")?;
            types.push(self.ty()?);
        }
        for slot in description.value_slots() {
            let place = written.iter().position(|&it| it == slot).unwrap_or(written.len() - 1);
            self.add_types(slot, [types[place].clone()]);
        }
        Ok(())
    }

    /// Reads the name of a case, or the names of flags.
    fn cases(&mut self, cases: &Enum) -> Parsed<Attribute> {
        let (reader, mut value) = (self.reader(), 0);
        loop {
            let span = reader.span();
            let invalid = || Diagnostic::error(span, format!("expected {}", cases.choices()));
            let name = reader.parse_name("a case").map_err(|_| invalid())?;
            value |= cases.value_of(&name).ok_or_else(invalid)?;
            if !(cases.is_flags() && (reader.eat(",") || reader.eat("|"))) {
                return cases.attribute_for(value).ok_or_else(invalid);
            }
        }
    }

    /// Reads the types of some groups, as `type(…)` does in a format.
    pub fn written_types(&mut self, slots: &[Slot]) -> Parsed<()> {
        if let [slot] = *slots {
            let arity = self.description.group(slot).arity;
            if arity == Arity::One || (arity == Arity::Optional && self.reader().at_type()) {
                let ty = self.ty()?;
                self.add_types(slot, [ty]);
                return Ok(());
            }
        }
        let types = self.type_list()?;
        self.share_types(slots, &types)
    }

    fn short_type(&mut self, slot: Slot) -> Parsed<()> {
        match &self.description.group(slot).constraint {
            TypeConstraint::Dialect(name) if self.reader().at("<") => {
                let text = self.reader().parse_parameters(true, name)?;
                let ty = self.reader().ty(TypeKind::Dialect(text));
                self.add_types(slot, [ty]);
                Ok(())
            }
            _ => self.written_types(&[slot]),
        }
    }

    pub fn function_type(&mut self, inputs: &[Slot], results: &[Slot]) -> Parsed<()> {
        let (span, ty) = (self.reader().span(), self.ty()?);
        let TypeKind::Function(input_types, result_types) = ty.kind() else {
            return Err(Diagnostic::error(span, "expected function type"));
        };
        self.share_types(inputs, input_types)?;
        self.share_types(results, result_types)
    }

    fn share_types(&mut self, slots: &[Slot], types: &[Type]) -> Parsed<()> {
        let description = self.description;
        let arities = slots.iter().map(|&slot| description.group(slot).arity);
        let is_counted = slots.iter().all(|slot| slot.kind == SlotKind::Operand)
            && arities.clone().filter(|&arity| arity != Arity::One).count() > 1;
        let ranges = match is_counted {
            true => Some(self.operand_ranges())
                .filter(|it| it.last().map(|it| it.end) == Some(types.len())),
            false => divide(arities, types.len()),
        };
        let Some(ranges) = ranges else {
            let is_result = slots.first().is_some_and(|slot| slot.kind == SlotKind::Result);
            let what = if is_result { "result" } else { "operand" };
            return Err(self.error(format_args!("cannot have {} {what} types", types.len())));
        };
        for (&slot, range) in slots.iter().zip(ranges) {
            self.add_types(slot, types[range].iter().cloned());
        }
        Ok(())
    }
}

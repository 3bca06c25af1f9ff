//! Reading an op's `format` clause, whose elements and spacing are those of MLIR's ODS.

use super::Loader;
use crate::ir::assembly::directives;
use crate::ir::dialect::format::{Clause, Element, Format, Style};
use crate::ir::dialect::{Slot, SlotKind, TypeConstraint};
use crate::ir::limits::MAX_DESCRIPTION_PARTS;
use crate::ir::text::Parsed;
use crate::ir::{Arity, Diagnostic, OpDescription, PropertyKind, Span, Trait, ValueGroup};

const PUNCTUATION: [&str; 17] =
    ["->", "...", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "*", "|"];

impl Loader<'_> {
    pub(super) fn format(&mut self, op: &mut OpDescription) -> Parsed<()> {
        let (span, end) = (self.reader.span(), self.format_end());
        let format = Format::default();
        let spacing = Spacing { wanted: true, after_punctuation: false };
        let mut builder = FormatReader { loader: self, op, format, spacing, has_attributes: false };
        let mut elements = Vec::new();
        while builder.loader.reader.offset() < end {
            builder.element(&mut elements)?;
        }
        if !builder.has_attributes {
            return Err(Diagnostic::error(span, "a format needs `attr-dict`"));
        }
        op.format = Some(Format { elements, ..builder.format }.into());
        Ok(())
    }

    /// A format takes the rest of its line, and the lines after it that are indented further.
    fn format_end(&self) -> usize {
        let (text, start) = (self.reader.text().as_bytes(), self.reader.offset());
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let indent = |line: &[u8]| line.iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
        let keyword = text[..start].windows(6).rposition(|word| word == b"format").unwrap_or(start);
        let mut end = text[..keyword].iter().rposition(is_break).map_or(0, |newline| newline + 1);
        let own_indent = indent(&text[end..]);
        loop {
            end += text[end..].iter().position(is_break).map_or(text.len() - end, |at| at + 1);
            let next_indent = indent(&text[end..]);
            match text.get(end + next_indent) {
                Some(first) if is_break(first) || next_indent > own_indent => {}
                _ => return end,
            }
        }
    }
}

/// ODS decides on spaces from the elements alone, whether or not optional ones are printed.
struct Spacing {
    wanted: bool,
    after_punctuation: bool,
}

impl Spacing {
    fn before_literal(&mut self, text: &str) -> bool {
        let tight = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let space = self.wanted && !(text.len() == 1 && tight.contains(text));
        self.wanted = !matches!(text, "<" | "(" | "{" | "[");
        self.after_punctuation = PUNCTUATION.contains(&text);
        space
    }

    fn before_other(&mut self) -> bool {
        let space = self.wanted || !self.after_punctuation;
        *self = Self { wanted: true, after_punctuation: false };
        space
    }
}

struct FormatReader<'l, 'a> {
    loader: &'l mut Loader<'a>,
    op: &'l OpDescription,
    format: Format,
    spacing: Spacing,
    has_attributes: bool,
}

impl FormatReader<'_, '_> {
    fn eat(&mut self, token: &str) -> bool {
        self.loader.reader.eat(token)
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.loader.reader.expect(token)
    }

    fn span(&self) -> Span {
        self.loader.reader.span()
    }

    /// Reads one element, and appends it with the space before it.
    fn element(&mut self, out: &mut Vec<Element>) -> Parsed<()> {
        let span = self.span();
        if self.format.spelled.len().max(self.format.typed.len()) > 2 * MAX_DESCRIPTION_PARTS {
            return Err(Diagnostic::error(span, "this format names its parts too many times"));
        } else if self.loader.reader.at("`") {
            return self.literal(out);
        } else if self.eat("(") {
            return self.optional(span, out);
        } else if self.eat("attr-dict-with-keyword") {
            return self.attributes(span, true, out);
        } else if self.eat("attr-dict") {
            return self.attributes(span, false, out);
        } else if self.eat("prop-dict") {
            self.format.has_property_dictionary = true;
            self.spacing.after_punctuation = false;
            out.push(Element::Properties);
            return Ok(());
        }
        let element = if self.loader.reader.at("$") {
            self.part_or_field(span)?
        } else if self.eat("type-or-functional-type") {
            self.shared_type(span)?
        } else if self.eat("functional-type") {
            self.expect("(")?;
            let (inputs, (), results) = (self.typed()?, self.expect(",")?, self.typed()?);
            self.expect(")")?;
            Element::FunctionType(inputs, results)
        } else {
            match self.loader.reader.eat_identifier() {
                Some("operands") => return self.all(span, SlotKind::Operand, out),
                Some("regions") => return self.all(span, SlotKind::Region, out),
                Some("successors") => return self.all(span, SlotKind::Successor, out),
                Some("oilist") => return self.clauses(out),
                Some("type") => self.types().map(|types| self.shortened(types))?,
                Some("qualified") => self.styled(Style::Qualified)?,
                Some("keyword") => self.styled(Style::Keyword)?,
                Some("quoted") => self.styled(Style::Quoted)?,
                Some("keyword_or_string") => self.styled(Style::KeywordOrString)?,
                Some("custom") => self.custom()?,
                _ => return Err(Diagnostic::error(span, "expected an element of a format")),
            }
        };
        self.push(element, out);
        Ok(())
    }

    fn push(&mut self, element: Element, out: &mut Vec<Element>) {
        let is_silent = matches!(element, Element::Property(_, Style::Implied));
        if !is_silent && self.spacing.before_other() {
            out.push(Element::Space);
        }
        out.push(element);
    }

    fn literal(&mut self, out: &mut Vec<Element>) -> Parsed<()> {
        let (span, rest) = (self.span(), self.loader.reader.rest());
        let Some((text, _)) = rest[1..].split_once('`').filter(|it| !it.0.contains('\n')) else {
            return Err(Diagnostic::error(span, "this literal has no closing '`'"));
        };
        self.loader.reader.advance(text.len() + 2);
        let is_word = |c: char| c.is_ascii_alphanumeric() || "_$.".contains(c);
        let starts_word = |c: char| c.is_ascii_alphabetic() || c == '_';
        match text {
            "" => self.spacing = Spacing { wanted: false, after_punctuation: true },
            " " => {
                self.spacing = Spacing { wanted: false, after_punctuation: false };
                out.push(Element::Space);
            }
            "\\n" => out.push(Element::Newline),
            _ if PUNCTUATION.contains(&text) => self.push_literal(text, out),
            _ if text.starts_with(starts_word) && text.chars().all(is_word) => {
                self.push_literal(text, out);
            }
            _ => {
                return Err(Diagnostic::error(
                    span,
                    "a literal is one keyword or punctuation mark",
                ));
            }
        }
        Ok(())
    }

    fn push_literal(&mut self, text: &str, out: &mut Vec<Element>) {
        if self.spacing.before_literal(text) {
            out.push(Element::Space);
        }
        out.push(match PUNCTUATION.contains(&text) {
            true => Element::Punctuation(text.into()),
            false => Element::Keyword(text.into()),
        });
    }

    fn attributes(&mut self, span: Span, keyword: bool, out: &mut Vec<Element>) -> Parsed<()> {
        self.note_attributes(span)?;
        self.spacing.after_punctuation = false;
        out.push(Element::Attributes { keyword });
        Ok(())
    }

    fn note_attributes(&mut self, span: Span) -> Parsed<()> {
        if std::mem::replace(&mut self.has_attributes, true) {
            return Err(Diagnostic::error(span, "the format has `attr-dict` already"));
        }
        Ok(())
    }

    fn variable(&mut self) -> Parsed<Slot> {
        self.expect("$")?;
        self.loader.slot(self.op)
    }

    /// Reads `$name` or `$name.field`.
    fn part_or_field(&mut self, span: Span) -> Parsed<Element> {
        let start = self.loader.reader.mark();
        self.expect("$")?;
        let path = self.loader.reader.eat_identifier().and_then(|word| word.split_once('.'));
        let Some((name, field)) = path.filter(|&(name, _)| self.op.slot(name).is_some()) else {
            self.loader.reader.rewind(start);
            let slot = self.variable()?;
            return self.spell(span, slot, Style::Short);
        };
        let has_fields = |slot: &Slot| {
            slot.kind == SlotKind::Property
                && matches!(self.op.properties[slot.index].kind, PropertyKind::Dialect(_))
        };
        let Some(slot) = self.op.slot(name).filter(has_fields) else {
            let message = "only a property of a kind such as `#toy.window<...>` has fields";
            return Err(Diagnostic::error(span, message));
        };
        let mut known = self.format.fields.iter().filter(|it| it.0 == slot).peekable();
        let is_whole = known.peek().is_none() && self.format.spelled.contains(&slot);
        if is_whole || known.any(|it| it.1 == field) {
            return Err(Diagnostic::error(
                span,
                format!("'{name}.{field}' is in the format already"),
            ));
        }
        self.format.spelled.push(slot);
        self.format.fields.push((slot, field.into()));
        Ok(Element::Field(slot, field.into()))
    }

    /// Reads the `($a, $b)` of `type-or-functional-type`.
    fn shared_type(&mut self, span: Span) -> Parsed<Element> {
        self.expect("(")?;
        let mut slots = self.typed()?;
        while self.eat(",") {
            slots.extend(self.typed()?);
        }
        self.expect(")")?;
        if slots.is_empty() || self.op.value_slots().any(|it| self.op.group(it).arity != Arity::One)
        {
            let message = "this needs a value, and an op with no optional or variadic ones";
            return Err(Diagnostic::error(span, message));
        }
        self.format.typed.extend(self.op.value_slots());
        Ok(Element::SharedType(slots))
    }

    /// The element that spells out a part of the op.
    fn spell(&mut self, span: Span, slot: Slot, style: Style) -> Parsed<Element> {
        let name = self.op.name_of(slot);
        let fault = |fault: &str| Err(Diagnostic::error(span, format!("'{name}' {fault}")));
        if self.format.spelled.contains(&slot) && slot.kind != SlotKind::Region {
            return fault("is in the format already");
        }
        self.format.spelled.push(slot);
        match (slot.kind, style) {
            (SlotKind::Property, _) => match (&self.op.properties[slot.index].kind, style) {
                (PropertyKind::Enum(_), _) => Ok(Element::Property(slot, style)),
                (PropertyKind::Array(item), Style::Keyword)
                    if matches!(**item, PropertyKind::Enum(_)) =>
                {
                    Ok(Element::Property(slot, style))
                }
                (_, Style::Keyword | Style::Quoted | Style::KeywordOrString) => fault("is no enum"),
                (PropertyKind::Unit, _) if self.loader.reader.at("^") => {
                    Ok(Element::Property(slot, Style::Implied))
                }
                _ => Ok(Element::Property(slot, style)),
            },
            (SlotKind::Result, _) => fault("is a result, so only its type can be written"),
            (_, Style::Short) => Ok(Element::Group(slot)),
            _ => fault("is no property"),
        }
    }

    /// All groups of a kind, with commas between them.
    fn all(&mut self, span: Span, kind: SlotKind, out: &mut Vec<Element>) -> Parsed<()> {
        let groups = self.op.groups(kind);
        let varying = groups.iter().filter(|group| group.arity != Arity::One).count();
        if (groups.len() > 1 && varying > 0) || (groups.is_empty() && kind == SlotKind::Operand) {
            if kind != SlotKind::Operand || (varying > 1 && !self.op.has_trait(Trait::EvenOperands))
            {
                return Err(Diagnostic::error(span, "these groups vary in size: name each one"));
            }
            self.op
                .slots(kind)
                .try_for_each(|slot| self.spell(span, slot, Style::Short).map(drop))?;
            self.push(Element::Operands, out);
            return Ok(());
        }
        for slot in self.op.slots(kind) {
            if slot.index > 0 {
                self.push_literal(",", out);
            }
            let element = self.spell(span, slot, Style::Short)?;
            self.push(element, out);
        }
        Ok(())
    }

    /// Reads `$name`, `operands` or `results`, as groups whose types are written.
    fn typed(&mut self) -> Parsed<Vec<Slot>> {
        let span = self.span();
        let slots: Vec<Slot> = if self.loader.reader.eat_keyword("operands") {
            self.op.slots(SlotKind::Operand).collect()
        } else if self.loader.reader.eat_keyword("results") {
            self.op.slots(SlotKind::Result).collect()
        } else {
            vec![self.variable()?]
        };
        let fault = |message: &str| Err(Diagnostic::error(span, message));
        if slots.iter().any(|slot| !matches!(slot.kind, SlotKind::Operand | SlotKind::Result)) {
            return fault("only operands and results have their types written");
        } else if slots.iter().filter(|&&slot| self.op.group(slot).arity != Arity::One).count() > 1
            && !(slots[0].kind == SlotKind::Result && self.op.has_trait(Trait::EvenResults))
            && !slots.iter().all(|slot| self.format.spelled.contains(slot))
        {
            return fault("these groups vary in size: name each one");
        }
        self.format.typed.extend(&slots);
        Ok(slots)
    }

    fn types(&mut self) -> Parsed<Element> {
        self.expect("(")?;
        let slots = self.typed()?;
        self.expect(")")?;
        Ok(Element::Types(slots))
    }

    /// Leaves out the name of a type where ODS does: for one value, whose constraint gives the name.
    fn shortened(&self, types: Element) -> Element {
        let Element::Types(slots) = &types else { return types };
        let &[slot] = &slots[..] else { return types };
        match self.op.group(slot) {
            ValueGroup { arity: Arity::One, constraint: TypeConstraint::Dialect(_), .. } => {
                Element::ShortType(slot)
            }
            _ => types,
        }
    }

    fn styled(&mut self, style: Style) -> Parsed<Element> {
        self.expect("(")?;
        let span = self.span();
        let element = if style == Style::Qualified && self.loader.reader.eat_keyword("type") {
            self.types()?
        } else {
            let slot = self.variable()?;
            self.spell(span, slot, style)?
        };
        self.expect(")")?;
        Ok(element)
    }

    /// Reads `<Name>($a, $b)`. A directive is trusted to read its parts and their types.
    fn custom(&mut self) -> Parsed<Element> {
        self.expect("<")?;
        let span = self.span();
        let directive = self.loader.choose("directive", directives().map(|it| (it.name, it)))?;
        self.expect(">")?;
        self.expect("(")?;
        let (mut slots, mut is_first) = (Vec::new(), true);
        while !self.eat(")") {
            if !std::mem::take(&mut is_first) {
                self.expect(",")?;
            }
            slots.extend(self.directive_argument()?);
        }
        if !slots.iter().map(|slot| &slot.kind).eq(directive.parameters) {
            let kinds = format!("{:?}", directive.parameters).to_lowercase();
            return Err(Diagnostic::error(span, format!("'{}' takes {kinds}", directive.name)));
        }
        Ok(Element::Custom(directive, slots))
    }

    /// Reads `$a`, `type($a)`, either inside `ref(…)`, or `attr-dict`, which names no part.
    fn directive_argument(&mut self) -> Parsed<Option<Slot>> {
        let span = self.span();
        if self.eat("attr-dict") {
            return self.note_attributes(span).map(|()| None);
        }
        let mut wrapper = |word| match self.loader.reader.eat_keyword(word) {
            true => self.expect("(").map(|()| true),
            false => Ok(false),
        };
        let (is_reference, is_type) = (wrapper("ref")?, wrapper("type")?);
        let slot = self.variable()?;
        for _ in 0..usize::from(is_reference) + usize::from(is_type) {
            self.expect(")")?;
        }
        if !is_reference {
            self.format.typed.push(slot);
            self.format.spelled.extend((!is_type).then_some(slot));
        } else if !(self.format.spelled.contains(&slot) || self.format.typed.contains(&slot)) {
            return Err(Diagnostic::error(span, "`ref` takes what the format has given already"));
        }
        Ok(Some(slot))
    }

    /// Reads the rest of `` oilist(`a` $a | `b` $b) ``.
    fn clauses(&mut self, out: &mut Vec<Element>) -> Parsed<()> {
        let (mut clauses, had_attributes) = (Vec::new(), self.has_attributes);
        self.expect("(")?;
        self.loader.reader.enter()?;
        while clauses.is_empty() || self.eat("|") {
            let (span, first, mut elements) = (self.span(), self.format.spelled.len(), Vec::new());
            while !(self.loader.reader.at("|") || self.loader.reader.at(")")) {
                self.element(&mut elements)?;
            }
            let parts = self.format.spelled[first..].to_vec();
            let is_literal =
                |it: &Element| matches!(it, Element::Keyword(_) | Element::Punctuation(_));
            if !elements.iter().find(|it| !it.is_spacing()).is_some_and(is_literal)
                || parts.is_empty()
                || self.has_attributes != had_attributes
            {
                let message = "a clause is a literal and then variables, and has no `attr-dict`";
                return Err(Diagnostic::error(span, message));
            }
            // A unit property alone is implied by the literal.
            if let [.., Element::Space, Element::Property(slot, _)] = elements[..]
                && parts.len() == 1
                && matches!(self.op.properties[slot.index].kind, PropertyKind::Unit)
            {
                elements.truncate(elements.len() - 2);
                elements.push(Element::Property(slot, Style::Implied));
            }
            clauses.push(Clause { elements, parts });
        }
        self.loader.reader.leave();
        out.push(Element::Clauses(clauses));
        self.expect(")")
    }

    /// Reads the rest of `(elements with an anchor^)?` or `(…) : (…)?`.
    fn optional(&mut self, span: Span, out: &mut Vec<Element>) -> Parsed<()> {
        let had_attributes = self.has_attributes;
        let (then, anchor) = self.alternative()?;
        let mut otherwise = Vec::new();
        if self.eat(":") {
            self.expect("(")?;
            otherwise = self.alternative()?.0;
        }
        self.expect("?")?;
        let fault = |message: &str| Err(Diagnostic::error(span, message));
        let Some(anchor) = anchor else {
            return fault(
                "an optional group needs an anchor: a variable or type with `^` after it",
            );
        };
        if self.has_attributes != had_attributes {
            return fault("`attr-dict` cannot be optional");
        }
        match then.iter().find(|element| !element.is_spacing()) {
            Some(
                Element::Optional { .. }
                | Element::Custom(..)
                | Element::Clauses(_)
                | Element::Properties
                | Element::Property(_, Style::Implied),
            ) => {
                return fault("an optional group begins with a literal, a variable or a type");
            }
            _ => out.push(Element::Optional { then, otherwise, anchor }),
        }
        Ok(())
    }

    /// Reads elements up to a `)`, and finds the anchor among them.
    fn alternative(&mut self) -> Parsed<(Vec<Element>, Option<Vec<Slot>>)> {
        let (mut elements, mut anchor) = (Vec::new(), None);
        self.loader.reader.enter()?;
        while !self.eat(")") {
            self.element(&mut elements)?;
            if self.loader.reader.at("^") {
                anchor = match elements.last() {
                    Some(
                        Element::Group(slot)
                        | Element::Property(slot, _)
                        | Element::Field(slot, _)
                        | Element::ShortType(slot),
                    ) => Some(vec![*slot]),
                    Some(Element::Types(slots) | Element::Custom(_, slots)) => Some(slots.clone()),
                    Some(Element::Operands) => Some(self.op.slots(SlotKind::Operand).collect()),
                    _ => None,
                }
                .filter(|parts| !parts.is_empty());
                self.expect("^")?;
            }
        }
        self.loader.reader.leave();
        Ok((elements, anchor))
    }
}

//! Printing custom syntax, by following the op's format.

use smallvec::SmallVec;

use super::{Elided, Printer};
use crate::ir::affine::Expr;
use crate::ir::dialect::format::{Element, Format, Style};
use crate::ir::dialect::view::OpView;
use crate::ir::dialect::{Slot, SlotKind};
use crate::ir::text::Writer;
use crate::ir::{
    Attribute, AttributeKind, BlockId, Name, OpId, PropertyKind, RegionId, ValueId, fields, shapes,
};

type Entries<'a> = SmallVec<[(&'a Name, &'a Attribute); 4]>;

/// The printer, at one op whose properties are those that its description declares.
pub(in crate::ir::assembly) struct OpPrinter<'p, 'a> {
    printer: &'p mut Printer<'a>,
    pub view: &'p OpView<'a>,
    format: &'a Format,
    /// The attributes that directives have printed without naming them in the format.
    pub elided: Vec<&'static str>,
    /// Whether the arguments of the next region's entry block have been printed.
    pub has_printed_arguments: bool,
    /// Whether the attribute dictionary shows properties that are at their defaults.
    pub shows_defaults: bool,
    /// Whether the properties that the format does not name are printed outside that dictionary.
    pub has_printed_properties: bool,
    has_given_up: bool,
}

impl<'a> Printer<'a> {
    /// Prints an op in its custom syntax, unless it has none or that would lose something.
    pub(super) fn custom_op(&mut self, id: OpId) -> Option<()> {
        let (module, op) = (self.module, &self.module[id]);
        let description = module.dialects().op(&op.name)?;
        let format = description.format.as_deref()?;
        let view = OpView::new(module, id, description)
            .ok()
            .filter(|view| fits_format(view) && has_only_spelled_fields(view, format))?;
        self.survives(&view, format).then(|| self.formatted_op(&view, format))?
    }

    /// Prints an op by its format, or nothing if a directive gives up.
    pub(super) fn formatted_op(&mut self, view: &OpView<'a>, format: &'a Format) -> Option<()> {
        let (op, start) = (view.op, self.out.checkpoint());
        let short = op.name.strip_prefix(self.default_dialect).and_then(|it| it.strip_prefix('.'));
        self.out.push(short.filter(|short| !short.contains('.')).unwrap_or(&op.name));
        let mut printer = OpPrinter {
            printer: self,
            view,
            format,
            elided: Vec::new(),
            has_printed_arguments: false,
            has_printed_properties: format.has_property_dictionary,
            shows_defaults: false,
            has_given_up: false,
        };
        printer.elements(&format.elements);
        if printer.has_given_up {
            self.out.truncate(start);
            return None;
        }
        Some(())
    }
}

fn fits_format(view: &OpView<'_>) -> bool {
    let OpView { module, op, description, .. } = view;
    view.check_properties().is_ok()
        && op.properties.iter().all(|(name, _)| description.is_inherent(name))
        && op.attributes.iter().all(|(name, _)| !description.is_inherent(name))
        && op.operands.iter().all(|&operand| module.contains_value(operand))
}

fn list_in(attribute: &Attribute, field: &str) -> Option<Vec<i64>> {
    shapes::list(&shapes::field(attribute, field)?)
}

/// Whether the properties that a format spells by their fields hold nothing else.
fn has_only_spelled_fields(view: &OpView<'_>, format: &Format) -> bool {
    format.fields.iter().all(|&(slot, _)| {
        let Some(value) = view.property(slot) else { return false };
        let is_spelled = |name: &str| {
            format.fields.iter().any(|it| it.0 == slot && it.1 == name)
                && list_in(value, name).is_some()
        };
        fields::split(value).is_some_and(|(_, fields)| fields.iter().all(|it| is_spelled(&it.0)))
    })
}

impl<'a> OpPrinter<'_, 'a> {
    pub fn out(&mut self) -> &mut Writer {
        &mut self.printer.out
    }

    pub fn push(&mut self, text: &str) {
        self.printer.out.push(text);
    }

    /// Has the op printed in the generic form, where a directive cannot go on or a [trial](super::trial)
    /// would not see the loss. Call it before any region is printed, or nested ops would be printed
    /// twice at each level.
    pub fn give_up(&mut self) {
        self.has_given_up = true;
    }

    /// Prints an affine expression with these values for its dimensions and symbols.
    pub fn affine_expression(
        &mut self,
        expression: &Expr,
        dimensions: &[ValueId],
        symbols: &[ValueId],
    ) {
        let Printer { out, names, .. } = &mut *self.printer;
        out.expression(expression, &|out, is_symbol, number| match is_symbol {
            true => {
                out.push("symbol(");
                names.write_value(out, symbols[number]);
                out.push(")");
            }
            false => names.write_value(out, dimensions[number]),
        });
    }

    /// Prints one op of a region on the current line, without its results.
    pub fn inline_op(&mut self, op: OpId) {
        let outer = std::mem::take(&mut self.printer.default_dialect);
        self.printer.op_without_results(op);
        self.printer.default_dialect = outer;
    }

    /// Runs `print` one level further indented.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.printer.depth += 1;
        print(self);
        self.printer.depth -= 1;
    }

    /// Starts a line at the op's own indentation.
    pub fn newline(&mut self) {
        self.printer.newline();
    }

    /// Prints items with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        for (number, each) in items.into_iter().enumerate() {
            self.push(if number == 0 { "" } else { ", " });
            item(self, each);
        }
    }

    /// Prints `%a, %b`.
    pub fn values(&mut self, values: &[ValueId]) {
        self.printer.values(values);
    }

    /// Prints `^a, ^b`.
    pub fn successors(&mut self, blocks: &[BlockId]) {
        self.printer.successors(blocks);
    }

    /// Prints `%name: type`.
    pub fn typed_value(&mut self, value: ValueId) {
        self.printer.typed_value(value);
    }

    /// Prints the location of a block's argument, if locations are printed.
    pub fn argument_location(&mut self, argument: ValueId, block: BlockId) {
        self.printer.argument_location(argument, block);
    }

    /// Prints a region, without a terminator that the parser would put back.
    pub fn region(&mut self, region: RegionId) {
        let OpView { module, description, op: owner, .. } = *self.view;
        let is_implicit = |&id: &OpId| {
            let op = &module[id];
            description.implicit_terminator.as_ref() == Some(&op.name)
                && op.operands.is_empty()
                && op.results().is_empty()
                && op.attributes.is_empty()
                && op.properties == module.dialects().split_attributes(&op.name, &[]).0
                && (op.regions().is_empty() || owner.results().is_empty())
                && module.children(id).next().is_none()
                // The parser adds none after an opaque op of that name.
                && op.previous().is_none_or(|it| op.name != module[it].name.as_written())
        };
        let last = module.blocks(region).last().and_then(|&block| module.last_op(block));
        self.region_without(region, last.filter(is_implicit));
    }

    /// Prints a region with its terminator.
    pub fn whole_region(&mut self, region: RegionId) {
        self.region_without(region, None);
    }

    fn region_without(&mut self, region: RegionId, terminator: Option<OpId>) {
        let entry_arguments = std::mem::take(&mut self.has_printed_arguments);
        let elided = Elided { entry_arguments, empty_entry: true, terminator };
        let default_dialect = self.view.description.default_dialect.as_deref().unwrap_or("");
        self.printer.region(region, default_dialect, elided);
    }

    /// Prints the operands, regions or successors of a group.
    pub fn group(&mut self, slot: Slot) {
        match slot.kind {
            SlotKind::Region => self.list(self.view.regions(slot), |this, &it| this.region(it)),
            SlotKind::Successor => self.successors(self.view.successors(slot)),
            _ => self.values(self.view.values(slot)),
        }
    }

    /// Prints the types of some groups, as one list.
    pub fn types(&mut self, slots: &[Slot]) {
        self.printer.out.types(slots.iter().flat_map(|&slot| self.view.types(slot)));
    }

    /// Prints ` {…}` with the attributes and properties that the syntax leaves out, if any.
    pub fn attributes(&mut self, keyword: bool) {
        let entries = self.remaining_attributes();
        if !entries.is_empty() {
            self.push(if keyword { " attributes " } else { " " });
            self.out().dictionary(entries);
        }
    }

    /// The entries of the attribute dictionary, in order of name.
    pub fn remaining_attributes(&self) -> Entries<'a> {
        let mut entries = Entries::new();
        if !self.has_printed_properties {
            entries = self.unspelled_properties();
        }
        entries.extend(self.view.op.attributes.iter());
        entries.retain(|entry| !self.elided.contains(&entry.0.as_str()));
        entries.sort_unstable_by_key(|entry| entry.0);
        entries
    }

    /// The properties that the format does not name, in order of name.
    pub fn unspelled_properties(&self) -> Entries<'a> {
        let OpView { op, description, .. } = *self.view;
        let is_shown = |name: &Name| {
            let index = description.properties.iter().position(|it| it.name == *name);
            index.map(|index| Slot { kind: SlotKind::Property, index }).is_some_and(|slot| {
                !self.format.spelled.contains(&slot)
                    && (self.shows_defaults || self.is_present(slot))
            })
        };
        op.properties.iter().filter(|entry| is_shown(entry.0)).collect()
    }

    fn property_dictionary(&mut self) {
        let entries = self.unspelled_properties();
        if !entries.is_empty() {
            self.push(" <");
            self.out().dictionary(entries);
            self.push(">");
        }
    }

    /// Whether a group has a member, or a property differs from its default.
    pub fn is_present(&self, slot: Slot) -> bool {
        let view = self.view;
        match slot.kind {
            SlotKind::Operand | SlotKind::Result => !view.values(slot).is_empty(),
            SlotKind::Successor => !view.successors(slot).is_empty(),
            SlotKind::Region => view.entry(slot).is_some(),
            SlotKind::Property => {
                let default = view.description.properties[slot.index].default.as_ref();
                view.property(slot).is_some_and(|value| Some(value) != default)
            }
        }
    }

    /// Prints a property if the op has it, as `$name` does in a format.
    pub fn property(&mut self, slot: Slot, style: Style) {
        let Some(value) = self.view.property(slot) else { return };
        let kind = &self.view.description.properties[slot.index].kind;
        write_property(self.out(), kind, value, style);
    }

    fn elements(&mut self, elements: &[Element]) {
        for element in elements {
            match element {
                _ if self.has_given_up => return,
                Element::Keyword(text) | Element::Punctuation(text) => self.push(text),
                Element::Space => self.push(" "),
                Element::Newline => self.newline(),
                Element::Group(slot) => self.group(*slot),
                Element::Property(slot, style) => self.property(*slot, *style),
                Element::Operands => self.values(&self.view.op.operands),
                Element::ShortType(slot) => {
                    let types = self.view.types(*slot);
                    self.out().list(types, |out, ty| out.parameters(&ty.clone().into()));
                }
                Element::Properties => self.property_dictionary(),
                Element::Clauses(clauses) => {
                    for clause in clauses {
                        if self.is_any_present(&clause.parts, &clause.elements) {
                            self.elements(&clause.elements);
                        }
                    }
                }
                Element::Field(slot, name) => {
                    let items = self.field(*slot, name);
                    write!(self.out(), "{items:?}");
                }
                Element::SharedType(slots) => self.shared_type(slots),
                Element::Types(slots) => self.types(slots),
                Element::FunctionType(inputs, results) => self.function_type(inputs, results),
                Element::Attributes { keyword } => self.attributes(*keyword),
                Element::Optional { then, otherwise, anchor } => {
                    let is_present = self.is_any_present(anchor, then);
                    self.elements(if is_present { then } else { otherwise });
                }
                Element::Custom(directive, slots) => (directive.print)(self, slots),
            }
        }
    }

    fn field(&self, slot: Slot, name: &str) -> Vec<i64> {
        self.view.property(slot).and_then(|it| list_in(it, name)).unwrap_or_default()
    }

    /// Whether any of these parts is present. Of one that the elements spell by its fields, only those
    /// fields count.
    fn is_any_present(&self, parts: &[Slot], elements: &[Element]) -> bool {
        parts.iter().any(|&part| {
            match self.format.fields.iter().any(|it| it.0 == part) {
            false => self.is_present(part),
            true => elements.iter().any(|element| {
                matches!(element, Element::Field(slot, name) if !self.field(*slot, name).is_empty())
            }),
        }
        })
    }

    fn shared_type(&mut self, written: &[Slot]) {
        let view = self.view;
        let shared = || view.types(written[written.len() - 1]);
        // A function type among the written ones would be read as the op's own.
        let is_function = |slot: &Slot| view.types(*slot).any(|ty| ty.as_signature().is_some());
        let mut others = view.description.value_slots().filter(|slot| !written.contains(slot));
        if others.all(|slot| view.types(slot).eq(shared())) && !written.iter().any(is_function) {
            return self.types(written);
        }
        self.whole_type();
    }

    /// Prints `(operand types) -> result types`.
    pub fn whole_type(&mut self) {
        let OpView { op, .. } = *self.view;
        self.printer
            .out
            .function_type(self.view.types_of(&op.operands), self.view.types_of(op.results()));
    }

    fn function_type(&mut self, inputs: &[Slot], results: &[Slot]) {
        let types = |slot: &Slot| self.view.types(*slot);
        self.printer
            .out
            .function_type(inputs.iter().flat_map(types), results.iter().flat_map(types));
    }
}

fn write_property(out: &mut Writer, kind: &PropertyKind, value: &Attribute, style: Style) {
    match (kind, value.kind()) {
        _ if style == Style::Implied => {}
        _ if style == Style::Qualified => out.attribute(value),
        (PropertyKind::Enum(cases), _) => {
            let names = cases.value(value).and_then(|it| cases.spelling(it)).unwrap_or_default();
            match style == Style::Short && cases.mnemonic().is_some() {
                true => write!(out, "<{names}>"),
                false if style == Style::Quoted => out.string(names.as_bytes()),
                false if style == Style::KeywordOrString || !cases.is_flags() => out.name(&names),
                false => out.push(&names),
            }
        }
        (PropertyKind::Array(kind), AttributeKind::Array(items)) if style == Style::Keyword => {
            out.push("[");
            out.list(items, |out, item| write_property(out, kind, item, style));
            out.push("]");
        }
        (PropertyKind::Dialect(_), _) => out.parameters(value),
        (PropertyKind::Integer(_) | PropertyKind::Natural(_) | PropertyKind::Float(_), _)
        | (PropertyKind::String, _) => out.attribute_without_type(value),
        (PropertyKind::SymbolName, AttributeKind::String(name, _)) => {
            out.symbol(&String::from_utf8_lossy(name));
        }
        (PropertyKind::AffineMap, AttributeKind::AffineMap(map)) => out.bare_affine_map(map),
        (PropertyKind::DenseArray(_), AttributeKind::DenseArray(_, items)) => {
            out.push("[");
            out.list(items, |out, item| write!(out, "{item}"));
            out.push("]");
        }
        _ => out.attribute(value),
    }
}

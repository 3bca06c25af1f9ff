//! Printing custom syntax, by following the op's format.

use smallvec::SmallVec;

use super::{Elided, Printer};
use crate::ir::dialect::format::{Element, Format, Style};
use crate::ir::dialect::view::OpView;
use crate::ir::dialect::{Slot, SlotKind};
use crate::ir::text::Writer;
use crate::ir::{Attribute, AttributeKind, BlockId, OpId, PropertyKind, RegionId, ValueId};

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
}

impl Printer<'_> {
    /// Prints an op in its custom syntax, unless it has none or that would lose something.
    pub(super) fn custom_op(&mut self, id: OpId) -> Option<()> {
        let (module, op) = (self.module, &self.module[id]);
        let description = module.dialects().op(&op.name)?;
        let format = description.format.as_deref()?;
        let view = OpView::new(module, id, description).ok().filter(fits_format)?;
        let short = op.name.strip_prefix(self.default_dialect).and_then(|it| it.strip_prefix('.'));
        self.out.push(short.filter(|short| !short.contains('.')).unwrap_or(&op.name));
        let (view, elided) = (&view, Vec::new());
        OpPrinter {
            printer: self,
            view,
            format,
            elided,
            has_printed_arguments: false,
            shows_defaults: false,
        }
        .elements(&format.elements);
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

impl<'a> OpPrinter<'_, 'a> {
    pub fn out(&mut self) -> &mut Writer {
        &mut self.printer.out
    }

    pub fn push(&mut self, text: &str) {
        self.printer.out.push(text);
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
        let OpView { op, description, .. } = *self.view;
        let unspelled = description.slots(SlotKind::Property).filter(|slot| {
            !self.format.spelled.contains(slot) && (self.shows_defaults || self.is_present(*slot))
        });
        let properties =
            unspelled.filter_map(|it| Some((description.name_of(it), self.view.property(it)?)));
        let mut entries: SmallVec<[_; 4]> = properties.chain(op.attributes.iter()).collect();
        entries.retain(|entry| !self.elided.contains(&entry.0.as_str()));
        if !entries.is_empty() {
            entries.sort_unstable_by_key(|entry| entry.0);
            self.push(if keyword { " attributes " } else { " " });
            self.out().dictionary(entries);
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
                Element::Keyword(text) | Element::Punctuation(text) => self.push(text),
                Element::Space => self.push(" "),
                Element::Newline => self.newline(),
                Element::Group(slot) => self.group(*slot),
                Element::Property(slot, style) => self.property(*slot, *style),
                Element::Types(slots) => self.types(slots),
                Element::FunctionType(inputs, results) => self.function_type(inputs, results),
                Element::Attributes { keyword } => self.attributes(*keyword),
                Element::Optional { then, otherwise, anchor } => {
                    self.elements(if self.is_present(*anchor) { then } else { otherwise });
                }
                Element::Custom(directive, slots) => (directive.print)(self, slots),
            }
        }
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
                false => out.push(&names),
            }
        }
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

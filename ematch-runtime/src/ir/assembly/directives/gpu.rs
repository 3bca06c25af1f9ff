//! The irregular syntax of `gpu`: kernels, launches and asynchronous tokens.

use super::function::{parse_parameter, parse_signature, print_attributes, print_signature, split};
use super::structured::{argument, entry_arguments, untyped};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region, Result};
use crate::ir::dialect::format::Style;
use crate::ir::text::Parsed;
use crate::ir::{Attribute, Type, TypeKind, ValueId};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "AsyncDependencies",
        parameters: &[Result, Operand],
        parse: parse_dependencies,
        print: print_dependencies,
    },
    Directive {
        name: "LaunchDimType",
        parameters: &[Operand, Operand, Operand, Operand, Operand],
        parse: parse_size_type,
        print: print_size_type,
    },
    Directive {
        name: "LaunchFuncOperands",
        parameters: &[Operand, Operand],
        parse: parse_kernel_operands,
        print: print_kernel_operands,
    },
    Directive {
        name: "AllReduceOperation",
        parameters: &[Property],
        parse: parse_reduction,
        print: print_reduction,
    },
    Directive {
        name: "KernelSignature",
        parameters: &[Property, Property, Property, Region, Property, Property],
        parse: parse_kernel,
        print: print_kernel,
    },
    Directive {
        name: "LaunchSizes",
        parameters: &[
            Operand, Operand, Operand, Operand, Operand, Operand, Operand, Operand, Operand, Region,
        ],
        parse: parse_sizes,
        print: print_sizes,
    },
    Directive {
        name: "LaunchAttributions",
        parameters: &[Region],
        parse: parse_launch_attributions,
        print: print_launch_attributions,
    },
    Directive {
        name: "AsyncToken",
        parameters: &[Result],
        parse: |op, slots| {
            op.add_types(slots[0], [token_type()]);
            Ok(())
        },
        print: |_, _| {},
    },
];

/// The discardable attribute that says how many of the extra arguments are in workgroup memory.
const WORKGROUP_COUNT: &str = "workgroup_attributions";
const KERNEL: &str = "gpu.kernel";

fn token_type() -> Type {
    Type::dialect("gpu.async.token")
}

/// An optional `async`, and an optional `[%token, …]`.
fn parse_dependencies(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let token = op.reader().eat_keyword("async").then(token_type);
    op.add_types(slots[0], token);
    if op.reader().at("[") {
        op.list("[", "]", |op| op.operand(slots[1]))?;
    }
    Ok(())
}

fn print_dependencies(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let is_async = op.is_present(slots[0]);
    op.push(if is_async { "async" } else { "" });
    if op.is_present(slots[1]) {
        op.push(if is_async { " [" } else { "[" });
        op.group(slots[1]);
        op.push("]");
    }
}

/// An optional `: i32`, the type of the sizes. The slots are a size of the grid, the first size of
/// the clusters, and all three of them.
fn parse_size_type(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let ty = if op.reader().eat(":") { op.ty()? } else { Type::index() };
    for &slot in [&slots[..1], &slots[2..]].concat().iter() {
        op.add_types(slot, vec![ty.clone(); op.operand_count(slot)]);
    }
    Ok(())
}

fn print_size_type(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.view.types(slots[0]).any(|ty| *ty.kind() != TypeKind::Index) {
        op.push(": ");
        op.types(&slots[..1]);
    }
}

/// An optional `args(%a : f32, …)`.
fn parse_kernel_operands(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if op.reader().eat_keyword("args") {
        let types = op.list("(", ")", |op| {
            op.operand(slots[0])?;
            op.reader().expect(":")?;
            op.ty()
        })?;
        op.add_types(slots[0], types);
    }
    Ok(())
}

fn print_with_type(op: &mut OpPrinter<'_, '_>, value: ValueId) {
    let ty = op.view.module.type_of(value);
    op.values(&[value]);
    op.push(" : ");
    op.out().ty(ty);
}

fn print_kernel_operands(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.is_present(slots[0]) {
        op.push("args(");
        op.list(op.view.values(slots[0]), |op, &value| print_with_type(op, value));
        op.push(")");
    }
}

/// An optional case of an enum, such as `add`.
fn parse_reduction(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    match op.at_property(slots[0], Style::Keyword) {
        true => op.spelled_property(slots[0], Style::Keyword),
        false => Ok(()),
    }
}

fn print_reduction(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    op.push(if op.is_present(slots[0]) { " " } else { "" });
    op.property(slots[0], Style::Keyword);
}

/// An optional `workgroup(%a : type, …)` and `private(…)`, which add to the region's arguments. The
/// slots, if there are any, take their attributes.
fn parse_attributions(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    for (number, keyword) in ["workgroup", "private"].into_iter().enumerate() {
        let mut buffers = Vec::new();
        if op.reader().eat_keyword(keyword) {
            buffers = op.list("(", ")", parse_parameter)?;
        }
        if number == 0 {
            op.set_attribute(WORKGROUP_COUNT.into(), Attribute::from(buffers.len() as i64));
        }
        if let Some(&slot) = slots.get(number) {
            split(op, buffers, slot);
        }
    }
    Ok(())
}

/// Prints the arguments of a region from `first` on as attributions.
fn print_attributions(op: &mut OpPrinter<'_, '_>, region: Slot, first: usize, slots: &[Slot]) {
    let count = op.view.op.attributes.get(WORKGROUP_COUNT).map_or(Some(0), Attribute::as_i64);
    let buffers = entry_arguments(op, region).get(first..);
    let lists =
        buffers.zip(count).and_then(|(all, count)| all.split_at_checked(count.try_into().ok()?));
    let Some((workgroup, private)) = lists else { return op.give_up() };
    for (number, (opening, buffers)) in
        [(" workgroup(", workgroup), (" private(", private)].into_iter().enumerate()
    {
        let attributes = slots.get(number).and_then(|&slot| op.view.property(slot));
        if !buffers.is_empty() {
            op.push(opening);
            op.list(buffers.iter().enumerate(), |op, (position, &buffer)| {
                print_with_type(op, buffer);
                print_attributes(op, attributes, position);
            });
            op.push(")");
        }
    }
    op.elided.push(WORKGROUP_COUNT);
}

/// `@name(arguments) -> results workgroup(…) private(…) kernel`. The slots are those of `Signature`,
/// and then the attributes of the two kinds of attribution.
fn parse_kernel(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let name = Attribute::string(&op.reader().parse_symbol_name()?);
    op.set_attribute("sym_name".into(), name);
    parse_signature(op, slots)?;
    parse_attributions(op, &slots[4..])?;
    if op.reader().eat_keyword("kernel") {
        op.set_attribute(KERNEL.into(), Attribute::unit());
    }
    Ok(())
}

fn print_kernel(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let name = view.op.attribute("sym_name").and_then(Attribute::as_str);
    let signature = view.property(slots[0]).and_then(Attribute::as_signature);
    let Some((name, (inputs, _))) = name.zip(signature) else { return op.give_up() };
    op.out().symbol(name);
    print_signature(op, slots);
    print_attributions(op, slots[3], inputs.len(), &slots[4..]);
    op.elided.push("sym_name");
    if view.op.attributes.get(KERNEL) == Some(&Attribute::unit()) {
        op.push(" kernel");
        op.elided.push(KERNEL);
    }
}

/// For each level of a launch: its keyword, and where its three operands, its three ids and its three
/// sizes begin, the latter two among the region's arguments.
const LEVELS: [(&str, usize, [usize; 2]); 3] =
    [("clusters", 6, [12, 15]), ("blocks", 0, [0, 6]), ("threads", 3, [3, 9])];

/// `blocks(%x, %y, %z) in (%a = %m, %b = %n, %c = %o) threads(…) in (…)`, perhaps after the same for
/// `clusters`. The slots are the sizes of the grid, the blocks and the clusters, and the region.
fn parse_sizes(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let skipped = usize::from(!op.reader().at_keyword("clusters"));
    let mut arguments = Vec::new();
    for &(keyword, first, places) in &LEVELS[skipped..] {
        op.reader().expect_keyword(keyword)?;
        let ids = op.list("(", ")", untyped)?;
        op.reader().expect_keyword("in")?;
        let mut operands = slots[first..first + 3].iter();
        let sizes = op.list("(", ")", |op| {
            let name = untyped(op)?;
            op.reader().expect("=")?;
            let slot = operands.next().ok_or_else(|| op.error("expected three sizes"))?;
            op.operand(*slot).map(|()| name)
        })?;
        if [ids.len(), sizes.len()] != [3, 3] {
            return Err(op.error("expected three ids and three sizes"));
        }
        arguments.extend((places[0]..).zip(ids).chain((places[1]..).zip(sizes)));
    }
    arguments.sort_by_key(|&(place, _)| place);
    op.arguments = arguments.into_iter().map(|(_, name)| argument(name, Type::index())).collect();
    Ok(())
}

/// How many arguments of a launch's region are ids and sizes.
fn size_count(op: &OpPrinter<'_, '_>) -> usize {
    if op.view.named("clusterSizeX").is_empty() { 12 } else { 18 }
}

fn print_sizes(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (arguments, count) = (entry_arguments(op, slots[9]), size_count(op));
    let operands: Vec<_> = slots[..9].iter().flat_map(|&slot| op.view.values(slot)).collect();
    if arguments.len() < count || 2 * operands.len() != count {
        return op.give_up();
    }
    for &(keyword, first, [ids, sizes]) in &LEVELS[usize::from(count == 12)..] {
        write!(op.out(), " {keyword}(");
        op.values(&arguments[ids..ids + 3]);
        op.push(") in (");
        op.list(0..3, |op, axis| {
            op.values(&[arguments[sizes + axis]]);
            op.push(" = ");
            op.values(&[*operands[first + axis]]);
        });
        op.push(")");
    }
    op.has_printed_arguments = true;
}

fn parse_launch_attributions(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    parse_attributions(op, &[])
}

fn print_launch_attributions(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    print_attributions(op, slots[0], size_count(op), &[]);
}

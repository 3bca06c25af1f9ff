//! Syntax that StableHLO writes in C++. No built-in dialect uses it; a description can.

use super::structured::{assignments, declare, entry_arguments, print_assignments};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region, Result};
use crate::ir::dialect::body::{BodyOp, TermBody};
use crate::ir::dialect::format::Style;
use crate::ir::text::Parsed;
use crate::ir::{Attribute, AttributeKind, Name, PropertyKind, Shaped, Type, TypeKind, shapes};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "SliceRanges",
        parameters: &[Property, Property, Property],
        parse: parse_ranges,
        print: print_ranges,
    },
    Directive {
        name: "Reducer",
        parameters: &[Operand, Operand, Property, Result, Region],
        parse: parse_reducer,
        print: print_reducer,
    },
    Directive {
        name: "CondAndDo",
        parameters: &[Operand, Result, Region, Region],
        parse: parse_cond_and_do,
        print: print_cond_and_do,
    },
    Directive {
        name: "ConvolutionAxes",
        parameters: &[Property],
        parse: parse_convolution_axes,
        print: print_convolution_axes,
    },
    Directive {
        name: "ConvolutionWindow",
        parameters: &[Property, Property, Property, Property, Property],
        parse: parse_window,
        print: print_window,
    },
];

/// `[start:limit, start:limit:stride]`, into three dense arrays. A stride defaults to 1.
fn parse_ranges(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let ty = Type::integer(64);
    let ranges = op.reader().parse_list("[", "]", |reader| {
        let (start, ()) = (reader.parse_array_item(&ty)?, reader.expect(":")?);
        let limit = reader.parse_array_item(&ty)?;
        Ok([start, limit, if reader.eat(":") { reader.parse_array_item(&ty)? } else { 1 }])
    })?;
    for (column, &slot) in slots.iter().enumerate() {
        let items = ranges.iter().map(|range| range[column]).collect();
        op.set_property(slot, Attribute::dense_array(ty.clone(), items));
    }
    Ok(())
}

fn print_ranges(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let [starts, limits, strides] = [0, 1, 2].map(|column| op.view.integers(slots[column]));
    if limits.len() != starts.len() || strides.len() != starts.len() {
        return op.give_up();
    }
    op.push("[");
    op.list(0..starts.len(), |op, axis| match strides[axis] {
        1 => write!(op.out(), "{}:{}", starts[axis], limits[axis]),
        stride => write!(op.out(), "{}:{}:{stride}", starts[axis], limits[axis]),
    });
    op.push("]");
}

/// The body that applies one op to two elements of the input, each as a tensor of rank 0.
fn applied(name: Name, input: &Type) -> Option<TermBody> {
    let scalar = Shaped { shape: Some(Vec::new()), ..input.as_shaped()?.clone() };
    let ty = Type::new(TypeKind::Shaped(scalar));
    let mut body = TermBody::new([]);
    body.arguments = vec![ty.clone(); 2];
    body.yielded = body.push(BodyOp { name, operands: vec![0, 1], ty, attributes: Vec::new() });
    Some(body)
}

/// `(%x init: %zero) applies toy.add across dimensions = [1] : (types) -> types`. Without `applies`
/// there may be several inputs, and `reducer(%a: t, %b: t) … { … }` follows with a pair for each.
fn parse_reducer(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut more = true;
    while more {
        op.reader().expect("(")?;
        op.operand(slots[0])?;
        op.reader().expect_keyword("init")?;
        op.reader().expect(":")?;
        op.operand(slots[1])?;
        op.reader().expect(")")?;
        more = op.reader().eat(",");
    }
    let name = match op.reader().eat_keyword("applies") {
        true => Some(op.reader().parse_name("the name of an op")?),
        false => None,
    };
    op.reader().expect_keyword("across")?;
    op.reader().expect_keyword("dimensions")?;
    op.reader().expect("=")?;
    op.spelled_property(slots[2], Style::Short)?;
    op.attributes(false)?;
    op.reader().expect(":")?;
    op.function_type(&slots[..2], &slots[3..4])?;
    if let Some(name) = name {
        let body = if let [input] = op.types(slots[0]) { applied(name, input) } else { None };
        op.add_body(slots[4], body.ok_or_else(|| op.error("applies an op to one tensor only"))?);
        return Ok(());
    }
    op.reader().expect_keyword("reducer")?;
    let mut seconds = Vec::new();
    while op.reader().eat("(") {
        let (first, ()) = (op.argument()?, op.reader().expect(",")?);
        op.arguments.push(first);
        seconds.push(op.argument()?);
        op.reader().expect(")")?;
    }
    op.arguments.append(&mut seconds);
    op.region(slots[4])
}

fn print_reducer(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let (inputs, initial) = (view.values(slots[0]), view.values(slots[1]));
    let (arguments, count) = (entry_arguments(op, slots[4]), inputs.len());
    let (Some(entry), &[region]) = (view.entry(slots[4]), view.regions(slots[4])) else {
        return op.give_up();
    };
    if count == 0 || initial.len() != count || arguments.len() != 2 * count {
        return op.give_up();
    }
    let terminator = view.description.implicit_terminator.as_deref().unwrap_or_default();
    let name = view.module.first_op(entry).map(|first| &view.module[first].name).filter(|&name| {
        let body = applied(name.clone(), view.module.type_of(inputs[0]));
        count == 1
            && !name.is_opaque()
            && name.dialect() == view.op.name.dialect()
            && body.is_some_and(|body| body.is_in(view.module, region, terminator))
    });
    op.list(inputs.iter().zip(initial), |op, (&input, &initial)| {
        op.push("(");
        op.values(&[input]);
        op.push(" init: ");
        op.values(&[initial]);
        op.push(")");
    });
    if let Some(name) = name {
        op.push(" applies ");
        op.out().name(name);
    }
    op.push(" across dimensions = ");
    op.property(slots[2], Style::Short);
    op.attributes(false);
    op.push(" : ");
    op.whole_type();
    if name.is_some() {
        return;
    }
    op.newline();
    op.push(" reducer");
    for (&first, &second) in arguments.iter().zip(&arguments[count..]) {
        op.push("(");
        op.list([first, second], |op, argument| {
            op.typed_value(argument);
            op.argument_location(argument, entry);
        });
        op.push(") ");
    }
    op.push(" ");
    op.has_printed_arguments = true;
    op.whole_region(region);
}

/// `(%a = %x, …) : types attributes {…} cond { … } do { … }`, where both regions see `%a`.
fn parse_cond_and_do(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let names = assignments(op, slots[0])?;
    let types = if op.reader().eat(":") { op.type_list()?.to_vec() } else { Vec::new() };
    op.add_types(slots[0], types.iter().cloned());
    op.add_types(slots[1], types.iter().cloned());
    op.attributes(true)?;
    for (keyword, &region) in ["cond", "do"].into_iter().zip(&slots[2..]) {
        op.reader().expect_keyword(keyword)?;
        declare(op, names.clone(), &types)?;
        op.region(region)?;
    }
    Ok(())
}

fn print_cond_and_do(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let lists =
        [view.values(slots[1]), entry_arguments(op, slots[2]), entry_arguments(op, slots[3])];
    if lists.iter().any(|list| !view.types_of(list).eq(view.types(slots[0]))) {
        return op.give_up();
    }
    // The arguments of sibling regions get the same names, so one list stands for both.
    print_assignments(op, "", slots[0], slots[3]);
    op.push(if op.is_present(slots[0]) { " : " } else { "()" });
    op.types(&slots[..1]);
    op.attributes(true);
    op.newline();
    for (keyword, &region) in ["cond ", " do "].into_iter().zip(&slots[2..]) {
        op.push(keyword);
        op.has_printed_arguments = true;
        op.list(view.regions(region), |op, &it| op.whole_region(it));
    }
}

/// The length of the `[b, 0, f]x[0, i, o]->[b, 0, f]` that a text begins with.
fn axes_length(text: &str) -> Option<usize> {
    let length = text.match_indices(']').nth(2)?.0 + 1;
    let is_allowed = |byte: u8| byte.is_ascii_digit() || b"bfio?x[], ->".contains(&byte);
    (text.starts_with('[') && text[..length].bytes().all(is_allowed)).then_some(length)
}

/// `[b, 0, f]x[0, i, o]->[b, 0, f]`: the parameters of a dialect's attribute, without its `<…>`.
fn parse_convolution_axes(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let (kind, rest) = (&op.description.properties[slots[0].index].kind, op.reader().rest());
    let read = |length| match kind {
        PropertyKind::Dialect(name) => {
            Some((length, format!("#{name}<{}>", &rest[..length]).parse().ok()?))
        }
        _ => None,
    };
    let Some((length, axes)) = axes_length(rest).and_then(read) else {
        return Err(op.reader().expected("axes such as [b, 0, f]x[0, i, o]->[b, 0, f]"));
    };
    op.reader().advance(length);
    op.set_property(slots[0], axes);
    Ok(())
}

fn print_convolution_axes(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let axes = op.view.property(slots[0]).and_then(|axes| {
        let AttributeKind::Dialect(text, None) = axes.kind() else { return None };
        text.split_once('<')?.1.strip_suffix('>').filter(|it| axes_length(it) == Some(it.len()))
    });
    match axes {
        Some(axes) => op.push(axes),
        None => op.give_up(),
    }
}

/// The words of a window, in the order of the directive's properties.
const WINDOW: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

/// The property for an entry of a window, from the array that is written for it.
fn window_property(word: &str, written: &Attribute) -> Option<Attribute> {
    let items = written.as_array()?;
    Some(match word {
        "pad" => {
            let pairs = items.iter().map(|it| shapes::list(it).filter(|pair| pair.len() == 2));
            let sizes = pairs.collect::<Option<Vec<_>>>()?.concat();
            let sizes: Vec<_> = sizes.into_iter().map(Attribute::from).collect();
            Attribute::dense(&sizes, format!("tensor<{}x2xi64>", items.len()).parse().ok()?)?
        }
        "reverse" => {
            let flags: Vec<_> =
                shapes::list(written)?.iter().map(|&it| (it != 0).to_string()).collect();
            let colon = if flags.is_empty() { "" } else { ": " };
            format!("array<i1{colon}{}>", flags.join(", ")).parse().ok()?
        }
        _ => shapes::typed_list(&shapes::list(written)?, &Type::integer(64))?,
    })
}

/// `{stride = [1], pad = [[0, 1]], lhs_dilate = [1], rhs_dilate = [1], reverse = [false]}`, or some
/// of these.
fn parse_window(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    for (word, written) in op.optional_dictionary()?.iter() {
        let place = WINDOW.iter().position(|known| word == *known);
        let Some((place, value)) = place.zip(window_property(word, written)) else {
            return Err(op.error(format_args!("cannot have this '{word}' in its window")));
        };
        op.set_property(slots[place], value);
    }
    Ok(())
}

fn print_window(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let mut entries = Vec::new();
    for (word, &slot) in WINDOW.into_iter().zip(slots) {
        let Some(value) = op.view.property(slot) else { continue };
        let items = shapes::list(value).unwrap_or_default();
        let text = match word {
            "pad" => format!("{:?}", items.chunks(2).collect::<Vec<_>>()),
            "reverse" => format!("{:?}", items.iter().map(|&it| it != 0).collect::<Vec<_>>()),
            _ => format!("{items:?}"),
        };
        if text.parse().ok().and_then(|written| window_property(word, &written)).as_ref()
            != Some(value)
        {
            return op.give_up();
        }
        entries.push(format!("{word} = {text}"));
    }
    write!(op.out(), "{{{}}}", entries.join(", "));
}

//! The syntax of `affine`: maps that are applied to values, and the headers of its loops.

use super::structured::{argument, carried_values, entry_arguments, print_carried_values, untyped};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::affine::Expr;
use crate::ir::assembly::parse::{Argument, ValueUse};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region, Result};
use crate::ir::dialect::format::Style;
use crate::ir::text::{AffineValues, Parsed};
use crate::ir::{
    AffineMap, Attribute, AttributeKind, Container, Dimension, Enum, PropertyKind, Shaped, Type,
    TypeKind, ValueId,
};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "AffineApplication",
        parameters: &[Property, Operand],
        parse: parse_application,
        print: print_application,
    },
    Directive {
        name: "AffineSubscripts",
        parameters: &[Property, Operand],
        parse: parse_subscripts,
        print: print_subscripts,
    },
    Directive {
        name: "AffineFor",
        parameters: &[Property, Operand, Property, Operand, Property, Operand, Result, Region],
        parse: parse_for,
        print: print_for,
    },
    Directive {
        name: "AffineParallel",
        parameters: &[Property, Property, Property, Property, Property, Operand, Region],
        parse: parse_parallel,
        print: print_parallel,
    },
    Directive {
        name: "AffineReductions",
        parameters: &[Property],
        parse: parse_reductions,
        print: print_reductions,
    },
];

/// The numbers of dimensions and symbols of a map or a set.
fn variable_counts(attribute: &Attribute) -> Option<(usize, usize)> {
    match attribute.kind() {
        AttributeKind::AffineMap(map) => Some((map.dimensions, map.symbols)),
        AttributeKind::IntegerSet(set) => Some((set.dimensions, set.symbols)),
        _ => None,
    }
}

fn map_of<'a>(op: &OpPrinter<'_, 'a>, slot: Slot) -> Option<&'a AffineMap> {
    match op.view.property(slot)?.kind() {
        AttributeKind::AffineMap(map) => Some(map),
        _ => None,
    }
}

fn set_map(op: &mut OpParser<'_, '_>, slot: Slot, map: AffineMap) {
    let map = op.reader().attribute(AttributeKind::AffineMap(map));
    op.set_property(slot, map);
}

/// Gives the operands of a group that have no type yet the type `index`.
fn add_index_types(op: &mut OpParser<'_, '_>, slot: Slot) {
    let count = op.operand_count(slot).saturating_sub(op.types(slot).len());
    let index = op.reader().ty(TypeKind::Index);
    op.add_types(slot, std::iter::repeat_n(index, count));
}

/// `#map(%i, %j)[%n]`, or the same with a set.
fn parse_application(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let map = op.attribute(None)?;
    let wanted = variable_counts(&map).ok_or_else(|| op.error("expected an affine map or set"))?;
    op.set_property(slots[0], map);
    let dimensions = op.list("(", ")", |op| op.operand(slots[1]))?.len();
    let symbols =
        if op.reader().at("[") { op.list("[", "]", |op| op.operand(slots[1]))?.len() } else { 0 };
    if (dimensions, symbols) != wanted {
        let (dimensions, symbols) = wanted;
        return Err(op.error(format_args!("takes {dimensions} dimensions and {symbols} symbols")));
    }
    add_index_types(op, slots[1]);
    Ok(())
}

fn print_application(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let values = op.view.values(slots[1]);
    let counts = op.view.property(slots[0]).and_then(variable_counts);
    let Some((dimensions, symbols)) = counts.filter(|it| it.0 + it.1 == values.len()) else {
        return op.give_up();
    };
    op.property(slots[0], Style::Qualified);
    op.push("(");
    op.values(&values[..dimensions]);
    op.push(")");
    if symbols > 0 {
        op.push("[");
        op.values(&values[dimensions..]);
        op.push("]");
    }
}

/// The map with these results, whose dimensions and then symbols are appended to a group.
fn apply_to<'a>(
    op: &mut OpParser<'_, 'a>,
    slot: Slot,
    values: AffineValues<'a>,
    results: Vec<Expr>,
) -> AffineMap {
    let (dimensions, symbols) = (values.dimensions.len(), values.symbols.len());
    for ((name, index), span) in values.dimensions.into_iter().chain(values.symbols) {
        op.add_operand(slot, ValueUse { name, index, span });
    }
    add_index_types(op, slot);
    AffineMap { dimensions, symbols, results }
}

/// A map, and the values of its dimensions and symbols.
struct AppliedMap<'a> {
    map: &'a AffineMap,
    dimensions: &'a [ValueId],
    symbols: &'a [ValueId],
}

impl<'a> AppliedMap<'a> {
    /// Takes the map's operands from the front of `values`.
    fn take(map: &'a AffineMap, values: &mut &'a [ValueId]) -> Option<Self> {
        let (dimensions, symbols) =
            (values.split_off(..map.dimensions)?, values.split_off(..map.symbols)?);
        Some(Self { map, dimensions, symbols })
    }

    /// Whether a value is both a dimension and a symbol. One list cannot spell that.
    fn is_ambiguous(&self) -> bool {
        self.symbols.iter().any(|symbol| self.dimensions.contains(symbol))
    }

    fn print(&self, op: &mut OpPrinter<'_, '_>, results: &[Expr]) {
        op.list(results, |op, result| op.affine_expression(result, self.dimensions, self.symbols));
    }
}

/// `[%i + 1, symbol(%n)]`.
fn parse_subscripts(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut values = AffineValues::default();
    let results = op.list("[", "]", |op| op.reader().parse_affine_of_values(&mut values))?;
    let map = apply_to(op, slots[1], values, results);
    set_map(op, slots[0], map);
    Ok(())
}

fn print_subscripts(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let mut values = op.view.values(slots[1]);
    let applied = map_of(op, slots[0]).and_then(|map| AppliedMap::take(map, &mut values));
    let Some(applied) = applied.filter(|it| values.is_empty() && !it.is_ambiguous()) else {
        return op.give_up();
    };
    op.push("[");
    applied.print(op, &applied.map.results);
    op.push("]");
}

/// `4`, `%n`, or an applied map, after `max` or `min` if that has several results.
fn parse_bound(op: &mut OpParser<'_, '_>, slots: &[Slot], keyword: &str) -> Parsed<()> {
    let has_keyword = op.reader().eat_keyword(keyword);
    let (symbols, result) = if op.reader().at("%") {
        op.operand(slots[1])?;
        (1, Expr::Symbol(0))
    } else if op.reader().at_number() {
        (0, Expr::Constant(op.reader().parse_integer()?))
    } else {
        parse_application(op, slots)?;
        return match op.property(slots[0]).map(Attribute::kind) {
            Some(AttributeKind::AffineMap(map)) if map.results.len() > 1 && !has_keyword => {
                Err(op.error(format_args!("needs '{keyword}' before a bound with several results")))
            }
            _ => Ok(()),
        };
    };
    add_index_types(op, slots[1]);
    set_map(op, slots[0], AffineMap { dimensions: 0, symbols, results: vec![result] });
    Ok(())
}

fn print_bound(op: &mut OpPrinter<'_, '_>, slots: &[Slot], keyword: &str) {
    let Some(map) = map_of(op, slots[0]) else { return op.give_up() };
    match (map.dimensions, map.symbols, &map.results[..], op.view.values(slots[1])) {
        (0, 0, [Expr::Constant(value)], []) => write!(op.out(), "{value}"),
        (0, 1, [Expr::Symbol(_)], value @ [_]) => op.values(value),
        (.., results, _) => {
            op.push(if results.len() == 1 { "" } else { keyword });
            print_application(op, slots);
        }
    }
}

/// `%i = LOW to HIGH step 2 iter_args(…) -> (…)`. The slots are the map and the operands of each
/// bound, the step, the initial values, the results and the body.
fn parse_for(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let variable = untyped(op)?;
    // MLIR prints a location here, though it does not read one.
    let location = op.reader().parse_optional_location()?;
    op.reader().expect("=")?;
    parse_bound(op, slots, "max")?;
    op.reader().expect_keyword("to")?;
    parse_bound(op, &slots[2..], "min")?;
    let step =
        if op.reader().eat_keyword("step") { op.reader().parse_integer::<i64>()? } else { 1 };
    if step < 0 {
        return Err(op.error("expected step to be representable as a positive signed integer"));
    }
    let index = op.reader().ty(TypeKind::Index);
    op.set_property(slots[4], Attribute::integer(step, index.clone()));
    carried_values(op, "iter_args", slots[5], slots[6])?;
    op.arguments.insert(0, Argument { location, ..argument(variable, index) });
    Ok(())
}

fn print_for(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (arguments, view) = (entry_arguments(op, slots[7]), op.view);
    let step = view.property(slots[4]).and_then(Attribute::as_i64).filter(|&step| step >= 0);
    let index = Type::index();
    let types = std::iter::once(&index).chain(view.types(slots[6]));
    let Some(step) = step.filter(|_| view.types_of(arguments).eq(types)) else {
        return op.give_up();
    };
    op.values(&arguments[..1]);
    op.push(" = ");
    print_bound(op, slots, "max ");
    op.push(" to ");
    print_bound(op, &slots[2..], "min ");
    if step != 1 {
        write!(op.out(), " step {step}");
    }
    print_carried_values(op, " iter_args", &slots[5..]);
}

/// `(0, max(%a, %b))`. It sets a map with all the expressions, and how many each bound has.
fn parse_bounds(op: &mut OpParser<'_, '_>, slots: [Slot; 3], keyword: &str) -> Parsed<usize> {
    let mut values = AffineValues::default();
    let bounds = op.list("(", ")", |op| {
        values.begin_list();
        match op.reader().eat_keyword(keyword) {
            true => op.list("(", ")", |op| op.reader().parse_affine_of_values(&mut values)),
            false => Ok(vec![op.reader().parse_affine_of_values(&mut values)?]),
        }
    })?;
    let element = Type::integer(32);
    let sizes: Vec<_> =
        bounds.iter().map(|it| Attribute::integer(it.len() as i64, element.clone())).collect();
    let (container, shape) =
        (Container::Tensor { encoding: None }, Some(vec![Dimension::Fixed(sizes.len() as u64)]));
    let groups =
        Attribute::dense(&sizes, Type::new(TypeKind::Shaped(Shaped { container, shape, element })));
    op.set_property(slots[1], groups.ok_or_else(|| op.error("has too many bounds"))?);
    let map = apply_to(op, slots[2], values, bounds.concat());
    set_map(op, slots[0], map);
    Ok(sizes.len())
}

/// The results of a map, divided into `count` bounds by a property.
fn bounds<'a>(
    op: &OpPrinter<'_, 'a>,
    applied: &AppliedMap<'a>,
    sizes: Slot,
    count: usize,
) -> Option<Vec<&'a [Expr]>> {
    let mut rest = &applied.map.results[..];
    let sizes = op.view.property(sizes)?.elements()?.take(count + 1);
    let take = |size: Attribute| rest.split_off(..usize::try_from(size.as_i64()?).ok()?);
    let bounds: Vec<_> = sizes.map(take).collect::<Option<_>>()?;
    (rest.is_empty() && bounds.len() == count && !applied.is_ambiguous()).then_some(bounds)
}

/// `(%i, %j) = (LOW, …) to (HIGH, …) step (1, 2)`. The slots are the map and the groups of each
/// bound, the steps, the operands and the body.
fn parse_parallel(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let index = op.reader().ty(TypeKind::Index);
    op.arguments = op.list("(", ")", |op| Ok(argument(untyped(op)?, index.clone())))?;
    op.reader().expect("=")?;
    let lower = parse_bounds(op, [slots[0], slots[1], slots[5]], "max")?;
    op.reader().expect_keyword("to")?;
    let upper = parse_bounds(op, [slots[2], slots[3], slots[5]], "min")?;
    let mut steps = vec![1; op.arguments.len()];
    if op.reader().eat_keyword("step") {
        steps = op.list("(", ")", |op| op.reader().parse_integer::<i64>())?;
    }
    if [lower, upper, steps.len()] != [op.arguments.len(); 3] {
        return Err(op.error("needs two bounds and a step for each variable"));
    }
    op.set_property(slots[4], Attribute::array(steps.into_iter().map(Attribute::from)));
    Ok(())
}

fn print_parallel(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (variables, mut values) = (entry_arguments(op, slots[6]), op.view.values(slots[5]));
    let mut side = |map, sizes| {
        let applied = AppliedMap::take(map_of(op, map)?, &mut values)?;
        Some((bounds(op, &applied, sizes, variables.len())?, applied))
    };
    let (lower, upper) = (side(slots[0], slots[1]), side(slots[2], slots[3]));
    let steps = op.view.property(slots[4]).and_then(Attribute::as_array);
    let steps = steps.and_then(|all| all.iter().map(Attribute::as_i64).collect::<Option<Vec<_>>>());
    let steps = steps.filter(|steps| steps.len() == variables.len() && values.is_empty());
    let (Some(lower), Some(upper), Some(steps)) = (lower, upper, steps) else {
        return op.give_up();
    };
    op.push("(");
    op.values(variables);
    for (opening, keyword, (bounds, applied)) in
        [(") = (", "max(", lower), (") to (", "min(", upper)]
    {
        op.push(opening);
        op.list(bounds, |op, bound| {
            op.push(if bound.len() == 1 { "" } else { keyword });
            applied.print(op, bound);
            op.push(if bound.len() == 1 { "" } else { ")" });
        });
    }
    if steps.iter().any(|&step| step != 1) {
        op.push(") step (");
        op.out().list(steps, |out, step| write!(out, "{step}"));
    }
    op.push(")");
    op.has_printed_arguments = true;
}

/// The enum whose cases an array property holds.
fn item_cases(kind: &PropertyKind) -> Option<&Enum> {
    let PropertyKind::Array(item) = kind else { return None };
    let PropertyKind::Enum(cases) = &**item else { return None };
    Some(cases)
}

/// An optional `reduce ("addf", "maxs")`, for an array of an enum's cases.
fn parse_reductions(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let cases = item_cases(&op.description.properties[slots[0].index].kind);
    let mut kinds = Vec::new();
    if op.reader().eat_keyword("reduce") {
        kinds = op.list("(", ")", |op| {
            let name = op.reader().parse_string()?;
            let kind = cases.and_then(|cases| cases.attribute(&name));
            kind.ok_or_else(|| op.error(format_args!("invalid reduction value: \"{name}\"")))
        })?;
    }
    op.set_property(slots[0], Attribute::array(kinds));
    Ok(())
}

fn print_reductions(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let kinds = op.view.property(slots[0]).and_then(Attribute::as_array).unwrap_or_default();
    let Some(cases) = item_cases(&op.view.description.properties[slots[0].index].kind) else {
        return op.give_up();
    };
    if !kinds.is_empty() {
        op.push(" reduce (");
        let names = kinds.iter().filter_map(|kind| cases.spelling(cases.value(kind)?));
        op.out().list(names, |out, name| out.string(name.as_bytes()));
        op.push(")");
    }
}

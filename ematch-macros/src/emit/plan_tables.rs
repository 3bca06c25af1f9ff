//! The tables of a plan as static data.
//!
//! They are written as text, and split into tokens once. In a macro that is not optimised, that
//! takes a tenth of the time of building each row from tokens.

use ematch_runtime::egraph::JoinKey;
use ematch_runtime::pattern::plan::{
    PlannedRule, Preparation, Shape, Site, Slot, Sort, Source, Tables, Template,
};
use proc_macro2::TokenStream;

use super::constants::lexed;

/// An expression of type `Tables`. Strings, and rows without lists, are written as they debug.
pub(super) fn tables(tables: &Tables) -> TokenStream {
    let Tables { slots, shapes, templates, preparations, sites, keys, rules, created } = tables;
    let preparations = list(preparations, preparation);
    let (slots, shapes, templates) =
        (list(slots, slot), list(shapes, shape), list(templates, template));
    let (sites, keys, rules) = (list(sites, site), list(keys, key), list(rules, rule));
    let created = option(created.as_ref().map(|all| list(all, |it| format!("Borrowed({it:?})"))));
    lexed(&format!(
        "Tables {{ slots: {slots}, shapes: {shapes}, templates: {templates}, sites: {sites}, \
         preparations: {preparations}, keys: {keys}, rules: {rules}, created: {created} }}"
    ))
}

fn list<T>(rows: &[T], row: impl Fn(&T) -> String) -> String {
    format!("Borrowed(&[{}])", rows.iter().map(row).collect::<Vec<_>>().join(","))
}

fn option(value: Option<String>) -> String {
    value.map_or_else(|| "None".into(), |value| format!("Some({value})"))
}

fn source(source: &Source) -> String {
    format!("Source::{source:?}")
}

fn sorts(sorts: &[Sort]) -> String {
    list(sorts, |sort| format!("Sort::{sort:?}"))
}

fn slot(slot: &Slot) -> String {
    match slot {
        Slot::ResultType(index) => format!("Slot::ResultType({index})"),
        Slot::Attribute(name) => format!("Slot::Attribute(Borrowed({name:?}))"),
        Slot::AttributeType(name) => format!("Slot::AttributeType(Borrowed({name:?}))"),
    }
}

fn shape(Shape { name, operands, results, slots }: &Shape) -> String {
    let slots = list(slots, |(slot, it)| format!("({slot}, Filling::{it:?})"));
    format!(
        "Shape {{ name: Borrowed({name:?}), operands: {operands}, results: {results}, \
         slots: {slots} }}"
    )
}

fn template(Template { name, operands, attributes, result, short_key }: &Template) -> String {
    let attributes = list(attributes, |(name, it)| format!("(Borrowed({name:?}), {})", source(it)));
    let (operands, result) = (list(operands, source), option(result.as_ref().map(source)));
    format!(
        "Template {{ name: Borrowed({name:?}), operands: {operands}, attributes: {attributes}, \
         result: {result}, short_key: {short_key} }}"
    )
}

fn preparation(Preparation { heads, same_types, short_key, record }: &Preparation) -> String {
    let heads = list(heads, |(template, key)| format!("({template}, Borrowed(&{key:?}))"));
    let same_types = list(same_types, |[a, b]| format!("[{}, {}]", source(a), source(b)));
    format!(
        "Preparation {{ heads: {heads}, same_types: {same_types}, short_key: {short_key}, \
         record: {record:?} }}"
    )
}

fn site(Site { name, is_constraint, arguments, results, span: _ }: &Site) -> String {
    let (arguments, results) = (sorts(arguments), sorts(results));
    format!(
        "Site {{ name: Borrowed({name:?}), is_constraint: {is_constraint}, \
         arguments: {arguments}, results: {results}, span: Span::UNKNOWN }}"
    )
}

fn key(JoinKey { kind, path, operands, child }: &JoinKey) -> String {
    let path = list(path, |step| format!("{step:?}"));
    let operands = list(operands, |sides| format!("Borrowed(&{sides:?})"));
    format!("JoinKey {{ kind: {kind:?}, path: {path}, operands: {operands}, child: {child:?} }}")
}

fn rule(PlannedRule { rule, round, root, nodes, inputs }: &PlannedRule) -> String {
    let nodes = list(nodes, |node| format!("{node:?}"));
    let inputs = option(inputs.as_deref().map(sorts));
    format!(
        "PlannedRule {{ rule: {rule:?}, round: {round}, root: {root:?}, nodes: {nodes}, \
         inputs: {inputs} }}"
    )
}

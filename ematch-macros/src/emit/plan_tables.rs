//! The tables of a plan as static data.

use ematch_runtime::egraph::JoinKey;
use ematch_runtime::pattern::plan::{PlannedRule, Shape, Site, Slot, Tables, Template};
use proc_macro2::TokenStream;
use quote::quote;

use super::constants::debugged;

/// An expression of type `Tables`. Rows without lists or strings are written as they debug.
pub(super) fn tables(tables: &Tables) -> TokenStream {
    let Tables { slots, shapes, templates, sites, keys, rules, created } = tables;
    let (slots, shapes, templates) =
        (list(slots, slot), list(shapes, shape), list(templates, template));
    let (sites, keys, rules) = (list(sites, site), list(keys, key), list(rules, rule));
    let created = option(created.as_ref().map(|names| list(names, |name| quote!(Borrowed(#name)))));
    quote! {
        Tables {
            slots: #slots, shapes: #shapes, templates: #templates, sites: #sites, keys: #keys,
            rules: #rules, created: #created,
        }
    }
}

fn list<T>(rows: &[T], row: impl Fn(&T) -> TokenStream) -> TokenStream {
    let rows = rows.iter().map(row);
    quote!(Borrowed(&[#(#rows),*]))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn variant(of: &str, value: impl std::fmt::Debug) -> TokenStream {
    debugged(format_args!("{of}::{value:?}"))
}

fn slot(slot: &Slot) -> TokenStream {
    match slot {
        Slot::ResultType(index) => quote!(Slot::ResultType(#index)),
        Slot::Attribute(name) => quote!(Slot::Attribute(Borrowed(#name))),
        Slot::AttributeType(name) => quote!(Slot::AttributeType(Borrowed(#name))),
    }
}

fn shape(Shape { name, operands, results, slots }: &Shape) -> TokenStream {
    let slots = list(slots, |(slot, it)| debugged(format_args!("({slot}, Filling::{it:?})")));
    quote!(Shape { name: Borrowed(#name), operands: #operands, results: #results, slots: #slots })
}

fn template(Template { name, operands, attributes, result, short_key }: &Template) -> TokenStream {
    let attributes = list(attributes, |(name, source)| {
        let source = variant("Source", source);
        quote!((Borrowed(#name), #source))
    });
    let operands = list(operands, |it| variant("Source", it));
    let result =
        result.map(|it| variant("Source", it)).map_or(quote!(None), |it| quote!(Some(#it)));
    quote! {
        Template {
            name: Borrowed(#name), operands: #operands, attributes: #attributes, result: #result,
            short_key: #short_key,
        }
    }
}

fn site(Site { name, is_constraint, arguments, results, span: _ }: &Site) -> TokenStream {
    let [arguments, results] = [arguments, results].map(|it| list(it, |it| variant("Sort", it)));
    quote! {
        Site {
            name: Borrowed(#name), is_constraint: #is_constraint, arguments: #arguments,
            results: #results, span: Span::UNKNOWN,
        }
    }
}

fn key(JoinKey { kind, path, side }: &JoinKey) -> TokenStream {
    let (kind, path, side) = (debugged(kind), list(path, |it| debugged(it)), debugged(side));
    quote!(JoinKey { kind: #kind, path: #path, side: #side })
}

fn rule(PlannedRule { rule, round, root, nodes, inputs }: &PlannedRule) -> TokenStream {
    let (rule, root, nodes) = (debugged(rule), debugged(root), list(nodes, |it| debugged(it)));
    let inputs = option(inputs.as_ref().map(|sorts| list(sorts, |it| variant("Sort", it))));
    quote!(PlannedRule { rule: #rule, round: #round, root: #root, nodes: #nodes, inputs: #inputs })
}

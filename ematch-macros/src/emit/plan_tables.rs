//! The tables of a plan as constant data.

use ematch_runtime::egraph::{JoinKey, Kind, Side};
use ematch_runtime::pattern::plan::{
    Edge, Filling, PlannedRule, Shape, Site, Slot, Sort, Source, Tables, Template, TemplateResult,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::plan::number;

pub(super) fn tables(tables: &Tables) -> TokenStream {
    let constants = tables.constants.iter().map(|(of, constant)| {
        let (of, text) = (sort(*of), constant.to_string());
        quote!((#of, #text))
    });
    let slots = tables.slots.iter().map(slot);
    let shapes = tables.shapes.iter().map(shape);
    let templates = tables.templates.iter().map(template);
    let sites = tables.sites.iter().map(site);
    let keys = tables.keys.iter().map(key);
    let rules = tables.rules.iter().map(rule);
    let edges = tables.edges.iter().map(edge);
    quote! {
        static TABLES: StaticTables = StaticTables {
            constants: &[#(#constants),*],
            slots: &[#(#slots),*],
            shapes: &[#(#shapes),*],
            templates: &[#(#templates),*],
            sites: &[#(#sites),*],
            keys: &[#(#keys),*],
            rules: &[#(#rules),*],
            edges: &[#(#edges),*],
        };
    }
}

fn sort(sort: Sort) -> TokenStream {
    match sort {
        Sort::Value => quote!(Sort::Value),
        Sort::Type => quote!(Sort::Type),
        Sort::Attribute => quote!(Sort::Attribute),
    }
}

fn side(side: Side) -> TokenStream {
    if side == Side::Left { quote!(Left) } else { quote!(Right) }
}

fn kind(Kind(kind): Kind) -> TokenStream {
    let kind = number(kind.into());
    quote!(Kind(#kind))
}

fn source(source: Source) -> TokenStream {
    let (variant, index) = match source {
        Source::Constant(index) => (quote!(Constant), number(index)),
        Source::Key(index) => (quote!(Key), number(index)),
    };
    quote!(Source::#variant(#index))
}

fn slot(slot: &Slot) -> TokenStream {
    match slot {
        Slot::ResultType => quote!((None, true)),
        Slot::Attribute(name) | Slot::AttributeType(name) => {
            let (name, its_type) = (name.as_str(), matches!(slot, Slot::AttributeType(_)));
            quote!((Some(#name), #its_type))
        }
    }
}

fn shape(shape: &Shape) -> TokenStream {
    let slots = shape.slots.iter().map(|&(slot, filling)| {
        let filling = match filling {
            Filling::Nothing => quote!(Nothing),
            Filling::Anything => quote!(Anything),
            Filling::Constant(constant) => {
                let constant = number(constant);
                quote!(Constant(#constant))
            }
        };
        let slot = number(slot);
        quote!((#slot, Filling::#filling))
    });
    let (name, operands) = (shape.name.as_str(), number(shape.operands));
    quote!((#name, #operands, &[#(#slots),*]))
}

fn template(template: &Template) -> TokenStream {
    let attributes = template.attributes.iter().map(|(name, value)| {
        let (name, value) = (name.as_str(), source(*value));
        quote!((#name, #value))
    });
    let result = match &template.result {
        TemplateResult::Given(given) => {
            let given = source(*given);
            quote!(Ok(#given))
        }
        TemplateResult::Inferred(operands) => {
            let operands = operands.iter().copied().map(source);
            quote!(Err(&[#(#operands),*]))
        }
    };
    let (name, operands) = (template.name.as_str(), number(template.operands));
    quote!((#name, #operands, &[#(#attributes),*], #result))
}

fn site(site: &Site) -> TokenStream {
    let (name, is_constraint) = (site.name.as_str(), site.is_constraint);
    let [arguments, results] =
        [&site.arguments, &site.results].map(|it| it.iter().copied().map(sort));
    quote!((#name, #is_constraint, &[#(#arguments),*], &[#(#results),*]))
}

fn key(key: &JoinKey) -> TokenStream {
    let (sides, kinds) =
        (key.path.iter().map(|it| side(it.0)), key.path.iter().map(|it| kind(it.1)));
    let (first, last) =
        (kind(key.kind), key.side.map(side).map_or(quote!(None), |it| quote!(Some(#it))));
    quote!((#first, &[#((#sides, #kinds)),*], #last))
}

fn rule(rule: &PlannedRule) -> TokenStream {
    let nodes = rule.nodes.iter().map(|&(id, parent, under)| {
        let (id, parent, under) = (number(id), number(parent), side(under));
        quote!((#id, #parent, #under))
    });
    let (index, root) = (number(rule.rule.index()), kind(rule.root));
    quote!((#index, #root, &[#(#nodes),*]))
}

fn edge(edge: &Edge) -> TokenStream {
    let (child, under, parent) = (kind(edge.child), side(edge.side), kind(edge.parent));
    let height = number(edge.height);
    quote!(Edge { child: #child, side: #under, parent: #parent, height: #height })
}

//! A plan's tables as constant data, which is what generated code holds.

use super::{
    Edge, Filling, PlannedRule, Shape, Site, Slot, Sort, Source, Tables, Template, TemplateResult,
};
use crate::egraph::{JoinKey, Kind, Side};
use crate::ir::Span;
use crate::pattern::RewriterId;

type Text = &'static str;
type List<T> = &'static [T];
/// A result type is given, or else inferred.
type StaticTemplate = (Text, usize, List<(Text, Source)>, Result<Source, List<Source>>);
type StaticKey = (Kind, List<(Side, Kind)>, Option<Side>);
type StaticRule = (u32, Kind, List<(usize, usize, Side)>);
type StaticShape = (Text, usize, List<(usize, Filling)>);

/// Each row lists the fields of the like row of [`Tables`]. A slot is the name of an attribute if
/// it has one, and whether it holds a type.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct StaticTables {
    pub constants: List<(Sort, Text)>,
    pub slots: List<(Option<Text>, bool)>,
    pub shapes: List<StaticShape>,
    pub templates: List<StaticTemplate>,
    pub sites: List<(Text, bool, List<Sort>, List<Sort>)>,
    pub keys: List<StaticKey>,
    pub rules: List<StaticRule>,
    pub edges: List<Edge>,
}

fn each<T: Copy, U>(rows: &[T], convert: impl Fn(T) -> U) -> Vec<U> {
    rows.iter().copied().map(convert).collect()
}

impl From<&StaticTables> for Tables {
    fn from(tables: &StaticTables) -> Self {
        Self {
            constants: each(tables.constants, |(sort, text)| {
                (sort, text.parse().expect("a printed attribute parses"))
            }),
            slots: each(tables.slots, |slot| match slot {
                (None, _) => Slot::ResultType,
                (Some(name), true) => Slot::AttributeType(name.into()),
                (Some(name), false) => Slot::Attribute(name.into()),
            }),
            shapes: each(tables.shapes, |(name, operands, slots)| Shape {
                name: name.into(),
                operands,
                slots: slots.into(),
            }),
            templates: each(tables.templates, |(name, operands, attributes, result)| Template {
                name: name.into(),
                operands,
                attributes: each(attributes, |(name, source)| (name.into(), source)),
                result: result
                    .map_or_else(|it| TemplateResult::Inferred(it.into()), TemplateResult::Given),
            }),
            sites: each(tables.sites, |(name, is_constraint, arguments, results)| Site {
                name: name.into(),
                is_constraint,
                arguments: arguments.into(),
                results: results.into(),
                span: Span::UNKNOWN,
            }),
            keys: each(tables.keys, |(kind, path, side)| JoinKey { kind, path: path.into(), side }),
            rules: each(tables.rules, |(rule, root, nodes)| PlannedRule {
                rule: RewriterId(rule),
                root,
                nodes: nodes.into(),
            }),
            edges: tables.edges.into(),
        }
    }
}

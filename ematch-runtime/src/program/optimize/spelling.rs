//! One rule for every dialect's spelling of the same arithmetic.
//!
//! An op that stands for an op of `arith` or `math` is imported with that op as a *twin* in its class,
//! so that rules and analyses apply to it. Each such node that is left in the end is spelled in the
//! dialect of the op that it came from.

use smallvec::SmallVec;

use super::input::Input;
use crate::arith::is_index;
use crate::egraph::{Graph, HeadId, TypeId};
use crate::engine::{Head, Heads, OpHead};
use crate::hash::HashMap;
use crate::ir::{Attribute, Dictionary, Module, Name, Type};
use crate::program::Imported;

/// A head, and the type of its first operand. Together they fix the types of the other operands.
type Typed = (HeadId, Option<Type>);

#[derive(Default)]
pub(super) struct Spellings {
    twins: HashMap<Typed, Option<HeadId>>,
    spelled: HashMap<(Typed, Name), Option<HeadId>>,
}

impl Spellings {
    /// The head of the arithmetic that an op of another dialect stands for, on these operands.
    pub fn twin(
        &mut self,
        heads: &mut Heads,
        head: HeadId,
        mut operands: impl Iterator<Item = Type> + Clone,
    ) -> Option<HeadId> {
        let all = operands.clone();
        *self.twins.entry((head, operands.next())).or_insert_with(|| {
            let op = heads.op(head)?;
            let arithmetic = heads.dialects().op(&op.name)?.arithmetic()?;
            let mut properties = arithmetic.to_arith(&op.properties)?;
            if let Some(value) = properties.get("value").filter(|_| op.operands == 0) {
                properties.insert("value", with_result_type(value, op));
            }
            let twin = renamed(heads, op, arithmetic.name(), properties, all)?;
            Some(heads.intern(twin))
        })
    }

    /// The head of the op of a dialect that stands for some arithmetic, on these operands.
    fn spelled(
        &mut self,
        heads: &mut Heads,
        head: HeadId,
        dialect: &Name,
        mut operands: impl Iterator<Item = Type> + Clone,
    ) -> Option<HeadId> {
        let all = operands.clone();
        *self.spelled.entry(((head, operands.next()), dialect.clone())).or_insert_with(|| {
            let op = heads.op(head)?;
            let spelled = heads.dialects().ops_of(dialect).iter().find_map(|description| {
                let arithmetic = description.arithmetic().filter(|it| *it.name() == op.name)?;
                renamed(
                    heads,
                    op,
                    &description.name,
                    arithmetic.from_arith(&op.properties)?,
                    all.clone(),
                )
            })?;
            Some(heads.intern(spelled))
        })
    }
}

/// The value of a constant op. Lowering to `llvm` leaves an `index` there whatever the result is.
pub(super) fn with_result_type(value: &Attribute, op: &OpHead) -> Attribute {
    match (value.as_i64(), value.ty(), &op.results[..]) {
        (Some(number), Some(ty), [result]) if is_index(ty) && result.integer_width().is_some() => {
            Attribute::integer(number, result.clone())
        }
        _ => value.clone(),
    }
}

/// An op under another name, if that is valid on these operands.
fn renamed(
    heads: &Heads,
    op: &OpHead,
    name: &Name,
    properties: Dictionary,
    operands: impl Iterator<Item = Type>,
) -> Option<Head> {
    heads
        .dialects()
        .check_op(name, &operands.collect::<Vec<_>>(), &op.results, &properties)
        .ok()?;
    Some(Head::Op(OpHead {
        name: name.clone(),
        properties,
        attributes: Dictionary::default(),
        ..op.clone()
    }))
}

/// How a node of a saturated graph is to be emitted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Spelling {
    AsItIs,
    Respelled(HeadId),
    /// The input has the op that it would be.
    Duplicate,
    /// No dialect of the unit has such an op.
    Impossible,
}

impl Spellings {
    /// The spelling of each node, by its id. It is empty if all stay as they are.
    pub fn spell(
        &mut self,
        (module, unit, input): (&Module, &Imported, &Input),
        graph: &Graph,
        heads: &mut Heads,
    ) -> Vec<Spelling> {
        if !input.has_twins {
            return Vec::new();
        }
        let mut spellings = vec![Spelling::AsItIs; graph.node_bound()];
        let (mut types, mut is_original) =
            (vec![TypeId::default(); graph.class_bound()], vec![false; graph.node_bound()]);
        graph
            .nodes()
            .for_each(|(id, node)| types[graph.class_of(id).index()] = heads.type_of(node.head));
        input
            .originals
            .iter()
            .for_each(|it| is_original[graph.find_imported(it.head, it.children).index()] = true);
        for (id, node) in graph.nodes().filter(|(id, _)| !is_original[id.index()]) {
            let Some(op) = heads.op(node.head).filter(|op| is_arithmetic(op.name.dialect())) else {
                continue;
            };
            let operands: SmallVec<[Type; 3]> = graph
                .operands(node.children, op.operands)
                .map(|it| heads.ty(types[it.index()]).clone())
                .collect();
            let root = &module[unit.outline.sites[graph.origin(id) as usize].op].name;
            let mut dialects =
                input.dialects.get(root.dialect()).into_iter().chain(&input.dialects);
            let spelling = dialects.find_map(|dialect| {
                if is_arithmetic(dialect) {
                    return Some(Spelling::AsItIs);
                }
                let head = self.spelled(heads, node.head, dialect, operands.iter().cloned())?;
                let exists = graph
                    .lookup(head, node.children)
                    .is_some_and(|it| graph.class_of(it) == graph.class_of(id));
                Some(if exists { Spelling::Duplicate } else { Spelling::Respelled(head) })
            });
            spellings[id.index()] = spelling.unwrap_or(Spelling::Impossible);
        }
        spellings
    }
}

/// Whether the rules are written in a dialect.
pub(super) fn is_arithmetic(dialect: &str) -> bool {
    matches!(dialect, "arith" | "math")
}

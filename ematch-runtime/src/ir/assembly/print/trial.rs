//! Whether custom syntax can express an op, found by printing the op and reading it back.
//!
//! Custom syntax relies on what MLIR's verifiers guarantee, such as that a list has an operand for
//! each dynamic entry. Ours are less strict, so an op that came in the generic form, or that a rule
//! made, may have a part that its syntax drops. The trial leaves out the ops in regions.

use std::mem::{replace, take};

use smallvec::SmallVec;

use super::{Elided, Printer};
use crate::hash::HashMap;
use crate::ir::assembly::PrintOptions;
use crate::ir::assembly::parse::{LoneOp, lone_op};
use crate::ir::dialect::format::Format;
use crate::ir::dialect::view::OpView;
use crate::ir::text::Writer;
use crate::ir::{BlockId, Dictionary, Module, Name, Op, RegionId, Type};

/// The properties for which MLIR's custom syntax has one spelling of "absent" and "empty".
const BLURRED: [&str; 5] =
    ["arg_attrs", "res_attrs", "nontemporal", "op_bundle_tags", "unnamed_addr"];

/// The verdict on an op with more operands is not remembered.
const REMEMBERED_OPERANDS: usize = 16;

const TRIAL_OPTIONS: PrintOptions = PrintOptions {
    generic: false,
    debug_info: false,
    local_scope: true,
    no_implicit_module: false,
    is_generated: false,
};

/// All that the trial of an op without regions depends on.
#[derive(PartialEq, Eq, Hash)]
struct Outline {
    spelling: (Name, Dictionary, Dictionary),
    /// Those of the operands, and then those of the results.
    types: SmallVec<[Type; 4]>,
    /// For each operand, the first that is the same value.
    repeats: SmallVec<[u8; REMEMBERED_OPERANDS]>,
    successors: usize,
}

/// What a printer knows about trials.
#[derive(Default)]
pub(super) struct Trials {
    /// Whether it is printing one.
    pub(super) is_running: bool,
    verdicts: HashMap<Outline, bool>,
}

impl Outline {
    fn of(module: &Module, op: &Op) -> Option<Self> {
        let first = |value| op.operands.iter().take_while(|&it| it != value).count() as u8;
        let values = op.operands.iter().chain(op.results());
        (op.regions().is_empty() && op.operands.len() <= REMEMBERED_OPERANDS).then(|| Self {
            spelling: (op.name.clone(), op.properties.clone(), op.attributes.clone()),
            types: values.map(|&it| module.type_of(it).clone()).collect(),
            repeats: op.operands.iter().map(first).collect(),
            successors: op.successors().len(),
        })
    }
}

impl<'a> Printer<'a> {
    /// Whether an op that is printed in this format is read back as it is.
    pub(super) fn survives(&mut self, view: &OpView<'a>, format: &'a Format) -> bool {
        if view.op.is_as_written || self.options.is_generated || format.spells_everything() {
            return true;
        }
        let outline = Outline::of(self.module, view.op);
        if let Some(&verdict) = outline.as_ref().and_then(|it| self.trials.verdicts.get(it)) {
            return verdict;
        }
        // A directive may give up for a reason that the outline does not hold.
        let Some(printed) = self.print_trial(view, format) else { return false };
        let (text, aliases) = printed.with_aliases_for_placeholders();
        let read = lone_op(&text, &aliases, self.module);
        let verdict = read.is_some_and(|read| self.is_same(view, &read));
        self.trials.verdicts.extend(outline.map(|outline| (outline, verdict)));
        verdict
    }

    fn print_trial(&mut self, view: &OpView<'a>, format: &'a Format) -> Option<Writer> {
        let out = replace(&mut self.out, Writer::for_placeholders());
        let options = replace(&mut self.options, &TRIAL_OPTIONS);
        let outer = (take(&mut self.default_dialect), replace(&mut self.trials.is_running, true));
        let outcome = self.formatted_op(view, format);
        (self.options, (self.default_dialect, self.trials.is_running)) = (options, outer);
        let printed = replace(&mut self.out, out);
        outcome.map(|()| printed)
    }

    /// Prints a region as a trial has it: the label of its entry block, and one op for all others.
    pub(super) fn region_outline(&mut self, region: RegionId, elided: Elided) {
        self.out.push("{");
        if let Some(&entry) = self.module.blocks(region).first() {
            self.entry_label(entry, elided);
            if self.module.ops(entry).any(|op| Some(op) != elided.terminator) {
                self.out.push("\n\"ematch_trial.ops\"() : () -> ()");
            }
        }
        self.out.push("\n}");
    }

    fn is_same(&self, view: &OpView<'a>, read: &LoneOp<'_>) -> bool {
        let OpView { module, op, description, .. } = *view;
        let copy = &read.module[read.op];
        let has_same_property = |(name, _): (&Name, _)| {
            let default = description.property(name).and_then(|it| it.default.as_ref());
            let [own, copied] = [op, copy].map(|it| it.properties.get(name).or(default));
            own == copied || BLURRED.contains(&name.as_str())
        };
        let name = |write: &dyn Fn(&mut Writer)| Writer::with_placeholders(write).0;
        let operands = op.operands.iter().map(|&value| {
            let name = name(&|out| self.names.write_value(out, value));
            (if name.contains('#') { name } else { name + "#0" }, module.type_of(value).clone())
        });
        let block_name = |&block: &BlockId| name(&|out| self.names.write_block(out, block));
        op.name == copy.name
            && op.attributes == copy.attributes
            && op.properties.iter().chain(copy.properties.iter()).all(has_same_property)
            && operands.eq(read.operands())
            && op.successors().iter().map(block_name).eq(read.successors())
            && view
                .types_of(op.results())
                .eq(copy.results().iter().map(|&it| read.module.type_of(it)))
            && entry_types(module, op).eq(entry_types(&read.module, copy))
    }
}

/// For each region of an op, the types of its arguments, unless it has no block.
fn entry_types<'m>(module: &'m Module, op: &'m Op) -> impl Iterator<Item = Option<Vec<&'m Type>>> {
    let types = |&entry| module.arguments(entry).iter().map(|&it| module.type_of(it)).collect();
    op.regions().iter().map(move |&region| module.blocks(region).first().map(types))
}

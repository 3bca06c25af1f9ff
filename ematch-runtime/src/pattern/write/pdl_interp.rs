//! `pdl_interp.func`.

use crate::ir::{self, Attribute, Container, Dimension, Module, OpId, Shaped, Type, TypeKind};
use crate::pattern::pdl_interp::{BlockId, Function, Match, Terminator};
use crate::pattern::{Question, Switch, Symbols};

use super::instruction::{Dialect, case_value};
use super::op::{Draft, Writer, names};

/// Writes a function. Its typed `ematch` instructions and tests become `ematch` ops.
pub fn function(module: &mut Module, function: &Function, symbols: &Symbols) -> OpId {
    let mut writer = Writer::new(module, &function.vars);
    let blocks = create_blocks(&mut writer, function);
    for (block, &target) in function.blocks.iter().zip(&blocks) {
        for instruction in &block.instructions {
            let draft = Dialect::PdlInterp.instruction(&instruction.node);
            writer.append(target, draft, instruction.span);
        }
        let end = &block.terminator.node;
        let mut draft = terminator(end, symbols);
        draft.new.successors = end.successors().iter().map(|next| blocks[next.index()]).collect();
        if let Terminator::ForEach { body, .. } = end {
            draft = draft.with_region(writer.module.region_of(blocks[body.index()]));
        }
        writer.append(target, draft, block.terminator.span);
    }
    let inputs = function.arguments.iter().map(|&var| writer.type_of(var)).collect();
    let draft = Draft::new("pdl_interp.func", &[], &[])
        .with("function_type", Type::new(TypeKind::Function(inputs, Vec::new())).into())
        .with_region(writer.module.region_of(blocks[0]));
    writer.finish(draft, Some(&function.name), function.span)
}

/// An empty block for each of a function's, in the region of the function or of its loop.
fn create_blocks(writer: &mut Writer<'_>, function: &Function) -> Vec<ir::BlockId> {
    let mut entries = vec![None; function.blocks.len()];
    let mut loop_regions = vec![None; function.blocks.len()];
    let (outermost, entry) = writer.region(&function.arguments);
    entries[BlockId::ENTRY.index()] = Some(entry);
    for (index, block) in function.blocks.iter().enumerate() {
        if let Terminator::ForEach { element, body, .. } = block.terminator.node {
            let (region, entry) = writer.region(&[element]);
            (loop_regions[index], entries[body.index()]) = (Some(region), Some(entry));
        }
    }
    let blocks = function.blocks.iter().zip(entries).map(|(block, entry)| {
        let region = block.enclosing_loop.and_then(|owner| loop_regions[owner.index()]);
        entry.unwrap_or_else(|| writer.module.append_block(region.unwrap_or(outermost)))
    });
    blocks.collect()
}

/// Without its successors and its region.
fn terminator(terminator: &Terminator, symbols: &Symbols) -> Draft {
    match terminator {
        Terminator::Branch(_) => Draft::new("pdl_interp.branch", &[], &[]),
        Terminator::Test { test, .. } => Dialect::PdlInterp.test(test),
        Terminator::Switch(cases, _) => switch(cases),
        Terminator::ForEach { range, .. } => Draft::new("pdl_interp.foreach", &[*range], &[]),
        Terminator::Continue => Draft::new("pdl_interp.continue", &[], &[]),
        Terminator::RecordMatch(record, _) => record_match(record, symbols),
        Terminator::Finalize => Draft::new("pdl_interp.finalize", &[], &[]),
    }
}

fn record_match(record: &Match, symbols: &Symbols) -> Draft {
    let Match { success, locations, root_name, generated_ops } = record;
    Draft::segmented("pdl_interp.record_match", &[&success.inputs, locations], &[])
        .with_success(success, symbols)
        .with_optional("rootKind", root_name.as_deref().map(Attribute::string))
        .with_optional("generatedOps", (!generated_ops.is_empty()).then(|| names(generated_ops)))
}

fn switch(switch: &Switch<BlockId>) -> Draft {
    let values: Vec<_> = switch.cases.iter().map(|(case, _)| case_value(case)).collect();
    let (name, values) = match switch.question {
        Question::Name => ("pdl_interp.switch_operation_name", Attribute::array(values)),
        Question::Type => ("pdl_interp.switch_type", Attribute::array(values)),
        Question::Types => ("pdl_interp.switch_types", Attribute::array(values)),
        Question::Attribute => ("pdl_interp.switch_attribute", Attribute::array(values)),
        Question::OperandCount => ("pdl_interp.switch_operand_count", vector(&values)),
        Question::ResultCount => ("pdl_interp.switch_result_count", vector(&values)),
    };
    Draft::new(name, &[switch.subject], &[]).with("caseValues", values)
}

fn vector(counts: &[Attribute]) -> Attribute {
    let shape = Some(vec![Dimension::Fixed(counts.len() as u64)]);
    let shaped = Shaped { container: Container::Vector, shape, element: Type::integer(32) };
    let vector = Attribute::dense(counts, Type::new(TypeKind::Shaped(shaped)));
    vector.expect("the type is made to fit the elements")
}

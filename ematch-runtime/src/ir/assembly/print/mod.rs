//! Printing a module as `mlir-opt` does: regions, blocks and the generic form.

mod custom;
mod names;
mod trial;

pub(super) use custom::OpPrinter;
use names::Names;
use trial::Trials;

use super::PrintOptions;
use crate::ir::text::Writer;
use crate::ir::{Attribute, BlockId, Definition, Module, OpId, RegionId, Span, ValueId};

/// What is left out of a region, because the op's own syntax implies it.
#[derive(Clone, Copy, Default)]
struct Elided {
    entry_arguments: bool,
    /// The label of an entry block with no arguments and no ops.
    empty_entry: bool,
    terminator: Option<OpId>,
}

struct Printer<'a> {
    module: &'a Module,
    options: &'a PrintOptions,
    out: Writer,
    names: Names,
    depth: usize,
    /// The dialect whose prefix is left out here.
    default_dialect: &'a str,
    trials: Trials,
}

pub(super) fn module(module: &Module, options: &PrintOptions) -> String {
    let mut printer = Printer {
        module,
        options,
        out: Writer::for_file(!options.local_scope, module.alias_names.clone()),
        names: Names::new(module, options.generic),
        depth: 0,
        default_dialect: "builtin",
        trials: Trials::default(),
    };
    let only = options.no_implicit_module.then(|| module.top_level_op().ok()).flatten();
    printer.op(only.unwrap_or(module.root()));
    printer.out.push("\n");
    printer.out.finish(&module.resources)
}

impl<'a> Printer<'a> {
    fn newline(&mut self) {
        self.out.push("\n");
        for _ in 0..self.depth {
            self.out.push("  ");
        }
    }

    fn op(&mut self, id: OpId) {
        let op = &self.module[id];
        if !op.results().is_empty() {
            self.names.write_results(&mut self.out, op.results());
            self.out.push(" = ");
        }
        self.op_without_results(id);
    }

    fn op_without_results(&mut self, id: OpId) {
        let op = &self.module[id];
        let location =
            self.options.debug_info.then(|| self.location(op.location.as_ref(), op.span));
        if let Some(location) = &location {
            self.out.visit_op_location(location);
        }
        if self.options.generic || self.custom_op(id).is_none() {
            self.generic_op(id);
        }
        if let Some(location) = location {
            self.out.push(" ");
            self.out.op_location(&location);
        }
    }

    fn generic_op(&mut self, id: OpId) {
        let (module, op) = (self.module, &self.module[id]);
        let arranged = module.property_places.arrange(op, module.dialects());
        let [properties, attributes] =
            arranged.as_ref().map_or([&op.properties, &op.attributes], <[_; 2]>::each_ref);
        self.out.string(op.name.as_written().as_bytes());
        self.out.push("(");
        self.values(&op.operands);
        self.out.push(")");
        if !op.successors().is_empty() {
            self.out.push("[");
            self.successors(op.successors());
            self.out.push("]");
        }
        // MLIR numbers the aliases of regions and types before those of attributes.
        let mut has_aliases = false;
        if !properties.is_empty() {
            self.out.push(" <");
            has_aliases |= self.out.unvisited(|out| out.dictionary(properties.iter()));
            self.out.push(">");
        }
        for (number, &region) in op.regions().iter().enumerate() {
            self.out.push(if number == 0 { " (" } else { ", " });
            self.region(region, "", Elided::default());
        }
        self.out.push(if op.regions().is_empty() { "" } else { ")" });
        if !attributes.is_empty() {
            self.out.push(" ");
            has_aliases |= self.out.unvisited(|out| out.dictionary(attributes.iter()));
        }
        self.out.push(" : ");
        let live = op.operands.iter().filter(|&&value| module.contains_value(value));
        let type_of = |value: &ValueId| module.type_of(*value);
        self.out.function_type(live.map(type_of), op.results().iter().map(type_of));
        if has_aliases {
            let mut entries: Vec<_> = properties.iter().chain(attributes.iter()).collect();
            entries.sort_by_key(|entry| entry.0);
            self.out.visit(|out| out.dictionary(entries));
        }
    }

    fn values(&mut self, values: &[ValueId]) {
        self.out.list(values, |out, &value| self.names.write_value(out, value));
    }

    fn successors(&mut self, blocks: &[BlockId]) {
        self.out.list(blocks, |out, &block| self.names.write_block(out, block));
    }

    fn region(&mut self, region: RegionId, default_dialect: &'a str, elided: Elided) {
        if self.trials.is_running {
            return self.region_outline(region, elided);
        }
        let module = self.module;
        let outer = std::mem::replace(&mut self.default_dialect, default_dialect);
        let edges = self.edges(region);
        let mut later = &edges[..];
        self.out.push("{");
        for (number, &block) in module.blocks(region).iter().enumerate() {
            let count = later.iter().take_while(|edge| edge.0 <= Some(number as u32)).count();
            let predecessors;
            (predecessors, later) = later.split_at(count);
            if number > 0 {
                self.label(block);
                self.predecessors(predecessors);
            } else {
                self.entry_label(block, elided);
            }
            self.depth += 1;
            for op in module.ops(block).filter(|&op| Some(op) != elided.terminator) {
                self.newline();
                self.op(op);
            }
            self.depth -= 1;
        }
        self.newline();
        self.out.push("}");
        self.default_dialect = outer;
    }

    fn entry_label(&mut self, block: BlockId, elided: Elided) {
        if (!elided.entry_arguments && !self.module.arguments(block).is_empty())
            || (!elided.empty_entry && self.module.first_op(block).is_none())
        {
            self.label(block);
        }
    }

    fn label(&mut self, block: BlockId) {
        self.newline();
        self.names.write_block(&mut self.out, block);
        let arguments = self.module.arguments(block);
        for (number, &argument) in arguments.iter().enumerate() {
            self.out.push(if number == 0 { "(" } else { ", " });
            self.typed_value(argument);
            self.argument_location(argument, block);
        }
        self.out.push(if arguments.is_empty() { ":" } else { "):" });
    }

    fn predecessors(&mut self, edges: &[(Option<u32>, BlockId)]) {
        match edges.len() {
            0 => self.out.push("  // no predecessors"),
            1 => self.out.push("  // pred: "),
            count => write!(self.out, "  // {count} preds: "),
        }
        self.out.list(edges, |out, edge| self.names.write_block(out, edge.1));
    }

    fn typed_value(&mut self, value: ValueId) {
        self.names.write_value(&mut self.out, value);
        self.out.push(": ");
        self.out.ty(self.module.type_of(value));
    }

    fn argument_location(&mut self, argument: ValueId, block: BlockId) {
        if self.options.debug_info {
            let (Definition::Argument(_, number) | Definition::Result(_, number)) =
                self.module.definition(argument);
            let span = self.module.argument_spans(block).get(number as usize).copied();
            let span = span.unwrap_or(Span::UNKNOWN);
            let location = self.location(self.module.argument_location(argument), span);
            self.out.push(" ");
            self.out.argument_location(&location);
        }
    }

    /// The location that was written, or else the place in the source.
    fn location(&self, written: Option<&Attribute>, span: Span) -> Attribute {
        let source = self.module.source();
        written.cloned().unwrap_or_else(|| match source.line_and_column(span) {
            Some((line, column)) => {
                Attribute::file_location(source.name(), line as u32, column as u32)
            }
            None => Attribute::unknown_location(),
        })
    }

    /// The number of each branch's destination, and the block that it leaves, sorted by both.
    fn edges(&self, region: RegionId) -> Vec<(Option<u32>, BlockId)> {
        let (module, mut edges) = (self.module, Vec::new());
        for &block in module.blocks(region) {
            let successors = module.last_op(block).map_or(&[][..], |op| module[op].successors());
            edges.extend(successors.iter().map(|&to| (self.names.block_number(to), block)));
        }
        edges.sort_by_key(|edge| edge.0);
        edges
    }
}

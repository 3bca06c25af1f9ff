//! The names and numbers that values and blocks are printed with. They are `mlir-opt`'s.
//!
//! A region's own values are named before any nested region's, which then carry on from there, so
//! sibling regions reuse names. In the generic form no name is reused.

use slotmap::SecondaryMap;

use crate::hash::IndexSet;
use crate::ir::dialect::view::OpView;
use crate::ir::dialect::{ResultNames, SlotKind};
use crate::ir::text::Writer;
use crate::ir::{BlockId, Module, OpId, RegionId, ValueId};

#[derive(Clone, Copy)]
enum ValueLabel {
    /// `%7`.
    Number(u32),
    /// `%arg7`.
    Argument(u32),
    /// A word, by its place in [`Names::words`].
    Word(u32),
}

#[derive(Clone, Copy)]
struct ValueName {
    label: ValueLabel,
    /// The value's place among the results that share the label, and how many do.
    index: u32,
    count: u32,
}

#[derive(Default)]
pub(super) struct Names {
    values: SecondaryMap<ValueId, ValueName>,
    words: IndexSet<String>,
    blocks: SecondaryMap<BlockId, u32>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

struct Numbering<'a> {
    module: &'a Module,
    generic: bool,
    names: Names,
    next: Counters,
    /// The named labels that are in use in this region and the enclosing ones.
    taken: IndexSet<usize>,
}

impl Names {
    pub fn new(module: &Module, generic: bool) -> Self {
        let (names, next, taken) = Default::default();
        let mut numbering = Numbering { module, generic, names, next, taken };
        let roots = module[module.root()].regions().iter();
        let mut pending: Vec<_> = roots.map(|&region| (region, next, 0)).collect();
        while let Some((region, next, visible)) = pending.pop() {
            if !generic {
                numbering.next = next;
            }
            while numbering.taken.len() > visible {
                numbering.taken.pop();
            }
            let nested = numbering.region(region);
            let (next, visible) = (numbering.next, numbering.taken.len());
            pending.extend(nested.into_iter().map(|region| (region, next, visible)));
        }
        numbering.names
    }

    fn write_label(&self, out: &mut Writer, label: ValueLabel) {
        match label {
            ValueLabel::Number(number) | ValueLabel::Argument(number) => {
                out.push(if matches!(label, ValueLabel::Number(_)) { "%" } else { "%arg" });
                out.number(number.into());
            }
            ValueLabel::Word(word) => {
                out.push("%");
                out.push(&self.words[word as usize]);
            }
        }
    }

    /// Writes `%name` or `%name#1`.
    pub fn write_value(&self, out: &mut Writer, value: ValueId) {
        let Some(name) = self.values.get(value) else { return out.push("<<UNKNOWN SSA VALUE>>") };
        self.write_label(out, name.label);
        if name.count > 1 {
            out.push("#");
            out.number(name.index.into());
        }
    }

    /// Writes `%a, %b:2`.
    pub fn write_results(&self, out: &mut Writer, results: &[ValueId]) {
        let names = results.iter().filter_map(|&result| self.values.get(result));
        out.list(names.filter(|name| name.index == 0), |out, name| {
            self.write_label(out, name.label);
            if name.count > 1 {
                out.push(":");
                out.number(name.count.into());
            }
        });
    }

    /// A block's place in its region.
    pub fn block_number(&self, block: BlockId) -> Option<u32> {
        self.blocks.get(block).copied()
    }

    pub fn write_block(&self, out: &mut Writer, block: BlockId) {
        let Some(number) = self.block_number(block) else { return out.push("^INVALIDBLOCK") };
        out.push("^bb");
        out.number(number.into());
    }
}

fn take_next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

impl Numbering<'_> {
    /// Names what a region itself defines, and returns the regions of its ops.
    fn region(&mut self, region: RegionId) -> Vec<RegionId> {
        let (module, mut nested) = (self.module, Vec::new());
        let mut words = self.argument_words(region).into_iter().flatten();
        for (number, &block) in module.blocks(region).iter().enumerate() {
            self.names.blocks.insert(block, number as u32);
            for &argument in module.arguments(block) {
                let label = match (number, words.next()) {
                    (0, Some(word)) => self.word(word),
                    (0, None) => ValueLabel::Argument(take_next(&mut self.next.argument)),
                    _ => self.number(),
                };
                self.assign(&[argument], label);
            }
            for op in module.ops(block) {
                let results = module[op].results();
                if !results.is_empty() && (self.generic || self.suggested_names(op).is_none()) {
                    let label = self.number();
                    self.assign(results, label);
                }
                nested.extend(module[op].regions());
            }
        }
        nested
    }

    /// The names that the description of a region's op gives to its arguments, if it does.
    fn argument_words(&self, region: RegionId) -> Option<Vec<String>> {
        let owner = self.module.owner(region).filter(|_| !self.generic)?;
        let description = self.module.dialects().op(&self.module[owner].name)?;
        description.argument_names.first()?;
        let view = OpView::new(self.module, owner, description).ok()?;
        let groups = description.slots(SlotKind::Operand).zip(&*description.argument_names);
        Some(
            groups
                .flat_map(|(slot, name)| vec![name.to_string(); view.values(slot).len()])
                .collect(),
        )
    }

    /// Gives an op's results the names that its description suggests, if it does.
    fn suggested_names(&mut self, id: OpId) -> Option<()> {
        let op = &self.module[id];
        let description = self.module.dialects().op(&op.name)?;
        let words: Vec<&str> = match &description.result_names {
            ResultNames::Computed(namer) => {
                let label = self.word((namer.suggest)(self.module, op)?);
                self.assign(op.results(), label);
                return Some(());
            }
            ResultNames::Fixed(words) => words.iter().map(|word| word.as_str()).collect(),
            ResultNames::Default if description.results.len() > 1 => {
                description.results.iter().map(|group| group.name.as_str()).collect()
            }
            ResultNames::Default | ResultNames::Numbers => return None,
        };
        let view = OpView::new(self.module, id, description).ok()?;
        for slot in description.slots(SlotKind::Result).filter(|&it| !view.values(it).is_empty()) {
            let label = match words.get(slot.index) {
                Some(&word) => self.word(word.into()),
                None => self.number(),
            };
            self.assign(view.values(slot), label);
        }
        Some(())
    }

    fn number(&mut self) -> ValueLabel {
        ValueLabel::Number(take_next(&mut self.next.value))
    }

    /// The label `word`, or `word_N` if that is taken.
    fn word(&mut self, word: String) -> ValueLabel {
        let like_argument = word.strip_prefix("arg").is_some_and(|it| it.parse::<u32>().is_ok());
        let stem = self.names.words.insert_full(word).0;
        let mut place = stem;
        while (like_argument && place == stem) || !self.taken.insert(place) {
            let suffix = take_next(&mut self.next.conflict);
            place = self.names.words.insert_full(format!("{}_{suffix}", self.names.words[stem])).0;
        }
        ValueLabel::Word(place as u32)
    }

    fn assign(&mut self, values: &[ValueId], label: ValueLabel) {
        for (index, &value) in (0..).zip(values) {
            self.names.values.insert(value, ValueName { label, index, count: values.len() as u32 });
        }
    }
}

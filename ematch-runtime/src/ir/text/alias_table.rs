//! Printing aliases: `#map`, `#set`, `#loc`, `#distinct`, `!tuple`, and those that the input had
//! for the long types and attributes of dialects.
//!
//! MLIR numbers aliases by depth, and then in the order in which it visits them, so no name is
//! known before the whole file is printed. Each use therefore leaves a hole in the text, which
//! [`Writer::finish`] fills.

use std::mem::{replace, take};

use super::{Resources, Writer};
use crate::hash::{IndexMap, IndexSet};
use crate::ir::dialect_text::PLACEHOLDER;
use crate::ir::limits::{MAX_INLINE_SIZE, MAX_LOCAL_SIZE};
use crate::ir::{Attribute, AttributeKind, DialectText, TypeKind};

/// How a [`Writer`] treats what could have an alias.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It leaves a hole and defines an alias.
    Aliases,
    /// It leaves a hole, which gets an alias only if another use defines one.
    Unvisited,
    /// It prints it in place, unless it is a type or attribute of a dialect that is too long.
    Local,
    /// It prints it in place, and `distinct` attributes keep their numbers.
    Verbatim,
    /// As `Verbatim`, but a shared [`DialectText`] becomes a placeholder.
    Placeholders,
}

#[derive(Clone)]
pub(super) enum Hole {
    Attribute(Attribute),
    /// A location inside `loc(…)`.
    Location(Attribute),
    /// The number of a `distinct` attribute.
    Distinct(u64),
}

/// Text, and the holes in it.
type Fragment = (String, Vec<(usize, Hole)>);

#[derive(Default)]
pub(super) struct AliasTable {
    /// In the order visited.
    defined: IndexMap<Attribute, PrintedAlias>,
    prefixes: IndexSet<String>,
}

struct PrintedAlias {
    /// The number of its prefix in the table.
    prefix: usize,
    /// What follows the prefix, unless it is 0. It is known once all aliases are.
    number: u64,
    definition: Fragment,
    /// One more than the depth of the deepest alias in the definition.
    depth: usize,
    /// Whether it is defined before the ops. Only the locations of ops can wait until after them.
    early: bool,
}

/// The prefix of an alias for which the input gave no usable name.
pub(super) fn unnamed_prefix(text: &DialectText) -> &'static str {
    if text.is_type() { "!type" } else { "#attr" }
}

/// The prefix of the alias that MLIR gives a built-in attribute, if it gives one.
fn built_in_prefix(attribute: &Attribute) -> Option<&'static str> {
    match attribute.kind() {
        AttributeKind::AffineMap(_) => Some("#map"),
        AttributeKind::IntegerSet(_) => Some("#set"),
        AttributeKind::Location(_) => Some("#loc"),
        AttributeKind::Distinct(_, content) if *content.kind() != AttributeKind::Unit => {
            Some("#distinct")
        }
        AttributeKind::Type(ty) if matches!(ty.kind(), TypeKind::Tuple(types) if types.len() > 16) => {
            Some("!tuple")
        }
        _ => None,
    }
}

impl Writer {
    /// The prefix of an attribute's alias, if it gets one.
    fn alias_prefix(&self, attribute: &Attribute) -> Option<&str> {
        let Some(text) = DialectText::of(attribute) else {
            return built_in_prefix(attribute).filter(|_| self.mode != Mode::Local);
        };
        if !text.is_shared() || (self.mode == Mode::Local && text.size() <= MAX_LOCAL_SIZE) {
            return None;
        }
        let is_too_long = text.size() > MAX_INLINE_SIZE && !text.is_flat();
        let written = self.alias_names.as_ref()?.get(text).map(|name| name.as_str());
        written.or(is_too_long.then(|| unnamed_prefix(text)))
    }

    /// Leaves a hole for the attribute's alias, if it gets one.
    pub(super) fn alias(&mut self, attribute: &Attribute, hole: fn(Attribute) -> Hole) -> bool {
        match self.mode {
            Mode::Verbatim => return false,
            Mode::Placeholders => {
                let shared = DialectText::of(attribute).filter(|text| text.is_shared());
                self.text.extend(shared.map(|_| PLACEHOLDER));
                self.nested.extend(shared.cloned());
                return shared.is_some();
            }
            _ if self.alias_prefix(attribute).is_none() => return false,
            _ => {}
        }
        self.holes.push((self.text.len(), hole(attribute.clone())));
        self.visit_alias(attribute, true);
        true
    }

    /// Appends the new number of a `distinct` attribute.
    pub(super) fn distinct_number(&mut self, id: u64) {
        match self.mode {
            Mode::Aliases | Mode::Unvisited => {
                self.holes.push((self.text.len(), Hole::Distinct(id)))
            }
            Mode::Local => self.renumber(id),
            Mode::Verbatim | Mode::Placeholders => self.number(id),
        }
    }

    fn renumber(&mut self, id: u64) {
        let (number, _) = self.distinct.insert_full(id);
        self.number(number as u64);
    }

    /// Prints something that defines no alias, and tells whether it could have.
    pub fn unvisited(&mut self, print: impl FnOnce(&mut Self)) -> bool {
        let (mode, holes) = (self.mode, self.holes.len());
        if mode == Mode::Aliases {
            self.mode = Mode::Unvisited;
        }
        print(self);
        self.mode = mode;
        self.holes.len() > holes
    }

    /// Defines the aliases that printing something would, without printing it.
    pub fn visit(&mut self, print: impl FnOnce(&mut Self)) {
        self.fragment(print);
    }

    /// Defines the alias of an op's location. MLIR does that before it visits the op's contents.
    pub fn visit_op_location(&mut self, location: &Attribute) {
        self.visit_alias(location, false);
    }

    /// Defines an attribute's alias and those inside it, if aliases are wanted.
    pub(super) fn visit_alias(&mut self, attribute: &Attribute, early: bool) {
        if self.mode != Mode::Unvisited && self.alias_prefix(attribute).is_some() {
            self.define(attribute, early);
        }
    }

    /// Defines an alias, and first those in its definition. It keeps its own stack, since debug
    /// information nests without bound.
    fn define(&mut self, attribute: &Attribute, early: bool) {
        // Each alias that is being defined, and the number of its next hole.
        let mut pending = Vec::from_iter(self.begin_definition(attribute, early).map(|it| (it, 0)));
        while let Some((index, next)) = pending.last_mut() {
            let index = *index;
            let Some((_, hole)) = self.aliases.defined[index].definition.1.get(*next) else {
                pending.pop();
                continue;
            };
            if let Hole::Attribute(inner) | Hole::Location(inner) = hole.clone() {
                if let Some(inner) = self.begin_definition(&inner, early) {
                    pending.push((inner, 0));
                    continue;
                }
                let depth = self.aliases.defined[&inner].depth + 1;
                self.aliases.defined[index].depth = self.aliases.defined[index].depth.max(depth);
            }
            *next += 1;
        }
    }

    /// Enters an alias in the table and gives its index, unless it is there already.
    fn begin_definition(&mut self, attribute: &Attribute, early: bool) -> Option<usize> {
        if let Some((index, _, alias)) = self.aliases.defined.get_full_mut(attribute) {
            let becomes_early = early && !alias.early;
            alias.early |= early;
            return becomes_early.then_some(index);
        }
        let definition = self.definition(|writer| writer.spell_out(attribute));
        let name = built_in_prefix(attribute).or_else(|| self.alias_prefix(attribute));
        let name = name.or(DialectText::of(attribute).map(unnamed_prefix)).unwrap_or_default();
        let prefix = match self.aliases.prefixes.get_index_of(name) {
            Some(known) => known,
            None => self.aliases.prefixes.insert_full(name.to_owned()).0,
        };
        let alias = PrintedAlias { prefix, number: 0, definition, depth: 1, early };
        Some(self.aliases.defined.insert_full(attribute.clone(), alias).0)
    }

    fn fragment(&mut self, print: impl FnOnce(&mut Self)) -> Fragment {
        // The main buffers have room already, where new ones would grow step by step.
        let (start, holes) = self.checkpoint();
        print(self);
        let holes =
            self.holes.drain(holes..).map(|(offset, hole)| (offset - start, hole)).collect();
        let text = self.text[start..].to_owned();
        self.text.truncate(start);
        (text, holes)
    }

    fn definition(&mut self, print: impl FnOnce(&mut Self)) -> Fragment {
        let mode = replace(&mut self.mode, Mode::Unvisited);
        let definition = self.fragment(print);
        self.mode = mode;
        definition
    }

    /// The text, which must end in a newline, between its alias definitions and its trailer.
    /// Without aliases there is no trailer either, as in MLIR's local scope.
    pub fn finish(mut self, resources: &Resources) -> String {
        if !self.holes.is_empty() || !self.aliases.defined.is_empty() {
            let order = self.number_aliases();
            let ops = (take(&mut self.text), take(&mut self.holes));
            self.print_definitions(&order, true);
            self.fill(&ops);
            self.print_definitions(&order, false);
        }
        if self.mode != Mode::Aliases {
            return self.text;
        }
        self.text + &resources.print(&self.resources)
    }

    /// Numbers the aliases, and gives their indices in the order in which they are defined.
    fn number_aliases(&mut self) -> Vec<usize> {
        let AliasTable { defined, prefixes } = &mut self.aliases;
        // At one depth MLIR lists types first, and then goes by name.
        let (mut by_name, mut ranks) = (Vec::from_iter(0..prefixes.len()), vec![0; prefixes.len()]);
        by_name.sort_by_key(|&it| &prefixes[it]);
        by_name.into_iter().enumerate().for_each(|(rank, prefix)| ranks[prefix] = rank);
        let mut order = Vec::from_iter(0..defined.len());
        order.sort_by_cached_key(|&it| (defined[it].depth, ranks[defined[it].prefix]));
        let mut counts = vec![0; prefixes.len()];
        for &index in &order {
            let alias = &mut defined[index];
            alias.number = counts[alias.prefix];
            counts[alias.prefix] += 1;
        }
        order
    }

    fn alias_name(&mut self, index: usize) {
        let PrintedAlias { prefix, number, .. } = self.aliases.defined[index];
        self.text.push_str(&self.aliases.prefixes[prefix]);
        if number > 0 {
            self.number(number);
        }
    }

    fn print_definitions(&mut self, order: &[usize], early: bool) {
        for &index in order {
            let alias = &mut self.aliases.defined[index];
            if alias.early == early {
                let definition = take(&mut alias.definition);
                self.alias_name(index);
                self.push(" = ");
                self.fill(&definition);
                self.push("\n");
            }
        }
    }

    /// Appends a fragment with its holes filled.
    fn fill(&mut self, (text, holes): &Fragment) {
        let mut copied = 0;
        for (offset, hole) in holes {
            self.push(&text[replace(&mut copied, *offset)..*offset]);
            let value = match hole {
                Hole::Distinct(id) => {
                    self.renumber(*id);
                    continue;
                }
                Hole::Attribute(value) | Hole::Location(value) => value,
            };
            if let Some(index) = self.aliases.defined.get_index_of(value) {
                self.alias_name(index);
                continue;
            }
            let inline = self.definition(|writer| match hole {
                Hole::Location(_) => writer.location_body(value),
                _ => writer.spell_out(value),
            });
            self.fill(&inline);
        }
        self.push(&text[copied..]);
    }
}

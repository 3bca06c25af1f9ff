//! Printing aliases: `#map`, `#set`, `#loc`, `#distinct` and `!tuple`.
//!
//! MLIR numbers aliases by depth, and then in the order in which it visits them, so no name is
//! known before the whole file is printed. Each use therefore leaves a hole in the text, which
//! [`Writer::finish`] fills.

use std::mem::{replace, take};

use super::{Resources, Writer};
use crate::hash::{HashMap, IndexMap};
use crate::ir::{Attribute, AttributeKind, TypeKind};

/// How a [`Writer`] treats what could have an alias.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It leaves a hole and defines an alias.
    Aliases,
    /// It leaves a hole, which gets an alias only if another use defines one.
    Unvisited,
    /// It prints it in place.
    Local,
    /// As `Local`, but `distinct` attributes keep their numbers.
    Verbatim,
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

/// The aliases, in the order visited.
#[derive(Default)]
pub(super) struct AliasTable(IndexMap<Attribute, PrintedAlias>);

#[derive(Default)]
struct PrintedAlias {
    name: String,
    definition: Fragment,
    /// One more than the depth of the deepest alias in the definition.
    depth: usize,
    /// Whether it is defined before the ops. Only the locations of ops can wait until after them.
    early: bool,
}

/// The prefix of this attribute's alias, such as `#map`, if it gets an alias.
fn stem(attribute: &Attribute) -> Option<&'static str> {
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
    /// Leaves a hole for the attribute's alias, if it gets one.
    pub(super) fn alias(&mut self, attribute: &Attribute, hole: fn(Attribute) -> Hole) -> bool {
        if matches!(self.mode, Mode::Local | Mode::Verbatim) || stem(attribute).is_none() {
            return false;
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
            Mode::Verbatim => self.number(id),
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
        if self.mode == Mode::Aliases && stem(attribute).is_some() {
            self.define(attribute, early);
        }
    }

    /// Defines an alias, and gives its depth.
    fn define(&mut self, attribute: &Attribute, early: bool) -> usize {
        if let Some(alias) = self.aliases.0.get(attribute).filter(|alias| alias.early || !early) {
            return alias.depth;
        }
        let (index, _) = self.aliases.0.insert_full(attribute.clone(), PrintedAlias::default());
        let definition = self.definition(|writer| writer.spell_out(attribute));
        let mut depth = 1;
        for (_, hole) in &definition.1 {
            if let Hole::Attribute(inner) | Hole::Location(inner) = hole {
                depth = depth.max(1 + self.define(inner, early));
            }
        }
        self.aliases.0[index] = PrintedAlias { name: String::new(), definition, depth, early };
        depth
    }

    fn fragment(&mut self, print: impl FnOnce(&mut Self)) -> Fragment {
        let (text, holes) = (take(&mut self.text), take(&mut self.holes));
        print(self);
        (replace(&mut self.text, text), replace(&mut self.holes, holes))
    }

    fn definition(&mut self, print: impl FnOnce(&mut Self)) -> Fragment {
        self.fragment(|writer| _ = writer.unvisited(print))
    }

    /// The text, which must end in a newline, between its alias definitions and its trailer.
    /// Without aliases there is no trailer either, as in MLIR's local scope.
    pub fn finish(mut self, resources: &Resources) -> String {
        if self.mode != Mode::Aliases {
            return self.text;
        }
        if !self.holes.is_empty() || !self.aliases.0.is_empty() {
            self.name_aliases();
            let ops = (take(&mut self.text), take(&mut self.holes));
            self.print_definitions(true);
            self.fill(&ops);
            self.print_definitions(false);
        }
        self.text + &resources.print(&self.resources)
    }

    fn name_aliases(&mut self) {
        self.aliases.0.sort_by_cached_key(|attribute, alias| (alias.depth, stem(attribute)));
        let mut counts = HashMap::default();
        for (attribute, alias) in &mut self.aliases.0 {
            let stem = stem(attribute).expect("only what has a stem gets an alias");
            let count = counts.entry(stem).or_insert(0_usize);
            alias.name = if *count == 0 { stem.to_owned() } else { format!("{stem}{count}") };
            *count += 1;
        }
    }

    fn print_definitions(&mut self, early: bool) {
        for index in 0..self.aliases.0.len() {
            let alias = &mut self.aliases.0[index];
            if alias.early == early {
                let definition = take(&mut alias.definition);
                self.text.extend([&alias.name, " = "]);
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
            let inline = match hole {
                Hole::Distinct(id) => {
                    self.renumber(*id);
                    continue;
                }
                Hole::Attribute(value) | Hole::Location(value)
                    if self.aliases.0.contains_key(value) =>
                {
                    self.text.push_str(&self.aliases.0[value].name);
                    continue;
                }
                Hole::Attribute(value) => self.definition(|writer| writer.spell_out(value)),
                Hole::Location(value) => self.definition(|writer| writer.location_body(value)),
            };
            self.fill(&inline);
        }
        self.push(&text[copied..]);
    }
}

//! Interning of names, types and attributes while a file is read.

use super::reader::Reader;
use crate::hash::{HashMap, HashSet};
use crate::ir::dictionary::Entries;
use crate::ir::shared::Interner;
use crate::ir::{Attribute, AttributeKind, DialectText, Dictionary, Name, Type, TypeKind};

#[derive(Default)]
pub(super) struct TextPool<'a> {
    names: HashSet<Name>,
    types: Interner<TypeKind>,
    attributes: Interner<AttributeKind>,
    dictionaries: Interner<Entries>,
    /// The types that are one word, by that word.
    pub(super) scalars: HashMap<&'a str, Type>,
    /// The types and attributes of dialects, by their text as written.
    pub(super) dialect_texts: HashMap<&'a str, DialectText>,
    /// The short dictionaries that use no alias, by their text as written, each with its depth.
    pub(super) dictionary_texts: HashMap<&'a str, (Dictionary, usize)>,
    /// The content of each `distinct` attribute, by its number.
    pub(super) distinct: HashMap<u64, Attribute>,
}

impl Reader<'_> {
    /// The shared name with this text.
    pub fn name(&mut self, text: &str) -> Name {
        if let Some(name) = self.pool.names.get(text) {
            return name.clone();
        }
        let name = Name::from(text);
        self.pool.names.insert(name.clone());
        name
    }

    /// The shared type with this structure.
    pub fn ty(&mut self, kind: TypeKind) -> Type {
        Type(self.pool.types.intern(kind, TypeKind::eq))
    }

    /// The shared attribute with this structure.
    pub fn attribute(&mut self, kind: AttributeKind) -> Attribute {
        Attribute(self.pool.attributes.intern(kind, AttributeKind::eq))
    }

    /// The shared dictionary with these entries, whose names must differ. It sorts them.
    pub fn dictionary(&mut self, entries: &mut [(Name, Attribute)]) -> Dictionary {
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        let is_equal = |known: &Entries, new: &&[_]| known[..] == **new;
        Dictionary(
            (!entries.is_empty()).then(|| self.pool.dictionaries.intern(&*entries, is_equal)),
        )
    }
}

//! A buffer that MLIR text is printed into, token by token.

use std::fmt;
use std::sync::Arc;

use super::AliasNames;
use super::alias_table::{AliasTable, Hole, Mode};
use super::reader::{continues_identifier, is_byte, run_length, starts_identifier};
use crate::hash::IndexSet;
use crate::ir::dialect_text::PLACEHOLDER;
use crate::ir::{Attribute, DialectText, Name};

/// An output buffer for MLIR text. `write!` works on it, and cannot fail.
pub struct Writer {
    pub(super) text: String,
    pub(super) mode: Mode,
    /// Placeholders at offsets in the text, which are filled once the aliases have been named.
    pub(super) holes: Vec<(usize, Hole)>,
    pub(super) aliases: AliasTable,
    pub(super) alias_names: Option<Arc<AliasNames>>,
    /// What the placeholders in the text stand for, in [`Mode::Placeholders`].
    pub(super) nested: Vec<DialectText>,
    /// The `distinct` attributes, which are numbered anew in the order printed.
    pub(super) distinct: IndexSet<u64>,
    /// The keys of the `dense_resource` attributes printed.
    pub(super) resources: IndexSet<Name>,
}

impl Writer {
    pub(super) fn new(mode: Mode) -> Self {
        Self {
            text: String::new(),
            mode,
            holes: Vec::new(),
            aliases: AliasTable::default(),
            alias_names: None,
            nested: Vec::new(),
            distinct: IndexSet::default(),
            resources: IndexSet::default(),
        }
    }

    /// An empty buffer. With `aliases`, maps, sets, locations and what `names` lists are printed as
    /// `#map` and so on.
    pub fn for_file(aliases: bool, names: Arc<AliasNames>) -> Self {
        let mode = if aliases { Mode::Aliases } else { Mode::Local };
        Self { alias_names: Some(names), ..Self::new(mode) }
    }

    /// An attribute's text, with no alias and with `distinct` attributes numbered as they were read.
    pub(super) fn verbatim(attribute: &Attribute) -> String {
        let mut writer = Self::new(Mode::Verbatim);
        writer.attribute(attribute);
        writer.text
    }

    /// What `print` writes as part of a [`DialectText`]: the text, and what its placeholders mean.
    pub fn with_placeholders(print: impl FnOnce(&mut Self)) -> (String, Vec<DialectText>) {
        let mut writer = Self::for_placeholders();
        print(&mut writer);
        (writer.text, writer.nested)
    }

    /// An empty buffer, in which each long type or attribute of a dialect becomes a placeholder.
    pub fn for_placeholders() -> Self {
        Self::new(Mode::Placeholders)
    }

    /// The text with an alias for each placeholder, and what the aliases stand for.
    pub fn with_aliases_for_placeholders(self) -> (String, Vec<(String, Attribute)>) {
        let alias = |(number, text): (usize, &DialectText)| {
            (format!("{}nested{number}", text.sigil()), text.to_attribute())
        };
        let aliases: Vec<_> = self.nested.iter().enumerate().map(alias).collect();
        let names = aliases.iter().map(|(name, _)| name.as_str()).chain([""]);
        let pieces = self.text.split(PLACEHOLDER).zip(names);
        (pieces.flat_map(<[&str; 2]>::from).collect(), aliases)
    }

    /// The current length, for [`Self::truncate`].
    pub fn checkpoint(&self) -> (usize, usize) {
        (self.text.len(), self.holes.len())
    }

    /// Takes back all that was appended since a checkpoint.
    pub fn truncate(&mut self, (text, holes): (usize, usize)) {
        self.text.truncate(text);
        self.holes.truncate(holes);
    }

    /// Appends text.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Lets `write!` append to the buffer without returning a `Result`.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        fmt::Write::write_fmt(&mut self.text, arguments).expect("a string takes any text");
    }

    /// Appends a number, faster than `write!`.
    pub fn number(&mut self, mut value: u64) {
        let mut digits = [0; 20];
        let mut first = digits.len();
        while value > 0 || first == digits.len() {
            first -= 1;
            digits[first] = b'0' + (value % 10) as u8;
            value /= 10;
        }
        self.text.extend(digits[first..].iter().map(|&digit| char::from(digit)));
    }

    /// Appends items with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        for (index, value) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(", ");
            }
            item(self, value);
        }
    }

    /// Appends a quoted string.
    pub fn string(&mut self, bytes: &[u8]) {
        self.push("\"");
        let plain =
            run_length(bytes, |byte| is_byte!(byte, b' '..=b'!' | b'#'..=b'[' | b']'..=b'~'));
        self.push(str::from_utf8(&bytes[..plain]).expect("it is ASCII"));
        for &byte in &bytes[plain..] {
            match byte {
                b'\\' => self.push("\\\\"),
                b' '..=b'~' if byte != b'"' => self.text.push(byte.into()),
                _ => {
                    self.push("\\");
                    self.hex_byte(byte);
                }
            }
        }
        self.push("\"");
    }

    /// Appends `"0x…"`.
    pub(super) fn hex_string(&mut self, bytes: &[u8]) {
        self.push("\"0x");
        bytes.iter().for_each(|&byte| self.hex_byte(byte));
        self.push("\"");
    }

    fn hex_byte(&mut self, byte: u8) {
        for digit in [byte >> 4, byte & 15] {
            self.text.push(b"0123456789ABCDEF"[usize::from(digit)].into());
        }
    }

    /// Appends a bare identifier, or a quoted string if the name is not a valid identifier.
    pub fn name(&mut self, name: &str) {
        if name.bytes().next().is_some_and(starts_identifier)
            && name.bytes().all(continues_identifier)
        {
            self.push(name);
        } else {
            self.string(name.as_bytes());
        }
    }

    /// Appends `@name`.
    pub fn symbol(&mut self, name: &str) {
        self.push("@");
        self.name(name);
    }
}

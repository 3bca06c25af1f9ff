//! A buffer that MLIR text is printed into, token by token.

use std::fmt;

use super::alias_table::{AliasTable, Hole, Mode};
use super::reader::{continues_identifier, starts_identifier};
use crate::hash::IndexSet;
use crate::ir::{Attribute, Name};

/// An output buffer for MLIR text. `write!` works on it, and cannot fail.
pub struct Writer {
    pub(super) text: String,
    pub(super) mode: Mode,
    /// Placeholders at offsets in the text, which are filled once the aliases have been named.
    pub(super) holes: Vec<(usize, Hole)>,
    pub(super) aliases: AliasTable,
    /// The `distinct` attributes, which are numbered anew in the order printed.
    pub(super) distinct: IndexSet<u64>,
    /// The keys of the `dense_resource` attributes printed.
    pub(super) resources: IndexSet<Name>,
}

impl Writer {
    /// An empty buffer. With `aliases`, maps, sets and locations are printed as `#map` and so on.
    pub fn new(aliases: bool) -> Self {
        Self {
            text: String::new(),
            mode: if aliases { Mode::Aliases } else { Mode::Local },
            holes: Vec::new(),
            aliases: AliasTable::default(),
            distinct: IndexSet::default(),
            resources: IndexSet::default(),
        }
    }

    /// An attribute's text, with no alias and with `distinct` attributes numbered as they were read.
    pub(super) fn verbatim(attribute: &Attribute) -> String {
        let mut writer = Self { mode: Mode::Verbatim, ..Self::new(false) };
        writer.attribute(attribute);
        writer.text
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
        for &byte in bytes {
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

//! Reading aliases: `#name = …` and `!name = …`.
//!
//! A use of an alias is replaced by its value. It counts towards the limits as if the value were
//! written out, so a few lines cannot stand for something too deep or too large to print. The
//! exception is a long type or attribute of a dialect, which stays shared and is printed by alias.

use super::Resources;
use super::alias_table::unnamed_prefix;
use super::reader::{Mark, Parsed, Reader, is_byte, run_length};
use crate::hash::HashMap;
use crate::ir::limits::max_expansion;
use crate::ir::{Attribute, Diagnostic, DialectText, Name, Span};

/// The shared types and attributes that a file gave aliases, with the prefix of each alias: `#di_file`
/// for `#di_file12`.
pub type AliasNames = HashMap<DialectText, Name>;

/// The aliases and resources that a file defines.
#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// The aliases, by their names with the sigil.
    defined: HashMap<&'a str, DefinedAlias>,
    /// The bytes that the uses of aliases will take when printed.
    expansion: usize,
    /// The bytes held by dense constants, and by aliases expanded in the text of dialects.
    allocated: usize,
    /// Whether an alias that is not yet defined may be looked for further down.
    may_look_ahead: bool,
    pub(super) resources: Resources,
    names: AliasNames,
}

struct DefinedAlias {
    /// The value, which for a type alias is a type attribute.
    value: Attribute,
    depth: usize,
    /// The length of the value with every alias in it written out.
    size: usize,
    start: usize,
    end: Mark,
}

impl<'a> Reader<'a> {
    /// Reads an alias definition or a `{-# … #-}` trailer, if one comes next. Call it before each
    /// op at the top of a file.
    pub fn eat_definition(&mut self) -> Parsed<bool> {
        match self.peek() {
            Some(b'#' | b'!') => self.parse_alias_definition()?,
            _ if self.at("{-#") => self.parse_trailer()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// What the `{-# … #-}` trailers held, for [`Writer::finish`](super::Writer::finish).
    pub fn take_resources(&mut self) -> Resources {
        std::mem::take(&mut self.aliases.resources)
    }

    /// The aliases that the printer should define again.
    pub fn take_alias_names(&mut self) -> AliasNames {
        std::mem::take(&mut self.aliases.names)
    }

    /// Defines an alias that the text only uses. Its name has its sigil.
    pub fn define_alias(&mut self, name: &'a str, value: Attribute) {
        let alias = DefinedAlias { value, depth: 0, size: name.len(), start: 0, end: self.mark() };
        self.aliases.defined.insert(name, alias);
    }

    fn parse_alias_definition(&mut self) -> Parsed<()> {
        let (start, is_type) = (self.offset(), self.at("!"));
        let what = if is_type { "type" } else { "attribute" };
        let name = self.alias_at(start).ok_or_else(|| {
            self.error(format!("{what} names with a '.' are reserved for dialect-defined names"))
        })?;
        match self.aliases.defined.get(name) {
            Some(alias) if alias.start == start => {
                self.rewind(alias.end);
                return Ok(());
            }
            Some(_) => {
                return Err(self.error(format!("redefinition of {what} alias id '{}'", &name[1..])));
            }
            None => self.advance(name.len()),
        };
        let context =
            if is_type { "in type alias definition" } else { "in attribute alias definition" };
        self.expect_in("=", context)?;
        let (mark, before) = (self.mark(), self.aliases.expansion);
        let (value, mut depth) = self.measured(|reader| {
            if is_type {
                reader.parse_type().map(Attribute::from)
            } else {
                reader.parse_attribute(None)
            }
        });
        let value = value?;
        let mut size = self.since(mark).len() + self.aliases.expansion - before;
        if let Some(text) = DialectText::of(&value).filter(|text| text.is_shared()) {
            (size, depth, self.aliases.expansion) = (name.len(), 0, before);
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let prefix = self.name(if prefix.len() > 1 { prefix } else { unnamed_prefix(text) });
            self.aliases.names.entry(text.clone()).or_insert(prefix);
        } else if value.is_location() {
            self.aliases.expansion = before;
        }
        self.aliases
            .defined
            .insert(name, DefinedAlias { value, depth, size, start, end: self.mark() });
        Ok(())
    }

    /// Reads a use of the alias with this name, which comes next.
    pub(super) fn parse_alias(&mut self, name: &str) -> Parsed<Attribute> {
        let value = self.resolve_alias(self.span(), name)?;
        let value = value
            .ok_or_else(|| self.error(format!("undefined symbol alias id '{}'", &name[1..])))?;
        self.advance(name.len());
        Ok(value)
    }

    /// The value for one use of an alias, if it is defined.
    pub(super) fn resolve_alias(&mut self, span: Span, name: &str) -> Parsed<Option<Attribute>> {
        let Some(DefinedAlias { value, depth, size, .. }) = self.aliases.defined.get(name) else {
            return Ok(None);
        };
        let (value, depth, size) = (value.clone(), *depth, *size);
        self.reach(depth)?;
        self.aliases.expansion = self.aliases.expansion.saturating_add(size);
        self.check_expansion(span, self.aliases.expansion)?;
        Ok(Some(value))
    }

    /// Counts bytes that take memory without being in the text.
    pub fn allocate(&mut self, span: Span, size: usize) -> Parsed<()> {
        self.aliases.allocated = self.aliases.allocated.saturating_add(size);
        self.check_expansion(span, self.aliases.allocated)
    }

    /// The bytes that have counted towards the limits on expansion so far.
    pub(super) fn expansion(&self) -> [usize; 2] {
        [self.aliases.expansion, self.aliases.allocated]
    }

    fn check_expansion(&self, span: Span, total: usize) -> Parsed<()> {
        let limit = max_expansion(self.text().len());
        if total > limit {
            let message = format!(
                "aliases and constants expand to more than the limit of {} MiB",
                limit >> 20
            );
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }

    /// Reads the `loc(…)` of an op or an argument.
    pub(super) fn parse_trailing_location(&mut self) -> Parsed<Attribute> {
        self.aliases.may_look_ahead = true;
        let before = self.aliases.expansion;
        let location = self.parse_location_attribute();
        // Such locations are printed by alias again, so their sizes do not add up.
        self.aliases.expansion = before;
        self.aliases.may_look_ahead = false;
        location
    }

    /// If an undefined alias comes next in a trailing location, reads all later definitions now.
    pub(super) fn look_ahead_for_alias(&mut self) -> Parsed<()> {
        let Some(name) = self.alias_at(self.offset()) else { return Ok(()) };
        if !self.aliases.may_look_ahead || self.aliases.defined.contains_key(name) {
            return Ok(());
        }
        self.aliases.may_look_ahead = false;
        let resume = self.mark();
        self.at_top_level(Self::read_later_definitions)?;
        self.rewind(resume);
        if !self.aliases.defined.contains_key(name) {
            return Err(self.error("operation location alias was never defined"));
        }
        Ok(())
    }

    /// Skims the rest of the text, and reads each `#name =`, and each `!name =` that starts a line.
    fn read_later_definitions(&mut self) -> Parsed<()> {
        // A dialect's text may hold anything, so `<…>` is skipped. Once one is unbalanced none is,
        // or each might be followed to the end of the file.
        let mut is_balanced = true;
        loop {
            let ordinary =
                run_length(self.bytes(), |byte| !is_byte!(byte, b'#' | b'!' | b'"' | b'/' | b'<'));
            self.advance(ordinary);
            match self.peek() {
                None => return Ok(()),
                Some(b'"') => drop(self.parse_bytes()?),
                Some(b'#' | b'!') if self.at_alias_definition() => self.parse_alias_definition()?,
                Some(b'<') if is_balanced => match self.body_end(self.offset()) {
                    Ok(end) => drop(self.advance(end - self.offset())),
                    Err(_) => is_balanced = false,
                },
                Some(b'#' | b'!' | b'/' | b'<') => drop(self.advance(1)),
                // What follows a comment may be a character of several bytes.
                Some(_) => {}
            }
        }
    }

    fn at_alias_definition(&self) -> bool {
        let before = self.text()[..self.offset()].trim_end_matches([' ', '\t']);
        // In `memref.global @g : !ty = …` and `%pair#1 = …`, nothing is defined.
        let apart = before.ends_with('\n') || (self.at("#") && before.len() < self.offset());
        let Some(name) = apart.then(|| self.alias_at(self.offset())).flatten() else {
            return false;
        };
        // Nor is it in `llvm.intr.dbg.value #variable = %x`.
        let value = self.rest()[name.len()..].trim_start().strip_prefix('=');
        value.is_some_and(|value| !value.trim_start().starts_with('%'))
    }
}

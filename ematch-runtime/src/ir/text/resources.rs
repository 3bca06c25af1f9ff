//! The `{-# … #-}` trailer of a file, which holds the data of `dense_resource` attributes.

use super::Writer;
use super::alias_table::Mode;
use super::literal::decode_hex;
use super::reader::{Parsed, Reader};
use crate::hash::{IndexMap, IndexSet};
use crate::ir::{Diagnostic, Name};

const SECTIONS: [&str; 2] = ["dialect_resources", "external_resources"];

/// Values by key, each as the text to print.
type ResourceGroup = IndexMap<Name, String>;

/// The contents of a file's trailer: for each section, its groups by name.
#[derive(Clone, Debug, Default)]
pub struct Resources([IndexMap<Name, ResourceGroup>; 2]);

impl Reader<'_> {
    pub(super) fn parse_trailer(&mut self) -> Parsed<()> {
        let sections = self.parse_list("{-#", "#-}", |reader| {
            let span = reader.span();
            let key = reader.expect_identifier("identifier key in file metadata dictionary")?;
            let section = SECTIONS.iter().position(|&known| known == key).ok_or_else(|| {
                Diagnostic::error(span, format!("unknown key '{key}' in file metadata dictionary"))
            })?;
            reader.expect(":")?;
            reader.parse_list("{", "}", |reader| reader.parse_group(section))
        });
        sections.map(drop)
    }

    fn parse_group(&mut self, section: usize) -> Parsed<()> {
        let name = self.parse_name("identifier key for 'resource' entry")?;
        self.expect(":")?;
        let entries = self.parse_list("{", "}", |reader| {
            let key = reader.parse_name("identifier key for 'resource' entry")?;
            reader.expect(":")?;
            Ok((key, reader.parse_resource_value(section == 0 && name == "builtin")?))
        })?;
        self.aliases.resources.0[section].entry(name).or_default().extend(entries);
        Ok(())
    }

    fn parse_resource_value(&mut self, blob: bool) -> Parsed<String> {
        let (span, start) = (self.span(), self.mark());
        if !blob && (self.eat_keyword("true") || self.eat_keyword("false")) {
            return Ok(self.since(start).to_owned());
        }
        let text = self.parse_bytes()?;
        if !blob {
            return Ok(self.since(start).to_owned());
        }
        let bytes = decode_hex(&text).filter(|bytes| bytes.len() >= 4).ok_or_else(|| {
            Diagnostic::error(
                span,
                "expected hex string blob that starts with 4 bytes of alignment",
            )
        })?;
        let mut writer = Writer::new(Mode::Local);
        writer.hex_string(&bytes);
        Ok(writer.text)
    }
}

impl Resources {
    /// The trailer. Of the builtin blobs it has only those that are `used`, in that order.
    pub(super) fn print(&self, used: &IndexSet<Name>) -> String {
        let sections = SECTIONS.iter().zip(&self.0).filter_map(|(section, groups)| {
            let groups = groups.iter().filter_map(|(name, group)| {
                let keys: Vec<_> =
                    if name == "builtin" { used.iter().collect() } else { group.keys().collect() };
                let entries =
                    keys.into_iter().filter_map(|key| Some(entry(6, key, group.get(key)?)));
                Some(entry(4, name, &braced(4, entries)?))
            });
            Some(entry(2, section, &braced(2, groups)?))
        });
        lines(sections).map_or(String::new(), |sections| format!("\n{{-#\n{sections}\n#-}}\n"))
    }
}

fn entry(indent: usize, key: &str, value: &str) -> String {
    let mut writer = Writer::new(Mode::Local);
    write!(writer, "{:indent$}", "");
    writer.name(key);
    write!(writer, ": {value}");
    writer.text
}

fn lines(entries: impl Iterator<Item = String>) -> Option<String> {
    entries.reduce(|joined, entry| joined + ",\n" + &entry)
}

fn braced(indent: usize, entries: impl Iterator<Item = String>) -> Option<String> {
    Some(format!("{{\n{}\n{:indent$}}}", lines(entries)?, ""))
}

//! Reads locations.

use super::reader::{Parsed, Reader};
use crate::hash::IndexSet;
use crate::ir::{Attribute, AttributeKind, Diagnostic, Location, Name};

fn location_of(attribute: &Attribute) -> Option<&Location> {
    match attribute.kind() {
        AttributeKind::Location(location) => Some(location),
        _ => None,
    }
}

impl Reader<'_> {
    /// Reads `loc(…)` if it comes next. It may name an alias that is defined further down.
    pub fn parse_optional_location(&mut self) -> Parsed<Option<Attribute>> {
        if !self.at_keyword("loc") {
            return Ok(None);
        }
        self.parse_trailing_location().map(Some)
    }

    /// Reads `loc(…)`.
    pub(super) fn parse_location_attribute(&mut self) -> Parsed<Attribute> {
        self.expect_keyword("loc")?;
        self.expect_in("(", "in location")?;
        let location = self.parse_location()?;
        self.expect_in(")", "in location")?;
        Ok(location)
    }

    fn parse_location(&mut self) -> Parsed<Attribute> {
        let location = if self.at("#") {
            return self.parse_location_alias();
        } else if self.at("\"") {
            self.parse_file_or_name()
        } else if self.eat_keyword("callsite") {
            self.nested(Self::parse_call_site)
        } else if self.eat_keyword("fused") {
            self.nested(Self::parse_fused)
        } else if self.eat_keyword("unknown") {
            Ok(Location::Unknown)
        } else {
            Err(self.expected("location instance"))
        };
        location.map(|location| self.attribute(AttributeKind::Location(location)))
    }

    fn parse_location_alias(&mut self) -> Parsed<Attribute> {
        let span = self.span();
        self.look_ahead_for_alias()?;
        let attribute = self.parse_dialect_attribute(None)?;
        match attribute.kind() {
            AttributeKind::Location(_) | AttributeKind::Dialect(..) => Ok(attribute),
            _ => {
                Err(Diagnostic::error(span, format!("expected location, but found '{attribute}'")))
            }
        }
    }

    fn parse_file_or_name(&mut self) -> Parsed<Location> {
        let name = self.parse_name("location")?;
        if self.eat(":") {
            return self.parse_file_range(name);
        }
        let mut child = None;
        if self.eat("(") {
            child = Some(self.nested(Self::parse_location)?);
            self.expect_in(")", "after child location of NameLoc")?;
        }
        child.take_if(|child| location_of(child) == Some(&Location::Unknown));
        Ok(Location::Named(name, child))
    }

    fn parse_file_range(&mut self, file: Name) -> Parsed<Location> {
        let line = self.parse_integer()?;
        let start = (line, if self.eat(":") { self.parse_integer()? } else { 0 });
        let mut end = start;
        if self.eat_keyword("to") {
            if !self.at(":") {
                end.0 = self.parse_integer()?;
            }
            self.expect_in(":", "in FileLineColRange")?;
            end.1 = self.parse_integer()?;
        }
        Ok(Location::File { file, start, end })
    }

    fn parse_call_site(&mut self) -> Parsed<Location> {
        self.expect_in("(", "in callsite location")?;
        let callee = self.parse_location()?;
        self.expect_keyword("at")?;
        let caller = self.parse_location()?;
        self.expect_in(")", "in callsite location")?;
        Ok(Location::CallSite(callee, caller))
    }

    fn parse_fused(&mut self) -> Parsed<Location> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.parse_attribute(None)?);
            self.expect_in(">", "after fused location metadata")?;
        }
        Ok(fuse(&self.parse_list("[", "]", Self::parse_location)?, metadata))
    }
}

impl Attribute {
    /// `loc(fused[…])` of these locations, simplified.
    #[doc(hidden)]
    pub fn fused_location(parts: &[Attribute]) -> Self {
        Self::new(AttributeKind::Location(fuse(parts, None)))
    }
}

/// Fuses as MLIR does: flat, and without repeats or unknown parts.
fn fuse(written: &[Attribute], metadata: Option<Attribute>) -> Location {
    let mut parts = IndexSet::default();
    for part in written {
        match location_of(part) {
            Some(Location::Fused(inner, same)) if *same == metadata => {
                parts.extend(inner.iter().cloned())
            }
            Some(Location::Unknown) => {}
            _ => parts.extend([part.clone()]),
        }
    }
    if parts.is_empty() {
        parts.insert(Attribute::unknown_location());
    }
    match location_of(&parts[0]) {
        Some(only) if parts.len() == 1 && metadata.is_none() => only.clone(),
        _ => Location::Fused(parts.into_iter().collect(), metadata),
    }
}

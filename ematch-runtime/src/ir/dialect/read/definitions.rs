//! Reading type constraints, kinds of property, and enums.

use std::sync::Arc;

use super::Loader;
use crate::ir::dialect::constraint::{TYPE_CLASSES, TypeConstraint};
use crate::ir::dialect::enums::EnumStorage;
use crate::ir::limits::{MAX_CONSTRAINT_SIZE, MAX_ENUM_CASES};
use crate::ir::text::Parsed;
use crate::ir::{Diagnostic, Enum, Name, PropertyKind, Type, TypeKind};

impl Loader<'_> {
    /// Reads `Name = constraint`.
    pub(super) fn type_definition(&mut self) -> Parsed<()> {
        let name = self.new_name("type")?;
        self.reader.expect("=")?;
        let constraint = self.constraint()?;
        self.dialect.types.insert(name, constraint);
        Ok(())
    }

    pub(super) fn constraint(&mut self) -> Parsed<TypeConstraint> {
        let span = self.reader.span();
        let mut constraint = self.simple_constraint()?;
        if self.reader.at("|") {
            let mut choices = vec![constraint];
            while self.reader.eat("|") {
                choices.push(self.simple_constraint()?);
            }
            constraint = TypeConstraint::OneOf(choices.into());
        }
        if constraint.size() > MAX_CONSTRAINT_SIZE {
            let message = format!("this constraint has more than {MAX_CONSTRAINT_SIZE} parts");
            return Err(Diagnostic::error(span, message));
        }
        Ok(constraint)
    }

    fn simple_constraint(&mut self) -> Parsed<TypeConstraint> {
        if let Some(name) = self.with_any_parameters("!") {
            return Ok(TypeConstraint::Dialect(name));
        }
        let (start, span) = (self.reader.mark(), self.reader.span());
        let word = self.reader.eat_identifier().unwrap_or_default();
        let class = TYPE_CLASSES.iter().find(|class| class.name == word);
        let inner = |this: &mut Self| this.parenthesized(Self::constraint).map(Arc::new);
        match (word, class) {
            ("any", _) => return Ok(TypeConstraint::Any),
            ("like", _) => return Ok(TypeConstraint::Like(inner(self)?)),
            (_, Some(class)) if self.reader.at("(") => {
                return Ok(TypeConstraint::Holding(class, inner(self)?));
            }
            (_, Some(class)) if !self.reader.at("<") => return Ok(TypeConstraint::Class(class)),
            _ => {}
        }
        if let Some(defined) = self.defined(word, |dialect, name| dialect.types.get(name)) {
            return Ok(defined);
        }
        self.reader.rewind(start);
        if !word.is_empty() && !self.reader.at_type() {
            return Err(Diagnostic::error(span, format!("unknown type constraint '{word}'")));
        }
        Ok(TypeConstraint::Exactly(self.reader.parse_type()?))
    }

    /// Reads `!dialect.name<...>`, or the same with another sigil, if it comes next.
    fn with_any_parameters(&mut self, sigil: &str) -> Option<Name> {
        let start = self.reader.mark();
        let name = self.reader.eat(sigil).then(|| self.reader.eat_identifier()).flatten();
        let name = name.filter(|_| self.reader.eat("<...>"));
        if name.is_none() {
            self.reader.rewind(start);
        }
        name.map(Name::from)
    }

    pub(super) fn property_kind(&mut self) -> Parsed<PropertyKind> {
        if let Some(name) = self.with_any_parameters("#") {
            return Ok(PropertyKind::Dialect(name));
        }
        let (start, span) = (self.reader.mark(), self.reader.span());
        let word = self.reader.expect_identifier("a kind of attribute")?;
        Ok(match word {
            "any" => PropertyKind::Any,
            "typed" => PropertyKind::Typed,
            "unit" => PropertyKind::Unit,
            "bool" => PropertyKind::Bool,
            "integer" => PropertyKind::AnyInteger,
            "string" => PropertyKind::String,
            "symbol_name" => PropertyKind::SymbolName,
            "symbol" => PropertyKind::Symbol,
            "type" => PropertyKind::Type,
            "dictionary" => PropertyKind::Dictionary,
            "affine_map" => PropertyKind::AffineMap,
            "array" => PropertyKind::Array(Box::new(self.parenthesized(Self::property_kind)?)),
            "dense_array" => PropertyKind::DenseArray(self.parenthesized(Self::item_type)?),
            "nonnegative" => PropertyKind::Natural(self.parenthesized(Self::integer_type)?),
            _ => {
                if let Some(cases) = self.defined(word, |dialect, name| dialect.enums.get(name)) {
                    return Ok(PropertyKind::Enum(cases));
                }
                self.reader.rewind(start);
                match self.reader.parse_type() {
                    Ok(ty) if ty.integer_width().is_some() => PropertyKind::Integer(ty),
                    Ok(ty) if matches!(ty.kind(), TypeKind::Float(_)) => PropertyKind::Float(ty),
                    _ => {
                        let message = format!("unknown kind of attribute '{word}'");
                        return Err(Diagnostic::error(span, message));
                    }
                }
            }
        })
    }

    fn item_type(&mut self) -> Parsed<Type> {
        let (span, ty) = (self.reader.span(), self.integer_type()?);
        let is_allowed = ["i8", "i16", "i32", "i64"].contains(&ty.to_string().as_str());
        is_allowed
            .then_some(ty)
            .ok_or_else(|| Diagnostic::error(span, "expected i8, i16, i32 or i64"))
    }

    fn integer_type(&mut self) -> Parsed<Type> {
        let span = self.reader.span();
        let ty = self.reader.parse_type().ok().filter(|ty| ty.integer_width().is_some());
        ty.ok_or_else(|| Diagnostic::error(span, "expected an integer type"))
    }

    /// Reads `Name: storage { case, case = 4 }`, and for flags `separator ", "`.
    pub(super) fn enum_definition(&mut self, is_flags: bool) -> Parsed<()> {
        let name = self.new_name("enum")?;
        self.reader.expect(":")?;
        let storage = match self.reader.eat("#") {
            true => self.attribute_storage()?,
            false => EnumStorage::Integer(self.integer_type()?),
        };
        let width = match &storage {
            EnumStorage::Integer(ty) => ty.integer_width().unwrap_or_default().min(u64::BITS),
            EnumStorage::Dialect(_) | EnumStorage::Tagged(_) => u64::BITS,
        };
        let mut cases = Vec::new();
        self.reader.expect("{")?;
        self.commas(|this| this.case(&mut cases, is_flags, width))?;
        self.reader.expect("}")?;
        let separator = if is_flags { Some(self.separator()?) } else { None };
        self.dialect.enums.insert(name, Arc::new(Enum { cases, storage, separator }));
        Ok(())
    }

    /// Reads `dialect.name` or `dialect<name>`.
    fn attribute_storage(&mut self) -> Parsed<EnumStorage> {
        let (_, name) = self.word("the name of an attribute")?;
        if !self.reader.eat("<") {
            return Ok(EnumStorage::Dialect(name.into()));
        }
        let (_, tag) = self.word("the name of an attribute")?;
        self.reader.expect(">").map(|()| EnumStorage::Tagged(format!("{name}<{tag} ").into()))
    }

    /// Reads a case. Without a value it takes the next number, or as a flag the next bit.
    fn case(&mut self, cases: &mut Vec<(Name, u64)>, is_flag: bool, width: u32) -> Parsed<()> {
        let (span, name) = (self.reader.span(), self.reader.parse_name("the name of a case")?);
        if cases.iter().any(|case| case.0 == name) {
            return Err(Diagnostic::error(span, format!("'{name}' is a case already")));
        }
        if cases.len() == MAX_ENUM_CASES {
            return Err(Diagnostic::error(
                span,
                format!("an enum has at most {MAX_ENUM_CASES} cases"),
            ));
        }
        let previous = cases.last().map(|case| case.1);
        let next = previous.map_or(Some(0), |value| value.checked_add(1));
        let value = match self.reader.eat("=") {
            true => Some(self.reader.parse_integer()?),
            false if is_flag => next.and_then(u64::checked_next_power_of_two),
            false => next,
        };
        let too_wide = || Diagnostic::error(span, format!("a case must fit in {width} bits"));
        let value = value.filter(|value| value.unbounded_shr(width) == 0).ok_or_else(too_wide)?;
        cases.push((name, value));
        Ok(())
    }

    fn separator(&mut self) -> Parsed<String> {
        if !self.reader.eat_keyword("separator") {
            return Ok(", ".into());
        }
        let (span, separator) = (self.reader.span(), self.reader.parse_string()?);
        match separator.trim_matches(' ') {
            "," | "|" => Ok(separator.into_owned()),
            _ => Err(Diagnostic::error(span, "a separator is ',' or '|', with or without spaces")),
        }
    }
}

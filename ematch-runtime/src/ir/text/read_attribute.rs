//! Reads attributes.

use num_bigint::{BigInt, BigUint};

use super::literal::{Form, Number};
use super::reader::{Parsed, Reader, is_byte, run_length};
use crate::hash::HashSet;
use crate::ir::limits::{MAX_HEXADECIMAL_DIGITS, MAX_INTEGER_DIGITS};
use crate::ir::{
    Attribute, AttributeKind, Diagnostic, Dictionary, FloatKind, Name, Signedness, Span, Type,
    TypeKind,
};

/// The words that start an attribute that is no type.
const KEYWORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "array",
    "dense",
    "dense_resource",
    "sparse",
    "strided",
    "distinct",
    "affine_map",
    "affine_set",
    "loc",
];

/// The longest text of a dictionary that is remembered, so as not to be read again.
const MAX_REMEMBERED: usize = 512;

/// A short start of a text, up to where its braces balance. A brace in a string makes it end too
/// early or too late, and it then equals the text of no dictionary.
fn braced(text: &str) -> Option<&str> {
    let bytes = &text.as_bytes()[..text.len().min(MAX_REMEMBERED)];
    let (mut open, mut end) = (0, 0);
    loop {
        end += run_length(&bytes[end..], |byte| !is_byte!(byte, b'{' | b'}'));
        open += if *bytes.get(end)? == b'{' { 1 } else { -1 };
        end += 1;
        if open == 0 {
            return Some(&text[..end]);
        }
    }
}

impl Number<'_> {
    /// The integer or float of this type that the literal stands for.
    pub(super) fn with_type(self, ty: &Type) -> Parsed<AttributeKind> {
        let is_hexadecimal = self.form == Form::Hexadecimal;
        let limit = if is_hexadecimal { MAX_HEXADECIMAL_DIGITS } else { MAX_INTEGER_DIGITS };
        let kind = match (ty.float_kind(), ty.integer_width()) {
            (Some(kind), _) => {
                self.to_float(kind).map(|bits| AttributeKind::Float(bits, ty.clone()))
            }
            _ if self.form == Form::Float => {
                Err("floating point value not valid for specified type")
            }
            _ if self.digits.len() > limit => {
                let message = format!("integer literal is longer than the limit of {limit} digits");
                return Err(Diagnostic::error(self.span, message));
            }
            (_, Some(width)) => self
                .to_integer(width.into(), ty)
                .map(|value| AttributeKind::Integer(value, ty.clone())),
            _ => Err("integer literal not valid for specified type"),
        };
        kind.map_err(|message| Diagnostic::error(self.span, message))
    }

    fn to_float(self, kind: FloatKind) -> Result<u128, &'static str> {
        match self.form {
            Form::Decimal => Err("unexpected decimal integer literal for a floating point value"),
            Form::Hexadecimal if self.negative => {
                Err("hexadecimal float literal should not have a leading minus")
            }
            Form::Hexadecimal => u128::from_str_radix(self.digits, 16)
                .ok()
                .filter(|bits| bits.leading_zeros() >= 128 - kind.width())
                .map(|bits| kind.canonical(bits))
                .ok_or("hexadecimal float constant out of range for type"),
            // MLIR reads every decimal as an `f64` first, whatever its type.
            Form::Float => {
                let value: f64 = self.digits.parse().expect("a float token is a Rust float");
                Ok(kind.nearest(if self.negative { -value } else { value }))
            }
        }
    }

    fn to_integer(self, width: u64, ty: &Type) -> Result<BigInt, &'static str> {
        const OUT_OF_RANGE: &str = "integer constant out of range for attribute";
        let magnitude = match u64::from_str_radix(self.digits, self.radix()) {
            Ok(small) => BigUint::from(small),
            Err(_) => {
                BigUint::parse_bytes(self.digits.as_bytes(), self.radix()).ok_or(OUT_OF_RANGE)?
            }
        };
        let (bits, value) = (magnitude.bits(), BigInt::from(magnitude));
        let signless = matches!(ty.kind(), TypeKind::Integer(_, Signedness::Signless));
        match self.negative {
            true if ty.is_unsigned() => {
                Err("negative integer literal not valid for unsigned integer type")
            }
            _ if bits > width || (self.negative && bits == 0) => Err(OUT_OF_RANGE),
            true if bits < width || value.trailing_zeros() == Some(width - 1) => Ok(-value),
            false if bits < width || bits == 0 || ty.is_unsigned() => Ok(value),
            false if signless => Ok(value - (BigInt::from(1) << width)),
            _ => Err(OUT_OF_RANGE),
        }
    }
}

impl Reader<'_> {
    /// Whether an attribute comes next.
    pub fn at_attribute(&self) -> bool {
        matches!(self.peek(), Some(b'"' | b'[' | b'@' | b'#'))
            || self.at("{")
            || self.at_number()
            || self.peek_identifier().is_some_and(|word| KEYWORDS.contains(&word))
            || self.at_type()
    }

    /// Reads an attribute. If its type is given, no `: type` is read after it.
    pub fn parse_attribute(&mut self, ty: Option<&Type>) -> Parsed<Attribute> {
        let kind = match self.peek() {
            Some(b'#') => return self.parse_dialect_attribute(ty),
            Some(b'0'..=b'9' | b'-') => self.parse_number_attribute(ty),
            Some(b'"') => self.parse_string_attribute(ty),
            Some(b'@') => self.parse_symbol_reference(),
            Some(b'{') => self.parse_dictionary().map(AttributeKind::Dictionary),
            Some(b'[') => self.nested(Self::parse_array),
            _ if self.at_keyword("loc") => return self.parse_location_attribute(),
            _ if self.at_type() => self.parse_type().map(AttributeKind::Type),
            _ => self.parse_keyword_attribute(ty),
        };
        kind.map(|kind| self.attribute(kind))
    }

    /// Reads `{name = value, flag}`.
    pub fn parse_dictionary(&mut self) -> Parsed<Dictionary> {
        let known = braced(self.rest()).and_then(|it| self.pool.dictionary_texts.get_key_value(it));
        if let Some((&text, (dictionary, depth))) = known {
            let dictionary = dictionary.clone();
            self.reach(*depth)?;
            self.advance(text.len());
            return Ok(dictionary);
        }
        let (start, expansion) = (self.mark(), self.expansion());
        let (dictionary, depth) = self.measured(Self::parse_entries);
        let (dictionary, text) = (dictionary?, self.since(start));
        // What counts towards the limits on expansion must be counted at each use.
        if text.len() <= MAX_REMEMBERED && self.expansion() == expansion {
            self.pool.dictionary_texts.insert(text, (dictionary.clone(), depth));
        }
        Ok(dictionary)
    }

    fn parse_entries(&mut self) -> Parsed<Dictionary> {
        let start = self.mark();
        let mut entries = self.nested(|reader| reader.parse_list("{", "}", Self::parse_entry))?;
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        if entries.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            self.rewind(start);
            self.report_duplicate_key()?;
        }
        Ok(self.dictionary(&mut entries))
    }

    /// Reads a dictionary if one comes next, and else gives the empty one.
    pub fn parse_optional_dictionary(&mut self) -> Parsed<Dictionary> {
        if self.at("{") { self.parse_dictionary() } else { Ok(Dictionary::default()) }
    }

    fn parse_entry(&mut self) -> Parsed<(Name, Attribute)> {
        if self.at("\"\"") {
            return Err(self.error("expected valid attribute name"));
        }
        let name = self.parse_name("attribute name")?;
        let value = if self.eat("=") {
            self.parse_attribute(None)?
        } else {
            self.attribute(AttributeKind::Unit)
        };
        Ok((name, value))
    }

    /// Reads a faulty dictionary again, to find the place of the fault.
    fn report_duplicate_key(&mut self) -> Parsed<Vec<()>> {
        let mut seen = HashSet::default();
        self.parse_list("{", "}", |reader| {
            let (span, (name, _)) = (reader.span(), reader.parse_entry()?);
            match seen.replace(name) {
                Some(name) => Err(Diagnostic::error(
                    span,
                    format!("duplicate key '{name}' in dictionary attribute"),
                )),
                None => Ok(()),
            }
        })
    }

    /// The type that was given, or else the one in a `: type` that comes next.
    pub(super) fn parse_trailing_type(&mut self, given: Option<&Type>) -> Parsed<Option<Type>> {
        if given.is_none() && self.eat(":") {
            self.nested(Self::parse_type).map(Some)
        } else {
            Ok(given.cloned())
        }
    }

    fn parse_number_attribute(&mut self, ty: Option<&Type>) -> Parsed<AttributeKind> {
        let number = self.parse_number("constant integer or floating point value")?;
        let ty = self.parse_trailing_type(ty)?.unwrap_or_else(|| match number.form {
            Form::Float => self.ty(TypeKind::Float(FloatKind::F64)),
            _ => self.ty(TypeKind::Integer(64, Signedness::Signless)),
        });
        number.with_type(&ty)
    }

    fn parse_string_attribute(&mut self, ty: Option<&Type>) -> Parsed<AttributeKind> {
        let bytes = self.parse_bytes()?.into();
        let ty = self.parse_trailing_type(ty)?.unwrap_or_else(|| self.ty(TypeKind::None));
        Ok(AttributeKind::String(bytes, ty))
    }

    fn parse_symbol_reference(&mut self) -> Parsed<AttributeKind> {
        let mut path = vec![self.parse_symbol_name()?];
        while self.eat("::") {
            path.push(self.parse_symbol_name()?);
        }
        Ok(AttributeKind::Symbol(path))
    }

    fn parse_array(&mut self) -> Parsed<AttributeKind> {
        self.parse_list("[", "]", |reader| reader.parse_attribute(None)).map(AttributeKind::Array)
    }

    fn parse_keyword_attribute(&mut self, ty: Option<&Type>) -> Parsed<AttributeKind> {
        let (span, missing) = (self.span(), self.mark());
        match self.eat_identifier() {
            Some("unit") => Ok(AttributeKind::Unit),
            Some(word @ ("true" | "false")) => {
                let ty = self.ty(TypeKind::Integer(1, Signedness::Signless));
                Ok(AttributeKind::Integer((-i8::from(word == "true")).into(), ty))
            }
            Some("array") => self.nested(Self::parse_dense_array),
            Some("dense") => self.parse_dense(span, ty),
            Some("sparse") => self.parse_sparse(span, ty),
            Some("dense_resource") => self.parse_resource(ty),
            Some("strided") => self.parse_strided(),
            Some("distinct") => self.nested(|reader| reader.parse_distinct(span)),
            Some("affine_map") => self.parse_affine_map(),
            Some("affine_set") => self.parse_integer_set(),
            _ => {
                self.rewind(missing);
                Err(self.expected("attribute value"))
            }
        }
    }

    fn parse_strided(&mut self) -> Parsed<AttributeKind> {
        let extent = |reader: &mut Self| {
            if reader.eat("?") { Ok(None) } else { reader.parse_integer().map(Some) }
        };
        self.expect_in("<", "after 'strided'")?;
        let strides = self.parse_list("[", "]", extent)?;
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect_keyword("offset")?;
            self.expect_in(":", "after 'offset'")?;
            offset = extent(self)?;
        }
        self.expect(">")?;
        Ok(AttributeKind::Strided(strides, offset))
    }

    fn parse_distinct(&mut self, span: Span) -> Parsed<AttributeKind> {
        self.expect_in("[", "after 'distinct'")?;
        let id = self.parse_integer()?;
        self.expect_in("]", "to close distinct ID")?;
        self.expect_in("<", "after distinct ID")?;
        let content = if self.at(">") { Attribute::unit() } else { self.parse_attribute(None)? };
        self.expect_in(">", "to close distinct attribute")?;
        if *self.pool.distinct.entry(id).or_insert_with(|| content.clone()) != content {
            return Err(Diagnostic::error(
                span,
                "referenced attribute does not match previous definition",
            ));
        }
        Ok(AttributeKind::Distinct(id, content))
    }
}

//! Reads types.

use super::reader::{Parsed, Reader, run_length};
use crate::ir::limits::MAX_INTEGER_WIDTH;
use crate::ir::{
    Attribute, AttributeKind, Container, Diagnostic, Dimension, FloatKind, Shaped, Signedness,
    Span, Type, TypeKind,
};

/// The type that is this one word. A width that is too great to read counts as the greatest.
fn scalar_kind(word: &str) -> Option<TypeKind> {
    let integer = |prefix, signedness| {
        let digits = word.strip_prefix(prefix)?;
        let numeric = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        numeric.then(|| TypeKind::Integer(digits.parse().unwrap_or(u32::MAX), signedness))
    };
    match word {
        "index" => Some(TypeKind::Index),
        "none" => Some(TypeKind::None),
        _ => integer("i", Signedness::Signless)
            .or_else(|| integer("si", Signedness::Signed))
            .or_else(|| integer("ui", Signedness::Unsigned))
            .or_else(|| FloatKind::from_name(word).map(TypeKind::Float)),
    }
}

/// The rank of the memrefs that an attribute can be the layout of.
fn layout_rank(attribute: &Attribute) -> Option<usize> {
    match attribute.kind() {
        AttributeKind::AffineMap(map) => Some(map.dimensions()),
        AttributeKind::Strided(strides, _) => Some(strides.len()),
        _ => None,
    }
}

impl Reader<'_> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        match self.peek_identifier() {
            Some("vector" | "tensor" | "memref" | "complex" | "tuple") => true,
            Some(word) => scalar_kind(word).is_some(),
            None => matches!(self.peek(), Some(b'(' | b'!')),
        }
    }

    /// Reads a type.
    pub fn parse_type(&mut self) -> Parsed<Type> {
        let word = self.peek_identifier();
        if let Some(word) = word
            && let Some(known) = self.pool.scalars.get(word).cloned()
        {
            self.advance(word.len());
            return Ok(known);
        }
        let kind = match word {
            Some(keyword @ ("vector" | "tensor" | "memref")) => {
                self.nested(|reader| reader.parse_shaped(keyword))
            }
            Some("complex") => self.nested(Self::parse_complex),
            Some("tuple") => self.nested(Self::parse_tuple),
            None if self.at("(") => self.nested(Self::parse_function_type),
            None if self.at("!") => return self.parse_dialect_type(),
            _ => return self.parse_scalar_type(),
        };
        kind.map(|kind| self.ty(kind))
    }

    /// Reads what follows an arrow: one type that is no function, or a list in parentheses.
    pub fn parse_result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.at("(") {
            self.parse_list("(", ")", Self::parse_type)
        } else {
            Ok(vec![self.parse_type()?])
        }
    }

    fn parse_scalar_type(&mut self) -> Parsed<Type> {
        let word = self.peek_identifier().unwrap_or("");
        let kind = scalar_kind(word).ok_or_else(|| self.expected("non-function type"))?;
        if matches!(kind, TypeKind::Integer(width, _) if width > MAX_INTEGER_WIDTH) {
            return Err(
                self.error(format!("integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits"))
            );
        }
        self.advance(word.len());
        let ty = self.ty(kind);
        self.pool.scalars.insert(word, ty.clone());
        Ok(ty)
    }

    fn parse_function_type(&mut self) -> Parsed<TypeKind> {
        let inputs = self.parse_list("(", ")", Self::parse_type)?;
        self.expect_in("->", "in function type")?;
        Ok(TypeKind::Function(inputs, self.parse_result_types()?))
    }

    fn parse_tuple(&mut self) -> Parsed<TypeKind> {
        self.eat_identifier();
        self.parse_list("<", ">", Self::parse_type).map(TypeKind::Tuple)
    }

    fn parse_complex(&mut self) -> Parsed<TypeKind> {
        self.eat_identifier();
        self.expect_in("<", "in complex type")?;
        let (span, part) = (self.span(), self.parse_type()?);
        if !matches!(part.kind(), TypeKind::Integer(..) | TypeKind::Float(_)) {
            return Err(Diagnostic::error(span, "invalid element type for complex"));
        }
        self.expect_in(">", "in complex type")?;
        Ok(TypeKind::Complex(part))
    }

    fn parse_shaped(&mut self, keyword: &str) -> Parsed<TypeKind> {
        let start = self.span();
        self.advance(keyword.len());
        self.expect("<")?;
        let shape = self.parse_shape(keyword == "vector")?;
        let (span, element) = (self.span(), self.parse_type()?);
        let container = match keyword {
            "vector" => Container::Vector,
            "tensor" if shape.is_some() && self.eat(",") => {
                Container::Tensor { encoding: Some(self.parse_attribute(None)?) }
            }
            "tensor" => Container::Tensor { encoding: None },
            _ => self.parse_memref_attributes(start, shape.as_ref().map(Vec::len))?,
        };
        if !container.may_hold(&element) {
            return Err(Diagnostic::error(span, format!("invalid {keyword} element type")));
        }
        self.expect(">")?;
        Ok(TypeKind::Shaped(Shaped { container, shape, element }))
    }

    /// Reads `4x?x`, or `*x` for an unknown rank.
    fn parse_shape(&mut self, vector: bool) -> Parsed<Option<Vec<Dimension>>> {
        if !vector && self.eat("*") {
            return self.expect_in("x", "in dimension list").map(|()| None);
        }
        let mut shape = Vec::new();
        loop {
            shape.push(if !vector && self.eat("?") {
                Dimension::Dynamic
            } else if vector && self.eat("[") {
                let size = self.parse_size(vector)?;
                self.expect_in("]", "closing scalable dimension")?;
                Dimension::Scalable(size)
            } else if matches!(self.peek(), Some(b'0'..=b'9')) {
                Dimension::Fixed(self.parse_size(vector)?)
            } else {
                return Ok(Some(shape));
            });
            self.expect_in("x", "in dimension list")?;
        }
    }

    /// Reads decimal digits only, since `0xf32` is no hexadecimal number here.
    fn parse_size(&mut self, vector: bool) -> Parsed<u64> {
        let span = self.span();
        let digits = self.advance(run_length(self.bytes(), |byte| byte.is_ascii_digit()));
        match digits.parse::<i64>() {
            Ok(0) if vector => {
                Err(Diagnostic::error(span, "vector types must have positive constant sizes"))
            }
            Ok(size) => Ok(size.unsigned_abs()),
            Err(_) => Err(Diagnostic::error(span, "invalid dimension")),
        }
    }

    fn parse_memref_attributes(&mut self, start: Span, rank: Option<usize>) -> Parsed<Container> {
        let (mut layout, mut memory_space) = (None, None);
        while self.eat(",") {
            let attribute = self.parse_attribute(None)?;
            // A dialect's attribute is a layout if a memory space follows it.
            let foreign = matches!(attribute.kind(), AttributeKind::Dialect(..)) && self.at(",");
            let problem = match layout_rank(&attribute) {
                Some(_) if memory_space.is_some() => {
                    "expected memory space to be last in memref type"
                }
                Some(_) if rank.is_none() => "cannot have affine map for unranked memref type",
                found @ Some(_) if found != rank => {
                    "memref layout mismatch between rank and layout"
                }
                None if memory_space.is_some() => "multiple memory spaces specified in memref type",
                found => {
                    *(if found.is_some() || foreign { &mut layout } else { &mut memory_space }) =
                        Some(attribute);
                    continue;
                }
            };
            return Err(Diagnostic::error(start, problem));
        }
        layout.take_if(
            |layout| matches!(layout.kind(), AttributeKind::AffineMap(map) if map.is_identity()),
        );
        memory_space.take_if(|space| space.as_i64() == Some(0));
        Ok(Container::MemRef { layout, memory_space })
    }
}

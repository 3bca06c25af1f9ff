//! Reads the attributes that hold many numbers: `array`, `dense`, `sparse` and `dense_resource`.

use std::borrow::Cow;

use num_traits::ToPrimitive;

use super::literal::{Form, Number, decode_hex};
use super::reader::{Parsed, Reader};
use crate::ir::elements::ElementLayout;
use crate::ir::limits::MAX_ELEMENT_WIDTH;
use crate::ir::{
    Attribute, AttributeKind, Container, Diagnostic, Dimension, Elements, Shaped, Span, Type,
    TypeKind,
};

/// Nested lists of elements, as written. Their type comes after them.
#[derive(Default)]
struct ElementsLiteral<'a> {
    scalars: Vec<ScalarLiteral<'a>>,
    /// How many of the elements are pairs, `(1, 2)`.
    pairs: usize,
    /// The lengths of the lists, innermost first. It is empty for a lone element.
    lengths: Vec<u64>,
}

enum ScalarLiteral<'a> {
    Number(Number<'a>),
    Bool(Span, bool),
    String(Span, Cow<'a, [u8]>),
}

impl ScalarLiteral<'_> {
    fn with_type(&self, ty: &Type) -> Parsed<AttributeKind> {
        match *self {
            Self::Number(number) if number.form == Form::Float && ty.float_kind().is_none() => {
                Err(Diagnostic::error(
                    number.span,
                    "expected integer elements, but parsed floating-point",
                ))
            }
            Self::Number(number) => number.with_type(ty),
            Self::Bool(_, value) if ty.integer_width() == Some(1) => {
                Ok(AttributeKind::Integer(u8::from(value).into(), ty.clone()))
            }
            Self::Bool(span, _) => {
                Err(Diagnostic::error(span, "expected i1 type for 'true' or 'false' values"))
            }
            Self::String(span, _) => {
                Err(Diagnostic::error(span, "expected a number, but parsed a string"))
            }
        }
    }
}

fn tensor(sizes: impl IntoIterator<Item = u64>, element: Type) -> Type {
    let shape = Some(sizes.into_iter().map(Dimension::Fixed).collect());
    let container = Container::Tensor { encoding: None };
    Type::new(TypeKind::Shaped(Shaped { container, shape, element }))
}

fn sizes(ty: &Type) -> Vec<u64> {
    ty.shape().unwrap_or_default().iter().filter_map(|dimension| dimension.size()).collect()
}

/// The bytes in `"0x…"`, which hold all of `count` elements or the one that fills them.
fn unpack(text: &[u8], layout: ElementLayout<'_>, count: u64) -> Result<Vec<u8>, &'static str> {
    const WRONG_SIZE: &str = "elements hex data size is invalid for provided type";
    let mut bytes =
        decode_hex(text).ok_or("expected string containing hex digits starting with `0x`")?;
    if layout.width == 1 && !layout.complex {
        // MLIR 22 packs booleans eight to a byte, and later versions give each a byte.
        return match bytes[..] {
            [0 | 1, ..] if bytes.len() as u64 == count && bytes.iter().all(|&it| it <= 1) => {
                Ok(bytes)
            }
            [1] if count > 8 => Ok(bytes),
            [all @ (0 | u8::MAX)] => Ok(vec![all & 1]),
            _ if bytes.len() as u64 != count.div_ceil(8) => Err(WRONG_SIZE),
            _ => Ok((0..count as usize).map(|bit| bytes[bit / 8] >> (bit % 8) & 1).collect()),
        };
    }
    let size = layout.element_size();
    if bytes.len() != size && Some(bytes.len() as u64) != count.checked_mul(size as u64) {
        return Err(WRONG_SIZE);
    }
    bytes.chunks_mut(layout.scalar_size()).for_each(|scalar| layout.trim(scalar));
    Ok(bytes)
}

impl ElementsLiteral<'_> {
    fn shape(&self) -> Vec<u64> {
        self.lengths.iter().rev().copied().collect()
    }

    fn strings(self, span: Span) -> Parsed<Elements> {
        let strings = self.scalars.into_iter().map(|scalar| match scalar {
            ScalarLiteral::String(_, bytes) if self.pairs == 0 => Ok(bytes.into()),
            _ => Err(Diagnostic::error(span, "expected string elements for this element type")),
        });
        strings.collect::<Parsed<_>>().map(Elements::strings)
    }
}

impl<'a> Reader<'a> {
    /// Reads what follows `array`.
    pub(super) fn parse_dense_array(&mut self) -> Parsed<AttributeKind> {
        self.expect_in("<", "after 'array'")?;
        let (span, ty) = (self.span(), self.parse_type()?);
        let width = ty.bit_width().filter(|_| *ty.kind() != TypeKind::Index);
        if !width.is_some_and(|width| width == 1 || (width % 8 == 0 && width <= 128)) {
            let message = "expected i1, or an integer or float type of 1 to 16 whole bytes";
            return Err(Diagnostic::error(span, message));
        }
        if self.eat(">") {
            return Ok(AttributeKind::DenseArray(ty, Vec::new()));
        }
        let values = self.parse_list(":", ">", |reader| reader.parse_array_item(&ty))?;
        Ok(AttributeKind::DenseArray(ty, values))
    }

    /// Reads an item of a dense array, whose type has at most 128 bits.
    pub fn parse_array_item(&mut self, ty: &Type) -> Parsed<i128> {
        Ok(match self.parse_scalar()?.with_type(ty)? {
            AttributeKind::Float(bits, _) => bits as i128,
            AttributeKind::Integer(value, _) if ty.bit_width() == Some(1) => value.bit(0).into(),
            AttributeKind::Integer(value, _) => value
                .to_i128()
                .or_else(|| value.to_u128().map(|bits| bits as i128))
                .expect("it has at most 128 bits"),
            _ => unreachable!("a scalar is an integer or a float"),
        })
    }

    /// Reads what follows `dense`.
    pub(super) fn parse_dense(&mut self, span: Span, ty: Option<&Type>) -> Parsed<AttributeKind> {
        self.expect_in("<", "after 'dense'")?;
        let literal = self.parse_literal()?;
        self.expect(">")?;
        let ty = self.parse_elements_type(ty)?;
        self.build_dense(span, literal, ty)
    }

    /// Reads what follows `sparse`.
    pub(super) fn parse_sparse(&mut self, span: Span, ty: Option<&Type>) -> Parsed<AttributeKind> {
        self.expect_in("<", "after 'sparse'")?;
        let indices = self.parse_literal()?;
        if !self.at(">") {
            self.expect(",")?;
        }
        let values = self.parse_literal()?;
        self.expect(">")?;
        let ty = self.parse_elements_type(ty)?;
        self.build_sparse(span, indices, values, ty)
    }

    /// Reads what follows `dense_resource`.
    pub(super) fn parse_resource(&mut self, ty: Option<&Type>) -> Parsed<AttributeKind> {
        self.expect_in("<", "after 'dense_resource'")?;
        let key = self.parse_name("identifier key for 'resource' entry")?;
        self.expect(">")?;
        Ok(AttributeKind::Resource(key, self.parse_elements_type(ty)?))
    }

    fn parse_elements_type(&mut self, given: Option<&Type>) -> Parsed<Type> {
        let span = self.span();
        let ty = self.parse_trailing_type(given)?.ok_or_else(|| self.expected("':'"))?;
        match ty.as_shaped().map(Shaped::element_count) {
            Some(Some(_)) => Ok(ty),
            Some(None) => {
                Err(Diagnostic::error(span, "elements literal type must have static shape"))
            }
            None => Err(Diagnostic::error(span, "elements literal must be a shaped type")),
        }
    }

    fn parse_literal(&mut self) -> Parsed<ElementsLiteral<'a>> {
        let mut literal = ElementsLiteral::default();
        if !self.at(">") {
            literal.lengths = self.parse_item(&mut literal)?;
        }
        Ok(literal)
    }

    /// Reads an element or a list, and gives the lengths of its lists, innermost first.
    fn parse_item(&mut self, literal: &mut ElementsLiteral<'a>) -> Parsed<Vec<u64>> {
        if !self.at("[") {
            return self.parse_element(literal).map(|()| Vec::new());
        }
        let mut inner = None;
        self.enter()?;
        let items = self.parse_list("[", "]", |reader| {
            let lengths = reader.parse_item(literal)?;
            if *inner.get_or_insert_with(|| lengths.clone()) == lengths {
                return Ok(());
            }
            Err(reader
                .error("tensor literal is invalid; ranks are not consistent between elements"))
        });
        self.leave();
        let mut lengths = inner.unwrap_or_default();
        lengths.push(items?.len() as u64);
        Ok(lengths)
    }

    fn parse_element(&mut self, literal: &mut ElementsLiteral<'a>) -> Parsed<()> {
        let pair = self.eat("(");
        literal.scalars.push(self.parse_scalar()?);
        if pair {
            self.expect_in(",", "between complex elements")?;
            literal.scalars.push(self.parse_scalar()?);
            self.expect_in(")", "after complex elements")?;
            literal.pairs += 1;
        }
        Ok(())
    }

    fn parse_scalar(&mut self) -> Parsed<ScalarLiteral<'a>> {
        let span = self.span();
        if self.at("\"") {
            return Ok(ScalarLiteral::String(span, self.parse_bytes()?));
        }
        match ["false", "true"].into_iter().find(|word| self.eat_keyword(word)) {
            Some(word) => Ok(ScalarLiteral::Bool(span, word == "true")),
            None => {
                self.parse_number("element literal of primitive type").map(ScalarLiteral::Number)
            }
        }
    }

    fn build_dense(
        &mut self,
        span: Span,
        literal: ElementsLiteral<'_>,
        ty: Type,
    ) -> Parsed<AttributeKind> {
        let (written, wanted) = (literal.shape(), sizes(&ty));
        let count = ty.as_shaped().and_then(Shaped::element_count).unwrap_or(u64::MAX);
        if !written.is_empty() && written != wanted {
            let message = format!(
                "inferred shape of elements literal ({written:?}) does not match type ({wanted:?})"
            );
            return Err(Diagnostic::error(span, message));
        }
        if literal.scalars.is_empty() && count > 0 {
            let message = format!("parsed zero elements, but type ('{ty}') expected at least 1");
            return Err(Diagnostic::error(span, message));
        }
        let elements = match ElementLayout::of(ty.element_type()) {
            Some(layout) => Elements::numbers(self.encode(span, &literal, layout, count)?, layout),
            None => literal.strings(span)?,
        };
        Ok(AttributeKind::Dense(elements, ty))
    }

    fn encode(
        &mut self,
        span: Span,
        literal: &ElementsLiteral<'_>,
        layout: ElementLayout<'_>,
        count: u64,
    ) -> Parsed<Vec<u8>> {
        if layout.width > MAX_ELEMENT_WIDTH {
            let message = format!("elements are wider than the limit of {MAX_ELEMENT_WIDTH} bits");
            return Err(Diagnostic::error(span, message));
        }
        if let ([ScalarLiteral::String(span, text)], []) =
            (&literal.scalars[..], &literal.lengths[..])
        {
            return unpack(text, layout, count)
                .map_err(|message| Diagnostic::error(*span, message));
        }
        if 2 * literal.pairs != if layout.complex { literal.scalars.len() } else { 0 } {
            let message =
                "expected pairs such as '(1, 2)' for complex elements, and only for those";
            return Err(Diagnostic::error(span, message));
        }
        self.allocate(span, literal.scalars.len().saturating_mul(layout.scalar_size()))?;
        let mut bytes = Vec::new();
        for scalar in &literal.scalars {
            layout.encode(&scalar.with_type(layout.scalar)?, &mut bytes);
        }
        Ok(bytes)
    }

    fn build_sparse(
        &mut self,
        span: Span,
        mut indices: ElementsLiteral<'_>,
        values: ElementsLiteral<'_>,
        ty: Type,
    ) -> Parsed<AttributeKind> {
        let bounds = sizes(&ty);
        let rank = bounds.len() as u64;
        // What prints alike must be read alike: `[7]` prints as `7`, and `[]` as nothing.
        if indices.lengths == [0] || (rank == 1 && indices.lengths == [1]) {
            indices.lengths.clear();
        }
        let shape = match indices.shape() {
            written if written.is_empty() => vec![indices.scalars.len() as u64, rank],
            written => written,
        };
        let count = shape[0];
        if shape != [count, rank] && (rank != 1 || shape != [count]) {
            return Err(Diagnostic::error(
                span,
                format!("expected sparse indices of {rank} coordinates"),
            ));
        }
        let indices =
            Attribute::new(self.build_dense(span, indices, tensor(shape, Type::integer(64)))?);
        let values = if count == 0 && values.lengths.is_empty() {
            ElementsLiteral::default()
        } else {
            values
        };
        let values = self.build_dense(span, values, tensor([count], ty.element_type().clone()))?;
        let outside = |(index, &bound): (Attribute, &u64)| {
            index.as_i64().is_none_or(|index| index as u64 >= bound)
        };
        if indices.elements().into_iter().flatten().zip(bounds.iter().cycle()).any(outside) {
            return Err(Diagnostic::error(
                span,
                "sparse index is not contained within the value shape",
            ));
        }
        Ok(AttributeKind::Sparse(indices, Attribute::new(values), ty))
    }
}

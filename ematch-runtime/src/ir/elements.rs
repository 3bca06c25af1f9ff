//! The elements of `dense` attributes.
//!
//! Elements that are all equal are stored once, so equal attributes have equal storage.

use num_bigint::{BigInt, Sign};

use super::{Attribute, AttributeKind, Type, TypeKind};

/// The data of a `dense` attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Elements(pub(super) ElementStorage);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ElementStorage {
    /// Numbers, laid out as [`Layout`] says.
    Bytes(Box<[u8]>),
    Strings(Vec<Box<[u8]>>),
}

/// How numbers are stored: each in whole little-endian bytes, whose spare bits are zero.
#[derive(Clone, Copy)]
pub(super) struct ElementLayout<'t> {
    /// The integer or float type of a number.
    pub(super) scalar: &'t Type,
    pub(super) width: u32,
    /// Whether an element is two numbers.
    pub(super) complex: bool,
}

impl<'t> ElementLayout<'t> {
    /// The layout of elements of this type, unless they are strings.
    pub(super) fn of(element: &'t Type) -> Option<Self> {
        let (scalar, complex) = match element.kind() {
            TypeKind::Complex(part) => (part, true),
            _ => (element, false),
        };
        Some(Self { scalar, width: scalar.bit_width()?, complex })
    }

    pub(super) fn scalar_size(self) -> usize {
        self.width.div_ceil(8).max(1) as usize
    }

    pub(super) fn element_size(self) -> usize {
        self.scalar_size() * if self.complex { 2 } else { 1 }
    }

    /// Clears the spare bits of one number.
    pub(super) fn trim(self, scalar: &mut [u8]) {
        let spare = self.scalar_size() as u32 * 8 - self.width;
        scalar[self.scalar_size() - 1] &= u8::MAX.checked_shr(spare).unwrap_or(0);
    }

    /// Appends an integer or a float.
    pub(super) fn encode(self, number: &AttributeKind, bytes: &mut Vec<u8>) -> Option<()> {
        let start = bytes.len();
        match number {
            AttributeKind::Integer(value, _) => {
                bytes.extend(value.to_signed_bytes_le());
                let extension = if value.sign() == Sign::Minus { u8::MAX } else { 0 };
                bytes.resize(start + self.scalar_size(), extension);
            }
            AttributeKind::Float(bits, _) => {
                bytes.extend(bits.to_le_bytes().iter().take(self.scalar_size()));
            }
            _ => return None,
        }
        self.trim(&mut bytes[start..]);
        Some(())
    }

    /// The integer or float in these bytes.
    pub(super) fn decode(self, scalar: &[u8]) -> Attribute {
        if self.scalar.float_kind().is_none() {
            return Attribute::big_integer(
                BigInt::from_bytes_le(Sign::Plus, scalar),
                self.scalar.clone(),
            );
        }
        let bits = scalar.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        Attribute::new(AttributeKind::Float(bits, self.scalar.clone()))
    }
}

impl Elements {
    pub(super) fn numbers(mut bytes: Vec<u8>, layout: ElementLayout<'_>) -> Self {
        let size = layout.element_size();
        if bytes.chunks(size).all(|element| *element == bytes[..size]) {
            bytes.truncate(size);
        }
        Self(ElementStorage::Bytes(bytes.into()))
    }

    pub(super) fn strings(mut strings: Vec<Box<[u8]>>) -> Self {
        if strings.iter().all(|string| *string == strings[0]) {
            strings.truncate(1);
        }
        Self(ElementStorage::Strings(strings))
    }
}

impl Attribute {
    /// `dense<element> : ty`, if `ty` is a fixed shape of that integer's or float's type.
    pub fn splat(element: &Attribute, ty: Type) -> Option<Self> {
        Self::dense(std::slice::from_ref(element), ty)
    }

    /// `dense<[…]> : ty`, from all of its integers or floats in row-major order, or from the one
    /// that fills it. It gives nothing if their number or type does not fit `ty`.
    pub fn dense(elements: &[Attribute], ty: Type) -> Option<Self> {
        let count = ty.as_shaped()?.element_count()?;
        let layout = ElementLayout::of(ty.element_type()).filter(|layout| !layout.complex)?;
        let typed = elements.iter().all(|element| element.ty() == Some(layout.scalar));
        if !typed || (elements.len() != 1 && elements.len() as u64 != count) {
            return None;
        }
        let mut bytes = Vec::new();
        elements.iter().try_for_each(|element| layout.encode(element.kind(), &mut bytes))?;
        Some(Self::new(AttributeKind::Dense(Elements::numbers(bytes, layout), ty)))
    }

    /// The one integer or float that fills a `dense` attribute.
    pub fn as_splat(&self) -> Option<Attribute> {
        let (bytes, layout) = self.dense_numbers()?;
        (bytes.len() == layout.scalar_size()).then(|| layout.decode(bytes))
    }

    /// The integers or floats of a `dense` attribute, in row-major order. A splat repeats its
    /// element as often as its type says, which can be far more than fits in memory.
    pub fn elements(&self) -> Option<impl ExactSizeIterator<Item = Attribute>> {
        let (bytes, layout) = self.dense_numbers()?;
        let count = usize::try_from(self.ty()?.as_shaped()?.element_count()?).ok()?;
        let size = layout.scalar_size();
        let stride = if bytes.len() == size { 0 } else { size };
        Some((0..count).map(move |index| layout.decode(&bytes[index * stride..][..size])))
    }

    fn dense_numbers(&self) -> Option<(&[u8], ElementLayout<'_>)> {
        let AttributeKind::Dense(Elements(ElementStorage::Bytes(bytes)), ty) = self.kind() else {
            return None;
        };
        Some((bytes, ElementLayout::of(ty.element_type()).filter(|layout| !layout.complex)?))
    }
}

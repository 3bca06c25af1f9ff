//! Prints the attributes that hold many numbers: `array`, `dense`, `sparse` and `dense_resource`.

use super::Writer;
use crate::ir::elements::{ElementLayout, ElementStorage};
use crate::ir::{Attribute, AttributeKind, Elements, Name, Shaped, Type};

/// The most numbers that MLIR prints as a list. More are printed as one hexadecimal string.
const LONGEST_LIST: usize = 100;

impl Writer {
    pub(super) fn dense_array(&mut self, ty: &Type, values: &[i128]) {
        self.push("array<");
        self.ty(ty);
        self.push(if values.is_empty() { "" } else { ": " });
        self.list(values, |writer, &value| match ty.integer_width() {
            None => writer.float(value as u128, ty),
            Some(1) => writer.boolean(value != 0),
            Some(_) if ty.is_unsigned() => write!(writer, "{}", value as u128),
            Some(_) => write!(writer, "{value}"),
        });
        self.push(">");
    }

    pub(super) fn dense(&mut self, elements: &Elements, ty: &Type) {
        self.push("dense<");
        self.elements(elements, ty);
        self.push(">");
    }

    pub(super) fn sparse(&mut self, indices: &Attribute, values: &Attribute) {
        self.push("sparse<");
        if let AttributeKind::Dense(values, values_type) = values.kind()
            && let Some(count @ 1..) = values_type.as_shaped().and_then(Shaped::element_count)
            && let (Some(ty), Some(coordinates)) = (indices.ty(), indices.elements())
        {
            // A lone number stands for one index, so an index that repeats is written out.
            match indices.as_splat().filter(|_| count == 1) {
                Some(coordinate) => self.spell_out(&coordinate),
                None if coordinates.len() == 0 => {
                    write!(self, "[{}]", vec!["[]"; count as usize].join(", "))
                }
                None => self.nest(ty, coordinates, |writer, index| writer.spell_out(&index)),
            }
            self.push(", ");
            self.elements(values, values_type);
        }
        self.push(">");
    }

    pub(super) fn resource(&mut self, key: &Name) {
        self.resources.insert(key.clone());
        self.push("dense_resource<");
        self.name(key);
        self.push(">");
    }

    fn elements(&mut self, elements: &Elements, ty: &Type) {
        let bytes = match &elements.0 {
            ElementStorage::Strings(strings) => {
                return self.nest(ty, strings.iter(), |writer, text| writer.string(text));
            }
            ElementStorage::Bytes(bytes) => bytes,
        };
        let layout =
            ElementLayout::of(ty.element_type()).expect("only numbers are stored as bytes");
        let numbers = bytes.chunks(layout.element_size());
        if numbers.len() <= LONGEST_LIST {
            self.nest(ty, numbers, |writer, element| writer.element(element, layout));
        } else if layout.width == 1 && !layout.complex {
            let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
            self.hex_string(&bytes.chunks(8).map(pack).collect::<Vec<_>>());
        } else {
            self.hex_string(bytes);
        }
    }

    /// Appends a lone element as it is, and several in lists of the type's shape.
    fn nest<T>(
        &mut self,
        ty: &Type,
        elements: impl ExactSizeIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        let shape = if elements.len() > 1 { ty.shape().unwrap_or_default() } else { &[] };
        // How many lists start at an element, which is how many end before it.
        let boundaries = |index: usize| {
            let spans = shape.iter().rev().scan(1, |span, dimension| {
                *span *= dimension.size()? as usize;
                Some(*span)
            });
            spans.take_while(|&span| index.is_multiple_of(span)).count()
        };
        self.list(elements.enumerate(), |writer, (index, element)| {
            writer.push(&"[".repeat(boundaries(index)));
            print(writer, element);
            writer.push(&"]".repeat(boundaries(index + 1)));
        });
    }

    fn element(&mut self, bytes: &[u8], layout: ElementLayout<'_>) {
        if !layout.complex {
            return self.scalar(bytes, layout);
        }
        let (real, imaginary) = bytes.split_at(layout.scalar_size());
        self.push("(");
        self.scalar(real, layout);
        self.push(",");
        self.scalar(imaginary, layout);
        self.push(")");
    }

    fn scalar(&mut self, bytes: &[u8], layout: ElementLayout<'_>) {
        if layout.width == 1 {
            self.boolean(bytes[0] != 0)
        } else {
            self.spell_out(&layout.decode(bytes))
        }
    }
}

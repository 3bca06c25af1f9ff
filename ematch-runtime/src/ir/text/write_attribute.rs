//! Prints attributes and locations.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Writer;
use super::alias_table::Hole;
use crate::ir::{Attribute, AttributeKind, FloatKind, Location, Name, Signedness, Type, TypeKind};

const BOOL: TypeKind = TypeKind::Integer(1, Signedness::Signless);

/// The type that is printed after an attribute.
fn printed_type(attribute: &Attribute) -> Option<&Type> {
    let integer = matches!(attribute.kind(), AttributeKind::Integer(..));
    attribute.ty().filter(|ty| *ty.kind() != TypeKind::None && !(integer && *ty.kind() == BOOL))
}

impl Writer {
    /// Appends an attribute with its type.
    pub fn attribute(&mut self, attribute: &Attribute) {
        self.attribute_without_type(attribute);
        if let Some(ty) = printed_type(attribute) {
            self.push(" : ");
            self.ty(ty);
        }
    }

    /// Appends an attribute without its `: type`.
    pub fn attribute_without_type(&mut self, attribute: &Attribute) {
        if !self.alias(attribute, Hole::Attribute) {
            self.spell_out(attribute);
        }
    }

    /// Appends an attribute, without its type if that is the default, `i64` or `f64`.
    pub fn attribute_without_default_type(&mut self, attribute: &Attribute) {
        match attribute.kind() {
            AttributeKind::Integer(value, ty)
                if *ty.kind() == TypeKind::Integer(64, Signedness::Signless) =>
            {
                self.integer(value)
            }
            AttributeKind::Float(bits, ty) if ty.float_kind() == Some(FloatKind::F64) => {
                match FloatKind::F64.decimal(*bits) {
                    Some(decimal) => self.push(&decimal),
                    None => self.attribute(attribute),
                }
            }
            _ => self.attribute(attribute),
        }
    }

    /// Appends `{a = 1 : i64, flag}`.
    pub fn dictionary<'e>(&mut self, entries: impl IntoIterator<Item = (&'e Name, &'e Attribute)>) {
        self.push("{");
        self.list(entries, |writer, (name, value)| {
            writer.name(name);
            if !matches!(value.kind(), AttributeKind::Unit) {
                writer.push(" = ");
                writer.attribute(value);
            }
        });
        self.push("}");
    }

    /// Appends an attribute itself, and not its alias, without its type.
    pub(super) fn spell_out(&mut self, attribute: &Attribute) {
        match attribute.kind() {
            AttributeKind::Unit => self.push("unit"),
            AttributeKind::Integer(value, ty) if *ty.kind() == BOOL => self.boolean(value.bit(0)),
            AttributeKind::Integer(value, _) => self.integer(value),
            AttributeKind::Float(bits, ty) => self.float(*bits, ty),
            AttributeKind::String(bytes, _) => self.string(bytes),
            AttributeKind::Type(ty) => self.spell_out_type(ty),
            AttributeKind::Array(elements) => {
                self.push("[");
                self.list(elements, Self::attribute_without_default_type);
                self.push("]");
            }
            AttributeKind::Dictionary(entries) => self.dictionary(entries.iter()),
            AttributeKind::Symbol(path) => {
                for (index, name) in path.iter().enumerate() {
                    self.push(if index > 0 { "::" } else { "" });
                    self.symbol(name);
                }
            }
            AttributeKind::DenseArray(ty, values) => self.dense_array(ty, values),
            AttributeKind::Dialect(text, _) => self.dialect_text(text, 0),
            AttributeKind::Dense(elements, ty) => self.dense(elements, ty),
            AttributeKind::Sparse(indices, values, _) => self.sparse(indices, values),
            AttributeKind::Resource(key, _) => self.resource(key),
            AttributeKind::Strided(strides, offset) => self.strided(strides, *offset),
            AttributeKind::Distinct(id, content) => self.distinct(*id, content),
            AttributeKind::AffineMap(map) => self.affine_map(map),
            AttributeKind::IntegerSet(set) => self.integer_set(set),
            AttributeKind::Custom(value) => {
                self.push("#ematch.custom<");
                self.string(value.to_string().as_bytes());
                self.push(">");
            }
            AttributeKind::Location(_) => {
                self.push("loc(");
                self.location_body(attribute);
                self.push(")");
            }
        }
    }

    pub(super) fn boolean(&mut self, value: bool) {
        self.push(if value { "true" } else { "false" });
    }

    pub(super) fn integer(&mut self, value: &BigInt) {
        let Some(small) = value.to_i64() else { return write!(self, "{value}") };
        self.push(if small < 0 { "-" } else { "" });
        self.number(small.unsigned_abs());
    }

    pub(super) fn float(&mut self, bits: u128, ty: &Type) {
        match ty.float_kind().and_then(|kind| kind.decimal(bits)) {
            Some(decimal) => self.push(&decimal),
            None => write!(self, "0x{bits:X}"),
        }
    }

    fn distinct(&mut self, id: u64, content: &Attribute) {
        self.push("distinct[");
        self.distinct_number(id);
        self.push("]<");
        if *content.kind() != AttributeKind::Unit {
            self.attribute(content);
        }
        self.push(">");
    }

    fn strided(&mut self, strides: &[Option<i64>], offset: Option<i64>) {
        let extent = |writer: &mut Self, extent: &Option<i64>| match extent {
            Some(known) => write!(writer, "{known}"),
            None => writer.push("?"),
        };
        self.push("strided<[");
        self.list(strides, extent);
        self.push("]");
        if offset != Some(0) {
            self.push(", offset: ");
            extent(self, &offset);
        }
        self.push(">");
    }
}

/// Locations.
impl Writer {
    /// Appends the `loc(…)` that follows an op, after [`Self::visit_op_location`].
    pub fn op_location(&mut self, location: &Attribute) {
        self.push("loc(");
        self.unvisited(|writer| writer.inner_location(location));
        self.push(")");
    }

    /// Appends the `loc(…)` that follows a block's argument. MLIR defines an alias for it, but
    /// prints it in place.
    pub fn argument_location(&mut self, location: &Attribute) {
        self.visit_alias(location, true);
        self.push("loc(");
        self.location_body(location);
        self.push(")");
    }

    fn inner_location(&mut self, location: &Attribute) {
        if !self.alias(location, Hole::Location) {
            self.location_body(location);
        }
    }

    /// Appends what is inside `loc(…)`.
    pub(super) fn location_body(&mut self, attribute: &Attribute) {
        let AttributeKind::Location(location) = attribute.kind() else {
            return self.attribute(attribute);
        };
        match location {
            Location::Unknown => self.push("unknown"),
            Location::File { file, start, end } => self.file_range(file, *start, *end),
            Location::Named(name, child) => {
                self.string(name.as_bytes());
                if let Some(child) = child {
                    self.push("(");
                    self.inner_location(child);
                    self.push(")");
                }
            }
            Location::CallSite(callee, caller) => {
                self.push("callsite(");
                self.inner_location(callee);
                self.push(" at ");
                self.inner_location(caller);
                self.push(")");
            }
            Location::Fused(parts, metadata) => {
                self.push("fused");
                if let Some(metadata) = metadata {
                    self.push("<");
                    self.attribute(metadata);
                    self.push(">");
                }
                self.push("[");
                self.list(parts, Self::inner_location);
                self.push("]");
            }
        }
    }

    fn file_range(&mut self, file: &str, start: (u32, u32), end: (u32, u32)) {
        self.string(file.as_bytes());
        write!(self, ":{}:{}", start.0, start.1);
        if end.0 != start.0 {
            write!(self, " to {}:{}", end.0, end.1);
        } else if end.1 != start.1 {
            write!(self, " to :{}", end.1);
        }
    }
}

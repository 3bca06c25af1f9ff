//! Prints types.

use super::Writer;
use super::alias_table::Hole;
use crate::ir::{Container, Dimension, Shaped, Signedness, Type, TypeKind};

impl Writer {
    /// Appends a type.
    pub fn ty(&mut self, ty: &Type) {
        let may_have_alias = match ty.kind() {
            TypeKind::Dialect(text) => text.is_shared(),
            kind => matches!(kind, TypeKind::Tuple(_)),
        };
        if !(may_have_alias && self.alias(&ty.clone().into(), Hole::Attribute)) {
            self.spell_out_type(ty);
        }
    }

    /// Appends `a, b`.
    pub fn types<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) {
        self.list(types, Self::ty);
    }

    /// Appends what follows an arrow: `a`, `()` or `(a, b)`.
    pub fn result_types<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) {
        let mut types = types.into_iter().peekable();
        match types.next() {
            Some(only)
                if types.peek().is_none() && !matches!(only.kind(), TypeKind::Function(..)) =>
            {
                self.ty(only)
            }
            first => {
                self.push("(");
                self.types(first.into_iter().chain(types));
                self.push(")");
            }
        }
    }

    /// Appends `(a, b) -> c`.
    pub fn function_type<'t>(
        &mut self,
        inputs: impl IntoIterator<Item = &'t Type>,
        results: impl IntoIterator<Item = &'t Type>,
    ) {
        self.push("(");
        self.types(inputs);
        self.push(") -> ");
        self.result_types(results);
    }

    /// Appends a type itself, and not its alias.
    pub(super) fn spell_out_type(&mut self, ty: &Type) {
        match ty.kind() {
            TypeKind::Integer(width, signedness) => {
                self.push(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.number((*width).into());
            }
            TypeKind::Index => self.push("index"),
            TypeKind::Float(kind) => self.push(kind.name()),
            TypeKind::None => self.push("none"),
            TypeKind::Function(inputs, results) => self.function_type(inputs, results),
            TypeKind::Dialect(text) => self.dialect_text(text, 0),
            TypeKind::Complex(part) => self.wrapped_types("complex<", std::slice::from_ref(part)),
            TypeKind::Tuple(types) => self.wrapped_types("tuple<", types),
            TypeKind::Shaped(shaped) => self.shaped(shaped),
        }
    }

    fn wrapped_types(&mut self, opening: &str, types: &[Type]) {
        self.push(opening);
        self.types(types);
        self.push(">");
    }

    fn shaped(&mut self, Shaped { container, shape, element }: &Shaped) {
        self.push(match container {
            Container::Vector => "vector<",
            Container::Tensor { .. } => "tensor<",
            Container::MemRef { .. } => "memref<",
        });
        if shape.is_none() {
            self.push("*x");
        }
        for dimension in shape.iter().flatten() {
            match *dimension {
                Dimension::Fixed(size) => self.number(size),
                Dimension::Scalable(size) => write!(self, "[{size}]"),
                Dimension::Dynamic => self.push("?"),
            }
            self.push("x");
        }
        self.ty(element);
        match container {
            Container::Tensor { encoding: Some(encoding) } => {
                self.push(", ");
                self.attribute(encoding);
            }
            Container::MemRef { layout, memory_space } => {
                for attribute in layout.iter().chain(memory_space) {
                    self.push(", ");
                    self.attribute_without_default_type(attribute);
                }
            }
            _ => {}
        }
        self.push(">");
    }
}

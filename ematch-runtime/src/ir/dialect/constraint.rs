//! Which types a value may have, and which attributes a property may hold.

use std::fmt;
use std::sync::Arc;

use num_bigint::Sign;

use super::Enum;
use crate::ir::{Attribute, AttributeKind, Container, Name, Signedness, Type, TypeKind};

/// A set of types.
#[derive(Clone, Debug, Default)]
pub(in crate::ir) enum TypeConstraint {
    #[default]
    Any,
    Exactly(Type),
    /// A dialect's type of this name, with any parameters. Custom syntax may leave out the name.
    Dialect(Name),
    Class(&'static TypeClass),
    /// A type of a shaped class, whose elements meet a constraint.
    Holding(&'static TypeClass, Arc<Self>),
    /// A type that meets a constraint, or a vector or tensor of such.
    Like(Arc<Self>),
    OneOf(Arc<[Self]>),
}

/// A set of types that description files can name.
#[derive(Debug)]
pub(in crate::ir) struct TypeClass {
    pub name: &'static str,
    contains: fn(&Type) -> bool,
}

pub(super) const TYPE_CLASSES: &[TypeClass] = &[
    TypeClass { name: "integer", contains: |ty| matches!(ty.kind(), TypeKind::Integer(..)) },
    TypeClass {
        name: "signless",
        contains: |ty| matches!(ty.kind(), TypeKind::Integer(_, Signedness::Signless)),
    },
    TypeClass { name: "float", contains: |ty| matches!(ty.kind(), TypeKind::Float(_)) },
    TypeClass { name: "complex", contains: |ty| matches!(ty.kind(), TypeKind::Complex(_)) },
    TypeClass { name: "function", contains: |ty| matches!(ty.kind(), TypeKind::Function(..)) },
    TypeClass { name: "vector", contains: |ty| matches!(container(ty), Some(Container::Vector)) },
    TypeClass { name: "tensor", contains: Type::is_tensor },
    TypeClass {
        name: "memref",
        contains: |ty| matches!(container(ty), Some(Container::MemRef { .. })),
    },
];

fn container(ty: &Type) -> Option<&Container> {
    Some(&ty.as_shaped()?.container)
}

/// Whether the text of a dialect's type or attribute is `name` or `name<…>`.
fn is_named(text: &str, name: &str) -> bool {
    text.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('<'))
}

impl TypeConstraint {
    pub fn admits(&self, ty: &Type) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(wanted) => wanted == ty,
            Self::Dialect(name) => matches!(ty.kind(), TypeKind::Dialect(it) if is_named(it, name)),
            Self::Class(class) => (class.contains)(ty),
            Self::Holding(class, element) => {
                (class.contains)(ty) && element.admits(ty.element_type())
            }
            Self::Like(scalar) => match container(ty) {
                None | Some(Container::MemRef { .. }) => scalar.admits(ty),
                Some(_) => scalar.admits(ty.element_type()),
            },
            Self::OneOf(choices) => choices.iter().any(|choice| choice.admits(ty)),
        }
    }

    /// How many constraints this one is made of, which bounds the work of a check.
    pub(super) fn size(&self) -> usize {
        1 + match self {
            Self::Any | Self::Exactly(_) | Self::Dialect(_) | Self::Class(_) => 0,
            Self::Holding(_, inner) | Self::Like(inner) => inner.size(),
            Self::OneOf(choices) => choices.iter().map(Self::size).sum(),
        }
    }
}

impl fmt::Display for TypeConstraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any type"),
            Self::Exactly(ty) => write!(f, "'{ty}'"),
            Self::Dialect(name) => write!(f, "'!{name}'"),
            Self::Class(class) if class.name == "signless" => f.write_str("signless integer"),
            Self::Class(class) => f.write_str(class.name),
            Self::Holding(class, element) => write!(f, "{} of ({element})", class.name),
            Self::Like(scalar) => write!(f, "{scalar} (or a vector or tensor of that)"),
            Self::OneOf(choices) => {
                let choices: Vec<String> = choices.iter().map(Self::to_string).collect();
                f.write_str(&choices.join(" or "))
            }
        }
    }
}

/// The attributes that a [`Property`](super::Property) admits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PropertyKind {
    /// Any attribute.
    Any,
    /// An attribute that has a type.
    Typed,
    /// `unit`.
    Unit,
    /// `true` or `false`.
    Bool,
    /// An integer of any type.
    AnyInteger,
    /// An integer of this type.
    Integer(Type),
    /// An integer of this type that is not negative.
    Natural(Type),
    /// A float of this type.
    Float(Type),
    /// A string.
    String,
    /// A string that names a symbol, written `@name` in custom syntax.
    SymbolName,
    /// A reference to a symbol.
    Symbol,
    /// A type.
    Type,
    /// A dictionary.
    Dictionary,
    /// An affine map, written without `affine_map<…>` in custom syntax.
    AffineMap,
    /// An array whose elements are of one kind.
    Array(Box<PropertyKind>),
    /// `array<i32: 1, 2>` with this element type, written `[1, 2]` in custom syntax.
    DenseArray(Type),
    /// A case of an enum, or a set of flags.
    Enum(Arc<Enum>),
    /// A dialect's attribute of this name, written `<…>` without the name in custom syntax.
    Dialect(Name),
}

impl PropertyKind {
    /// Whether an attribute is of this kind.
    pub fn admits(&self, attribute: &Attribute) -> bool {
        use AttributeKind as Kind;
        match (self, attribute.kind()) {
            (Self::Any, _)
            | (Self::Unit, Kind::Unit)
            | (Self::AnyInteger, Kind::Integer(..))
            | (Self::String | Self::SymbolName, Kind::String(..))
            | (Self::Symbol, Kind::Symbol(_))
            | (Self::Type, Kind::Type(_))
            | (Self::AffineMap, Kind::AffineMap(_))
            | (Self::Dictionary, Kind::Dictionary(_)) => true,
            (Self::Typed, _) => attribute.ty().is_some(),
            (Self::Bool, Kind::Integer(_, ty)) => {
                matches!(ty.kind(), TypeKind::Integer(1, Signedness::Signless))
            }
            (Self::Integer(wanted), Kind::Integer(_, ty))
            | (Self::Float(wanted), Kind::Float(_, ty))
            | (Self::DenseArray(wanted), Kind::DenseArray(ty, _)) => wanted == ty,
            (Self::Natural(wanted), Kind::Integer(value, ty)) => {
                wanted == ty && value.sign() != Sign::Minus
            }
            (Self::Array(kind), Kind::Array(items)) => items.iter().all(|item| kind.admits(item)),
            (Self::Enum(cases), _) => cases.value(attribute).is_some(),
            (Self::Dialect(name), Kind::Dialect(text, None)) => is_named(text, name),
            _ => false,
        }
    }
}

/// Describes the kind in the wording of MLIR's verifier.
impl fmt::Display for PropertyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let integer = |ty: &Type| match ty.kind() {
            TypeKind::Integer(width, Signedness::Signless) => {
                format!("{width}-bit signless integer")
            }
            _ => ty.to_string(),
        };
        match self {
            Self::Any => f.write_str("any attribute"),
            Self::Typed => f.write_str("attribute that has a type"),
            Self::Unit => f.write_str("unit attribute"),
            Self::Bool => f.write_str("bool attribute"),
            Self::AnyInteger => f.write_str("integer attribute"),
            Self::Integer(ty) => write!(f, "{} attribute", integer(ty)),
            Self::Natural(ty) => write!(f, "{} attribute whose value is non-negative", integer(ty)),
            Self::Float(ty) => write!(f, "{ty} attribute"),
            Self::String | Self::SymbolName => f.write_str("string attribute"),
            Self::Symbol => f.write_str("symbol reference attribute"),
            Self::Type => f.write_str("any type attribute"),
            Self::AffineMap => f.write_str("AffineMap attribute"),
            Self::Dictionary => f.write_str("dictionary of named attribute values"),
            Self::Array(element) => match **element {
                Self::Any => f.write_str("array attribute"),
                Self::Type => f.write_str("type array attribute"),
                Self::String => f.write_str("string array attribute"),
                _ => write!(f, "array whose elements are each: {element}"),
            },
            Self::DenseArray(ty) => write!(f, "{ty} dense array attribute"),
            Self::Dialect(name) => write!(f, "#{name} attribute"),
            Self::Enum(cases) => f.write_str(&cases.choices()),
        }
    }
}

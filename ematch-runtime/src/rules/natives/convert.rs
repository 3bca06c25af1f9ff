//! Between pdl handles and Rust values. Numbers are in the module beside this one.

use crate::ir::{Attribute, AttributeKind, Body, Type, shapes};
use crate::pattern::Kind;
use crate::rules::{Item, Op, Value};

/// A Rust type that a native can take.
///
/// | Handle | Rust types |
/// | --- | --- |
/// | `!pdl.value`, `!pdl.operation`, `!pdl.type` | [`Value`], [`Op`], [`Type`] |
/// | `!pdl.attribute` | [`Attribute`], any integer, `Int`, `Float`, `bool`, `f32`, `f64`, `String` |
/// | `!pdl.attribute` | `Vec<i64>` for a list of integers, and [`Body`] |
/// | `!pdl.range<…>` | a `Vec` of [`Value`], [`Op`], [`Type`] or [`Attribute`] |
///
/// An integer converts if it fits. A signless one is read as unsigned for an unsigned Rust type, so
/// `-1 : i8` is 255 as a `u64`. A float converts if its format is no wider than the Rust type.
///
/// Implement it to bind attributes as a type of your own:
///
/// ```
/// # use ematch_runtime::rules::FromItem;
/// # use ematch_runtime::ir::Attribute;
/// struct Even(i64);
///
/// impl FromItem for Even {
///     fn from_attribute(attribute: &Attribute) -> Option<Self> {
///         attribute.as_i64().filter(|n| n % 2 == 0).map(Even)
///     }
/// }
/// ```
pub trait FromItem: Sized {
    #[doc(hidden)]
    const KIND: Kind = Kind::Attribute;

    #[doc(hidden)]
    fn from_item(item: &Item) -> Option<Self> {
        let Item::Attribute(attribute) = item else { return None };
        Self::from_attribute(attribute)
    }

    /// The attribute as this type. With `None` the rule does not match.
    fn from_attribute(attribute: &Attribute) -> Option<Self>;
}

/// A Rust type that a native can return: those of [`FromItem`], and `&str`.
///
/// A number becomes an attribute of the type of the first argument that has a type. An integer
/// wraps to an integer type and a float is rounded to a float type; a vector type gives a splat. An
/// integer becomes a float only if that is exact. In any other case the rule does not match. With
/// no typed argument an integer is an `i64`, and a float keeps its format.
///
/// Only ematch implements this trait.
pub trait IntoItem: Sized {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn into_item(self, ty: Option<&Type>) -> Option<Item>;

    /// This as an attribute, of type `ty` if it is a number.
    fn into_attribute(self, ty: &Type) -> Option<Attribute> {
        match self.into_item(Some(ty))? {
            Item::Attribute(attribute) => Some(attribute),
            Item::Type(ty) => Some(ty.into()),
            _ => None,
        }
    }
}

macro_rules! handle {
    ($ty:ty, $one:ident, $many:ident) => {
        handle!(@ $ty, $one, Clone::clone);
        handle!(@ Vec<$ty>, $many, |range: &[$ty]| range.to_vec());
        handle!(@ #[doc(hidden)] smallvec::SmallVec<[$ty; 4]>, $many, Clone::clone);
    };
    (@ $(#[$hidden:meta])? $ty:ty, $kind:ident, $copy:expr) => {
        $(#[$hidden])?
        impl FromItem for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn from_item(item: &Item) -> Option<Self> {
                let Item::$kind(contents) = item else { return None };
                Some($copy(contents))
            }

            fn from_attribute(attribute: &Attribute) -> Option<Self> {
                Self::from_item(&match (Kind::$kind, attribute.kind()) {
                    (Kind::Type, AttributeKind::Type(ty)) => Item::Type(ty.clone()),
                    _ => Item::Attribute(attribute.clone()),
                })
            }
        }

        $(#[$hidden])?
        impl IntoItem for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn into_item(self, _: Option<&Type>) -> Option<Item> {
                Some(Item::$kind(self.into()))
            }
        }
    };
}

handle!(Value, Value, Values);
handle!(Op, Operation, Operations);
handle!(Type, Type, Types);
handle!(Attribute, Attribute, Attributes);

impl FromItem for String {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        attribute.as_str().map(Self::from)
    }
}

impl IntoItem for &str {
    const KIND: Kind = Kind::Attribute;

    fn into_item(self, _: Option<&Type>) -> Option<Item> {
        Some(Item::Attribute(Attribute::string(self)))
    }
}

impl IntoItem for String {
    const KIND: Kind = Kind::Attribute;

    fn into_item(self, ty: Option<&Type>) -> Option<Item> {
        self.as_str().into_item(ty)
    }
}

impl FromItem for Vec<i64> {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        shapes::list(attribute)
    }
}

impl IntoItem for Vec<i64> {
    const KIND: Kind = Kind::Attribute;

    fn into_item(self, _: Option<&Type>) -> Option<Item> {
        shapes::typed_list(&self, &Type::integer(64)).map(Item::Attribute)
    }
}

impl FromItem for Body {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        attribute.as_custom().cloned()
    }
}

impl IntoItem for Body {
    const KIND: Kind = Kind::Attribute;

    fn into_item(self, _: Option<&Type>) -> Option<Item> {
        Some(Item::Attribute(self.into()))
    }
}

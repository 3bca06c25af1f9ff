//! Between attributes and the numbers that know their width. A splat stands for its element.

use super::{FromItem, IntoItem};
use crate::arith::{FastMath, Float, FloatPredicate, Int, IntPredicate, Scalar};
use crate::ir::{Attribute, Type};
use crate::pattern::Kind;
use crate::rules::Item;

macro_rules! scalar {
    ($($variant:ident),*) => {$(
        impl FromItem for $variant {
            fn from_attribute(attribute: &Attribute) -> Option<Self> {
                let Scalar::$variant(number) = Scalar::from_attribute(attribute)? else { return None };
                Some(number)
            }
        }

        /// The number keeps its width. It takes the offered type only if that has the same.
        impl IntoItem for $variant {
            const KIND: Kind = Kind::Attribute;

            fn into_item(self, ty: Option<&Type>) -> Option<Item> {
                let number = Scalar::from(self);
                let offered = ty.and_then(|ty| number.to_attribute(ty));
                offered.or_else(|| number.to_attribute(&number.ty().to_type())).map(Item::Attribute)
            }

            fn into_attribute(self, ty: &Type) -> Option<Attribute> {
                Scalar::from(self).to_attribute(ty)
            }
        }
    )*};
}

scalar!(Int, Float);

macro_rules! predicate {
    ($($ty:ty),*) => {$(
        #[doc(hidden)]
        impl FromItem for $ty {
            fn from_attribute(attribute: &Attribute) -> Option<Self> {
                <$ty>::from_attribute(attribute)
            }
        }

        #[doc(hidden)]
        impl IntoItem for $ty {
            const KIND: Kind = Kind::Attribute;

            fn into_item(self, _: Option<&Type>) -> Option<Item> {
                Some(Item::Attribute(self.to_attribute()))
            }
        }
    )*};
}

predicate!(IntPredicate, FloatPredicate);

#[doc(hidden)]
impl FromItem for FastMath {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        FastMath::from_attribute(attribute)
    }
}

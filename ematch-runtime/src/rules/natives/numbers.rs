//! Between attributes and Rust's numbers. A splat stands for its element.

use num_bigint::BigInt;

use super::{FromItem, IntoItem};
use crate::arith::{Float, Format, Int, Scalar, ScalarType};
use crate::ir::{Attribute, Signedness, Type, TypeKind};
use crate::pattern::Kind;
use crate::rules::Item;

macro_rules! number {
    ($($ty:ty),* => $read:expr, $write:expr) => {$(
        impl FromItem for $ty {
            fn from_attribute(attribute: &Attribute) -> Option<Self> {
                $read(attribute)
            }
        }

        impl IntoItem for $ty {
            const KIND: Kind = Kind::Attribute;

            fn into_item(self, ty: Option<&Type>) -> Option<Item> {
                $write(self, ty).map(Item::Attribute)
            }
        }
    )*};
}

number!(i8, i16, i32, i64, i128, isize => |it| read_integer(it, true), write_integer);
number!(u8, u16, u32, u64, u128, usize => |it| read_integer(it, false), write_integer);
number!(bool => read_bool, |value, _| Some(Attribute::bool(value)));
number!(f32 => |it| Some(read_float(it, Format::F32)? as f32), |x, ty| write_float(x, ty, Format::F32));
number!(f64 => |it| read_float(it, Format::F64), |x, ty| write_float(x, ty, Format::F64));

/// `signed` says how to read a signless integer.
fn read_integer<T: TryFrom<i128> + TryFrom<u128>>(
    attribute: &Attribute,
    signed: bool,
) -> Option<T> {
    let signed = match attribute.ty()?.element_type().kind() {
        TypeKind::Integer(_, Signedness::Signed) => true,
        TypeKind::Integer(_, Signedness::Unsigned) => false,
        _ => signed,
    };
    let int = Int::from_attribute(attribute)?;
    if signed { int.to_i128()?.try_into().ok() } else { int.to_u128()?.try_into().ok() }
}

fn write_integer(value: impl Into<BigInt>, ty: Option<&Type>) -> Option<Attribute> {
    let (value, ty) = (value.into(), ty.cloned().unwrap_or_else(|| Type::integer(64)));
    let number = match ScalarType::of(&ty)? {
        ScalarType::Int(width) => Int::from_big(width, &value).into(),
        float => {
            let whole = Int::from_big(u32::try_from(value.bits() + 1).ok()?, &value);
            Scalar::from(whole).convert_exactly(float)?
        }
    };
    number.to_attribute(&ty)
}

fn read_bool(attribute: &Attribute) -> Option<bool> {
    Int::from_attribute(attribute).filter(|int| int.width() == 1).map(|int| !int.is_zero())
}

fn read_float(attribute: &Attribute, widest: Format) -> Option<f64> {
    Float::from_attribute(attribute).filter(|it| it.format().width() <= widest.width())?.to_f64()
}

fn write_float(value: impl Into<f64>, ty: Option<&Type>, own: Format) -> Option<Attribute> {
    let ty = ty.cloned().unwrap_or_else(|| Type::float(own.kind()));
    let ScalarType::Float(format) = ScalarType::of(&ty)? else { return None };
    Scalar::from(Float::from_f64(format, value.into())).to_attribute(&ty)
}

//! Between attributes and Rust's numbers.

use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::{FromItem, IntoItem};
use crate::interp::Item;
use crate::ir::{Attribute, AttributeKind, FloatKind, Signedness, Type, TypeKind};
use crate::pattern::Kind;

macro_rules! number {
    ($($ty:ty),* => $read:expr, $write:expr) => {$(
        impl FromItem for $ty {
            const KIND: Kind = Kind::Attribute;

            fn from_item(item: &Item) -> Option<Self> {
                let Item::Attribute(attribute) = item else { return None };
                Self::from_attribute(attribute)
            }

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

number!(i8, i16, i32, i64, i128, isize => signed, integer);
number!(u8, u16, u32, u64, u128, usize, BigUint => unsigned, integer);
number!(BigInt => |attribute| parts(attribute).map(|(value, _)| value.clone()), integer);
number!(bool => boolean, |value, _| Some(Attribute::bool(value)));
number!(f32 => single, |value: f32, ty| float(value.into(), ty, FloatKind::F32));
number!(f64 => double, |value, ty| float(value, ty, FloatKind::F64));

fn parts(attribute: &Attribute) -> Option<(&BigInt, &Type)> {
    let AttributeKind::Integer(value, ty) = attribute.kind() else { return None };
    Some((value, ty))
}

fn signed<T: for<'a> TryFrom<&'a BigInt>>(attribute: &Attribute) -> Option<T> {
    parts(attribute)?.0.try_into().ok()
}

fn unsigned<T: for<'a> TryFrom<&'a BigInt>>(attribute: &Attribute) -> Option<T> {
    let (value, ty) = parts(attribute)?;
    if value.sign() != Sign::Minus || matches!(ty.kind(), TypeKind::Integer(_, Signedness::Signed))
    {
        return value.try_into().ok();
    }
    T::try_from(&(value + (BigInt::from(1) << ty.integer_width()?))).ok()
}

fn boolean(attribute: &Attribute) -> Option<bool> {
    let (value, ty) = parts(attribute)?;
    (ty.integer_width() == Some(1)).then_some(value.sign() != Sign::NoSign)
}

fn integer(value: impl Into<BigInt>, ty: Option<&Type>) -> Option<Attribute> {
    let ty = ty.cloned().unwrap_or_else(|| Type::integer(64));
    let value = value.into();
    if let TypeKind::Float(format) = *ty.kind() {
        let exact = Quad::from_i128(i128::try_from(value).ok()?).value;
        return Some(rounded(exact, format));
    }
    ty.integer_width().map(|_| Attribute::integer(value, ty))
}

fn single(attribute: &Attribute) -> Option<f32> {
    let AttributeKind::Float(bits, ty) = attribute.kind() else { return None };
    let bits = match ty.kind() {
        TypeKind::Float(FloatKind::BF16) => convert::<_, Single>(BFloat::from_bits(*bits)),
        TypeKind::Float(FloatKind::F16) => convert::<_, Single>(Half::from_bits(*bits)),
        TypeKind::Float(FloatKind::F32) => *bits,
        _ => return None,
    };
    Some(f32::from_bits(bits as u32))
}

fn double(attribute: &Attribute) -> Option<f64> {
    match attribute.kind() {
        AttributeKind::Float(bits, ty) if *ty.kind() == TypeKind::Float(FloatKind::F64) => {
            Some(f64::from_bits(*bits as u64))
        }
        _ => single(attribute).map(f64::from),
    }
}

fn float(value: f64, ty: Option<&Type>, own_format: FloatKind) -> Option<Attribute> {
    let format = match ty.map(Type::kind) {
        Some(TypeKind::Float(format)) => *format,
        Some(_) => return None,
        None => own_format,
    };
    let exact = convert::<_, Quad>(Double::from_bits(value.to_bits().into()));
    Some(rounded(Quad::from_bits(exact), format))
}

fn rounded(value: Quad, format: FloatKind) -> Attribute {
    let bits = match format {
        FloatKind::BF16 => convert::<_, BFloat>(value),
        FloatKind::F16 => convert::<_, Half>(value),
        FloatKind::F32 => convert::<_, Single>(value),
        FloatKind::F64 => convert::<_, Double>(value),
        FloatKind::F80 => convert::<_, X87DoubleExtended>(value),
        FloatKind::F128 => value.to_bits(),
        narrow => narrow.nearest(f64::from_bits(convert::<_, Double>(value) as u64)),
    };
    Attribute::new(AttributeKind::Float(bits, Type::float(format)))
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> u128 {
    value.convert(&mut false).value.to_bits()
}

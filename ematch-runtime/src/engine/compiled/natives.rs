//! What generated natives call. Throughout, `None` means that the rule does not match.

use super::{Kind, Outcome};
use crate::arith::Scalar;
use crate::ir::{Attribute, Error, Type};
use crate::rules::spelt::{as_type, number_type};
use crate::rules::{Context, FromItem, IntoItem, Item, Op, Side, Value, Values};

/// Runs the body of a native, in which `?` on an `Option` gives up the match.
#[inline]
pub fn attempt(body: impl FnOnce() -> Option<Result<(), Error>>) -> Outcome {
    body().transpose().map(|matched| matched.is_some())
}

/// Runs a `rust` block, in which `?` passes an error on.
pub fn run<'a, T>(
    cx: &mut Context<'a>,
    block: impl FnOnce(&mut Context<'a>) -> Result<T, Error>,
) -> Result<T, Error> {
    block(cx)
}

/// An argument that is a type.
#[inline]
pub fn type_argument(arguments: &[Item], index: usize) -> Option<&Type> {
    as_type(arguments.get(index)?)
}

#[inline]
fn attribute(arguments: &[Item], index: usize) -> Option<&Attribute> {
    match arguments.get(index)? {
        Item::Attribute(attribute) => Some(attribute),
        _ => None,
    }
}

/// What a rule can bind an attribute as.
#[diagnostic::on_unimplemented(
    message = "an attribute cannot be bound as `{Self}`",
    label = "expected a number, a `bool`, a `String`, a `Type`, or a type of your own that implements `FromItem`"
)]
pub trait Bindable: Sized {
    /// The attribute as this type, if it converts.
    fn convert(attribute: &Attribute) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: FromItem> Bindable for T {
    fn convert(attribute: &Attribute) -> Option<Self> {
        const {
            assert!(
                is_attribute(T::KIND),
                "an attribute cannot be bound as a value, an op or a range"
            )
        };
        T::from_attribute(attribute)
    }
}

/// An attribute, as the Rust type that a rule bound it with.
pub fn bind<T: Bindable>(arguments: &[Item], index: usize) -> Option<T> {
    T::convert(attribute(arguments, index)?)
}

const fn is_attribute(kind: Kind) -> bool {
    matches!(kind, Kind::Attribute | Kind::Type)
}

/// What the Rust of a computed attribute can give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an attribute",
    label = "expected an `Attribute`, a number, a `bool`, a string, or an `Option` of one"
)]
pub trait Computed {
    /// The attribute, whose type is `ty` if it is a bare number.
    fn attribute(self, ty: Option<&Type>) -> Option<Attribute>;
}

#[diagnostic::do_not_recommend]
impl<T: IntoItem> Computed for T {
    fn attribute(self, ty: Option<&Type>) -> Option<Attribute> {
        const { assert!(is_attribute(T::KIND), "a value, an op or a range cannot be an attribute") };
        match self.into_item(ty)? {
            Item::Attribute(attribute) => Some(attribute),
            Item::Type(ty) => Some(ty.into()),
            _ => None,
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Computed> Computed for Option<T> {
    fn attribute(self, ty: Option<&Type>) -> Option<Attribute> {
        self?.attribute(ty)
    }
}

/// A computed attribute. That of a constant op must have the op's type.
pub fn computed_attribute(
    value: impl Computed,
    ty: Option<&Type>,
    of_constant: bool,
) -> Option<Item> {
    let mut attribute = value.attribute(number_type(ty))?;
    if of_constant && attribute.ty() != ty {
        // A scalar stands for its splat.
        let ty = ty.filter(|ty| attribute.ty() == Some(ty.element_type()))?;
        attribute = Scalar::from_attribute(&attribute)?.to_attribute(ty)?;
    }
    Some(Item::Attribute(attribute))
}

/// What the Rust of a computed payload of type `T` can give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a payload of type `{T}`",
    label = "expected `{T}`, or an `Option` of it",
    note = "if another atom is meant, name it: `atom {{ payload = {{ … }} }}`"
)]
#[doc(hidden)]
pub trait ComputedPayload<T> {
    /// The payload as an attribute.
    fn payload(self) -> Option<Attribute>;
}

macro_rules! payload {
    ($($from:ty => $to:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ComputedPayload<$to> for $from {
            fn payload(self) -> Option<Attribute> {
                Some($convert(self))
            }
        }
    )*};
}

payload! {
    i64 => i64, Attribute::from;
    f64 => f64, Attribute::from;
    bool => bool, Attribute::from;
    Type => Type, Attribute::from;
    &str => String, Attribute::string;
    &String => String, Attribute::string;
    String => String, |text: String| Attribute::string(&text);
}

#[diagnostic::do_not_recommend]
impl<T, P: ComputedPayload<T>> ComputedPayload<T> for Option<P> {
    fn payload(self) -> Option<Attribute> {
        self?.payload()
    }
}

/// A computed payload of a declared op.
pub fn computed_payload<T>(value: impl ComputedPayload<T>) -> Option<Item> {
    value.payload().map(Item::Attribute)
}

/// What the Rust of a computed type can give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a type",
    label = "expected a `Type` or an `Option<Type>`"
)]
pub trait ComputedType {
    /// The type.
    fn ty(self) -> Option<Type>;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Option<Type>>> ComputedType for T {
    fn ty(self) -> Option<Type> {
        self.into()
    }
}

/// A computed type.
pub fn computed_type(value: impl ComputedType) -> Option<Type> {
    value.ty()
}

/// What a right-hand side in Rust can give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot replace an op",
    label = "expected a `Value`, an `Op`, a `Vec<Value>`, or an `Option` of one"
)]
#[doc(hidden)]
pub trait Replacement {
    /// The values that take the place of the op's results.
    fn values(self, cx: &mut Context<'_>) -> Option<Values>;
}

#[diagnostic::do_not_recommend]
impl Replacement for Value {
    #[inline]
    fn values(self, _: &mut Context<'_>) -> Option<Values> {
        Some(Values::from_slice(&[self]))
    }
}

#[diagnostic::do_not_recommend]
impl Replacement for Vec<Value> {
    fn values(self, _: &mut Context<'_>) -> Option<Values> {
        Some(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl Replacement for Op {
    fn values(self, cx: &mut Context<'_>) -> Option<Values> {
        Some(cx.host().values(self, Side::Results))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Replacement> Replacement for Option<T> {
    fn values(self, cx: &mut Context<'_>) -> Option<Values> {
        self?.values(cx)
    }
}

/// Replaces an op by what a block of Rust gave.
pub fn replace(
    cx: &mut Context<'_>,
    op: Op,
    with: Result<impl Replacement, Error>,
) -> Option<Result<(), Error>> {
    match with {
        Ok(with) => with.values(cx).map(|values| cx.replace(op, &values)),
        Err(error) => Some(Err(error)),
    }
}

//! What generated natives call. Throughout, `None` means that the rule does not match.

use super::{Kind, Outcome, get};
use crate::eval::Scalar;
use crate::interp::spelt::{as_type, number_type};
use crate::interp::{
    Callable, Context, FromItem, IntoItem, Item, Items, NativeKind, Natives, Op, Returned, Side,
    Value, Verdict, WithContext,
};
use crate::ir::{Attribute, AttributeKind, Error, Type};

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
pub fn type_argument(arguments: &[Item], index: usize) -> Option<&Type> {
    as_type(arguments.get(index)?)
}

fn attribute(arguments: &[Item], index: usize) -> Option<&Attribute> {
    match arguments.get(index)? {
        Item::Attribute(attribute) => Some(attribute),
        _ => None,
    }
}

/// An attribute, as the Rust type that a rule bound it with.
pub fn bind<T: FromItem>(arguments: &[Item], index: usize) -> Option<T> {
    const { assert!(is_attribute(T::KIND), "an attribute cannot be bound as a value, an op or a range") };
    match (T::KIND, attribute(arguments, index)?.kind()) {
        (Kind::Type, AttributeKind::Type(ty)) => T::from_item(&Item::Type(ty.clone())),
        _ => get(arguments, index),
    }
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

/// A computed type.
pub fn computed_type(value: impl Into<Option<Type>>) -> Option<Type> {
    value.into()
}

/// What a right-hand side in Rust can give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot replace an op",
    label = "expected a `Value`, an `Op`, a `Vec<Value>`, or an `Option` of one"
)]
pub trait Replacement {
    /// The values that take the place of the op's results.
    fn values(self, cx: &mut Context<'_>) -> Option<Vec<Value>>;
}

impl Replacement for Value {
    fn values(self, _: &mut Context<'_>) -> Option<Vec<Value>> {
        Some(vec![self])
    }
}

impl Replacement for Vec<Value> {
    fn values(self, _: &mut Context<'_>) -> Option<Vec<Value>> {
        Some(self)
    }
}

impl Replacement for Op {
    fn values(self, cx: &mut Context<'_>) -> Option<Vec<Value>> {
        Some(cx.host().values(self, Side::Results).into_vec())
    }
}

impl<T: Replacement> Replacement for Option<T> {
    fn values(self, cx: &mut Context<'_>) -> Option<Vec<Value>> {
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

/// The shape of a function that takes `COUNT` arguments from a pattern.
#[diagnostic::on_unimplemented(
    message = "the included file calls this native with {COUNT} argument(s)",
    label = "this takes another number"
)]
pub trait Takes<const COUNT: usize> {}

macro_rules! takes {
    ($($count:literal: ($($ty:ident),*)),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($ty),*> Takes<$count> for fn($($ty),*) {}
        #[diagnostic::do_not_recommend]
        impl<$($ty),*> Takes<$count> for (WithContext, fn($($ty),*)) {}
    )*};
}

takes!(
    0: (), 1: (A), 2: (A, B), 3: (A, B, C), 4: (A, B, C, D), 5: (A, B, C, D, E),
    6: (A, B, C, D, E, F), 7: (A, B, C, D, E, F, G), 8: (A, B, C, D, E, F, G, H)
);

/// Calls a constraint that an `include` binds. `kinds` are those of the call's arguments and results.
pub fn call_constraint<const COUNT: usize, M: Takes<COUNT>, F: Callable<M, Output: Verdict>>(
    function: F,
    kinds: ([Kind; COUNT], &[Kind]),
    (cx, arguments, results): (&mut Context<'_>, &[Item], &mut Items),
) -> Outcome {
    check_kinds((&F::kinds(), &F::Output::kinds()), (&kinds.0, kinds.1))?;
    let Some(output) = function.call(cx, arguments) else { return Ok(false) };
    output.deliver(cx.first_type(arguments), results)
}

/// Like [`call_constraint`], for a rewrite.
pub fn call_rewrite<const COUNT: usize, M: Takes<COUNT>, F: Callable<M, Output: Returned>>(
    function: F,
    kinds: ([Kind; COUNT], &[Kind]),
    (cx, arguments, results): (&mut Context<'_>, &[Item], &mut Items),
) -> Outcome {
    check_kinds((&F::kinds(), &F::Output::kinds()), (&kinds.0, kinds.1))?;
    let Some(output) = function.call(cx, arguments) else { return Ok(false) };
    output.deliver(cx.first_type(arguments), results)
}

/// Calls a native that an included file has without binding it.
pub fn call_built_in(
    kind: NativeKind,
    name: &str,
    kinds: (&[Kind], &[Kind]),
    (cx, arguments, results): (&mut Context<'_>, &[Item], &mut Items),
) -> Outcome {
    let native = Natives::built_in().get(kind, name).expect("the macro knows the built-in natives");
    native.signature().map_or(Ok(()), |own| check_kinds(own, kinds))?;
    native.call(cx, arguments, results)
}

fn check_kinds(own: (&[Kind], &[Kind]), call: (&[Kind], &[Kind])) -> Result<(), Error> {
    if own == call {
        return Ok(());
    }
    let list = |kinds: &[Kind]| kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(", ");
    let signature = |(arguments, results)| format!("({}) -> ({})", list(arguments), list(results));
    Err(Error::new(format!("it is {}, but is called as {}", signature(own), signature(call))))
}

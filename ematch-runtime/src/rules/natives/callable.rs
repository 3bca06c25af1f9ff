//! Which Rust functions can be natives, and what they can return.

use std::fmt::Display;

use super::{Context, FromItem, IntoItem};
use crate::ir::{Error, Type};
use crate::pattern::Kind;
use crate::rules::{Item, Items};

/// A function of up to eight [`FromItem`] parameters, after an optional `&mut Context`.
///
/// `Marker` tells the shapes apart, and is always inferred. Only ematch implements this trait.
pub trait Callable<Marker>: Send + Sync {
    /// What the function returns.
    type Output;

    #[doc(hidden)]
    const KINDS: &'static [Kind];

    /// Gives `None` if an argument does not convert.
    #[doc(hidden)]
    fn call(&self, cx: &mut Context<'_>, arguments: &[Item]) -> Option<Self::Output>;
}

/// The context of a call, its arguments, and the list that its results are appended to.
pub(crate) type Call<'a, 'cx> = (&'a mut Context<'cx>, &'a [Item], &'a mut Items);

/// Calls a function, and has `deliver` append what it returns. `false` means no match.
pub(crate) fn invoke<M, F: Callable<M>>(
    function: &F,
    deliver: impl FnOnce(F::Output, Option<&Type>, &mut Items) -> Result<bool, Error>,
    (cx, arguments, results): Call<'_, '_>,
) -> Result<bool, Error> {
    let Some(output) = function.call(cx, arguments) else { return Ok(false) };
    deliver(output, cx.first_type(arguments), results)
}

/// Marks a function whose first parameter is the context.
pub struct WithContext;

macro_rules! callable {
    ($($name:ident: $ty:ident),*) => {
        impl<Func, Out, $($ty: FromItem),*> Callable<fn($($ty),*)> for Func
        where
            Func: Fn($($ty),*) -> Out + Send + Sync,
        {
            type Output = Out;

            const KINDS: &'static [Kind] = &[$($ty::KIND),*];

            fn call(&self, _: &mut Context<'_>, arguments: &[Item]) -> Option<Out> {
                let [$($name),*] = arguments else { return None };
                Some(self($($ty::from_item($name)?),*))
            }
        }

        impl<Func, Out, $($ty: FromItem),*> Callable<(WithContext, fn($($ty),*))> for Func
        where
            Func: Fn(&mut Context<'_>, $($ty),*) -> Out + Send + Sync,
        {
            type Output = Out;

            const KINDS: &'static [Kind] = &[$($ty::KIND),*];

            fn call(&self, cx: &mut Context<'_>, arguments: &[Item]) -> Option<Out> {
                let [$($name),*] = arguments else { return None };
                Some(self(cx, $($ty::from_item($name)?),*))
            }
        }
    };
}

callable!();
callable!(a: A);
callable!(a: A, b: B);
callable!(a: A, b: B, c: C);
callable!(a: A, b: B, c: C, d: D);
callable!(a: A, b: B, c: C, d: D, e: E);
callable!(a: A, b: B, c: C, d: D, e: E, f: F);
callable!(a: A, b: B, c: C, d: D, e: E, f: F, g: G);
callable!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);

/// What a rewrite can return: `()`, an [`IntoItem`], a tuple of up to four, or any of these in an
/// `Option` or a `Result`.
///
/// Only ematch implements this trait.
pub trait Returned {
    #[doc(hidden)]
    const KINDS: &'static [Kind];

    /// Appends the results, giving `ty` to bare numbers. `false` means no match.
    #[doc(hidden)]
    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error>;
}

impl Returned for () {
    const KINDS: &'static [Kind] = &[];

    fn deliver(self, _: Option<&Type>, _: &mut Items) -> Result<bool, Error> {
        Ok(true)
    }
}

impl<T: IntoItem> Returned for T {
    const KINDS: &'static [Kind] = &[T::KIND];

    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error> {
        Ok(self.into_item(ty).map(|item| results.push(item)).is_some())
    }
}

macro_rules! returned_tuple {
    ($($name:ident: $ty:ident),*) => {
        impl<$($ty: IntoItem),*> Returned for ($($ty,)*) {
            const KINDS: &'static [Kind] = &[$($ty::KIND),*];

            fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error> {
                let ($($name,)*) = self;
                Ok($($name.deliver(ty, results)?)&&*)
            }
        }
    };
}

returned_tuple!(a: A, b: B);
returned_tuple!(a: A, b: B, c: C);
returned_tuple!(a: A, b: B, c: C, d: D);

impl<T: Returned> Returned for Option<T> {
    const KINDS: &'static [Kind] = T::KINDS;

    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error> {
        self.map_or(Ok(false), |output| output.deliver(ty, results))
    }
}

impl<T: Returned, E: Display + 'static> Returned for Result<T, E> {
    const KINDS: &'static [Kind] = T::KINDS;

    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error> {
        self.map_err(into_error)?.deliver(ty, results)
    }
}

/// What a constraint can return: a `bool`, an `Option` of its results, or either in a `Result`.
///
/// Only ematch implements this trait.
pub trait Verdict {
    #[doc(hidden)]
    const KINDS: &'static [Kind];

    #[doc(hidden)]
    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error>;
}

impl Verdict for bool {
    const KINDS: &'static [Kind] = &[];

    fn deliver(self, _: Option<&Type>, _: &mut Items) -> Result<bool, Error> {
        Ok(self)
    }
}

impl<T: Returned> Verdict for Option<T> {
    const KINDS: &'static [Kind] = T::KINDS;

    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error> {
        Returned::deliver(self, ty, results)
    }
}

impl<T: Verdict, E: Display + 'static> Verdict for Result<T, E> {
    const KINDS: &'static [Kind] = T::KINDS;

    fn deliver(self, ty: Option<&Type>, results: &mut Items) -> Result<bool, Error> {
        self.map_err(into_error)?.deliver(ty, results)
    }
}

/// Keeps one of our own errors as it is, so that its text is not rendered twice.
fn into_error(error: impl Display + 'static) -> Error {
    let ours = (&error as &dyn std::any::Any).downcast_ref::<Error>().cloned();
    ours.unwrap_or_else(|| Error::new(error.to_string()))
}

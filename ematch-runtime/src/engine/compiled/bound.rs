//! Calls of the functions that an `include` binds, checked against the file as the crate is built.

use super::{Kind, Outcome};
use crate::ir::Error;
use crate::rules::{Call, Callable, NativeKind, Natives, Returned, Verdict, WithContext, invoke};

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

/// How a file calls a native: with `COUNT` arguments, and with the kinds that [`code`] encodes.
pub struct Called<const COUNT: usize, const ARGUMENTS: u128, const RESULTS: u128>;

/// A list of kinds as one number, which can be the parameter of a type.
pub const fn code(kinds: &[Kind]) -> u128 {
    match kinds {
        [] => 0,
        [first, rest @ ..] => code(rest) << 4 | (*first as u128 + 1),
    }
}

impl<const COUNT: usize, const ARGUMENTS: u128, const RESULTS: u128>
    Called<COUNT, ARGUMENTS, RESULTS>
{
    /// Calls a constraint.
    pub fn constraint<M: Takes<COUNT>, F: Callable<M, Output: Verdict>>(
        function: F,
        call: Call<'_, '_>,
    ) -> Outcome {
        const { Self::check(F::KINDS, F::Output::KINDS) };
        invoke(&function, Verdict::deliver, call)
    }

    /// Calls a rewrite.
    pub fn rewrite<M: Takes<COUNT>, F: Callable<M, Output: Returned>>(
        function: F,
        call: Call<'_, '_>,
    ) -> Outcome {
        const { Self::check(F::KINDS, F::Output::KINDS) };
        invoke(&function, Returned::deliver, call)
    }

    const fn check(arguments: &[Kind], results: &[Kind]) {
        assert!(
            code(arguments) == ARGUMENTS,
            "this native's parameters are not what the included file passes"
        );
        assert!(
            code(results) == RESULTS,
            "this native does not return what the included file expects"
        );
    }
}

/// Calls a native that an included file has without binding it.
pub fn call_built_in(
    kind: NativeKind,
    name: &str,
    kinds: (&[Kind], &[Kind]),
    (cx, arguments, results): Call<'_, '_>,
) -> Outcome {
    let native = Natives::built_in().get(kind, name).expect("the macro knows the built-in natives");
    let Some(own) = native.signature().filter(|&own| own != kinds) else {
        return native.call(cx, arguments, results);
    };
    let signature = |(takes, gives)| format!("{} -> {}", Kind::list(takes), Kind::list(gives));
    Err(Error::new(format!("it is {}, but is called as {}", signature(own), signature(kinds))))
}

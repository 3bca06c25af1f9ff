//! What generated code needs for a user's language, beside what the runtime gives it.

use ematch_runtime::rules::{CustomPayload, FromItem};

use crate::{Attribute, Error};

/// The custom payload type with a number, which a rule set in another module may be unable to name.
pub trait PayloadType<const NUMBER: usize> {
    /// The type.
    type Type;
}

/// A payload of a custom type, as a rule binds it.
#[derive(Debug)]
pub struct Custom<T>(T);

impl<T: Clone + 'static> FromItem for Custom<T> {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        attribute.as_custom().cloned().map(Self)
    }
}

/// The value of a bound payload. `T` is the type that the rule wrote, if it wrote one.
pub fn custom_value<T>(bound: Custom<T>) -> T {
    bound.0
}

/// A payload that the Rust of a rule computed, or `None` for no match.
pub fn custom_payload<T: CustomPayload>(value: impl Into<Option<T>>) -> Option<Attribute> {
    value.into().map(Attribute::custom)
}

/// A literal of a rule, as a payload of a custom type.
///
/// # Errors
/// If the type cannot read it.
pub fn custom_literal<T: CustomPayload>(text: &str) -> Result<T, Error> {
    let name = std::any::type_name::<T>();
    text.parse().map_err(|_| Error::new(format!("'{text}' is no value of the payload type {name}")))
}

/// The warnings of a rule set. A call on `&&&&Probe` resolves to the implementation with the most
/// references whose bounds the used set meets.
#[allow(missing_docs)]
pub mod lints {
    pub trait HasLanguage<const LANGUAGE: u64> {}
    pub trait HasOp<const OP: u64> {}
    pub trait HasArity<const OP: u64, const OPERANDS: usize> {}

    #[derive(Debug)]
    pub struct Probe<'a, Set: ?Sized, const LANGUAGE: u64, const OP: u64, const OPERANDS: usize>(
        pub &'a Set,
    );

    pub trait RightArity {
        fn op(&self) {}
    }

    pub trait KnownOp {
        #[deprecated = "the language of the used set declares this op with another number of operands"]
        fn op(&self) {}
        fn op_name(&self) {}
    }

    pub trait KnownLanguage {
        #[deprecated = "the language of the used set has no such op"]
        fn op(&self) {}
        #[deprecated = "the language of the used set has no such op"]
        fn op_name(&self) {}
        #[deprecated = "this is an `arith.constant`, and no atom of the used set's language; \
                        declare that with `language!`, and name it here with `language Name;`"]
        fn constant(&self) {}
    }

    pub trait OtherDialect {
        fn op(&self) {}
        fn op_name(&self) {}
        fn constant(&self) {}
    }

    impl<S: ?Sized + HasArity<O, N>, const L: u64, const O: u64, const N: usize> RightArity
        for &&&Probe<'_, S, L, O, N>
    {
    }
    impl<S: ?Sized + HasOp<O>, const L: u64, const O: u64, const N: usize> KnownOp
        for &&Probe<'_, S, L, O, N>
    {
    }
    impl<S: ?Sized + HasLanguage<L>, const L: u64, const O: u64, const N: usize> KnownLanguage
        for &Probe<'_, S, L, O, N>
    {
    }
    impl<S: ?Sized, const L: u64, const O: u64, const N: usize> OtherDialect for Probe<'_, S, L, O, N> {}

    #[deprecated = "this string is an atom, and no pattern: write the term as `add(a, 0)`, or give \
                    the string to `Rewrites::add`"]
    pub fn string_as_pattern() {}
}

//! Rust's operators on [`Int`], for every mix of values, references and literals.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use super::Int;

macro_rules! binary_operator {
    ($Trait:ident::$method:ident, $function:literal, $inline:expr) => {
        impl $Trait<&Int> for &Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: &Int) -> Int {
                self.combine(other, $function, $inline, $Trait::$method)
            }
        }
        forward!($Trait::$method, |a: &Int, b: Int| (a, &b));
        forward!($Trait::$method, |a: Int, b: &Int| (&a, b));
        forward!($Trait::$method, |a: Int, b: Int| (&a, &b));
        forward!($Trait::$method, |a: &Int, b: i64| (a, &a.with_value(b)));
        forward!($Trait::$method, |a: Int, b: i64| (&a, &a.with_value(b)));
    };
}

macro_rules! forward {
    ($Trait:ident::$method:ident, |$a:ident: $A:ty, $b:ident: $B:ty| ($left:expr, $right:expr)) => {
        impl $Trait<$B> for $A {
            type Output = Int;

            #[inline]
            fn $method(self, $b: $B) -> Int {
                let $a = self;
                $Trait::$method($left, $right)
            }
        }
    };
}

binary_operator!(Add::add, "bvadd", u128::wrapping_add);
binary_operator!(Sub::sub, "bvsub", u128::wrapping_sub);
binary_operator!(Mul::mul, "bvmul", u128::wrapping_mul);
binary_operator!(BitAnd::bitand, "bvand", u128::bitand);
binary_operator!(BitOr::bitor, "bvor", u128::bitor);
binary_operator!(BitXor::bitxor, "bvxor", u128::bitxor);

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        self.with_value(0) - self
    }
}

impl Neg for Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        -&self
    }
}

impl Not for &Int {
    type Output = Int;

    #[inline(always)]
    fn not(self) -> Int {
        self.combine(&self.with_value(-1), "bvxor", u128::bitxor, BitXor::bitxor)
    }
}

impl Not for Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        !&self
    }
}

impl PartialEq<i64> for Int {
    fn eq(&self, other: &i64) -> bool {
        if self.is_traced() {
            let wrapped = self.with_value(*other);
            return wrapped == *other && *self == wrapped;
        }
        self.to_i64() == Some(*other)
            || self.to_u128().is_some_and(|n| Ok(n) == (*other).try_into())
    }
}

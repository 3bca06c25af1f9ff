//! The natives that every loaded rule file can call: arithmetic and comparison on attributes.
//!
//! Each that has a result is both a constraint and a rewrite. Where the result would be poison, a
//! trap or not the same on every target, there is no match.

use std::sync::LazyLock;

use super::{Callable, Dependence, IntoItem, Natives};
use crate::arith::{
    Float, FloatPredicate, Folded, Int, IntPredicate, Scalar, ScalarType, fold, is_index,
};
use crate::ir::{Attribute, Dictionary, Signedness, Type, TypeKind};

/// Ops whose native has the name after the dot, by what the native takes.
const UNARY: &str = "arith.negf math.absf math.absi math.ceil math.ctlz math.ctpop math.cttz \
    math.floor math.round math.roundeven math.sqrt math.trunc";
const BINARY: &str = "arith.addi arith.subi arith.muli arith.divsi arith.divui arith.ceildivsi \
    arith.ceildivui arith.floordivsi arith.remsi arith.remui arith.andi arith.ori arith.xori \
    arith.shli arith.shrsi arith.shrui arith.minsi arith.minui arith.maxsi arith.maxui math.ipowi \
    arith.addf arith.subf arith.mulf arith.divf arith.remf arith.minimumf arith.maximumf \
    arith.minnumf arith.maxnumf math.copysign math.powf";
const CASTS: &str = "arith.extsi arith.extui arith.trunci arith.index_cast arith.index_castui \
    arith.extf arith.truncf arith.sitofp arith.uitofp arith.fptosi arith.fptoui arith.bitcast";

static BUILT_IN: LazyLock<Natives> = LazyLock::new(|| {
    let mut natives = Natives::new()
        .with_ods_constraints()
        .with_ops()
        .with_comparisons()
        .with_tests()
        .with_helpers()
        .with_shapes();
    let all = natives.constraints.values_mut().chain(natives.rewrites.values_mut());
    all.for_each(|native| native.dependence = Dependence::Arguments);
    natives.with_bodies()
});

impl Natives {
    /// The natives that loaded patterns have from the start.
    pub(crate) fn built_in() -> &'static Self {
        &BUILT_IN
    }

    /// Adds a function as both a constraint and a rewrite.
    pub(super) fn function<M, F, T>(self, name: &str, function: F) -> Self
    where
        F: Callable<M, Output = Option<T>> + Clone + 'static,
        T: IntoItem + 'static,
    {
        self.constraint(name, function.clone()).rewrite(name, function)
    }

    fn with_ops(mut self) -> Self {
        let plain =
            |op, operands: &[Attribute], ty: &Type| run(op, &Dictionary::default(), operands, ty);
        for (op, name) in named(UNARY) {
            self = self
                .function(name, move |a: Attribute| plain(op, std::slice::from_ref(&a), a.ty()?));
        }
        for (op, name) in named(BINARY) {
            self = self.function(name, move |a: Attribute, b: Attribute| {
                let ty = common_type(&a, &b)?;
                plain(op, &[a, b], &ty)
            });
        }
        for (op, name) in named(CASTS) {
            self = self.function(name, move |a: Attribute, to: Type| {
                can_cast(name, a.ty()?, &to).then(|| plain(op, &[a], &to))?
            });
        }
        self
    }

    fn with_comparisons(mut self) -> Self {
        let integer = IntPredicate::ALL.map(|(_, keyword)| keyword);
        let float = FloatPredicate::ALL.map(|(keyword, _)| keyword);
        for ((op, name), keywords) in named("arith.cmpi arith.cmpf").zip([&integer[..], &float]) {
            for (number, keyword) in keywords.iter().enumerate() {
                let predicate = Attribute::from(number as i64);
                self = self.constraint(&format!("{name}_{keyword}"), move |a, b| {
                    compare(op, predicate.clone(), a, b) == Some(Attribute::bool(true))
                });
            }
            self = self.function(name, move |predicate, a, b| compare(op, predicate, a, b));
        }
        self
    }

    fn with_tests(self) -> Self {
        let equals = |a: &Attribute, number: &Attribute| {
            let wanted = a.ty().and_then(|ty| constant_of(number, ty));
            wanted.is_some_and(|it| Scalar::from_attribute(&it) == Scalar::from_attribute(a))
        };
        let is = |n: i64| move |a: Attribute| equals(&a, &Attribute::integer(n, Type::integer(64)));
        self.constraint("equals", move |a: Attribute, number: Attribute| equals(&a, &number))
            .constraint("is_zero", is(0))
            .constraint("is_one", is(1))
            .constraint("is_all_ones", |n: Int| n.is_all_ones())
            .constraint("is_power_of_two", |n: Int| n.is_power_of_two())
            .constraint("is_shift_amount", |n: Int| n.shift_amount().is_some())
            .constraint("is_nan", |x: Float| x.is_nan())
            .constraint("is_finite", |x: Float| x.is_finite())
    }

    fn with_helpers(self) -> Self {
        let on_int = |function: fn(Int) -> Option<Int>| {
            move |a: Attribute| {
                let result = function(Scalar::from_attribute(&a)?.as_int()?.clone())?;
                Scalar::from(result).to_attribute(a.ty()?)
            }
        };
        self.function("negi", on_int(|n| Some(-n)))
            .function("noti", on_int(|n| Some(!n)))
            .function("exact_log2", on_int(|n| Some(n.with_value(n.exact_log2()?))))
            .function("exact_inverse", |a: Attribute| {
                let inverse = Scalar::from_attribute(&a)?.as_float()?.exact_inverse()?;
                Scalar::from(inverse).to_attribute(a.ty()?)
            })
            .function("constant_of", |number: Attribute, ty: Type| constant_of(&number, &ty))
            .function("bit_width", |ty: Type| {
                Some(Attribute::integer(ScalarType::of(&ty)?.width(), Type::integer(64)))
            })
    }
}

/// Each op of a list, and its name without the dialect.
fn named(ops: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    ops.split_whitespace().filter_map(|op| Some((op, op.split_once('.')?.1)))
}

/// Whether the op would verify, in what evaluating it takes for granted.
fn can_cast(name: &str, from: &Type, to: &Type) -> bool {
    let [from_width, to_width] = [from, to].map(|ty| ScalarType::of(ty).map(ScalarType::width));
    match name {
        "index_cast" | "index_castui" => is_index(from) != is_index(to),
        _ if is_index(from) || is_index(to) => false,
        "extsi" | "extui" | "extf" => from_width < to_width,
        "trunci" | "truncf" => from_width > to_width,
        _ => true,
    }
}

fn common_type(a: &Attribute, b: &Attribute) -> Option<Type> {
    a.ty().filter(|_| a.ty() == b.ty()).cloned()
}

fn run(op: &str, properties: &Dictionary, operands: &[Attribute], ty: &Type) -> Option<Attribute> {
    match fold(op, properties, operands, std::slice::from_ref(ty)) {
        Folded::Values(values) => values.into_iter().next(),
        Folded::Poison | Folded::Trap | Folded::Unknown => None,
    }
}

fn compare(op: &str, predicate: Attribute, a: Attribute, b: Attribute) -> Option<Attribute> {
    common_type(&a, &b).filter(|ty| ty.element_type() == ty)?;
    run(op, &Dictionary::from_iter([("predicate", predicate)]), &[a, b], &Type::integer(1))
}

/// The same number at another type, if that holds it exactly.
fn constant_of(number: &Attribute, ty: &Type) -> Option<Attribute> {
    // A conversion reads an integer as signed, and takes either reading of its result.
    let reading = |int: &Int, ty: &Type| match ty.element_type().kind() {
        TypeKind::Integer(_, Signedness::Unsigned) => int.resize_unsigned(int.width() + 1),
        _ => int.clone(),
    };
    let source = match Scalar::from_attribute(number)? {
        Scalar::Int(int) => reading(&int, number.ty()?).into(),
        float => float,
    };
    let converted = source.convert_exactly(ScalarType::of(ty)?)?;
    if let TypeKind::Integer(_, Signedness::Signed | Signedness::Unsigned) =
        ty.element_type().kind()
        && reading(converted.as_int()?, ty).signed() != source.as_int()?.signed()
    {
        return None;
    }
    converted.to_attribute(ty)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::pattern::natives::built_in_names;
    use crate::rules::{NativeKind, Natives};

    #[test]
    fn the_macro_knows_their_names() {
        for kind in [NativeKind::Constraint, NativeKind::Rewrite] {
            let defined: BTreeSet<_> = Natives::built_in().names(kind).map(|it| &**it).collect();
            assert_eq!(defined, built_in_names(kind == NativeKind::Constraint).collect());
        }
    }
}

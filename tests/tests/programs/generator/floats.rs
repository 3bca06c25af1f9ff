//! Random float expressions. What MLIR leaves open, the bits of a NaN and the sign of some zeros,
//! is made definite before it can be seen.

use super::expression::Recipe;
use super::types::{Lane, Ty};
use super::writer::{Value, Writer};

const FAMILIES: [&[&str]; 7] = [
    &["regrouped", "addf", "mulf"],
    &["addf", "subf", "negf"],
    &["mulf", "divf", "negf"],
    &["addf", "subf", "mulf", "divf", "fma", "remf"],
    &["minimumf", "maximumf", "minnumf", "maxnumf", "select"],
    &["negf", "absf", "copysign", "mulf", "sqrt"],
    &["floor", "ceil", "trunc", "round", "roundeven", "resize"],
];

impl Writer {
    pub fn float_family(&mut self) -> &'static [&'static str] {
        self.pick(&FAMILIES)
    }

    pub fn float_predicate(&mut self) -> &'static str {
        self.pick(&ematch_runtime::arith::FloatPredicate::ALL).0
    }

    pub fn float_constant(&mut self, ty: Ty) -> Value {
        let infinity = f64::INFINITY;
        let values =
            [0.0, -0.0, 1.0, -1.0, 2.0, 0.25, 3.0, -2.5, 0.1, infinity, -infinity, f64::NAN];
        let value = self.pick(&values);
        self.float(ty, value)
    }

    fn float(&mut self, ty: Ty, value: f64) -> Value {
        let bits = if ty.width() == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.literal(ty, &format!("0x{bits:X}"))
    }

    pub fn float_op(&mut self, kind: &str, a: Value, recipe: &Recipe, depth: usize) -> Value {
        let (arith, math) = (&format!("arith.{kind}"), &format!("math.{kind}"));
        match kind {
            "negf" => return self.op(arith, &[a]),
            "absf" | "sqrt" | "floor" | "ceil" | "trunc" | "round" | "roundeven" => {
                return self.op(math, &[a]);
            }
            "regrouped" => return self.regrouped(a.ty),
            "resize" => {
                let other = self.convert(a, a.ty.with(Lane::Float(96 - a.ty.width())));
                return self.convert(other, a.ty);
            }
            _ => {}
        }
        let b = self.operand(recipe, depth);
        match kind {
            "select" => {
                let condition = self.test(recipe, 0);
                self.select(condition, a, b)
            }
            "copysign" => {
                let sign = self.without_nan(b);
                self.op(math, &[a, sign])
            }
            "fma" => {
                let c = self.pick(&recipe.leaves);
                self.op(math, &[a, b, c])
            }
            "minnumf" | "maxnumf" => {
                let value = self.op(arith, &[a, b]);
                self.without_negative_zero(value)
            }
            "addf" | "subf" | "mulf" | "divf" if recipe.is_risky => self.fast(arith, a, b),
            _ => self.op(arith, &[a, b]),
        }
    }

    /// An op with `fastmath` flags, whose guard tests the same op without them.
    fn fast(&mut self, name: &str, a: Value, b: Value) -> Value {
        let all = ["nnan", "ninf", "nnan,ninf", "nsz", "nnan,nsz", "nnan,ninf,nsz"];
        // The sign of a zero divisor decides that of an infinity.
        let flags = self.pick(if name == "arith.divf" { &all[..3] } else { &all });
        let plain = self.op(name, &[a, b]);
        self.scope.values.push(plain);
        let mut value = self.flagged(name, &[a, b], &format!("fastmath<{flags}>"));
        for part in [a, b, plain] {
            let is_finite = self.is_smaller(part, f64::INFINITY);
            value = self.guarded(value, is_finite.number);
        }
        if flags.contains("nsz") { self.without_negative_zero(value) } else { value }
    }

    /// A sum of products that may be regrouped. Its numbers are so small that each order is exact.
    fn regrouped(&mut self, ty: Ty) -> Value {
        let mut values = vec![self.float(ty, 2.0), self.float(ty, -3.0)];
        for _ in 0..2 {
            let small = self.existing_defined(Ty::scalar(Lane::Int(3)));
            values.push(self.cast("arith.sitofp", small, ty));
        }
        let (leaves, mut last) = (values.clone(), values[3]);
        for _ in 0..4 {
            let name = self.pick(&["arith.addf", "arith.subf", "arith.mulf"]);
            let other = self.pick(if name == "arith.mulf" { &leaves } else { &values });
            let flags =
                self.pick(&["fastmath<fast>", "fastmath<fast>", "fastmath<reassoc,nsz>", ""]);
            last = self.flagged(name, &[last, other], flags);
            values.push(last);
        }
        self.without_negative_zero(last)
    }

    pub fn float_to_integer(&mut self, value: Value) -> Value {
        if self.below(2) == 0 {
            return self.float_bits(value);
        }
        let fits = self.is_smaller(value, 1e9);
        let whole = self.cast("arith.fptosi", value, value.ty.with(Lane::Int(32)));
        self.guarded(whole, fits.number)
    }

    pub fn float_bits(&mut self, value: Value) -> Value {
        let number = self.without_nan(value);
        self.cast("arith.bitcast", number, value.ty.with(Lane::Int(value.ty.width())))
    }

    fn is_smaller(&mut self, value: Value, limit: f64) -> Value {
        let (size, limit) = (self.op("math.absf", &[value]), self.float(value.ty, limit));
        self.compare("olt", size, limit)
    }

    pub fn without_nan(&mut self, value: Value) -> Value {
        let (is_nan, stand_in) = (self.compare("uno", value, value), self.float(value.ty, 99.0));
        self.select(is_nan, stand_in, value)
    }

    fn without_negative_zero(&mut self, value: Value) -> Value {
        let zero = self.float(value.ty, 0.0);
        self.op("arith.addf", &[value, zero])
    }
}

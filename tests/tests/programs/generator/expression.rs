//! Random integer expressions. Each has few leaves and few kinds of op, so that rules match it.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::types::{Lane, Ty};
use super::writer::{Value, Writer};

pub const PREDICATES: [&str; 12] =
    ["eq", "eq", "ne", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
pub const DIVISIONS: [&str; 7] =
    ["divui", "divsi", "remui", "remsi", "ceildivui", "ceildivsi", "floordivsi"];
const FAMILIES: [&[&str]; 12] = [
    &["addi", "subi"],
    &["addi", "subi", "muli", "neg", "not"],
    &["addi", "subi", "muli", "shli"],
    &["andi", "ori", "xori", "not"],
    &["andi", "ori", "xori", "addi", "subi"],
    &["shli", "shrui", "shrsi", "andi", "ori"],
    &["minsi", "maxsi", "minui", "maxui", "select"],
    &["select", "test", "not", "addi", "xori"],
    &["test", "andi", "ori", "not"],
    &["divide", "muli", "addi", "andi"],
    &["resize", "addi", "muli", "andi", "shrui", "test"],
    &["count", "extended", "neg", "muli", "resize"],
];

/// What one expression is made of.
#[derive(Clone)]
pub struct Recipe {
    pub ops: &'static [&'static str],
    pub leaves: Vec<Value>,
    /// Whether its ops may have flags.
    pub is_risky: bool,
}

/// An expression that can be written again and again, as in both arms of a branch and after it.
#[derive(Clone)]
pub struct Sketch {
    recipe: Recipe,
    seed: u64,
}

impl Writer {
    /// A visible value, converted if need be.
    pub fn existing(&mut self, ty: Ty) -> Value {
        let mut fitting: Vec<Value> =
            self.scope.values.iter().copied().filter(|it| it.ty == ty).collect();
        if fitting.is_empty() || self.below(5) == 0 {
            fitting = self.scope.values.clone();
        }
        let value = self.pick(&fitting);
        self.convert(value, ty)
    }

    pub fn existing_defined(&mut self, ty: Ty) -> Value {
        let value = self.existing(ty);
        self.defined(value)
    }

    /// A new expression, or one of the last few sketches. Those may have any type.
    pub fn expression(&mut self, ty: Ty) -> Value {
        let recent: Vec<_> = self.scope.sketches.iter().rev().take(3).cloned().collect();
        let Sketch { recipe, seed } = if recent.is_empty() || self.below(3) == 0 {
            Sketch { recipe: self.recipe(ty), seed: self.rng.random() }
        } else {
            self.pick(&recent)
        };
        let outer = std::mem::replace(&mut self.rng, SmallRng::seed_from_u64(seed));
        let depth = self.pick(&[1, 1, 2, 2, 2, 3]);
        let value = self.tree(&recipe, depth);
        self.rng = outer;
        self.convert(value, ty)
    }

    pub fn sketch(&mut self, recipe: Recipe) {
        let seed = self.rng.random();
        self.scope.sketches.push(Sketch { recipe, seed });
    }

    pub fn condition(&mut self) -> Value {
        let ty = Ty::scalar(self.any_type().lane);
        let recipe = self.recipe(ty);
        let test = self.test(&recipe, 1);
        self.defined(test)
    }

    pub fn recipe(&mut self, ty: Ty) -> Recipe {
        let mut leaves: Vec<Value> = (0..=self.below(3)).map(|_| self.existing(ty)).collect();
        leaves.extend((0..self.below(3)).map(|_| self.constant(ty)));
        let ops = if ty.is_float() { self.float_family() } else { self.pick(&FAMILIES) };
        Recipe { ops, leaves, is_risky: !ty.is_vector && self.below(4) == 0 }
    }

    pub fn constant(&mut self, ty: Ty) -> Value {
        if ty.is_float() {
            return self.float_constant(ty);
        }
        if ty.is_vector && ty.width() >= 8 && self.below(4) == 0 {
            let lanes = format!("[{}, {}]", self.below(3), self.below(3));
            return self.literal(ty, &lanes);
        }
        let width = ty.width().min(128);
        let (power, least) = (1i128 << self.below(width as usize), -1i128 << (width - 1));
        let (small, any) = (self.below(20) as i128 - 8, self.rng.random());
        let mask = power.wrapping_sub(1);
        let value =
            self.pick(&[0, 0, 1, 1, -1, -1, 2, small, power, mask, !mask, least, !least, any]);
        self.integer(ty, value)
    }

    pub fn tree(&mut self, recipe: &Recipe, depth: usize) -> Value {
        if depth == 0 {
            return self.pick(&recipe.leaves);
        }
        let (kind, a) = (self.pick(recipe.ops), self.tree(recipe, depth - 1));
        let value = if a.ty.is_float() {
            self.float_op(kind, a, recipe, depth - 1)
        } else {
            self.integer_op(kind, a, recipe, depth - 1)
        };
        if self.below(3) == 0 {
            self.scope.values.push(value);
        }
        value
    }

    /// A tree that is no deeper than `depth`.
    pub fn operand(&mut self, recipe: &Recipe, depth: usize) -> Value {
        let depth = self.below(depth + 1);
        self.tree(recipe, depth)
    }

    pub fn test(&mut self, recipe: &Recipe, depth: usize) -> Value {
        let [a, b] = [(); 2].map(|()| self.operand(recipe, depth));
        let predicate =
            if a.ty.is_float() { self.float_predicate() } else { self.pick(&PREDICATES) };
        let test = self.compare(predicate, a, b);
        match self.below(8) {
            0 => self.integer_op("not", test, recipe, 0),
            1 if !a.ty.is_float() => {
                let (predicate, join) =
                    (self.pick(&PREDICATES), self.pick(&["andi", "ori", "xori"]));
                let other = self.compare(predicate, a, b);
                self.op(&format!("arith.{join}"), &[test, other])
            }
            _ => test,
        }
    }

    fn integer_op(&mut self, kind: &str, a: Value, recipe: &Recipe, depth: usize) -> Value {
        let ty = a.ty;
        match kind {
            "neg" | "not" => {
                let (name, number) =
                    if kind == "neg" { ("arith.subi", 0) } else { ("arith.xori", -1) };
                let constant = self.integer(ty, number);
                self.op(name, &[constant, a])
            }
            "select" => {
                let (condition, b) = (self.test(recipe, 0), self.operand(recipe, depth));
                self.select(condition, a, b)
            }
            "test" => {
                let test = self.test(recipe, depth);
                self.convert(test, ty)
            }
            "resize" if recipe.is_risky && matches!(ty.lane, Lane::Int(8..=32)) => {
                self.flagged_resize(a)
            }
            "resize" => {
                let lane = Lane::Int(self.pick(&[1, 8, 16, 32, 64]));
                let other = ty.with(self.pick(&[lane, lane, lane, Lane::Index]));
                let resized = self.convert(a, other);
                self.convert(resized, ty)
            }
            "count" if ty.lane == Lane::Index => a,
            "count" => {
                let name = self.pick(&["math.absi", "math.ctlz", "math.cttz", "math.ctpop"]);
                self.op(name, &[a])
            }
            "shli" | "shrui" | "shrsi" => self.shift(kind, a, recipe),
            _ => {
                let b = self.operand(recipe, depth);
                match kind {
                    "divide" => self.divide(a, b),
                    "extended" => self.extended(a, b),
                    _ if self.below(3) == 0 => self.binary(kind, b, a, recipe.is_risky),
                    _ => self.binary(kind, a, b, recipe.is_risky),
                }
            }
        }
    }

    /// With an overflow flag, its guard tests the same op without one.
    fn binary(&mut self, kind: &str, a: Value, b: Value, is_risky: bool) -> Value {
        let name = &format!("arith.{kind}");
        let plain = self.op(name, &[a, b]);
        if is_risky && kind == "ori" && a.ty.lane != Lane::Index && self.speaks_llvm() {
            let (both, zero) = (self.op("arith.andi", &[a, b]), self.integer(a.ty, 0));
            let are_disjoint = self.compare("eq", both, zero);
            let flagged =
                self.define(a.ty, &[a, b], format!("llvm.or disjoint {a}, {b} : {}", a.ty));
            self.scope.values.push(plain);
            return self.guarded(flagged, are_disjoint.number);
        }
        let has_flags = ["addi", "subi", "muli", "shli"].contains(&kind);
        if !is_risky || !has_flags || a.ty.lane == Lane::Index {
            return plain;
        }
        let (flag, extend) = self.pick(&[("nsw", "arith.extsi"), ("nuw", "arith.extui")]);
        let wide = a.ty.with(Lane::Int(2 * a.ty.width()));
        let [x, y, wrapped] = [a, b, plain].map(|it| self.cast(extend, it, wide));
        let exact = self.op(name, &[x, y]);
        let fits = self.compare("eq", exact, wrapped);
        self.scope.values.push(plain);
        let flagged = self.flagged(name, &[a, b], &format!("overflow<{flag}>"));
        self.guarded(flagged, fits.number)
    }

    /// A value that is narrowed and widened again, by casts of `llvm` of which one has a flag.
    fn flagged_resize(&mut self, a: Value) -> Value {
        let (ty, narrow) = (a.ty, a.ty.with(Lane::Int(a.ty.width() / 2)));
        let plain = self.cast("arith.trunci", a, narrow);
        let [signed, unsigned] = ["arith.extsi", "arith.extui"].map(|it| self.cast(it, plain, ty));
        self.scope.values.extend([signed, unsigned]);
        let (flag, extend, equal) = self.pick(&[
            ("overflow<nsw>", "llvm.sext", [signed, a]),
            ("overflow<nuw>", "llvm.zext", [unsigned, a]),
            ("", "llvm.zext nneg", [signed, unsigned]),
        ]);
        let holds = self.compare("eq", equal[0], equal[1]);
        let flagged =
            self.define(narrow, &[a], format!("llvm.trunc {a} {flag} : {ty} to {narrow}"));
        let widened = self.define(ty, &[flagged], format!("{extend} {flagged} : {narrow} to {ty}"));
        self.guarded(widened, holds.number)
    }

    fn shift(&mut self, kind: &str, a: Value, recipe: &Recipe) -> Value {
        let (ty, width, name) = (a.ty, a.ty.width() as usize, &format!("arith.{kind}"));
        if !ty.is_vector && self.below(4) == 0 {
            let (amount, last) = (self.pick(&recipe.leaves), self.integer(ty, width as i128 - 1));
            let in_range = self.compare("ule", amount, last);
            let shifted = self.op(name, &[a, amount]);
            return self.guarded(shifted, in_range.number);
        }
        let any = self.below(width);
        let bits = self.pick(&[1, 2, any, width / 2, width - 1]) % width;
        let amount = self.integer(ty, bits as i128);
        if kind == "shli" || !recipe.is_risky {
            return self.binary(kind, a, amount, recipe.is_risky);
        }
        let plain = self.op(name, &[a, amount]);
        let back = self.op("arith.shli", &[plain, amount]);
        let is_exact = self.compare("eq", back, a);
        let exact = self.flagged(name, &[a, amount], "exact");
        self.guarded(exact, is_exact.number)
    }

    /// By a safe constant, or else under a test that leaves `0 / 0` and its like in the program.
    fn divide(&mut self, a: Value, b: Value) -> Value {
        let (ty, kind) = (a.ty, self.pick(&DIVISIONS));
        // Past 64 bits, MLIR 22 lowers `floordivsi` with 2^64 - 1 where it means -1.
        let kind = if kind == "floordivsi" && ty.width() > 64 { "divsi" } else { kind };
        let name = &format!("arith.{kind}");
        let a = self.defined(a);
        if ty.is_vector || (ty.width() >= 8 && self.below(2) == 0) {
            let divisor = self.pick(&[1, 2, 3, 4, 8, 10, 64, -2, -128]);
            let divisor = self.integer(ty, divisor);
            return self.op(name, &[a, divisor]);
        }
        let (b, one) = (self.defined(b), self.integer(ty, 1));
        let is_safe = self.is_safe_divisor(b);
        if ty.width() > 1 && self.below(3) == 0 {
            let divisor = self.select(is_safe, b, one);
            return self.op(name, &[a, divisor]);
        }
        let result = self.name(ty);
        self.line(format!("{result} = scf.if {is_safe} -> {ty} {{"));
        let quotient = self.op(name, &[a, b]);
        self.line(format!("scf.yield {quotient} : {ty}\n}} else {{\nscf.yield {a} : {ty}\n}}"));
        result
    }

    fn extended(&mut self, a: Value, b: Value) -> Value {
        let name = self.pick(&["addui", "mului", "mulsi"]);
        let (ty, bit) = (a.ty, a.ty.with(Lane::Int(1)));
        if ty.lane == Lane::Index {
            return a;
        }
        let (second, types) =
            if name == "addui" { (bit, format!("{ty}, {bit}")) } else { (ty, ty.to_string()) };
        let results = [ty, second].map(|ty| self.name(ty));
        self.line(format!(
            "{}, {} = arith.{name}_extended {a}, {b} : {types}",
            results[0], results[1]
        ));
        let result = self.pick(&results);
        let result = self.inherit(result, &[a, b]);
        self.convert(result, ty)
    }
}

//! Writes single ops, and keeps track of which values may be poison.

use std::fmt;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::Kind;
use super::expression::Sketch;
use super::memory::{Buffer, Place};
use super::statements::{Statement, THEMES};
use super::types::{I64, Lane, Ty};

#[derive(Clone, Copy)]
pub struct Value {
    pub number: usize,
    pub ty: Ty,
    /// The number of an `i1` that is never poison, and is false if this value is.
    pub guard: Option<usize>,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

/// What the next statement may use.
#[derive(Clone, Default)]
pub struct Scope {
    pub values: Vec<Value>,
    pub sketches: Vec<Sketch>,
    pub buffers: Vec<Buffer>,
    /// The places that have been accessed.
    pub places: Vec<Place>,
    /// A place that is to be loaded again, after the statement that is being written.
    pub watched: Option<Place>,
    /// The conditions that have been branched on.
    pub conditions: Vec<Value>,
    /// Values that are neither 0 nor -1 here, though they may be elsewhere.
    pub divisors: Vec<Value>,
    /// Values that are from 0 to 3 here, though they may not be elsewhere.
    pub indices: Vec<Value>,
    /// Whether the last divisor or index is yet to be used.
    pub has_unused_premise: bool,
    /// That of the innermost structured loop.
    pub variable: Option<Value>,
    /// The last value that a branch compared with constants, and those.
    pub bounded: Option<(Value, [Value; 3])>,
    /// Affine symbols from 0 to 3.
    pub symbols: Vec<Value>,
    /// Affine dimensions from 0 to 3.
    pub dimensions: Vec<Value>,
    /// Whether the statement stands in a region of an op other than the function.
    pub is_nested: bool,
}

pub struct Writer {
    pub seed: u64,
    pub kind: Kind,
    pub rng: SmallRng,
    pub text: String,
    /// The few types of this program, so that its values meet often.
    pub types: Vec<Ty>,
    pub theme: &'static [Statement],
    /// How many ops in four are written in `llvm` or `index`.
    pub llvm_share: usize,
    pub scope: Scope,
    /// Once the helper is written, the type of its arguments.
    pub callee: Option<Ty>,
    count: usize,
}

impl Writer {
    pub fn new(seed: u64, kind: Kind) -> Self {
        let mut this = Self {
            seed,
            kind,
            rng: SmallRng::seed_from_u64(2 * seed + kind as u64),
            text: String::new(),
            types: Vec::new(),
            theme: &[],
            llvm_share: 0,
            scope: Scope::default(),
            callee: None,
            count: 0,
        };
        (this.theme, this.llvm_share) = (this.pick(&THEMES), this.pick(&[0, 0, 0, 2, 4]));
        let widths = [1, 3, 8, 8, 16, 17, 32, 32, 64, 64, 128].map(Lane::Int);
        let first = Ty::scalar(this.pick(&widths));
        let other = Ty::scalar(this.pick(&widths));
        let second = match this.below(6) {
            0 => Ty::scalar(Lane::Index),
            1 | 2 => Ty::scalar(Lane::Float(this.pick(&[32, 64]))),
            3 => Ty { is_vector: true, ..Ty::scalar(Lane::Int(this.pick(&[8, 32]))) },
            _ => other,
        };
        this.types = vec![first, second];
        this
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.random_range(0..limit)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn any_type(&mut self) -> Ty {
        self.pick(&self.types.clone())
    }

    pub fn scalar_integer_type(&mut self) -> Ty {
        Some(self.any_type()).filter(|ty| !ty.is_float() && !ty.is_vector).unwrap_or(self.types[0])
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    pub fn name(&mut self, ty: Ty) -> Value {
        self.count += 1;
        Value { number: self.count, ty, guard: None }
    }

    pub fn names_like(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|it| self.name(it.ty)).collect()
    }

    /// Writes an op whose result is poison if one of `operands` is.
    pub fn define(&mut self, ty: Ty, operands: &[Value], op: String) -> Value {
        let value = self.name(ty);
        self.line(format!("{value} = {op}"));
        self.inherit(value, operands)
    }

    pub fn inherit(&mut self, value: Value, operands: &[Value]) -> Value {
        let guards = operands.iter().filter_map(|it| it.guard);
        guards.fold(value, |value, guard| self.guarded(value, guard))
    }

    /// Adds a condition to a value's guard. It may be poison where that guard is false.
    pub fn guarded(&mut self, value: Value, condition: usize) -> Value {
        let guard = match value.guard {
            Some(old) if old != condition => {
                let no = self.integer(Ty::BOOL, 0);
                let op = format!("arith.select %v{old}, %v{condition}, {no} : i1");
                self.define(Ty::BOOL, &[], op).number
            }
            _ => condition,
        };
        Value { guard: Some(guard), ..value }
    }

    /// `value`, wrapped to the type.
    pub fn integer(&mut self, ty: Ty, value: i128) -> Value {
        let spare = 128 - ty.width().min(128);
        let value = if ty.width() == 1 { value & 1 } else { value << spare >> spare };
        self.literal(ty, &value.to_string())
    }

    /// Some conversion, or chain of them, to a type.
    pub fn convert(&mut self, value: Value, to: Ty) -> Value {
        use Lane::{Float, Index, Int};
        let from = value.ty;
        if from.is_vector && !to.is_vector {
            let (lane, which) = (Ty::scalar(from.lane), self.below(2));
            let op = format!("vector.extract {value}[{which}] : {lane} from {from}");
            let lane = self.define(lane, &[value], op);
            return self.convert(lane, to);
        }
        if to.is_vector && !from.is_vector {
            let lane = self.convert(value, Ty::scalar(to.lane));
            return self.cast("vector.broadcast", lane, to);
        }
        let names: &[&str] = match (from.lane, to.lane) {
            _ if from == to => return value,
            (Int(a), Int(b)) if a < b => &["arith.extui", "arith.extsi"],
            (Int(_), Int(_)) => &["arith.trunci"],
            (Int(_), Index) | (Index, Int(_)) => &["arith.index_cast", "arith.index_castui"],
            (Float(a), Float(b)) if a < b => &["arith.extf"],
            (Float(_), Float(_)) => &["arith.truncf"],
            (Int(..=64), Float(_)) => &["arith.sitofp", "arith.uitofp"],
            (Int(_) | Index, Float(_)) => {
                let narrow = self.convert(value, I64);
                return self.convert(narrow, to);
            }
            (Float(_), _) => {
                let bits = self.float_to_integer(value);
                return self.convert(bits, to);
            }
            (Index, Index) => return value,
        };
        let name = self.pick(names);
        self.cast(name, value, to)
    }

    /// The value where its guard holds, and a constant elsewhere.
    pub fn defined(&mut self, value: Value) -> Value {
        let Some(guard) = value.guard else { return value };
        let ty = value.ty;
        if matches!(ty.lane, Lane::Int(2..))
            && !ty.is_vector
            && self.below(2) == 0
            && self.speaks_llvm()
        {
            // Whatever `freeze` makes of poison, the mask hides it.
            let frozen = self.define(ty, &[], format!("llvm.freeze {value} : {ty}"));
            let mask =
                self.cast("arith.extsi", Value { number: guard, ty: Ty::BOOL, guard: None }, ty);
            return self.op("arith.andi", &[frozen, mask]);
        }
        let other = self.constant(ty);
        let op = match self.below(4) {
            0 => format!(
                "scf.if %v{guard} -> {ty} {{\nscf.yield {value} : {ty}\n}} else {{\nscf.yield {other} : {ty}\n}}"
            ),
            _ => format!("arith.select %v{guard}, {value}, {other} : {ty}"),
        };
        self.define(ty, &[], op)
    }

    /// The same, but a wild program often does without.
    pub fn mostly_defined(&mut self, value: Value) -> Value {
        let is_careless = self.kind == Kind::Wild && self.below(2) == 0;
        if is_careless { Value { guard: None, ..value } } else { self.defined(value) }
    }
}

pub fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub fn types_of(values: &[Value]) -> String {
    list(&values.iter().map(|it| it.ty).collect::<Vec<_>>())
}

/// `%a, %b : i8, i32`, or nothing.
pub fn typed_list(values: &[Value]) -> String {
    if values.is_empty() {
        String::new()
    } else {
        format!("{} : {}", list(values), types_of(values))
    }
}

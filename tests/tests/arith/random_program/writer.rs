//! Writes single ops, and keeps track of which values may be poison.

use std::fmt;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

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

pub struct Writer {
    pub rng: SmallRng,
    pub text: String,
    /// The few types of this program, so that its values meet often.
    pub types: Vec<Ty>,
    /// The values that the next statement may use.
    pub visible: Vec<Value>,
    pub callee: Option<(String, Ty)>,
    count: usize,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        let (rng, text) = (SmallRng::seed_from_u64(seed), String::new());
        let mut this =
            Self { rng, text, types: Vec::new(), visible: Vec::new(), callee: None, count: 0 };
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

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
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

    pub fn literal(&mut self, ty: Ty, text: &str) -> Value {
        let text = if ty.is_vector { format!("dense<{text}>") } else { text.into() };
        self.define(ty, &[], format!("arith.constant {text} : {ty}"))
    }

    /// `value`, wrapped to the type.
    pub fn integer(&mut self, ty: Ty, value: i128) -> Value {
        let spare = 128 - ty.width().min(128);
        let value = if ty.width() == 1 { value & 1 } else { value << spare >> spare };
        self.literal(ty, &value.to_string())
    }

    /// An op whose operands and result have one type.
    pub fn op(&mut self, name: &str, operands: &[Value]) -> Value {
        self.flagged(name, operands, "")
    }

    pub fn flagged(&mut self, name: &str, operands: &[Value], flags: &str) -> Value {
        let ty = operands[0].ty;
        self.define(ty, operands, format!("{name} {} {flags} : {ty}", list(operands)))
    }

    pub fn compare(&mut self, predicate: &str, a: Value, b: Value) -> Value {
        let name = if a.ty.is_float() { "arith.cmpf" } else { "arith.cmpi" };
        let op = format!("{name} {predicate}, {a}, {b} : {}", a.ty);
        self.define(a.ty.with(Lane::Int(1)), &[a, b], op)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let mask = if condition.ty.is_vector { format!("{}, ", condition.ty) } else { "".into() };
        let op = format!("arith.select {condition}, {a}, {b} : {mask}{}", a.ty);
        self.define(a.ty, &[condition, a, b], op)
    }

    pub fn cast(&mut self, name: &str, value: Value, to: Ty) -> Value {
        self.define(to, &[value], format!("{name} {value} : {} to {to}", value.ty))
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
        let (ty, other) = (value.ty, self.constant(value.ty));
        let op = match self.below(4) {
            0 => format!(
                "scf.if %v{guard} -> {ty} {{\nscf.yield {value} : {ty}\n}} else {{\nscf.yield {other} : {ty}\n}}"
            ),
            _ => format!("arith.select %v{guard}, {value}, {other} : {ty}"),
        };
        self.define(ty, &[], op)
    }
}

pub fn list(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

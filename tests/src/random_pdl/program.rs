//! A random straight-line function.

use std::fmt;

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// Ops of the program have a level below this one. Rules create ops up to it.
pub(super) const TOP_LEVEL: usize = 3;
pub(super) const ATTRIBUTES: [&str; 4] = ["0 : i32", "1 : i32", "0 : i64", "\"text\""];
const ARGUMENTS: [&str; 3] = ["i32", "i32", "i64"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Argument(usize),
    Result(usize, usize),
}

pub(super) struct Op {
    pub(super) level: usize,
    pub(super) operands: Vec<Value>,
    pub(super) attribute: Option<&'static str>,
    pub(super) types: Vec<&'static str>,
}

pub(super) struct Program {
    pub(super) ops: Vec<Op>,
}

/// The name of an op. There are few, so that a created op often matches another pattern.
pub(super) fn name(level: usize, operand_count: usize) -> String {
    format!("t.{}{level}", ["leaf", "unary", "binary", "wide"][operand_count.min(3)])
}

impl Program {
    pub(super) fn random(rng: &mut SmallRng) -> Self {
        let mut values: Vec<_> = (0..ARGUMENTS.len()).map(Value::Argument).collect();
        let mut ops = Vec::new();
        for index in 0..rng.random_range(4..24) {
            let recent = &values[values.len().saturating_sub(5)..];
            let operand_count = pick(rng, &[0, 1, 1, 2, 2, 2, 3, 4]);
            let result_count = pick(rng, &[0, 1, 1, 1, 1, 1, 1, 2, 3]);
            let mut operands: Vec<_> = (0..operand_count).map(|_| pick(rng, recent)).collect();
            if rng.random_bool(0.15) {
                let of_last_op =
                    |it: &&Value| matches!(it, Value::Result(op, _) if op + 1 == index);
                operands.extend(recent.iter().filter(of_last_op));
            }
            ops.push(Op {
                level: rng.random_range(0..TOP_LEVEL),
                operands,
                attribute: rng.random_bool(0.4).then(|| pick(rng, &ATTRIBUTES)),
                types: (0..result_count)
                    .map(|_| pick(rng, &["i32", "i32", "i32", "i64"]))
                    .collect(),
            });
            values.extend((0..result_count).map(|result| Value::Result(index, result)));
        }
        Self { ops }
    }

    /// The op whose results, all and in order, end an op's operands.
    pub(super) fn forwarded(&self, op: &Op) -> Option<usize> {
        let &Value::Result(producer, _) = op.operands.last()? else { return None };
        let results = (0..self.ops[producer].types.len()).map(|it| Value::Result(producer, it));
        op.operands.ends_with(&results.collect::<Vec<_>>()).then_some(producer)
    }

    pub(super) fn type_of(&self, value: Value) -> &'static str {
        match value {
            Value::Argument(index) => ARGUMENTS[index],
            Value::Result(op, index) => self.ops[op].types[index],
        }
    }

    fn uses_and_types(&self, values: &[Value]) -> (String, String) {
        let uses = values.iter().map(|value| match value {
            Value::Argument(index) => format!("%arg{index}"),
            Value::Result(op, index) => format!("%{op}#{index}"),
        });
        let types: Vec<_> = values.iter().map(|&value| self.type_of(value)).collect();
        (uses.collect::<Vec<_>>().join(", "), types.join(", "))
    }
}

/// The function returns every value, so that none is dead.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let results = self.ops.iter().enumerate().flat_map(|(index, op)| {
            (0..op.types.len()).map(move |result| Value::Result(index, result))
        });
        let (returned, returned_types) = self.uses_and_types(&results.collect::<Vec<_>>());
        let [a, b, c] = ARGUMENTS;
        writeln!(f, "func.func @f(%arg0: {a}, %arg1: {b}, %arg2: {c}) -> ({returned_types}) {{")?;
        for (index, op) in self.ops.iter().enumerate() {
            if !op.types.is_empty() {
                write!(f, "  %{index}:{} =", op.types.len())?;
            }
            let (uses, types) = self.uses_and_types(&op.operands);
            let attribute = op.attribute.map(|it| format!("{{k = {it}}}")).unwrap_or_default();
            let (name, results) = (name(op.level, op.operands.len()), op.types.join(", "));
            writeln!(f, " \"{name}\"({uses}) {attribute} : ({types}) -> ({results})")?;
        }
        writeln!(f, "  \"func.return\"({returned}) : ({returned_types}) -> ()\n}}")
    }
}

pub(super) fn pick<T: Clone>(rng: &mut SmallRng, choices: &[T]) -> T {
    choices.choose(rng).expect("there is something to pick").clone()
}

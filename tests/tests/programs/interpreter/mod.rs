//! Runs programs and, unlike a machine, notices poison, traps and accesses out of bounds.
//!
//! It goes by the names of ops and reads no description, so that a wrong description shows. With the
//! optimiser it shares what `arith` computes and what an affine map gives: `mlir-runner` checks those.

mod arithmetic;
mod control;
mod memory;

use std::collections::HashMap;

use arithmetic::Arithmetic;
use ematch::{Costs, Module};
use ematch_runtime::arith::{Int, Scalar};
use ematch_runtime::ir::{Attribute, AttributeKind, OpId, Type, ValueId};
use memory::Memory;

/// A run that takes more ops is taken never to end.
const MAX_STEPS: u64 = 1_000_000;

/// What `freeze` makes of poison, unless told otherwise.
pub const FROZEN: i64 = 0x5A5A_5A5B;

/// The lanes of a value, of which `None` is poison.
///
/// A pointer is a number. A memref is its address and then each size and stride. An `llvm` struct
/// gives each field the same number of lanes.
type Lanes = Vec<Option<Scalar>>;

/// Why a run ends before its function returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// `@leave_if` did not return.
    Left,
    /// The program did something undefined.
    Trapped(String),
}

impl From<&str> for Halt {
    fn from(what: &str) -> Self {
        Self::Trapped(what.into())
    }
}

/// All that can be seen of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// What it passes to `@show`, and then its result. `None` is poison.
    pub shown: Vec<Option<i64>>,
    pub halt: Option<Halt>,
}

impl Run {
    /// Whether it does all that another run does. Poison may become anything, and so may a trap.
    pub fn refines(&self, old: &Self) -> bool {
        let ends_well = match old.halt {
            Some(Halt::Trapped(_)) => self.shown.len() >= old.shown.len(),
            _ => self.halt == old.halt && self.shown.len() == old.shown.len(),
        };
        ends_well && old.shown.iter().zip(&self.shown).all(|(old, new)| old.is_none() || old == new)
    }
}

pub struct Interpreter<'a> {
    module: &'a Module,
    symbols: HashMap<&'a str, OpId>,
    decoded: HashMap<OpId, Option<Arithmetic>>,
    /// The values of the function that is running.
    values: HashMap<ValueId, Lanes>,
    memory: Memory,
    shown: Vec<Option<i64>>,
    steps: u64,
    /// How often each op has run.
    counts: HashMap<OpId, u64>,
    /// The integer that `freeze` makes of poison.
    frozen: i64,
}

fn number(value: i64) -> Lanes {
    vec![Some(Int::new(64, value.into()).into())]
}

/// The first lane, which it is undefined to use if it is poison.
fn integer(lanes: &[Option<Scalar>]) -> Result<i64, Halt> {
    let lane = lanes[0].as_ref().ok_or("uses poison")?;
    Ok(lane.as_int().and_then(Int::to_i64).expect("it is an integer of up to 64 bits"))
}

fn integers(values: &[Lanes]) -> Result<Vec<i64>, Halt> {
    values.iter().map(|it| integer(it)).collect()
}

/// The numbers in a property, whichever sort of list it is.
fn numbers(attribute: Option<&Attribute>) -> Vec<i64> {
    match attribute.map(|it| (it, it.kind())) {
        None => Vec::new(),
        Some((_, AttributeKind::DenseArray(_, items))) => {
            items.iter().map(|&it| it as i64).collect()
        }
        Some((dense, _)) => dense.elements().unwrap().map(|it| it.as_i64().unwrap()).collect(),
    }
}

fn symbol(attribute: Option<&Attribute>) -> &str {
    match attribute.map(Attribute::kind) {
        Some(AttributeKind::Symbol(path)) => &path[0],
        _ => unreachable!("it is a symbol"),
    }
}

fn lane_count(ty: &Type) -> usize {
    ty.as_shaped().and_then(|it| it.element_count()).unwrap_or(1) as usize
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        let named = |op: OpId| Some((module[op].attribute("sym_name")?.as_str()?, op));
        let symbols = module.children(module.root()).filter_map(named).collect();
        let (decoded, values, memory, shown, steps, counts) = Default::default();
        Self { module, symbols, decoded, values, memory, shown, steps, counts, frozen: FROZEN }
    }

    pub fn freezing_to(self, frozen: i64) -> Self {
        Self { frozen, ..self }
    }

    /// Globals keep their contents from one run to the next.
    pub fn run(&mut self, function: &str, arguments: &[i64]) -> Run {
        self.steps = 0;
        let result = self.call(function, arguments.iter().copied().map(number).collect());
        self.shown.extend(result.iter().map(|results| integer(&results[0]).ok()));
        Run { shown: std::mem::take(&mut self.shown), halt: result.err() }
    }

    /// The cost of the ops that have run so far, of those that `is_counted` accepts.
    pub fn executed_cost(&self, is_counted: impl Fn(OpId) -> bool) -> u64 {
        let (costs, counts) = (Costs::default(), self.counts.iter().filter(|it| is_counted(*it.0)));
        counts.map(|(&op, count)| costs.counted(self.module, op) * count).sum()
    }

    /// Runs a function on arguments that suit their types, and gives their buffers as they then are.
    pub fn run_on_samples(&mut self, function: &str) -> Result<Vec<Vec<Option<u8>>>, Halt> {
        let (module, body) = (self.module, self.module.body(self.symbols[function]).unwrap());
        let types = module.arguments(body).iter().map(|&it| module.type_of(it));
        let arguments: Vec<_> =
            types.zip(0..).map(|(ty, seed)| self.memory.sample(ty, seed)).collect();
        let buffers = self.memory.allocations.len();
        self.call(function, arguments)?;
        Ok(self.memory.allocations[..buffers].to_vec())
    }

    fn call(&mut self, function: &str, arguments: Vec<Lanes>) -> Result<Vec<Lanes>, Halt> {
        match function {
            "show" => self.shown.push(integer(&arguments[0]).ok()),
            "leave_if" if integer(&arguments[0])? == 1 => return Err(Halt::Left),
            "leave_if" | "free" => {}
            "malloc" => return Ok(vec![number(self.memory.allocate(integer(&arguments[0])?))]),
            "llabs" => return Ok(vec![number(integer(&arguments[0])?.abs())]),
            _ => return self.isolated(self.module[self.symbols[function]].regions()[0], arguments),
        }
        Ok(Vec::new())
    }

    fn op(&mut self, id: OpId, operands: Vec<Lanes>) -> Result<Vec<Lanes>, Halt> {
        let (module, op) = (self.module, &self.module[id]);
        let decoded = self.decoded.entry(id).or_insert_with(|| Arithmetic::decode(module, op));
        let mut results = match decoded {
            Some(arithmetic) => arithmetic.apply(&operands)?,
            None if !op.regions().is_empty() => self.structured(op, operands)?,
            None if op.name.ends_with(".call") => {
                self.call(symbol(op.attribute("callee")), operands)?
            }
            None => match arithmetic::rearrange(module, op, &operands, self.frozen) {
                Some(result) => vec![result],
                None => self.access(op, &operands)?.into_iter().collect(),
            },
        };
        // It stands for a property that a later MLIR may add.
        if let (Some(bias), [result]) = (op.properties.get("bias"), &mut results[..]) {
            let sum = |it: &Int| Scalar::from(it + &it.with_value(bias.as_i64().unwrap()));
            result[0] = result[0].as_ref().and_then(Scalar::as_int).map(sum);
        }
        Ok(results)
    }
}

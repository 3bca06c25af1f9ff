//! Runs the ops of the random programs and, unlike a machine, notices poison.

use std::collections::HashMap;

use ematch::Module;
use ematch_runtime::arith::{Int, Operation, Scalar, ScalarType, Status, lanes};
use ematch_runtime::ir::{AttributeKind, BlockId, OpId, RegionId, ValueId};

/// The lanes of a value, of which `None` is poison. A memref is its offset in the memory.
type Lanes = Vec<Option<Scalar>>;

pub struct Interpreter<'a> {
    module: &'a Module,
    functions: HashMap<&'a str, OpId>,
    /// No function calls itself, so one table serves all.
    values: HashMap<ValueId, Lanes>,
    memory: Vec<Lanes>,
    shown: Vec<i64>,
}

fn number(value: i64) -> Lanes {
    vec![Some(Int::new(64, value.into()).into())]
}

fn integer(lanes: &Lanes) -> Result<i64, String> {
    let lane = lanes[0].as_ref().ok_or("uses poison")?;
    Ok(lane.as_int().and_then(Int::to_i64).expect("it is an integer of up to 64 bits"))
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        let named = |op: OpId| Some((module[op].attribute("sym_name")?.as_str()?, op));
        let functions = module.children(module.root()).filter_map(named).collect();
        Self { module, functions, values: HashMap::new(), memory: Vec::new(), shown: Vec::new() }
    }

    /// What a function passes to `@show`, and then its result. Or else how it goes wrong.
    pub fn run(&mut self, function: &str, arguments: &[i64]) -> Result<Vec<i64>, String> {
        let results = self.call(function, arguments.iter().copied().map(number).collect())?;
        self.shown.push(integer(&results[0]).map_err(|_| format!("@{function} returns poison"))?);
        Ok(std::mem::take(&mut self.shown))
    }

    fn call(&mut self, function: &str, arguments: Vec<Lanes>) -> Result<Vec<Lanes>, String> {
        if function == "show" {
            self.shown.push(integer(&arguments[0])?);
            return Ok(Vec::new());
        }
        self.region(self.module[self.functions[function]].regions()[0], arguments)
    }

    /// Gives the operands of the terminator that leaves the region.
    fn region(&mut self, region: RegionId, mut passed: Vec<Lanes>) -> Result<Vec<Lanes>, String> {
        let mut block = self.module.blocks(region)[0];
        loop {
            passed = self.block(block, passed)?;
            block = match *self.module[self.module.last_op(block).unwrap()].successors() {
                [only] => only,
                [yes, no] => {
                    let holds = integer(&passed.remove(0))? != 0;
                    let others = passed.split_off(self.module.arguments(yes).len());
                    passed = if holds { passed } else { others };
                    if holds { yes } else { no }
                }
                _ => return Ok(passed),
            };
        }
    }

    fn block(&mut self, block: BlockId, arguments: Vec<Lanes>) -> Result<Vec<Lanes>, String> {
        let module = self.module;
        self.values.extend(module.arguments(block).iter().copied().zip(arguments));
        for id in module.ops(block) {
            let op = &module[id];
            let operands = op.operands.iter().map(|it| self.values[it].clone()).collect();
            if op.next().is_none() {
                return Ok(operands);
            }
            let results = self.op(id, operands).map_err(|fault| format!("{}: {fault}", op.name))?;
            self.values.extend(op.results().iter().copied().zip(results));
        }
        unreachable!("a block has a terminator")
    }

    fn op(&mut self, id: OpId, mut operands: Vec<Lanes>) -> Result<Vec<Lanes>, String> {
        let op = &self.module[id];
        let address =
            |at: &[Lanes]| Ok::<_, String>((integer(&at[0])? + integer(&at[1])?) as usize);
        Ok(match op.name.as_str() {
            "arith.constant" => {
                let lanes = lanes(op.attribute("value").unwrap()).unwrap();
                let count =
                    if self.module.type_of(op.results()[0]).as_shaped().is_some() { 2 } else { 1 };
                vec![lanes.iter().cloned().map(Some).cycle().take(count).collect()]
            }
            "vector.broadcast" => vec![vec![operands[0][0].clone(); 2]],
            "vector.extract" => {
                let is_second =
                    op.attribute("static_position").unwrap().to_string().ends_with("1>");
                vec![vec![operands[0][usize::from(is_second)].clone()]]
            }
            "memref.alloca" => {
                self.memory.extend(vec![vec![None]; 4]);
                vec![number(self.memory.len() as i64 - 4)]
            }
            "memref.load" => vec![self.memory[address(&operands)?].clone()],
            "memref.store" => {
                self.memory[address(&operands[1..])?] = operands[0].clone();
                Vec::new()
            }
            "func.call" => match op.attribute("callee").unwrap().kind() {
                AttributeKind::Symbol(path) => self.call(&path[0], operands)?,
                _ => unreachable!("a callee is a symbol"),
            },
            "scf.if" => {
                self.region(op.regions()[usize::from(integer(&operands[0])? == 0)], vec![])?
            }
            "scf.for" => {
                let mut carried = operands.split_off(3);
                let range = integer(&operands[0])?..integer(&operands[1])?;
                for i in range.step_by(integer(&operands[2])? as usize) {
                    carried = self.region(op.regions()[0], [vec![number(i)], carried].concat())?;
                }
                carried
            }
            "scf.while" => loop {
                let mut passed = self.region(op.regions()[0], operands)?;
                if integer(&passed.remove(0))? == 0 {
                    break passed;
                }
                operands = self.region(op.regions()[1], passed)?;
            },
            _ => self.arithmetic(id, &operands)?,
        })
    }

    fn arithmetic(&self, id: OpId, operands: &[Lanes]) -> Result<Vec<Lanes>, String> {
        let op = &self.module[id];
        let operation = Operation::decode(&op.name, &op.properties).ok_or("is not known")?;
        let ty = ScalarType::of(self.module.type_of(op.results()[0])).unwrap();
        let mut results = vec![Lanes::new(); op.results().len()];
        for lane in 0..operands.last().unwrap().len() {
            let inputs: Lanes = operands.iter().map(|it| it[lane % it.len()].clone()).collect();
            let outputs = match inputs.iter().cloned().collect::<Option<Vec<Scalar>>>() {
                _ if operation.is_select() && inputs[0].is_some() => {
                    vec![inputs[1 + usize::from(integer(&inputs)? == 0)].clone()]
                }
                None if operation.may_trap() && inputs[1].is_none() => {
                    return Err("divides by poison".into());
                }
                None => vec![None; results.len()],
                Some(inputs) => {
                    let outcome = operation.apply(&inputs, ty).ok_or("has no known result")?;
                    if outcome.status == Status::Trap {
                        return Err("traps".into());
                    }
                    let is_defined = outcome.status != Status::Poison;
                    outcome.values.into_iter().map(|it| is_defined.then_some(it)).collect()
                }
            };
            results.iter_mut().zip(outputs).for_each(|(result, output)| result.push(output));
        }
        Ok(results)
    }
}

//! Blocks, branches and ops with regions.

use ematch_runtime::arith::{Int, Scalar};
use ematch_runtime::ir::{Attribute, AttributeKind, BlockId, Op, RegionId};

use super::{Halt, Interpreter, Lanes, MAX_STEPS, arithmetic, integer, integers, numbers};

/// What an affine map gives.
pub fn evaluate(map: Option<&Attribute>, operands: &[Lanes]) -> Result<Vec<i64>, Halt> {
    let Some(AttributeKind::AffineMap(map)) = map.map(Attribute::kind) else {
        return integers(operands);
    };
    Ok(map.evaluate(&integers(operands)?).ok_or("overflows")?)
}

/// The number of the edge or region that a switch takes. The default is the first.
fn case_of(cases: Option<&Attribute>, selector: &Lanes) -> Result<usize, Halt> {
    let selector = integer(selector)?;
    Ok(numbers(cases).iter().position(|&it| it == selector).map_or(0, |case| case + 1))
}

impl Interpreter<'_> {
    /// Runs a region that sees no value from outside.
    pub(super) fn isolated(
        &mut self,
        region: RegionId,
        passed: Vec<Lanes>,
    ) -> Result<Vec<Lanes>, Halt> {
        let outer = std::mem::take(&mut self.values);
        let results = self.region(region, passed);
        self.values = outer;
        results
    }

    /// Gives the operands of the terminator that leaves the region.
    fn region(&mut self, region: RegionId, mut passed: Vec<Lanes>) -> Result<Vec<Lanes>, Halt> {
        let module = self.module;
        let Some(mut block) = module.blocks(region).first().copied() else { return Ok(Vec::new()) };
        loop {
            passed = self.block(block, passed)?;
            let terminator = &module[module.last_op(block).unwrap()];
            let edge = match terminator.name.split_once('.').unwrap().1 {
                "br" => 0,
                "cond_br" => usize::from(integer(&passed.remove(0))? == 0),
                "switch" => case_of(terminator.attribute("case_values"), &passed.remove(0))?,
                _ => return Ok(passed),
            };
            let skipped = terminator.successors()[..edge].iter();
            passed.drain(..skipped.map(|&it| module.arguments(it).len()).sum::<usize>());
            block = terminator.successors()[edge];
        }
    }

    fn block(&mut self, block: BlockId, arguments: Vec<Lanes>) -> Result<Vec<Lanes>, Halt> {
        let module = self.module;
        self.values.extend(module.arguments(block).iter().copied().zip(arguments));
        for id in module.ops(block) {
            let op = &module[id];
            *self.counts.entry(id).or_default() += 1;
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err("never ends".into());
            }
            let operands = op.operands.iter().map(|it| self.values.get(it).cloned());
            let operands =
                operands.collect::<Option<_>>().ok_or("uses a value out of its reach")?;
            if op.next().is_none() {
                return Ok(operands);
            }
            let results = self.op(id, operands).map_err(|halt| match halt {
                Halt::Trapped(what) => Halt::Trapped(format!("{}: {what}", op.name)),
                Halt::Left => Halt::Left,
            })?;
            self.values.extend(op.results().iter().copied().zip(results));
        }
        unreachable!("a block has a terminator")
    }

    pub(super) fn structured(
        &mut self,
        op: &Op,
        mut operands: Vec<Lanes>,
    ) -> Result<Vec<Lanes>, Halt> {
        let (module, regions) = (self.module, op.regions());
        let arm = match op.name.as_str() {
            "scf.execute_region" => 0,
            "scf.if" => usize::from(integer(&operands[0])? == 0),
            "scf.index_switch" => case_of(op.attribute("cases"), &operands[0])?,
            "affine.if" => match op.attribute("condition").map(Attribute::kind) {
                Some(AttributeKind::IntegerSet(set)) => {
                    usize::from(!set.contains(&integers(&operands)?).ok_or("overflows")?)
                }
                _ => unreachable!("it has a set"),
            },
            "scf.for" => {
                let carried = operands.split_off(3);
                let bound = |at: usize| {
                    let bound = operands[at][0].as_ref().and_then(Scalar::as_int);
                    let number = match op.attribute("unsignedCmp") {
                        Some(_) => bound.and_then(Int::to_u64).map(i128::from),
                        None => bound.and_then(Int::to_i128),
                    };
                    number.ok_or("uses poison")
                };
                return self.count(regions[0], [bound(0)?, bound(1)?, bound(2)?], carried);
            }
            "affine.for" => {
                let sizes = numbers(op.attribute("operandSegmentSizes"));
                let carried = operands.split_off((sizes[0] + sizes[1]) as usize);
                let (lower, upper) = operands.split_at(sizes[0] as usize);
                let bounds = [
                    evaluate(op.attribute("lowerBoundMap"), lower)?.into_iter().max(),
                    evaluate(op.attribute("upperBoundMap"), upper)?.into_iter().min(),
                    op.attribute("step").and_then(Attribute::as_i64),
                ];
                return self.count(regions[0], bounds.map(|it| it.unwrap().into()), carried);
            }
            "scf.while" => loop {
                let mut passed = self.region(regions[0], operands)?;
                if integer(&passed.remove(0))? == 0 {
                    return Ok(passed);
                }
                operands = self.region(regions[1], passed)?;
            },
            "vector.mask" => {
                let body = module.blocks(regions[0])[0];
                let masked = &module[module.first_op(body).unwrap()];
                let vector = masked.operands.first().filter(|_| masked.name == "vector.reduction");
                let vector = &self.values[vector.ok_or("has lost its op")?];
                return Ok(vec![arithmetic::sum(vector, Some(&operands[0]))]);
            }
            "test.isolated" => return self.isolated(regions[0], operands),
            "test.repeat" => {
                let mut carried = operands.split_off(2);
                for _ in 0..integer(&operands[0])? {
                    self.memory.disturb(integer(&operands[1])?)?;
                    carried = self.region(regions[0], carried)?;
                }
                return Ok(carried);
            }
            name => unimplemented!("the interpreter does not know {name}"),
        };
        self.region(regions[arm], Vec::new())
    }

    fn count(
        &mut self,
        body: RegionId,
        [lower, upper, step]: [i128; 3],
        mut carried: Vec<Lanes>,
    ) -> Result<Vec<Lanes>, Halt> {
        let variable = self.module.arguments(self.module.blocks(body)[0])[0];
        let width = self.module.type_of(variable).integer_width().unwrap();
        let step = usize::try_from(step).ok().filter(|&it| it > 0).ok_or("has no positive step")?;
        for value in (lower..upper).step_by(step) {
            carried.insert(0, vec![Some(Int::new(width, value).into())]);
            carried = self.region(body, carried)?;
        }
        Ok(carried)
    }
}

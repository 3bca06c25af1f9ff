//! Ops with regions whose way through them is known, or does not matter.

use super::Editor;
use crate::arith::{Int, NARROW_INDEX, is_index};
use crate::ir::{
    Action, Attribute, BlockId, Bound, ForLoop, Module, Name, OpId, Position, RegionId, ValueId,
};

/// How often a loop runs, if that is known and the same on every target. `resolve` gives the value
/// that stands for a bound.
pub(crate) fn trip_count(
    module: &Module,
    it: &ForLoop<'_>,
    resolve: impl Fn(ValueId) -> ValueId,
) -> Option<u128> {
    if let (Bound::Value(lower), Bound::Value(upper)) = (it.lower, it.upper)
        && resolve(lower) == resolve(upper)
    {
        return Some(0);
    }
    let mut width = NARROW_INDEX;
    let mut number = |bound| {
        let (number, ty) = match bound {
            Bound::Value(value) => (
                i128::try_from(module.integer_constant(resolve(value))?).ok()?,
                Some(module.type_of(value)),
            ),
            Bound::Constant(number) => (number.into(), None),
            Bound::Unknown => return None,
        };
        match ty.filter(|ty| !is_index(ty)) {
            Some(ty) => {
                width = ty.bit_width().filter(|&it| it <= 64)?;
                let number = Int::new(width, number);
                if it.is_unsigned { number.to_u64().map(i128::from) } else { number.to_i128() }
            }
            None => (i32::try_from(number).is_ok() && (number >= 0 || !it.is_unsigned))
                .then_some(number),
        }
    };
    let (lower, upper, step) = (number(it.lower)?, number(it.upper)?, number(it.step));
    if upper <= lower {
        return Some(0);
    }
    let step = step.filter(|&step| step > 0)?;
    let trips = (upper - lower + step - 1) / step;
    // A variable that wraps around would meet the bound again.
    let limit = 1 << (width - u32::from(!it.is_unsigned));
    (lower + trips * step < limit).then_some(trips as u128)
}

impl Editor<'_> {
    pub(super) fn simplify_structured(&mut self, op: OpId) {
        let regions = self.module[op].regions().to_vec();
        if !self.may_replace(self.module[op].results()) {
            return;
        }
        let results = match self.module.action(op) {
            Some(Action::Choice { selector, select }) => match self.known_arm(op, &selector) {
                Some(arm) => self.inline(op, regions[arm], &[]),
                None => self.choose_among_empty_arms(op, select.cloned(), &regions),
            },
            Some(Action::For(it)) => {
                let initial = self.operands(op)[it.initial.clone()].to_vec();
                match trip_count(self.module, &it, |value| self.resolve(value)) {
                    Some(0) => Some(initial),
                    Some(1) => self.inline_loop(op, it.lower, it.constant.cloned(), initial),
                    _ => None,
                }
            }
            Some(Action::While) => self.inline_failing_test(op, regions[0]),
            _ => None,
        };
        if let Some(results) = results {
            let replaced = self.module[op].results().to_vec();
            self.replace(&replaced, &results);
            self.transaction.remove(self.module, op);
        }
    }

    /// The only block of a region, and its terminator.
    fn single_block(&self, region: RegionId) -> Option<(BlockId, OpId)> {
        let &[block] = self.module.blocks(region) else { return None };
        Some((block, self.module.last_op(block)?))
    }

    /// Moves the contents of a region before its op, and gives the operands of its terminator.
    fn inline(
        &mut self,
        op: OpId,
        region: RegionId,
        arguments: &[ValueId],
    ) -> Option<Vec<ValueId>> {
        if self.module.blocks(region).is_empty() {
            return Some(Vec::new());
        }
        let (block, terminator) = self.single_block(region)?;
        let parameters = self.module.arguments(block).to_vec();
        if parameters.len() != arguments.len() || !self.may_replace(&parameters) {
            return None;
        }
        self.replace(&parameters, arguments);
        while let Some(inner) = self.module.first_op(block).filter(|&it| it != terminator) {
            self.transaction.move_op(self.module, inner, Position::Before(op));
        }
        Some(self.operands(terminator))
    }

    fn choose_among_empty_arms(
        &mut self,
        op: OpId,
        select: Option<Name>,
        regions: &[RegionId],
    ) -> Option<Vec<ValueId>> {
        let yielded = |&region: &RegionId| match self.module.blocks(region) {
            [] => Some(Vec::new()),
            _ => {
                let (block, terminator) = self.single_block(region)?;
                (self.module.first_op(block) == Some(terminator)).then(|| self.operands(terminator))
            }
        };
        let arms: Vec<_> = regions.iter().map(yielded).collect::<Option<_>>()?;
        self.choose(op, select, &arms)
    }

    fn inline_loop(
        &mut self,
        op: OpId,
        lower: Bound,
        constant: Option<Name>,
        initial: Vec<ValueId>,
    ) -> Option<Vec<ValueId>> {
        let region = self.module[op].regions()[0];
        let parameters = self.module.arguments(self.single_block(region)?.0);
        let ty = Some(self.module.type_of(parameters[0]).clone())
            .filter(|_| self.may_replace(parameters))?;
        let variable = match lower {
            Bound::Value(value) => value,
            Bound::Constant(number) => {
                let constant = self.draft(op, &constant?, |new| {
                    new.properties.insert("value", Attribute::integer(number, ty.clone()));
                    new.result_types.push(ty);
                });
                self.may_create(&constant).then(|| self.insert(op, constant)[0])?
            }
            Bound::Unknown => return None,
        };
        self.inline(op, region, &[&[variable], &initial[..]].concat())
    }

    /// A loop whose test is false runs its first region once.
    fn inline_failing_test(&mut self, op: OpId, region: RegionId) -> Option<Vec<ValueId>> {
        let test = *self.operands(self.single_block(region)?.1).first()?;
        self.module.integer_constant(test).filter(|it| it.bits() == 0)?;
        Some(self.inline(op, region, &self.operands(op))?.split_off(1))
    }
}

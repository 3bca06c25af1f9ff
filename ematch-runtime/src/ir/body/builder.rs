//! Putting a body together from others.

use super::{Block, Body, Local, Step};
use crate::hash::IndexSet;
use crate::ir::Type;

/// A body of one block, under construction. Equal ops in it are one.
#[doc(hidden)]
#[derive(Default)]
pub struct BodyBuilder {
    steps: IndexSet<Step>,
}

impl BodyBuilder {
    /// Adds the ops of a body, with these values for its arguments and then its captures. Returns what
    /// it yields, unless it is not one block that yields one value.
    pub fn inline(&mut self, body: &Body, parameters: &[Local]) -> Option<Local> {
        let (block, yielded) = body.function()?;
        let mut numbers = Vec::with_capacity(block.steps.len());
        let moved = |local, numbers: &[usize]| match local {
            Local::Argument(number) => parameters[number],
            Local::Capture(number) => parameters[block.arguments.len() + number],
            Local::Result(step, result) => Local::Result(numbers[step], result),
        };
        for step in &block.steps {
            let operands = step.operands.iter().map(|&it| moved(it, &numbers)).collect();
            numbers.push(self.steps.insert_full(Step { operands, ..step.clone() }).0);
        }
        Some(moved(yielded, &numbers))
    }

    /// The body that yields a value. It has the ops that this needs, each after its operands from left
    /// to right, so that their order does not depend on how it was put together.
    pub fn finish(self, arguments: Vec<Type>, captures: Vec<Type>, yielded: Local) -> Body {
        let (mut order, mut stack) = (IndexSet::default(), vec![(yielded, false)]);
        while let Some((local, has_operands)) = stack.pop() {
            let Local::Result(step, _) = local else { continue };
            if has_operands {
                order.insert(step);
            } else if !order.contains(&step) {
                stack.push((local, true));
                stack.extend(self.steps[step].operands.iter().rev().map(|&it| (it, false)));
            }
        }
        let moved = |local| match local {
            Local::Result(step, result) => {
                Local::Result(order.get_index_of(&step).expect("operands are ordered"), result)
            }
            _ => local,
        };
        let steps = order.iter().map(|&step| &self.steps[step]).map(|step| Step {
            operands: step.operands.iter().map(|&it| moved(it)).collect(),
            ..step.clone()
        });
        let (steps, yielded) = (steps.collect(), Some(vec![moved(yielded)]));
        Body::of_block(captures, Block { arguments, steps, yielded })
    }
}

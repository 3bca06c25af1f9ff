//! A plan that was made at run time, flattened into instructions.
//!
//! A test that fails jumps past its body. A loop is fused with the test of its node's shape.

use super::Step as Logged;
use crate::egraph::{HeadId, Kind};
use crate::pattern::plan::{
    Action, Class, Condition, Loop, MAX_ACTIONS, MAX_NODES, Operand, ROUNDS, Rewrite, Root, Step,
    Term,
};

/// The steps of a plan, ready to run.
#[derive(Debug)]
pub struct PlanProgram {
    pub(super) code: Vec<Instruction>,
    /// For each round and kind of root, where its code starts and ends.
    pub(super) roots: Box<[[(u32, u32); 256]; ROUNDS]>,
    has_round: [bool; ROUNDS],
    pub(super) outputs: usize,
}

/// A register that holds a class: none, the root's, a child of a node, or what an action gave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Register(pub(super) u8);

pub(super) const FIRST_ADDED: usize = 2 + 2 * MAX_NODES;
pub(super) const REGISTERS: usize = 1 << u8::BITS;
const _: () = assert!(FIRST_ADDED + MAX_ACTIONS <= REGISTERS);

impl Register {
    const NONE: Self = Self(0);

    pub(super) fn of(class: Class) -> Self {
        match class {
            Class::Root => Self(1),
            Class::Child(node, side) => Self(2 + 2 * node as u8 + side as u8),
        }
    }
}

#[derive(Debug)]
pub(super) enum Instruction {
    Each { class: Register, bit: u64, each: Box<Each>, end: u32 },
    Shape { node: u8, shape: u32, end: u32 },
    SameClass { classes: [Register; 2], end: u32 },
    Other { condition: Box<(usize, Condition)>, end: u32 },
    Apply { rule: u32, apply: Box<Apply> },
}

#[derive(Debug)]
pub(super) struct Each {
    pub(super) id: usize,
    pub(super) node: u8,
    pub(super) kind: Kind,
    pub(super) probe: Option<(usize, [Register; 2])>,
    pub(super) shape: Option<usize>,
    pub(super) is_innermost: bool,
}

#[derive(Debug)]
pub(super) struct Apply {
    pub(super) rewrite: Rewrite,
    /// The head of each action, and its children and the class that it joins.
    pub(super) actions: Vec<(Head, [Register; 3])>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Head {
    Fixed(HeadId),
    /// A template whose key is empty.
    Template(usize),
    /// One of the heads of a rewrite that needs keys.
    Keyed(usize),
}

impl PlanProgram {
    /// Flattens the steps of a plan.
    pub fn new(roots: &[Root]) -> Self {
        let mut program = Self {
            code: Vec::new(),
            roots: Box::new([[(0, 0); 256]; ROUNDS]),
            has_round: [false; ROUNDS],
            outputs: 0,
        };
        for root in roots {
            let start = program.code.len() as u32;
            program.has_round[root.round] = true;
            program.flatten(&root.body, 0);
            program.roots[root.round][usize::from(root.kind.0)] =
                (start, program.code.len() as u32);
        }
        program
    }

    /// `rule` is the planned rule that the calls among these steps belong to.
    fn flatten(&mut self, steps: &[Step], rule: usize) {
        for step in steps {
            let (instruction, body, rule) = match step {
                Step::Each(each, body) => {
                    let (shape, inner) = match &body[..] {
                        [Step::If(Condition::Shape(_, shape), inner)] => (Some(*shape), inner),
                        _ => (None, body),
                    };
                    (Self::each(each, shape, !step.has_nested_loop()), &inner[..], rule)
                }
                Step::If(condition, body) => {
                    let rule = if let Condition::IsNew(rule) = condition { *rule } else { rule };
                    (self.test(condition, rule), &body[..], rule)
                }
                Step::Apply(rewrite) => (Self::apply(rewrite), &[][..], rule),
            };
            let at = self.code.len();
            self.code.push(instruction);
            self.flatten(body, rule);
            let after = self.code.len() as u32;
            match &mut self.code[at] {
                Instruction::Each { end, .. }
                | Instruction::Shape { end, .. }
                | Instruction::SameClass { end, .. }
                | Instruction::Other { end, .. } => *end = after,
                Instruction::Apply { .. } => {}
            }
        }
    }

    fn each(each: &Loop, shape: Option<usize>, is_innermost: bool) -> Instruction {
        let &Loop { id, node, class, kind, .. } = each;
        let probe = each.probe.as_ref().map(|(key, classes)| {
            (
                *key,
                [0, 1]
                    .map(|index| classes.get(index).copied().map_or(Register::NONE, Register::of)),
            )
        });
        let node = u8::try_from(node).expect("a planned pattern has fewer than 256 nodes");
        let each = Box::new(Each { id, node, kind, probe, shape, is_innermost });
        Instruction::Each { class: Register::of(class), bit: kind.bit(), each, end: 0 }
    }

    fn test(&mut self, condition: &Condition, rule: usize) -> Instruction {
        if let Condition::Call { outputs, .. } = condition {
            self.outputs = self.outputs.max(outputs.end);
        }
        match *condition {
            Condition::Shape(node, shape) => {
                Instruction::Shape { node: node as u8, shape: shape as u32, end: 0 }
            }
            Condition::SameClass(a, b) => {
                Instruction::SameClass { classes: [a, b].map(Register::of), end: 0 }
            }
            _ => Instruction::Other { condition: Box::new((rule, condition.clone())), end: 0 },
        }
    }

    fn apply(rewrite: &Rewrite) -> Instruction {
        let source = |operand| match operand {
            Operand::None => Register::NONE,
            Operand::Matched(class) => Register::of(class),
            Operand::Added(action) => Register((FIRST_ADDED + action) as u8),
        };
        let needs_heads = rewrite.heads.iter().any(|(_, key)| !key.is_empty())
            || rewrite.same_types.iter().flatten().any(|it| matches!(it, Term::TypeOfHead(_)));
        let head = |head| {
            if needs_heads { Head::Keyed(head) } else { Head::Template(rewrite.heads[head].0) }
        };
        let actions = rewrite.actions.iter().map(|action| match *action {
            Action::Add { head: number, children: [left, right], into } => {
                (number.map_or(Head::Fixed(HeadId::PAIR), head), [left, right, into].map(source))
            }
            Action::Union([left, right]) => {
                (Head::Fixed(Logged::UNION), [left, right, Operand::None].map(source))
            }
        });
        let actions = actions.collect();
        let heads = if needs_heads { rewrite.heads.clone() } else { Vec::new() };
        let apply = Box::new(Apply { rewrite: Rewrite { heads, ..rewrite.clone() }, actions });
        Instruction::Apply { rule: rewrite.rule as u32, apply }
    }

    /// Whether any rule runs in a round.
    pub fn has_round(&self, round: usize) -> bool {
        self.has_round[round]
    }
}

//! A plan that was made at run time, flattened into instructions.
//!
//! A test that fails jumps past its body. A loop is fused with the test of its node's shape.

use crate::egraph::Kind;
use crate::pattern::Branch;
use crate::pattern::plan::{
    Action, Argument, Class, Condition, Loop, MAX_ACTIONS, MAX_NODES, MAX_NODES_WITH_SEVERAL_ROOTS,
    Operand, Plan, Preparation, ROUNDS, Record, Rewrite, Step, TieKind,
};

/// The steps of a plan, ready to run.
#[derive(Debug)]
pub struct PlanProgram {
    pub(super) code: Vec<PlanCode>,
    /// For each round and kind of root, where its code starts and ends.
    pub(super) roots: Box<[[(u32, u32); 256]; ROUNDS]>,
    pub(super) outputs: usize,
}

/// A register that holds a class: none, that of a root, a child of a node, or what an action gave.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClassRegister(pub(super) u8);

pub(super) const FIRST_ADDED: usize = 2 + 2 * MAX_NODES;
pub(super) const REGISTERS: usize = 1 << u8::BITS;
const _: () = assert!(FIRST_ADDED + MAX_ACTIONS <= REGISTERS);

impl ClassRegister {
    const NONE: Self = Self(0);

    pub(super) fn of(class: Class) -> Self {
        match class {
            Class::Of(0) => Self(1),
            // These follow the children of the last node that such a pattern can have.
            Class::Of(node) => Self((2 + 2 * MAX_NODES_WITH_SEVERAL_ROOTS + node) as u8),
            Class::Child(node, side) => Self(2 + 2 * node as u8 + side as u8),
        }
    }
}

#[derive(Debug)]
pub(super) enum PlanCode {
    Each {
        class: ClassRegister,
        bit: u64,
        each: Box<Each>,
        end: u32,
    },
    EachGlobally {
        class: ClassRegister,
        each: Box<Each>,
        end: u32,
    },
    Pair {
        class: ClassRegister,
        node: u8,
    },
    Shape {
        node: u8,
        shape: u32,
        end: u32,
    },
    SameClass {
        classes: [ClassRegister; 2],
        end: u32,
    },
    /// Jumps into the way that it chooses. `class` is that of the first loop, unless that is global.
    Choose {
        class: Option<ClassRegister>,
        kind: TieKind,
        loops: Box<[Loop]>,
        end: u32,
    },
    /// Starts a way of the choice before it. Only a jump enters it.
    Way {
        way: usize,
        end: u32,
    },
    Other {
        condition: Box<Condition>,
        end: u32,
    },
    Apply {
        rule: u32,
        apply: Box<Apply>,
    },
    CallNative {
        rule: u32,
        nodes: u8,
        site: u32,
        arguments: Box<[Argument]>,
    },
    CallRewriter {
        rule: u32,
        nodes: u8,
        inputs: Box<[Argument]>,
    },
}

#[derive(Debug)]
pub(super) struct Each {
    pub(super) id: usize,
    pub(super) node: u8,
    pub(super) kind: Kind,
    pub(super) probe: Option<Probe>,
    pub(super) second_probe: Option<Probe>,
    /// Classes that the probe wants as operands of the node itself.
    pub(super) operands: Option<[ClassRegister; 2]>,
    pub(super) shape: Option<usize>,
    /// The classes of the loops in it, unless some are not known ahead.
    pub(super) below: Option<Box<[ClassRegister]>>,
    /// Whether it ends at its first match.
    pub(super) seeks_witness: bool,
}

/// A join key, and its classes. Most keys have one or two.
#[derive(Debug)]
pub(super) struct Probe {
    pub(super) key: usize,
    pub(super) first_two: [ClassRegister; 2],
    pub(super) others: Box<[ClassRegister]>,
}

impl Probe {
    fn of((key, classes): &(usize, Vec<Class>)) -> Self {
        let mut classes = classes.iter().copied().map(ClassRegister::of);
        let first_two = [(); 2].map(|()| classes.next().unwrap_or(ClassRegister::NONE));
        Self { key: *key, first_two, others: classes.collect() }
    }
}

#[derive(Debug)]
pub(super) struct Apply {
    pub(super) rewrite: Rewrite,
    /// The record of its preparation, and the length of the short key.
    pub(super) record: Record,
    pub(super) short_key: usize,
    /// The head of each action, and its children and the class that it joins.
    pub(super) actions: Vec<(HeadSource, [ClassRegister; 3])>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum HeadSource {
    Pair,
    /// None: the action unites its two classes.
    Union,
    /// The head with this number among those of the rewrite.
    Created(usize),
}

impl PlanProgram {
    /// Flattens the steps of a plan.
    pub fn new(plan: &Plan) -> Self {
        let mut program =
            Self { code: Vec::new(), roots: Box::new([[(0, 0); 256]; ROUNDS]), outputs: 0 };
        for (branch, root) in plan.steps.below(Branch::TOP) {
            let &Step::Root(round, kind) = root else {
                unreachable!("every line starts at a root")
            };
            let start = program.code.len() as u32;
            program.flatten(plan, branch);
            program.roots[round][usize::from(kind.0)] = (start, program.code.len() as u32);
        }
        program
    }

    /// The planned rule and the site of each call of a native.
    pub fn calls(&self) -> impl Iterator<Item = (usize, usize)> {
        self.code.iter().filter_map(|code| match code {
            PlanCode::Other { condition, .. } => match **condition {
                Condition::Call { rule, site, .. } => Some((rule, site)),
                _ => None,
            },
            &PlanCode::CallNative { rule, site, .. } => Some((rule as usize, site as usize)),
            _ => None,
        })
    }

    fn flatten(&mut self, plan: &Plan, parent: Branch) {
        for (mut branch, step) in plan.steps.below(parent) {
            let instruction = match step {
                Step::Each(each) if each.kind == Kind::PAIR => {
                    PlanCode::Pair { class: ClassRegister::of(each.class), node: each.node as u8 }
                }
                Step::Each(each) => {
                    let (of_loop, mut shape) = (branch, None);
                    if let [(inner, &Step::If(Condition::Shape(_, only)))] =
                        plan.steps.below(branch).collect::<Vec<_>>()[..]
                    {
                        (branch, shape) = (inner, Some(only));
                    }
                    Self::each(plan, of_loop, each, shape)
                }
                Step::Choose(kind, loops) => PlanCode::Choose {
                    class: (!loops[0].is_global()).then(|| ClassRegister::of(loops[0].class)),
                    kind: *kind,
                    loops: loops.clone(),
                    end: 0,
                },
                Step::If(condition) => self.test(condition),
                Step::Apply(rewrite) => Self::apply(plan, rewrite),
                &Step::CallNative { rule, nodes, site, ref arguments } => {
                    let (rule, nodes, site) = (rule as u32, nodes as u8, site as u32);
                    PlanCode::CallNative { rule, nodes, site, arguments: arguments[..].into() }
                }
                &Step::CallRewriter { rule, nodes, ref inputs } => {
                    let (rule, nodes, inputs) = (rule as u32, nodes as u8, inputs[..].into());
                    PlanCode::CallRewriter { rule, nodes, inputs }
                }
                Step::Root(..) => unreachable!("a line has one root"),
            };
            let at = self.code.len();
            self.code.push(instruction);
            self.flatten(plan, branch);
            let after = self.code.len() as u32;
            match &mut self.code[at] {
                PlanCode::Each { end, .. }
                | PlanCode::EachGlobally { end, .. }
                | PlanCode::Shape { end, .. }
                | PlanCode::SameClass { end, .. }
                | PlanCode::Choose { end, .. }
                | PlanCode::Way { end, .. }
                | PlanCode::Other { end, .. } => *end = after,
                PlanCode::Pair { .. }
                | PlanCode::Apply { .. }
                | PlanCode::CallNative { .. }
                | PlanCode::CallRewriter { .. } => {}
            }
        }
    }

    fn each(plan: &Plan, branch: Branch, each: &Loop, shape: Option<usize>) -> PlanCode {
        let &Loop { node, class, kind, .. } = each;
        let [probe, second_probe] =
            [&each.probe, &each.second_probe].map(|it| it.as_ref().map(Probe::of));
        let seeks_witness = each.witness_of.is_some();
        let below = plan.classes_below(branch, node);
        let below = below.map(|classes| classes.into_iter().map(ClassRegister::of).collect());
        let node = u8::try_from(node).expect("a planned pattern has fewer than 256 nodes");
        let operands = plan.wanted_operands(each).map(|it| it.map(ClassRegister::of));
        let (is_global, class) = (each.is_global(), ClassRegister::of(class));
        let each = Box::new(Each {
            id: branch.0,
            node,
            kind,
            probe,
            second_probe,
            operands,
            shape,
            below,
            seeks_witness,
        });
        match is_global {
            true => PlanCode::EachGlobally { class, each, end: 0 },
            false => PlanCode::Each { class, bit: kind.bit(), each, end: 0 },
        }
    }

    fn test(&mut self, condition: &Condition) -> PlanCode {
        if let Condition::Call { outputs, .. } = condition {
            self.outputs = self.outputs.max(outputs.end);
        }
        match *condition {
            Condition::IsWay(way) => PlanCode::Way { way, end: 0 },
            Condition::Shape(node, shape) => {
                PlanCode::Shape { node: node as u8, shape: shape as u32, end: 0 }
            }
            Condition::SameClass(a, b) => {
                PlanCode::SameClass { classes: [a, b].map(ClassRegister::of), end: 0 }
            }
            _ => PlanCode::Other { condition: Box::new(condition.clone()), end: 0 },
        }
    }

    fn apply(plan: &Plan, rewrite: &Rewrite) -> PlanCode {
        let source = |operand| match operand {
            Operand::None => ClassRegister::NONE,
            Operand::Matched(class) => ClassRegister::of(class),
            Operand::Added(action) => ClassRegister((FIRST_ADDED + action) as u8),
        };
        let actions = rewrite.actions.iter().map(|action| match *action {
            Action::Add { head: number, children: [left, right], into } => (
                number.map_or(HeadSource::Pair, HeadSource::Created),
                [left, right, into].map(source),
            ),
            Action::Union([left, right]) => {
                (HeadSource::Union, [left, right, Operand::None].map(source))
            }
        });
        let Preparation { record, short_key, .. } = plan.tables.preparations[rewrite.preparation];
        let actions = actions.collect();
        let apply = Box::new(Apply { rewrite: rewrite.clone(), record, short_key, actions });
        PlanCode::Apply { rule: rewrite.rule as u32, apply }
    }
}

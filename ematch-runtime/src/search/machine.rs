//! Running a plan that was made at run time.
//!
//! The tree is flattened into an array in which a test that fails jumps past its body. A loop is
//! fused with the test of its node's shape, and the machine recurses only into loops.

use smallvec::SmallVec;

use super::{Id, Search, Step as Logged};
use crate::egraph::{ClassId, Entry, HeadId, Stamp};
use crate::pattern::plan::{
    Action, Argument, Class, Condition, Kind, Loop, MAX_ACTIONS, MAX_NODES, Operand, ROUNDS,
    Rewrite, Root, Step, Term,
};

/// The steps of a plan, ready to run.
#[derive(Debug)]
pub struct PlanProgram {
    code: Vec<Instruction>,
    /// For each round and kind of root, where its code starts and ends.
    roots: Box<[[(u32, u32); 256]; ROUNDS]>,
    has_round: [bool; ROUNDS],
    outputs: usize,
}

/// A register that holds a class: none, the root's, a child of a node, or what an action gave.
#[derive(Clone, Copy, Debug)]
struct Register(u8);

const FIRST_ADDED: usize = 2 + 2 * MAX_NODES;
const REGISTERS: usize = 1 << u8::BITS;
const _: () = assert!(FIRST_ADDED + MAX_ACTIONS <= REGISTERS);

impl Register {
    const NONE: Self = Self(0);

    fn of(class: Class) -> Self {
        match class {
            Class::Root => Self(1),
            Class::Child(node, side) => Self(2 + 2 * node as u8 + side as u8),
        }
    }
}

#[derive(Debug)]
enum Instruction {
    Each { class: Register, bit: u64, each: Box<Each>, end: u32 },
    Shape { node: u8, shape: u32, end: u32 },
    SameClass { classes: [Register; 2], end: u32 },
    Other { condition: Box<(usize, Condition)>, end: u32 },
    Apply { rule: u32, apply: Box<Apply> },
}

#[derive(Debug)]
struct Each {
    id: usize,
    node: u8,
    kind: Kind,
    probe: Option<(usize, [Register; 2])>,
    shape: Option<usize>,
    is_innermost: bool,
}

#[derive(Debug)]
struct Apply {
    rewrite: Rewrite,
    /// The head of each action, and its children and the class that it joins.
    actions: Vec<(Head, [Register; 3])>,
}

#[derive(Clone, Copy, Debug)]
enum Head {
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

    /// Finds and applies the matches of a round at some roots.
    pub fn run<'a>(&self, search: &mut Search<'a>, round: usize, roots: &'a [Entry]) {
        let Some(first) = roots.first() else { return };
        let code_of = &self.roots[round];
        let mut machine = Machine {
            code: &self.code,
            nodes: [first; MAX_NODES],
            classes: [ClassId::NONE; REGISTERS],
            outputs: vec![Id::default(); self.outputs],
            heads: Vec::new(),
        };
        search.each_root(roots.iter().map(|root| (root, ())), |search, root, ()| {
            let (start, end) = code_of[usize::from(root.kind().0)];
            if start == end {
                return;
            }
            machine.classes[usize::from(Register::of(Class::Root).0)] = root.class;
            machine.bind(0, root);
            machine.run(search, start, end, root.stamp());
        });
    }
}

struct Machine<'p, 'a> {
    code: &'p [Instruction],
    nodes: [&'a Entry; MAX_NODES],
    classes: [ClassId; REGISTERS],
    outputs: Vec<Id>,
    heads: Vec<HeadId>,
}

impl<'a> Machine<'_, 'a> {
    #[inline(always)]
    fn bind(&mut self, node: u8, entry: &'a Entry) {
        let node = usize::from(node) % MAX_NODES;
        self.nodes[node] = entry;
        let first = 2 + 2 * node;
        self.classes[first..first + 2].copy_from_slice(&entry.children);
    }

    #[inline(always)]
    fn class(&self, register: Register) -> ClassId {
        self.classes[usize::from(register.0)]
    }

    fn run(&mut self, search: &mut Search<'a>, mut at: u32, last: u32, newest: Stamp) {
        while at < last {
            let (holds, end) = match &self.code[at as usize] {
                Instruction::Each { class, bit, each, end } => {
                    let class = self.class(*class);
                    if search.kinds(class) & bit != 0 {
                        self.each(search, each, class, (at + 1, *end), newest);
                    }
                    (false, *end)
                }
                Instruction::Shape { node, shape, end } => {
                    (search.has_shape(self.nodes[usize::from(*node)], *shape as usize), *end)
                }
                Instruction::SameClass { classes: [a, b], end } => {
                    (self.class(*a) == self.class(*b), *end)
                }
                Instruction::Other { condition, end } => {
                    (self.holds(search, condition, newest), *end)
                }
                Instruction::Apply { rule, apply } => {
                    if search.is_new(*rule as usize, newest) {
                        self.apply(search, apply);
                    }
                    (true, 0)
                }
            };
            at = if holds { at + 1 } else { end };
        }
    }

    #[inline(always)]
    fn each(
        &mut self,
        search: &mut Search<'a>,
        each: &Each,
        class: ClassId,
        body: (u32, u32),
        newest: Stamp,
    ) {
        let around = if each.is_innermost { newest } else { Search::OPEN };
        let members = match each.probe {
            None => search.members(each.id, class, each.kind, around),
            Some((key, wanted)) => search.probe(
                (each.id, key),
                class,
                [self.class(wanted[0]), self.class(wanted[1])],
                around,
            ),
        };
        for member in members {
            if each.shape.is_none_or(|shape| search.has_shape(member, shape)) {
                self.bind(each.node, member);
                self.run(search, body.0, body.1, newest.max(member.stamp()));
            }
        }
    }

    #[inline(never)]
    fn holds(
        &mut self,
        search: &mut Search<'a>,
        (rule, condition): &(usize, Condition),
        newest: Stamp,
    ) -> bool {
        match condition {
            Condition::Same(a, b) => self.term(search, *a) == self.term(search, *b),
            Condition::IsNew(rule) => search.is_new(*rule, newest),
            Condition::Call { site, arguments, outputs, negated } => {
                let arguments: SmallVec<[Id; 8]> = (arguments.iter())
                    .map(|argument| match *argument {
                        Argument::Class(class) => self.class(Register::of(class)).into(),
                        Argument::Term(term) => self.term(search, term),
                    })
                    .collect();
                search.call(*rule, *site, &arguments, &mut self.outputs[outputs.clone()])
                    != *negated
            }
            Condition::Shape(..) | Condition::SameClass(..) => {
                unreachable!("each has an instruction")
            }
        }
    }

    #[inline]
    fn term(&self, search: &Search<'a>, term: Term) -> Id {
        match term {
            Term::Constant(constant) => search.constant(constant),
            Term::Slot(node, slot) => search.slot(self.nodes[node], slot),
            Term::TypeOf(class) => search.type_of(self.class(Register::of(class))),
            Term::Output(output) => self.outputs[output],
            Term::TypeOfHead(head) => search.type_of_head(self.heads[head]),
        }
    }

    #[inline(always)]
    fn apply(&mut self, search: &mut Search<'a>, Apply { rewrite, actions }: &Apply) {
        if !search.accept(rewrite.rule, &self.nodes[..rewrite.nodes]) {
            return;
        }
        if !rewrite.heads.is_empty() || !rewrite.same_types.is_empty() {
            self.prepare(search, rewrite);
        }
        for (&(ref head, [left, right, into]), register) in actions.iter().zip(FIRST_ADDED..) {
            let head = match *head {
                Head::Fixed(head) => head,
                Head::Template(template) => search.head(template, &[]),
                Head::Keyed(head) => self.heads[head],
            };
            let class = search.add(head, self.class(left), self.class(right), self.class(into));
            self.classes[register % REGISTERS] = class;
        }
    }

    #[inline(never)]
    fn prepare(&mut self, search: &mut Search<'a>, rewrite: &Rewrite) {
        self.heads.clear();
        for (template, key) in &rewrite.heads {
            let key: SmallVec<[Id; 8]> = key.iter().map(|&term| self.term(search, term)).collect();
            self.heads.push(search.head(*template, &key));
        }
        for &[left, right] in &rewrite.same_types {
            search.require_same_type(self.term(search, left), self.term(search, right));
        }
    }
}

//! Running a [`PlanProgram`]. The machine recurses only into loops, and allocates nothing.

use smallvec::SmallVec;

use super::program::{Apply, Each, FIRST_ADDED, Head, Instruction, REGISTERS, Register};
use super::{Id, PlanProgram, Search};
use crate::egraph::{ClassId, Entry, HeadId, Stamp};
use crate::pattern::plan::{Argument, Class, Condition, MAX_NODES, Rewrite, Term};

impl PlanProgram {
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

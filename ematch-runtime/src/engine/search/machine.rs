//! Running a [`PlanProgram`]. The machine recurses only into loops.

use std::mem::take;
use std::ops::Range;

use smallvec::SmallVec;

use super::calls::Callee;
use super::program::{
    Apply, ClassRegister, Each, FIRST_ADDED, HeadSource, PlanCode, Probe, REGISTERS,
};
use super::{Id, PlanProgram, Roots, Search};
use crate::egraph::{ClassId, Entry, HeadId, Stamp, digest};
use crate::pattern::plan::{Argument, Class, Condition, Loop, MAX_NODES, Rewrite, Term, TieKind};
use crate::rules::Native;

impl PlanProgram {
    /// Finds and applies the matches of a round at the roots of some kinds. There is a native for
    /// each site.
    pub fn run<'a>(
        &self,
        search: &mut Search<'a>,
        natives: &[Option<Native<'_>>],
        round: usize,
        roots: Roots<'a, '_>,
    ) {
        let Some(first) = roots.0.first() else { return };
        let code_of = &self.roots[round];
        let mut machine = PlanMachine {
            code: &self.code,
            natives,
            nodes: [first; MAX_NODES],
            classes: [ClassId::NONE; REGISTERS],
            outputs: vec![Id::default(); self.outputs],
            arguments: Vec::new(),
        };
        search.each_root(roots, |search, root| {
            let (start, end) = code_of[usize::from(root.kind().0)];
            machine.classes[usize::from(ClassRegister::of(Class::Of(0)).0)] = root.class;
            machine.bind(0, root);
            machine.run(search, start, end, root.stamp());
        });
    }
}

struct PlanMachine<'p, 'a> {
    code: &'p [PlanCode],
    natives: &'p [Option<Native<'p>>],
    nodes: [&'a Entry; MAX_NODES],
    classes: [ClassId; REGISTERS],
    outputs: Vec<Id>,
    /// What the next call of Rust is given.
    arguments: Vec<Id>,
}

impl<'a> PlanMachine<'_, 'a> {
    #[inline(always)]
    fn bind(&mut self, node: u8, entry: &'a Entry) {
        let node = usize::from(node) % MAX_NODES;
        self.nodes[node] = entry;
        let first = 2 + 2 * node;
        self.classes[first..first + 2].copy_from_slice(&entry.children);
    }

    #[inline(always)]
    fn class(&self, register: ClassRegister) -> ClassId {
        self.classes[usize::from(register.0)]
    }

    fn run(&mut self, search: &mut Search<'a>, mut at: u32, last: u32, newest: Stamp) {
        while at < last {
            let (holds, end) = match &self.code[at as usize] {
                PlanCode::Each { class, bit, each, end } => {
                    let class = self.class(*class);
                    if search.kinds(class) & bit != 0 {
                        self.each(search, each, class, (at + 1, *end), newest);
                    }
                    (false, *end)
                }
                PlanCode::EachGlobally { class, each, end } => {
                    self.each_globally(search, each, *class, (at + 1, *end), newest);
                    (false, *end)
                }
                PlanCode::Pair { class, node } => {
                    self.bind(*node, search.pair(self.class(*class)));
                    (true, 0)
                }
                PlanCode::Shape { node, shape, end } => {
                    (search.has_shape(self.nodes[usize::from(*node)], *shape as usize), *end)
                }
                PlanCode::SameClass { classes: [a, b], end } => {
                    (self.class(*a) == self.class(*b), *end)
                }
                PlanCode::Choose { class, kind, loops, end } => {
                    let is_open = class.is_none_or(|it| search.groups.is_large(self.class(it)));
                    let way = if is_open { self.choose(search, *kind, loops, newest) } else { 0 };
                    (false, self.start_of_way(at + 1..*end, way))
                }
                PlanCode::Way { end, .. } => (false, *end),
                PlanCode::Other { condition, end } => (self.holds(search, condition, newest), *end),
                PlanCode::Apply { rule, apply } => {
                    if search.is_new(*rule as usize, newest) {
                        self.apply(search, apply);
                    }
                    (true, 0)
                }
                code
                @ (PlanCode::CallNative { rule, .. } | PlanCode::CallRewriter { rule, .. }) => {
                    if search.is_new(*rule as usize, newest) {
                        self.call_right_side(search, code);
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
        if let Some(wanted) = each.operands
            && !search.may_have_operands(class, each.kind, wanted.map(|it| self.class(it)))
        {
            return;
        }
        let around = self.newest_around(search, each, newest);
        let members = match (&each.probe, &each.second_probe) {
            (None, _) => search.members(each.id, class, each.kind, around),
            (Some(probe), None) => {
                search.probe((each.id, probe.key), class, self.wanted(probe), around)
            }
            _ => self.probe_widely(search, each, class, around),
        };
        if each.seeks_witness && members.len() > 1 {
            return self.until_witness(search, each, members, body, newest);
        }
        for member in members {
            self.enter(search, each, member, body, newest);
        }
    }

    /// A loop over the whole graph, which puts the class of each node into `own_class`.
    #[inline(never)]
    fn each_globally(
        &mut self,
        search: &mut Search<'a>,
        each: &Each,
        own_class: ClassRegister,
        body: (u32, u32),
        newest: Stamp,
    ) {
        let around = self.newest_around(search, each, newest);
        for node in self.probe_widely(search, each, ClassId::NONE, around) {
            self.classes[usize::from(own_class.0)] = node.class;
            self.enter(search, each, node, body, newest);
        }
    }

    #[inline(never)]
    fn probe_widely(
        &self,
        search: &mut Search<'a>,
        each: &Each,
        class: ClassId,
        newest: Stamp,
    ) -> &'a [Entry] {
        let probe = each.probe.as_ref().expect("the loop is global or probes twice");
        let second = each.second_probe.as_ref().map(|it| (it.key, self.wanted(it)));
        search.probe_widely((each.id, probe.key), class, self.wanted(probe), second, newest)
    }

    #[inline(never)]
    fn until_witness(
        &mut self,
        search: &mut Search<'a>,
        each: &Each,
        members: &'a [Entry],
        body: (u32, u32),
        newest: Stamp,
    ) {
        let before = search.witnesses();
        for member in members {
            self.enter(search, each, member, body, newest);
            if search.witnesses() != before {
                break;
            }
        }
    }

    #[inline(always)]
    fn wanted(&self, probe: &Probe) -> [ClassId; 2] {
        let first_two = probe.first_two.map(|it| self.class(it));
        if probe.others.is_empty() {
            return first_two;
        }
        digest(first_two.into_iter().chain(probe.others.iter().map(|&it| self.class(it))))
    }

    #[inline(never)]
    fn choose(
        &self,
        search: &mut Search<'a>,
        kind: TieKind,
        loops: &[Loop],
        newest: Stamp,
    ) -> usize {
        let class = |it| self.class(ClassRegister::of(it));
        let groups =
            || SmallVec::<[_; 4]>::from_iter(loops.iter().map(|it| (class(it.class), it.kind)));
        let input = |each: &Loop| {
            let probe =
                each.probe.as_ref().map(|(key, it)| (*key, digest(it.iter().copied().map(class))));
            (if each.is_global() { ClassId::NONE } else { class(each.class) }, each.kind, probe)
        };
        match kind {
            TieKind::Scans => search.best_scan(&groups(), Search::OPEN),
            TieKind::LastScans => search.best_scan(&groups(), newest),
            TieKind::Probes => search.outnumbers([input(&loops[0]), input(&loops[1])]).into(),
            TieKind::ByAge => search.few_are_new(&groups(), newest).into(),
        }
    }

    /// Where to go on among the ways of a choice. The chosen one is missing if a loop above belongs to
    /// another order alone, as one does that ends at its first match.
    #[inline(always)]
    fn start_of_way(&self, mut ways: Range<u32>, chosen: usize) -> u32 {
        while !ways.is_empty() {
            match self.code[ways.start as usize] {
                PlanCode::Way { way, end } if way != chosen => ways.start = end,
                _ => return ways.start + 1,
            }
        }
        ways.end
    }

    /// The latest stamp that the other nodes of a loop's matches can have.
    #[inline(always)]
    fn newest_around(&self, search: &Search<'a>, each: &Each, newest: Stamp) -> Stamp {
        each.below.as_ref().map_or(Search::OPEN, |classes| {
            classes.iter().fold(newest, |others, &it| others.max(search.newest(self.class(it))))
        })
    }

    /// Runs the body of a loop for one node, if that has the loop's shape.
    #[inline(always)]
    fn enter(
        &mut self,
        search: &mut Search<'a>,
        each: &Each,
        node: &'a Entry,
        body: (u32, u32),
        newest: Stamp,
    ) {
        if each.shape.is_none_or(|shape| search.has_shape(node, shape)) {
            self.bind(each.node, node);
            self.run(search, body.0, body.1, newest.max(node.stamp()));
        }
    }

    #[inline(never)]
    fn holds(&mut self, search: &mut Search<'a>, condition: &Condition, newest: Stamp) -> bool {
        match condition {
            Condition::Same(a, b) => self.term(search, *a) == self.term(search, *b),
            &Condition::Older([node, other], or_same) => {
                self.nodes[node].stamp() < self.nodes[other].stamp() + Stamp::from(or_same)
            }
            Condition::IsNew(rule) => search.is_new(*rule, newest),
            Condition::IsResult(node, index) => search.is_result(self.nodes[*node], *index),
            Condition::Call { rule, site, arguments, outputs, negated } => {
                let Some(native) = &self.natives[*site] else { return false };
                self.load(search, arguments);
                let outputs = &mut self.outputs[outputs.clone()];
                search.call(
                    *rule,
                    *site,
                    &self.arguments,
                    outputs,
                    (native.dependence(), native.function()),
                ) != *negated
            }
            Condition::Shape(..) | Condition::SameClass(..) | Condition::IsWay(_) => {
                unreachable!("each has an instruction")
            }
        }
    }

    #[inline(never)]
    fn call_right_side(&mut self, search: &mut Search<'a>, code: &PlanCode) {
        match *code {
            PlanCode::CallNative { rule, nodes, site, ref arguments } => {
                let Some(native) = &self.natives[site as usize] else { return };
                if search.accept(rule as usize, &self.nodes[..nodes.into()]) {
                    self.load(search, arguments);
                    let callee: Callee<'_> = (native.dependence(), native.function());
                    search.rewrite(rule as usize, site as usize, &self.arguments, callee);
                }
            }
            PlanCode::CallRewriter { rule, nodes, ref inputs } => {
                self.load(search, inputs);
                search.call_rewriter(rule as usize, &self.nodes[..nodes.into()], &self.arguments);
            }
            _ => unreachable!("the code calls a right-hand side"),
        }
    }

    /// Sets `self.arguments`.
    #[inline(always)]
    fn load(&mut self, search: &Search<'a>, arguments: &[Argument]) {
        let mut ids = take(&mut self.arguments);
        ids.clear();
        ids.extend(arguments.iter().map(|argument| match *argument {
            Argument::Class(class) => self.class(ClassRegister::of(class)).into(),
            Argument::Node(node) => search.node(self.nodes[node]),
            Argument::Term(term) => self.term(search, term),
        }));
        self.arguments = ids;
    }

    #[inline]
    fn term(&self, search: &Search<'a>, term: Term) -> Id {
        match term {
            Term::Constant(constant) => search.constant(constant),
            Term::Slot(node, slot) => search.slot(self.nodes[node], slot),
            Term::TypeOf(class) => search.type_of(self.class(ClassRegister::of(class))),
            Term::Output(output) => self.outputs[output],
            Term::TypeOfHead(_) => unreachable!("only a preparation knows it"),
        }
    }

    #[inline(always)]
    fn apply(&mut self, search: &mut Search<'a>, apply: &Apply) {
        let &Apply { ref rewrite, ref actions, record, short_key } = apply;
        if !search.accept(rewrite.rule, &self.nodes[..rewrite.nodes]) {
            return;
        }
        let key = rewrite.key[..short_key].iter().map(|&term| self.term(search, term));
        if !(search.is_prepared(record, key) || self.prepare(search, rewrite)) {
            return;
        }
        if rewrite.ends_loops {
            search.note_witness();
        }
        for (&(ref head, [left, right, into]), register) in actions.iter().zip(FIRST_ADDED..) {
            let [left, right, into] = [left, right, into].map(|it| self.class(it));
            let head = match *head {
                HeadSource::Pair => HeadId::PAIR,
                HeadSource::Created(head) => search.head(record.head(head)),
                HeadSource::Union => {
                    search.union([left, right]);
                    continue;
                }
            };
            self.classes[register % REGISTERS] = search.add(head, left, right, into);
        }
    }

    #[inline(never)]
    fn prepare(&self, search: &mut Search<'a>, rewrite: &Rewrite) -> bool {
        let key: SmallVec<[Id; 8]> = rewrite.key.iter().map(|&it| self.term(search, it)).collect();
        search.prepare(rewrite.rule, rewrite.preparation, &key)
    }
}

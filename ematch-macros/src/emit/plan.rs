//! A plan as Rust: one function for each round and kind of root, and one for each loop that holds another.
//! They are never inlined, which keeps the compiler's time in step with the number of rules.
//!
//! Node `k` of a match is `nk`, and `newest` is the latest stamp among the nodes so far.
//!
//! The functions are written as text, and split into tokens once. In a macro that is not optimised,
//! that takes a fraction of the time of building them from tokens.

use std::collections::BTreeSet;

use ematch_runtime::egraph::{JoinKey, Kind, Side};
use ematch_runtime::pattern::Branch;
use ematch_runtime::pattern::pipeline::CompiledRules;
use ematch_runtime::pattern::plan::{
    Action, Argument, Class, Condition, Loop, Operand, Preparation, ROUNDS, Rewrite, Sort, Step,
    Term, TieKind,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::natives::dependence;
use super::{constants, plan_tables};
use crate::natives::{Natives, Role};

/// The items of the plan's module, of which `search`, `constants` and `TABLES` are the entries.
pub fn plan(compiled: &CompiledRules, natives: &Natives) -> TokenStream {
    let mut writer = PlanWriter { compiled, natives, functions: String::new() };
    let roots = writer.steps(Branch::TOP);
    let (roots, functions) = (constants::lexed(&roots), constants::lexed(&writer.functions));
    let tables = plan_tables::tables(&compiled.plan.tables);
    let constants = compiled.plan.constants.iter().map(|(sort, constant)| {
        let (sort, constant) = (constants::debugged(sort), constants::attribute(constant));
        quote!((Sort::#sort, #constant))
    });
    quote! {
        pub static TABLES: Tables = #tables;

        pub fn constants() -> Vec<(Sort, Attribute)> {
            Vec::from([#(#constants),*])
        }

        pub fn search<'a, S: Compiled>(set: &S, s: &mut Search<'a>, round: usize, roots: Roots<'a, '_>) {
            // A `match` would become several branches, each of which may be mispredicted.
            let table: &[[Option<RootSearch<S>>; 256]; #ROUNDS] = &const {
                let mut table: [[Option<RootSearch<S>>; 256]; #ROUNDS] = [[None; 256]; #ROUNDS];
                #roots
                table
            };
            let by_kind = &table[round];
            s.each_root(roots, #[inline(always)] |s, n0| {
                if let Some(search) = by_kind[usize::from(n0.kind().0)] {
                    search(set, s, n0, n0.stamp());
                }
            });
        }

        type RootSearch<S> = for<'a> fn(&S, &mut Search<'a>, &'a Entry, Stamp);

        #functions
    }
}

struct PlanWriter<'a> {
    compiled: &'a CompiledRules,
    natives: &'a Natives,
    /// The function of each root and loop so far.
    functions: String,
}

/// Items with commas between them.
fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The first so many nodes of a match.
fn nodes(count: usize) -> String {
    list((0..count).map(|node| format!("n{node}")))
}

fn class(class: Class) -> String {
    match class {
        Class::Of(node) => format!("n{node}.class()"),
        Class::Child(parent, Side::Left) => format!("n{parent}.left()"),
        Class::Child(parent, Side::Right) => format!("n{parent}.right()"),
    }
}

/// The class that a loop looks in. The whole graph counts as none.
fn class_of_loop(each: &Loop) -> String {
    if each.is_global() { "ClassId::NONE".into() } else { class(each.class) }
}

/// The variable that holds the bits of the kinds in a class.
fn kinds_of(class: Class) -> String {
    match class {
        Class::Of(node) => format!("kinds{node}"),
        Class::Child(parent, side) => format!("kinds{parent}_{}", side as usize),
    }
}

fn term(term: Term) -> String {
    match term {
        Term::Constant(constant) => format!("s.constant({constant})"),
        Term::Slot(of, slot) => format!("s.slot(n{of}, {slot})"),
        Term::TypeOf(of) => format!("s.type_of({})", class(of)),
        Term::Output(output) => format!("output{output}"),
        Term::TypeOfHead(_) => unreachable!("only a preparation knows it"),
    }
}

fn operand(operand: Operand) -> String {
    match operand {
        Operand::None => "ClassId::NONE".into(),
        Operand::Matched(matched) => class(matched),
        Operand::Added(action) => format!("added{action}"),
    }
}

/// The number of the way to go on at a tie.
fn choice(kind: TieKind, loops: &[Loop]) -> String {
    let group = |it: &Loop| format!("{}, {:?}", class_of_loop(it), it.kind);
    let groups = list(loops.iter().map(|it| format!("({})", group(it))));
    let inputs = list(loops.iter().map(|it| format!("({}, {})", group(it), probe(&it.probe))));
    match kind {
        TieKind::Scans => format!("s.best_scan(&[{groups}], Search::OPEN)"),
        TieKind::LastScans => format!("s.best_scan(&[{groups}], newest)"),
        TieKind::Probes => format!("s.outnumbers([{inputs}]) as usize"),
        TieKind::ByAge => format!("s.few_are_new(&[{groups}], newest) as usize"),
    }
}

fn digest(classes: &[Class]) -> String {
    match *classes {
        [only] => format!("[{}, ClassId::NONE]", class(only)),
        [first, second] => format!("[{}, {}]", class(first), class(second)),
        _ => format!("digest([{}])", list(classes.iter().copied().map(class))),
    }
}

fn probe(probe: &Option<(usize, Vec<Class>)>) -> String {
    probe
        .as_ref()
        .map_or("None".into(), |(key, wanted)| format!("Some(({key}, {}))", digest(wanted)))
}

fn argument(argument: &Argument) -> String {
    match *argument {
        Argument::Class(value) => format!("{}.into()", class(value)),
        Argument::Node(node) => format!("s.node(n{node})"),
        Argument::Term(scalar) => term(scalar),
    }
}

impl PlanWriter<'_> {
    /// All that follows a branch.
    fn steps(&mut self, parent: Branch) -> String {
        let steps = self.compiled.plan.steps.below(parent);
        let step = |(branch, step): (Branch, &Step)| match *step {
            Step::Root(round, Kind(kind)) => {
                let (name, body) = (format!("round_{round}_root_{kind}"), self.steps(branch));
                self.function(&name, 1, "", &body);
                format!("table[{round}][{kind}] = Some({name});")
            }
            Step::Each(Loop { node, class: within, kind: Kind::PAIR, .. }) => {
                let (within, body) = (class(within), self.steps(branch));
                format!("{{ let n{node} = s.pair({within}); {body} }}")
            }
            Step::Each(ref each) => self.each(each, branch),
            Step::Choose(kind, ref loops) => {
                let test = self.has_kinds(branch, step).unwrap_or("true".into());
                format!("if {test} {{ let way = {}; {} }}", choice(kind, loops), self.steps(branch))
            }
            Step::If(ref condition) => {
                format!("if {} {{ {} }}", self.condition(condition), self.steps(branch))
            }
            Step::Apply(ref rewrite) => self.apply(rewrite),
            Step::CallNative { rule, nodes: count, site, ref arguments } => {
                let (name, nodes) = (self.name(rule), nodes(count));
                let (dependence, function) = self.callee(site);
                let arguments = list(arguments.iter().map(argument));
                let test = format!("s.is_new({rule}, newest) && s.accept({rule}, [{nodes}])");
                let call = format!(
                    "s.rewrite({rule}, {site}, &[{arguments}], ({dependence}, &{function}));"
                );
                format!("if {test} {{ let _rule = {name:?}; {call} }}")
            }
            Step::CallRewriter { rule, nodes: count, ref inputs } => {
                let (name, nodes) = (self.name(rule), nodes(count));
                let inputs = list(inputs.iter().map(argument));
                let call = format!("s.call_rewriter({rule}, &[{nodes}], &[{inputs}]);");
                format!("if s.is_new({rule}, newest) {{ let _rule = {name:?}; {call} }}")
            }
        };
        let steps: String = steps.map(step).collect();
        let loops = self.compiled.plan.steps.below(parent);
        let mut tested: Vec<_> =
            loops.flat_map(|(it, step)| self.kinds_to_enter(it, step)).map(|it| it.0).collect();
        tested.sort_unstable();
        tested.dedup();
        let read = |it| format!("let {} = s.kinds({});", kinds_of(it), class(it));
        tested.into_iter().map(read).collect::<String>() + &steps
    }

    /// Adds a function that is given so many nodes, and has some `more` parameters.
    fn function(&mut self, name: &str, nodes: usize, more: &str, body: &str) {
        let nodes = list((0..nodes).map(|node| format!("n{node}: &'a Entry")));
        let parameters =
            format!("set: &impl Compiled, s: &mut Search<'a>, {nodes}, newest: Stamp{more}");
        self.functions += &format!("#[inline(never)] fn {name}<'a>({parameters}) {{ {body} }}");
    }

    /// A test that the classes have the kinds without which no rule below a step can match.
    fn has_kinds(&self, branch: Branch, step: &Step) -> Option<String> {
        let tests = self.kinds_to_enter(branch, step).into_iter();
        let tests = tests.map(|(class, bits)| format!("({} & {bits} != 0)", kinds_of(class)));
        tests.reduce(|all, test| all + " & " + &test)
    }

    /// For a loop or a choice among some, the classes that must have a node of some kind.
    fn kinds_to_enter(&self, branch: Branch, step: &Step) -> Vec<(Class, u64)> {
        if let Step::Choose(_, loops) = step {
            let local = loops.iter().filter(|it| !it.is_global());
            return local.map(|it| (it.class, it.kind.bit())).collect();
        }
        let Step::Each(each @ Loop { node, .. }) = step else { return Vec::new() };
        // The test for operands is one for the kind too.
        let wants_operands = self.compiled.plan.wanted_operands(each).is_some();
        let own = (!wants_operands && !each.is_global()).then_some((each.class, each.kind.bit()));
        let others = self.compiled.plan.kinds_needed(branch, *node);
        if each.kind == Kind::PAIR { Vec::new() } else { own.into_iter().chain(others).collect() }
    }

    fn name(&self, planned: usize) -> &str {
        &self.compiled.rest.rewriters[self.compiled.plan.tables.rules[planned].rule.index()].name
    }

    fn each(&mut self, each: &Loop, branch: Branch) -> String {
        let (id, node, within, kind) = (branch.0, each.node, class_of_loop(each), each.kind.0);
        let below = self.compiled.plan.classes_below(branch, node);
        // No loop below it can find a new node, so it is innermost or nearly so.
        let is_inlined = below.as_ref().is_some_and(BTreeSet::is_empty);
        let around = below.map_or("Search::OPEN".into(), |classes| {
            let latest = |others, it| format!("{others}.max(s.newest({}))", class(it));
            classes.into_iter().fold("newest".to_owned(), latest)
        });
        let members = match &each.probe {
            None => format!("s.members({id}, {within}, Kind({kind}), {around})"),
            Some((key, wanted)) => {
                let JoinKey { path, operands, .. } = &self.compiled.plan.tables.keys[*key];
                let is_by_both_children = path.is_empty()
                    && operands[..] == [[Side::Left], [Side::Right]].each_ref().map(|it| &it[..]);
                let given = format!("({id}, {key}), {within}, {}", digest(wanted));
                if each.is_global() || each.second_probe.is_some() {
                    format!("s.probe_widely({given}, {}, {around})", probe(&each.second_probe))
                } else if is_by_both_children {
                    format!("s.probe_inline({given}, {around})")
                } else {
                    format!("s.probe({given}, {around})")
                }
            }
        };
        let body = format!("let newest = n{node}.stamp().max(newest); {}", self.steps(branch));
        let mut run = match each.witness_of {
            None => format!("for n{node} in members {{ {body} }}"),
            Some(_) => format!(
                "let before = s.witnesses(); \
                 for n{node} in members {{ {body} if s.witnesses() != before {{ break; }} }}"
            ),
        };
        if !is_inlined {
            let name = format!("loop_{id}");
            self.function(&name, node, ", members: &'a [Entry]", &run);
            run = format!("{name}(set, s, {}, newest, members);", nodes(node));
        }
        let wanted = self.compiled.plan.wanted_operands(each).map(|it| list(it.map(class)));
        let wanted =
            wanted.map(|it| format!("s.may_have_operands({within}, Kind({kind}), [{it}])"));
        let tests = wanted.into_iter().chain(self.has_kinds(branch, &Step::Each(each.clone())));
        let tests = tests.reduce(|all, test| all + " & " + &test).unwrap_or("true".into());
        format!("if {tests} {{ if let members @ [_, ..] = {members} {{ {run} }} }}")
    }

    fn condition(&self, condition: &Condition) -> String {
        match *condition {
            Condition::Shape(of, shape) => format!("s.has_shape(n{of}, {shape})"),
            Condition::SameClass(left, right) => format!("{} == {}", class(left), class(right)),
            Condition::Same(left, right) => format!("{} == {}", term(left), term(right)),
            Condition::IsResult(of, index) => format!("s.is_result(n{of}, {index})"),
            Condition::IsWay(way) => format!("way == {way}"),
            Condition::Older([node, other], or_same) => {
                format!("n{node}.stamp() {} n{other}.stamp()", if or_same { "<=" } else { "<" })
            }
            Condition::IsNew(rule) => format!("s.is_new({rule}, newest)"),
            Condition::Call { rule, site, ref arguments, ref outputs, negated } => {
                let class_of = |it: &Argument| {
                    if let Argument::Class(it) = *it { Some(class(it)) } else { None }
                };
                let (dependence, function) = self.callee(site);
                let sorts = &self.compiled.plan.tables.sites[site].arguments;
                if let Some(classes) = arguments.iter().map(class_of).collect::<Option<Vec<_>>>()
                    && outputs.is_empty()
                    && sorts.iter().all(|&sort| sort == Sort::Value)
                {
                    let (not, classes) = (if negated { "!" } else { "" }, list(classes));
                    return format!(
                        "{not}s.holds_for(({rule}, {site}), [{classes}], {dependence}, {function})"
                    );
                }
                let callee = format!("({dependence}, &{function})");
                let arguments = list(arguments.iter().map(argument));
                let outputs = list(outputs.clone().map(|it| term(Term::Output(it))));
                let call = format!("s.outputs({rule}, {site}, &[{arguments}], {callee})");
                if negated {
                    format!("let None::<[Id; 0]> = {call}")
                } else {
                    format!("let Some([{outputs}]) = {call}")
                }
            }
        }
    }

    /// The `Dependence` of a site's native, and a closure that calls it.
    fn callee(&self, site: usize) -> (String, String) {
        let called = &self.compiled.plan.tables.sites[site];
        let role = if called.is_constraint { Role::Constraint } else { Role::Rewrite };
        let name = (*called.name).into();
        let (native, dependence) = (self.natives.number(role, &name))
            .zip(self.natives.get(role, &name).map(dependence))
            .expect("every call was given a native");
        let function = format!("|cx, given, results| set.call({native}, cx, given, results)");
        (format!("Dependence::{dependence}"), function)
    }

    fn apply(&self, rewrite: &Rewrite) -> String {
        let &Rewrite { rule, preparation, ref key, .. } = rewrite;
        let Preparation { record, ref heads, ref same_types, short_key } =
            self.compiled.plan.tables.preparations[preparation];
        let actions = rewrite.actions.iter().enumerate().map(|(action, it)| match *it {
            Action::Add { head, children, into } => {
                let created = |head| format!("s.head({})", record.head(head));
                let head = head.map_or("HeadId::PAIR".into(), created);
                let (children, into) = (list(children.map(operand)), operand(into));
                format!("let added{action} = s.add({head}, {children}, {into});")
            }
            Action::Union(classes) => format!("s.union([{}]);", list(classes.map(operand))),
        });
        let (name, nodes) = (self.name(rule), nodes(rewrite.nodes));
        let mut test = format!("s.is_new({rule}, newest) && s.accept({rule}, [{nodes}])");
        if !heads.is_empty() || !same_types.is_empty() {
            let [short, whole] =
                [&key[..short_key], key].map(|it| list(it.iter().copied().map(term)));
            let is_prepared = format!("s.is_prepared({record:?}, [{short}])");
            test += &format!(" && ({is_prepared} || s.prepare({rule}, {preparation}, &[{whole}]))");
        }
        let witness = rewrite.ends_loops.then(|| "s.note_witness();".to_owned());
        format!(
            "if {test} {{ let _rule = {name:?}; {} }}",
            actions.chain(witness).collect::<String>()
        )
    }
}

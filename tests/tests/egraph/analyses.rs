//! Analyses that have state, read the graph, add terms and prune.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use ematch::analysis::stateful::Analyzer;
use ematch::analysis::{Class, Node};
use ematch::{Attribute, EGraph, Id, Module, Optimizer, SymbolLang, Term, Type};

ematch::language! {
    enum Calc {
        num { value: i64 };
        var { name: String };
        byte { value: u8 };
        add(a, b) as "+";
        double(a);
        f(a);
    }
}

/// The value of a class, given those of some variables.
struct Environment(BTreeMap<&'static str, i64>);

impl Analyzer for Environment {
    type Fact = Option<i64>;

    fn unknown(&self, _: Id, _: &Type) -> Option<i64> {
        None
    }

    fn make(&self, node: &Node<'_, Option<i64>>) -> Option<i64> {
        match node.decode()? {
            Calc::Num(value) => Some(value),
            Calc::Var(name) => self.0.get(&*name).copied(),
            Calc::Add(a, b) => (*node.fact(a))?.checked_add((*node.fact(b))?),
            _ => None,
        }
    }

    fn merge(&self, a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        a.or(*b)
    }
}

#[test]
fn an_analysis_is_given_as_a_value_by_a_graph_an_optimizer_or_a_set() {
    ematch::patterns! {
        struct Known;
        language Calc;
        analysis Environment = Environment([("x", 1)].into());
        known: f(a) => { *cx.fact::<Environment>(a)? };
    }
    let value = |mut egraph: EGraph, optimizer: Optimizer<'_>| {
        let root = egraph.add_str("(f (+ x 10))").unwrap();
        egraph.clone().saturate(&optimizer).unwrap();
        egraph.saturate(&optimizer).unwrap();
        *egraph.clone().fact::<Environment>(root).unwrap()
    };
    assert_eq!(value(EGraph::new(&Calc), Optimizer::new(&Known)), Some(11));
    let optimizer = |x| Optimizer::new(&Known).analyzer(Environment([("x", x)].into()));
    assert_eq!(value(EGraph::new(&Calc), optimizer(2)), Some(12));
    assert_eq!(value(EGraph::new(&Known), optimizer(2)), Some(12));
    let mut egraph = EGraph::new(&Known);
    egraph.saturate(&optimizer(2)).unwrap();
    assert_eq!(value(egraph.clone(), Optimizer::new(&Known)), Some(12));
    assert_eq!(value(egraph, optimizer(4)), Some(14));
    let mut egraph = EGraph::new(&Known);
    egraph.analyze(Environment([("x", 3)].into())).unwrap();
    assert_eq!(value(egraph.clone(), Optimizer::new(&Known)), Some(13));
    assert_eq!(value(egraph, optimizer(2)), Some(13));
}

#[test]
fn a_session_goes_on_if_a_hook_starts_an_analysis() {
    ematch::patterns! {
        struct Known;
        language Calc;
        analysis Environment = Environment([].into());
        known: f(a) => { *cx.fact::<Environment>(a)? };
    }
    let (mut egraph, optimizer) = (EGraph::new(&Known), Optimizer::new(&Known));
    let root = egraph.add_str("(f x)").unwrap();
    let mut later = Some(Environment([("x", 7)].into()));
    let hook = |egraph: &mut EGraph| {
        later.take().map_or(Ok(()), |it| egraph.analyze(it)).map(ControlFlow::Continue)
    };
    egraph.session(&optimizer).hook(hook).run().unwrap();
    assert_eq!(egraph.extract(root).to_string(), "7");
}

/// The height of a class's highest term, which grows for ever on a cycle.
struct Height;

impl Analyzer for Height {
    type Fact = u64;

    fn unknown(&self, _: Id, _: &Type) -> u64 {
        0
    }

    fn make(&self, node: &Node<'_, u64>) -> u64 {
        node.operands().iter().map(|&&it| it + 1).max().unwrap_or(0)
    }

    fn merge(&self, a: &u64, b: &u64) -> u64 {
        *a.max(b)
    }
}

#[test]
fn facts_that_do_not_settle_get_a_warning_and_leave_other_analyses_alone() {
    let mut egraph = EGraph::new(&Calc);
    let [x, sum, root] = ["x", "(+ x 0)", "(f 1)"].map(|it| egraph.add_str(it).unwrap());
    egraph.union(x, sum).unwrap();
    let doubles = OnF(|class: &mut Class<'_>, operand| class.add_term(Calc::double(operand)));
    let report = egraph.saturate(&Optimizer::new(&()).analyzer(Height).analyzer(doubles)).unwrap();
    assert_eq!(report.warnings(), ["the facts of an analysis do not settle"]);
    assert_eq!(egraph.lookup(Calc::double(Calc::num(1))), Some(root));
}

#[test]
fn an_interrupt_cuts_short_the_facts_that_do_not_settle() {
    let height = |is_interrupted: bool| {
        let mut egraph = EGraph::new(&Calc);
        let [x, sum] = ["x", "(+ x 0)"].map(|it| egraph.add_str(it).unwrap());
        egraph.union(x, sum).unwrap();
        let flag = AtomicBool::new(is_interrupted);
        egraph.saturate(&Optimizer::new(&()).analyzer(Height).interrupt(&flag)).unwrap();
        *egraph.fact::<Height>(x).unwrap()
    };
    assert!(height(true) * 20 < height(false));
}

/// Calls a function on the class of each `f`, with the class of its operand.
struct OnF<Change>(Change);

impl<Change: Fn(&mut Class<'_>, Id) + 'static> Analyzer for OnF<Change> {
    type Fact = Option<Id>;

    fn unknown(&self, _: Id, _: &Type) -> Option<Id> {
        None
    }

    fn make(&self, node: &Node<'_, Option<Id>>) -> Option<Id> {
        if let Calc::F(a) = node.decode()? { Some(a) } else { None }
    }

    fn merge(&self, a: &Option<Id>, b: &Option<Id>) -> Option<Id> {
        *a.max(b)
    }

    fn modify(&self, fact: &Option<Id>, class: &mut Class<'_>) {
        fact.iter().for_each(|&operand| self.0(class, operand));
    }
}

fn changed(text: &str, change: fn(&mut Class<'_>, Id)) -> (EGraph, Id, Vec<String>) {
    let mut egraph = EGraph::new(&Calc);
    let root = egraph.add_str(text).unwrap();
    let report = egraph.saturate(&Optimizer::new(&()).analyzer(OnF(change))).unwrap();
    (egraph, root, report.warnings().to_vec())
}

#[test]
fn an_analysis_reads_the_nodes_of_operands_and_adds_whole_terms() {
    let (egraph, root, warnings) = changed("(f (double x))", |class, operand| {
        for node in class.graph().nodes(operand) {
            if let Some(Calc::Double(a)) = node.decode() {
                class.add_term(Calc::add(a, Calc::add(a, Calc::num(0))));
            }
        }
    });
    let [start, added] =
        ["(f (double x))", "(+ x (+ x 0))"].map(|text| Term::parse(&Calc, text).unwrap());
    assert_eq!((egraph.lookup(&added), warnings), (Some(egraph.find(root)), vec![]));
    let explanation = egraph.explain(&Optimizer::new(&()), start, added).unwrap().unwrap();
    assert!(
        explanation.to_string().contains("= (+ x (+ x 0))  by the analysis OnF"),
        "{explanation}"
    );
}

#[test]
fn each_of_many_classes_gets_the_change_that_was_asked_for_it() {
    let mut egraph = EGraph::new(&Calc);
    let roots = Vec::from_iter((0..200).map(|it| egraph.add(Calc::f(Calc::num(it))).unwrap()));
    let double = |class: &mut Class<'_>, operand| class.add_term(Calc::double(operand));
    egraph.analyze(OnF(double)).unwrap();
    for (number, root) in (0..).zip(roots) {
        assert_eq!(egraph.lookup(Calc::double(Calc::num(number))), Some(egraph.find(root)));
    }
}

/// The numbers at the leaves of a term, from left to right.
struct Leaves;

impl ematch::analysis::Analysis for Leaves {
    type Fact = Vec<i64>;

    fn unknown(_: &Type) -> Vec<i64> {
        Vec::new()
    }

    fn make(node: &Node<'_, Vec<i64>>) -> Vec<i64> {
        let below = node.operand_ids().iter().flat_map(|&operand| node.fact(operand));
        below.copied().chain(node.payload("value")).collect()
    }

    fn merge(a: &Vec<i64>, b: &Vec<i64>) -> Vec<i64> {
        a.max(b).clone()
    }
}

#[test]
fn an_analysis_sees_the_payload_and_the_operands_of_ops_of_every_width() {
    let mut egraph = EGraph::new(&SymbolLang);
    let root = egraph
        .add_str("(f (g 0) (g 1 2) (g 3 4 5) (g 6 7 8 9) (g 10 11 12 13 14) (h 15) (h 16 17))");
    egraph.analyze(Leaves).unwrap();
    assert_eq!(egraph.fact::<Leaves>(root.unwrap()), Some(&Vec::from_iter(0..18)));
}

#[test]
fn a_node_that_the_language_lacks_is_dropped_with_a_warning() {
    let mistakes: [fn(&mut Class<'_>, Id); 9] = [
        |class, _| class.add("num", &[("value", 7.into())]),
        |class, _| class.add("Calc.seven", &[]),
        |class, _| class.add("Calc.num", &[("val", 7.into())]),
        |class, _| class.add("Calc.num", &[("value", 7.into()), ("more", 7.into())]),
        |class, _| class.add("Calc.num", &[("value", Attribute::integer(7, Type::integer(32)))]),
        |class, _| class.add("Calc.byte", &[("value", Attribute::custom('7'))]),
        |class, _| class.add_constant(7.into()),
        |class, operand| class.add_term(Term::op("Calc.add", [operand])),
        |class, _| class.add_term(Calc::add(Calc::num(7), Id::from(99))),
    ];
    for mistake in mistakes {
        let (egraph, root, warnings) = changed("(f x)", mistake);
        assert_eq!((egraph.extract(root).to_string().as_str(), egraph.node_count()), ("(f x)", 2));
        assert!(
            matches!(&warnings[..], [it] if it.starts_with("dropped a term of the analysis OnF")),
            "{warnings:?}"
        );
    }
    let (egraph, root, _) =
        changed("(f x)", |class, _| class.add("Calc.num", &[("value", 7.into())]));
    assert_eq!(egraph.extract(root), Calc::num(7));
}

#[test]
fn a_pruned_node_is_not_listed_matched_or_extracted() {
    let (mut egraph, root, _) = changed("(f x)", |class, operand| {
        class.add_term(Calc::add(operand, operand));
        class.prune(|node| node.symbol() == "+");
    });
    let later = egraph.add_str("(double y)").unwrap();
    egraph.union(root, later).unwrap();
    assert_eq!(egraph.nodes(root).map(|node| node.symbol()).collect::<Vec<_>>(), ["+"]);
    assert_eq!(egraph.search("(f ?a)").unwrap(), []);

    ematch::patterns! { struct Seeing; language Calc; see: (f | double)(a) => a; }
    egraph.saturate(&Optimizer::new(&Seeing)).unwrap();
    assert_eq!(egraph.extract(root).to_string(), "(+ x x)");
}

#[test]
fn a_class_with_no_other_finite_term_is_extracted_from_a_pruned_node() {
    let (egraph, root, _) = changed("(f x)", |class, _| {
        class.add_term(Calc::double(class.id()));
        class.prune(|node| node.symbol() == "double");
    });
    assert_eq!(egraph.nodes(root).count(), 1);
    assert_eq!(egraph.extract(root).to_string(), "(f x)");
    assert_eq!(egraph.extract_dag(&[root], ematch::ENode::cost), [egraph.extract(root)]);
}

/// The summands of a value, in order of id. It merges equal sums, and offers `x * n` for `n` of one.
struct Summands;

impl Analyzer for Summands {
    type Fact = Vec<Id>;

    fn unknown(&self, class: Id, _: &Type) -> Vec<Id> {
        vec![class]
    }

    fn make(&self, node: &Node<'_, Vec<Id>>) -> Vec<Id> {
        let ("arith.addi", [a, b]) = (node.name(), node.operands()) else {
            return vec![node.class()];
        };
        let mut summands = [&a[..], b].concat();
        summands.sort();
        summands
    }

    fn merge(&self, a: &Vec<Id>, b: &Vec<Id>) -> Vec<Id> {
        std::cmp::max_by_key(a, b, |it| (it.len(), *it)).clone()
    }

    fn modify(&self, summands: &Vec<Id>, class: &mut Class<'_>) {
        class.unite_by_key(summands.clone());
        if summands.len() > 4 && summands.iter().all(|&it| it == summands[0]) {
            let count =
                Term::constant(Attribute::integer(summands.len() as i64, class.ty().clone()));
            class.add_term(Term::op("arith.muli", [summands[0].into(), count]));
        }
    }
}

#[test]
fn an_analysis_merges_classes_and_adds_terms_in_a_module() {
    let chain: String =
        (1..9).map(|n| format!("%s{n} = arith.addi %s{}, %s0 : i32\n", n - 1)).collect();
    let module = Module::parse(&format!(
        "func.func @f(%x: i32, %y: i32, %z: i32, %c: i1, %s0: i32) -> (i32, i32, i32) {{
           %xy = arith.addi %x, %y : i32
           %xyz = arith.addi %xy, %z : i32
           %zx = arith.addi %z, %x : i32
           %yzx = arith.addi %y, %zx : i32
           %many = scf.if %c -> i32 {{ {chain} scf.yield %s8 : i32 }} else {{ scf.yield %x : i32 }}
           return %xyz, %yzx, %many : i32, i32, i32
         }}"
    ))
    .unwrap();
    let optimizer = Optimizer::new(&()).analyzer(Summands).explain(true);
    let (mut stored, mut optimized) = (module.clone(), module.clone());
    optimizer.saturate_in_place(&mut stored).unwrap();
    assert_eq!(stored.to_string().matches("arith.muli").count(), 5, "{stored}");
    let explanation = optimizer.saturate(&module).unwrap().explain(0, [0, 1]).unwrap();
    assert!(explanation.to_string().contains("by the analysis Summands"), "{explanation}");

    optimizer.run(&mut optimized).unwrap();
    let text = optimized.to_string();
    assert!(
        text.contains("arith.muli %arg4, %c9_i32") && text.matches("arith.addi").count() == 2,
        "{text}"
    );
}

#[test]
fn a_node_gets_its_fact_though_its_operands_are_defined_after_it() {
    let double = |n: usize| format!("%s{n} = arith.addi %s{0}, %s{0} : i32\n", n - 1);
    let mut module = Module::parse(&format!(
        "func.func @f(%s0: i32) -> i32 {{
           %r = equivalence.graph -> (i32) {{ {} equivalence.yield %s3 : i32 }}
           return %r : i32
         }}",
        String::from_iter([3, 2, 1].map(double))
    ))
    .unwrap();
    Optimizer::new(&()).analyzer(Summands).saturate_in_place(&mut module).unwrap();
    assert!(module.to_string().contains("arith.constant 8 : i32"), "{module}");
}

#[test]
fn a_better_fact_reaches_users_that_are_many_nodes_away() {
    let mut egraph = EGraph::new(&Calc);
    let (x, one) = (egraph.add_str("x").unwrap(), egraph.add_str("1").unwrap());
    let top = (0..200).fold(x, |sum, _| egraph.add(Calc::add(sum, one)).unwrap());
    let seven = egraph.add_str("7").unwrap();
    egraph.union(x, seven).unwrap();
    egraph.analyze(Environment(BTreeMap::new())).unwrap();
    assert_eq!(egraph.fact::<Environment>(top), Some(&Some(207)));
}

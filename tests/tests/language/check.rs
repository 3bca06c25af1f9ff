//! Runs a rule set in every way that must agree: compiled and loaded, greedily and on an e-graph.
//!
//! A program is written `%a: i32, %b: i32; op; op`: its arguments, named in alphabetical order, and
//! its ops. What it computes is the results of its last op.

use std::borrow::Cow;
use std::sync::Arc;

use ematch::{EGraph, Error, Greedy, Module, Natives, Optimizer, Patterns, Rules};
use ematch_runtime::engine::{Parts, Searchable};
use ematch_runtime::ir::{Definition, NewOp, Position, Source, Span, ValueId};
use ematch_runtime::pattern::pipeline;
use ematch_runtime::rules::{AnyAnalysis, Part, RuleInfo};

/// A rule set, both compiled and printed to pdl and loaded.
pub(crate) struct Both {
    compiled: Arc<dyn Rules + Send>,
    loaded: (Patterns, Analyses),
}

/// The analyses of a set, which pdl cannot name.
#[derive(Clone)]
struct Analyses(Vec<AnyAnalysis>);

impl Rules for Analyses {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        parts.push(Box::new(self.clone()));
    }
}

impl Searchable for Analyses {}

impl Part for Analyses {
    fn rules(&self) -> Vec<RuleInfo> {
        Vec::new()
    }

    fn source(&self) -> Result<Cow<'_, pipeline::Patterns>, Error> {
        Ok(Cow::Owned(pipeline::Patterns::Pdl(Vec::new())))
    }

    fn analyses(&self) -> Vec<AnyAnalysis> {
        self.0.clone()
    }
}

impl Both {
    pub(crate) fn of(rules: impl Rules + Send + 'static) -> Self {
        let compiled = Arc::new(rules);
        let loaded = ematch_tests::reloaded(&*compiled);
        let analyses = Analyses(compiled.parts().iter().flat_map(|it| it.analyses()).collect());
        Self {
            loaded: (loaded.with_natives(Natives::of(Arc::clone(&compiled))), analyses),
            compiled,
        }
    }

    /// What a function gives for the compiled rules, which must be what it gives for the loaded.
    #[track_caller]
    pub(crate) fn agreed<T: PartialEq + std::fmt::Debug>(
        &self,
        run: impl Fn(&dyn Rules) -> T,
    ) -> T {
        let compiled = run(&self.compiled);
        assert_eq!(compiled, run(&self.loaded), "compiled and loaded rules differ");
        compiled
    }

    /// The e-graph of a program, as MLIR.
    #[track_caller]
    pub(crate) fn saturated(&self, program: &str) -> String {
        self.agreed(|rules| saturate(parse(program, &self.compiled), rules))
    }

    /// Asserts the cheapest term that saturation finds for an s-expression.
    #[track_caller]
    pub(crate) fn simplifies(&self, text: &str, expected: &str) {
        let (_, best) = self.agreed(|rules| {
            let mut egraph = EGraph::new(&self.compiled);
            let root = egraph.add_str(text).unwrap();
            let _ = egraph.saturate(&Optimizer::new(rules)).unwrap();
            (format!("{egraph:?}"), egraph.extract(root).to_string())
        });
        assert_eq!(best, expected);
    }

    /// Asserts that the rules rewrite a program to a term.
    #[track_caller]
    pub(crate) fn rewrites(&self, program: &str, expected: &str) {
        let (rewrites, term) = self.run(program);
        assert_eq!(term, expected);
        assert!(rewrites > 0, "no rule applied");
    }

    /// Asserts that no rule applies to a program.
    #[track_caller]
    pub(crate) fn keeps(&self, program: &str) {
        let (rewrites, term) = self.run(program);
        assert_eq!(rewrites, 0, "the program became {term}");
    }

    #[track_caller]
    fn run(&self, program: &str) -> (usize, String) {
        let module = parse(program, &self.compiled);
        let (rewrites, term) = self.agreed(|rules| {
            let mut module = module.clone();
            let report = Greedy::new(rules).fold(false).run(&mut module).unwrap();
            (report.rewrites, computed(&module))
        });
        let has_grown = self.saturated(program) != saturate(module, &());
        assert_eq!(has_grown, rewrites > 0, "the e-graph and the greedy driver differ on {term}");
        (rewrites, term)
    }
}

fn saturate(mut module: Module, rules: &dyn Rules) -> String {
    let _ = Optimizer::new(rules).max_iterations(6).saturate_in_place(&mut module).unwrap();
    module.to_string()
}

const USE: &str = "test.use";

pub(crate) fn parse(program: &str, rules: &dyn Rules) -> Module {
    let (arguments, ops) = program.split_once(';').unwrap();
    let text = format!("func.func @f({arguments}) {{\n{}\nreturn\n}}", ops.replace(';', "\n"));
    let mut dialects = rules.dialects();
    dialects.assume_pure("toy");
    let mut module = Module::parse_with(Source::new("program", text), &dialects).unwrap();
    let function = module.children(module.root()).next().unwrap();
    let [.., last, end] = module.children(function).collect::<Vec<_>>()[..] else {
        panic!("the program has no op")
    };
    let mut user = NewOp::new(USE, Span::at(0));
    user.operands = module[last].results().into();
    let _ = module.insert(Position::Before(end), user);
    module
}

/// What a program computes, as terms.
pub(crate) fn computed(module: &Module) -> String {
    let ops = module.pre_order(module.root());
    let user = ops.into_iter().find(|&op| module[op].name == USE).unwrap();
    terms(module, &module[user].operands)
}

fn terms(module: &Module, values: &[ValueId]) -> String {
    values.iter().map(|&value| term(module, value)).collect::<Vec<_>>().join(", ")
}

/// Leaves out dialects, flags that are `none`, and a type that is that of the first operand.
fn term(module: &Module, value: ValueId) -> String {
    let (op, result) = match module.definition(value) {
        Definition::Argument(_, index) => return ["a", "b", "c"][index as usize].to_owned(),
        Definition::Result(op, index) => (&module[op], index),
    };
    if op.name == "arith.constant" {
        return op.attribute("value").unwrap().to_string();
    }
    let name = op.name.split_once('.').unwrap().1;
    let mut words = vec![format!("{name}({})", terms(module, &op.operands))];
    let attributes = op.properties.iter().chain(op.attributes.iter());
    let attributes = attributes.map(|(name, value)| format!("{{{name} = {value}}}"));
    words.extend(attributes.filter(|text| !text.contains("<none>")));
    let ty = module.type_of(value);
    if op.results().len() > 1 {
        words.push(format!("#{result}"));
    } else if op.operands.first().is_none_or(|&first| module.type_of(first) != ty) {
        words.push(format!("-> {ty}"));
    }
    words.join(" ")
}

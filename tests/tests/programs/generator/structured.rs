//! The branches and loops of `scf`.

use super::types::{I64, INDEX, Lane, Ty};
use super::writer::{Scope, Value, Writer, list, typed_list, types_of};

impl Writer {
    /// Writes the start of an op with results like these, and gives them.
    pub fn open(&mut self, like: &[Value], op: String) -> Vec<Value> {
        let results = self.names_like(like);
        let start = if like.is_empty() { String::new() } else { format!("{} = ", list(&results)) };
        self.line(start + &op);
        results
    }

    /// What arms or steps are likely to pass on. They are also likely to repeat an expression.
    pub fn prepare_regions(&mut self) -> Vec<Value> {
        let (ty, types) = (self.any_type(), self.passed_types());
        let recipe = self.recipe(ty);
        self.sketch(recipe);
        self.all_passed(&types)
    }

    /// The rest of a two-armed branch whose first region is open.
    pub fn arms(&mut self, dialect: &str, scope: &Scope, likely: &[Value], depth: usize) {
        let passed = self.body(scope, &[], likely, depth);
        self.line(format!("{dialect}.yield {}\n}}", typed_list(&passed)));
        if !likely.is_empty() || self.below(2) == 0 {
            self.line("else {");
            let passed = self.body(&self.scope.clone(), &[], likely, depth);
            self.line(format!("{dialect}.yield {}\n}}", typed_list(&passed)));
        }
    }

    pub fn conditional(&mut self, depth: usize) -> Vec<Value> {
        let likely = self.prepare_regions();
        let (condition, scope) = self.premise();
        let results = self.open(&likely, format!("scf.if {condition} {} {{", arrow(&likely)));
        self.arms("scf", &scope, &likely, depth);
        results
    }

    pub fn switch(&mut self, depth: usize) -> Vec<Value> {
        let likely = self.prepare_regions();
        let selector = self.small_index();
        self.sketch_near(selector, 1);
        let arrow = arrow(&likely).replace(['(', ')'], "");
        let results = self.open(&likely, format!("scf.index_switch {selector} {arrow}"));
        let cases = self.pick(&[&[][..], &[1], &[2, 0], &[0, 3, 1]]);
        for label in cases.iter().map(|case| format!("case {case}")).chain(["default".into()]) {
            self.line(format!("{label} {{"));
            let passed = self.body(&self.scope.clone(), &[], &likely, depth);
            self.line(format!("scf.yield {}\n}}", typed_list(&passed)));
        }
        results
    }

    /// The bounds of a loop of up to four steps, and the scope of its body.
    fn bounds(&mut self, ty: Ty, is_unsigned: bool) -> ([Value; 2], Scope) {
        if self.below(4) == 0 {
            let (holds, scope) = self.likely_premise();
            let (once, start) = (self.cast("arith.extui", holds, I64), self.integer(ty, 0));
            let twice = self.op("arith.addi", &[once, once]);
            let end = self.pick(&[once, twice]);
            return ([start, self.convert(end, ty)], scope);
        }
        // The last two lie where signed and unsigned numbers part.
        let first = match self.pick(&[0, 0, 0, 1, 2, -2, 126]) {
            -2 if is_unsigned => 126,
            126 if !is_unsigned => -2,
            first => first,
        };
        let start = self.integer(ty, first);
        let end = if self.below(2) == 0 {
            let length = self.pick(&[0, 1, 1, 2, 3, 4]);
            self.integer(ty, first + length)
        } else {
            let length = self.small_index();
            let length = self.convert(length, ty);
            self.op("arith.addi", &[start, length])
        };
        (if self.below(10) == 0 { [end, start] } else { [start, end] }, self.scope.clone())
    }

    /// A loop behind a test of its step, which rules may prove to be 0.
    pub fn loop_with_tested_step(&mut self, depth: usize) -> Vec<Value> {
        let (index, zero) = (self.small_index(), self.integer(INDEX, 0));
        let (name, other) =
            self.pick(&[("arith.subi", index), ("arith.muli", zero), ("arith.ori", zero)]);
        let step = self.op(name, &[index, other]);
        let is_positive = self.compare("sgt", step, zero);
        let (end, variable) = (self.small_index(), self.name(INDEX));
        self.line(format!("scf.if {is_positive} {{"));
        self.line(format!("scf.for {variable} = {zero} to {end} step {step} {{"));
        self.step(self.scope.clone(), variable, &[end, step], &[], depth);
        self.line("}\n}");
        Vec::new()
    }

    pub fn counted_loop(&mut self, depth: usize) -> Vec<Value> {
        let first = self.prepare_regions();
        let ty = Ty::scalar(self.pick(&[Lane::Index, Lane::Index, Lane::Int(8), Lane::Int(32)]));
        let (is_unsigned, step) = (self.below(4) == 0, self.pick(&[1, 1, 1, 2, 3]));
        let step = self.integer(ty, step);
        let ([start, end], scope) = self.bounds(ty, is_unsigned);
        let (variable, carried) = (self.name(ty), self.names_like(&first));
        let header = format!(
            "scf.for {} {variable} = {start} to {end} step {step} {} : {ty} {{",
            if is_unsigned { "unsigned" } else { "" },
            iter_args(&carried, &first),
        );
        let results = self.open(&first, header);
        let next = self.step(scope, variable, &[start, end, step], &carried, depth);
        self.line(format!("scf.yield {}\n}}", typed_list(&next)));
        results
    }

    /// The body of a loop, which is tempted to compare the variable with its bounds.
    pub fn step(
        &mut self,
        scope: Scope,
        variable: Value,
        bounds: &[Value],
        carried: &[Value],
        depth: usize,
    ) -> Vec<Value> {
        let outer = std::mem::replace(&mut self.scope, scope);
        self.sketch_with(variable, bounds);
        self.scope.variable = Some(variable);
        let inner = std::mem::replace(&mut self.scope, outer);
        self.body(&inner, &[&[variable], carried].concat(), carried, depth)
    }

    pub fn while_loop(&mut self, depth: usize) -> Vec<Value> {
        let first = self.prepare_regions();
        let ([start, end], scope) = self.bounds(INDEX, false);
        let one = self.integer(INDEX, 1);
        let first = [&[start], &first[..]].concat();
        let [tested, carried] = [(); 2].map(|()| self.names_like(&first));
        let (pairs, types) = (assignments(&tested, &first), types_of(&first));
        let results = self.open(&first, format!("scf.while ({pairs}) : ({types}) -> ({types}) {{"));
        let passed = match self.below(2) {
            0 => tested[1..].to_vec(),
            _ => self.body(&self.scope.clone(), &tested, &tested[1..], 0),
        };
        let goes_on = match self.below(8) {
            0 => self.integer(Ty::BOOL, 0),
            _ => self.compare("slt", tested[0], end),
        };
        let passed = typed_list(&[&tested[..1], &passed].concat());
        self.line(format!("scf.condition({goes_on}) {passed}\n}} do {{"));
        self.label("body", &carried);
        let next = self.step(scope, carried[0], &[start, end, one], &carried[1..], depth);
        let count = self.op("arith.addi", &[carried[0], one]);
        self.line(format!("scf.yield {}\n}}", typed_list(&[&[count], &next[..]].concat())));
        results
    }
}

/// `-> (i32, i8)`, or nothing.
pub fn arrow(values: &[Value]) -> String {
    if values.is_empty() { String::new() } else { format!("-> ({})", types_of(values)) }
}

pub fn iter_args(carried: &[Value], first: &[Value]) -> String {
    match first {
        [] => String::new(),
        _ => format!("iter_args({}) {}", assignments(carried, first), arrow(first)),
    }
}

fn assignments(names: &[Value], values: &[Value]) -> String {
    let pairs = names.iter().zip(values).map(|(name, value)| format!("{name} = {value}"));
    pairs.collect::<Vec<_>>().join(", ")
}

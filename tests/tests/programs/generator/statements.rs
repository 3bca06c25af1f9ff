//! Sequences of statements, and how their values come to be seen.
//!
//! A call is a barrier to much that is to be tempted, so most values are not shown at once. They are
//! summed into a *digest*, which is the first value that a region or a block passes on.

use super::Kind;
use super::types::{I64, Lane, Ty};
use super::writer::{Scope, Value, Writer};

/// The sorts of statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Statement {
    Expression,
    Memory,
    Call,
    Leave,
    Opaque,
    If,
    Switch,
    For,
    While,
    Affine,
    Blocks,
}

use Statement::{Affine, Blocks, Call, Expression, For, If, Leave, Memory, Opaque, Switch, While};

/// Each program draws from one of these, so that statements of a sort meet often.
pub const THEMES: [&[Statement]; 7] = [
    &[Expression, Expression, Expression, Memory, Call, Opaque, If],
    &[Memory, Memory, Memory, Memory, Memory, Memory, Call, Opaque, If, For, While],
    &[Memory, Memory, Memory, Memory, Expression, Call, Opaque, Blocks, Affine],
    &[Expression, Expression, Leave, Call, Opaque, If, If, Switch, For],
    &[Expression, Expression, Memory, Call, Opaque, If, For, While, Affine],
    &[Expression, Expression, Memory, Leave, Call, Opaque, Blocks, Blocks],
    &[Expression, Memory, Memory, Call, Leave, Opaque, If, Switch, For, While, Affine, Blocks],
];

impl Writer {
    /// `depth` is how many regions may nest in them. Gives the values that are yet to be seen.
    pub fn statements(&mut self, count: usize, depth: usize) -> Vec<Value> {
        let mut unseen = Vec::new();
        for _ in 0..count {
            let sort = self.pick(self.theme);
            for value in self.statement(sort, depth) {
                self.scope.values.push(value);
                match self.below(8) {
                    0 => {}
                    1 => self.show(value),
                    _ => unseen.push(value),
                }
            }
        }
        unseen
    }

    fn statement(&mut self, sort: Statement, depth: usize) -> Vec<Value> {
        match (sort, depth.checked_sub(1)) {
            (Memory, _) if self.below(2) == 0 => self.reload(|this| {
                match this
                    .pick(&[Memory, Memory, Call, Opaque, If, For, For, While, Affine, Blocks])
                {
                    Memory => Vec::from_iter(this.disturb_watched()),
                    _ if depth == 0 => Vec::from_iter(this.disturb_watched()),
                    other => this.statement(other, 1),
                }
            }),
            (Memory, _) => (0..=self.below(3)).filter_map(|_| self.memory_statement()).collect(),
            (Call, _) if self.callee.is_some() => vec![self.call()],
            (Leave, _) => self.leave(),
            (Opaque, _) if self.kind == Kind::Wild => self.opaque_statement(depth),
            (If, Some(depth)) => self.conditional(depth),
            (Switch, Some(depth)) => self.switch(depth),
            (For, Some(depth)) if self.below(10) == 0 => self.loop_with_tested_step(depth),
            (For, Some(depth)) => self.counted_loop(depth),
            (While, Some(depth)) => self.while_loop(depth),
            (Affine, Some(depth)) => self.affine_statement(depth),
            (Blocks, Some(depth)) => self.blocks(depth),
            _ => vec![self.use_premise().unwrap_or_else(|| {
                let ty = self.any_type();
                self.expression(ty)
            })],
        }
    }

    /// Every bit of a value, as `i64`s.
    fn words(&mut self, value: Value) -> Vec<Value> {
        let value = self.mostly_defined(value);
        let value = if value.ty.is_float() { self.float_bits(value) } else { value };
        let mut parts = vec![value];
        if value.ty.is_vector {
            let (ty, lane) = (value.ty, Ty::scalar(value.ty.lane));
            let extract = |which| format!("vector.extract {value}[{which}] : {lane} from {ty}");
            parts = (0..2).map(|which| self.define(lane, &[], extract(which))).collect();
        } else if value.ty.lane == Lane::Int(128) {
            let half = self.integer(value.ty, 64);
            parts.push(self.op("arith.shrui", &[value, half]));
        }
        parts.into_iter().map(|part| self.convert(part, I64)).collect()
    }

    pub fn show(&mut self, value: Value) {
        for word in self.words(value) {
            self.line(format!("func.call @show({word}) : (i64) -> ()"));
        }
    }

    pub fn digest(&mut self, values: Vec<Value>) -> Value {
        let words: Vec<_> = values.into_iter().flat_map(|value| self.words(value)).collect();
        let digest = words.into_iter().reduce(|digest, word| {
            let name = self.pick(&["arith.addi", "arith.subi", "arith.xori"]);
            self.op(name, &[digest, word])
        });
        digest.unwrap_or_else(|| self.passed(I64, &[]))
    }

    /// The types of what a branch or a loop passes on. The first, if there is any, is a digest's.
    pub fn passed_types(&mut self) -> Vec<Ty> {
        let count = self.pick(&[0, 1, 1, 2, 2, 3]).max(self.scope.watched.is_some().into());
        (0..count).map(|number| if number == 0 { I64 } else { self.any_type() }).collect()
    }

    /// A value to pass on: often one of `likely`, so that it is the same on several edges.
    pub fn passed(&mut self, ty: Ty, likely: &[Value]) -> Value {
        let fitting: Vec<_> = likely.iter().copied().filter(|it| it.ty == ty).collect();
        let value = match self.below(6) {
            0..3 if !fitting.is_empty() => self.pick(&fitting),
            0 | 3 => self.existing(ty),
            4 => self.constant(ty),
            _ => self.expression(ty),
        };
        self.mostly_defined(value)
    }

    pub fn all_passed(&mut self, types: &[Ty]) -> Vec<Value> {
        types.iter().map(|&ty| self.passed(ty, &[])).collect()
    }

    /// Writes statements in the current scope, and gives values like `likely` to pass on.
    pub fn work(&mut self, likely: &[Value], depth: usize) -> Vec<Value> {
        // A call among other statements would hide whether a store to the watched place is seen.
        let count =
            self.pick(if self.scope.watched.is_some() { &[0, 0, 1] } else { &[1, 1, 2, 2, 3] });
        let mut unseen = self.statements(count, depth);
        if self.below(3) > 0 {
            unseen.extend(self.disturb_watched());
        }
        if let Some((value, constants)) = self.scope.bounded.filter(|_| self.below(3) > 0) {
            unseen.extend([(); 2].map(|()| self.test_bounded(value, constants)));
        }
        if let Some(variable) = self.scope.variable.filter(|_| self.below(3) == 0) {
            unseen.push(self.scaled(variable));
        }
        unseen.extend(likely.first().filter(|_| self.below(4) > 0));
        let digest = self.digest(unseen);
        if likely.is_empty() {
            self.show(digest);
            return Vec::new();
        }
        let others = likely[1..].iter().map(|it| self.passed(it.ty, likely));
        [digest].into_iter().chain(others).collect()
    }

    /// `(variable * a) * b`, of which the product of `a` and `b` may not vary.
    fn scaled(&mut self, variable: Value) -> Value {
        let name = self.pick(&["arith.muli", "arith.muli", "arith.addi"]);
        (0..2).fold(variable, |value, _| {
            let outermost = self.scope.values[..2].to_vec();
            let factor = self.pick(&outermost);
            let factor = self.convert(factor, variable.ty);
            self.op(name, &[value, factor])
        })
    }

    /// Like [`Self::work`], in a region, which sees `scope` and its `arguments`.
    pub fn body(
        &mut self,
        scope: &Scope,
        arguments: &[Value],
        likely: &[Value],
        depth: usize,
    ) -> Vec<Value> {
        let outer = std::mem::replace(&mut self.scope, Scope { is_nested: true, ..scope.clone() });
        self.scope.values.extend(arguments);
        let passed =
            if self.below(8) == 0 { self.shuffled(likely) } else { self.work(likely, depth) };
        self.scope = outer;
        passed
    }

    /// Values like these that take no op to compute.
    pub fn shuffled(&mut self, values: &[Value]) -> Vec<Value> {
        let mut all = values.to_vec();
        all.extend(self.scope.values.iter().rev().filter(|it| it.guard.is_none()).take(3));
        let like = |value: &Value| {
            self.pick(&all.iter().copied().filter(|it| it.ty == value.ty).collect::<Vec<_>>())
        };
        values.iter().map(like).collect()
    }

    /// The callee gets a value that may be poison, with its guard.
    pub fn call(&mut self) -> Value {
        let (ty, seed) = (self.callee.expect("the helper is written"), self.seed);
        let (risky, plain) = (self.expression(ty), self.passed(ty, &[]));
        let guard = risky.guard.unwrap_or_else(|| self.integer(Ty::BOOL, 1).number);
        let (buffers, types) = self.buffer_arguments();
        let arguments = format!("{buffers}, {risky}, %v{guard}, {plain}");
        let signature = format!("({types}, {ty}, i1, {ty}) -> i64");
        self.define(I64, &[], format!("func.call @f{seed}({arguments}) : {signature}"))
    }

    /// A call that returns only if a premise holds, and then something that needs the premise.
    fn leave(&mut self) -> Vec<Value> {
        let (holds, scope) = self.likely_premise();
        let (word, one) = (self.cast("arith.extui", holds, I64), self.integer(I64, 1));
        let fails = self.op("arith.xori", &[word, one]);
        self.line(format!("func.call @leave_if({fails}) : (i64) -> ()"));
        self.scope = scope;
        self.use_premise().into_iter().collect()
    }
}

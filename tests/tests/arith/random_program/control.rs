//! Random statements: output, memory, calls, and structured and unstructured control flow.

use super::types::{I64, INDEX, Lane, Ty};
use super::writer::{Value, Writer, list};

pub const MEMORY: &str = "memref<4xi64>";

impl Writer {
    /// `depth` is how many regions may nest in them.
    pub fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            let ty = self.any_type();
            let value = match self.below(if depth == 0 { 8 } else { 12 }) {
                0..5 => self.expression(ty),
                5 => self.store(),
                6 => self.load(),
                7 => self.call(),
                8 | 9 => self.conditional(ty, depth - 1),
                10 => self.counted_loop(ty, depth - 1),
                _ => self.while_loop(ty, depth - 1),
            };
            self.visible.push(value);
            if self.below(4) > 0 {
                self.show(value);
            }
        }
    }

    /// Shows every bit of a value.
    fn show(&mut self, value: Value) {
        let value = self.defined(value);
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
        for part in parts {
            let word = self.convert(part, I64);
            self.line(format!("func.call @show({word}) : (i64) -> ()"));
        }
    }

    pub fn allocate(&mut self, [a, b, c]: [Value; 3]) {
        self.line(format!("%memory = memref.alloca() : {MEMORY}"));
        for (slot, value) in (0..).zip([a, b, c, a]) {
            let slot = self.integer(INDEX, slot);
            self.line(format!("memref.store {value}, %memory[{slot}] : {MEMORY}"));
        }
    }

    /// An `index` from 0 to 3.
    fn small_index(&mut self) -> Value {
        if self.below(2) == 0 {
            let number = self.below(4);
            return self.integer(INDEX, number as i128);
        }
        let (value, mask) = (self.existing(INDEX), self.integer(INDEX, 3));
        let value = self.defined(value);
        self.op("arith.andi", &[value, mask])
    }

    fn store(&mut self) -> Value {
        let (value, slot) = (self.existing(I64), self.small_index());
        let value = self.defined(value);
        self.line(format!("memref.store {value}, %memory[{slot}] : {MEMORY}"));
        self.load()
    }

    fn load(&mut self) -> Value {
        let slot = self.small_index();
        self.define(I64, &[], format!("memref.load %memory[{slot}] : {MEMORY}"))
    }

    /// The callee gets a value that may be poison, with its guard.
    fn call(&mut self) -> Value {
        let Some((callee, ty)) = self.callee.clone() else { return self.store() };
        let (risky, plain) = (self.expression(ty), self.fresh_defined(ty));
        let guard = risky.guard.unwrap_or_else(|| self.integer(Ty::BOOL, 1).number);
        let signature = format!("({MEMORY}, {ty}, i1, {ty}) -> {ty}");
        self.define(
            ty,
            &[],
            format!("func.call {callee}(%memory, {risky}, %v{guard}, {plain}) : {signature}"),
        )
    }

    /// The statements of a block that sees `arguments`, and the value that it gives.
    fn body(&mut self, arguments: &[Value], ty: Ty, depth: usize) -> Value {
        let outer = self.visible.len();
        self.visible.extend(arguments);
        let count = self.below(3);
        self.statements(count, depth);
        let result = self.fresh_defined(ty);
        self.visible.truncate(outer);
        result
    }

    fn conditional(&mut self, ty: Ty, depth: usize) -> Value {
        let (condition, result) = (self.condition(), self.name(ty));
        self.line(format!("{result} = scf.if {condition} -> {ty} {{"));
        for end in ["} else {", "}"] {
            let value = self.body(&[], ty, depth);
            self.line(format!("scf.yield {value} : {ty}\n{end}"));
        }
        result
    }

    /// The start, the end and the step of a loop that runs up to three times, and its first value.
    fn loop_inputs(&mut self, ty: Ty) -> [Value; 4] {
        [self.integer(INDEX, 0), self.small_index(), self.integer(INDEX, 1), self.fresh_defined(ty)]
    }

    fn counted_loop(&mut self, ty: Ty, depth: usize) -> Value {
        let [start, end, step, first] = self.loop_inputs(ty);
        let [result, i, carried] = [ty, INDEX, ty].map(|ty| self.name(ty));
        self.line(format!(
            "{result} = scf.for {i} = {start} to {end} step {step} iter_args({carried} = {first}) -> {ty} {{"
        ));
        let next = self.body(&[i, carried], ty, depth);
        self.line(format!("scf.yield {next} : {ty}\n}}"));
        result
    }

    fn while_loop(&mut self, ty: Ty, depth: usize) -> Value {
        let [start, end, step, first] = self.loop_inputs(ty);
        let [results, [i, tested], [j, carried]] =
            [(); 3].map(|()| [self.name(INDEX), self.name(ty)]);
        self.line(format!(
            "{} = scf.while ({i} = {start}, {tested} = {first}) : (index, {ty}) -> (index, {ty}) {{",
            list(&results)
        ));
        let more = self.compare("ult", i, end);
        self.line(format!("scf.condition({more}) {i}, {tested} : index, {ty}\n}} do {{"));
        self.line(format!("^body({j}: index, {carried}: {ty}):"));
        let (next, count) =
            (self.body(&[j, carried], ty, depth), self.op("arith.addi", &[j, step]));
        self.line(format!("scf.yield {count}, {next} : index, {ty}\n}}"));
        results[1]
    }

    /// Two blocks that meet again.
    pub fn diamond(&mut self) {
        let (ty, condition) = (self.any_type(), self.condition());
        let joined = self.name(ty);
        let id = joined.number;
        self.line(format!("cf.cond_br {condition}, ^yes{id}, ^no{id}"));
        for side in ["no", "yes"] {
            self.line(format!("^{side}{id}:"));
            let value = self.body(&[], ty, 1);
            self.line(format!("cf.br ^join{id}({value} : {ty})"));
        }
        self.line(format!("^join{id}({joined}: {ty}):"));
        self.visible.push(joined);
        self.show(joined);
    }

    /// A loop of blocks. What its header computes stays visible after it.
    pub fn branch_loop(&mut self) {
        let ty = self.any_type();
        let [start, end, step, first] = self.loop_inputs(ty);
        let [i, carried] = [INDEX, ty].map(|ty| self.name(ty));
        let id = i.number;
        self.line(format!("cf.br ^head{id}({start}, {first} : index, {ty})"));
        self.line(format!("^head{id}({i}: index, {carried}: {ty}):"));
        self.visible.extend([i, carried]);
        self.statements(1, 0);
        let more = self.compare("ult", i, end);
        self.line(format!("cf.cond_br {more}, ^body{id}, ^exit{id}\n^body{id}:"));
        let (next, count) = (self.body(&[], ty, 1), self.op("arith.addi", &[i, step]));
        self.line(format!("cf.br ^head{id}({count}, {next} : index, {ty})\n^exit{id}:"));
        self.show(carried);
    }
}

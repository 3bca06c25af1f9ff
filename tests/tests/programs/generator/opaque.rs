//! Ops of which the optimiser knows too little to touch them, each beside a twin that it does know.
//!
//! The interpreter gives the ops of `test` their meanings. Those with a region have a second, empty one:
//! MLIR takes an unknown op with just one for a symbol table, and would not find `@show` from it.

use super::types::{I32, I64, INDEX, Lane, Ty};
use super::writer::{Scope, Value, Writer, list, types_of};

const PAIR: Ty = Ty { lane: Lane::Int(32), is_vector: true };

impl Writer {
    pub fn opaque_statement(&mut self, depth: usize) -> Vec<Value> {
        match (self.below(7), depth.checked_sub(1)) {
            (0, _) => self.masked(),
            (1, _) => self.hidden_poison(),
            (2 | 3, Some(depth)) => vec![self.repeat(depth)],
            (4, Some(depth)) => vec![self.isolated(depth)],
            _ => self.biased(),
        }
    }

    /// A sum of the lanes that a mask enables, and that of all lanes.
    fn masked(&mut self) -> Vec<Value> {
        let (vector, other) = (self.expression(PAIR), self.passed(PAIR, &[]));
        let vector = self.defined(vector);
        let mask = self.compare("slt", other, vector);
        let sum = format!("vector.reduction <add>, {vector} : {PAIR} into i32");
        let mut ops = [format!("vector.mask {mask} {{ {sum} }} : {} -> i32", mask.ty), sum];
        ops.rotate_left(self.below(2));
        ops.map(|op| self.define(I32, &[], op)).into()
    }

    /// Pure ops that drop an operand or a lane, and so its poison.
    fn hidden_poison(&mut self) -> Vec<Value> {
        let [kept, dropped] = [(); 2].map(|()| self.expression(I32));
        let first = format!("\"test.first\"({kept}, {dropped}) : (i32, i32) -> i32");
        let both =
            self.define(PAIR, &[], format!("vector.from_elements {kept}, {dropped} : {PAIR}"));
        let shuffle = format!("vector.shuffle {both}, {both} [0, 2] : {PAIR}, {PAIR}");
        vec![self.define(I32, &[kept], first), self.define(PAIR, &[kept], shuffle)]
    }

    /// An op with a property that its description lacks, and the same op without.
    fn biased(&mut self) -> Vec<Value> {
        let ty = self.scalar_integer_type();
        let (a, constant) = (self.existing(ty), self.constant(ty));
        let [a, b] = [(); 2].map(|()| self.pick(&[a, constant]));
        let (name, bias) = (self.pick(&["addi", "subi", "muli"]), 1 + self.below(2));
        let op = format!("\"arith.{name}\"({a}, {b}) <{{bias = {bias}}}> : ({ty}, {ty}) -> {ty}");
        vec![self.define(ty, &[a, b], op), self.op(&format!("arith.{name}"), &[a, b])]
    }

    /// A region that runs up to three times, and whose op writes to a buffer before each run.
    fn repeat(&mut self, depth: usize) -> Value {
        let (holds, scope) = self.likely_premise();
        let (times, zero) = (self.small_index(), self.integer(INDEX, 0));
        let (times, first) = (self.select(holds, times, zero), self.passed(I64, &[]));
        let ((buffer, ty), result, carried) = (self.any_buffer(), self.name(I64), self.name(I64));
        self.line(format!("{result} = \"test.repeat\"({times}, {buffer}, {first}) ({{"));
        self.label("body", &[carried]);
        let next = self.body(&scope, &[carried], &[carried], depth)[0];
        self.line(format!(
            "\"test.yield\"({next}) : (i64) -> ()\n}}, {{}}) : (index, {ty}, i64) -> i64"
        ));
        result
    }

    /// A region that sees only its arguments, and repeats expressions from outside on them.
    fn isolated(&mut self, depth: usize) -> Value {
        let types = [I64, self.any_type()];
        let operands = self.all_passed(&types);
        let (result, arguments) = (self.name(I64), self.names_like(&operands));
        self.line(format!("{result} = \"test.isolated\"({}) ({{", list(&operands)));
        self.label("body", &arguments);
        let inner = Scope { values: arguments.clone(), is_nested: true, ..Scope::default() };
        let outer = std::mem::replace(&mut self.scope, inner);
        self.allocate_first_buffers();
        let symbol = self.integer(INDEX, 2);
        self.scope.symbols.push(symbol);
        let next = self.work(&arguments[..1], depth)[0];
        self.scope = outer;
        let types = types_of(&operands);
        self.line(format!("\"test.yield\"({next}) : (i64) -> ()\n}}, {{}}) : ({types}) -> i64"));
        result
    }
}

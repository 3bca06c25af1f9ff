//! Seeded random programs that tempt the optimiser to each mistake that it could make.
//!
//! They compute poison. A value that may be poison carries a guard, an `i1` that is true only if it
//! is not, and is tested against that guard before it is shown, stored or branched on. Likewise a
//! division or an access that could trap stands behind a branch, a loop or a call that prevents it.

mod affine;
mod blocks;
mod expression;
mod floats;
mod memory;
mod opaque;
mod premises;
mod spelling;
mod statements;
mod structured;
mod types;
mod writer;

use types::{I64, Ty};
use writer::{Scope, Value, Writer};

/// The arguments with which each program is run. Most are small, since the constants that
/// branches compare them with are.
pub const INPUTS: [[i64; 3]; 7] = [
    [0, 1, -1],
    [7, 3, 12],
    [2, 2, 3],
    [-2, 4, 0],
    [1, -1, 5],
    [i64::MAX, i32::MAX as i64, i64::MIN],
    [0x1234_5678_9ABC_DEF1, -0x8000_0000, -77_777],
];

/// What a program may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Only what MLIR can compile. It never traps and never shows poison.
    Runnable,
    /// Also masks, ops and properties that nothing describes, blocks that nothing reaches, and
    /// values that are used without their guard.
    Wild,
}

/// A function `@pSEED` from three `i64`s to one, and the function that it calls.
///
/// They pass values to `@show`, and call `@leave_if`, which does not return if its argument is 1.
pub fn program(seed: u64, kind: Kind) -> String {
    let mut writer = Writer::new(seed, kind);
    writer.line("func.func private @show(i64)\nfunc.func private @leave_if(i64)");
    writer.declare_global();
    writer.helper();
    writer.entry();
    writer.text
}

impl Writer {
    /// Its buffers may alias, and one of its arguments may be poison.
    fn helper(&mut self) {
        let (ty, seed) = (self.scalar_integer_type(), self.seed);
        let [risky, plain] = [ty; 2].map(|ty| self.name(ty));
        let guard = self.name(Ty::BOOL);
        let buffers = self.buffer_parameters();
        self.line(format!(
            "func.func private @f{seed}({buffers}, {risky}: {ty}, {guard}: i1, {plain}: {ty}) -> i64 {{"
        ));
        self.scope.values = vec![Value { guard: Some(guard.number), ..risky }, plain];
        self.function_body(4, 1);
        self.callee = Some(ty);
    }

    fn entry(&mut self) {
        let ([a, b, c], seed) = ([I64; 3].map(|ty| self.name(ty)), self.seed);
        self.line(format!("func.func @p{seed}({a}: i64, {b}: i64, {c}: i64) -> i64 {{"));
        self.scope = Scope { values: vec![a, b, c], ..Scope::default() };
        self.allocate_first_buffers();
        self.function_body(6, 2);
    }

    fn function_body(&mut self, statements: usize, depth: usize) {
        self.define_symbol();
        let mut values = self.statements(statements, depth);
        values.extend(self.callee.is_some().then(|| self.call()));
        let result = self.digest(values);
        self.line(format!("func.return {result} : i64\n}}"));
    }
}

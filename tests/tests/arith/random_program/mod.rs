//! Seeded random programs that never trap and never show poison.
//!
//! They do compute poison. A value that may be poison carries a guard, an `i1` that is true only if
//! it is not, and is tested against that guard before it is shown, stored or branched on.

mod control;
mod expression;
mod floats;
mod types;
mod writer;

use types::{I64, Ty};
use writer::{Value, Writer};

/// The arguments with which each program is run.
pub const INPUTS: [[i64; 3]; 4] = [
    [0, 1, -1],
    [7, 3, 12],
    [i64::MAX, i32::MAX as i64, i64::MIN],
    [0x1234_5678_9ABC_DEF1, -0x8000_0000, -77_777],
];

/// A function `@pSEED` from three `i64`s to one, and the function that it calls.
/// Both pass values to `@show`, which is not defined.
pub fn functions(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    writer.helper(seed);
    writer.program(seed);
    writer.text
}

impl Writer {
    fn helper(&mut self, seed: u64) {
        let ty = self.scalar_integer_type();
        let [risky, plain] = [ty; 2].map(|ty| self.name(ty));
        let guard = self.name(Ty::BOOL);
        let memory = control::MEMORY;
        self.line(format!(
            "func.func private @f{seed}(%memory: {memory}, {risky}: {ty}, {guard}: i1, {plain}: {ty}) -> {ty} {{"
        ));
        self.visible = vec![Value { guard: Some(guard.number), ..risky }, plain];
        self.statements(2, 1);
        self.finish(ty);
        self.callee = Some((format!("@f{seed}"), ty));
    }

    fn program(&mut self, seed: u64) {
        let [a, b, c] = [I64; 3].map(|ty| self.name(ty));
        self.line(format!("func.func @p{seed}({a}: i64, {b}: i64, {c}: i64) -> i64 {{"));
        self.visible = vec![a, b, c];
        self.allocate([a, b, c]);
        for _ in 0..2 {
            self.statements(4, 2);
            match self.below(4) {
                0 => self.diamond(),
                1 => self.branch_loop(),
                _ => {}
            }
        }
        self.statements(2, 0);
        self.finish(I64);
    }

    fn finish(&mut self, ty: Ty) {
        let result = self.fresh_defined(ty);
        self.line(format!("return {result} : {ty}\n}}"));
    }
}

//! Optimises an MLIR file with a few rules of its own, and prints the result.
//!
//! `cargo run --release --example optimize -- FILE.mlir`
//!
//! The costs before and after go to standard error. For far more rules, pass
//! `ematch::library::Library` to the optimiser in place of `Algebra`, or beside it in a tuple.

use std::io::Write;
use std::process::ExitCode;

use ematch::analysis::ConstantFolding;
use ematch::{Error, Int, Module, Optimizer, Source};

ematch::patterns! {
    /// Algebra on integers of any width.
    struct Algebra;

    analysis ConstantFolding;

    for (op, unit) in [
        (arith.addi, 0),
        (arith.muli, 1),
        (arith.andi, -1),
        (arith.ori, 0),
        (arith.xori, 0),
    ] {
        comm: op(a, b) => op(b, a);
        unit: op(x, unit) => x;
    }

    sub_zero:  arith.subi(x, 0) => x;
    cancel:    (arith.subi | arith.xori)(x, x) => 0;
    add_sub:   arith.subi(arith.addi(a, b), b) => a;
    mul_zero:  arith.muli(_, 0) => 0;
    mul_pow2:  arith.muli(x, n: Int) -> t if let Some(log) = n.exact_log2() && is_in_range(log, &t)
        => arith.shli(x, { n.with_value(log) });

    for (outer, inner) in [(arith.addi, arith.muli), (arith.xori, arith.andi), (arith.ori, arith.andi)] {
        factor: outer(inner(a, b), inner(a, c)) => inner(a, outer(b, c));
    }
    // Each bit of `c` chooses between `a` and `b`.
    choose: arith.xori(arith.andi(c, a), arith.andi(arith.xori(c, -1), b))
        => arith.xori(b, arith.andi(c, arith.xori(a, b)));
}

/// `index` has only 32 bits on some targets, where a longer shift would be poison.
fn is_in_range(shift: u32, ty: &ematch::Type) -> bool {
    shift < 32 || *ty.element_type() != ematch::Type::index()
}

fn main() -> ExitCode {
    let outcome = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [file] => optimize(file),
        _ => Err(Error::new("usage: optimize FILE.mlir")),
    };
    if let Err(error) = &outcome {
        eprintln!("{error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn optimize(file: &str) -> Result<(), Error> {
    let mut module = Module::parse_with(Source::read(file)?, &ematch::Dialects::default())?;
    let outcome = Optimizer::new(&Algebra).run(&mut module)?;
    eprintln!("cost before: {}\ncost after: {}", outcome.cost_before(), outcome.cost_after());
    let written = std::io::stdout().write_all(module.to_string().as_bytes());
    written.map_err(|error| Error::new(format!("cannot write the result: {error}")))
}

//! A first program: three rules, and one function to optimise.

ematch::patterns! {
    struct Algebra;

    add_comm: arith.addi(a, b) => arith.addi(b, a);
    cancel:   arith.subi(arith.addi(a, b), b) => a;
    mul_pow2: arith.muli(x, n: u64) if n.is_power_of_two() => arith.shli(x, { n.ilog2() });
}

fn main() -> Result<(), ematch::Error> {
    let mut module = ematch::Module::parse(
        "func.func @f(%x: i32, %y: i32) -> i32 {
           %eight = arith.constant 8 : i32
           %sum = arith.addi %x, %y : i32
           %difference = arith.subi %sum, %x : i32
           %product = arith.muli %difference, %eight : i32
           return %product : i32
         }",
    )?;
    ematch::Optimizer::new(&Algebra).run(&mut module)?;
    print!("{module}");
    Ok(())
}

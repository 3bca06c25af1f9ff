//! A C library with compiled rules of its own.

ematch::patterns! {
    struct Algebra;
    sub_self: arith.subi(x, x) => 0;
    halve: arith.divui(x, n: u64) if n.is_power_of_two() => arith.shrui(x, { n.ilog2() });
}

ematch_c::export! {
    /// In C: `EmatchEngine *algebra_engine_new(void);`
    algebra_engine_new, ematch::cli::Driver::new().rules(Algebra)
}

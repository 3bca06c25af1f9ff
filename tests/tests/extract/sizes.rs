//! Long chains on a small stack.

use std::fmt::Write;

use ematch::Module;

use crate::{DAG, EXTRACT, GREEDY, run};

/// A chain in which each link is a class of two, written last link first.
fn backward_chain(depth: usize) -> String {
    let mut text =
        "func.func @f(%c0: i32) -> i32 {\n%r = equivalence.graph -> (i32) {\n".to_owned();
    for link in (1..=depth).rev() {
        let below = link - 1;
        writeln!(text, "%c{link} = equivalence.class %slow{link}, %fast{link} : i32").unwrap();
        writeln!(text, "%slow{link} = arith.muli %fast{link}_, %c0 : i32").unwrap();
        writeln!(text, "%fast{link}_ = arith.subi %c{below}, %c{below} : i32").unwrap();
        writeln!(text, "%fast{link} = arith.addi %c{below}, %c{below} : i32").unwrap();
    }
    text + &format!("equivalence.yield %c{depth} : i32\n}}\nreturn %r : i32\n}}")
}

#[test]
fn nothing_recurses_on_the_depth_of_a_term() {
    const DEPTH: usize = 5_000;
    let work = || {
        let graph = Module::parse(&backward_chain(DEPTH)).unwrap();
        for selection in [GREEDY, DAG] {
            let mut module = graph.clone();
            run(&mut module, &[selection, EXTRACT]).unwrap();
            let text = module.to_string();
            assert_eq!([text.matches("arith.").count(), text.matches("addi").count()], [DEPTH; 2]);
        }
    };
    // That is 50 bytes for each level.
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

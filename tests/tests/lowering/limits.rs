//! Patterns at and beyond the stated limits. A test's thread has a stack of 2 MiB.

use std::fmt::Write;

use ematch_runtime::ir::Dialects;
use ematch_runtime::pattern::pipeline::{self, Patterns, Target};
use ematch_runtime::pattern::{MAX_CONSTRAINTS, MAX_NESTING, MAX_ROOTS, lift};
use snapbox::{assert_data_eq, str};

use crate::support::{error, read_pdl, read_pdl_interp, run, try_read};

const LOWER: &[&str] = &["ematch-convert-pdl-to-pdl-interp"];

/// A pattern of `length` ops, each of which uses the one before it.
fn chain(length: usize) -> String {
    let mut text = "pdl.pattern : benefit(1) {\n%t = type\n%v0 = operand\n".to_owned();
    for (below, op) in (0..length).zip(1..) {
        let operation = format!("operation \"t.a\"(%v{below} : !pdl.value) -> (%t : !pdl.type)");
        writeln!(text, "%op{op} = {operation} %v{op} = result 0 of %op{op}").unwrap();
    }
    text + &format!("rewrite %op{length} {{ replace %op{length} with (%v0 : !pdl.value) }}\n}}\n")
}

/// A pattern of `roots` ops that use one value.
fn fan(roots: usize) -> String {
    let ops = (0..roots).map(|op| format!("%op{op} = operation \"t.a\"(%v : !pdl.value)\n"));
    let ops: String = ops.collect();
    let erasures: String = (0..roots).map(|op| format!("erase %op{op}\n")).collect();
    format!("pdl.pattern : benefit(1) {{\n%v = operand\n{ops}rewrite {{\n{erasures}}}\n}}")
}

#[test]
fn the_deepest_pattern_passes_every_stage() {
    let text = chain(MAX_NESTING);
    assert!(lift(&read_pdl_interp(&run(LOWER, &text))).is_some());
    let ematchified = run(&["convert-pdl-to-match", "ematchify"], &text);
    let combined = run(
        &["match-combine-matchers=defer-loops", "ematchify"],
        &run(&["convert-pdl-to-match"], &text),
    );
    for text in [ematchified, combined] {
        let read = try_read(&text).unwrap();
        assert!(pipeline::to_pdl_interp(read, Target::EGraph, &Dialects::default()).is_ok());
    }
}

#[test]
fn a_deeper_pattern_is_an_error() {
    assert_data_eq!(
        error(LOWER, &chain(MAX_NESTING + 1)),
        str!["line 4: a pattern may nest operations at most 128 deep"]
    );
}

#[test]
fn roots_are_limited() {
    assert_eq!(run(LOWER, &fan(MAX_ROOTS)).matches("pdl_interp.foreach").count(), MAX_ROOTS - 1);
    assert_data_eq!(
        error(LOWER, &fan(MAX_ROOTS + 1)),
        str!["line 1: a pattern may have at most 32 roots"]
    );
}

#[test]
fn constraints_are_limited() {
    let guarded = |count| {
        let call = |n| format!("apply_native_constraint \"c{n}\"(%op : !pdl.operation)\n");
        let calls: String = (0..count).map(call).collect();
        format!(
            "pdl.pattern : benefit(1) {{ %op = operation\n{calls}rewrite %op {{ erase %op }} }}"
        )
    };
    let lowered = run(LOWER, &guarded(MAX_CONSTRAINTS));
    assert_eq!(lowered.matches("apply_constraint").count(), MAX_CONSTRAINTS);
    assert_data_eq!(
        error(LOWER, &guarded(MAX_CONSTRAINTS + 1)),
        str!["line 258: a pattern may call at most 256 native constraints"]
    );
}

#[test]
fn patterns_that_fork_at_every_level_combine() {
    let patterns = read_pdl(&(1..=40).map(chain).collect::<String>());
    let program = Patterns::Pdl(patterns);
    let program = pipeline::to_pdl_interp(program, Target::EGraph, &Dialects::default()).unwrap();
    assert_eq!(program.rewriters.len(), 40);
}

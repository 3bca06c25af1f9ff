//! The command line, and the reading of input.

use snapbox::{assert_data_eq, str};

use crate::shell::{IDENTITY, Shell};

fn run(script: &str) -> String {
    Shell::with_input(IDENTITY).run(script)
}

#[test]
fn passes_run_in_order_with_one_dash_or_two() {
    let passes = "-equivalence-graph-size --equivalence-insert-graph -equivalence-graph-size";
    let script = format!("ematch-opt {passes} in.mlir --equivalence-graph-size -o=/dev/null");
    assert_data_eq!(
        run(&script),
        str![[r#"
warning: the program has no equivalence.graph; run equivalence-insert-graph first
Graph has 1 e-classes and 0 e-nodes.
Graph has 1 e-classes and 0 e-nodes.

"#]]
    );
}

#[test]
fn a_pipeline_equals_its_flags() {
    let flags = "-equivalence-insert-graph -equivalence-select-greedy='default-cost=1 attribute-name=\"a b\"'";
    let pipeline = "builtin.module( equivalence-insert-graph , equivalence-select-greedy{default-cost=1 attribute-name={a b}})";
    let expected = run(&format!("ematch-opt {flags} <in.mlir"));
    assert!(expected.contains("min_cost_index = 0"), "{expected}");
    assert_eq!(run(&format!("ematch-opt --pass-pipeline='{pipeline}' - <in.mlir")), expected);
}

#[test]
fn faults_in_a_pipeline_are_named() {
    let script = "
        ematch-opt -p 'equivalence-extract'
        ematch-opt -p 'builtin.module(equivalence-extrakt)'
        ematch-opt -p 'builtin.module(func.func(equivalence-extract))'
        ematch-opt -p 'builtin.module(equivalence-extract{remove-graphs)'
        ematch-opt -p 'builtin.module(equivalence-extract{} ematchify)'
        ematch-opt -p 'builtin.module()' -equivalence-extract";
    assert_data_eq!(
        run(script),
        str![[r#"
error: --pass-pipeline: expected the passes inside 'builtin.module(...)'
error: --pass-pipeline: 'equivalence-extrakt' does not refer to a registered pass; did you mean 'equivalence-extract'?
error: --pass-pipeline: 'func.func(...)' is nested, but every pass runs on the outermost module and reaches what it holds
error: --pass-pipeline: missing the closing '}' in '{remove-graphs'
error: --pass-pipeline: expected ',' before 'ematchify'
error: '--pass-pipeline' cannot be used with the flags of single passes
[status 1]

"#]]
    );
}

#[test]
fn a_pass_of_mlir_opt_gets_the_advice_to_pipe() {
    assert_data_eq!(
        run("ematch-opt in.mlir -canonicalize"),
        str![[r#"
error: unexpected argument '--canonicalize' found

  tip: MLIR's own passes are not here: pipe the output to mlir-opt for them
...
[status 1]

"#]]
    );
}

#[test]
fn faults_in_options_are_named() {
    let script = "
        ematch-opt -equivalence-extract=remove-graph
        ematch-opt -equivalence-extract=remove-graphs=maybe
        ematch-opt -equivalence-select-greedy=default-cost
        ematch-opt -equivalence-select-greedy=default-cost=1.5
        ematch-opt -equivalence-select-greedy='attribute-name=\"a'
        ematch-opt -equivalence-graph-size=fast";
    assert_data_eq!(
        run(script),
        str![[r#"
error: pass 'equivalence-extract': no such option 'remove-graph'; did you mean 'remove-graphs'?
error: pass 'equivalence-extract': option 'remove-graphs' must be 'true' or 'false', but is 'maybe'
error: pass 'equivalence-select-greedy': option 'default-cost' needs a value: default-cost=<int>
error: pass 'equivalence-select-greedy': option 'default-cost' must be a whole number that fits in 64 bits, but is '1.5'
error: pass 'equivalence-select-greedy': missing the closing " in "a
error: pass 'equivalence-graph-size': no such option 'fast'; the pass takes none
[status 1]

"#]]
    );
}

#[test]
fn a_pass_that_comes_too_early_says_which_one_is_missing() {
    let shell = Shell::new();
    shell.copy_fixtures();
    for pass in ["select-constants", "select-greedy", "select-dag", "select-ilp", "extract"] {
        let output = shell.run(&format!("ematch-opt program.mlir -equivalence-{pass}"));
        assert!(output.contains("run equivalence-insert-graph first"), "{pass}: {output}");
    }
    for pass in ["ematchify", "match-combine-matchers", "convert-match-to-pdl-interp"] {
        let output = shell.run(&format!("ematch-opt rules.mlir -{pass}"));
        assert!(output.contains("run --convert-pdl-to-match first"), "{pass}: {output}");
    }
}

#[test]
fn a_misspelt_pass_gets_a_suggestion() {
    let output = run("ematch-opt -equivalence-insert-grph");
    assert!(output.contains("'--equivalence-insert-graph'") && output.ends_with("[status 1]\n"));
}

#[test]
fn a_switch_takes_a_value() {
    assert!(run("ematch-opt in.mlir -mlir-print-op-generic=true").contains("\"func.return\""));
    assert_eq!(run("ematch-opt in.mlir -mlir-print-op-generic=0"), run("ematch-opt in.mlir"));
}

#[test]
fn help_and_completions_know_the_passes() {
    assert!(run("ematch-opt -help").contains("remove-graphs=<bool>"));
    assert!(run("ematch-opt --completions bash").contains("--equivalence-extract"));
    assert_eq!(run("ematch-opt --version"), format!("ematch-opt {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn dumps_and_timing_go_to_standard_error() {
    let flags = "-equivalence-insert-graph -mlir-print-ir-after-all -mlir-timing";
    assert_data_eq!(
        run(&format!("ematch-opt in.mlir {flags} >/dev/null")),
        str![[r#"
// -----// IR Dump After equivalence-insert-graph //----- //
module {
...
}

===[..]===
                         ... Execution time report ...
...
[..]%)  Parser
[..]%)  equivalence-insert-graph
[..]%)  Verifier
[..]%)  Output
[..]%)  Rest
[..] (100.0%)  Total

"#]]
    );
}

#[test]
fn input_that_is_no_text_is_refused() {
    let read = |bytes: &[u8]| Shell::with_input(bytes).run("ematch-opt in.mlir");
    assert_data_eq!(
        read(b"ML\xefR\x0d"),
        str![[r#"
error: 'in.mlir' is MLIR bytecode, and only text is read; convert it with: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic in.mlir
[status 1]

"#]]
    );
    assert_data_eq!(
        read(b"\xff\xfem\0"),
        str![[r#"
error: 'in.mlir' is UTF-16; save it as UTF-8
[status 1]

"#]]
    );
    assert_data_eq!(
        read(b"module {}\n// caf\xe9\n"),
        str![[r#"
in.mlir:2:7: error: the file is not UTF-8: found the byte 0xe9
// caf�
      ^
[status 1]

"#]]
    );
    assert_data_eq!(
        run("ematch-opt absent.mlir"),
        str![[r#"
error: cannot open input file 'absent.mlir': No such file or directory (os error 2)
[status 1]

"#]]
    );
}

#[test]
fn a_split_marker_may_follow_code_and_precede_a_comment() {
    let input =
        "module @a {} // -----\n// not // -----\nmodule @b {}\n// -----// IR Dump //----- //\n";
    assert_data_eq!(
        Shell::with_input(input)
            .run("ematch-opt in.mlir --split-input-file --output-split-marker=--"),
        "module @a {\n}\n\n--\nmodule @b {\n}\n\n--\nmodule {\n}\n\n"
    );
}

#[test]
fn without_an_implicit_module_the_one_op_stands_alone() {
    assert!(
        run("ematch-opt in.mlir --no-implicit-module --verify-roundtrip").starts_with("func.func")
    );
    let two =
        Shell::with_input("module {} module {}").run("ematch-opt in.mlir --no-implicit-module");
    assert!(two.starts_with(
        "in.mlir:1:1: error: source must contain a single top-level operation, found: 2"
    ));
}

#[test]
fn a_round_trip_finds_an_ambiguous_format() {
    let script = r#"
        echo 'version 1 dialect my op a properties p?: i64, q?: i64 format (`x` $q^)? (`x` `x` $p^)? attr-dict' >my
        echo '"my.a"() <{p = 2}> : () -> ()' | ematch-opt --dialect my --verify-roundtrip"#;
    assert!(run(script).contains("error: the custom form of this module"), "{}", run(script));
}

#[test]
fn arguments_may_come_from_files() {
    let script = r#"
        printf '\357\273\277"in.mlir"\r\n@more\r\n' >arguments
        echo --mlir-print-op-generic >more
        ematch-opt @arguments"#;
    assert_eq!(run(script), run("ematch-opt in.mlir --mlir-print-op-generic"));
    assert!(run("echo @a >a; ematch-opt @a").contains("the argument file 'a' includes itself"));
}

#[test]
fn strict_refuses_what_is_otherwise_a_warning() {
    let shell = Shell::with_input(r#""arith.later"() : () -> ()"#);
    let (output, status) = shell.output_and_status("ematch-opt in.mlir");
    assert!(output.starts_with("in.mlir:1:1: warning: 'arith.later'") && status == 0, "{output}");
    let (output, status) = shell.output_and_status("ematch-opt in.mlir --strict");
    assert!(
        output.starts_with("in.mlir:1:1: error: unregistered operation") && status == 1,
        "{output}"
    );
}

#[test]
fn a_list_that_is_given_twice_gets_a_warning() {
    let script = "ematch-opt in.mlir -o /dev/null -ematch-check-patterns='widths=4 cases=1 widths=8,16 cases=2'";
    let warning = "warning: pass 'ematch-check-patterns': option 'widths' is given more than once, \
                   and only '8,16' counts\nin.mlir:";
    assert!(run(script).starts_with(warning), "{}", run(script));
}

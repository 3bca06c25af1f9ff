//! `-o`, and standard output that cannot be written.

use snapbox::{assert_data_eq, str};

use crate::shell::{IDENTITY, Shell};

fn run(script: &str) -> String {
    Shell::with_input(IDENTITY).run(script)
}

fn printed() -> String {
    run("ematch-opt in.mlir")
}

#[test]
fn the_output_may_be_the_input_and_keeps_its_permissions() {
    let script =
        "chmod 640 in.mlir; ematch-opt in.mlir -o in.mlir; ls -A; ls -l in.mlir | cut -c-10";
    assert_eq!(
        run(&format!("{script}; cat in.mlir")),
        format!("in.mlir\n-rw-r-----\n{}", printed())
    );
}

#[test]
fn a_new_file_follows_the_umask() {
    assert_eq!(run("umask 022; ematch-opt in.mlir -o out; ls -l out | cut -c-10"), "-rw-r--r--\n");
}

#[test]
fn a_failure_leaves_the_old_file() {
    let script = "
        echo old >out; printf '// -----\\nnonsense' >>in.mlir
        ematch-opt in.mlir -split-input-file -o out 2>/dev/null; echo $?; cat out; ls -A";
    assert_eq!(run(script), "1\nold\nin.mlir\nout\n");
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file() {
    let script = "
        echo old >out
        (trap '' XFSZ; ulimit -f 0; ematch-opt in.mlir -o out); cat out; ls -A";
    assert_data_eq!(run(script), "error: cannot write 'out': [..]\nold\nin.mlir\nout\n");
}

#[test]
fn a_symbolic_link_stays_one() {
    for prepare in ["echo old >sub/real", "true"] {
        let script = "ln -s real sub/link; ematch-opt in.mlir -o sub/link; test -L sub/link";
        assert_eq!(run(&format!("mkdir sub; {prepare}; {script} && cat sub/real")), printed());
    }
}

#[test]
fn devices_and_pipes_are_written_in_place() {
    assert_eq!(run("ematch-opt in.mlir -o /dev/null; test -c /dev/null"), "");
    assert_eq!(
        run("mkfifo pipe; cat pipe & ematch-opt in.mlir -o pipe; wait; test -p pipe"),
        printed()
    );
    assert_eq!(run("ematch-opt in.mlir -o /dev/stdout"), printed());
    let script = "echo first >log; ematch-opt in.mlir -o /dev/stdout >>log; cat log";
    assert_eq!(run(script), format!("first\n{}", printed()));
}

#[test]
fn a_bad_path_is_refused() {
    assert_data_eq!(
        run("ematch-opt in.mlir -o absent/out; ematch-opt in.mlir -o ."),
        str![[r#"
error: cannot write 'absent/out': No such file or directory (os error 2)
error: cannot write '.': is a directory
[status 1]

"#]]
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let more_than_a_pipe_holds = "\"test.op\"() : () -> ()\n".repeat(20_000);
    let script = "(ematch-opt in.mlir; echo $? >status) | head -n 1; cat status";
    assert_eq!(Shell::with_input(more_than_a_pipe_holds).run(script), "module {\n0\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let script = "ematch-opt in.mlir -o /dev/full; ematch-opt in.mlir >/dev/full";
    assert_data_eq!(
        run(script),
        str![[r#"
error: cannot write '/dev/full': No space left on device (os error 28)
error: cannot write '<stdout>': No space left on device (os error 28)
[status 1]

"#]]
    );
}

#[test]
fn a_pass_never_replaces_a_file_that_the_shell_has_redirected() {
    let script = "
        ematch-opt --ematch-optimize=report=in.mlir <in.mlir
        ematch-opt - --ematch-optimize=stats-file=in.mlir <in.mlir
        ematch-opt /dev/stdin --equivalence-export=dot=in.mlir <in.mlir
        ematch-opt in.mlir --ematch-optimize=report=out >out
        head -n 1 in.mlir";
    assert_data_eq!(
        run(script),
        str![[r#"
error: cannot write 'in.mlir': the command has another use for this file
error: cannot write 'in.mlir': the command has another use for this file
error: cannot write 'in.mlir': the command has another use for this file
error: cannot write 'out': the command has another use for this file
func.func @id(%x: i32) -> i32 {

"#]]
    );
}

#[test]
fn a_pass_never_replaces_what_the_command_reads_or_what_another_part_wrote() {
    let script = "
        echo 'version 1 dialect my' >my.dialect; echo '{}' >costs
        ematch-opt in.mlir -equivalence-export='cost-file=costs json=costs'
        ematch-opt in.mlir -dialect my.dialect -equivalence-export=dot=my.dialect
        echo '// -----' | ematch-opt -split-input-file -equivalence-export=dot=graph";
    assert_data_eq!(
        run(script),
        str![[r#"
error: cannot write 'costs': the command has another use for this file
error: cannot write 'my.dialect': the command has another use for this file
error: cannot write 'graph': each part of the split input would replace it
[status 1]

"#]]
    );
}

#[test]
fn the_output_never_replaces_another_input() {
    let script = "
        echo 'version 1 dialect my' >my.dialect; echo '{}' >costs; cp in.mlir rules; ln -s rules link
        ematch-opt in.mlir -ematch-optimize=cost-file=costs -o costs
        ematch-opt in.mlir -ematch-optimize=patterns-file=rules -o link
        ematch-opt in.mlir -dialect my.dialect -o ./my.dialect
        ematch-opt -import-ods costs -o costs
        cat costs my.dialect";
    assert_data_eq!(
        run(script),
        str![[r#"
error: cannot write 'costs': the command has another use for this file
error: cannot write 'link': the command has another use for this file
error: cannot write './my.dialect': the command has another use for this file
error: cannot write 'costs': the command has another use for this file
{}
version 1 dialect my

"#]]
    );
}

#[test]
fn an_error_that_is_tolerated_does_not_empty_the_input() {
    let script = "
        echo nonsense >in.mlir
        ematch-opt in.mlir -verify-diagnostics=only-expected -o in.mlir; cat in.mlir";
    assert_eq!(
        run(script),
        "error: cannot write 'in.mlir': it is the input, and what had an error would be lost\n\
         nonsense\n"
    );
}

#[test]
fn a_pass_writes_to_standard_output_for_a_dash() {
    let script = "
        ematch-opt in.mlir -o /dev/null -equivalence-insert-graph -equivalence-export=dot=- >graph
        head -c 7 graph; ls -A";
    assert_eq!(run(script), "digraphgraph\nin.mlir\n");
}

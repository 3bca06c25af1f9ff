//! `report`, `stats-file`, the progress bar and Ctrl-C.

use snapbox::{assert_data_eq, str};

use crate::shell::Shell;

const ZERO: &str = "
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  %1 = arith.subi %0, %x : i32
  return %1 : i32
}";

fn run(script: &str) -> String {
    Shell::with_input(ZERO).run(script)
}

#[test]
fn the_page_has_all_its_parts_and_needs_no_other_file() {
    let input = "
        func.func @f(%x: i32) -> i32 {
          %eight = arith.constant 8 : i32
          %0 = arith.divui %x, %eight : i32
          return %0 : i32
        }";
    let page = Shell::with_input(input)
        .run("ematch-opt in.mlir --ematch-optimize=report=r.html >/dev/null 2>&1; cat r.html");
    let parts: Vec<_> = page.split("<h2>").skip(1).collect();
    let [before, after, growth, rules, explanations] = parts[..] else { panic!("{page}") };
    assert!(before.contains("arith.divui") && !after.contains("arith.divui"));
    assert!(growth.contains("<svg") && growth.contains("iteration 0: 3 e-nodes"), "{growth}");
    assert!(rules.contains("never fired"));
    let rule = explanations.split(" by ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(rules.contains(&format!("<td>{rule}</td>")), "{rule} is not in {rules}");
    assert!(["<script", "src=", "href=", "url(", "@import"].iter().all(|it| !page.contains(it)));
}

#[test]
fn names_and_strings_stay_text_in_the_page() {
    let input = r#"
        module @patterns {
          pdl.pattern @"<i>rule" : benefit(1) {
            %t = type
            %x = operand
            %op = operation "t.<i>op"(%x : !pdl.value) -> (%t : !pdl.type)
            rewrite %op { replace %op with (%x : !pdl.value) }
          }
          pdl.pattern @"<i>idle" : benefit(1) {
            %op = operation "t.absent"
            rewrite %op { erase %op }
          }
        }
        module @ir {
          func.func @"<i>f"(%x: i32) -> i32 {
            %0 = "t.<i>op"(%x) {note = "</pre><i>&amp;"} : (i32) -> i32
            return %0 : i32
          }
          func.func @"<i>g"() { return }
        }"#;
    let page = Shell::with_input(input).run(
        "mv in.mlir '<i>.mlir'
         ematch-opt '<i>.mlir' --assume-pure=t --ematch-optimize=report=r.html >/dev/null 2>&1; cat r.html",
    );
    assert!(!page.contains("<i>"), "{page}");
    for name in ["rule</td>", "idle", "op(%arg0)", "f: ", ".mlir</h1>", "&amp;amp;"] {
        assert!(page.contains(&format!("&lt;i&gt;{name}")), "{name} is not in {page}");
    }
}

#[test]
fn a_failure_in_a_later_pass_writes_no_file() {
    let script = "
        echo old >r.html
        ematch-opt in.mlir --ematch-optimize='report=r.html stats-file=s.json' \
            --equivalence-export 2>/dev/null; echo $?; cat r.html; ls -A";
    assert_eq!(run(script), "1\nold\nin.mlir\nr.html\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_cannot_be_written_leaves_the_others() {
    let script = "
        echo old >out
        ematch-opt in.mlir --ematch-optimize='stats-file=s.json report=/dev/full' -o out 2>&1 | tail -n 1
        cat out; ls -A";
    assert_data_eq!(run(script), "error: cannot write '/dev/full': [..]\nold\nin.mlir\nout\n");
}

#[test]
fn a_bad_path_is_refused_before_any_pass_runs() {
    let script = "
        ematch-opt in.mlir --ematch-optimize=report=absent/r.html
        ematch-opt in.mlir --ematch-optimize=stats-file=./in.mlir
        ematch-opt in.mlir --ematch-optimize=report=out -o out
        ematch-opt in.mlir --equivalence-export='dot=graph json=graph'
        ls -A";
    assert_data_eq!(
        run(script),
        str![[r#"
error: cannot write 'absent/r.html': No such file or directory (os error 2)
error: cannot write './in.mlir': the command has another use for this file
error: cannot write 'out': the command has another use for this file
error: cannot write 'graph': the command has another use for this file
in.mlir

"#]]
    );
}

#[test]
fn a_link_a_pipe_and_a_device_serve_as_for_the_output() {
    let script = "
        ln -s real link; mkfifo pipe; head -n 1 pipe >first &
        ematch-opt in.mlir --ematch-optimize='stats-file=link report=pipe' -o /dev/null 2>/dev/null
        ematch-opt in.mlir --ematch-optimize='stats-file=/dev/null report=/dev/null' -o /dev/null 2>/dev/null
        wait; test -L link && cut -c-12 real; cat first";
    assert_eq!(run(script), "{\"version\":1\n<!DOCTYPE html>\n");
}

/// A sum whose e-graph never stops growing, and of which `x + 0` goes in the first iteration.
fn endless() -> String {
    let terms = 0..24;
    let arguments: Vec<_> = terms.clone().map(|term| format!("%x{term}: i32")).collect();
    let sums = terms.map(|it| format!("%s{} = arith.addi %s{it}, %x{it} : i32\n", it + 1));
    let body =
        format!("%s0 = arith.constant 0 : i32\n{}return %s24 : i32", String::from_iter(sums));
    format!("func.func @f({}) -> i32 {{\n{body}\n}}", arguments.join(", "))
}

/// `script` gives the command a terminal. The bar says when the first iteration is over, and only
/// then does the test press Ctrl-C.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs script, of util-linux"]
fn a_terminal_shows_a_bar_and_ctrl_c_keeps_the_best_program() {
    let shell = Shell::with_input(endless());
    shell.copy_fixtures();
    let status = shell.run(
        r#"command='stty cols 100; exec ematch-opt in.mlir -o out --ematch-optimize="patterns-file=rules.mlir max-iters=9999 max-nodes=0 match-limit=20 time-limit=90"'
           { for _ in $(seq 600); do grep -qs 'iteration [1-9]' screen && break; sleep 0.1; done
             printf '\003'; } | TERM=xterm script -qefc "$command" screen >/dev/null; echo $?"#,
    );
    let screen = shell.run("cat screen");
    assert_eq!(status, "0\n", "{screen}");
    for words in
        ["e-classes,", "interrupted: keeping the best program so far", "; interrupted after"]
    {
        assert!(screen.contains(words), "{words} is not in {screen}");
    }
    assert_eq!(shell.run("ematch-opt out | grep -c arith"), "23\n");
}

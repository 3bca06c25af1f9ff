//! `--split-input-file` and `--verify-diagnostics`.

use snapbox::{assert_data_eq, str};

use crate::shell::Shell;

const STRAY_YIELD: &str = "equivalence.yield";

fn verify(text: &str) -> String {
    Shell::with_input(text)
        .run("ematch-opt in.mlir -split-input-file -verify-diagnostics >/dev/null")
}

#[test]
fn a_bad_part_fails_the_run_but_not_the_other_parts() {
    let text = format!("module @a {{}}\n// -----\n{STRAY_YIELD}\n// -----\r\nmodule @b {{}}");
    assert_data_eq!(
        Shell::with_input(text).run("ematch-opt in.mlir -split-input-file"),
        str![[r#"
module @a {
}

// -----
in.mlir:3:1: error: 'equivalence.yield' op expects parent op 'equivalence.graph'
equivalence.yield
^
// -----
module @b {
}

[status 1]

"#]]
    );
}

#[test]
fn an_error_is_expected_by_any_way_of_naming_its_line() {
    let parts = [
        format!("{STRAY_YIELD} // expected-error {{{{parent op}}}}"),
        format!("// expected-error@+2 {{{{parent op}}}}\n\n{STRAY_YIELD}"),
        format!("{STRAY_YIELD}\n// expected-error @-1 {{{{parent op}}}}"),
        format!("{STRAY_YIELD}\n// expected-error @above {{{{parent op}}}}\r"),
        format!(
            "// expected-error @below {{{{parent}}}}\n// expected-error @below {{{{op}}}}\n{STRAY_YIELD}"
        ),
        format!(
            "{STRAY_YIELD} // expected-error-re {{{{expects {{{{[a-z ]+}}}} 'equivalence.graph'}}}}"
        ),
    ];
    assert_eq!(verify(&parts.join("\n// -----\n")), "");
}

#[test]
fn the_wrong_line_text_or_kind_is_reported() {
    let text = format!(
        "// expected-error {{{{parent op}}}}
{STRAY_YIELD} // expected-error {{{{expects.*op}}}}
// expected-warning @above {{{{parent op}}}}"
    );
    assert_data_eq!(
        verify(&text),
        str![[r#"
in.mlir:2:1: error: unexpected error: 'equivalence.yield' op expects parent op 'equivalence.graph'
equivalence.yield // expected-error {{expects.*op}}
^
in.mlir:1:4: error: expected error "parent op" was not produced
// expected-error {{parent op}}
   ^
in.mlir:2:22: error: expected error "expects.*op" was not produced
equivalence.yield // expected-error {{expects.*op}}
                     ^
in.mlir:3:4: error: expected warning "parent op" was not produced
// expected-warning @above {{parent op}}
   ^
[status 1]

"#]]
    );
}

#[test]
fn only_expected_overlooks_other_errors() {
    let script = "ematch-opt in.mlir -verify-diagnostics=only-expected";
    assert_eq!(Shell::with_input(STRAY_YIELD).run(script), "");
}

#[test]
fn a_bad_regex_is_an_error() {
    assert_data_eq!(
        verify("// expected-error-re {{a {{(}}}}"),
        str![[r#"
in.mlir:1:4: error: invalid regex: found open group without closing ')'
// expected-error-re {{a {{(}}}}
   ^
[status 1]

"#]]
    );
}

#[test]
fn a_line_past_the_end_is_not_the_unknown_place() {
    let run = |place: &str| {
        Shell::with_input(format!("// expected-warning @{place} {{{{no equivalence.graph}}}}"))
            .run("ematch-opt in.mlir -equivalence-extract -verify-diagnostics -o /dev/null")
    };
    assert_eq!(run("unknown"), "");
    assert!(run("+9").contains("was not produced"));
}

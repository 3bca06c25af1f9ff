//! How errors are shown.

use ematch_runtime::ir::{Diagnostic, Error, Module, Source, Span};
use snapbox::{assert_data_eq, str};

#[test]
fn an_error_shows_its_line_and_its_notes() {
    let source = Source::new("in.mlir", "first\r\n\té = second\r\n");
    let diagnostic = Diagnostic::warning(Span::at(13), "too late")
        .with_note(Span::at(0), "see here")
        .with_note(Span::UNKNOWN, "and mind the gap");
    assert_eq!(
        source.error(diagnostic).to_string(),
        "in.mlir:2:7: warning: too late\n\té = second\n\t    ^\n\
         in.mlir:1:1: note: see here\nfirst\n^\n\
         note: and mind the gap"
    );
}

#[test]
fn an_error_at_the_end_or_at_no_place() {
    let at_end = Source::new("in.mlir", "a\u{1b}").error(Diagnostic::error(Span::at(2), "more"));
    assert_data_eq!(
        at_end.to_string(),
        str![[r#"
in.mlir:1:3: error: more
a?
  ^
"#]]
    );
    assert_eq!(Error::new("no input").to_string(), "error: no input");
}

#[test]
fn a_long_line_is_cut_around_the_caret() {
    let side = "é".repeat(500_000);
    let source = Source::new("in.mlir", format!("{side}X{side}"));
    let shown = source.error(Diagnostic::error(Span::at(side.len()), "here")).to_string();
    let [_, line, caret] = shown.lines().collect::<Vec<_>>()[..] else { panic!("{shown}") };
    assert!(line.starts_with("...é") && line.ends_with("é...") && line.chars().count() < 300);
    assert_eq!(line.chars().nth(caret.len() - 1), Some('X'));
}

#[test]
fn a_character_that_may_be_invisible_is_named() {
    let error = |text| Module::parse(text).unwrap_err().to_string();
    assert!(error("module\u{a0}{}").contains("note: found the character U+00A0"));
    assert!(error("\u{1b}[1mmodule {}").contains("write the file without colours"));
}

#[test]
fn looking_ahead_for_an_alias_steps_over_any_character() {
    for odd in ["\u{feff}", "é", "// comment\né", "#é", "!é", "/é"] {
        let text =
            format!("\"t.op\"() : () -> () loc(#later)\n// comment\n{odd}\n#later = loc(unknown)");
        assert!(Module::parse(&text).unwrap_err().line_and_column().is_some(), "{odd}");
    }
}

#[test]
fn a_byte_order_mark_takes_no_column() {
    let error = |text| Module::parse(text).unwrap_err().to_string();
    assert_eq!(error("\u{feff}  nonsense"), error("  nonsense"));
}

//! The flags, as `--help` and shell completions describe them.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Command, ValueHint, value_parser};
use clap_complete::Shell;

use super::Pass;

/// The line that separates the parts of a split file.
const SPLIT_MARKER: &str = "// -----";

pub(super) fn command(name: &'static str, version: &'static str, passes: &[&Pass]) -> Command {
    Command::new(name)
        .version(version)
        .about("Equality saturation for MLIR: reads a module, runs passes in order, prints it")
        .after_help(
            "A long flag takes one dash or two. Pass options: --PASS=\"name=value name=value\"\n\
             @FILE stands for the arguments in that file.",
        )
        .args_override_self(true)
        .next_line_help(true)
        .args(main_flags())
        .next_help_heading("Printing")
        .args(printing_flags())
        .next_help_heading("Testing")
        .args(testing_flags())
        .next_help_heading("Passes")
        .args(passes.iter().copied().map(pass_flag))
}

fn main_flags() -> impl IntoIterator<Item = Arg> {
    [
        path(Arg::new("input")).help("The MLIR file to read; standard input if absent or '-'"),
        path(flag("output", "Where to write the module; replaced only on success"))
            .short('o')
            .alias("o"),
        flag("pass-pipeline", "The passes as one text: builtin.module(pass,pass{name=value})")
            .short('p')
            .value_name("PIPELINE"),
        path(flag("dialect", "Load a dialect description or a TableGen dump; may be repeated"))
            .action(ArgAction::Append),
        path(flag("import-ods", "Print a description of the ops in TableGen's JSON dump"))
            .conflicts_with("input"),
        switch("strict", "Refuse a generic op that its dialect lacks or that does not fit"),
        switch("no-implicit-module", "Take the input's one top-level op as it is, with no module"),
        flag("assume-pure", "Take these dialects or ops, or '*', to have no effects and no traps")
            .value_name("NAME,...")
            .value_delimiter(',')
            .action(ArgAction::Append),
        switch("allow-unregistered-dialect", "Has no effect: unregistered ops are always accepted"),
        switch("verify-each", "Verify the module after each pass; on unless set to false"),
        flag("threads", "Use at most this many threads [default: one for each core]")
            .value_name("N")
            .value_parser(value_parser!(NonZeroUsize)),
        switch("mlir-disable-threading", "Use one thread"),
        flag("completions", "Print a completion script")
            .value_name("SHELL")
            .value_parser(value_parser!(Shell)),
    ]
}

fn printing_flags() -> impl IntoIterator<Item = Arg> {
    [
        switch("mlir-print-op-generic", "Print every op in the generic form"),
        switch("mlir-print-local-scope", "Print attributes and types in place, with no alias"),
        switch("mlir-print-debuginfo", "Print locations"),
        switch("mlir-print-ir-before-all", "Print the module to standard error before each pass"),
        switch("mlir-print-ir-after-all", "Print the module to standard error after each pass"),
        switch("mlir-timing", "Print the time of each step to standard error"),
    ]
}

fn testing_flags() -> impl IntoIterator<Item = Arg> {
    let split = flag("split-input-file", "Treat each part between '// -----' lines as a file");
    let verify =
        flag("verify-diagnostics", "Check messages against 'expected-error {{...}}' comments");
    [
        optional_value(split, "MARKER", SPLIT_MARKER),
        flag("output-split-marker", "The line between the parts of the output")
            .value_name("MARKER")
            .allow_hyphen_values(true)
            .default_value(SPLIT_MARKER),
        switch("verify-roundtrip", "Check that the input, once printed, reads back the same"),
        optional_value(verify, "LEVEL", "all").value_parser(["all", "only-expected"]),
    ]
}

fn pass_flag(pass: &Pass) -> Arg {
    let mut help = pass.summary().to_owned();
    for option in pass.declared_options() {
        let _ = write!(help, "\n  {}=<{}>: {}", option.name, option.kind, option.help);
        if !option.default.is_empty() {
            let _ = write!(help, " [default: {}]", option.default);
        }
    }
    optional_value(Arg::new(pass.name()).long(pass.name()).help(help), "OPTIONS", "")
        .action(ArgAction::Append)
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help)
}

fn path(arg: Arg) -> Arg {
    arg.value_name("FILE").value_hint(ValueHint::FilePath).value_parser(value_parser!(PathBuf))
}

/// A flag that is on when named, and that takes `=false` as LLVM's do.
fn switch(name: &'static str, help: &'static str) -> Arg {
    optional_value(flag(name, help), "BOOL", "true")
        .value_parser(BoolishValueParser::new())
        .hide_possible_values(true)
}

fn optional_value(arg: Arg, name: &'static str, when_absent: &'static str) -> Arg {
    arg.value_name(name).num_args(0..=1).require_equals(true).default_missing_value(when_absent)
}

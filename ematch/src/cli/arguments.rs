//! Reading the command line, which is `mlir-opt`'s.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, Command};
use clap_complete::Shell;
use ematch_runtime::ir::{Error, PrintOptions};

use super::expectations::Strictness;
use super::pipeline::{self, Step};
use super::{Pass, Stop, response_files, to_stderr};

/// What the command line asks for.
pub(super) enum Request {
    /// Help, the version or a completion script.
    Print(String),
    Run(Box<Arguments>),
}

/// The settings of a run. A missing file means the standard stream.
pub(super) struct Arguments {
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub steps: Vec<Step>,
    pub dialect_files: Vec<PathBuf>,
    pub assume_pure: Vec<String>,
    pub threads: Option<NonZeroUsize>,
    pub print: PrintOptions,
    pub print_before_each: bool,
    pub print_after_each: bool,
    pub verify_each: bool,
    pub timing: bool,
    pub split_marker: Option<String>,
    pub output_split_marker: String,
    pub verify_roundtrip: bool,
    pub strict: bool,
    /// A TableGen dump to describe, in place of all else.
    pub import_ods: Option<PathBuf>,
    pub verify_diagnostics: Option<Strictness>,
}

/// `command` gives the flags, with those of some passes.
pub(super) fn parse(
    command: impl Fn(&[&Pass]) -> Command,
    words: impl Iterator<Item = OsString>,
    passes: &[Pass],
) -> Result<Request, Stop> {
    let words: Vec<_> = with_two_dashes(response_files::expand(words)?.into_iter()).collect();
    // To describe every pass takes a tenth of a short run, and only help and errors need them all.
    let flags: Vec<_> = words.iter().filter_map(|word| long_flag(word)).collect();
    let is_named = |pass: &&Pass| flags.contains(&pass.name().as_bytes());
    let named: Vec<_> = passes.iter().filter(is_named).collect();
    let whole = || command(&passes.iter().collect::<Vec<_>>());
    let matches = command(&named).try_get_matches_from(&words);
    let matches = match matches.or_else(|_| whole().try_get_matches_from(&words)) {
        Ok(matches) => matches,
        Err(help) if !help.use_stderr() => return Ok(Request::Print(help.to_string())),
        Err(error) => {
            to_stderr(with_tip_on_mlir_passes(error).to_string().trim_end());
            return Err(Stop::Reported);
        }
    };
    Ok(match matches.get_one::<Shell>("completions") {
        Some(&shell) => Request::Print(completions(shell, whole())),
        None => Request::Run(Box::new(arguments(&matches, steps(&matches, &named, passes)?))),
    })
}

/// An unknown flag is likelier to be a pass of `mlir-opt` than the name of a file, as clap suggests.
fn with_tip_on_mlir_passes(mut error: clap::Error) -> clap::Error {
    let is_long_flag = |word: &ContextValue| word.to_string().starts_with("--");
    if error.kind() == ErrorKind::UnknownArgument
        && error.get(ContextKind::InvalidArg).is_some_and(is_long_flag)
    {
        let tip = "MLIR's own passes are not here: pipe the output to mlir-opt for them";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// The name in `--name` or `--name=value`.
fn long_flag(word: &OsStr) -> Option<&[u8]> {
    word.as_encoded_bytes().strip_prefix(b"--")?.split(|&byte| byte == b'=').next()
}

/// Turns LLVM's `-long-flag` into `--long-flag`.
fn with_two_dashes(words: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut flags_ended = false;
    words.map(move |word| {
        flags_ended |= word == "--";
        match word.as_encoded_bytes() {
            [b'-', first, second, ..] if !flags_ended && *first != b'-' && *second != b'=' => {
                [OsString::from("-"), word].into_iter().collect()
            }
            _ => word,
        }
    })
}

fn completions(shell: Shell, mut command: Command) -> String {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn arguments(matches: &ArgMatches, steps: Vec<Step>) -> Arguments {
    let is_on = |name| matches.get_one::<bool>(name) == Some(&true);
    let file = |name| matches.get_one::<PathBuf>(name).filter(|it| it.as_os_str() != "-").cloned();
    let mut print = PrintOptions::default();
    print.generic = is_on("mlir-print-op-generic");
    print.local_scope = is_on("mlir-print-local-scope");
    print.debug_info = is_on("mlir-print-debuginfo");
    print.no_implicit_module = is_on("no-implicit-module");
    let one_thread = is_on("mlir-disable-threading").then_some(NonZeroUsize::MIN);
    Arguments {
        input: file("input"),
        output: file("output"),
        steps,
        dialect_files: matches.get_many("dialect").into_iter().flatten().cloned().collect(),
        assume_pure: matches.get_many("assume-pure").into_iter().flatten().cloned().collect(),
        threads: one_thread.or(matches.get_one("threads").copied()),
        print,
        print_before_each: is_on("mlir-print-ir-before-all"),
        print_after_each: is_on("mlir-print-ir-after-all"),
        verify_each: matches.get_one::<bool>("verify-each") != Some(&false),
        timing: is_on("mlir-timing"),
        split_marker: matches.get_one("split-input-file").cloned(),
        output_split_marker: matches.get_one("output-split-marker").cloned().unwrap_or_default(),
        verify_roundtrip: is_on("verify-roundtrip"),
        strict: is_on("strict") || matches.contains_id("verify-diagnostics"),
        import_ods: matches.get_one("import-ods").cloned(),
        verify_diagnostics: matches
            .get_one::<String>("verify-diagnostics")
            .map(|level| if level == "all" { Strictness::All } else { Strictness::OnlyExpected }),
    }
}

/// The passes to run, in the order in which they were named.
fn steps(matches: &ArgMatches, flagged: &[&Pass], passes: &[Pass]) -> Result<Vec<Step>, Error> {
    let mut named = Vec::new();
    for &pass in flagged {
        let positions = matches.indices_of(pass.name()).into_iter().flatten();
        let options = matches.get_many::<String>(pass.name()).into_iter().flatten();
        named.extend(positions.zip(options).map(|(position, options)| (position, pass, options)));
    }
    named.sort_by_key(|&(position, ..)| position);
    match matches.get_one::<String>("pass-pipeline") {
        None => named.into_iter().map(|(_, pass, options)| Step::new(pass, options)).collect(),
        Some(text) if named.is_empty() => pipeline::parse(text, passes),
        Some(_) => {
            Err(Error::new("'--pass-pipeline' cannot be used with the flags of single passes"))
        }
    }
}

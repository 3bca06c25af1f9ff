//! The remedies that messages suggest.
//!
//! A message names the library's way to do a thing. The command restates it with its own flags.

/// How to say that some ops, separated by commas, have no effects.
pub fn assume_pure(ops: &str) -> String {
    format!("{}{ops}{}", ASSUME_PURE.0, ASSUME_PURE.1)
}

const ASSUME_PURE: (&str, &str) = ("`Dialects::assume_pure` for '", "'");

/// The same, with no op in mind.
pub const ASSUME_ANY_PURE: &str = "`Dialects::assume_pure`";
/// How to give the description of a dialect.
pub const LOAD_DIALECT: &str = "`Dialects::load`";
/// How to look for wrong rules.
pub const CHECK_RULES: &str = "a strict `RuleChecker`";

/// A message, with each remedy as the flag of `ematch-opt` that does the same.
pub fn for_command_line(message: &str) -> String {
    let mut pieces = message.split(ASSUME_PURE.0);
    let first = pieces.next().unwrap_or_default().to_owned();
    let with_ops = |piece: &str| format!("--assume-pure={}", piece.replacen(ASSUME_PURE.1, "", 1));
    (first + &pieces.map(with_ops).collect::<String>())
        .replace(ASSUME_ANY_PURE, "--assume-pure")
        .replace(LOAD_DIALECT, "`--dialect`")
        .replace(CHECK_RULES, "--ematch-check-patterns=strict")
}

//! The remedies that messages suggest.
//!
//! A message names the library's way to do a thing. The command and the bindings restate it with
//! their own flags and functions.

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

/// What one way of calling ematch says in the place of each of the library's remedies.
#[derive(Clone, Copy, Debug)]
pub struct Remedies {
    /// For [`assume_pure`], given its ops.
    pub assume_pure: fn(&str) -> String,
    /// For [`ASSUME_ANY_PURE`].
    pub assume_any_pure: &'static str,
    /// For [`LOAD_DIALECT`].
    pub load_dialect: &'static str,
    /// For [`CHECK_RULES`].
    pub check_rules: &'static str,
}

impl Remedies {
    /// The flags of `ematch-opt`.
    pub const COMMAND_LINE: Self = Self {
        assume_pure: |ops| format!("--assume-pure={ops}"),
        assume_any_pure: "--assume-pure",
        load_dialect: "`--dialect`",
        check_rules: "--ematch-check-patterns=strict",
    };

    /// A message, with each of the library's remedies as the one of these that does the same.
    pub fn restate(&self, message: &str) -> String {
        let mut pieces = message.split(ASSUME_PURE.0);
        let first = pieces.next().unwrap_or_default().to_owned();
        let with_ops = |piece: &str| {
            let (ops, rest) = piece.split_once(ASSUME_PURE.1).unwrap_or((piece, ""));
            (self.assume_pure)(ops) + rest
        };
        (first + &pieces.map(with_ops).collect::<String>())
            .replace(ASSUME_ANY_PURE, self.assume_any_pure)
            .replace(LOAD_DIALECT, self.load_dialect)
            .replace(CHECK_RULES, self.check_rules)
    }
}

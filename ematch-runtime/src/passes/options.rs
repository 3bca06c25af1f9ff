//! Typed pass options, and MLIR's syntax for them: `name=value flag other="a b"`.
//!
//! Values are checked when they are read from text, so a pass cannot fail to get one.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::suggest::did_you_mean;

/// A type that a [`PassOption`] can have.
pub trait OptionValue: Sized {
    /// What `--help` calls a value of the type.
    const KIND: &'static str;

    /// Reads a value.
    ///
    /// # Errors
    /// What was expected, such as "a whole number".
    fn parse(text: &str) -> Result<Self, String>;
}

impl OptionValue for bool {
    const KIND: &'static str = "bool";

    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "" | "true" | "True" | "TRUE" | "1" => Ok(true),
            "false" | "False" | "FALSE" | "0" => Ok(false),
            _ => Err("'true' or 'false'".into()),
        }
    }
}

macro_rules! from_str_values {
    ($($ty:ty: $kind:literal, $expected:literal;)*) => {$(
        impl OptionValue for $ty {
            const KIND: &'static str = $kind;

            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| $expected.into())
            }
        }
    )*};
}

from_str_values! {
    usize: "uint", "a whole number that is not negative";
    u32: "uint", "a whole number that is not negative and fits in 32 bits";
    u64: "uint", "a whole number that is not negative";
    i64: "int", "a whole number that fits in 64 bits";
    f64: "number", "a number";
    String: "string", "a string";
    PathBuf: "file", "a path";
}

/// The path of a file that a pass writes. `ematch-opt` refuses one that is sure to fail before it
/// runs any pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutputPath(PathBuf);

impl OptionValue for OutputPath {
    const KIND: &'static str = "output";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self(text.into()))
    }
}

impl AsRef<Path> for OutputPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl From<OutputPath> for PathBuf {
    fn from(path: OutputPath) -> Self {
        path.0
    }
}

/// A time limit, which is none if it is written as 0.
pub(super) struct Seconds(pub Option<Duration>);

impl OptionValue for Seconds {
    const KIND: &'static str = "seconds";

    fn parse(text: &str) -> Result<Self, String> {
        let limit = text.parse().ok().and_then(|seconds| {
            let time = Duration::try_from_secs_f64(seconds).ok()?;
            Some(Self((seconds > 0.0).then_some(time)))
        });
        limit.ok_or_else(|| "a number of seconds that is not negative".into())
    }
}

/// The empty text is `None`.
impl<T: OptionValue> OptionValue for Option<T> {
    const KIND: &'static str = T::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }
}

/// Elements are separated by commas.
impl<T: OptionValue> OptionValue for Vec<T> {
    const KIND: &'static str = "list";

    fn parse(text: &str) -> Result<Self, String> {
        text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(T::parse).collect()
    }
}

/// An option of a pass, and the key to its value in [`Options`].
#[derive(Debug)]
pub struct PassOption<T> {
    name: &'static str,
    default: &'static str,
    help: &'static str,
    value: PhantomData<fn() -> T>,
}

impl<T: OptionValue> PassOption<T> {
    /// An option whose default is written as on the command line.
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self { name, default, help, value: PhantomData }
    }

    pub(super) fn declaration(&self) -> Declaration {
        let Self { name, default, help, .. } = *self;
        assert!(T::parse(default).is_ok(), "the default of option '{name}' is no {}", T::KIND);
        Declaration { name, kind: T::KIND, default, help, check: |text| T::parse(text).map(drop) }
    }
}

/// A [`PassOption`] of any type.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub kind: &'static str,
    pub default: &'static str,
    pub help: &'static str,
    check: fn(&str) -> Result<(), String>,
}

/// The options that one run of a pass was given.
#[derive(Clone, Debug, Default)]
pub struct Options(Vec<(&'static str, String)>);

impl Options {
    /// The value of an option: the last one given, or else its default.
    ///
    /// # Panics
    /// If the pass declared the option with another type.
    pub fn get<T: OptionValue>(&self, option: &PassOption<T>) -> T {
        let text = self.text(option.name, option.default);
        T::parse(text).expect("a value was checked against the type that its pass declares")
    }

    /// Whether an option was given.
    pub fn is_set<T>(&self, option: &PassOption<T>) -> bool {
        self.0.iter().any(|(name, _)| *name == option.name)
    }

    /// The files that the options of one type name.
    #[doc(hidden)]
    pub fn paths<T: OptionValue>(&self, declared: &[Declaration]) -> Vec<PathBuf> {
        let of_type = declared.iter().filter(|option| option.kind == T::KIND);
        let paths = of_type.map(|option| self.text(option.name, option.default));
        paths.filter(|&path| !path.is_empty() && path != "-").map(PathBuf::from).collect()
    }

    /// A warning for each list or file that was given more than once. Unlike a setting that is
    /// overridden, that reads as if all counted.
    pub(super) fn repeats(&self, declared: &[Declaration]) -> impl Iterator<Item = String> {
        let is_repeated = |option: &&Declaration| {
            [<Vec<String>>::KIND, PathBuf::KIND].contains(&option.kind)
                && self.0.iter().filter(|(name, _)| *name == option.name).count() > 1
        };
        declared.iter().filter(is_repeated).map(|Declaration { name, default, .. }| {
            let last = self.text(name, default);
            format!("option '{name}' is given more than once, and only '{last}' counts")
        })
    }

    fn text(&self, name: &str, default: &'static str) -> &str {
        self.0.iter().rfind(|(given, _)| *given == name).map_or(default, |(_, text)| text)
    }

    pub(super) fn parse(text: &str, declared: &[Declaration]) -> Result<Self, String> {
        let mut given = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let name_end = rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len());
            let (name, after_name) = rest.split_at(name_end);
            let option = find(name, declared)?;
            let (value, after) = match after_name.strip_prefix('=') {
                Some(value) => split_value(value)?,
                None if option.kind == bool::KIND => ("true", after_name),
                None => {
                    return Err(format!("option '{name}' needs a value: {name}=<{}>", option.kind));
                }
            };
            (option.check)(value).map_err(|expected| {
                format!("option '{name}' must be {expected}, but is '{value}'")
            })?;
            given.push((option.name, value.to_owned()));
            rest = after.trim_start();
        }
        Ok(Self(given))
    }
}

fn find<'a>(name: &str, declared: &'a [Declaration]) -> Result<&'a Declaration, String> {
    declared.iter().find(|option| option.name == name).ok_or_else(|| {
        let names: Vec<_> = declared.iter().map(|option| option.name).collect();
        let hint = match did_you_mean(name, names.iter().copied()) {
            Some(close) => format!("did you mean '{close}'?"),
            None if names.is_empty() => "the pass takes none".into(),
            None => format!("the pass takes {}", names.join(", ")),
        };
        format!("no such option '{name}'; {hint}")
    })
}

/// Splits off a value, which ends at a space unless it stands in quotes or braces.
fn split_value(text: &str) -> Result<(&str, &str), String> {
    let close = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => quote,
        Some('{') => '}',
        _ => return Ok(text.split_once(char::is_whitespace).unwrap_or((text, ""))),
    };
    text[1..].split_once(close).ok_or_else(|| format!("missing the closing {close} in {text}"))
}

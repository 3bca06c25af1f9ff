//! Rust functions that rules call by name.
//!
//! At the bottom a [`Native`] takes and gives [`Item`]s. [`Natives`] makes one from any closure
//! whose arguments are [`FromItem`] and whose results are [`IntoItem`].

mod builtin;
mod callable;
mod context;
mod convert;
mod numbers;
mod ods;
mod scalars;
mod shapes;
pub(crate) mod spelt;

use std::fmt;
use std::sync::Arc;

pub(crate) use callable::{Call, WithContext, invoke};
pub use callable::{Callable, Returned, Verdict};
pub use context::Context;
pub use convert::{FromItem, IntoItem};

use super::{Item, Items};
use crate::hash::IndexMap;
use crate::ir::{Error, Name, Type};
use crate::pattern::{Kind, Signature};

/// The two name spaces of natives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NativeKind {
    /// Called by `apply_native_constraint`.
    Constraint,
    /// Called by `apply_native_rewrite` and `rewrite … with`.
    Rewrite,
}

impl fmt::Display for NativeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Constraint => "constraint",
            Self::Rewrite => "rewrite",
        })
    }
}

/// What the answer of a native may depend on. It decides when a match is tried again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// Its arguments alone, which are attributes and types. Its answers are memoised.
    Arguments,
    /// Also what it reads through its [`Context`]. It is asked again when that changes.
    Program,
    /// Also state of its own. It is asked again in each iteration.
    Anything,
}

pub(crate) type Function<'a> =
    dyn Fn(&mut Context<'_>, &[Item], &mut Items) -> Result<bool, Error> + Send + Sync + 'a;

/// A function that rules can call. It may borrow the state of its rule set, and is cheap to clone.
#[derive(Clone)]
pub struct Native<'a> {
    function: Arc<Function<'a>>,
    signature: Option<Signature>,
    dependence: Dependence,
}

impl<'a> Native<'a> {
    /// A native that takes any arguments. It appends its results and gives `true`, or gives `false`
    /// for no match.
    pub fn untyped(
        function: impl Fn(&mut Context<'_>, &[Item], &mut Items) -> Result<bool, Error>
        + Send
        + Sync
        + 'a,
    ) -> Self {
        Self { function: Arc::new(function), signature: None, dependence: Dependence::Anything }
    }

    /// Says what the native's answer may depend on.
    #[must_use]
    pub fn depending_on(self, dependence: Dependence) -> Self {
        Self { dependence, ..self }
    }

    /// What the native's answer may depend on.
    pub fn dependence(&self) -> Dependence {
        self.dependence
    }

    /// A constraint, from a typed function.
    fn constraint<M, F: Callable<M, Output: Verdict + 'a> + 'a>(function: F) -> Self {
        Self::typed(function, F::Output::KINDS, Verdict::deliver)
    }

    /// A rewrite, from a typed function.
    fn rewrite<M, F: Callable<M, Output: Returned + 'a> + 'a>(function: F) -> Self {
        Self::typed(function, F::Output::KINDS, Returned::deliver)
    }

    fn typed<M, F: Callable<M> + 'a>(
        function: F,
        results: &'static [Kind],
        deliver: impl Fn(F::Output, Option<&Type>, &mut Items) -> Result<bool, Error> + Send + Sync + 'a,
    ) -> Self {
        let native = Self::untyped(move |cx, arguments, results| {
            invoke(&function, &deliver, (cx, arguments, results))
        });
        // A closure that captures nothing has no state.
        let dependence =
            if size_of::<F>() == 0 { Dependence::Program } else { Dependence::Anything };
        Self { signature: Some((F::KINDS, results)), dependence, ..native }
    }

    /// Runs the function, which appends to `results`. `false` means no match.
    pub fn call(
        &self,
        cx: &mut Context<'_>,
        arguments: &[Item],
        results: &mut Items,
    ) -> Result<bool, Error> {
        cx.host().note_call(self.dependence);
        (self.function)(cx, arguments, results)
    }

    pub(crate) fn function(&self) -> &Function<'a> {
        &*self.function
    }

    /// Whether both are copies of one native.
    pub(crate) fn is(&self, other: &Native<'_>) -> bool {
        std::ptr::addr_eq(Arc::as_ptr(&self.function), Arc::as_ptr(&other.function))
    }

    /// The kinds of the arguments and of the results, unless it is untyped.
    pub fn signature(&self) -> Option<Signature> {
        self.signature
    }
}

/// What the name of a native starts with if it stands for a closure, which has no name of its own.
pub(crate) const CLOSURE_PREFIX: &str = "closure#";

/// Names the native in an error that it gave, unless that has a place already.
pub(crate) fn failure_of(native: &str, error: Error) -> Error {
    if error.line_and_column().is_some() || native.starts_with(CLOSURE_PREFIX) {
        return error;
    }
    let named = Error::new(format!("native '{native}' failed: {}", error.message()));
    error.restated(named)
}

/// Rust functions for loaded patterns to call by name.
///
/// A function's parameters say what it accepts: see [`FromItem`]. If an argument does not convert,
/// the rule does not match. A first parameter `&mut Context` gives access to the program.
///
/// ```
/// # use ematch_runtime::rules::{Context, Natives, Value};
/// let natives = Natives::new()
///     .constraint("is_power_of_two", |n: u64| n.is_power_of_two())
///     .constraint("has_one_use", |cx: &mut Context, value: Value| cx.users(value).len() == 1)
///     .rewrite("log2", |n: u64| n.checked_ilog2());
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Natives {
    constraints: IndexMap<Name, Native<'static>>,
    rewrites: IndexMap<Name, Native<'static>>,
}

impl Natives {
    /// No functions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a constraint. It returns a `bool`, or an `Option` of its results, or either in a
    /// `Result` whose error ends the run.
    pub fn constraint<M, F>(self, name: &str, function: F) -> Self
    where
        F: Callable<M, Output: Verdict + 'static> + 'static,
    {
        self.with(NativeKind::Constraint, name, Native::constraint(function))
    }

    /// Adds a rewrite. It returns nothing, a result, or a tuple of results. These may be in an
    /// `Option`, whose `None` gives the match up, or in a `Result`, whose error ends the run.
    pub fn rewrite<M, F>(self, name: &str, function: F) -> Self
    where
        F: Callable<M, Output: Returned + 'static> + 'static,
    {
        self.with(NativeKind::Rewrite, name, Native::rewrite(function))
    }

    /// Adds all of `other`. Of two functions with one name, the later stays.
    pub fn and(mut self, other: Self) -> Self {
        self.constraints.extend(other.constraints);
        self.rewrites.extend(other.rewrites);
        self
    }

    pub(crate) fn with(mut self, kind: NativeKind, name: &str, native: Native<'static>) -> Self {
        match kind {
            NativeKind::Constraint => self.constraints.insert(name.into(), native),
            NativeKind::Rewrite => self.rewrites.insert(name.into(), native),
        };
        self
    }

    pub(crate) fn get(&self, kind: NativeKind, name: &str) -> Option<&Native<'static>> {
        self.table(kind).get(name)
    }

    pub(super) fn names(&self, kind: NativeKind) -> impl Iterator<Item = &Name> {
        self.table(kind).keys()
    }

    fn table(&self, kind: NativeKind) -> &IndexMap<Name, Native<'static>> {
        match kind {
            NativeKind::Constraint => &self.constraints,
            NativeKind::Rewrite => &self.rewrites,
        }
    }
}

impl fmt::Debug for Natives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Natives")
            .field("constraints", &self.constraints.keys())
            .field("rewrites", &self.rewrites.keys())
            .finish()
    }
}

//! Rule sets. Compiled and loaded sets implement one trait, so they mix.

use std::sync::Arc;

use super::RulesOnDemand;
use super::aliases::{aliases, rename_calls};
use super::compiled::Compiled;
use crate::ir::{Dialects, Error, Name};
use crate::pattern::{pipeline, rewriter_names, write};
use crate::rules::{Loaded, Part, Patterns};

/// A set of rewrite rules: one that `patterns!` compiled, or loaded [`Patterns`].
///
/// Tuples of up to eight sets are sets too, as are arrays, slices, vectors and options of sets, and
/// a reference, `Box` or `Arc` of one. Only ematch and its macro implement this trait.
///
/// ```
/// # use ematch_runtime::{engine::Rules, rules::Patterns};
/// let erase = |name: &str| {
///     Patterns::parse(&format!(
///         r#"pdl.pattern @{name} : benefit(1) {{
///           %op = operation "debug.{name}"
///           rewrite %op {{ erase %op }}
///         }}"#
///     ))
/// };
/// let rules = (erase("marker")?, vec![erase("probe")?, erase("trace")?]);
/// assert_eq!(rules.rule_names(), ["marker", "probe", "trace"]);
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
pub trait Rules: Sync {
    /// Appends the parts of the set.
    #[doc(hidden)]
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>);

    #[doc(hidden)]
    fn parts(&self) -> Parts<'_> {
        let mut parts = Vec::new();
        self.collect_parts(&mut parts);
        parts
    }

    /// The name of each rule, in order.
    fn rule_names(&self) -> Vec<String> {
        let parts = self.parts();
        parts.iter().flat_map(|part| part.rules()).map(|rule| rule.name.to_string()).collect()
    }

    /// The built-in dialects and those that the set brings, to read a program with.
    fn dialects(&self) -> Dialects {
        let mut all = Dialects::default();
        self.parts().iter().filter_map(|part| part.dialects()).for_each(|own| all.extend(&own));
        all
    }

    /// The rules as `pdl` text. Their Rust appears as calls of natives, which
    /// [`Natives::of`](crate::rules::Natives::of) supplies.
    ///
    /// # Errors
    /// If a part of the set was loaded from `match` or `pdl_interp`.
    fn to_pdl(&self) -> Result<String, Error> {
        let (parts, mut patterns) = (self.parts(), Vec::new());
        let aliases = aliases(&parts);
        for (index, part) in parts.iter().enumerate() {
            let pipeline::Patterns::Pdl(mut own) = part.source()?.into_owned() else {
                return Err(Error::new("a lowered matcher cannot be printed as pdl"));
            };
            own.iter_mut().for_each(|pattern| rename_calls(pattern, index, &aliases));
            patterns.extend(own);
        }
        let names: Vec<Name> = rewriter_names(&patterns).collect();
        patterns.iter_mut().zip(names).for_each(|(pattern, name)| pattern.name = Some(name));
        Ok(write::pdl_text(&patterns))
    }
}

/// The parts of a rule set, in order.
pub type Parts<'a> = Vec<Box<dyn Searchable + 'a>>;

/// A [`Part`] that an engine can search with.
pub trait Searchable: Part {
    /// The Rust that the macro generated for it. Without that, its source is compiled when needed.
    fn generated(&self) -> Option<&dyn Compiled> {
        None
    }

    /// Its rules one by one, if they can be planned as they are needed.
    fn on_demand(&self) -> Option<&dyn RulesOnDemand> {
        None
    }

    /// Whether its matches are applied only once all of an iteration's have been found.
    fn defers(&self) -> bool {
        false
    }
}

impl Searchable for Loaded<'_> {}

impl Rules for Patterns {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        parts.push(Box::new(Loaded(self)));
    }
}

macro_rules! pointer_to_rules {
    ($($pointer:ty),*) => {$(
        impl<R: Rules + ?Sized> Rules for $pointer
        where
            Self: Sync,
        {
            fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
                R::collect_parts(self, parts);
            }
        }
    )*};
}

pointer_to_rules!(&R, Box<R>, Arc<R>);

impl<R: Rules> Rules for [R] {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self.iter().for_each(|rules| rules.collect_parts(parts));
    }
}

impl<R: Rules, const N: usize> Rules for [R; N] {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self[..].collect_parts(parts);
    }
}

impl<R: Rules> Rules for Vec<R> {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self[..].collect_parts(parts);
    }
}

impl<R: Rules> Rules for Option<R> {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self.as_slice().collect_parts(parts);
    }
}

macro_rules! tuple_of_rules {
    () => {
        impl Rules for () {
            fn collect_parts<'a>(&'a self, _: &mut Parts<'a>) {}
        }
    };
    ($first:ident: $First:ident $(, $name:ident: $ty:ident)*) => {
        impl<$First: Rules, $($ty: Rules),*> Rules for ($First, $($ty,)*) {
            fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
                let ($first, $($name,)*) = self;
                $first.collect_parts(parts);
                $($name.collect_parts(parts);)*
            }
        }
        tuple_of_rules!($($name: $ty),*);
    };
}

tuple_of_rules!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);

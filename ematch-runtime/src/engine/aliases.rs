//! One name space for the natives of several parts, which is what their printed `pdl` has.

use std::sync::Arc;

use super::{Parts, Rules};
use crate::hash::{HashSet, IndexMap};
use crate::ir::Name;
use crate::pattern::pdl::{Pattern, Statement};
use crate::rules::{Native, NativeKind, Natives};

/// The printed name of each native that is not built in, by its part and its name there.
pub(super) type Aliases = IndexMap<(usize, NativeKind, Name), Name>;

/// A native keeps its name unless an earlier or a built-in one has it. Then it gets a number.
pub(super) fn aliases(parts: &Parts<'_>) -> Aliases {
    let (mut aliases, mut taken) = (Aliases::default(), HashSet::default());
    let built_in = |kind, name: &str| Natives::built_in().get(kind, name);
    for (index, part) in parts.iter().enumerate() {
        for kind in [NativeKind::Constraint, NativeKind::Rewrite] {
            for name in part.native_names(kind) {
                let own = part.native(kind, &name);
                if built_in(kind, &name).zip(own).is_some_and(|(stock, own)| own.is(stock)) {
                    continue;
                }
                let numbered = (2..).map(|number| Name::from(format!("{name}#{number}")));
                let alias = (std::iter::once(name.clone()).chain(numbered))
                    .find(|it| built_in(kind, it).is_none() && taken.insert((kind, it.clone())));
                aliases.insert((index, kind, name), alias.expect("there are numbers to spare"));
            }
        }
    }
    aliases
}

/// Makes a pattern of this part call the printed names.
pub(super) fn rename_calls(pattern: &mut Pattern, part: usize, aliases: &Aliases) {
    for statement in pattern.matching.iter_mut().chain(&mut pattern.rewrite) {
        let (kind, call) = match &mut statement.node {
            Statement::Constraint { call, .. } => (NativeKind::Constraint, call),
            Statement::Rewrite(call) => (NativeKind::Rewrite, call),
            _ => continue,
        };
        if let Some(alias) = aliases.get(&(part, kind, call.name.clone())) {
            call.name = alias.clone();
        }
    }
}

impl Natives {
    /// The natives of a rule set, which the text of its [`Rules::to_pdl`] calls by name.
    pub fn of(rules: impl Rules + Send + 'static) -> Self {
        let (rules, mut natives) = (Arc::new(rules), Self::new());
        let parts = rules.parts();
        for ((index, kind, name), alias) in aliases(&parts) {
            let own = parts[index].native(kind, &name).expect("a part has the natives it names");
            // A part borrows from its set, so it is found again for each call.
            let rules = Arc::clone(&rules);
            let native = Native::untyped(move |cx, arguments, results| {
                let parts = rules.parts();
                let native = parts[index].native(kind, &name);
                native.expect("a part has the natives it names").call(cx, arguments, results)
            });
            natives = natives.with(kind, &alias, native.depending_on(own.dependence()));
        }
        natives
    }
}

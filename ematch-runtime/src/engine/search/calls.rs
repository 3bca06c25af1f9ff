//! Calls of natives, which are memoised where they can be, and of rewriters.

use std::mem::ManuallyDrop;

use super::deferred::FoundMatch;
use super::host::GraphHost;
use super::memos::{FAILED, UNKNOWN};
use super::{Id, Search, Store};
use crate::egraph::{ClassId, Entry};
use crate::engine::Heads;
use crate::ir::{Diagnostic, Error};
use crate::pattern::plan::{Site, Sort};
use crate::rules::{self, Context, Dependence, Item, Items, failure_of};

/// The Rust behind a site, and what its answer may depend on.
pub type Callee<'a> =
    (Dependence, &'a dyn Fn(&mut Context<'_>, &[Item], &mut Items) -> Result<bool, Error>);

impl<'a> Search<'a> {
    /// Calls a native for a planned rule, and returns whether it succeeded and filled `results`.
    #[inline(always)]
    pub fn call(
        &mut self,
        planned: usize,
        site: usize,
        arguments: &[Id],
        results: &mut [Id],
        callee: Callee<'_>,
    ) -> bool {
        match callee.0 {
            Dependence::Arguments => self.call_or_recall(planned, site, arguments, results, callee),
            _ => self.call_anew(planned, site, arguments, results, callee),
        }
    }

    #[inline(never)]
    fn call_or_recall(
        &mut self,
        planned: usize,
        site: usize,
        arguments: &[Id],
        results: &mut [Id],
        callee: Callee<'_>,
    ) -> bool {
        let memos = self.memos();
        match memos.calls[site].get(arguments) {
            FAILED => false,
            UNKNOWN => self.call_anew(planned, site, arguments, results, callee),
            start => {
                results.copy_from_slice(&memos.outputs[start as usize..][..results.len()]);
                true
            }
        }
    }

    /// Like [`call`](Self::call), for generated code.
    #[inline]
    pub fn outputs<const N: usize>(
        &mut self,
        planned: usize,
        site: usize,
        arguments: &[Id],
        callee: Callee<'_>,
    ) -> Option<[Id; N]> {
        let mut results = [Id::default(); N];
        self.call(planned, site, arguments, &mut results, callee).then_some(results)
    }

    /// Like [`call`](Self::call), for a condition on classes that gives nothing. That is what a rule
    /// asks at every match, so generated code gets a copy for each, with its Rust inlined.
    #[inline(never)]
    pub fn holds_for<const N: usize>(
        &mut self,
        (planned, site): (usize, usize),
        classes: [ClassId; N],
        dependence: Dependence,
        native: impl FnOnce(&mut Context<'_>, &[Item], &mut Items) -> Result<bool, Error>,
    ) -> bool {
        let Some(mut host) = self.host_for_call(planned, dependence) else { return false };
        let (arguments, mut items) =
            (classes.map(|it| Item::Value(rules::Id(it).into())), Items::new());
        let outcome =
            native(&mut Context::new(&mut host), &*ManuallyDrop::new(arguments), &mut items);
        host.watch_reads(matches!(outcome, Ok(true)));
        match outcome {
            Ok(holds) if items.is_empty() => holds,
            _ => self.take_results(site, None, outcome, &mut items, &mut []),
        }
    }

    /// A host for the Rust of a planned rule. Without the graph to itself, the search stops instead.
    #[inline(always)]
    fn host_for_call(
        &mut self,
        planned: usize,
        dependence: Dependence,
    ) -> Option<GraphHost<'_, 'a>> {
        // One loop may call slow Rust for each of its nodes.
        if let Some(reason) = self.inputs.budget.poll() {
            self.halt(reason);
        }
        if self.has_stopped || self.applier().is_none() {
            self.stop();
            return None;
        }
        self.rule = self.inputs.tables.rules[planned].rule.index();
        Some(GraphHost::for_plan(self, dependence))
    }

    #[inline(never)]
    fn call_anew(
        &mut self,
        planned: usize,
        number: usize,
        key: &[Id],
        results: &mut [Id],
        (dependence, native): Callee<'_>,
    ) -> bool {
        let site = &self.inputs.tables.sites[number];
        let is_scalar = |sort: &Sort| matches!(sort, Sort::Type | Sort::Attribute);
        let is_memoised =
            dependence == Dependence::Arguments && site.arguments.iter().all(is_scalar);
        let Some(mut host) = self.host_for_call(planned, dependence) else { return false };
        let mut items = Items::new();
        let outcome = host.with_items((&site.arguments, key), |host, arguments| {
            native(&mut Context::new(host), arguments, &mut items)
        });
        if !is_memoised {
            host.watch_reads(matches!(outcome, Ok(true)));
        }
        match outcome {
            Ok(false) if !is_memoised => false,
            Ok(true) if !is_memoised && items.is_empty() && results.is_empty() => true,
            _ => {
                self.take_results(number, is_memoised.then_some(key), outcome, &mut items, results)
            }
        }
    }

    /// Interns what the native of a site gave, and remembers that under a key if there is one.
    #[inline(never)]
    fn take_results(
        &mut self,
        number: usize,
        key: Option<&[Id]>,
        outcome: Result<bool, Error>,
        items: &mut Items,
        results: &mut [Id],
    ) -> bool {
        let site = &self.inputs.tables.sites[number];
        let Store::Exclusive(heads, memos, _) = &mut self.store else { return false };
        let failed = |error| match site.span.offset() {
            Some(_) => failure_of(&site.name, error),
            None => error,
        };
        let outcome = outcome.map_err(failed).and_then(|succeeded| {
            succeeded.then(|| intern_results(site, items, heads, results)).transpose()
        });
        let succeeded = matches!(outcome, Ok(Some(())));
        if let Some(key) = key {
            memos.calls[number]
                .set(key, if succeeded { memos.outputs.len() as u32 } else { FAILED });
            memos.outputs.extend(results.iter().filter(|_| succeeded));
        }
        if let Err(error) = outcome {
            self.fail(error);
        }
        succeeded
    }

    /// Runs the native that is the right-hand side of a planned rule, on a match that was accepted.
    #[inline(never)]
    pub fn rewrite(&mut self, planned: usize, site: usize, arguments: &[Id], callee: Callee<'_>) {
        let (site, (dependence, native)) = (&self.inputs.tables.sites[site], callee);
        let mut results = Items::new();
        let outcome = self.run_right_side(
            planned,
            dependence,
            (&site.arguments, arguments),
            |host, items| native(&mut Context::new(host), items, &mut results),
        );
        match outcome {
            Ok(true) if !results.is_empty() => self.fail_at(site, wrong_results(site)),
            Ok(_) => {}
            Err(error) => self.fail_at(site, failure_of(&site.name, error)),
        }
    }

    /// Ends the search with an error that points at a call, if its rule comes from a file.
    #[cold]
    fn fail_at(&mut self, site: &Site, error: Error) {
        match &self.inputs.rules[self.rule].source {
            Some((source, _))
                if error.line_and_column().is_none() && site.span.offset().is_some() =>
            {
                let located = source.error(Diagnostic::error(site.span, error.message()));
                self.fail(error.restated(located));
            }
            _ => self.fail(error),
        }
    }

    #[inline(always)]
    fn run_right_side(
        &mut self,
        planned: usize,
        dependence: Dependence,
        inputs: (&[Sort], &[Id]),
        run: impl FnOnce(&mut GraphHost<'_, '_>, &[Item]) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let Some(mut host) = self.host_for_call(planned, dependence) else { return Ok(false) };
        host.is_rewriting = true;
        let outcome = host.with_items(inputs, run);
        host.watch_reads(matches!(outcome, Ok(true)));
        outcome
    }

    /// Runs the rewriter of a planned rule on a new match, if that is accepted.
    #[inline(never)]
    pub fn call_rewriter(&mut self, planned: usize, nodes: &[&Entry], inputs: &[Id]) {
        let Some(rewriters) = self.rewriters.take() else { return self.stop() };
        if self.defers() {
            let (nodes, inputs) = (nodes.iter().map(|&&it| it).collect(), inputs.into());
            self.defer(FoundMatch::Planned { planned, nodes, inputs });
        } else if self.accept(planned, nodes) {
            let rule = &self.inputs.tables.rules[planned];
            let inputs = (rule.inputs.as_deref().unwrap_or_default(), inputs);
            let outcome =
                self.run_right_side(planned, Dependence::Program, inputs, |host, items| {
                    rewriters.rewrite(host, rule.rule, items)
                });
            outcome.err().into_iter().for_each(|error| self.fail(error));
        }
        self.rewriters = Some(rewriters);
    }
}

fn wrong_results(site: &Site) -> Error {
    Error::new(format!("native '{}' did not return what its call expects", site.name))
}

fn intern_results(
    site: &Site,
    items: &mut Items,
    heads: &mut Heads,
    results: &mut [Id],
) -> Result<(), Error> {
    if items.len() != results.len() {
        return Err(wrong_results(site));
    }
    for ((result, sort), item) in results.iter_mut().zip(&*site.results).zip(items.drain(..)) {
        *result = Id(match (sort, item) {
            (Sort::Type, Item::Type(ty)) => heads.intern_type(ty).0,
            (Sort::Attribute, Item::Attribute(attribute)) => heads.intern_attribute(attribute).0,
            _ => return Err(wrong_results(site)),
        });
    }
    Ok(())
}

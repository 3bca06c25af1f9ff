//! Memoised op creation and native calls, and calls of rewriters.

use smallvec::SmallVec;

use super::deferred::FoundMatch;
use super::host::GraphHost;
use super::{Id, Search, Store, create_head};
use crate::egraph::{AttributeId, Entry, HeadId, TypeId};
use crate::engine::Heads;
use crate::hash::HashMap;
use crate::ir::{Error, Name, Type};
use crate::pattern::plan::{Site, Sort, Source, Tables, Template};
use crate::rules::{Context, Dependence, HeadView, Item, Items, failure_of};

/// The Rust behind a site, and what its answer may depend on.
pub type Callee<'a> =
    (Dependence, &'a dyn Fn(&mut Context<'_>, &[Item], &mut Items) -> Result<bool, Error>);

const UNKNOWN: u32 = u32::MAX;
/// The answer of a native that did not succeed, or the head of an op that is ill-formed.
const FAILED: u32 = u32::MAX - 1;
/// A key whose ids together fit in this many bits is looked up in an array.
const DIRECT_BITS: usize = 10;

/// The remembered answers of one plan, for one table of heads.
#[derive(Debug)]
pub struct Memos {
    /// A head for each key of each template.
    heads: Vec<Memo>,
    /// For each key of each site, where its results start in `outputs`.
    calls: Vec<Memo>,
    outputs: Vec<Id>,
}

#[derive(Debug)]
struct Memo {
    /// The answer for the empty key, which is the most common one.
    for_empty_key: u32,
    direct: Vec<u32>,
    hashed: HashMap<SmallVec<[Id; 4]>, u32>,
    /// Whether a template's op has been found to admit any operands, so that its keys are short.
    admits_any_operands: bool,
}

impl Default for Memo {
    fn default() -> Self {
        let (direct, hashed) = Default::default();
        Self { for_empty_key: UNKNOWN, direct, hashed, admits_any_operands: false }
    }
}

impl Memo {
    #[inline]
    fn direct_index(key: &[Id]) -> Option<usize> {
        let bits = DIRECT_BITS / key.len();
        let fits = key.iter().fold(0, |all, id| all | id.0) >> bits == 0;
        fits.then(|| key.iter().fold(0, |index, id| index << bits | id.0 as usize))
    }

    #[inline]
    fn get(&self, key: &[Id]) -> u32 {
        if key.is_empty() {
            return self.for_empty_key;
        }
        let answer = match Self::direct_index(key) {
            Some(index) => self.direct.get(index),
            None => self.get_hashed(key),
        };
        answer.copied().unwrap_or(UNKNOWN)
    }

    #[inline(never)]
    fn get_hashed(&self, key: &[Id]) -> Option<&u32> {
        self.hashed.get(key)
    }

    fn set(&mut self, key: &[Id], answer: u32) {
        if key.is_empty() {
            self.for_empty_key = answer;
            return;
        }
        match Self::direct_index(key) {
            Some(index) => {
                self.direct.resize(self.direct.len().max(index + 1), UNKNOWN);
                self.direct[index] = answer;
            }
            None => drop(self.hashed.insert(key.into(), answer)),
        }
    }
}

impl Memos {
    /// No answers yet.
    pub fn new(tables: &Tables) -> Self {
        let memos = |count| std::iter::repeat_with(Memo::default).take(count).collect();
        Self {
            heads: memos(tables.templates.len()),
            calls: memos(tables.sites.len()),
            outputs: Vec::new(),
        }
    }
}

impl Search<'_> {
    /// Whether the short key of a template is enough for [`head`](Self::head).
    #[inline]
    pub fn admits_any_operands(&self, template: usize) -> bool {
        self.memos().heads[template].admits_any_operands
    }

    /// As much of a template's key as [`head`](Self::head) needs.
    #[inline]
    pub(super) fn key_of<'k, T>(&self, template: usize, key: &'k [T]) -> &'k [T] {
        if key.is_empty() || !self.admits_any_operands(template) {
            return key;
        }
        &key[..self.inputs.tables.templates[template].short_key]
    }

    /// The head that a template gives for a key. Without one the match must be dropped: the op is
    /// ill-formed, or the search has stopped.
    #[inline]
    pub fn head(&mut self, template: usize, key: &[Id]) -> Option<HeadId> {
        match self.memos().heads[template].get(key) {
            FAILED | UNKNOWN => self.make_head(template, key),
            head => Some(HeadId(head)),
        }
    }

    #[cold]
    #[inline(never)]
    fn make_head(&mut self, number: usize, key: &[Id]) -> Option<HeadId> {
        let inputs = self.inputs;
        self.rule = inputs.tables.rules[self.planned].rule.index();
        let has_warned =
            self.applier().is_some_and(|it| it.has_refused(inputs.first_rule + self.rule));
        if has_warned && self.memos().heads[number].get(key) == FAILED {
            return None;
        }
        let (Store::Exclusive(heads, memos, _), false) = (&mut self.store, self.has_stopped) else {
            self.stop();
            return None;
        };
        let (template, memo) = (&inputs.tables.templates[number], &mut memos.heads[number]);
        let id = |source: &Source| match *source {
            Source::Constant(constant) => inputs.rows.constants[constant],
            // A short key lacks only types that play no part.
            Source::Key(index) => key.get(index).copied().unwrap_or_default(),
        };
        let operands: Vec<_> = template.operands.iter().map(|it| TypeId(id(it).0)).collect();
        let head = match instantiate(template, id, &operands, heads) {
            Ok(head) => head,
            Err(error) => {
                self.fail(error);
                return None;
            }
        };
        memo.admits_any_operands = heads.admits_any_operands(head);
        let key = if memo.admits_any_operands { &key[..template.short_key] } else { key };
        let verdict = heads.check_created(head, &operands);
        memo.set(key, if verdict.is_ok() { head.0 } else { FAILED });
        verdict.map_err(|fault| self.refuse(head, &fault)).ok().map(|()| head)
    }

    /// Notes that the rule which is being applied would create an ill-formed op.
    #[cold]
    pub(super) fn refuse(&mut self, head: HeadId, fault: &str) {
        let (number, rule) = (self.inputs.first_rule + self.rule, &self.inputs.rules[self.rule]);
        if let Store::Exclusive(heads, _, applier) = &mut self.store {
            applier.refuse(number, || rule.refusal(HeadView::name(*heads, head), fault));
        }
    }

    /// Stops the search with an error unless two types, of values to unite, are equal.
    #[inline]
    pub fn require_same_type(&mut self, left: Id, right: Id) {
        if left != right {
            self.fail_on_types(left, right);
        }
    }

    #[cold]
    #[inline(never)]
    fn fail_on_types(&mut self, left: Id, right: Id) {
        if self.has_stopped || self.applier().is_none() {
            return self.stop();
        }
        let [left, right] = [left, right].map(|id| self.heads().ty(TypeId(id.0)));
        let error = different_types(left, right);
        self.rule = self.inputs.tables.rules[self.planned].rule.index();
        self.fail(error);
    }

    /// Calls a native for a planned rule, and returns whether it succeeded and filled `results`.
    #[inline(never)]
    pub fn call(
        &mut self,
        planned: usize,
        site: usize,
        arguments: &[Id],
        results: &mut [Id],
        callee: Callee<'_>,
    ) -> bool {
        let memos = self.memos();
        let is_memoised = callee.0 == Dependence::Arguments;
        match if is_memoised { memos.calls[site].get(arguments) } else { UNKNOWN } {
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

    fn call_anew(
        &mut self,
        planned: usize,
        number: usize,
        key: &[Id],
        results: &mut [Id],
        (dependence, native): Callee<'_>,
    ) -> bool {
        if self.has_stopped || self.applier().is_none() {
            self.stop();
            return false;
        }
        let site = &self.inputs.tables.sites[number];
        let is_scalar = |sort: &Sort| matches!(sort, Sort::Type | Sort::Attribute);
        let is_memoised =
            dependence == Dependence::Arguments && site.arguments.iter().all(is_scalar);
        self.rule = self.inputs.tables.rules[planned].rule.index();
        let (mut host, mut items) = (GraphHost::for_plan(self, dependence), Items::new());
        let outcome = host.with_items((&site.arguments, key), |host, arguments| {
            native(&mut Context::new(host), arguments, &mut items)
        });
        if !is_memoised {
            host.watch_reads(matches!(outcome, Ok(true)));
        }
        drop(host);
        match outcome {
            Ok(false) if !is_memoised => return false,
            Ok(true) if !is_memoised && items.is_empty() && results.is_empty() => return true,
            _ => {}
        }
        let Store::Exclusive(heads, memos, _) = &mut self.store else { return false };
        let failed = |error| match site.span.offset() {
            Some(_) => failure_of(&site.name, error),
            None => error,
        };
        let outcome = outcome.map_err(failed).and_then(|succeeded| {
            succeeded.then(|| intern_results(site, items, heads, results)).transpose()
        });
        let succeeded = matches!(outcome, Ok(Some(())));
        if is_memoised {
            memos.calls[number]
                .set(key, if succeeded { memos.outputs.len() as u32 } else { FAILED });
            memos.outputs.extend(results.iter().filter(|_| succeeded));
        }
        if let Err(error) = outcome {
            self.fail(error);
        }
        succeeded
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
            self.rule = rule.rule.index();
            let mut host = GraphHost::for_plan(self, Dependence::Program);
            host.is_rewriting = true;
            let inputs = (rule.inputs.as_deref().unwrap_or_default(), inputs);
            let outcome =
                host.with_items(inputs, |host, items| rewriters.rewrite(host, rule.rule, items));
            host.watch_reads(matches!(outcome, Ok(true)));
            drop(host);
            outcome.err().into_iter().for_each(|error| self.fail(error));
        }
        self.rewriters = Some(rewriters);
    }
}

pub(super) fn different_types(left: &Type, right: &Type) -> Error {
    Error::new(format!("cannot unite a value of type '{left}' with one of type '{right}'"))
}

fn intern_results(
    site: &Site,
    items: Items,
    heads: &mut Heads,
    results: &mut [Id],
) -> Result<(), Error> {
    let wrong =
        || Error::new(format!("native '{}' did not return what its call expects", site.name));
    if items.len() != results.len() {
        return Err(wrong());
    }
    for ((result, sort), item) in results.iter_mut().zip(&*site.results).zip(items) {
        *result = Id(match (sort, item) {
            (Sort::Type, Item::Type(ty)) => heads.intern_type(ty).0,
            (Sort::Attribute, Item::Attribute(attribute)) => heads.intern_attribute(attribute).0,
            _ => return Err(wrong()),
        });
    }
    Ok(())
}

fn instantiate(
    template: &Template,
    id: impl Fn(&Source) -> Id,
    operands: &[TypeId],
    heads: &mut Heads,
) -> Result<HeadId, Error> {
    let attributes: Vec<_> = (template.attributes.iter())
        .map(|(name, it)| (Name::from(&**name), heads.attribute(AttributeId(id(it).0)).clone()))
        .collect();
    let given = template.result.map(|it| heads.ty(TypeId(id(&it).0)).clone());
    let types: Vec<Type> = operands.iter().map(|&ty| heads.ty(ty).clone()).collect();
    let results = given.as_ref().map(std::slice::from_ref).ok_or(&types[..]);
    create_head(heads, (&Name::from(&*template.name), operands.len()), &attributes, results)
}

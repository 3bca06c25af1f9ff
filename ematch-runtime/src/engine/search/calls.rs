//! Memoised op creation and native calls, and calls of rewriters.

use smallvec::SmallVec;

use super::host::GraphHost;
use super::{Id, Search, Store, create_head};
use crate::egraph::{AttributeId, Entry, HeadId, TypeId};
use crate::engine::Heads;
use crate::hash::HashMap;
use crate::ir::{Error, Name, Type};
use crate::pattern::plan::{Site, Sort, Source, Tables, Template, TemplateResult};
use crate::rules::{Context, Dependence, Item, Items, failure_of};

/// The Rust behind a site, and what its answer may depend on.
pub type Callee<'a> =
    (Dependence, &'a dyn Fn(&mut Context<'_>, &[Item], &mut Items) -> Result<bool, Error>);

const UNKNOWN: u32 = u32::MAX;
/// The answer of a native that did not succeed.
const FAILED: u32 = u32::MAX - 1;
/// A key of one id below this is looked up in an array.
const DIRECT_IDS: u32 = 1024;

/// The remembered answers of one plan, for one table of heads.
#[derive(Debug)]
pub struct Memos {
    /// A head for each key of each template.
    heads: Vec<Memo>,
    /// For each key of each site, where its results start in `outputs`.
    calls: Vec<Memo>,
    outputs: Vec<Id>,
}

#[derive(Debug, Default)]
struct Memo {
    direct: Vec<u32>,
    hashed: HashMap<SmallVec<[Id; 4]>, u32>,
}

impl Memo {
    #[inline]
    fn direct_index(key: &[Id]) -> Option<usize> {
        match *key {
            [] => Some(0),
            [Id(id)] if id < DIRECT_IDS => Some(id as usize),
            _ => None,
        }
    }

    #[inline]
    fn get(&self, key: &[Id]) -> u32 {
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
    /// The head that a template gives for a key. If there is none, the search stops.
    #[inline]
    pub fn head(&mut self, template: usize, key: &[Id]) -> HeadId {
        match self.memos().heads[template].get(key) {
            UNKNOWN => self.make_head(template, key),
            head => HeadId(head),
        }
    }

    #[cold]
    #[inline(never)]
    fn make_head(&mut self, number: usize, key: &[Id]) -> HeadId {
        let inputs = self.inputs;
        match &mut self.store {
            Store::Exclusive(heads, memos, _) if !self.has_stopped => {
                match instantiate(
                    &inputs.tables.templates[number],
                    &inputs.rows.constants,
                    key,
                    heads,
                ) {
                    Ok(head) => {
                        memos.heads[number].set(key, head.0);
                        return head;
                    }
                    Err(error) => self.fail_planned(error),
                }
            }
            _ => self.stop(),
        }
        HeadId::PAIR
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
        self.fail_planned(different_types(left, right));
    }

    fn fail_planned(&mut self, error: Error) {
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
        let (mut arguments, mut items) = (Items::new(), Items::new());
        let mut host = GraphHost::for_plan(self, dependence);
        host.push_items(&site.arguments, key, &mut arguments);
        let outcome = native(&mut Context::new(&mut host), &arguments, &mut items);
        if !is_memoised {
            host.watch_reads(matches!(outcome, Ok(true)));
        }
        drop(host);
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
        if self.accept(planned, nodes) {
            let rule = &self.inputs.tables.rules[planned];
            self.rule = rule.rule.index();
            let (mut host, mut items) =
                (GraphHost::for_plan(self, Dependence::Program), Items::new());
            host.push_items(rule.inputs.as_deref().unwrap_or_default(), inputs, &mut items);
            host.is_rewriting = true;
            let outcome = rewriters.rewrite(&mut host, rule.rule, &items);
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
    constants: &[Id],
    key: &[Id],
    heads: &mut Heads,
) -> Result<HeadId, Error> {
    let id = |source: &Source| match *source {
        Source::Constant(constant) => constants[constant].0,
        Source::Key(index) => key[index].0,
    };
    let attributes: Vec<_> = (template.attributes.iter())
        .map(|(name, source)| {
            (Name::from(&**name), heads.attribute(AttributeId(id(source))).clone())
        })
        .collect();
    let (sources, is_given) = match &template.result {
        TemplateResult::Given(source) => (std::slice::from_ref(source), true),
        TemplateResult::Inferred(operands) => (&operands[..], false),
    };
    let types: Vec<Type> = sources.iter().map(|it| heads.ty(TypeId(id(it))).clone()).collect();
    let results = if is_given { Ok(&types[..]) } else { Err(&types[..]) };
    create_head(heads, (&Name::from(&*template.name), template.operands), &attributes, results)
}

//! Finding the heads that a right-hand side creates, and checking the types that it unites.
//!
//! One match of a rule nearly always has the types and attributes of the last. So each preparation
//! keeps a record of its last key and heads, and only another key asks the memo of each template.

use smallvec::SmallVec;

use super::memos::{FAILED, UNKNOWN};
use super::{Id, Search, Store, create_head};
use crate::egraph::{AttributeId, HeadId, TypeId};
use crate::engine::Heads;
use crate::ir::{Error, Name, Type};
use crate::pattern::plan::{Preparation, Record, Source, Template};
use crate::rules::{HeadView, Types};

/// The state of a record: it is empty, or holds for the same short key, or for the same whole key.
const EMPTY: u32 = 0;
const FOR_SHORT_KEY: u32 = 1;
const FOR_WHOLE_KEY: u32 = 2;

impl Search<'_> {
    /// Whether a record holds for a short key.
    #[inline(always)]
    pub fn is_prepared(&self, record: Record, key: impl IntoIterator<Item = Id>) -> bool {
        self.holds(record, FOR_SHORT_KEY, key)
    }

    /// Whether a record has a state, and a key that starts with these ids.
    #[inline(always)]
    fn holds(&self, record: Record, state: u32, key: impl IntoIterator<Item = Id>) -> bool {
        let last_key = &self.records[record.key()];
        self.records[record.start] == state
            && key.into_iter().zip(last_key).all(|(id, &last)| id.0 == last)
    }

    /// The head at a [position in a record](Record::head).
    #[inline(always)]
    pub fn head(&self, position: usize) -> HeadId {
        HeadId(self.records[position])
    }

    /// Makes the record of a preparation hold for a whole key. If it returns `false` the match must be
    /// dropped: an op is ill-formed, or the search has stopped.
    #[cold]
    #[inline(never)]
    pub fn prepare(&mut self, planned: usize, number: usize, key: &[Id]) -> bool {
        let (tables, rows) = (self.inputs.tables, self.inputs.rows);
        let Preparation { record, ref heads, ref same_types, short_key } =
            tables.preparations[number];
        if self.holds(record, FOR_WHOLE_KEY, key.iter().copied()) {
            return true;
        }
        self.records[record.key()].iter_mut().zip(key).for_each(|(last, id)| *last = id.0);
        self.records[record.start] = EMPTY;
        self.rule = tables.rules[planned].rule.index();

        let (mut known, mut admit_any) = (SmallVec::<[Id; 16]>::from_slice(key), true);
        for (number, (template, positions)) in heads.iter().enumerate() {
            let key: SmallVec<[Id; 8]> = positions.iter().map(|&it| known[it]).collect();
            let Some(head) = self.head_for(*template, &key) else { return false };
            self.records[record.head(number)] = head.0;
            known.push(Id(self.heads().type_of(head).0));
            admit_any &= self.memos().heads[*template].admits_any_operands;
        }
        for types in same_types.iter() {
            let [left, right] = types.map(|it| TypeId(rows.resolve(it, &known).0));
            if left != right {
                self.fail_on_types(left, right);
                return false;
            }
        }
        let is_short = admit_any || short_key == key.len();
        self.records[record.start] = if is_short { FOR_SHORT_KEY } else { FOR_WHOLE_KEY };
        true
    }

    /// The head that a template gives for a whole key.
    fn head_for(&mut self, number: usize, key: &[Id]) -> Option<HeadId> {
        let (inputs, memo) = (&self.inputs, &self.memos().heads[number]);
        let (template, rows) = (&inputs.tables.templates[number], inputs.rows);
        let short_key = &key[..template.short_key];
        let has_warned =
            || self.applier().is_some_and(|it| it.has_refused(inputs.first_rule + self.rule));
        match memo.get(if memo.admits_any_operands { short_key } else { key }) {
            FAILED if has_warned() => return None,
            FAILED | UNKNOWN => {}
            head => return Some(HeadId(head)),
        }
        let (Store::Exclusive(heads, memos, _), false) = (&mut self.store, self.has_stopped) else {
            self.stop();
            return None;
        };
        let id = |source: &Source| rows.resolve(*source, key);
        let operands: SmallVec<[_; 4]> =
            template.operands.iter().map(|it| TypeId(id(it).0)).collect();
        let head = match instantiate(template, id, &operands, heads) {
            Ok(head) => head,
            Err(error) => {
                self.fail(error);
                return None;
            }
        };
        let (memo, fault) = (&mut memos.heads[number], heads.fault_of(head, &operands));
        memo.admits_any_operands = memo.admits_any_operands || heads.admits_any_operands(head);
        let key = if memo.admits_any_operands { short_key } else { key };
        memo.set(key, if fault.is_none() { head.0 } else { FAILED });
        let Some(fault) = fault else { return Some(head) };
        self.refuse(head, &fault);
        None
    }

    /// Notes that the rule which is being applied would create an ill-formed op.
    #[cold]
    pub(super) fn refuse(&mut self, head: HeadId, fault: &str) {
        let (number, rule) = (self.inputs.first_rule + self.rule, &self.inputs.rules[self.rule]);
        if let Store::Exclusive(heads, _, applier) = &mut self.store {
            applier.refuse(number, || rule.refusal(HeadView::name(*heads, head), fault));
        }
    }

    fn fail_on_types(&mut self, left: TypeId, right: TypeId) {
        if self.has_stopped || self.applier().is_none() {
            return self.stop();
        }
        self.fail(different_types(self.heads().ty(left), self.heads().ty(right)));
    }
}

pub(super) fn different_types(left: &Type, right: &Type) -> Error {
    Error::new(format!("cannot unite a value of type '{left}' with one of type '{right}'"))
}

fn instantiate(
    template: &Template,
    id: impl Fn(&Source) -> Id,
    operands: &[TypeId],
    heads: &mut Heads,
) -> Result<HeadId, Error> {
    let attributes: SmallVec<[_; 2]> = (template.attributes.iter())
        .map(|(name, it)| (Name::from(&**name), heads.attribute(AttributeId(id(it).0)).clone()))
        .collect();
    let given = template.result.map(|it| heads.ty(TypeId(id(&it).0)).clone());
    let inferred_from = if given.is_some() { &[] } else { operands };
    let types: Types = inferred_from.iter().map(|&ty| heads.ty(ty).clone()).collect();
    let results = given.as_ref().map(std::slice::from_ref).ok_or(&types[..]);
    create_head(heads, (&Name::from(&*template.name), operands.len()), &attributes, results)
}

//! What a plan remembers of the heads that it has created and the natives that it has called.

use smallvec::SmallVec;

use super::Id;
use crate::hash::HashMap;
use crate::pattern::plan::Tables;

pub(super) const UNKNOWN: u32 = u32::MAX;
/// The answer of a native that did not succeed, or the head of an op that is ill-formed.
pub(super) const FAILED: u32 = u32::MAX - 1;
/// A key whose ids together fit in this many bits is looked up in an array.
const DIRECT_BITS: usize = 10;

/// The remembered answers of one plan, for one table of heads.
#[derive(Debug)]
pub struct Memos {
    /// A head for each key of each template.
    pub(super) heads: Vec<Memo>,
    /// The record of each preparation. An exclusive search takes them, and puts them back when it
    /// finishes.
    pub(super) records: Vec<u32>,
    /// For each key of each site, where its results start in `outputs`.
    pub(super) calls: Vec<Memo>,
    pub(super) outputs: Vec<Id>,
}

#[derive(Debug, Default)]
pub(super) struct Memo {
    direct: Vec<u32>,
    /// A guard on tensors often reads five types, and meets a new key at every other match.
    hashed: HashMap<SmallVec<[Id; 6]>, u32>,
    /// Whether a template's op has been found to admit any operands, so that its keys are short.
    pub(super) admits_any_operands: bool,
}

impl Memo {
    #[inline]
    fn direct_index(key: &[Id]) -> Option<usize> {
        let bits = DIRECT_BITS / key.len().max(1);
        let fits = key.iter().fold(0, |all, id| all | id.0) >> bits == 0;
        fits.then(|| key.iter().fold(0, |index, id| index << bits | id.0 as usize))
    }

    #[inline]
    pub(super) fn get(&self, key: &[Id]) -> u32 {
        let answer = match Self::direct_index(key) {
            Some(index) => self.direct.get(index),
            None => self.hashed.get(key),
        };
        answer.copied().unwrap_or(UNKNOWN)
    }

    pub(super) fn set(&mut self, key: &[Id], answer: u32) {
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
            records: vec![0; tables.preparations.last().map_or(0, |last| last.record.key().end)],
            calls: memos(tables.sites.len()),
            outputs: Vec::new(),
        }
    }
}

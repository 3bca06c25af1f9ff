//! What a plan remembers of the heads that it has created and the natives that it has called.

use std::mem::replace;

use super::Id;
use crate::egraph::Array;
use crate::pattern::plan::Tables;

pub(super) const UNKNOWN: u32 = u32::MAX;
/// The answer of a native that did not succeed, or the head of an op that is ill-formed.
pub(super) const FAILED: u32 = u32::MAX - 1;
const LEAST_ROWS: usize = 8;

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

/// An answer for each of some keys, which all have one length.
///
/// A guard on tensors often reads five types, and meets a new key at every other match. So a key lies
/// beside its answer in an open-addressed table, where a lookup misses the cache once.
#[derive(Debug, Default)]
pub(super) struct Memo {
    /// Each row is an answer and then a key. At least half are free, with the answer [`UNKNOWN`].
    words: Array<u32>,
    /// The number of rows, which is zero or a power of two, and of those that are taken.
    rows: usize,
    taken: usize,
    /// Whether a template's op has been found to admit any operands, so that its keys are short.
    pub(super) admits_any_operands: bool,
}

impl Memo {
    /// Where the row of a key starts, or the free one for it.
    #[inline(always)]
    fn row_of(&self, key: impl ExactSizeIterator<Item = u32> + Clone) -> usize {
        let mix = |hash: u64, id| (hash ^ u64::from(id)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (mut row, width) = ((key.clone().fold(0, mix) >> 32) as usize, key.len() + 1);
        loop {
            let start = (row & (self.rows - 1)) * width;
            let words = &self.words[start..][..width];
            if words[0] == UNKNOWN || key.clone().zip(&words[1..]).all(|(id, &word)| id == word) {
                return start;
            }
            row += 1;
        }
    }

    #[inline]
    pub(super) fn get(&self, key: &[Id]) -> u32 {
        if self.rows == 0 { UNKNOWN } else { self.words[self.row_of(key.iter().map(|id| id.0))] }
    }

    pub(super) fn set(&mut self, key: &[Id], answer: u32) {
        if 2 * self.taken >= self.rows {
            let width = key.len() + 1;
            (self.rows, self.taken) = (LEAST_ROWS.max(2 * self.rows), 0);
            let old = replace(&mut self.words, Array::filled(UNKNOWN, self.rows * width));
            for row in old.chunks_exact(width).filter(|row| row[0] != UNKNOWN) {
                self.insert(row[1..].iter().copied(), row[0]);
            }
        }
        self.insert(key.iter().map(|id| id.0), answer);
    }

    fn insert(&mut self, key: impl ExactSizeIterator<Item = u32> + Clone, answer: u32) {
        let start = self.row_of(key.clone());
        self.taken += usize::from(replace(&mut self.words[start], answer) == UNKNOWN);
        self.words[start + 1..].iter_mut().zip(key).for_each(|(word, id)| *word = id);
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

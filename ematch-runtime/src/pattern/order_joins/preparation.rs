//! One key for all the heads and types that a right-hand side needs.

use crate::hash::IndexSet;
use crate::pattern::plan::{Preparation, Record, Source, Template, Term};

/// What a right-hand side needs, in the terms of its match.
#[derive(Default)]
pub(super) struct Needs {
    /// A template and a key for each head.
    pub(super) heads: IndexSet<(usize, Vec<Term>)>,
    pub(super) same_types: Vec<[Term; 2]>,
}

impl Needs {
    /// The preparation, whose record has no place yet, and its key.
    pub(super) fn prepare(&self, templates: &IndexSet<Template>) -> (Preparation, Vec<Term>) {
        let is_matched = |term: &&Term| !matches!(term, Term::Constant(_) | Term::TypeOfHead(_));
        let short = self.heads.iter().flat_map(|(it, key)| &key[..templates[*it].short_key]);
        let short = short.chain(self.same_types.iter().flatten());
        let mut key: IndexSet<Term> = short.filter(is_matched).copied().collect();
        let short_key = key.len();
        key.extend(self.heads.iter().flat_map(|(_, key)| key).filter(is_matched));

        let position = |term: &Term| match term {
            Term::TypeOfHead(head) => key.len() + head,
            _ => key.get_index_of(term).expect("the key of a template holds no constant"),
        };
        let source = |term| match term {
            Term::Constant(constant) => Source::Constant(constant),
            _ => Source::Key(position(&term)),
        };
        let heads = self.heads.iter().map(|(it, key)| (*it, key.iter().map(position).collect()));
        let preparation = Preparation {
            heads: heads.collect(),
            same_types: self.same_types.iter().map(|types| types.map(source)).collect(),
            short_key,
            record: Record { start: 0, head_count: self.heads.len(), key_len: key.len() },
        };
        (preparation, key.into_iter().collect())
    }
}

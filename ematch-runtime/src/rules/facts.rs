//! The facts of one analysis, with the analysis's type erased.

use std::any::{Any, TypeId};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::fact_source::LoneValue;
use super::{
    Analysis, Analyzer, Class, ClassView, Classes, Description, Edit, FactSource, Id, Meaning,
    Node, SourceView,
};
use crate::egraph::{Array, HeadId};
use crate::hash::HashMap;
use crate::ir::Type;

/// The size of the cache of what heads mean. A batch of nodes has few different ones.
const RECENT_HEADS: usize = 8;

/// An analysis whose type is known only at run time. It is cheap to clone.
#[derive(Clone)]
pub struct AnyAnalysis {
    id: TypeId,
    empty_table: Arc<dyn Facts>,
    replaced_rules: &'static str,
    is_symmetric: bool,
    giver: Giver,
}

/// Who has given the value of an analysis. A later one in this list takes precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Giver {
    Set,
    Optimizer,
    EGraph,
}

impl AnyAnalysis {
    /// The analysis `A`, which has no state.
    pub fn of<A: Analysis>() -> Self {
        Self::named::<A, _>(Stateless::<A>(PhantomData))
    }

    /// An analysis with its state.
    pub fn from_value<A: Analyzer + Send + Sync>(analyzer: A) -> Self {
        Self::named::<A, A>(analyzer)
    }

    /// An analyzer whose facts are asked for by the type `Key`.
    fn named<Key: 'static, A: Analyzer + Send + Sync>(analyzer: A) -> Self {
        let (id, name) = (TypeId::of::<Key>(), std::any::type_name::<Key>());
        let (facts, disputed) = Default::default();
        let table = FactTable { analyzer: Arc::new(analyzer), id, name, facts, disputed };
        Self {
            id,
            empty_table: Arc::new(table),
            replaced_rules: A::REPLACED_RULES,
            is_symmetric: A::IS_SYMMETRIC,
            giver: Giver::Set,
        }
    }

    pub(crate) fn given_by(self, giver: Giver) -> Self {
        Self { giver, ..self }
    }

    /// Whether it takes the place of one of its type that runs already. A set makes its value anew
    /// each time that it is asked, so that never does.
    pub(crate) fn supersedes(&self, running: &Self) -> bool {
        self.giver >= running.giver.max(Giver::Optimizer)
            && !Arc::ptr_eq(&self.empty_table, &running.empty_table)
    }

    /// The type of the analysis.
    pub fn id(&self) -> TypeId {
        self.id
    }

    /// The names of the rules of an earlier release whose work it does.
    pub fn replaced_rules(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.replaced_rules.split_whitespace()
    }

    /// Whether it makes the same fact for both orders of a commutative op's operands.
    pub fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }

    /// A table without facts.
    pub fn table(&self) -> Box<dyn Facts> {
        self.empty_table.duplicate()
    }
}

impl fmt::Debug for AnyAnalysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.empty_table.name())
    }
}

/// Runs an [`Analysis`] of which there is no value.
struct Stateless<A>(PhantomData<fn() -> A>);

impl<A: Analysis> Analysis for Stateless<A> {
    type Fact = <A as Analysis>::Fact;

    const IS_SYMMETRIC: bool = <A as Analysis>::IS_SYMMETRIC;

    fn unknown(ty: &Type) -> <A as Analysis>::Fact {
        <A as Analysis>::unknown(ty)
    }

    fn make(node: &Node<'_, <A as Analysis>::Fact>) -> <A as Analysis>::Fact {
        <A as Analysis>::make(node)
    }

    fn merge(a: &<A as Analysis>::Fact, b: &<A as Analysis>::Fact) -> <A as Analysis>::Fact {
        <A as Analysis>::merge(a, b)
    }

    fn modify(fact: &<A as Analysis>::Fact, class: &mut Class<'_>) {
        <A as Analysis>::modify(fact, class);
    }
}

/// What came of some sources.
#[derive(Clone, Copy, Debug, Default)]
pub struct Learnt {
    /// A bit for each source that gave its class a fact, or another one.
    pub changed: u64,
    /// The bits of those whose class had a fact already.
    pub revised: u64,
    /// Whether some source made no fact, since an operand had none.
    pub has_lacked_operand: bool,
}

/// The facts of one analysis, by the number of a class.
pub trait Facts: Send + Sync {
    /// The type of the analysis.
    fn id(&self) -> TypeId;

    /// The name of that type, without its path.
    fn name(&self) -> &'static str;

    /// A copy of the table.
    fn duplicate(&self) -> Box<dyn Facts>;

    /// The fact about a class, unless none of its nodes has made one yet.
    fn get(&self, class: usize) -> Option<&dyn Any>;

    /// Learns from at most 64 nodes of an e-graph, one after another.
    fn learn_from(&mut self, view: &dyn SourceView, sources: &[FactSource]) -> Learnt;

    /// Learns that a class, which stands in no e-graph, holds a value that is not looked into.
    fn learn_unknown(&mut self, class: usize, ty: &Type) {
        let value = LoneValue { meaning: Meaning::Unknown(ty), operands: &[] };
        self.learn_from(&value, &[value.source(class)]);
    }

    /// Learns that such a class holds an op, if all its operands have facts.
    fn learn(&mut self, class: usize, op: Description<'_>, operands: &[usize]) {
        let value = LoneValue { meaning: Meaning::Op(op, operands.len()), operands };
        self.learn_from(&value, &[value.source(class)]);
    }

    /// Moves the fact about a class that lost a union to the winner, and says if that changed.
    fn absorb(&mut self, winner: usize, loser: usize) -> bool;

    /// Asks the analysis how to change some classes, until it wants to change one. Returns how many
    /// it was asked about.
    fn modify(&self, view: &dyn ClassView, classes: &[Id], edits: &mut Vec<Edit>) -> usize;
}

impl Clone for Box<dyn Facts> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

struct FactTable<A: Analyzer> {
    analyzer: Arc<A>,
    id: TypeId,
    name: &'static str,
    facts: Array<Option<A::Fact>>,
    /// For a class whose facts merge differently in the two orders, the result that was not kept.
    /// Two different constants do that, and both must reach the class for the clash to be seen.
    disputed: HashMap<usize, A::Fact>,
}

impl<A: Analyzer + Send + Sync> FactTable<A> {
    fn fact(&self, class: usize) -> Option<&A::Fact> {
        self.facts.get(class)?.as_ref()
    }

    /// The fact that a source makes, if all its operands have one.
    #[inline(always)]
    fn make(
        &self,
        view: &dyn SourceView,
        source: &FactSource,
        meaning: &Meaning<'_>,
    ) -> Option<A::Fact> {
        let FactSource { class, children: [left, right], .. } = *source;
        let (op, count) = match meaning {
            Meaning::Op(op, count) => (op, *count),
            Meaning::Unknown(ty) => return Some(A::unknown(&self.analyzer, class, ty)),
        };
        let (graph, fact) = (Classes { view, own: self }, |id: Id| self.fact(id.into()));
        let (ids, many): (_, Vec<_>);
        let (operand_ids, operands): (&[Id], &[&A::Fact]) = match count {
            2 => (&source.children, &[fact(left)?, fact(right)?]),
            1 => (&source.children[..1], &[fact(left)?]),
            0 => (&[], &[]),
            _ => {
                ids = view.operands(source, count);
                if let [a, b, c] = ids[..] {
                    (&ids, &[fact(a)?, fact(b)?, fact(c)?])
                } else {
                    many = ids.iter().map(|&id| fact(id)).collect::<Option<_>>()?;
                    (&ids, &many)
                }
            }
        };
        // This is the only call of `make`, so the compiler inlines it and keeps the `Node` out of memory.
        Some(A::make(&self.analyzer, &Node { op, class, operands, operand_ids, graph }))
    }

    #[cold]
    fn make_room_for(&mut self, class: usize) {
        self.facts.reserve(128);
        self.facts.resize_with(class + 1 + class / 8, || None);
    }

    /// Returns whether that has changed what is known about the class.
    #[inline(always)]
    fn merge(&mut self, class: usize, fact: A::Fact) -> bool {
        if self.facts.len() <= class {
            self.make_room_for(class);
        }
        let Some(old) = &mut self.facts[class] else {
            self.facts[class] = Some(fact);
            return true;
        };
        let merged = A::merge(&self.analyzer, old, &fact);
        if merged != *old {
            *old = merged;
            return true;
        }
        if fact == *old || self.disputed.contains_key(&class) {
            return false;
        }
        let reversed = A::merge(&self.analyzer, &fact, old);
        reversed != *old && self.disputed.insert(class, reversed).is_none()
    }
}

impl<A: Analyzer + Send + Sync> Facts for FactTable<A> {
    fn id(&self) -> TypeId {
        self.id
    }

    fn name(&self) -> &'static str {
        let path = self.name.split('<').next().unwrap_or(self.name);
        &self.name[path.rfind("::").map_or(0, |end| end + 2)..]
    }

    fn duplicate(&self) -> Box<dyn Facts> {
        // A fact need not be `Clone`, but merging it with itself gives a copy.
        let copy = |fact: &A::Fact| A::merge(&self.analyzer, fact, fact);
        Box::new(Self {
            analyzer: Arc::clone(&self.analyzer),
            facts: self.facts.iter().map(|fact| fact.as_ref().map(copy)).collect(),
            disputed: self.disputed.iter().map(|(&class, fact)| (class, copy(fact))).collect(),
            ..*self
        })
    }

    fn get(&self, class: usize) -> Option<&dyn Any> {
        self.fact(class).map(|fact| fact as &dyn Any)
    }

    fn learn_from(&mut self, view: &dyn SourceView, sources: &[FactSource]) -> Learnt {
        let mut learnt = Learnt::default();
        let mut recent: [Option<(HeadId, Meaning<'_>)>; RECENT_HEADS] = Default::default();
        for (position, source) in sources.iter().enumerate() {
            let (_, meaning) = match &mut recent[source.head.index() % RECENT_HEADS] {
                Some(known) if known.0 == source.head => known,
                other => other.insert((source.head, view.meaning(source.head))),
            };
            let Some(fact) = self.make(view, source, meaning) else {
                learnt.has_lacked_operand = true;
                continue;
            };
            let had_fact = self.fact(source.class.into()).is_some();
            if self.merge(source.class.into(), fact) {
                learnt.changed |= 1 << position;
                learnt.revised |= u64::from(had_fact) << position;
            }
        }
        learnt
    }

    fn absorb(&mut self, winner: usize, loser: usize) -> bool {
        let fact = self.facts.get_mut(loser).and_then(Option::take);
        fact.is_some_and(|fact| self.merge(winner, fact))
    }

    fn modify(&self, view: &dyn ClassView, classes: &[Id], edits: &mut Vec<Edit>) -> usize {
        let graph = Classes { view, own: self };
        let is_edited = |&id: &Id| {
            for fact in self.fact(id.into()).into_iter().chain(self.disputed.get(&id.into())) {
                A::modify(&self.analyzer, fact, &mut Class { id, graph, edits });
            }
            !edits.is_empty()
        };
        classes.iter().position(is_edited).map_or(classes.len(), |last| last + 1)
    }
}

//! Terms as immutable trees whose branches may be shared.

use std::convert::Infallible;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::{OpSignature, Operator, Sexp, Vocabulary, read};
use crate::egraph::ClassId;
use crate::hash::{FixedState, HashMap, HashSet};
use crate::ir::{Attribute, Dictionary, Error, Type};
use crate::rules::{FromItem, Value};

/// An e-class of one e-graph. It stays valid as the e-graph grows, and in clones of it.
///
/// Two different ids may name one class: ask `EGraph::are_equal`. Ids convert to and from `usize`,
/// and are small enough to index a table with.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(crate) ClassId);

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{self}")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.index().fmt(f)
    }
}

impl From<Id> for usize {
    fn from(id: Id) -> Self {
        id.0.index()
    }
}

/// Only a number that an id of the same e-graph gave names a class.
impl From<usize> for Id {
    fn from(number: usize) -> Self {
        Self(ClassId(number.try_into().unwrap_or(u32::MAX)))
    }
}

/// A class as the `Context` of a rule on that e-graph knows it.
impl From<Id> for Value {
    #[inline]
    fn from(id: Id) -> Self {
        Self::from_bits(id.0.0.into())
    }
}

impl Id {
    /// The class that a value of a rule on an e-graph is, unless the rule has just created it.
    #[inline]
    pub(crate) fn of_value(value: Value) -> Option<Self> {
        u32::try_from(value.bits()).ok().map(|bits| Self(ClassId(bits)))
    }
}

/// A term of a language. It prints as an s-expression.
///
/// Build one with the function that the language has for each op, or [`parse`](Self::parse) it. An
/// [`Id`] converts to a term, so that a new term can stand on classes that exist, and so does a
/// [`Value`] in a rule. Cloning is cheap.
#[derive(Clone)]
pub struct Term(Repr);

#[derive(Clone)]
enum Repr {
    Class(Id),
    Value(Value),
    Flat(FlatTerm),
    /// An op with no operands, which takes no allocation.
    Leaf(Operator),
    Tree(Arc<TermNode>),
}

/// A declared op with no payload, on a few classes or on a few values. That is what most calls of
/// `add` and `lookup` are given, and what the terms of rules end in, so it takes no allocation.
#[derive(Clone)]
struct FlatTerm {
    op: &'static OpSignature,
    /// An id is held as its class's value. Those beyond `count` are that of [`ClassId::NONE`].
    leaves: [Value; FEW_OPERANDS],
    count: u8,
    /// Whether the leaves were given as ids.
    has_ids: bool,
    /// The leaves as terms, once [`Term::operands`] has asked for them.
    operands: OnceLock<Box<[Term; FEW_OPERANDS]>>,
}

const FEW_OPERANDS: usize = 3;

impl FlatTerm {
    #[inline(always)]
    fn new(op: &'static OpSignature, operands: &[Term]) -> Option<Self> {
        let has_ids = !matches!(operands.first(), Some(Term(Repr::Value(_))));
        let mut leaves = [Id(ClassId::NONE).into(); FEW_OPERANDS];
        for (leaf, operand) in leaves.get_mut(..operands.len())?.iter_mut().zip(operands) {
            *leaf = match operand.0 {
                Repr::Class(id) if has_ids => id.into(),
                Repr::Value(value) if !has_ids => value,
                _ => return None,
            };
        }
        Some(Self { op, leaves, count: operands.len() as u8, has_ids, operands: OnceLock::new() })
    }

    #[inline(always)]
    fn term_of(&self, leaf: Value) -> Term {
        Id::of_value(leaf).filter(|_| self.has_ids).map_or(Term(Repr::Value(leaf)), Term::from)
    }
}

struct TermNode {
    operator: Operator,
    operands: Operands,
    /// The most `TermNode`s on a path down from this one. It stops at 255.
    height: u8,
}

/// Most ops have few operands, and then take one allocation.
type Operands = SmallVec<[Term; FEW_OPERANDS]>;

/// What stands at the top of a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Label<'t> {
    Op(&'t Operator),
    Class(Id),
    Value(Value),
}

/// A higher term is folded and dropped with a stack on the heap, since recursion could overflow.
const MAX_RECURSION: u8 = 16;

/// Builds a term of a declared op. Generated constructors call it.
#[doc(hidden)]
// If it is called, the copy of its result stalls the processor for longer than a lookup takes.
#[inline(always)]
pub fn declared_term<const PAYLOADS: usize>(
    op: &'static OpSignature,
    payload: [Attribute; PAYLOADS],
    operands: impl AsRef<[Term]> + IntoIterator<Item = Term>,
) -> Term {
    if let Some(flat) = FlatTerm::new(op, operands.as_ref()).filter(|_| PAYLOADS == 0) {
        return Term(Repr::Flat(flat));
    }
    let (count, mut operands) = (operands.as_ref().len(), operands.into_iter());
    if count > FEW_OPERANDS {
        return Term::new(Operator::declared(op, payload), operands);
    }
    // This moves each operand once, where `collect` would move it three times.
    let mut next = || operands.next().unwrap_or_else(|| Id(ClassId::NONE).into());
    let few = Operands::from_buf_and_len([next(), next(), next()], count);
    Term::on(Operator::declared(op, payload), few)
}

impl Term {
    #[inline]
    pub(crate) fn new(operator: Operator, operands: impl IntoIterator<Item = Self>) -> Self {
        let (operands, mut list) = (operands.into_iter(), Operands::new());
        list.reserve(operands.size_hint().0);
        operands.for_each(|operand| list.push(operand));
        Self::on(operator, list)
    }

    #[inline(always)]
    fn on(operator: Operator, operands: Operands) -> Self {
        let height = |term: &Self| if let Repr::Tree(node) = &term.0 { node.height } else { 0 };
        let Some(below) = operands.iter().map(height).max() else {
            return Self(Repr::Leaf(operator));
        };
        Self(Repr::Tree(Arc::new(TermNode { operator, operands, height: below.saturating_add(1) })))
    }

    pub(crate) fn parse_in(vocabulary: &Vocabulary, text: &str) -> Result<Self, Error> {
        let nodes = read(vocabulary, text, false)?;
        Ok(Sexp::instantiate(&nodes, |_| None, |_| None).expect("a term has no variable"))
    }

    /// An op of an MLIR dialect, for an analysis or the right side of a rule to add.
    ///
    /// Unless [`with_type`](Self::with_type) gives its type, that follows from the op's description.
    pub fn op(name: &str, operands: impl IntoIterator<Item: Into<Self>>) -> Self {
        let (attributes, types) = Default::default();
        let operator = Operator::Named { name: name.into(), attributes, types };
        Self::new(operator, operands.into_iter().map(Into::into))
    }

    /// An `arith.constant`, of the type of its value.
    pub fn constant(value: Attribute) -> Self {
        let types = value.ty().cloned().into_iter().collect();
        let attributes = Dictionary::from_iter([("value", value)]);
        Self::new(Operator::Named { name: "arith.constant".into(), attributes, types }, [])
    }

    /// The same term, with this type for its outermost op. An e-class keeps the type that it has.
    ///
    /// Unless told otherwise, all terms of the language `calc` have the type `!calc.term`.
    #[must_use]
    pub fn with_type(&self, ty: Type) -> Self {
        self.with_operator(|operator| operator.with_type(ty))
    }

    /// The same term, with this property or attribute on its outermost op.
    #[must_use]
    pub fn with_attribute(&self, name: &str, value: Attribute) -> Self {
        self.with_operator(|operator| operator.with_attribute(name, value))
    }

    fn with_operator(&self, change: impl FnOnce(Operator) -> Operator) -> Self {
        match self.operator() {
            Some(operator) => Self::new(change(operator.clone()), self.operands().iter().cloned()),
            None => self.clone(),
        }
    }

    /// The name of the outermost op, such as `calc.add`. It is empty for an e-class.
    pub fn name(&self) -> &str {
        self.operator().map_or("", Operator::name)
    }

    /// The word by which s-expressions know the outermost op, such as `+`.
    pub fn symbol(&self) -> &str {
        self.operator().map_or("", Operator::symbol)
    }

    /// The terms below the outermost op.
    pub fn operands(&self) -> &[Self] {
        match &self.0 {
            Repr::Tree(node) => &node.operands,
            Repr::Flat(flat @ FlatTerm { count: count @ 1.., operands, .. }) => {
                let terms = || Box::new(flat.leaves.map(|leaf| flat.term_of(leaf)));
                &operands.get_or_init(terms)[..usize::from(*count)]
            }
            _ => &[],
        }
    }

    /// The outermost op's payload with this name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.operator()?.attribute(name)
    }

    /// That payload, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, name: &str) -> Option<T> {
        T::from_attribute(self.attribute(name)?)
    }

    /// The type of the outermost op, unless the term is an e-class.
    pub fn ty(&self) -> Option<&Type> {
        self.operator()?.ty()
    }

    #[inline(always)]
    pub(crate) fn label(&self) -> Label<'_> {
        match &self.0 {
            Repr::Class(id) => Label::Class(*id),
            Repr::Value(value) => Label::Value(*value),
            Repr::Flat(flat) => Label::Op(flat.op.plain()),
            Repr::Leaf(operator) => Label::Op(operator),
            Repr::Tree(node) => Label::Op(&node.operator),
        }
    }

    #[cold]
    pub(crate) fn not_a_class(&self) -> Error {
        Error::new(format!("{self} is no class of this e-graph"))
    }

    fn operator(&self) -> Option<&Operator> {
        if let Label::Op(operator) = self.label() { Some(operator) } else { None }
    }

    /// The outermost op, if it is *plain*: declared, with no payload and the default type.
    #[inline(always)]
    pub(crate) fn plain_op(&self) -> Option<&'static OpSignature> {
        match &self.0 {
            Repr::Flat(flat) => Some(flat.op),
            Repr::Tree(node) => match &node.operator {
                Operator::Declared { op, payload, ty: None } if payload.is_empty() => Some(op),
                _ => None,
            },
            _ => None,
        }
    }

    /// The op, its children and their number, if the term is one plain op on at most two classes.
    #[inline]
    pub(crate) fn as_flat(&self) -> Option<(&'static OpSignature, [ClassId; 2], usize)> {
        let Repr::Flat(FlatTerm { op, leaves, count: count @ ..=2, has_ids: true, .. }) = self.0
        else {
            return None;
        };
        Some((op, [Id::of_value(leaves[0])?.0, Id::of_value(leaves[1])?.0], count.into()))
    }

    /// The address of a branch that has other owners, and so may be met again in one term.
    #[inline]
    fn shared_address(&self) -> Option<*const TermNode> {
        match &self.0 {
            Repr::Tree(node) if Arc::strong_count(node) > 1 => Some(Arc::as_ptr(node)),
            _ => None,
        }
    }

    /// Computes a value for the term from those of its operands, on a stack of bounded depth. A
    /// branch that is shared is visited once, at least if one of its operands is an op.
    pub fn fold<T: Clone>(&self, mut visit: impl FnMut(&Self, &[T]) -> T) -> T {
        let Ok(value) = self.try_fold::<T, Infallible>(|term, operands| Ok(visit(term, operands)));
        value
    }

    /// Like [`fold`](Self::fold), and visits nothing after the first failure.
    pub(crate) fn try_fold<T: Clone, E>(
        &self,
        mut visit: impl FnMut(&Self, &[T]) -> Result<T, E>,
    ) -> Result<T, E> {
        self.fold_recursively(&mut visit, &mut HashMap::default())
    }

    fn fold_recursively<T: Clone, E>(
        &self,
        visit: &mut impl FnMut(&Self, &[T]) -> Result<T, E>,
        shared: &mut HashMap<*const TermNode, T>,
    ) -> Result<T, E> {
        let mut values = SmallVec::<[T; 4]>::new();
        match &self.0 {
            Repr::Tree(node) if node.height > MAX_RECURSION => {
                return self.fold_on_heap(visit, shared);
            }
            Repr::Tree(node) => {
                for operand in &node.operands {
                    values.push(match operand.0 {
                        _ if operand.shared_address().is_some() => {
                            operand.fold_on_heap(visit, shared)?
                        }
                        Repr::Tree(_) | Repr::Flat(_) => operand.fold_recursively(visit, shared)?,
                        _ => visit(operand, &[])?,
                    });
                }
            }
            Repr::Flat(flat) => {
                for &leaf in &flat.leaves[..usize::from(flat.count)] {
                    values.push(visit(&flat.term_of(leaf), &[])?);
                }
            }
            _ => {}
        }
        visit(self, &values)
    }

    #[inline(never)]
    fn fold_on_heap<T: Clone, E>(
        &self,
        visit: &mut impl FnMut(&Self, &[T]) -> Result<T, E>,
        shared: &mut HashMap<*const TermNode, T>,
    ) -> Result<T, E> {
        let (mut pending, mut values) = (vec![(self, false)], Vec::new());
        while let Some((term, has_operands)) = pending.pop() {
            let address = term.shared_address();
            if has_operands {
                let first = values.len() - term.operands().len();
                let value = visit(term, &values[first..])?;
                shared.extend(address.map(|address| (address, value.clone())));
                values.truncate(first);
                values.push(value);
            } else if let Some(value) = address.and_then(|address| shared.get(&address)) {
                values.push(value.clone());
            } else {
                pending.push((term, true));
                pending.extend(term.operands().iter().rev().map(|operand| (operand, false)));
            }
        }
        Ok(values.pop().expect("the term itself is visited last"))
    }
}

impl From<Id> for Term {
    #[inline]
    fn from(class: Id) -> Self {
        Self(Repr::Class(class))
    }
}

impl From<&Id> for Term {
    #[inline]
    fn from(class: &Id) -> Self {
        Self(Repr::Class(*class))
    }
}

impl From<Value> for Term {
    #[inline]
    fn from(value: Value) -> Self {
        Self(Repr::Value(value))
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        let (mut pending, mut seen) = (vec![(self, other)], HashSet::default());
        while let Some((left, right)) = pending.pop() {
            if left.label() != right.label() || left.operands().len() != right.operands().len() {
                return false;
            }
            let is_shared = [left, right].iter().any(|term| term.shared_address().is_some());
            if !is_shared || seen.insert([left, right].map(|term| term.operands().as_ptr())) {
                pending.extend(left.operands().iter().zip(right.operands()));
            }
        }
        true
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let hash = |term: &Self, operands: &[u64]| {
            FixedState::default().hash_one((term.label(), operands))
        };
        state.write_u64(self.fold(hash));
    }
}

impl Drop for TermNode {
    #[inline]
    fn drop(&mut self) {
        if self.height > MAX_RECURSION {
            self.drop_branches_in_a_loop();
        }
    }
}

impl TermNode {
    fn drop_branches_in_a_loop(&mut self) {
        let mut branches = SmallVec::new();
        self.give_up_branches(&mut branches);
        while let Some(branch) = branches.pop() {
            Arc::into_inner(branch).iter_mut().for_each(|it| it.give_up_branches(&mut branches));
        }
    }

    fn give_up_branches(&mut self, branches: &mut SmallVec<[Arc<Self>; 8]>) {
        while let Some(Term(operand)) = self.operands.pop() {
            if let Repr::Tree(branch) = operand {
                branches.push(branch);
            }
        }
    }
}

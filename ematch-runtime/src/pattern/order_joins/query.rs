//! One way to match a rule as a conjunctive query, and the effects of the rule.

use crate::ir::{Attribute, Name, Span};
use crate::pattern::RewriterId;
use crate::pattern::plan::{Slot, Sort};

/// A class that a match binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binding {
    /// That of an atom that lies under no other: the root, or one of the users of a class.
    Top(usize),
    /// An atom, and the number of its operand.
    Operand(usize, usize),
    /// An atom, and the number of its result.
    Result(usize, usize),
    /// The hidden class of an atom with several results.
    Op(usize),
}

impl Default for Binding {
    fn default() -> Self {
        Self::Top(0)
    }
}

/// A type or an attribute that a match binds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Constant(Sort, Attribute),
    /// A slot of an atom's head.
    Slot(usize, Slot),
    TypeOf(Binding),
    /// A call, and the number of its result.
    Output(usize, usize),
    /// The type of the op that the effect with this number creates.
    Inferred(usize),
}

/// An op of the pattern.
#[derive(Clone, Debug, Default)]
pub(super) struct Atom {
    /// The class that it is in.
    pub(super) place: Binding,
    /// The class among whose users the path has found it.
    pub(super) user_of: Option<Binding>,
    pub(super) name: Option<Name>,
    pub(super) operands: Option<usize>,
    pub(super) results: Option<usize>,
    /// Which of its results is the one in that class.
    pub(super) result: Option<usize>,
    /// How many operands the path reads.
    pub(super) operands_read: usize,
    /// How many results the path reads.
    pub(super) results_read: usize,
    /// Whether the path read all its results before it counted them, taking them to be one.
    pub(super) must_have_one_result: bool,
    /// The slots that must be filled.
    pub(super) filled: Vec<Slot>,
    /// The slots that must not be.
    pub(super) empty: Vec<Slot>,
    pub(super) is_used: bool,
    /// The operands that its description gives the type of its only result.
    pub(super) typed_like_result: Vec<usize>,
}

/// A call of a native, which may fail the match.
#[derive(Clone, Debug)]
pub(super) struct QueryCall {
    pub(super) name: Name,
    pub(super) is_constraint: bool,
    pub(super) negated: bool,
    pub(super) arguments: Vec<Input>,
    pub(super) results: Vec<Sort>,
    pub(super) span: Span,
}

/// What a native or a rewriter is given.
#[derive(Clone, Debug)]
pub(super) enum Input {
    /// A class, or its representative.
    Class(Sort, Binding),
    /// An atom, or one of its results.
    Atom(Sort, usize),
    Scalar(Sort, Scalar),
}

/// One way to match a rule, and what the rule then does.
#[derive(Clone, Debug)]
pub(super) struct JoinQuery {
    pub(super) rule: RewriterId,
    pub(super) benefit: u16,
    /// The root comes first, and each other after the one that it was reached from.
    pub(super) atoms: Vec<Atom>,
    pub(super) same_class: Vec<[Binding; 2]>,
    pub(super) same: Vec<[Scalar; 2]>,
    pub(super) calls: Vec<QueryCall>,
    pub(super) right_side: RightSide,
}

#[derive(Clone, Debug)]
pub(super) enum RightSide {
    /// All that the rewriter does.
    Effects(Vec<Effect>),
    /// The rewriter only calls this native, as that of a right side in Rust does.
    Native(QueryCall),
    /// The rewriter must be run, on these inputs.
    Rewriter(Vec<Input>),
}

impl JoinQuery {
    /// The atoms that the match needs. A loop whose element nothing looks at always runs.
    pub(super) fn used_atoms(&self) -> impl Iterator<Item = (usize, &Atom)> {
        self.atoms.iter().enumerate().filter(|(index, atom)| *index == 0 || atom.is_used)
    }

    /// A type, and then those that descriptions say are equal to it, each nearer to the root.
    pub(super) fn equal_types(&self, ty: &Scalar) -> impl Iterator<Item = Scalar> {
        std::iter::successors(Some(ty.clone()), |ty| {
            let place = match *ty {
                Scalar::TypeOf(place) => place,
                Scalar::Slot(atom, Slot::ResultType(0)) if self.atoms[atom].results == Some(1) => {
                    self.atoms[atom].place
                }
                _ => return None,
            };
            let Binding::Operand(atom, index) = place else { return None };
            let is_tied = self.atoms[atom].typed_like_result.contains(&index);
            is_tied.then_some(Scalar::Slot(atom, Slot::ResultType(0)))
        })
    }

    /// Whether the search binds a class. It does not look up the other results of a matched op.
    pub(super) fn binds(&self, place: Binding) -> bool {
        match place {
            Binding::Top(_) | Binding::Operand(..) => true,
            Binding::Result(atom, index) => self.atoms[atom].own_result() == Some(index),
            Binding::Op(atom) => self.atoms[atom].results != Some(1),
        }
    }
}

impl Atom {
    /// The number of the result that is in its place. An op at the top with several results has none.
    pub(super) fn own_result(&self) -> Option<usize> {
        if self.results == Some(1) { Some(0) } else { self.result }
    }
}

/// A value that a rewriter uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum UsedValue {
    Matched(Binding),
    /// The result of the op that the effect with this number creates.
    New(usize),
}

/// What a rewriter does.
#[derive(Clone, Debug)]
pub(super) enum Effect {
    Create(OpToCreate),
    /// Two values, and their types.
    Union([UsedValue; 2], [Scalar; 2]),
}

#[derive(Clone, Debug)]
pub(super) struct OpToCreate {
    pub(super) name: Name,
    pub(super) operands: Vec<UsedValue>,
    pub(super) attributes: Vec<(Name, Scalar)>,
    pub(super) operand_types: Vec<Scalar>,
    /// The result's type, unless it is inferred.
    pub(super) result: Option<Scalar>,
}

impl Effect {
    /// How many actions it takes, pair nodes included.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Create(creation) => creation.operands.len().max(2) - 1,
            Self::Union(..) => 1,
        }
    }

    /// The type of what this effect creates, given its number.
    pub(super) fn result_type(&self, number: usize) -> Option<Scalar> {
        let Self::Create(creation) = self else { return None };
        Some(creation.result.clone().unwrap_or(Scalar::Inferred(number)))
    }
}

//! The normal form: a constant plus a sum of monomials with constant coefficients.
//!
//! A monomial is a product or a bitwise `and` of atoms. That covers bitwise functions too, since
//! `a | b` is `a + b - (a & b)`, `a ^ b` is `a + b - 2 * (a & b)` and `~a` is `-1 - a`.

use std::cmp::Ordering;
use std::ops::Deref;

use smallvec::SmallVec;

use super::formulas::{Truth, VARIABLES};
use crate::{Id, Int};

/// As many as a function of [`MAX_VARIABLES`] atoms can need.
const MAX_TERMS: usize = 15;
const MAX_DEGREE: usize = MAX_VARIABLES;
/// The most atoms in one truth table.
pub(super) const MAX_VARIABLES: usize = 4;

/// Up to four classes that are not looked into, in increasing order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Atoms {
    ids: [Id; MAX_VARIABLES],
    len: u8,
}

impl Default for Atoms {
    fn default() -> Self {
        Self { ids: [Id::from(0); MAX_VARIABLES], len: 0 }
    }
}

impl Deref for Atoms {
    type Target = [Id];

    fn deref(&self) -> &[Id] {
        &self.ids[..self.len.into()]
    }
}

impl FromIterator<Id> for Atoms {
    fn from_iter<I: IntoIterator<Item = Id>>(ids: I) -> Self {
        let mut atoms = Self::default();
        ids.into_iter().for_each(|id| atoms.insert(id));
        atoms
    }
}

impl Atoms {
    fn insert(&mut self, id: Id) {
        let mut place = usize::from(self.len);
        while place > 0 && self.ids[place - 1] > id {
            self.ids[place] = self.ids[place - 1];
            place -= 1;
        }
        (self.ids[place], self.len) = (id, self.len + 1);
    }
}

/// A value for each combination of the bits of some atoms: atom `n` gives bit `n` of the index.
/// A form is the sum, over all bit positions, of the position's weight times its entry. A bitwise
/// function is thus a table of zeros and ones. Entries wrap at the width, or at 64 bits.
pub(super) type Table = [u64; 1 << MAX_VARIABLES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Monomial {
    pub(super) atoms: Atoms,
    /// Whether several atoms are joined by `and`, and not multiplied.
    pub(super) is_conjunction: bool,
}

impl Monomial {
    fn is_product(&self) -> bool {
        !self.is_conjunction && self.atoms.len() > 1
    }
}

/// An atom takes no allocation. With room for more, forms would be slow to move.
type Terms = SmallVec<[(Monomial, Int); 1]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) constant: Int,
    /// In increasing order, and without a coefficient of zero.
    pub(super) terms: Terms,
}

impl Form {
    #[inline]
    pub(super) fn constant(constant: Int) -> Self {
        Self { constant, terms: Terms::new() }
    }

    #[inline]
    pub(super) fn atom(atom: Id, width: u32) -> Self {
        let mut atoms = Atoms { len: 1, ..Atoms::default() };
        atoms.ids[0] = atom;
        let monomial = Monomial { atoms, is_conjunction: false };
        Self { constant: Int::new(width, 0), terms: [(monomial, Int::new(width, 1))].into() }
    }

    pub(super) fn as_constant(&self) -> Option<&Int> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub(super) fn as_atom(&self) -> Option<Id> {
        match &self.terms[..] {
            [(monomial, factor)]
                if monomial.atoms.len() == 1 && factor.is_one() && self.constant.is_zero() =>
            {
                Some(monomial.atoms[0])
            }
            _ => None,
        }
    }

    /// Whether a sum of this and a form of like size is still a form.
    pub(super) fn has_room(&self) -> bool {
        self.terms.len() <= MAX_TERMS / 2 || atoms_of(self.terms.iter()).is_some()
    }

    /// A total order in which shorter forms, and then those of older atoms, come first.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        if self.terms.len() != other.terms.len() {
            return self.terms.len().cmp(&other.terms.len());
        }
        let pairs = self.terms.iter().zip(&other.terms);
        let mut orders = pairs.map(|(a, b)| a.0.cmp(&b.0).then_with(|| a.1.cmp_unsigned(&b.1)));
        orders.find(|it| it.is_ne()).unwrap_or_else(|| self.constant.cmp_unsigned(&other.constant))
    }

    /// The same without its constant.
    pub(super) fn variable_part(&self) -> Self {
        let mut part = Self::constant(self.constant.with_value(0));
        part.terms.reserve_exact(self.terms.len());
        self.terms.iter().for_each(|it| part.terms.push(it.clone()));
        part
    }

    /// `self + other * factor`, unless that has too many terms.
    pub(super) fn add_scaled(&self, other: &Self, factor: &Int) -> Option<Self> {
        let mut terms = Terms::with_capacity(self.terms.len() + other.terms.len());
        let mut own = &self.terms[..];
        for (monomial, coefficient) in &other.terms {
            let mut sum = coefficient * factor;
            while let [first, rest @ ..] = own {
                match first.0.cmp(monomial) {
                    Ordering::Less => terms.push(first.clone()),
                    Ordering::Equal => sum = sum + &first.1,
                    Ordering::Greater => break,
                }
                own = rest;
            }
            if !sum.is_zero() {
                terms.push((*monomial, sum));
            }
        }
        own.iter().for_each(|it| terms.push(it.clone()));
        (terms.len() <= MAX_TERMS)
            .then(|| Self { constant: &other.constant * factor + &self.constant, terms })
    }

    pub(super) fn scaled(&self, factor: &Int) -> Option<Self> {
        Self::constant(factor.with_value(0)).add_scaled(self, factor)
    }

    /// The product, unless it is too large or would multiply a conjunction by an atom.
    pub(super) fn multiply(&self, other: &Self) -> Option<Self> {
        match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => return other.scaled(factor),
            (_, Some(factor)) => return self.scaled(factor),
            _ => {}
        }
        let degree = |form: &Self| {
            form.terms
                .iter()
                .try_fold(0, |most, (it, _)| (!it.is_conjunction).then(|| it.atoms.len().max(most)))
        };
        if degree(self)? + degree(other)? > MAX_DEGREE
            || self.terms.len() * other.terms.len() > MAX_DEGREE
        {
            return None;
        }
        let zero = self.constant.with_value(0);
        self.terms.iter().try_fold(other.scaled(&self.constant)?, |sum, (left, coefficient)| {
            let times_left = |(right, factor): &(Monomial, Int)| {
                let atoms: Atoms = left.atoms.iter().chain(&*right.atoms).copied().collect();
                (Monomial { atoms, is_conjunction: false }, factor.clone())
            };
            let mut terms: Terms = other.terms.iter().map(times_left).collect();
            if !other.constant.is_zero() {
                terms.push((*left, other.constant.clone()));
            }
            terms.sort_by_key(|it| it.0);
            sum.add_scaled(&Self { constant: zero.clone(), terms }, coefficient)
        })
    }

    /// Applies a function to the bits of two bitwise functions of few enough atoms.
    pub(super) fn combine_bits(
        &self,
        other: &Self,
        function: fn(Truth, Truth) -> Truth,
    ) -> Option<Self> {
        // The entry of a table where no atom is set is the constant's negation.
        if ![self, other].iter().all(|it| it.constant.is_zero() || it.constant.is_all_ones()) {
            return None;
        }
        let atoms = atoms_of(self.terms.iter().chain(&other.terms))?;
        let truth = function(self.truth(&atoms)?, other.truth(&atoms)?);
        Some(Self::from_truth(truth, &atoms, self.constant.width()))
    }

    /// The truth table over some atoms, if this is a bitwise function of them.
    fn truth(&self, atoms: &[Id]) -> Option<Truth> {
        if let Some(atom) = self.as_atom() {
            return Some(VARIABLES[atoms.iter().position(|&it| it == atom)?]);
        }
        // One atom alone changes an entry by its coefficient.
        let is_unit = |it: &Int| it.is_one() || it.is_all_ones();
        if self.terms.iter().any(|it| it.0.atoms.len() == 1 && !is_unit(&it.1)) {
            return None;
        }
        let push = |truth: Truth, &entry: &u64| (entry <= 1).then_some(truth << 1 | entry as Truth);
        self.table(atoms)?.iter().rev().try_fold(0, push)
    }

    /// The table of the constant and of the terms that have only these atoms and are no products.
    /// There is none if a coefficient is too large for it.
    pub(super) fn table(&self, atoms: &[Id]) -> Option<Table> {
        let width = self.constant.width();
        // Beyond 64 bits, small entries stand for themselves, and their sums do not wrap.
        let entry = |it: &Int| it.to_i64().filter(|&it| width <= 64 || i32::try_from(it).is_ok());
        let mut table = [entry(&self.constant)?.cast_unsigned().wrapping_neg(); 1 << MAX_VARIABLES];
        for (monomial, coefficient) in &self.terms {
            let Some(subset) = subset(monomial, atoms) else { continue };
            let coefficient = entry(coefficient)?.cast_unsigned();
            for (index, entry) in table.iter_mut().enumerate() {
                *entry = entry.wrapping_add(if index & subset == subset { coefficient } else { 0 });
            }
        }
        table.iter_mut().for_each(|it| *it &= entry_mask(width));
        Some(table)
    }

    fn from_truth(truth: Truth, atoms: &[Id], width: u32) -> Self {
        let int = |entry: u64| Int::new(width, entry.cast_signed().into());
        let mut table = Table::default();
        table.iter_mut().enumerate().for_each(|(at, entry)| *entry = (truth >> at & 1).into());
        let coefficients = conjunction_coefficients(table);
        let mut form = Self::constant(-int(coefficients[0]));
        let subsets = (1..1 << atoms.len()).filter(|&it| coefficients[it] & entry_mask(width) != 0);
        form.terms.reserve_exact(subsets.clone().count());
        for subset in subsets {
            let members = atoms.iter().enumerate().filter(|it| subset >> it.0 & 1 == 1);
            let atoms: Atoms = members.map(|it| *it.1).collect();
            let monomial = Monomial { is_conjunction: atoms.len() > 1, atoms };
            form.terms.push((monomial, int(coefficients[subset])));
        }
        form.terms.sort_unstable_by_key(|it| it.0);
        form
    }
}

/// The atoms of some terms, if they are few enough for a table and none is in a product.
pub(super) fn atoms_of<'a>(terms: impl Iterator<Item = &'a (Monomial, Int)>) -> Option<Atoms> {
    let mut atoms = Atoms::default();
    for (monomial, _) in terms {
        if monomial.is_product() {
            return None;
        }
        for &atom in monomial.atoms.iter() {
            match atoms.binary_search(&atom) {
                Err(_) if atoms.len() == MAX_VARIABLES => return None,
                Err(_) => atoms.insert(atom),
                Ok(_) => {}
            }
        }
    }
    Some(atoms)
}

/// The index in a table over `atoms` at which exactly the atoms of a monomial are set.
pub(super) fn subset(monomial: &Monomial, atoms: &[Id]) -> Option<usize> {
    let bits = monomial.atoms.iter().map(|atom| Some(1 << atoms.iter().position(|it| it == atom)?));
    bits.sum::<Option<usize>>().filter(|_| !monomial.is_product())
}

/// The Möbius transform: for each subset of the atoms, the coefficient of its conjunction.
pub(super) fn conjunction_coefficients(mut table: Table) -> Table {
    for bit in (0..MAX_VARIABLES).map(|it| 1 << it) {
        for index in (0..table.len()).filter(|it| it & bit != 0) {
            table[index] = table[index].wrapping_sub(table[index ^ bit]);
        }
    }
    table
}

pub(super) fn entry_mask(width: u32) -> u64 {
    u64::MAX >> 64u32.saturating_sub(width)
}

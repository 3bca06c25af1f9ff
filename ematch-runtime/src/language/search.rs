//! Searching for a pattern that is given as an s-expression at run time.
//!
//! The pattern's nodes are tried outermost first, by backtracking on a stack. A variable is bound
//! where that order first meets it and compared elsewhere, so nothing needs undoing.

use std::ops::Index;

use super::read::{PayloadSlot, Sexp, read};
use super::symbols::Symbol;
use super::term::Id;
use super::{EGraph, ENode};
use crate::hash::IndexMap;
use crate::ir::{Attribute, Error};
use crate::rules::FromItem;

/// One way in which a pattern occurs in an [`EGraph`].
///
/// `found["a"]` is the class that `?a` stands for, and panics if the pattern has no such operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    class: Id,
    bindings: Vec<(String, Bound)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Bound {
    Class(Id),
    Payload(Attribute),
}

impl Match {
    /// The class of the whole pattern.
    pub fn class(&self) -> Id {
        self.class
    }

    /// The payload that a variable stands for, if it converts to `T`.
    pub fn payload<T: FromItem>(&self, variable: &str) -> Option<T> {
        match self.binding(variable)? {
            Bound::Payload(attribute) => T::from_attribute(attribute),
            Bound::Class(_) => None,
        }
    }

    fn binding(&self, variable: &str) -> Option<&Bound> {
        let name = variable.strip_prefix('?').unwrap_or(variable);
        self.bindings.iter().find(|(it, _)| it == name).map(|(_, binding)| binding)
    }
}

impl Index<&str> for Match {
    type Output = Id;

    fn index(&self, variable: &str) -> &Id {
        match self.binding(variable) {
            Some(Bound::Class(id)) => id,
            _ => panic!("the pattern has no operand named '{variable}'"),
        }
    }
}

impl EGraph {
    /// Finds every match of a pattern: an s-expression in which `?name` stands for any operand or
    /// payload, and for the same one wherever it recurs. Types are not looked at.
    ///
    /// # Errors
    /// If the text is not one pattern of the language.
    pub fn search(&self, pattern: &str) -> Result<Vec<Match>, Error> {
        let nodes = read(&self.symbols, pattern, true)?;
        let (classes, bound, mut found) = Default::default();
        let mut search = Backtracker { egraph: self, nodes: &nodes, classes, bound };
        self.classes().for_each(|class| search.run(class, &mut found));
        Ok(found)
    }
}

struct Backtracker<'a> {
    egraph: &'a EGraph,
    /// Each comes after its operands, so they are tried from the last.
    nodes: &'a [Sexp],
    /// The class that each node must match in.
    classes: Vec<Id>,
    /// For each variable, the node and the slot that bind it, and what they last bound.
    bound: IndexMap<&'a str, ((usize, usize), Bound)>,
}

impl<'a> Backtracker<'a> {
    fn run(&mut self, root: Id, found: &mut Vec<Match>) {
        self.classes.resize(self.nodes.len(), root);
        self.classes[self.nodes.len() - 1] = root;
        // For each node that is being matched, how many of its choices have been tried.
        let mut tried = vec![0];
        while let Some(place) =
            self.nodes.len().checked_sub(tried.len()).filter(|_| !tried.is_empty())
        {
            let count = tried.last_mut().expect("the stack is not empty");
            *count += 1;
            match self.choose(place, *count - 1) {
                None => drop(tried.pop()),
                Some(false) => {}
                Some(true) if place > 0 => tried.push(0),
                Some(true) => {
                    let bindings = self.bound.iter().map(|(&name, it)| (name.into(), it.1.clone()));
                    found.push(Match { class: root, bindings: bindings.collect() });
                }
            }
        }
    }

    /// Tries the candidate with this number for a pattern node. `None` means that none is left.
    fn choose(&mut self, place: usize, choice: usize) -> Option<bool> {
        let class = self.classes[place];
        match &self.nodes[place] {
            Sexp::Variable(name) => {
                (choice == 0).then(|| self.bind(name, (place, 0), Bound::Class(class)))
            }
            Sexp::Op(symbol, payload, operands) => {
                let node = self.egraph.node(*self.egraph.members_of(class.class).get(choice)?);
                for (&operand, &class) in operands.iter().zip(node.operands()) {
                    self.classes[operand] = class;
                }
                Some(
                    node.operands().len() == operands.len()
                        && self.is_op(&node, place, *symbol, payload),
                )
            }
        }
    }

    fn is_op(
        &mut self,
        node: &ENode<'_>,
        place: usize,
        symbol: Symbol,
        payload: &'a [PayloadSlot],
    ) -> bool {
        let Some(op) = node.head().as_op().filter(|op| op.name == symbol.op.name) else {
            return false;
        };
        payload.iter().zip(symbol.op.payload).enumerate().all(|(index, (slot, (name, _)))| {
            op.attribute(name).is_some_and(|attribute| match slot {
                Ok(wanted) => wanted == attribute,
                Err(name) => self.bind(name, (place, index), Bound::Payload(attribute.clone())),
            })
        })
    }

    fn bind(&mut self, name: &'a str, slot: (usize, usize), value: Bound) -> bool {
        match self.bound.get(name) {
            Some((binder, bound)) if *binder != slot => *bound == value,
            _ => {
                self.bound.insert(name, (slot, value));
                true
            }
        }
    }
}

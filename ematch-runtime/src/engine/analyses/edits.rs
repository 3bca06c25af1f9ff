//! Making the changes that an analysis asks for: checked terms, unions by key, and pruning.

use smallvec::SmallVec;

use super::Analyses;
use crate::egraph::{ClassId, Graph, HeadId, Key, NodeId, Place, TypeId, fold_operands};
use crate::engine::Heads;
use crate::engine::search::Addition;
use crate::ir::{Error, Type};
use crate::rules::{Edit, Id, Label, Operator, Term};

/// An operand in a checked term: a class that exists, or an earlier op of the term.
#[derive(Clone, Copy)]
enum Operand {
    Class(ClassId),
    Op(usize),
}

/// A term whose ops are valid, each after its operands.
struct CheckedTerm {
    ops: SmallVec<[(HeadId, SmallVec<[Operand; 2]>); 2]>,
    root: Operand,
}

/// Why a term is not added.
enum Refusal {
    /// The analysis is wrong about this term, and the run goes on without it.
    Invalid(String),
    /// A module could not hold the op, which ends the run.
    Fatal(Error),
}

impl Analyses {
    /// Makes one change to a canonical class for the analysis with this number.
    pub(super) fn apply(
        &mut self,
        (analysis, class): (usize, ClassId),
        edit: Edit,
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<(), Error> {
        let ty = self.members.type_of(class).expect("a class with a fact has a member");
        let term = match edit {
            Edit::Add(term) => term,
            Edit::Key(key) => match *self.keys.entry((analysis, ty, key)).or_insert(class) {
                first if graph.find(first) == class => return Ok(()),
                first => Id(first).into(),
            },
            Edit::Prune(nodes) => {
                self.is_pruned.resize(self.is_pruned.len().max(class.index() + 1), false);
                self.is_pruned[class.index()] = true;
                nodes.into_iter().for_each(|node| graph.hide(node));
                return Ok(());
            }
        };
        match self.check(&term, ty, graph, heads) {
            Ok(term) => self.insert(&term, (analysis, class), graph),
            Err(Refusal::Fatal(error)) => return Err(error),
            Err(Refusal::Invalid(reason)) => {
                let name = self.tables[analysis].name();
                self.warnings.insert(format!("dropped a term of the analysis {name}: {reason}"));
            }
        }
        Ok(())
    }

    fn check(
        &self,
        term: &Term,
        class_type: TypeId,
        graph: &Graph,
        heads: &mut Heads,
    ) -> Result<CheckedTerm, Refusal> {
        let (wanted, mut ops) = (heads.ty(class_type).clone(), SmallVec::new());
        let term = match term.label() {
            Label::Op(operator) if !operator.has_own_type() && operator.ty() != Some(&wanted) => {
                &term.with_type(wanted.clone())
            }
            _ => term,
        };
        let (root, ty) = term.try_fold(|term, operands: &[(Operand, TypeId)]| {
            let operator = match term.label() {
                Label::Op(operator) => operator,
                Label::Class(id) if id.0.index() < graph.class_bound() => {
                    let class = graph.find(id.0);
                    let found = self.members.type_of(class).map(|ty| (Operand::Class(class), ty));
                    return found.ok_or_else(|| no_class(term));
                }
                Label::Class(_) | Label::Value(_) => return Err(no_class(term)),
            };
            let types: SmallVec<[_; 4]> = operands.iter().map(|operand| operand.1).collect();
            let head = self.checked_head(operator, (&types, &wanted), heads)?;
            ops.push((head, operands.iter().map(|operand| operand.0).collect()));
            Ok((Operand::Op(ops.len() - 1), heads.type_of(head)))
        })?;
        if ty != class_type {
            let message =
                format!("its type is '{}', and that of the class '{wanted}'", heads.ty(ty));
            return Err(Refusal::Invalid(message));
        }
        Ok(CheckedTerm { ops, root })
    }

    /// The head of an op of a term, if an analysis may add it.
    fn checked_head(
        &self,
        operator: &Operator,
        (operands, class_type): (&[TypeId], &Type),
        heads: &mut Heads,
    ) -> Result<HeadId, Refusal> {
        let found = heads.intern_operator(operator, (operands, Some(class_type)), &self.vocabulary);
        let (head, fault) = found.map_err(|error| match self.vocabulary.languages() {
            [] if operands.is_empty() => Refusal::Fatal(error),
            _ => Refusal::Invalid(error.message().into()),
        })?;
        if !operands.is_empty() && heads.is_anchored(head) {
            return Err(Refusal::Invalid(format!("'{}' may trap", operator.name())));
        }
        fault.map_or(Ok(head), |fault| Err(Refusal::Invalid(fault)))
    }

    fn insert(
        &mut self,
        term: &CheckedTerm,
        (analysis, class): (usize, ClassId),
        graph: &mut Graph,
    ) {
        let Some(places) = self.places_for(term, class, graph) else { return };
        let (origin, mut nodes) =
            (self.members.origin(graph, class), Vec::<(NodeId, ClassId, Key)>::new());
        let mut classes = SmallVec::<[ClassId; 4]>::new();
        let class_of = |operand, classes: &[ClassId]| match operand {
            Operand::Class(class) => class,
            Operand::Op(index) => classes[index],
        };
        for (index, (head, operands)) in term.ops.iter().enumerate() {
            let bound = graph.node_bound();
            let mut add = |key: Key, into| {
                let (node, class) = graph.add(key.0, key.1, into, origin);
                nodes.extend(self.record.as_ref().map(|_| (node, class, key)));
                (node, class)
            };
            let operands: SmallVec<[ClassId; 4]> =
                operands.iter().map(|&operand| class_of(operand, &classes)).collect();
            let mut pair = |children| add((HeadId::PAIR, children), ClassId::NONE).1;
            let children = fold_operands(&operands, ClassId::NONE, &mut pair);
            let is_root = index + 1 == term.ops.len();
            let (node, found) = add((*head, children), if is_root { class } else { ClassId::NONE });
            classes.push(found);
            if node.index() >= bound && !operands.is_empty() {
                graph.start_places(node);
            }
            let places = if operands.is_empty() { &entry_places(graph) } else { &places };
            places.iter().for_each(|&place| graph.add_place(node, place));
        }
        let equal_class = class_of(term.root, &classes);
        if term.ops.is_empty() {
            graph.union(class, equal_class);
        }
        if let Some(record) =
            self.record.as_mut().filter(|_| equal_class != class || !nodes.is_empty())
        {
            let (analysis, source_node) =
                (self.tables[analysis].name(), record.sources.get(&class).copied());
            record.additions.push(Addition { analysis, source_node, class, nodes, equal_class });
        }
    }

    /// In a graph with scopes, the places of the class from which all that a term uses can be seen.
    /// It is `None` if the term needs a place and there is no such one.
    fn places_for(&self, term: &CheckedTerm, class: ClassId, graph: &Graph) -> Option<PlaceList> {
        let (mut found, mut tried) = (PlaceList::new(), SmallVec::<[_; 2]>::new());
        let operands = term.ops.iter().flat_map(|(_, operands)| operands);
        let Some(places) = graph.places().filter(|_| operands.clone().next().is_some()) else {
            return Some(found);
        };
        for place in
            self.members.unordered(graph, class).filter_map(|node| graph.places_of(node)).flatten()
        {
            if tried.contains(&place.scope) {
                continue;
            }
            tried.push(place.scope);
            let ready = operands.clone().try_fold(place.ready, |latest, operand| {
                let &Operand::Class(used) = operand else { return Some(latest) };
                let members = self.members.unordered(graph, used);
                Some(latest.max(members.filter_map(|node| places.ready(node, place.scope)).min()?))
            });
            found.extend(ready.map(|ready| Place {
                ready,
                original: false,
                anchored: false,
                ..place
            }));
        }
        Some(found).filter(|found| !found.is_empty())
    }
}

type PlaceList = SmallVec<[Place; 1]>;

/// An op without operands goes where every scope sees it.
fn entry_places(graph: &Graph) -> PlaceList {
    let scopes = graph.places().map(|places| places.scopes());
    scopes.iter().flat_map(|all| all.outermost().map(|scope| all.entry(scope))).collect()
}

fn no_class(term: &Term) -> Refusal {
    Refusal::Invalid(term.not_a_class().message().into())
}

//! Reading one path of a matcher as a [`JoinQuery`].
//!
//! The path is run on symbols in place of ops and values. A step with no meaning on symbols leaves
//! its variable unknown, and a test of an unknown variable leaves the rule to the general matcher.

use super::query::{Atom, Binding, Effect, Input, JoinQuery, QueryCall, RightSide, Scalar};
use super::text;
use crate::hash::HashMap;
use crate::ir::{Attribute, Dialects, Span};
use crate::pattern::matcher::{Matcher, Rewriter};
use crate::pattern::pipeline::RightSides;
use crate::pattern::plan::{MAX_ACTIONS, MAX_NODES, MAX_NODES_WITH_SEVERAL_ROOTS, Slot, Sort};
use crate::pattern::{self, Call, Count, Instruction, Success, Test, Var, Vars};

const MAX_OPERANDS: usize = 8;
const MAX_CONDITIONS: usize = 256;

/// Something that holds at a success.
pub(super) enum PathFact<'a> {
    Did(&'a Instruction),
    Passed(Test, Span),
    /// A loop's variable, and its range.
    Element(Var, Var),
}

/// What a variable holds.
#[derive(Clone, Debug)]
pub(super) enum Symbolic {
    Op(usize),
    /// The member of a class that a loop has chosen: a result of this atom.
    Member(usize),
    /// An atom, and the number of its result.
    Result(usize, usize),
    Class(Binding),
    /// The first member of a class.
    Representative(Binding),
    /// All members of a class.
    Members(Binding),
    /// All ops that have a class as an operand.
    Users(Binding),
    Scalar(Sort, Scalar),
    /// The op that an effect creates.
    NewOp(usize),
    /// The result of that op.
    NewValue(usize),
    Range(Vec<Symbolic>),
}

/// A query while it is read, and the variables of the matcher or rewriter that is being run.
pub(super) struct QueryReader<'a> {
    pub(super) query: JoinQuery,
    pub(super) effects: Vec<Effect>,
    pub(super) symbols: HashMap<Var, Symbolic>,
    pub(super) vars: &'a Vars,
    /// The slots that were read. A plan has no null, so each must be tested to be filled.
    read_slots: Vec<(usize, Slot)>,
}

impl JoinQuery {
    pub(super) fn read(
        matcher: &Matcher,
        facts: &[PathFact<'_>],
        success: &Success,
        (rewriter, right_sides): (&Rewriter, RightSides),
        dialects: &Dialects,
    ) -> Option<Self> {
        let read = || QueryReader::of_path(matcher, facts, success, rewriter, dialects);
        if right_sides == RightSides::Inlined {
            let (reader, inputs) = read()?;
            if let Some(inlined) = reader.inline(rewriter, &inputs, dialects) {
                return Some(inlined);
            }
        }
        let (reader, inputs) = read()?;
        let inputs = inputs.into_iter().map(|it| reader.input(it)).collect::<Option<_>>()?;
        Some(Self { right_side: RightSide::Rewriter(inputs), ..reader.query })
    }
}

/// Sets what is still open. A path that says two different things is left to the general matcher.
fn settle<T: PartialEq>(known: &mut Option<T>, value: T) -> Option<()> {
    let agrees = known.as_ref().is_none_or(|known| *known == value);
    *known = Some(value);
    agrees.then_some(())
}

impl<'a> QueryReader<'a> {
    /// Reads a path that is a query, and gives the inputs of its rewriter.
    fn of_path(
        matcher: &'a Matcher,
        facts: &[PathFact<'_>],
        success: &Success,
        rewriter: &Rewriter,
        dialects: &Dialects,
    ) -> Option<(Self, Vec<Symbolic>)> {
        let query = JoinQuery {
            rule: success.rewriter,
            benefit: success.benefit,
            atoms: vec![Atom::default()],
            same_class: Vec::new(),
            same: Vec::new(),
            calls: Vec::new(),
            right_side: RightSide::Effects(Vec::new()),
        };
        let symbols = [(matcher.root, Symbolic::Op(0))].into_iter().collect();
        let (effects, read_slots) = Default::default();
        let mut reader = QueryReader { query, effects, symbols, vars: &matcher.vars, read_slots };
        for fact in facts {
            reader.learn(fact)?;
        }
        reader.describe_repeated_ops()?;
        for atom in reader.query.atoms.iter_mut().filter(|atom| atom.results == Some(1)) {
            let description = atom.name.as_ref().and_then(|name| dialects.op(name));
            atom.typed_like_result
                .extend(description.into_iter().flat_map(|it| it.operands_typed_like_result()));
        }
        let inputs =
            success.inputs.iter().map(|&var| reader.get(var)).collect::<Option<Vec<_>>>()?;
        (inputs.len() == rewriter.arguments.len() && reader.is_complete())
            .then_some((reader, inputs))
    }

    /// The query with what its rewriter does, if that is to add and unite, or to call one native.
    fn inline(
        mut self,
        rewriter: &'a Rewriter,
        inputs: &[Symbolic],
        dialects: &Dialects,
    ) -> Option<JoinQuery> {
        self.symbols = rewriter.arguments.iter().copied().zip(inputs.iter().cloned()).collect();
        self.vars = &rewriter.vars;
        if let Some(call) = self.only_call(rewriter) {
            let right_side = RightSide::Native(call);
            return self.is_complete().then_some(JoinQuery { right_side, ..self.query });
        }
        for step in &rewriter.body {
            self.rewrite(&step.node, step.span, dialects)?;
        }
        let fits = self.effects.iter().map(Effect::size).sum::<usize>() <= MAX_ACTIONS;
        (fits && self.is_complete())
            .then_some(JoinQuery { right_side: RightSide::Effects(self.effects), ..self.query })
    }

    /// A matcher that reaches one op through two of its results describes it only once.
    fn describe_repeated_ops(&mut self) -> Option<()> {
        let JoinQuery { atoms, same_class, .. } = &mut self.query;
        for places in same_class {
            let [Binding::Op(a), Binding::Op(b)] = *places else { continue };
            let (known, repeat) = if atoms[a].name.is_some() { (a, b) } else { (b, a) };
            let Atom { name, operands, results, .. } = atoms[known].clone();
            settle(&mut atoms[repeat].name, name?)?;
            settle(&mut atoms[repeat].operands, operands?)?;
            settle(&mut atoms[repeat].results, results?)?;
        }
        Some(())
    }

    fn is_complete(&self) -> bool {
        let query = &self.query;
        let is_fixed = |atom: &Atom| {
            let fits = |count| (atom.operands_read..=MAX_OPERANDS).contains(&count);
            atom.name.is_some()
                && atom.operands.is_some_and(fits)
                && atom.results >= Some(atom.results_read)
                && (atom.results == Some(1) || !atom.must_have_one_result)
                && (atom.own_result().is_some() || matches!(atom.place, Binding::Top(_)))
        };
        let nodes =
            |it: &Atom| it.operands.unwrap_or(0).max(2) - usize::from(it.results == Some(1));
        // A plan finds a user by the one operand that the path compares with the class.
        let is_joined = |atom: usize, used: Binding| {
            let mut pairs = query.same_class.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
            pairs.any(|(a, b)| b == used && matches!(a, Binding::Operand(it, _) if it == atom))
        };
        let has_users = query.atoms.iter().any(|atom| atom.user_of.is_some());
        let max_nodes = if has_users { MAX_NODES_WITH_SEVERAL_ROOTS } else { MAX_NODES };
        query.used_atoms().all(|(_, atom)| is_fixed(atom))
            && query.used_atoms().all(|(it, atom)| atom.user_of.is_none_or(|of| is_joined(it, of)))
            && self.read_slots.iter().all(|(atom, slot)| !self.may_be_null(*atom, slot))
            && query.same_class.iter().flatten().all(|&place| query.binds(place))
            && query.used_atoms().map(|(_, atom)| nodes(atom)).sum::<usize>() <= max_nodes
            && query.same.len() + query.same_class.len() + query.calls.len() <= MAX_CONDITIONS
    }

    fn may_be_null(&self, atom: usize, slot: &Slot) -> bool {
        !matches!(slot, Slot::ResultType(_)) && !self.query.atoms[atom].filled.contains(slot)
    }

    /// The symbol of a variable that something depends on.
    pub(super) fn get(&mut self, var: Var) -> Option<Symbolic> {
        let symbol = self.symbols.get(&var)?.clone();
        self.depend_on(&symbol);
        Some(symbol)
    }

    fn depend_on(&mut self, symbol: &Symbolic) {
        let place = match symbol {
            Symbolic::Result(atom, index)
            | Symbolic::Class(Binding::Result(atom, index))
            | Symbolic::Scalar(_, Scalar::Slot(atom, Slot::ResultType(index))) => {
                let atom = &mut self.query.atoms[*atom];
                (atom.is_used, atom.results_read) = (true, atom.results_read.max(index + 1));
                atom.place
            }
            Symbolic::Class(place)
            | Symbolic::Representative(place)
            | Symbolic::Members(place)
            | Symbolic::Scalar(_, Scalar::TypeOf(place)) => *place,
            Symbolic::Op(atom)
            | Symbolic::Member(atom)
            | Symbolic::Scalar(_, Scalar::Slot(atom, _)) => {
                if let Symbolic::Scalar(_, Scalar::Slot(_, slot)) = symbol {
                    self.read_slots.push((*atom, slot.clone()));
                }
                self.query.atoms[*atom].is_used = true;
                self.query.atoms[*atom].place
            }
            Symbolic::Range(symbols) => return symbols.iter().for_each(|it| self.depend_on(it)),
            _ => return,
        };
        let mut next = place;
        while let Binding::Operand(atom, index) = next {
            let atom = &mut self.query.atoms[atom];
            (atom.is_used, atom.operands_read) = (true, atom.operands_read.max(index + 1));
            next = atom.place;
        }
    }

    fn learn(&mut self, fact: &PathFact<'_>) -> Option<()> {
        match fact {
            PathFact::Did(Instruction::Let(var, query)) => self.define(*var, query),
            PathFact::Did(_) => {}
            PathFact::Passed(test, span) => self.pass(test, *span)?,
            PathFact::Element(element, range) => {
                let number = self.query.atoms.len();
                let (atom, symbol) = match self.get(*range)? {
                    Symbolic::Members(place @ Binding::Operand(..)) => {
                        (Atom { place, ..Atom::default() }, Symbolic::Member(number))
                    }
                    Symbolic::Users(used) => {
                        let (place, user_of) = (Binding::Top(number), Some(used));
                        let atom = Atom { place, user_of, is_used: true, ..Atom::default() };
                        (atom, Symbolic::Op(number))
                    }
                    _ => return None,
                };
                self.query.atoms.push(atom);
                self.symbols.insert(*element, symbol);
            }
        }
        Some(())
    }

    pub(super) fn define(&mut self, var: Var, query: &pattern::Query) {
        if let pattern::Query::Results(op, None) = query
            && let Some(&Symbolic::Op(atom)) = self.symbols.get(op)
        {
            let atom = &mut self.query.atoms[atom];
            atom.must_have_one_result |= atom.results.is_none();
        }
        match self.evaluate(query, self.vars[var].is_range()) {
            Some(symbol) => self.symbols.insert(var, symbol),
            None => self.symbols.remove(&var),
        };
    }

    fn evaluate(&self, query: &pattern::Query, is_range: bool) -> Option<Symbolic> {
        use pattern::Query as Q;
        let of = |var| self.symbols.get(var);
        let constant = |sort, attribute| Symbolic::Scalar(sort, Scalar::Constant(sort, attribute));
        let result = |op, index| match of(op)? {
            Symbolic::Op(atom) => Some(Symbolic::Result(*atom, index)),
            Symbolic::NewOp(effect) if index == 0 => Some(Symbolic::NewValue(*effect)),
            _ => None,
        };
        Some(match query {
            Q::ConstantAttribute(attribute) => constant(Sort::Attribute, attribute.clone()),
            Q::ConstantType(ty) => constant(Sort::Type, ty.clone().into()),
            Q::ConstantTypes(types) => Symbolic::Range(
                types.iter().map(|ty| constant(Sort::Type, ty.clone().into())).collect(),
            ),
            Q::Operand(op, index) => {
                let Symbolic::Op(atom) = of(op)? else { return None };
                Symbolic::Class(Binding::Operand(*atom, *index as usize))
            }
            Q::Result(op, index) => result(op, *index as usize)?,
            Q::Results(op, None) => match self.results(of(op)?)? {
                results if is_range => Symbolic::Range(results),
                results => <[_; 1]>::try_from(results).ok().map(|[only]| only)?,
            },
            Q::Attribute(op, name) => {
                let Symbolic::Op(atom) = of(op)? else { return None };
                Symbolic::Scalar(Sort::Attribute, Scalar::Slot(*atom, Slot::Attribute(text(name))))
            }
            Q::AttributeType(attribute) => match of(attribute)? {
                Symbolic::Scalar(_, Scalar::Slot(atom, Slot::Attribute(name))) => Symbolic::Scalar(
                    Sort::Type,
                    Scalar::Slot(*atom, Slot::AttributeType(name.clone())),
                ),
                _ => return None,
            },
            Q::DefiningOp(value) => match of(value)? {
                Symbolic::Member(atom) | Symbolic::Result(atom, _) => Symbolic::Op(*atom),
                _ => return None,
            },
            Q::ValueType(value) => {
                self.each(of(value)?, |it| Some(Symbolic::Scalar(Sort::Type, self.type_of(it)?)))?
            }
            Q::ClassValues(value) => match of(value)? {
                Symbolic::Class(place) => Symbolic::Members(*place),
                _ => return None,
            },
            Q::Users(value) => match of(value)? {
                Symbolic::Class(place) => Symbolic::Users(*place),
                _ => return None,
            },
            Q::ClassRepresentative(value) => match of(value)? {
                Symbolic::Class(place @ Binding::Operand(..)) => Symbolic::Representative(*place),
                _ => return None,
            },
            Q::ClassResult(value) | Q::ClassResults(value) => {
                self.each(of(value)?, |it| match it {
                    Symbolic::NewValue(_) => Some(it.clone()),
                    _ => self.class(it).map(Symbolic::Class),
                })?
            }
            _ => return None,
        })
    }

    /// All results of an op.
    pub(super) fn results(&self, op: &Symbolic) -> Option<Vec<Symbolic>> {
        match *op {
            Symbolic::Op(atom) => {
                let count = self.query.atoms[atom].results.unwrap_or(1);
                (count <= MAX_NODES)
                    .then(|| (0..count).map(|it| Symbolic::Result(atom, it)).collect())
            }
            Symbolic::NewOp(effect) => Some(vec![Symbolic::NewValue(effect)]),
            _ => None,
        }
    }

    /// Maps a symbol, or each element of a range.
    fn each(
        &self,
        symbol: &Symbolic,
        map: impl Fn(&Symbolic) -> Option<Symbolic>,
    ) -> Option<Symbolic> {
        match symbol {
            Symbolic::Range(symbols) => {
                symbols.iter().map(map).collect::<Option<_>>().map(Symbolic::Range)
            }
            _ => map(symbol),
        }
    }

    /// The class of a matched value.
    pub(super) fn class(&self, value: &Symbolic) -> Option<Binding> {
        match value {
            Symbolic::Member(atom) => Some(self.query.atoms[*atom].place),
            Symbolic::Result(atom, index) => Some(Binding::Result(*atom, *index)),
            Symbolic::Class(place) | Symbolic::Representative(place) => Some(*place),
            _ => None,
        }
    }

    pub(super) fn type_of(&self, value: &Symbolic) -> Option<Scalar> {
        match value {
            Symbolic::NewValue(effect) => self.effects[*effect].result_type(*effect),
            _ => Some(match self.class(value)? {
                Binding::Result(atom, index) => Scalar::Slot(atom, Slot::ResultType(index)),
                place => Scalar::TypeOf(place),
            }),
        }
    }

    pub(super) fn input(&self, symbol: Symbolic) -> Option<Input> {
        Some(match symbol {
            Symbolic::Scalar(_, Scalar::Inferred(_)) => return None,
            Symbolic::Scalar(sort, scalar) => Input::Scalar(sort, scalar),
            Symbolic::Op(atom) => Input::Atom(Sort::Operation, atom),
            Symbolic::Result(atom, index) => Input::Atom(Sort::Result(index), atom),
            Symbolic::Member(atom) => {
                Input::Atom(Sort::Result(self.query.atoms[atom].own_result()?), atom)
            }
            Symbolic::Class(place) => Input::Class(Sort::Value, place),
            Symbolic::Representative(place) => Input::Class(Sort::Representative, place),
            _ => return None,
        })
    }

    fn atom(&mut self, op: Var) -> Option<&mut Atom> {
        let Symbolic::Op(atom) = self.get(op)? else { return None };
        Some(&mut self.query.atoms[atom])
    }

    fn pass(&mut self, test: &Test, span: Span) -> Option<()> {
        match test {
            Test::NotNull(var) => match self.get(*var)? {
                Symbolic::Scalar(_, Scalar::Slot(atom, slot)) if self.may_be_null(atom, &slot) => {
                    self.query.atoms[atom].filled.push(slot);
                }
                _ => {}
            },
            Test::Name(op, name) => settle(&mut self.atom(*op)?.name, name.clone())?,
            Test::OperandCount(op, Count::Exactly(count)) => {
                settle(&mut self.atom(*op)?.operands, *count as usize)?;
            }
            Test::OperandCount(op, Count::AtLeast(count)) => {
                let atom = self.atom(*op)?;
                atom.operands_read = atom.operands_read.max(*count as usize);
            }
            Test::ResultCount(op, Count::Exactly(count)) => {
                settle(&mut self.atom(*op)?.results, *count as usize)?;
            }
            Test::Type(var, ty) => self.is_constant(*var, ty.clone().into())?,
            Test::Attribute(var, attribute) => self.is_constant(*var, attribute.clone())?,
            Test::Equal(a, b) | Test::Equivalent(a, b) => match (self.get(*a)?, self.get(*b)?) {
                (Symbolic::Scalar(_, a), Symbolic::Scalar(_, b)) => {
                    self.fill_to_equal(&a, &b);
                    self.fill_to_equal(&b, &a);
                    self.query.same.push([a, b]);
                }
                (Symbolic::Class(Binding::Result(atom, index)), Symbolic::Class(place))
                | (Symbolic::Class(place), Symbolic::Class(Binding::Result(atom, index)))
                    if place == self.query.atoms[atom].place =>
                {
                    settle(&mut self.query.atoms[atom].result, index)?;
                }
                (Symbolic::Class(a), Symbolic::Class(b)) => self.query.same_class.push([a, b]),
                (Symbolic::Op(a), Symbolic::Op(b)) => {
                    self.query.same_class.push([a, b].map(Binding::Op))
                }
                _ => return None,
            },
            // It is negated, and becomes a typed test only in the general matcher's branches.
            Test::Constraint { call, .. } if pattern::natives::is_ematch_test(call) => return None,
            Test::Constraint { call, negated } => match pattern::pdl::lacked_attribute(call) {
                Some(name) if !negated => {
                    self.atom(call.arguments[0])?.empty.push(Slot::Attribute(text(name)));
                }
                _ => self.call(call, true, *negated, span)?,
            },
            _ => return None,
        }
        Some(())
    }

    fn is_constant(&mut self, var: Var, constant: Attribute) -> Option<()> {
        let Symbolic::Scalar(sort, scalar) = self.get(var)? else { return None };
        let constant = Scalar::Constant(sort, constant);
        self.fill_to_equal(&scalar, &constant);
        self.query.same.push([scalar, constant]);
        Some(())
    }

    /// A slot that equals something that is never null is filled.
    fn fill_to_equal(&mut self, scalar: &Scalar, other: &Scalar) {
        if let Scalar::Slot(atom, slot) = scalar
            && self.may_be_null(*atom, slot)
            && !matches!(other, Scalar::Slot(atom, slot) if self.may_be_null(*atom, slot))
        {
            self.query.atoms[*atom].filled.push(slot.clone());
        }
    }

    /// A call is planned if it gives only types and attributes, and cannot add to the graph.
    pub(super) fn call(
        &mut self,
        call: &Call,
        is_constraint: bool,
        negated: bool,
        span: Span,
    ) -> Option<()> {
        let mut arguments = Vec::new();
        for &argument in &call.arguments {
            let symbol = self.get(argument)?;
            let symbol = self.class(&symbol).map_or(symbol, Symbolic::Class);
            (is_constraint || matches!(symbol, Symbolic::Scalar(..))).then_some(())?;
            arguments.push(self.input(symbol)?);
        }
        if call.results.is_empty() && !is_constraint || negated && !call.results.is_empty() {
            return None;
        }
        let mut results = Vec::new();
        for (index, &result) in call.results.iter().enumerate() {
            let sort = match self.vars[result] {
                pattern::Kind::Type => Sort::Type,
                pattern::Kind::Attribute => Sort::Attribute,
                _ => return None,
            };
            let output = Scalar::Output(self.query.calls.len(), index);
            self.symbols.insert(result, Symbolic::Scalar(sort, output));
            results.push(sort);
        }
        let name = call.name.clone();
        self.query.calls.push(QueryCall { name, is_constraint, negated, arguments, results, span });
        Some(())
    }
}

//! Running bytecode on a [`Host`].

use super::Bytecode;
use super::code::{
    ALL, Address, BranchTest, Cases, Change, Code, EntryPoint, Fetch, OpTemplate, Row,
};
use super::registers::{MAX_RANGE, Register, Registers, Slot};
use crate::ir::{Attribute, Diagnostic, Error, Name};
use crate::pattern::{Kind, RewriterId};
use crate::rules::{
    Context, Creation, Host, Item, Items, Match, Matcher, Op, Ops, Side, Types, Values, failure_of,
};

/// Bytecode, and all that running it changes.
pub(super) struct BytecodeMachine<'a> {
    code: &'a Bytecode<'a>,
    registers: Registers,
    /// The next element of each loop.
    positions: Vec<usize>,
    /// Memory that is kept from one use to the next.
    items: Vec<Item>,
    attributes: Vec<(Name, Attribute)>,
}

/// The function that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Running {
    Matcher,
    Rewriter,
}

/// What follows a code.
enum Next {
    Following,
    At(Address),
    /// The function ends, and did or did not do all of its work.
    Return(bool),
}

impl Matcher for BytecodeMachine<'_> {
    fn search(&mut self, host: &mut dyn Host, root: Op) -> Result<(), Error> {
        self.enter(host, &self.code.matcher, &[Item::Operation(root)], Running::Matcher).map(drop)
    }

    fn rewrite(
        &mut self,
        host: &mut dyn Host,
        rule: RewriterId,
        inputs: &[Item],
    ) -> Result<bool, Error> {
        let entry = &self.code.rewriters[rule.index()];
        self.enter(host, entry, inputs, Running::Rewriter)
    }
}

impl<'a> BytecodeMachine<'a> {
    pub(super) fn new(code: &'a Bytecode<'a>) -> Self {
        Self {
            code,
            registers: code.registers.clone(),
            positions: vec![0; code.tables.loops.len()],
            items: Vec::new(),
            attributes: Vec::new(),
        }
    }

    fn enter(
        &mut self,
        host: &mut dyn Host,
        entry: &EntryPoint,
        arguments: &[Item],
        role: Running,
    ) -> Result<bool, Error> {
        for (&register, argument) in entry.arguments.iter().zip(arguments) {
            let fits = self.registers.set(register, argument);
            debug_assert!(fits, "a match's inputs are of the kinds that its rewriter takes");
        }
        let mut at = entry.address as usize;
        loop {
            match self.step(host, self.code.codes[at], role) {
                Ok(Next::Following) => at += 1,
                Ok(Next::At(address)) => at = address as usize,
                Ok(Next::Return(complete)) => return Ok(complete),
                Err(error) => return Err(self.locate(error, at)),
            }
        }
    }

    #[inline]
    fn step(&mut self, host: &mut dyn Host, code: Code, role: Running) -> Result<Next, Error> {
        let tables = &self.code.tables;
        match code {
            Code::Let(to, fetch) => self.fetch(host, to, fetch),
            Code::Do(change) => self.change(host, change)?,
            Code::Call(call) => {
                if !self.call(host, call)? && role == Running::Rewriter {
                    return Ok(Next::Return(false));
                }
            }
            Code::Concatenate(to, parts) => {
                if !self.registers.concatenate(to, &tables.lists[parts as usize]) {
                    return Err(Error::new(format!("a range has more than {MAX_RANGE} elements")));
                }
            }
            Code::Jump(target) => return Ok(Next::At(target)),
            Code::Branch { condition, on_true, on_false } => {
                return Ok(Next::At(if self.holds(host, condition)? { on_true } else { on_false }));
            }
            Code::Switch { subject, table, default } => {
                let case = self.case(host, subject, &tables.switches[table as usize]);
                return Ok(Next::At(case.unwrap_or(default)));
            }
            Code::Rewind(row) => self.positions[row as usize] = 0,
            Code::Advance(_) if role == Running::Matcher && host.should_stop() => {
                return Ok(Next::Return(false));
            }
            Code::Advance(row) => {
                let (it, position) =
                    (&tables.loops[row as usize], &mut self.positions[row as usize]);
                let more = self.registers.extract(it.element, it.range, *position);
                *position += 1;
                return Ok(Next::At(if more { it.body } else { it.exit }));
            }
            Code::Record(record, next) => {
                self.record(host, record)?;
                return Ok(Next::At(next));
            }
            Code::Return => return Ok(Next::Return(true)),
        }
        Ok(Next::Following)
    }

    #[inline]
    fn fetch(&mut self, host: &dyn Host, to: Slot, fetch: Fetch) {
        let Registers { values, ops, types, attributes } = &mut self.registers;
        let group = |index: u32| (index != ALL).then_some(index as usize);
        match fetch {
            Fetch::Value(op, side, index) => {
                values.one[to] = ops.one[op].and_then(|op| host.value(op, side, index as usize));
            }
            Fetch::Group(op, side, index) => {
                values.many[to] = ops.one[op].and_then(|op| host.group(op, side, group(index)));
            }
            Fetch::Single(op, side, index) => {
                values.one[to] = ops.one[op].and_then(|op| host.single(op, side, group(index)));
            }
            Fetch::Attribute(op, name) => {
                let name = &self.code.tables.names[name as usize];
                attributes.one.assign(to, ops.one[op].and_then(|op| host.attribute(op, name)));
            }
            Fetch::DefiningOp(from) => {
                let first = values.elements(from).and_then(<[_]>::first);
                ops.one[to] = first.and_then(|&value| host.defining_op(value));
            }
            Fetch::Users(from) => {
                let mut users = ops.many.recycle(to);
                let used = values.elements(from).unwrap_or_default();
                used.iter().for_each(|&value| host.users(value, &mut users));
                ops.many[to] = Some(users);
            }
            Fetch::ValueType(value) => {
                types.one.assign(to, values.one[value].map(|value| host.type_of(value)));
            }
            Fetch::ValueTypes(range) => {
                types.many[to] = values.many[range].as_ref().map(|range| host.types_of(range));
            }
            Fetch::AttributeType(attribute) => {
                types.one.assign(to, attributes.one[attribute].as_ref().and_then(Attribute::ty));
            }
            Fetch::Element(kind, range, index) => {
                self.registers.extract(Register { kind, slot: to }, range, index as usize);
            }
            Fetch::Dedup(op) => ops.one[to] = ops.one[op],
            Fetch::ClassValues(value) => {
                let mut members = values.many.recycle(to);
                if let Some(value) = values.one[value] {
                    host.class_values(value, &mut members);
                    values.many[to] = Some(members);
                }
            }
            Fetch::Representative(value) => {
                values.one[to] = values.one[value].map(|value| host.representative(value));
            }
            Fetch::ClassResult(value) => {
                values.one[to] = values.one[value].map(|value| host.class_result(value));
            }
            Fetch::ClassResults(range) => {
                let classes =
                    |range: &Values| range.iter().map(|&it| host.class_result(it)).collect();
                values.many[to] = values.many[range].as_ref().map(classes);
            }
        }
    }

    #[inline]
    fn holds(&mut self, host: &mut dyn Host, condition: BranchTest) -> Result<bool, Error> {
        let Registers { values, ops, .. } = &self.registers;
        Ok(match condition {
            BranchTest::NotNull(register) => !self.registers.is_null(register),
            BranchTest::Equal(kind, left, right) => self.registers.equal(kind, left, right),
            BranchTest::Name(op, name) => {
                let name = &self.code.tables.names[name as usize];
                ops.one[op].is_some_and(|op| host.name(op) == name)
            }
            BranchTest::Count(op, side, count) => {
                ops.one[op].is_some_and(|op| count.admits(host.count(op, side)))
            }
            BranchTest::Equivalent(left, right) => match (values.one[left], values.one[right]) {
                (Some(left), Some(right)) => host.equivalent(left, right),
                (left, right) => left == right,
            },
            BranchTest::IsArgument(value, index) => {
                values.one[value].is_some_and(|value| host.is_argument(value, index))
            }
            BranchTest::Call(call) => self.call(host, call)?,
        })
    }

    fn case(&self, host: &dyn Host, subject: Slot, cases: &Cases) -> Option<Address> {
        let Registers { ops, types, attributes, .. } = &self.registers;
        let target = match cases {
            Cases::Name(table) => table.get(host.name(ops.one[subject]?)),
            Cases::Type(table) => table.get(types.one[subject].as_ref()?),
            Cases::Types(table) => table.get(types.many[subject].as_deref()?),
            Cases::Attribute(table) => table.get(attributes.one[subject].as_ref()?),
            Cases::Count(side, table) => table.get(&host.count(ops.one[subject]?, *side)),
        };
        target.copied()
    }

    /// Calls a native. If it fails, its results are null.
    fn call(&mut self, host: &mut dyn Host, call: Row) -> Result<bool, Error> {
        let call = &self.code.tables.calls[call as usize];
        let (name, mut results) = (&call.name, Items::new());
        self.items.clear();
        self.items.extend(call.arguments.iter().map(|&register| self.registers.get(register)));
        let outcome = call.native.call(&mut Context::new(host), &self.items, &mut results);
        let succeeded = outcome.map_err(|error| failure_of(name, error))?;
        if !succeeded {
            results = call.results.iter().map(|_| Item::Null).collect();
        }
        let mut pairs = call.results.iter().zip(&results);
        if results.len() != call.results.len() || !pairs.all(|(&to, it)| self.registers.set(to, it))
        {
            return Err(Error::new(format!(
                "native '{name}' did not return what the call expects"
            )));
        }
        Ok(succeeded)
    }

    fn record(&mut self, host: &mut dyn Host, record: Row) -> Result<(), Error> {
        let record = &self.code.tables.records[record as usize];
        let ops: Ops = record.ops.iter().filter_map(|&op| self.registers.ops.one[op]).collect();
        let mut inputs = std::mem::take(&mut self.items);
        inputs.clear();
        inputs.extend(record.inputs.iter().map(|&register| self.registers.get(register)));
        let found =
            Match { rule: record.rule, benefit: record.benefit, ops: &ops, inputs: &inputs };
        if host.record_match(found) {
            self.rewrite(host, record.rule, &inputs)?;
            host.end_rewrite();
        }
        self.items = inputs;
        Ok(())
    }

    fn change(&mut self, host: &mut dyn Host, change: Change) -> Result<(), Error> {
        let tables = &self.code.tables;
        let op = |op: Slot| self.registers.ops.one[op].ok_or_else(|| null("the op"));
        match change {
            Change::Create(to, template) => {
                let created = self.create(host, &tables.creations[template as usize])?;
                self.registers.ops.one[to] = Some(created);
                Ok(())
            }
            Change::Replace(old, new) => {
                let values = self.values(host, &tables.lists[new as usize], "a replacement")?;
                host.replace(op(old)?, &values)
            }
            Change::Erase(old) => host.erase(op(old)?),
            Change::Union(left, right) => {
                let side = |register| self.values(host, &[register], "one side of the union");
                let (left, right) = (side(left)?, side(right)?);
                host.union_all(&left, &right)
            }
        }
    }

    fn create(&mut self, host: &mut dyn Host, template: &OpTemplate) -> Result<Op, Error> {
        let operands = self.values(host, &template.operands, "an operand")?;
        let mut types = Types::new();
        for &register in template.types.iter().flatten() {
            let more = self.registers.types.elements(register);
            types.extend(more.ok_or_else(|| null("a result type"))?.iter().cloned());
        }
        self.attributes.clear();
        self.attributes.extend(template.attributes.iter().filter_map(|(name, slot)| {
            Some((name.clone(), self.registers.attributes.one[*slot].clone()?))
        }));
        host.create(Creation {
            name: &template.name,
            operands: &operands,
            attributes: &self.attributes,
            result_types: template.types.is_some().then_some(&types),
        })
    }

    /// Values, ranges and the results of ops, as one list.
    fn values(&self, host: &dyn Host, from: &[Register], what: &str) -> Result<Values, Error> {
        let mut values = Values::new();
        for &register in from {
            if register.kind == Kind::Operation {
                let op = self.registers.ops.one[register.slot].ok_or_else(|| null(what))?;
                values.extend(host.values(op, Side::Results));
            } else {
                let more = self.registers.values.elements(register);
                values.extend_from_slice(more.ok_or_else(|| null(what))?);
            }
        }
        Ok(values)
    }

    /// Points an error at the op that a code came from, unless it has a place already.
    #[cold]
    fn locate(&self, error: Error, at: usize) -> Error {
        if error.line_and_column().is_some() {
            return error;
        }
        let located =
            self.code.part.locate(Diagnostic::error(self.code.spans[at], error.message()));
        error.restated(located)
    }
}

fn null(what: &str) -> Error {
    Error::new(format!("{what} is null; test it with 'pdl_interp.is_not_null' first"))
}

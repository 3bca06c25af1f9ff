//! From typed `pdl_interp` functions to codes: one code per op, in the order of the blocks.

use std::hash::Hash;

use super::Bytecode;
use super::code::{
    ALL, Address, BranchTest, CallRow, Cases, Change, Code, EntryPoint, Fetch, LoopRow, OpTemplate,
    Record, Row, SideTables,
};
use super::registers::{Register, Registers, Slot};
use crate::hash::HashMap;
use crate::ir::{Diagnostic, Span};
use crate::pattern::pdl_interp::{Block, BlockId, Function, Terminator};
use crate::pattern::{Call, Case, Instruction, Kind, Query, Question, Switch, Test, Var};
use crate::rules::{Item, NativeKind, Part, Side, find_native};

/// Compiles a program whose rewriter `i` is rule `i` of the part.
pub(super) fn compile<'a>(
    matcher: &Function,
    rewriters: &[Function],
    part: &'a dyn Part,
) -> Result<Bytecode<'a>, Diagnostic> {
    let mut out = Bytecode {
        part,
        codes: Vec::new(),
        spans: Vec::new(),
        tables: SideTables::default(),
        registers: Registers::default(),
        matcher: EntryPoint::default(),
        rewriters: Vec::new(),
    };
    let mut constants = HashMap::default();
    out.matcher =
        Compiler::new(&mut out, &mut constants, &mut Pool::default(), matcher).compile()?;
    let mut shared = Pool::default();
    for rewriter in rewriters {
        let entry = Compiler::new(&mut out, &mut constants, &mut shared, rewriter).compile()?;
        out.rewriters.push(entry);
    }
    Ok(out)
}

/// Registers of each kind that functions use in turn.
type Pool = [Vec<Register>; Kind::ALL.len()];

/// The register that holds each constant.
type Constants = HashMap<Item, Register>;

/// The state of compiling one function.
struct Compiler<'a, 'b> {
    out: &'b mut Bytecode<'a>,
    constants: &'b mut Constants,
    function: &'b Function,
    /// By variable.
    registers: Vec<Register>,
    /// Where each block starts, and then where the function ends.
    addresses: Vec<Address>,
}

impl<'a, 'b> Compiler<'a, 'b> {
    /// Gives each variable a register and each block an address.
    fn new(
        out: &'b mut Bytecode<'a>,
        constants: &'b mut Constants,
        pool: &mut Pool,
        function: &'b Function,
    ) -> Self {
        let mut taken = [0; Kind::ALL.len()];
        let take = |(_, kind): (Var, Kind)| {
            let (pool, taken) = (&mut pool[kind as usize], &mut taken[kind as usize]);
            if *taken == pool.len() {
                pool.push(out.registers.add(kind));
            }
            *taken += 1;
            pool[*taken - 1]
        };
        let registers = function.vars.iter().map(take).collect();
        let mut address = out.codes.len() as Address;
        let mut this = Self { out, constants, function, registers, addresses: vec![address] };
        for block in &function.blocks {
            for instruction in &block.instructions {
                match constant(&instruction.node) {
                    Some((var, item)) => {
                        this.registers[var.index()] = this.constant(function.vars[var], item);
                    }
                    None => address += 1,
                }
            }
            let is_loop = matches!(block.terminator.node, Terminator::ForEach { .. });
            address += if is_loop { 2 } else { 1 };
            this.addresses.push(address);
        }
        this
    }

    fn compile(mut self) -> Result<EntryPoint, Diagnostic> {
        for block in &self.function.blocks {
            for instruction in &block.instructions {
                if let Some(code) = self.instruction(&instruction.node, instruction.span)? {
                    self.emit(code, instruction.span);
                }
            }
            let code = self.terminator(block)?;
            self.emit(code, block.terminator.span);
        }
        debug_assert_eq!(self.addresses.last(), Some(&(self.out.codes.len() as Address)));
        Ok(EntryPoint {
            address: self.addresses[0],
            arguments: self.list(&self.function.arguments),
        })
    }

    fn instruction(&mut self, from: &Instruction, span: Span) -> Result<Option<Code>, Diagnostic> {
        Ok(Some(match from {
            Instruction::Let(to, query) => {
                return Ok(self.fetch(*to, query).map(|fetch| Code::Let(self.slot(*to), fetch)));
            }
            Instruction::Dedup { result, op } => {
                Code::Let(self.slot(*result), Fetch::Dedup(self.slot(*op)))
            }
            Instruction::Rewrite(call) => Code::Call(self.call(NativeKind::Rewrite, call, span)?),
            Instruction::CreateRange(to, parts) => {
                Code::Concatenate(self.register(*to), self.list_row(parts))
            }
            Instruction::CreateOperation(to, new) => {
                let named =
                    new.attributes.iter().map(|(name, var)| (name.clone(), self.slot(*var)));
                let template = OpTemplate {
                    name: new.name.clone(),
                    operands: self.list(&new.operands),
                    attributes: named.collect(),
                    types: new.types.as_ref().map(|types| self.list(types)),
                };
                let template = row(&mut self.out.tables.creations, template);
                Code::Do(Change::Create(self.slot(*to), template))
            }
            Instruction::Replace(op, values) => {
                Code::Do(Change::Replace(self.slot(*op), self.list_row(values)))
            }
            Instruction::Erase(op) => Code::Do(Change::Erase(self.slot(*op))),
            Instruction::Union(left, right) | Instruction::ReplaceUses(left, right) => {
                Code::Do(Change::Union(self.register(*left), self.register(*right)))
            }
            Instruction::Foreign(op) => {
                return Err(Diagnostic::error(span, format!("'{}' cannot be run", op.call.name)));
            }
        }))
    }

    /// Gives nothing for a constant, which is in its register already.
    fn fetch(&mut self, to: Var, query: &Query) -> Option<Fetch> {
        let from = self.register(query.operand()?);
        let is_range = self.function.vars[to].is_range();
        let group = if is_range { Fetch::Group } else { Fetch::Single };
        Some(match query {
            Query::ConstantAttribute(_) | Query::ConstantType(_) | Query::ConstantTypes(_) => {
                return None;
            }
            Query::Operand(_, index) => Fetch::Value(from.slot, Side::Operands, *index),
            Query::Result(_, index) => Fetch::Value(from.slot, Side::Results, *index),
            Query::Operands(_, index) => group(from.slot, Side::Operands, index.unwrap_or(ALL)),
            Query::Results(_, index) => group(from.slot, Side::Results, index.unwrap_or(ALL)),
            Query::Attribute(_, name) => {
                Fetch::Attribute(from.slot, row(&mut self.out.tables.names, name.clone()))
            }
            Query::DefiningOp(_) => Fetch::DefiningOp(from),
            Query::ValueType(_) if is_range => Fetch::ValueTypes(from.slot),
            Query::ValueType(_) => Fetch::ValueType(from.slot),
            Query::AttributeType(_) => Fetch::AttributeType(from.slot),
            Query::Users(_) => Fetch::Users(from),
            Query::Extract(_, index) => Fetch::Element(from.kind.element(), from.slot, *index),
            Query::ClassValues(_) => Fetch::ClassValues(from.slot),
            Query::ClassRepresentative(_) => Fetch::Representative(from.slot),
            Query::ClassResult(_) => Fetch::ClassResult(from.slot),
            Query::ClassResults(_) => Fetch::ClassResults(from.slot),
        })
    }

    fn terminator(&mut self, block: &Block) -> Result<Code, Diagnostic> {
        let span = block.terminator.span;
        Ok(match &block.terminator.node {
            Terminator::Branch(next) => Code::Jump(self.address(*next)),
            Terminator::Test { test, on_true, on_false } => {
                let (mut on_true, mut on_false) = (self.address(*on_true), self.address(*on_false));
                if let Test::Constraint { negated: true, .. } = test {
                    std::mem::swap(&mut on_true, &mut on_false);
                }
                Code::Branch { condition: self.condition(test, span)?, on_true, on_false }
            }
            Terminator::Switch(switch, default) => {
                let cases = self.cases(switch);
                let table = row(&mut self.out.tables.switches, cases);
                let (subject, default) = (self.slot(switch.subject), self.address(*default));
                Code::Switch { subject, table, default }
            }
            Terminator::ForEach { element, range, body, exit } => {
                let (element, range) = (self.register(*element), self.slot(*range));
                let (body, exit) = (self.address(*body), self.address(*exit));
                let row = row(&mut self.out.tables.loops, LoopRow { element, range, body, exit });
                self.emit(Code::Rewind(row), span);
                Code::Advance(row)
            }
            Terminator::Continue => {
                let header = block.enclosing_loop.expect("a continue stands in a loop");
                // The loop's `Advance` is the last code of its header.
                Code::Jump(self.addresses[header.index() + 1] - 1)
            }
            Terminator::RecordMatch(found, next) => {
                let record = Record {
                    rule: found.success.rewriter,
                    benefit: found.success.benefit,
                    ops: found.locations.iter().map(|&op| self.slot(op)).collect(),
                    inputs: self.list(&found.success.inputs),
                };
                Code::Record(row(&mut self.out.tables.records, record), self.address(*next))
            }
            Terminator::Finalize => Code::Return,
        })
    }

    fn condition(&mut self, test: &Test, span: Span) -> Result<BranchTest, Diagnostic> {
        Ok(match test {
            Test::NotNull(var) => BranchTest::NotNull(self.register(*var)),
            Test::Name(op, name) => {
                BranchTest::Name(self.slot(*op), row(&mut self.out.tables.names, name.clone()))
            }
            Test::Type(var, ty) => self.is_constant(*var, Item::Type(ty.clone())),
            Test::Types(var, types) => self.is_constant(*var, Item::Types(types[..].into())),
            Test::Attribute(var, value) => self.is_constant(*var, Item::Attribute(value.clone())),
            Test::OperandCount(op, n) => BranchTest::Count(self.slot(*op), Side::Operands, *n),
            Test::ResultCount(op, n) => BranchTest::Count(self.slot(*op), Side::Results, *n),
            Test::Equal(left, right) => {
                BranchTest::Equal(self.function.vars[*left], self.slot(*left), self.slot(*right))
            }
            Test::Equivalent(a, b) => BranchTest::Equivalent(self.slot(*a), self.slot(*b)),
            Test::IsArgument(value, index) => BranchTest::IsArgument(self.slot(*value), *index),
            Test::Constraint { call, .. } => {
                BranchTest::Call(self.call(NativeKind::Constraint, call, span)?)
            }
        })
    }

    fn is_constant(&mut self, var: Var, constant: Item) -> BranchTest {
        let Register { kind, slot } = self.register(var);
        BranchTest::Equal(kind, slot, self.constant(kind, constant).slot)
    }

    fn cases(&self, switch: &Switch<BlockId>) -> Cases {
        let count = |case: &Case| match *case {
            Case::OperandCount(count) | Case::ResultCount(count) => Some(count as usize),
            _ => None,
        };
        macro_rules! keyed_by {
            ($variant:ident) => {
                Cases::$variant(self.table(switch, |case| match case {
                    Case::$variant(key) => Some(key.clone()),
                    _ => None,
                }))
            };
        }
        match switch.question {
            Question::Name => keyed_by!(Name),
            Question::Type => keyed_by!(Type),
            Question::Types => keyed_by!(Types),
            Question::Attribute => keyed_by!(Attribute),
            Question::OperandCount => Cases::Count(Side::Operands, self.table(switch, count)),
            Question::ResultCount => Cases::Count(Side::Results, self.table(switch, count)),
        }
    }

    fn table<K: Eq + Hash>(
        &self,
        switch: &Switch<BlockId>,
        key: impl Fn(&Case) -> Option<K>,
    ) -> HashMap<K, Address> {
        // Backwards, so that the first of two equal cases stays.
        let cases = switch.cases.iter().rev();
        cases.filter_map(|(case, target)| Some((key(case)?, self.address(*target)))).collect()
    }

    fn call(&mut self, kind: NativeKind, call: &Call, span: Span) -> Result<Row, Diagnostic> {
        let kinds = [&call.arguments, &call.results].map(|it| self.function.vars.kinds(it));
        let call = CallRow {
            name: call.name.clone(),
            native: find_native(self.out.part, kind, &call.name, kinds, span)?,
            arguments: self.list(&call.arguments),
            results: self.list(&call.results),
        };
        Ok(row(&mut self.out.tables.calls, call))
    }

    fn constant(&mut self, kind: Kind, item: Item) -> Register {
        *self.constants.entry(item).or_insert_with_key(|item| {
            let register = self.out.registers.add(kind);
            self.out.registers.set(register, item);
            register
        })
    }

    fn emit(&mut self, code: Code, span: Span) {
        self.out.codes.push(code);
        self.out.spans.push(span);
    }

    fn address(&self, block: BlockId) -> Address {
        self.addresses[block.index()]
    }

    fn register(&self, var: Var) -> Register {
        self.registers[var.index()]
    }

    fn slot(&self, var: Var) -> Slot {
        self.register(var).slot
    }

    fn list(&self, vars: &[Var]) -> Vec<Register> {
        vars.iter().map(|&var| self.register(var)).collect()
    }

    fn list_row(&mut self, vars: &[Var]) -> Row {
        let list = self.list(vars);
        row(&mut self.out.tables.lists, list)
    }
}

/// The variable that an instruction makes a constant, and that constant.
fn constant(instruction: &Instruction) -> Option<(Var, Item)> {
    let Instruction::Let(var, query) = instruction else { return None };
    let item = match query {
        Query::ConstantAttribute(attribute) => Item::Attribute(attribute.clone()),
        Query::ConstantType(ty) => Item::Type(ty.clone()),
        Query::ConstantTypes(types) => Item::Types(types[..].into()),
        _ => return None,
    };
    Some((*var, item))
}

fn row<T>(table: &mut Vec<T>, entry: T) -> Row {
    table.push(entry);
    table.len() as Row - 1
}

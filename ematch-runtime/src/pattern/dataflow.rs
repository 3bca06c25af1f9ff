//! Which variables each query, test and instruction uses and defines.

use smallvec::SmallVec;

use super::{Instruction, Query, Test, Var};

/// The variables that something uses.
pub type Operands = SmallVec<[Var; 4]>;

/// Expands to the same `match` for shared and for mutable access, so that the two cannot differ.
macro_rules! operand_of_query {
    ($query:expr) => {
        match $query {
            Query::ConstantAttribute(_) | Query::ConstantType(_) | Query::ConstantTypes(_) => None,
            Query::Operand(var, _)
            | Query::Result(var, _)
            | Query::Operands(var, _)
            | Query::Results(var, _)
            | Query::Attribute(var, _)
            | Query::DefiningOp(var)
            | Query::ValueType(var)
            | Query::AttributeType(var)
            | Query::Users(var)
            | Query::Extract(var, _)
            | Query::ClassValues(var)
            | Query::ClassRepresentative(var)
            | Query::ClassResult(var)
            | Query::ClassResults(var) => Some(var),
        }
    };
}

macro_rules! visit_operands_of_test {
    ($test:expr, $visit:ident, $iter:ident) => {
        match $test {
            Test::NotNull(var)
            | Test::Name(var, _)
            | Test::Type(var, _)
            | Test::Types(var, _)
            | Test::Attribute(var, _)
            | Test::OperandCount(var, _)
            | Test::ResultCount(var, _)
            | Test::IsArgument(var, _) => $visit(var),
            Test::Equal(lhs, rhs) | Test::Equivalent(lhs, rhs) => {
                $visit(lhs);
                $visit(rhs);
            }
            Test::Constraint { call, .. } => call.arguments.$iter().for_each($visit),
        }
    };
}

macro_rules! visit_operands_of_instruction {
    ($instruction:expr, $visit:ident, $iter:ident) => {
        match $instruction {
            Instruction::Let(_, query) => operand_of_query!(query).into_iter().for_each($visit),
            Instruction::Rewrite(call) => call.arguments.$iter().for_each($visit),
            Instruction::Foreign(op) => op.call.arguments.$iter().for_each($visit),
            Instruction::CreateOperation(_, new) => {
                let attributes = new.attributes.$iter().map(|(_, var)| var);
                let types = new.types.$iter().flatten();
                new.operands.$iter().chain(attributes).chain(types).for_each($visit);
            }
            Instruction::CreateRange(_, elements) => elements.$iter().for_each($visit),
            Instruction::Replace(op, values) => {
                $visit(op);
                values.$iter().for_each($visit);
            }
            Instruction::Erase(op) | Instruction::Dedup { op, .. } => $visit(op),
            Instruction::ReplaceUses(lhs, rhs) | Instruction::Union(lhs, rhs) => {
                $visit(lhs);
                $visit(rhs);
            }
        }
    };
}

impl Query {
    /// The variable that the query starts from. A constant has none.
    pub fn operand(&self) -> Option<Var> {
        operand_of_query!(self).copied()
    }

    /// Whether the `match` dialect gives the result an optional type.
    pub fn is_nullable(&self) -> bool {
        matches!(
            self,
            Self::Operand(..)
                | Self::Result(..)
                | Self::Operands(..)
                | Self::Results(..)
                | Self::Attribute(..)
                | Self::DefiningOp(_)
        )
    }

    /// Whether this is one of the `ematch.get_class_*` helpers.
    pub fn is_class_helper(&self) -> bool {
        matches!(
            self,
            Self::ClassValues(_)
                | Self::ClassRepresentative(_)
                | Self::ClassResult(_)
                | Self::ClassResults(_)
        )
    }
}

impl Test {
    /// The variables that the test uses, in order.
    pub fn operands(&self) -> Operands {
        let mut operands = Operands::new();
        let mut visit = |var: &Var| operands.push(*var);
        visit_operands_of_test!(self, visit, iter);
        operands
    }

    /// Replaces each variable that the test uses.
    pub fn map_operands(&mut self, mut map: impl FnMut(Var) -> Var) {
        let mut visit = |var: &mut Var| *var = map(*var);
        visit_operands_of_test!(self, visit, iter_mut);
    }

    /// The variables that the test defines when it passes.
    pub fn results(&self) -> &[Var] {
        match self {
            Self::Constraint { call, .. } => &call.results,
            _ => &[],
        }
    }

    /// The variables that the test defines, for changing.
    pub fn results_mut(&mut self) -> &mut [Var] {
        match self {
            Self::Constraint { call, .. } => &mut call.results,
            _ => &mut [],
        }
    }
}

impl Instruction {
    /// The variables that the instruction uses, in order.
    pub fn operands(&self) -> Operands {
        let mut operands = Operands::new();
        let mut visit = |var: &Var| operands.push(*var);
        visit_operands_of_instruction!(self, visit, iter);
        operands
    }

    /// Replaces each variable that the instruction uses.
    pub fn map_operands(&mut self, mut map: impl FnMut(Var) -> Var) {
        let mut visit = |var: &mut Var| *var = map(*var);
        visit_operands_of_instruction!(self, visit, iter_mut);
    }

    /// The variables that the instruction defines.
    pub fn results(&self) -> &[Var] {
        match self {
            Self::Let(result, _)
            | Self::CreateOperation(result, _)
            | Self::CreateRange(result, _)
            | Self::Dedup { result, .. } => std::slice::from_ref(result),
            Self::Rewrite(call) => &call.results,
            Self::Foreign(op) => &op.call.results,
            Self::Replace(..) | Self::Erase(_) | Self::ReplaceUses(..) | Self::Union(..) => &[],
        }
    }

    /// The variables that the instruction defines, for changing.
    pub fn results_mut(&mut self) -> &mut [Var] {
        match self {
            Self::Let(result, _)
            | Self::CreateOperation(result, _)
            | Self::CreateRange(result, _)
            | Self::Dedup { result, .. } => std::slice::from_mut(result),
            Self::Rewrite(call) => &mut call.results,
            Self::Foreign(op) => &mut op.call.results,
            Self::Replace(..) | Self::Erase(_) | Self::ReplaceUses(..) | Self::Union(..) => &mut [],
        }
    }
}

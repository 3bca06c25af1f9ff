//! How instructions, tests and cases are spelt in `match` and in `pdl_interp`.

use crate::ir::Attribute;
use crate::pattern::{Call, Case, Count, Instruction, NewOperation, Query, Test, Var, natives};

use super::op::{Draft, number, split_attributes, types};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Match,
    PdlInterp,
}

impl Dialect {
    fn pick<T>(self, in_match: T, in_pdl_interp: T) -> T {
        if self == Self::Match { in_match } else { in_pdl_interp }
    }

    /// The full name of an op that has the same name in both dialects.
    fn op(self, name: &str) -> String {
        format!("{}.{name}", self.pick("match", "pdl_interp"))
    }

    pub(super) fn instruction(self, instruction: &Instruction) -> Draft {
        let (operands, results) = (instruction.operands(), instruction.results());
        let op = |name: &str| Draft::new(self.op(name), &operands, results);
        let apply = self.pick("match.apply_native_rewrite", "pdl_interp.apply_rewrite");
        if let Some(name) = natives::name_of(instruction) {
            return Draft::new(format!("ematch.{name}"), &operands, results);
        }
        match instruction {
            Instruction::Let(_, query) => self.query(query, op),
            Instruction::Rewrite(call) => Draft::call(apply, call),
            Instruction::ReplaceUses(lhs, rhs) => Draft::call(apply, &replace_uses(*lhs, *rhs)),
            Instruction::CreateOperation(_, new) => self.create_operation(new, results),
            Instruction::CreateRange(..) => op("create_range"),
            Instruction::Replace(..) => op("replace"),
            Instruction::Erase(_) => op("erase"),
            Instruction::Foreign(foreign) => {
                let mut draft = Draft::new(foreign.call.name.clone(), &operands, results);
                draft.new.result_types = foreign.result_types.iter().cloned().collect();
                draft.new.properties = foreign.properties.clone();
                draft.new.attributes = foreign.attributes.clone();
                draft
            }
            Instruction::Dedup { .. } | Instruction::Union(..) => unreachable!("an `ematch` op"),
        }
    }

    fn query(self, query: &Query, op: impl Fn(&str) -> Draft) -> Draft {
        let constant = |what: &str, value| {
            op(&format!("{}_{what}", self.pick("constant", "create"))).with("value", value)
        };
        match query {
            Query::ConstantAttribute(value) => constant("attribute", value.clone()),
            Query::ConstantType(ty) => constant("type", ty.clone().into()),
            Query::ConstantTypes(list) => constant("types", types(list)),
            Query::Operand(_, index) => op("get_operand").with("index", number(*index)),
            Query::Result(_, index) => op("get_result").with("index", number(*index)),
            Query::Operands(_, group) => {
                op("get_operands").with_optional("index", group.map(number))
            }
            Query::Results(_, group) => op("get_results").with_optional("index", group.map(number)),
            Query::Attribute(_, name) => op("get_attribute").with("name", Attribute::string(name)),
            Query::DefiningOp(_) => op("get_defining_op"),
            Query::ValueType(_) => op("get_value_type"),
            Query::AttributeType(_) => op("get_attribute_type"),
            Query::Users(_) => op("get_users"),
            Query::Extract(_, index) => op("extract").with("index", number(*index)),
            Query::ClassValues(_)
            | Query::ClassRepresentative(_)
            | Query::ClassResult(_)
            | Query::ClassResults(_) => unreachable!("an `ematch` op"),
        }
    }

    fn create_operation(self, new: &NewOperation, results: &[Var]) -> Draft {
        let (names, attributes) = split_attributes(&new.attributes);
        let groups = [&new.operands[..], &attributes, new.types.as_deref().unwrap_or_default()];
        Draft::segmented(self.op("create_operation"), &groups, results)
            .with("name", Attribute::string(&new.name))
            .with("inputAttributeNames", names)
            .with_flag("inferredResultTypes", new.types.is_none())
    }

    pub(super) fn test(self, test: &Test) -> Draft {
        let named = |name: &str| Draft::new(name, &test.operands(), &[]);
        let op = |in_match, in_pdl_interp| named(&self.op(self.pick(in_match, in_pdl_interp)));
        let count = |name, count: Count| {
            let (Count::Exactly(length) | Count::AtLeast(length)) = count;
            let draft = op(name, name).with("count", number(length));
            draft.with_flag(self.pick("atLeast", "compareAtLeast"), count == Count::AtLeast(length))
        };
        match test {
            Test::NotNull(_) => op("is_not_null", "is_not_null"),
            Test::Name(_, name) => {
                op("has_name", "check_operation_name").with("name", Attribute::string(name))
            }
            Test::Type(_, ty) => op("has_type", "check_type")
                .with(self.pick("constantType", "type"), ty.clone().into()),
            Test::Types(_, list) => op("has_types", "check_types")
                .with(self.pick("constantTypes", "types"), types(list)),
            Test::Attribute(_, value) => op("has_attr_value", "check_attribute")
                .with(self.pick("value", "constantValue"), value.clone()),
            Test::OperandCount(_, wanted) => count("check_operand_count", *wanted),
            Test::ResultCount(_, wanted) => count("check_result_count", *wanted),
            Test::Equal(..) => op("equal", "are_equal"),
            Test::Equivalent(..) => named(self.pick("ematch.equivalent", "ematch.are_equivalent")),
            Test::IsArgument(_, index) if self == Self::PdlInterp => {
                named("ematch.is_arg").with("index", number(*index))
            }
            Test::IsArgument(..) => {
                let mut call = test.clone();
                natives::lower_test(&mut call);
                self.test(&call)
            }
            Test::Constraint { call, negated } => {
                let name =
                    self.pick("match.apply_native_constraint", "pdl_interp.apply_constraint");
                Draft::call(name, call).with("isNegated", Attribute::bool(*negated))
            }
        }
    }
}

/// The call that stands for a replacement of uses, which no dialect has an op for.
pub(super) fn replace_uses(lhs: Var, rhs: Var) -> Call {
    Call { name: natives::REPLACE_USES.into(), arguments: vec![lhs, rhs], results: Vec::new() }
}

pub(super) fn case_value(case: &Case) -> Attribute {
    match case {
        Case::Name(name) => Attribute::string(name),
        Case::Type(ty) => ty.clone().into(),
        Case::Types(list) => types(list),
        Case::Attribute(value) => value.clone(),
        Case::OperandCount(count) | Case::ResultCount(count) => number(*count),
    }
}

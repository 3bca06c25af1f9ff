//! The `ematch` ops as native calls, and back. A call has the op's name without `ematch.`.

use crate::ir::named_constraints::{ATTRIBUTE_CONSTRAINTS, TYPE_CONSTRAINTS};
use crate::ir::{Diagnostic, Span};

use super::matcher::{self, Step};
use super::pdl_interp::{self, Terminator};
use super::{Call, Instruction, Kind, Query, Test, Var, Vars};

/// The constraint that both `ematch.equivalent` and `ematch.are_equivalent` become.
pub const ARE_EQUIVALENT: &str = "are_equivalent";
/// Followed by a number, the constraint that `ematch.is_arg` becomes.
const IS_ARGUMENT: &str = "is_arg_";

/// The rewrite that spells [`Instruction::ReplaceUses`], and `pdl`'s union, in text.
pub(super) const REPLACE_USES: &str = "ematch.replace_uses";

/// The `ematch` ops that become native rewrites.
pub const REWRITES: [&str; 6] = [
    "get_class_vals",
    "get_class_representative",
    "get_class_result",
    "get_class_results",
    "dedup",
    "union",
];

/// The built-in natives that are both constraints and rewrites.
const BUILT_IN_FUNCTIONS: &str = "negf absf absi ceil ctlz ctpop cttz floor round roundeven sqrt \
    trunc addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shli \
    shrsi shrui minsi minui maxsi maxui ipowi addf subf mulf divf remf minimumf maximumf minnumf \
    maxnumf copysign powf extsi extui trunci index_cast index_castui extf truncf sitofp uitofp \
    fptosi fptoui bitcast cmpi cmpf negi noti exact_log2 exact_inverse constant_of bit_width \
    shape_of rank dim element_count element_type with_shape with_element_type reassociation concat \
    array typed_list length at gather positions without iota inverse projection map_results \
    map_dims compose_maps field field_or with_field make_attribute compose body_of";
/// The built-in natives that are only constraints.
const BUILT_IN_TESTS: &str = "equals is_zero is_one is_all_ones is_power_of_two is_shift_amount \
    is_nan is_finite cmpi_eq cmpi_ne cmpi_slt cmpi_sle cmpi_sgt cmpi_sge cmpi_ult cmpi_ule cmpi_ugt \
    cmpi_uge cmpf_false cmpf_oeq cmpf_ogt cmpf_oge cmpf_olt cmpf_ole cmpf_one cmpf_ord cmpf_ueq \
    cmpf_ugt cmpf_uge cmpf_ult cmpf_ule cmpf_une cmpf_uno cmpf_true is_static is_permutation \
    is_identity same_list same_type same_attribute lacks_attribute";

/// The names of the built-in constraints or rewrites, for the macro, which is built without them.
pub fn built_in_names(constraints: bool) -> impl Iterator<Item = &'static str> {
    let tests = if constraints { BUILT_IN_TESTS } else { "" };
    let from_ods =
        [TYPE_CONSTRAINTS, ATTRIBUTE_CONSTRAINTS].into_iter().filter(move |_| constraints);
    [BUILT_IN_FUNCTIONS, tests].into_iter().chain(from_ods).flat_map(str::split_whitespace)
}

/// The name of the `ematch` op that an instruction is, without the dialect.
pub(super) fn name_of(instruction: &Instruction) -> Option<&'static str> {
    match instruction {
        Instruction::Let(_, Query::ClassValues(_)) => Some("get_class_vals"),
        Instruction::Let(_, Query::ClassRepresentative(_)) => Some("get_class_representative"),
        Instruction::Let(_, Query::ClassResult(_)) => Some("get_class_result"),
        Instruction::Let(_, Query::ClassResults(_)) => Some("get_class_results"),
        Instruction::Dedup { .. } => Some("dedup"),
        Instruction::Union(..) => Some("union"),
        _ => None,
    }
}

pub(super) fn lower_instruction(instruction: &mut Instruction) {
    if let Some(name) = name_of(instruction) {
        let (arguments, results) =
            (instruction.operands().to_vec(), instruction.results().to_vec());
        *instruction = Instruction::Rewrite(Call { name: name.into(), arguments, results });
    }
}

pub(super) fn lower_test(test: &mut Test) {
    let name = match test {
        Test::Equivalent(..) => ARE_EQUIVALENT.into(),
        Test::IsArgument(_, index) => format!("{IS_ARGUMENT}{index}").into(),
        _ => return,
    };
    let call = Call { name, arguments: test.operands().to_vec(), results: Vec::new() };
    *test = Test::Constraint { call, negated: false };
}

/// The typed instruction that a call of one of the [`REWRITES`] stands for.
pub(super) fn instruction(call: &Call, vars: &Vars, span: Span) -> Result<Instruction, Diagnostic> {
    use Kind::{Operation, Value, Values};
    let (arguments, results) = (&call.arguments, &call.results);
    let query = |query: fn(Var) -> Query| Instruction::Let(results[0], query(arguments[0]));
    Ok(match (call.name.as_str(), &vars.kinds(arguments)[..], &vars.kinds(results)[..]) {
        ("get_class_vals", [Value], [Values]) => query(Query::ClassValues),
        ("get_class_representative", [Value], [Value]) => query(Query::ClassRepresentative),
        ("get_class_result", [Value], [Value]) => query(Query::ClassResult),
        ("get_class_results", [Values], [Values]) => query(Query::ClassResults),
        ("dedup", [Operation], [Operation]) => {
            Instruction::Dedup { result: results[0], op: arguments[0] }
        }
        ("union", [Value, Value] | [Operation | Values, Values], []) => {
            Instruction::Union(arguments[0], arguments[1])
        }
        (REPLACE_USES, [Value, Value] | [Operation | Values, Values], []) => {
            Instruction::ReplaceUses(arguments[0], arguments[1])
        }
        _ => return Err(ill_typed(call, vars, span)),
    })
}

/// Whether a call has the name of an `ematch` constraint.
pub(super) fn is_ematch_test(call: &Call) -> bool {
    call.name == ARE_EQUIVALENT || argument_tested_by(call).is_some()
}

fn argument_tested_by(call: &Call) -> Option<u32> {
    call.name.strip_prefix(IS_ARGUMENT)?.parse().ok()
}

/// The typed test that a call stands for, if it is one.
fn test(call: &Call, vars: &Vars, span: Span) -> Result<Option<Test>, Diagnostic> {
    if !is_ematch_test(call) {
        return Ok(None);
    }
    match (argument_tested_by(call), &vars.kinds(&call.arguments)[..], &call.results[..]) {
        (Some(index), [Kind::Value], []) => Ok(Some(Test::IsArgument(call.arguments[0], index))),
        (None, [Kind::Value, Kind::Value], []) => {
            Ok(Some(Test::Equivalent(call.arguments[0], call.arguments[1])))
        }
        _ => Err(ill_typed(call, vars, span)),
    }
}

fn ill_typed(call: &Call, vars: &Vars, span: Span) -> Diagnostic {
    let list = |list| Kind::list(&vars.kinds(list));
    let expected = match call.name.as_str() {
        "get_class_vals" => "takes a value and gives a range of values",
        "get_class_representative" | "get_class_result" => "takes a value and gives a value",
        "get_class_results" => "takes a range of values and gives one",
        "dedup" => "takes an operation and gives one",
        "union" | REPLACE_USES => {
            "takes two values, an operation and a range, or two ranges, and gives nothing"
        }
        ARE_EQUIVALENT => "takes two values and gives nothing",
        _ => "takes a value and gives nothing",
    };
    let (name, arguments, results) = (&call.name, list(&call.arguments), list(&call.results));
    let message = format!("'{name}' {expected}, but is used as {arguments} -> {results}");
    Diagnostic::error(span, message)
}

fn raise_instruction(raised: &mut Instruction, vars: &Vars, span: Span) -> Result<(), Diagnostic> {
    if let Instruction::Rewrite(call) = raised
        && REWRITES.contains(&call.name.as_str())
    {
        *raised = instruction(call, vars, span)?;
    }
    Ok(())
}

/// Turns the calls in a program into typed steps. A negated constraint has none, and stays.
pub(super) fn raise_match(program: &mut matcher::Program) -> Result<(), Diagnostic> {
    for matcher in &mut program.matchers {
        raise_scope(&mut matcher.body, &matcher.vars)?;
    }
    for rewriter in &mut program.rewriters {
        for instruction in &mut rewriter.body {
            raise_instruction(&mut instruction.node, &rewriter.vars, instruction.span)?;
        }
    }
    Ok(())
}

fn raise_scope(scope: &mut matcher::Scope, vars: &Vars) -> Result<(), Diagnostic> {
    for step in scope {
        match &mut step.node {
            Step::Do(instruction) => raise_instruction(instruction, vars, step.span)?,
            Step::Test(Test::Constraint { call, negated: false }) => {
                if let Some(test) = test(call, vars, step.span)? {
                    step.node = Step::Test(test);
                }
            }
            Step::Test(_) => {}
            other => other.scopes_mut().try_for_each(|scope| raise_scope(scope, vars))?,
        }
    }
    Ok(())
}

/// Turns the calls in a function into typed instructions and tests.
pub(super) fn raise_function(function: &mut pdl_interp::Function) -> Result<(), Diagnostic> {
    for block in &mut function.blocks {
        for instruction in &mut block.instructions {
            raise_instruction(&mut instruction.node, &function.vars, instruction.span)?;
        }
        if let Terminator::Test { test: raised, on_true, on_false } = &mut block.terminator.node
            && let Test::Constraint { call, negated } = raised
            && let Some(typed) = test(call, &function.vars, block.terminator.span)?
        {
            if *negated {
                std::mem::swap(on_true, on_false);
            }
            *raised = typed;
        }
    }
    Ok(())
}

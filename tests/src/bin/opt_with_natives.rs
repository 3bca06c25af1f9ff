//! An `ematch-opt` with the ops and natives that the conformance file on natives expects, and a
//! native that panics.

use std::process::ExitCode;

use ematch::cli::Driver;
use ematch::natives::{Context, Op, Value};
use ematch::{Dialects, Error, Natives, Type};
use ematch_runtime::ir::Source;

const TEST_DIALECT: &str = "version 1
dialect test

op attr_sized_operands
  operands a*: any, b*: any, c: any, d*: any

op attr_sized_results
  results a*: any, b*: any, c: any, d*: any
";

fn main() -> Result<ExitCode, Error> {
    let mut dialects = Dialects::default();
    dialects.load(Source::new("test.dialect", TEST_DIALECT))?;
    Ok(Driver::new().dialects(dialects).natives(constraints().and(rewrites())).main())
}

fn single() -> Type {
    "f32".parse().expect("f32 is a type")
}

fn constraints() -> Natives {
    let is_success = |cx: &Context, op| cx.name(op) == "test.success_op";
    Natives::new()
        .constraint("single_entity_constraint", |cx: &mut Context, op: Op| cx.name(op) == "test.op")
        .constraint("multi_entity_constraint", |cx: &mut Context, _: Op, op: Op| {
            cx.name(op) == "test.op"
        })
        .constraint("multi_entity_var_constraint", |values: Vec<Value>, types: Vec<Type>| {
            values.len() == 2 && types.len() == 2
        })
        .constraint("op_constr_return_type", move |cx: &mut Context, op: Op| {
            is_success(cx, op).then(single)
        })
        .constraint("op_constr_return_type_range", move |cx: &mut Context, op: Op, n: usize| {
            is_success(cx, op).then(|| vec![single(); n])
        })
        .constraint("op_multiple_returns_failure", |_: Op| None::<(Type, Type)>)
}

fn rewrites() -> Natives {
    Natives::new()
        .rewrite("rewriter", |cx: &mut Context, root: Op, value: Value| {
            cx.create("test.success", &[value], &[], &[])?;
            cx.erase(root)
        })
        .rewrite("creator", |cx: &mut Context, _: Op| cx.create("test.success", &[], &[], &[]))
        .rewrite("var_creator", |cx: &mut Context, op: Op| {
            let operands = cx.operands(op);
            let types: Vec<_> = operands.iter().map(|&it| cx.type_of(it).clone()).collect();
            (operands, types)
        })
        .rewrite("str_creator", || "test.str")
        .rewrite("type_creator", single)
        .rewrite("panics", || -> Type { panic!("a native has a bug") })
}

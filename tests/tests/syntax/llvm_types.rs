//! Types within those of `llvm`, which are kept as text.

use ematch_runtime::ir::{Module, Type};

use crate::{GENERIC, print};

#[test]
fn a_nested_type_has_one_spelling() {
    for (written, printed) in [
        ("!llvm.struct<(!llvm.ptr,vector<4 x i32>)>", "!llvm.struct<(ptr, vector<4xi32>)>"),
        ("!llvm.array<2x!llvm.i8>", "!llvm.array<2 x !llvm.i8>"),
    ] {
        assert_eq!(written.parse::<Type>().unwrap().to_string(), printed);
    }
}

#[test]
fn no_two_marks_are_joined() {
    for fields in
        ["vector< = i32>", "ptr<= 1>", "array<b - >", "! tuple", "vector<! tuple>", "a / / b"]
    {
        let text = format!("!llvm.struct<({fields})>");
        assert_eq!(text.parse::<Type>().unwrap().to_string(), text);
    }
}

#[test]
fn a_function_with_odd_types_is_read_back_from_both_forms() {
    for signature in [
        "() -> !llvm.",
        "(!llvm.i8, !llvm.x, !llvm....)",
        "((i32) -> i32)",
        "(!llvm.ptr<= 1>, tuple<!a.b<= 1>>)",
    ] {
        let module = Module::parse(&format!("llvm.func @f{signature}")).unwrap();
        let custom = module.to_string();
        assert!(custom.contains(signature), "{custom}");
        assert_eq!(Module::parse(&print(&module, &[GENERIC])).unwrap().to_string(), custom);
    }
}

#[test]
fn a_name_that_a_bracket_would_turn_into_an_arrow_is_refused() {
    let error = Module::parse("llvm.func @f(tuple<!a.b- >)").unwrap_err();
    assert!(error.message().ends_with("cannot end in '-'"));
}

#[test]
fn a_function_type_that_custom_syntax_would_change_is_refused() {
    for ty in ["void (i032)", "void (tuple<i1,i1>)", "void (nothing)"] {
        let properties = format!("function_type = !llvm.func<{ty}>, sym_name = \"f\"");
        let error = Module::parse(&format!("\"llvm.func\"() <{{{properties}}}> ({{}}) : () -> ()"));
        assert!(error.unwrap_err().message().ends_with("to be an LLVM function type"));
    }
}

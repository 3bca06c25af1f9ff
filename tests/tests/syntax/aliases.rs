//! Long types and attributes of dialects stay shared, however they nest.

use ematch_runtime::ir::{Attribute, Module, Type};

use crate::{DEBUG_INFO, GENERIC, LOCAL_SCOPE, reprint};

/// Aliases `a0` to `a{length}`, each of which is `step` with the one before for each `@`.
fn chain(sigil: char, first: &str, step: &str, length: usize) -> String {
    let definition =
        |n: usize| format!("{sigil}a{} = {}\n", n + 1, step.replace('@', &format!("{sigil}a{n}")));
    format!("{sigil}a0 = {first}\n{}", (0..length).map(definition).collect::<String>())
}

fn attribute_of(module: &Module) -> &Attribute {
    module[module.root()].attributes.get("t.a").unwrap()
}

#[test]
fn a_dag_is_printed_in_step_with_its_input() {
    for (sigil, first, step) in [
        ('#', "#t.leaf", "#t.pair<@, @>"),
        ('#', "1", "#t.at<loc(fused<@>[\"f\":1:2]), distinct[0]<>, [@]>"),
        ('!', "i8", "!t.pair<@, @>"),
        ('!', "i8", "!llvm.struct<(@, array<2 x @>)>"),
    ] {
        let text =
            format!("{}module attributes {{t.a = {sigil}a80}} {{}}", chain(sigil, first, step, 80));
        for options in [&[][..], &[GENERIC, DEBUG_INFO], &[LOCAL_SCOPE]] {
            let printed = reprint(&text, options);
            assert!(printed.len() < 4 * text.len() + 20_000, "{step}: {} bytes", printed.len());
            let modules = [&text, &printed].map(|text| Module::parse(text).unwrap());
            assert_eq!(attribute_of(&modules[0]), attribute_of(&modules[1]), "{step}");
            assert!(attribute_of(&modules[0]).to_string().len() < 100);
        }
    }
}

#[test]
fn a_long_name_is_the_same_in_place_and_through_an_alias() {
    let name = format!("!t.{}", "long".repeat(20));
    let aliased = format!("!a = {name}\nmodule attributes {{t.a = !t.box<!a>}} {{}}");
    let in_place = format!("module attributes {{t.a = !t.box<{name}>}} {{}}");
    let modules = [aliased, in_place].map(|text| Module::parse(&text).unwrap());
    assert_eq!(attribute_of(&modules[0]), attribute_of(&modules[1]));
    let function = format!("llvm.func @f({name})");
    assert_eq!(reprint(&reprint(&function, &[GENERIC]), &[]), reprint(&function, &[]));
}

#[test]
fn a_dialects_text_defines_no_alias() {
    let op = "\"t.op\"() {a = #t.dot<x #name = [1]>} : () -> ()\n";
    let printed = reprint(&op.repeat(3), &[DEBUG_INFO]);
    assert_eq!(reprint(&printed, &[DEBUG_INFO]), printed);
}

#[test]
fn a_chain_may_be_deeper_than_the_stack() {
    let aliases = chain(
        '#',
        "#t.leaf",
        "#t.with_a_name_that_is_long_enough_to_be_shared_each_time<@>",
        30_000,
    );
    let printed = reprint(&format!("{aliases}module attributes {{t.a = #a30000}} {{}}"), &[]);
    assert!(printed.ends_with("module attributes {t.a = #a29999} {\n}\n"));
}

#[test]
fn a_type_is_the_same_with_and_without_aliases() {
    let inner =
        r#"struct<"a name that is long enough for the type to be shared", (i32, array<2 x f32>)>"#;
    let whole = format!("!llvm.struct<(ptr, {inner})>");
    let text = format!(
        "!inner = !llvm.{inner}
         llvm.func @f(%s: !llvm.struct<(!llvm.ptr,!inner)>) -> f32 {{
           %0 = llvm.extractvalue %s[1] : {whole}
           %1 = llvm.extractvalue %0[1, 0] : !inner
           llvm.return %1 : f32
         }}"
    );
    assert!(reprint(&text, &[]).contains("@f(%arg0: !llvm.struct<(ptr, !inner)>)"));
    assert!(reprint(&text, &[LOCAL_SCOPE]).contains(&format!("@f(%arg0: {whole})")));
    assert_eq!(whole.parse::<Type>().unwrap().to_string(), whole);
}

#[test]
fn dags_that_differ_in_one_leaf_differ() {
    let module = |leaf| {
        let aliases = chain('#', leaf, "#t.pair<@, @>", 60);
        Module::parse(&format!("{aliases}module attributes {{t.a = #a60}} {{}}")).unwrap()
    };
    assert_ne!(attribute_of(&module("1")), attribute_of(&module("2")));
}

#[test]
fn a_use_before_an_equals_sign_defines_nothing() {
    let text = r#"#variable = #llvm.di_local_variable<scope = #llvm.di_subprogram<>, name = "a_variable">
module {
  llvm.func @f(%arg0: i32 loc(#late)) {
    llvm.intr.dbg.value #variable = %arg0 : i32 loc(#late)
    llvm.return
  }
}
#late = loc("f.c":1:2)"#;
    assert!(reprint(text, &[]).contains("llvm.intr.dbg.value #variable = %arg0 : i32\n"));
}

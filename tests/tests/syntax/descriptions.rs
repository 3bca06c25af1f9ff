//! Dialect descriptions of a user's own.

use ematch_runtime::ir::{Dialects, Effects, Error, Module, Source, Type};

use crate::{GENERIC, print};

const CIRCT: &str = include_str!("../../../examples/dialects/circt.dialect");
const CHECKSUM: &str = include_str!("../../../examples/dialects/checksum.mlir");

fn load(text: &str) -> Result<Dialects, Error> {
    let mut dialects = Dialects::default();
    dialects.load(Source::new("my.dialect", text)).map(|()| dialects)
}

fn parse(text: &str, dialects: &Dialects) -> Result<Module, Error> {
    Module::parse_with(Source::new("in.mlir", text), dialects)
}

#[test]
fn every_built_in_description_loads() {
    let dialects = Dialects::default();
    assert!(dialects.names().iter().all(|name| !dialects.ops_of(name).is_empty()));
}

#[test]
fn circt_converts_between_custom_and_generic_syntax() {
    let circt = load(CIRCT).unwrap();
    let generic = print(&parse(CHECKSUM, &circt).unwrap(), &[GENERIC]);
    assert!(generic.contains(r#""comb.extract"(%arg0) <{lowBit = 8 : i32}> : (i16) -> i8"#));
    assert_eq!(parse(&generic, &circt).unwrap().to_string(), CHECKSUM);
    assert_eq!(print(&Module::parse(&generic).unwrap(), &[GENERIC]), generic);
}

#[test]
fn a_description_gives_effects_and_result_types() {
    let circt = load(CIRCT).unwrap();
    assert_eq!(circt.effects("comb.divu"), Effects::Pure);
    assert_eq!(circt.effects("hw.instance"), Effects::Ordered);
    let operands = [Type::integer(3), Type::integer(4)];
    let results = circt.infer_results("comb.concat", &operands, &Default::default());
    assert_eq!(results, Some(vec![Type::integer(7)]));
}

#[test]
fn an_optional_last_part_does_not_take_the_next_line() {
    let description = "version 1
dialect my
op values
  operands all*: i32
  format attr-dict $all
op text
  properties text?: string
  format attr-dict ($text^)?
op jump
  traits terminator
  successors to*
  format attr-dict $to";
    let dialects = load(description).unwrap();
    let text = r#"module {
  func.func @f(%arg0: i32) {
    vector.print
    %0:2 = "t.pair"() : () -> (i32, i32)
    my.values
    %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
    my.text
    "t.use"(%0#1, %sum) : (i32, i32) -> ()
    my.jump
  ^bb1:  // no predecessors
    return
  }
}
"#;
    let printed = parse(text, &dialects).unwrap().to_string();
    assert_eq!(printed.replace(" \n", "\n").trim_end(), text.trim_end());

    let broken = "func.func @f(%x: i32) { my.values\n %x, %x my.text\n \"a\" return }";
    let printed = parse(broken, &dialects).unwrap().to_string();
    assert!(printed.contains("my.values %arg0, %arg0\n    my.text \"a\"\n"), "{printed}");
}

#[test]
fn a_file_may_add_to_a_built_in_dialect() {
    let more = load(
        "version 1 dialect llvm op fence\n properties ordering: Ordering\n format $ordering attr-dict",
    );
    let module = parse("llvm.fence acquire", &more.unwrap()).unwrap();
    assert!(print(&module, &[GENERIC]).contains(r#""llvm.fence"() <{ordering = 4 : i64}>"#));
}

#[test]
fn a_case_may_use_the_top_bit_of_its_storage() {
    for (definition, case, stored) in [
        ("enum E: i1 { no, yes }", "yes", "true"),
        ("enum E: i8 { high = 200 }", "high", "-56 : i8"),
        ("flags E: i64 { low = 1, top = 0x8000000000000000 }", "low, top", "-9223372036854775807"),
    ] {
        let op = "op a properties p: E format $p attr-dict";
        let dialects = load(&format!("version 1 dialect my {definition} {op}")).unwrap();
        let module = parse(&format!("my.a {case}"), &dialects).unwrap();
        assert_eq!(module.to_string(), format!("module {{\n  my.a {case}\n}}\n"));
        assert!(print(&module, &[GENERIC]).contains(&format!("p = {stored}")));
    }
}

#[test]
fn flags_have_one_spelling_in_any_storage_and_at_any_depth() {
    let dialects = load("version 1 dialect my flags Mode: #my<mode> { x = 1, y }").unwrap();
    let op = r#""t.a"() {a = #my<mode y,x>, b = {c = #arith.overflow<nuw,nsw>}} : () -> ()"#;
    let printed = parse(op, &dialects).unwrap().to_string();
    assert!(printed.contains("{a = #my<mode x, y>, b = {c = #arith.overflow<nsw, nuw>}}"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for line_end in ["\r\n", "\r"] {
        let circt = load(&format!("\u{feff}{}", CIRCT.replace('\n', line_end))).unwrap();
        assert_eq!(parse(CHECKSUM, &circt).unwrap().to_string(), CHECKSUM);
    }
}

#[test]
fn faulty_descriptions_are_refused() {
    for (text, message) in [
        ("op a effects free", "unknown kind of effects 'free'; the choices are pure,"),
        ("op a, a", "'my.a' is described already"),
        ("op a : Missing", "unknown class 'Missing'"),
        ("op a operands x: int", "unknown type constraint 'int'"),
        ("op a operands x: any, x: any", "the op has a 'x' already"),
        ("op a types x = y", "the op declares no 'x' above"),
        ("op a properties p: bool = 3", "this default is not: bool attribute"),
        ("op a operands x: i1 format attr-dict", "the format leaves out $x"),
        ("op a operands x: any format $x attr-dict", "the type of 'x' is unknown"),
        ("op a operands x: i1 format $x", "a format needs `attr-dict`"),
        ("op a operands x?: i1 format ($x)? attr-dict", "needs an anchor"),
        ("op a operands x: i1 format custom<Callee>($x) attr-dict", "'Callee' takes"),
        ("amend a effects pure", "'my.a' is not described above"),
        ("op a computes llvm.add", "'llvm.add' is no op of `arith` or `math`"),
        ("op a computes arith.addi", "do not fit those of 'arith.addi'"),
        ("op a poison select", "this rule needs 3 operands"),
        ("op a properties p: i64 poison_flags p", "a poison flag is optional"),
        ("op a operands x: i1 runs x: loop", "'x' is no region"),
        ("enum E: i64 { a, a }", "'a' is a case already"),
        ("enum E: i1 { a, b, c }", "a case must fit in 1 bits"),
    ] {
        let error = load(&format!("version 1 dialect my\n{text}")).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert!(error.to_string().starts_with("my.dialect:2:"), "{error}");
    }
    assert!(load("version 2").unwrap_err().message().contains("ematch reads version 1"));
}

#[test]
fn the_size_of_a_description_is_limited() {
    let list =
        |count, item: &str| -> Vec<_> { (0..count).map(|n| format!("x{n}{item}")).collect() };
    let refusal =
        |text: String| load(&format!("version 1 dialect my {text}")).unwrap_err().to_string();
    let operands = |count| list(count, ": any").join(", ");
    assert!(refusal(format!("op a operands {}", operands(129))).contains("at most 128 parts"));
    assert!(
        refusal(format!("enum E: i64 {{ {} }}", list(1025, "").join(", "))).contains("1024 cases")
    );
}

#[test]
fn a_faulty_file_adds_nothing() {
    let mut dialects = Dialects::default();
    assert!(dialects.load(Source::new("my.dialect", "version 1 dialect my op a op a")).is_err());
    assert!(dialects.op("my.a").is_none());
}

#[test]
fn a_hardware_module_with_a_cycle_is_optimised_in_its_own_dialect() {
    let text = include_str!("../../../examples/dialects/accumulator.mlir");
    let mut module = parse(text, &load(CIRCT).unwrap()).unwrap();
    ematch::Optimizer::new(&ematch::library::Library).run(&mut module).unwrap();
    let body = "
    %0 = comb.add %1, %arg1 : i8
    %1 = seq.compreg %0, %arg0 : i8
    hw.output %1 : i8";
    assert!(module.to_string().contains(body), "{module}");
}

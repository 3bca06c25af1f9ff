//! Descriptions that are made from a dialect's ODS.

use ematch_runtime::ir::{Dialects, Effects, Module, Source, Trait, import_ods};
use ematch_tests::outside::{mlir_tool, run_mlir};
use snapbox::{assert_data_eq, str};

use crate::mlir_opt::mlir_opt;
use crate::{GENERIC, print};

/// The fields of a dump that one small op needs.
const DUMP: &str = include_str!("fixtures/toy.json");

fn dump_of(definitions: &str) -> Source {
    let headers = mlir_tool("../include");
    let arguments = ["--dump-json", "-I", headers.to_str().unwrap()];
    Source::new("dump.json", run_mlir("llvm-tblgen", &arguments, definitions))
}

fn loaded(dump: Source) -> Dialects {
    let mut dialects = Dialects::default();
    dialects.load(dump).unwrap();
    dialects
}

fn parse(text: &str, dialects: &Dialects) -> Module {
    let module = Module::parse_with(Source::new("in.mlir", text), dialects).unwrap();
    assert!(module.warnings().is_empty());
    module
}

#[test]
fn a_dump_becomes_a_description() {
    for dump in [DUMP.to_owned(), format!("\u{feff}{}", DUMP.replace('\n', "\r\n"))] {
        let source = Source::new("toy.json", dump);
        assert_data_eq!(
            import_ods(&source).unwrap().description,
            str![[r#"
version 1
dialect toy

op neg
  operands x: float
  results y: float
  properties times: i64 = 1
  effects may_trap
  types x = y
  format $x (`times` $times^)? attr-dict `:` type($y)

"#]]
        );
        assert_eq!(loaded(source).effects("toy.neg"), Effects::MayTrap);
    }
}

#[test]
fn what_is_no_dump_is_refused() {
    for (text, message) in [
        (
            "{\n  \"a\": }",
            "f.json:2:8: error: expected what `llvm-tblgen --dump-json` prints, but this is no JSON",
        ),
        ("def X;", "this is no JSON"),
        ("[1]", "this JSON has no \"!instanceof\""),
        ("{\"!instanceof\": {\"Op\": []}}", "this dump defines no op"),
        ("{\"!instanceof\": {\"Op\": [\"X\"]}, \"X\": {}}", "the op \"X\" has no valid name"),
    ] {
        let error = import_ods(&Source::new("f.json", text)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn records_that_refer_to_themselves_end() {
    let dump = DUMP
        .replace(
            r#"["Pred", "CPred"]"#,
            r#"["Or"], "children": [{"def": "IsFloat"}, {"def": "IsFloat"}]"#,
        )
        .replace(
            r#""effects": []"#,
            r#""effects": [], "traits": [{"def": "NoEffect"}, {"def": "NoEffect"}]"#,
        )
        .replace(r#""defaultValue""#, r#""baseAttr": {"def": "Times"}, "defaultValue""#);
    let description = import_ods(&Source::new("toy.json", dump)).unwrap().description;
    assert!(description.contains("operands x: any"), "{description}");
}

#[test]
#[ignore = "needs llvm-tblgen and MLIR's headers"]
fn a_dialect_of_ones_own_needs_nothing_written_by_hand() {
    let dump = dump_of(include_str!("fixtures/toy.td"));
    let omissions = import_ods(&dump).unwrap().omissions;
    assert_eq!(omissions, ["toy.get: generic form only: custom<Mine> is written in C++"]);
    let toy = loaded(dump);
    let effects = ["toy.add", "toy.get", "toy.put"].map(|op| toy.effects(op));
    assert_eq!(effects, [Effects::Pure, Effects::MayTrap, Effects::Ordered]);
    assert!(toy.has_trait("toy.add", Trait::Commutative));

    let program = "func.func @f(%b: !toy.box<2>, %i: i32, %f: f32) {
      %0 = toy.add %i, %i fast : i32
      toy.put %b quiet values(%f, %f) at %0 <{tries = 3}> {note} : <2>
      return
    }";
    let module = parse(program, &toy);
    let put = "toy.put %arg0 at %0 values(%arg2, %arg2) quiet <{tries = 3 : i64}> {note} : <2>";
    assert!(module.to_string().contains(put), "{module}");
    assert!(print(&module, &[GENERIC]).contains(r#""toy.add"(%arg1, %arg1) <{mode = 3 : i32}>"#));
}

#[test]
#[ignore = "needs llvm-tblgen, mlir-opt and MLIR's headers"]
fn dialects_that_are_not_built_in_print_as_in_mlir() {
    for (file, body) in [
        (
            "Shape/IR/ShapeOps",
            r#"%0 = shape.shape_of %t : tensor<?xf32> -> !shape.shape
               %1 = shape.meet %0, %0, error = "no" : !shape.shape, !shape.shape -> !shape.shape
               %2 = shape.cstr_require %c, "holds"
               %3 = shape.assuming_all %2, %2
               %4 = shape.from_extents %n, %n : index, index"#,
        ),
        (
            "XeGPU/IR/XeGPU",
            "%0 = xegpu.load %m[%n], %c <{l1_hint = #xegpu.cache_hint<cached>}> : memref<4xf32>, index, i1 -> f32
             xegpu.fence memory_kind = global, fence_scope = workgroup",
        ),
    ] {
        let dialects = loaded(dump_of(&format!("include \"mlir/Dialect/{file}.td\"")));
        let parameters = "%t: tensor<?xf32>, %m: memref<4xf32>, %c: i1, %i: i32, %n: index";
        let program = format!("func.func @f({parameters}) {{\n{body}\nreturn\n}}");
        let [custom, generic] = [&[][..], &[GENERIC]].map(|it| mlir_opt(&program, it).unwrap());
        for input in [&program, &custom, &generic] {
            let module = parse(input, &dialects);
            assert_eq!(module.to_string().trim_end(), custom.trim_end());
            assert_eq!(print(&module, &[GENERIC]).trim_end(), generic.trim_end());
        }
    }
}

#[test]
#[ignore = "needs llvm-tblgen and MLIR's headers"]
fn a_write_stays_one_and_only_a_plain_value_is_a_constant() {
    let mut dialects = loaded(dump_of(
        r#"include "mlir/IR/OpBase.td"
           include "mlir/Interfaces/SideEffectInterfaces.td"
           def My : Dialect { let name = "my"; }
           class Gives<string name, dag inputs, list<Trait> traits = []> : Op<My, name, traits> {
             let arguments = inputs;
             let results = (outs I32);
           }
           def My_Plain : Gives<"plain", (ins I32Attr:$value), [Pure, ConstantLike]>;
           def My_Scaled : Gives<"scaled", (ins I32Attr:$value, I32Attr:$by), [Pure, ConstantLike]>;
           def My_Swap : Gives<"swap", (ins Arg<AnyMemRef, "", [MemRead, MemWrite]>:$cell)>;
           def My_Tick : Gives<"tick", (ins), [MemoryEffects<[MemWrite]>]>;
           def My_Peek : Gives<"peek", (ins Arg<AnyMemRef, "", [MemRead]>:$cell)>;"#,
    ));
    assert!(dialects.has_trait("my.plain", Trait::Constant));
    assert!(!dialects.has_trait("my.scaled", Trait::Constant));
    dialects.assume_pure("my");
    let effects = ["my.swap", "my.tick", "my.peek"].map(|name| dialects.effects(name));
    assert_eq!(effects, [Effects::Ordered, Effects::Ordered, Effects::Pure]);
}

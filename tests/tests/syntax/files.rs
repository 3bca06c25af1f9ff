//! What surrounds the ops of a file: aliases, locations, resources and encoding.

use ematch_runtime::ir::Module;
use snapbox::{assert_data_eq, str};

use crate::{DEBUG_INFO, LOCAL_SCOPE, reprint};

/// Every op and argument has a location, so that no file name is printed.
pub const ALIASES: &str = r#"
#shift = affine_map<(i) -> (i + 1)>
#here = loc("a.c":1:2)
!buffer = memref<4xf32, #shift>
module {
  func.func @f(%x: !buffer loc(#later)) {
    "foo.op"() <{q = #shift}> ({
      "foo.inner"() {m = affine_map<(i) -> (i * 2)>, s = affine_set<(i) : (i >= 0)>} : () -> () loc(#call)
    }) {d = distinct[7]<"x">, e = distinct[3]<>, m = affine_map<(i) -> (i * 3)>} : () -> () loc("n"(#here))
    "foo.op"() {r = dense_resource<used> : tensor<1xi8>} : () -> () loc(fused<#shift>[#here, "m"])
    return loc(unknown)
  } loc(#here)
} loc(unknown)
#later = loc("a.c":9:9)
#call = loc(callsite(#here at "b.c":3:4))
{-# dialect_resources: { builtin: { unused: "0x0100000001", used: "0x01000000ff" } } #-}
"#;

#[test]
fn aliases_are_named_anew() {
    assert_data_eq!(
        reprint(ALIASES, &[DEBUG_INFO]),
        str![[r##"
#distinct = distinct[0]<"x">
#loc2 = loc("a.c":9:9)
#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<(d0) -> (d0 * 2)>
#map2 = affine_map<(d0) -> (d0 * 3)>
#set = affine_set<(d0) : (d0 >= 0)>
module {
  func.func @f(%arg0: memref<4xf32, #map> loc("a.c":9:9)) {
    "foo.op"() <{q = #map}> ({
      "foo.inner"() {m = #map1, s = #set} : () -> () loc(#loc6)
    }) {d = #distinct, e = distinct[1]<>, m = #map2} : () -> () loc(#loc5)
    "foo.op"() {r = dense_resource<used> : tensor<1xi8>} : () -> () loc(#loc7)
    return loc(#loc)
  } loc(#loc1)
} loc(#loc)
#loc = loc(unknown)
#loc1 = loc("a.c":1:2)
#loc3 = loc("b.c":3:4)
#loc4 = loc("m")
#loc5 = loc("n"(#loc1))
#loc6 = loc(callsite(#loc1 at #loc3))
#loc7 = loc(fused<#map>[#loc1, #loc4])

{-#
  dialect_resources: {
    builtin: {
      used: "0x01000000FF"
    }
  }
#-}

"##]]
    );
}

#[test]
fn local_scope_has_no_aliases() {
    assert_data_eq!(
        reprint(ALIASES, &[LOCAL_SCOPE]),
        str![[r#"
module {
  func.func @f(%arg0: memref<4xf32, affine_map<(d0) -> (d0 + 1)>>) {
    "foo.op"() <{q = affine_map<(d0) -> (d0 + 1)>}> ({
      "foo.inner"() {m = affine_map<(d0) -> (d0 * 2)>, s = affine_set<(d0) : (d0 >= 0)>} : () -> ()
    }) {d = distinct[0]<"x">, e = distinct[1]<>, m = affine_map<(d0) -> (d0 * 3)>} : () -> ()
    "foo.op"() {r = dense_resource<used> : tensor<1xi8>} : () -> ()
    return
  }
}

"#]]
    );
}

#[test]
fn aliases_are_expanded_in_the_text_of_dialects() {
    let input = r##"
        !word = i32
        #list = [1, !word]
        "foo.op"() {a = #foo.bar<#list, !foo.box<!word>, "#list", #list.x, #unknown>} : () -> ()
    "##;
    assert_data_eq!(
        reprint(input, &[]),
        str![[r##"
module {
  "foo.op"() {a = #foo.bar<[1, i32], !foo.box<i32>, "#list", #list.x, #unknown>} : () -> ()
}

"##]]
    );
}

#[test]
fn the_resources_of_other_tools_are_kept() {
    let input = r#"{-# external_resources: { tool: { flag: true, "a b": "text" } } #-}"#;
    assert_data_eq!(
        reprint(input, &[]),
        str![[r#"
module {
}

{-#
  external_resources: {
    tool: {
      flag: true,
      "a b": "text"
    }
  }
#-}

"#]]
    );
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let windows = format!("\u{feff}// Comment.{ALIASES}").replace('\n', "\r\n");
    assert_eq!(reprint(&windows, &[DEBUG_INFO]), reprint(ALIASES, &[DEBUG_INFO]));
}

#[test]
fn faulty_aliases_are_refused() {
    for (input, message) in [
        ("#a = 1\n#a = 2", "redefinition of attribute alias id 'a'"),
        ("!a.b = i1", "type names with a '.' are reserved for dialect-defined names"),
        ("#a = [#a]", "undefined symbol alias id 'a'"),
        ("module {} loc(#a)", "operation location alias was never defined"),
        ("module {} loc(#a)\n#a = loc(#a)", "undefined symbol alias id 'a'"),
        ("module {} loc(#a)\n#a = 1", "expected location, but found '1 : i64'"),
    ] {
        assert_eq!(Module::parse(input).unwrap_err().message(), message);
    }
}

#[test]
fn a_module_that_is_not_written_stands_before_the_first_line() {
    assert_eq!(reprint("", &[DEBUG_INFO]), "module {\n} loc(#loc)\n#loc = loc(\"<input>\":0:0)\n");
}

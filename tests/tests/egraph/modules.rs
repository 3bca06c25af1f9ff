//! Walking and editing a module, and the kinds of errors.

use ematch::ir::{NewOperation, OpId, Position};
use ematch::{Attribute, Dialects, ErrorKind, Module, Optimizer, Patterns, Source, Type};

const LOOP: &str = "
    func.func @f(%n: index, %x: i32, %memory: memref<i32>) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      scf.for %i = %zero to %n step %one {
        %square = arith.muli %x, %x overflow<nsw> : i32
        memref.store %square, %memory[] : memref<i32>
      }
      return
    }";

fn named(module: &Module, name: &str) -> OpId {
    module.top().walk().find(|op| op.name() == name).unwrap().id()
}

#[test]
fn a_module_is_walked_through_ops_regions_blocks_and_values() {
    let module = Module::parse(LOOP).unwrap();
    let pure: Vec<_> = module.top().walk().filter(|op| op.is_pure()).map(|op| op.name()).collect();
    assert_eq!(pure, ["arith.constant", "arith.constant", "arith.muli"]);

    let square = module.operation(named(&module, "arith.muli")).unwrap();
    let (x, body) = (square.operands().next().unwrap(), square.block().unwrap());
    assert_eq!((x.defining_op(), x.index(), x.ty()), (None, 1, &Type::integer(32)));
    assert_eq!(square.parent().unwrap().regions().collect::<Vec<_>>(), [body.region()]);
    assert_eq!(
        body.operations().map(|op| op.name()).collect::<Vec<_>>(),
        ["arith.muli", "memref.store", "scf.yield"]
    );
    assert_eq!(square.attributes().map(|(name, _)| name).collect::<Vec<_>>(), ["overflowFlags"]);
    assert_eq!(square.error("here").line_and_column(), Some((6, 19)));
}

#[test]
fn a_pass_moves_creates_and_erases_ops() {
    let mut module = Module::parse(LOOP).unwrap();
    let [square, store, for_loop] =
        ["arith.muli", "memref.store", "scf.for"].map(|it| named(&module, it));
    let mut editor = module.edit();
    editor.move_to(square, Position::Before(for_loop)).unwrap();
    editor.set_attribute(square, "overflowFlags", None).unwrap();
    editor.set_attribute(square, "my.mark", Attribute::unit()).unwrap();

    let once = NewOperation::new("scf.execute_region").results([]).regions(1);
    let once = editor.create(Position::After(square), once).unwrap();
    let region = editor.operation(once).unwrap().regions().next().unwrap().id();
    let (block, _) = editor.add_block(region, &[]);
    editor.move_to(store, Position::End(block)).unwrap();
    editor.create(Position::End(block), NewOperation::new("scf.yield")).unwrap();
    editor.erase(for_loop).unwrap();
    for constant in Vec::from_iter(editor.top().walk().filter(|op| op.is_pure()).map(|op| op.id()))
    {
        if editor.results(constant).iter().all(|&value| editor.users(value).is_empty()) {
            editor.erase(constant).unwrap();
        }
    }

    let expected = "
        func.func @f(%n: index, %x: i32, %memory: memref<i32>) {
          %square = arith.muli %x, %x {my.mark} : i32
          scf.execute_region {
            memref.store %square, %memory[] : memref<i32>
            scf.yield
          }
          return
        }";
    module.verify().unwrap();
    assert_eq!(module.to_string(), Module::parse(expected).unwrap().to_string());
}

#[test]
fn an_edit_that_would_leave_a_dangling_id_is_refused() {
    let mut module = Module::parse(LOOP).unwrap();
    let [square, store, for_loop] =
        ["arith.muli", "memref.store", "scf.for"].map(|it| named(&module, it));
    let (before, top, mut editor) = (module.to_string(), module.top().id(), module.edit());
    let value = editor.results(square)[0];
    let refusals = [
        editor.erase(square),
        editor.erase(top),
        editor.replace(square, &[]),
        editor.replace(square, &[value]),
        editor.move_to(for_loop, Position::Before(store)),
        editor.move_to(square, Position::After(top)),
        editor.create(Position::Before(store), NewOperation::new("my.op")).map(drop),
    ];
    assert!(
        refusals.iter().all(|it| it.as_ref().is_err_and(|it| it.kind() == ErrorKind::Invalid)),
        "{refusals:?}"
    );
    assert_eq!(editor.to_string(), before);

    editor.erase(for_loop).unwrap();
    assert!(editor.operation(store).is_none() && editor.value(value).is_none());
    assert!(editor.erase(store).is_err() && editor.set_operands(top, &[value]).is_err());
}

#[test]
fn an_op_is_not_replaced_with_a_value_that_it_holds() {
    let text = "func.func @f(%x: i32) -> i32 {
      %r = scf.execute_region -> i32 {
        %square = arith.muli %x, %x : i32
        scf.yield %square : i32
      }
      return %r : i32
    }";
    let mut module = Module::parse(text).unwrap();
    let [holder, square] = ["scf.execute_region", "arith.muli"].map(|it| named(&module, it));
    let (before, mut editor) = (module.to_string(), module.edit());
    assert!(editor.replace(holder, &editor.results(square)).is_err());
    assert_eq!(editor.to_string(), before);
}

#[test]
fn errors_have_kinds() {
    ematch::patterns! { struct Wrong; wrong: arith.addi(_, one @ 1) => one; right: arith.addi(1, 1) => 2; }
    let two = "func.func @f() -> i8 { %1 = arith.constant 1 : i8  %2 = arith.addi %1, %1 : i8  return %2 : i8 }";
    let run = |optimizer: Optimizer<'_>| {
        optimizer.run(&mut Module::parse(two).unwrap()).unwrap_err().kind()
    };

    assert_eq!(Patterns::load("no such file").unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(Module::parse("func.func").unwrap_err().kind(), ErrorKind::Syntax);
    assert_eq!(
        Dialects::default().load(Source::new("", "op")).unwrap_err().kind(),
        ErrorKind::Syntax
    );
    assert_eq!(
        Module::parse("func.func @f() -> i8 { return }").unwrap_err().kind(),
        ErrorKind::Invalid
    );
    assert_eq!(run(Optimizer::new(&Wrong).enable("rigth")), ErrorKind::Rule);
    assert_eq!(run(Optimizer::new(&Wrong)), ErrorKind::Contradiction);
}

#[test]
fn a_library_error_suggests_a_call_and_no_flag() {
    ematch::patterns! { struct Mine; same: my.op(a) => a; }
    let module = Module::parse(
        r#"func.func @f(%x: i8) -> i8 { %0 = "my.op"(%x) : (i8) -> i8  return %0 : i8 }"#,
    );
    let saturated = Optimizer::new(&Mine).saturate(&module.unwrap()).unwrap();
    let [warning] = saturated.report().warnings() else { panic!("there is one warning") };
    assert!(warning.ends_with("`Dialects::assume_pure` for 'my.op'"), "{warning}");
    assert!(Module::parse("my.op").unwrap_err().message().ends_with("`Dialects::load`"));
}

#[test]
fn an_edit_that_custom_syntax_cannot_show_is_printed_in_generic_form() {
    let text = "func.func @f(%i: index) {
      %size = arith.constant 2 : index
      %0:2 = affine.delinearize_index %i into (4) : index, index
      return
    }";
    let mut module = Module::parse(text).unwrap();
    let [size, split] = ["arith.constant", "affine.delinearize_index"].map(|it| named(&module, it));
    let mut editor = module.edit();
    let index = editor.operation(split).unwrap().operands().next().unwrap().id();
    let size = editor.operation(size).unwrap().results().next().unwrap().id();
    editor.set_operands(split, &[index, size]).unwrap();
    assert!(module.to_string().contains("\"affine.delinearize_index\"(%arg0, %c2)"), "{module}");
}

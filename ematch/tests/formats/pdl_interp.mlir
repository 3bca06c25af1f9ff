module {
  pdl_interp.func @matcher(%arg0: !pdl.operation) {
    pdl_interp.check_operation_name of %arg0 is "arith.addi" -> ^bb2, ^bb1
  ^bb1:  // 7 preds: ^bb0, ^bb2, ^bb3, ^bb4, ^bb5, ^bb6, ^bb10
    pdl_interp.finalize
  ^bb2:  // pred: ^bb0
    pdl_interp.check_operand_count of %arg0 is 2 -> ^bb3, ^bb1
  ^bb3:  // pred: ^bb2
    pdl_interp.check_result_count of %arg0 is 1 -> ^bb4, ^bb1
  ^bb4:  // pred: ^bb3
    %0 = pdl_interp.get_operand 0 of %arg0
    pdl_interp.is_not_null %0 : !pdl.value -> ^bb5, ^bb1
  ^bb5:  // pred: ^bb4
    %1 = pdl_interp.get_operand 1 of %arg0
    pdl_interp.is_not_null %1 : !pdl.value -> ^bb6, ^bb1
  ^bb6:  // pred: ^bb5
    %2 = pdl_interp.get_result 0 of %arg0
    pdl_interp.is_not_null %2 : !pdl.value -> ^bb7, ^bb1
  ^bb7:  // pred: ^bb6
    %3 = pdl_interp.apply_rewrite "get_class_representative"(%1 : !pdl.value) : !pdl.value
    %4 = pdl_interp.apply_rewrite "get_class_result"(%2 : !pdl.value) : !pdl.value
    %5 = pdl_interp.get_value_type of %4 : !pdl.type
    %6 = pdl_interp.apply_rewrite "get_class_representative"(%0 : !pdl.value) : !pdl.value
    pdl_interp.record_match @rewriters::@add_comm(%3, %6, %5, %arg0 : !pdl.value, !pdl.value, !pdl.type, !pdl.operation) : benefit(1), generatedOps(["arith.addi"]), loc([%arg0]), root("arith.addi") -> ^bb9
  ^bb8:  // pred: ^bb9
    %7 = pdl_interp.apply_rewrite "get_class_vals"(%0 : !pdl.value) : !pdl.range<value>
    pdl_interp.foreach %arg1 : !pdl.value in %7 {
      %8 = pdl_interp.get_defining_op of %arg1 : !pdl.value
      pdl_interp.is_not_null %8 : !pdl.operation -> ^bb2, ^bb1
    ^bb1:  // 18 preds: ^bb0, ^bb2, ^bb3, ^bb4, ^bb5, ^bb6, ^bb7, ^bb8, ^bb9, ^bb10, ^bb12, ^bb13, ^bb14, ^bb15, ^bb16, ^bb17, ^bb18, ^bb20
      pdl_interp.continue
    ^bb2:  // pred: ^bb0
      %9 = pdl_interp.get_value_type of %4 : !pdl.type
      pdl_interp.switch_operation_name of %8 to ["arith.addi", "arith.constant"](^bb3, ^bb4) -> ^bb1
    ^bb3:  // pred: ^bb2
      pdl_interp.check_operand_count of %8 is 2 -> ^bb5, ^bb1
    ^bb4:  // pred: ^bb2
      pdl_interp.check_operand_count of %8 is 0 -> ^bb13, ^bb1
    ^bb5:  // pred: ^bb3
      pdl_interp.check_result_count of %8 is 1 -> ^bb6, ^bb1
    ^bb6:  // pred: ^bb5
      %10 = pdl_interp.get_result 0 of %8
      pdl_interp.is_not_null %10 : !pdl.value -> ^bb7, ^bb1
    ^bb7:  // pred: ^bb6
      %11 = pdl_interp.get_operand 0 of %8
      pdl_interp.is_not_null %11 : !pdl.value -> ^bb8, ^bb1
    ^bb8:  // pred: ^bb7
      %12 = pdl_interp.get_operand 1 of %8
      pdl_interp.is_not_null %12 : !pdl.value -> ^bb9, ^bb1
    ^bb9:  // pred: ^bb8
      %13 = pdl_interp.apply_rewrite "get_class_result"(%10 : !pdl.value) : !pdl.value
      pdl_interp.apply_constraint "are_equivalent"(%13, %0 : !pdl.value, !pdl.value) -> ^bb10, ^bb1
    ^bb10:  // pred: ^bb9
      %14 = pdl_interp.get_value_type of %13 : !pdl.type
      pdl_interp.are_equal %9, %14 : !pdl.type -> ^bb11, ^bb1
    ^bb11:  // pred: ^bb10
      %15 = pdl_interp.apply_rewrite "get_class_representative"(%11 : !pdl.value) : !pdl.value
      %16 = pdl_interp.apply_rewrite "get_class_representative"(%12 : !pdl.value) : !pdl.value
      pdl_interp.record_match @rewriters::@add_assoc(%16, %3, %14, %15, %arg0 : !pdl.value, !pdl.value, !pdl.type, !pdl.value, !pdl.operation) : benefit(1), generatedOps(["arith.addi", "arith.addi"]), loc([%arg0, %8]), root("arith.addi") -> ^bb12
    ^bb12:  // pred: ^bb11
      pdl_interp.branch ^bb1
    ^bb13:  // pred: ^bb4
      pdl_interp.check_result_count of %8 is 1 -> ^bb14, ^bb1
    ^bb14:  // pred: ^bb13
      %17 = pdl_interp.get_result 0 of %8
      pdl_interp.is_not_null %17 : !pdl.value -> ^bb15, ^bb1
    ^bb15:  // pred: ^bb14
      %18 = pdl_interp.get_attribute "value" of %8
      pdl_interp.is_not_null %18 : !pdl.attribute -> ^bb16, ^bb1
    ^bb16:  // pred: ^bb15
      pdl_interp.check_attribute %18 is 0 : i32 -> ^bb17, ^bb1
    ^bb17:  // pred: ^bb16
      %19 = pdl_interp.apply_rewrite "get_class_result"(%17 : !pdl.value) : !pdl.value
      pdl_interp.apply_constraint "are_equivalent"(%19, %0 : !pdl.value, !pdl.value) -> ^bb18, ^bb1
    ^bb18:  // pred: ^bb17
      %20 = pdl_interp.get_value_type of %19 : !pdl.type
      pdl_interp.are_equal %9, %20 : !pdl.type -> ^bb19, ^bb1
    ^bb19:  // pred: ^bb18
      pdl_interp.record_match @rewriters::@add_zero(%3, %arg0 : !pdl.value, !pdl.operation) : benefit(1), loc([%arg0, %8]), root("arith.addi") -> ^bb20
    ^bb20:  // pred: ^bb19
      pdl_interp.branch ^bb1
    } -> ^bb10
  ^bb9:  // pred: ^bb7
    pdl_interp.branch ^bb8
  ^bb10:  // pred: ^bb8
    pdl_interp.branch ^bb1
  }
  module @rewriters {
    pdl_interp.func @add_comm(%arg0: !pdl.value, %arg1: !pdl.value, %arg2: !pdl.type, %arg3: !pdl.operation) {
      %0 = pdl_interp.apply_rewrite "get_class_result"(%arg0 : !pdl.value) : !pdl.value
      %1 = pdl_interp.apply_rewrite "get_class_result"(%arg1 : !pdl.value) : !pdl.value
      %2 = pdl_interp.create_operation "arith.addi"(%0, %1 : !pdl.value, !pdl.value)  -> (%arg2 : !pdl.type)
      %3 = pdl_interp.apply_rewrite "dedup"(%2 : !pdl.operation) : !pdl.operation
      %4 = pdl_interp.get_results of %3 : !pdl.range<value>
      %5 = pdl_interp.apply_rewrite "get_class_results"(%4 : !pdl.range<value>) : !pdl.range<value>
      pdl_interp.apply_rewrite "union"(%arg3, %5 : !pdl.operation, !pdl.range<value>)
      pdl_interp.finalize
    }
    pdl_interp.func @add_assoc(%arg0: !pdl.value, %arg1: !pdl.value, %arg2: !pdl.type, %arg3: !pdl.value, %arg4: !pdl.operation) {
      %0 = pdl_interp.apply_rewrite "get_class_result"(%arg0 : !pdl.value) : !pdl.value
      %1 = pdl_interp.apply_rewrite "get_class_result"(%arg1 : !pdl.value) : !pdl.value
      %2 = pdl_interp.apply_rewrite "get_class_result"(%arg3 : !pdl.value) : !pdl.value
      %3 = pdl_interp.create_operation "arith.addi"(%0, %1 : !pdl.value, !pdl.value)  -> (%arg2 : !pdl.type)
      %4 = pdl_interp.apply_rewrite "dedup"(%3 : !pdl.operation) : !pdl.operation
      %5 = pdl_interp.get_result 0 of %4
      %6 = pdl_interp.apply_rewrite "get_class_result"(%5 : !pdl.value) : !pdl.value
      %7 = pdl_interp.create_operation "arith.addi"(%2, %6 : !pdl.value, !pdl.value)  -> (%arg2 : !pdl.type)
      %8 = pdl_interp.apply_rewrite "dedup"(%7 : !pdl.operation) : !pdl.operation
      %9 = pdl_interp.get_results of %8 : !pdl.range<value>
      %10 = pdl_interp.apply_rewrite "get_class_results"(%9 : !pdl.range<value>) : !pdl.range<value>
      pdl_interp.apply_rewrite "union"(%arg4, %10 : !pdl.operation, !pdl.range<value>)
      pdl_interp.finalize
    }
    pdl_interp.func @add_zero(%arg0: !pdl.value, %arg1: !pdl.operation) {
      %0 = pdl_interp.apply_rewrite "get_class_result"(%arg0 : !pdl.value) : !pdl.value
      %1 = pdl_interp.create_range %0 : !pdl.value 
      pdl_interp.apply_rewrite "union"(%arg1, %1 : !pdl.operation, !pdl.range<value>)
      pdl_interp.finalize
    }
  }
}


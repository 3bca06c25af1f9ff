module {
  match.matcher @combined root(%arg0: !pdl.operation) {
    has_name %arg0, "arith.addi"
    check_operand_count %arg0 is 2
    check_result_count %arg0 is 1
    %0 = get_operand 0 of %arg0 : !match.optional<!pdl.value>
    %1 = is_not_null %0 : !pdl.value
    %2 = get_operand 1 of %arg0 : !match.optional<!pdl.value>
    %3 = is_not_null %2 : !pdl.value
    %4 = get_result 0 of %arg0 : !match.optional<!pdl.value>
    %5 = is_not_null %4 : !pdl.value
    %6 = ematch.get_class_result %5
    %7 = ematch.get_class_representative %3
    try {
      %8 = ematch.get_class_representative %1
      %9 = get_value_type of %6 : !pdl.type
      success @rewriters::@add_comm benefit(1) (%7, %8, %9, %arg0 : !pdl.value, !pdl.value, !pdl.type, !pdl.operation)
    }
    try {
      %8 = ematch.get_class_vals %1
      foreach %arg1 in %8 : !pdl.range<value> {
        %9 = get_defining_op of %arg1 : !pdl.value -> !match.optional<!pdl.operation>
        %10 = is_not_null %9 : !pdl.operation
        %11 = get_value_type of %6 : !pdl.type
        switch_op_name %10
        case "arith.addi" {
          check_operand_count %10 is 2
          check_result_count %10 is 1
          %12 = get_result 0 of %10 : !match.optional<!pdl.value>
          %13 = is_not_null %12 : !pdl.value
          %14 = get_operand 0 of %10 : !match.optional<!pdl.value>
          %15 = is_not_null %14 : !pdl.value
          %16 = get_operand 1 of %10 : !match.optional<!pdl.value>
          %17 = is_not_null %16 : !pdl.value
          %18 = ematch.get_class_result %13
          %19 = ematch.get_class_representative %17
          %20 = ematch.get_class_representative %15
          ematch.equivalent %18, %1
          %21 = get_value_type of %18 : !pdl.type
          equal %11, %21 : !pdl.type
          success @rewriters::@add_assoc benefit(1) (%19, %7, %21, %20, %arg0 : !pdl.value, !pdl.value, !pdl.type, !pdl.value, !pdl.operation)
        }
        case "arith.constant" {
          check_operand_count %10 is 0
          check_result_count %10 is 1
          %12 = get_result 0 of %10 : !match.optional<!pdl.value>
          %13 = is_not_null %12 : !pdl.value
          %14 = get_attribute "value" of %10 : !match.optional<!pdl.attribute>
          %15 = is_not_null %14 : !pdl.attribute
          %16 = ematch.get_class_result %13
          has_attr_value %15 is 0 : i32
          ematch.equivalent %16, %1
          %17 = get_value_type of %16 : !pdl.type
          equal %11, %17 : !pdl.type
          success @rewriters::@add_zero benefit(1) (%7, %arg0 : !pdl.value, !pdl.operation)
        }
      }
    }
  }
  module @rewriters {
    match.rewriter @add_comm(%arg0: !pdl.value, %arg1: !pdl.value, %arg2: !pdl.type, %arg3: !pdl.operation) {
      %0 = ematch.get_class_result %arg0
      %1 = ematch.get_class_result %arg1
      %2 = create_operation "arith.addi"(%0, %1 : !pdl.value, !pdl.value)  -> (%arg2 : !pdl.type)
      %3 = ematch.dedup %2
      %4 = pdl.results of %3 
      %5 = ematch.get_class_results %4
      ematch.union %arg3 : !pdl.operation, %5 : !pdl.range<value>
    }
    match.rewriter @add_assoc(%arg0: !pdl.value, %arg1: !pdl.value, %arg2: !pdl.type, %arg3: !pdl.value, %arg4: !pdl.operation) {
      %0 = ematch.get_class_result %arg0
      %1 = ematch.get_class_result %arg1
      %2 = ematch.get_class_result %arg3
      %3 = create_operation "arith.addi"(%0, %1 : !pdl.value, !pdl.value)  -> (%arg2 : !pdl.type)
      %4 = ematch.dedup %3
      %5 = pdl.result 0 of %4
      %6 = ematch.get_class_result %5
      %7 = create_operation "arith.addi"(%2, %6 : !pdl.value, !pdl.value)  -> (%arg2 : !pdl.type)
      %8 = ematch.dedup %7
      %9 = pdl.results of %8 
      %10 = ematch.get_class_results %9
      ematch.union %arg4 : !pdl.operation, %10 : !pdl.range<value>
    }
    match.rewriter @add_zero(%arg0: !pdl.value, %arg1: !pdl.operation) {
      %0 = ematch.get_class_result %arg0
      %1 = create_range %0 : !pdl.value 
      ematch.union %arg1 : !pdl.operation, %1 : !pdl.range<value>
    }
  }
}


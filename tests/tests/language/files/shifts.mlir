pdl.pattern @mul_pow2 : benefit(1) {
  %t = type
  %x = operand
  %n = attribute
  %constant = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
  %c = result 0 of %constant
  %root = operation "arith.muli"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_power_of_two"(%n : !pdl.attribute)
  apply_native_constraint "is_cheap"(%n : !pdl.attribute)
  rewrite %root {
    %k = apply_native_rewrite "shifts.log2"(%n : !pdl.attribute) : !pdl.attribute
    %amount = operation "arith.constant" {"value" = %k} -> (%t : !pdl.type)
    %by = result 0 of %amount
    %shift = operation "arith.shli"(%x, %by : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %shift
  }
}

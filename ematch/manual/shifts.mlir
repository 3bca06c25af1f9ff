// x / 2^k = x >> k, for the example in language.md.
pdl.pattern @div_to_shift : benefit(1) {
  %t = type
  %x = operand
  %n = attribute
  %n_op = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
  %divisor = result 0 of %n_op
  %div = operation "arith.divui"(%x, %divisor : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_bit"(%n : !pdl.attribute)
  rewrite %div {
    %k = apply_native_rewrite "lowest_bit"(%n : !pdl.attribute) : !pdl.attribute
    %k_op = operation "arith.constant" {"value" = %k} -> (%t : !pdl.type)
    %amount = result 0 of %k_op
    %shift = operation "arith.shrui"(%x, %amount : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %div with %shift
  }
}

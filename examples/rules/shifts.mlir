// x * 2^k = x << k. The two natives are those of custom_opt.rs.
pdl.pattern @mul_to_shift : benefit(1) {
  %type = type
  %x = operand
  %n = attribute
  %constant = operation "arith.constant" {"value" = %n} -> (%type : !pdl.type)
  %factor = result 0 of %constant
  %product = operation "arith.muli"(%x, %factor : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  apply_native_constraint "has_one_bit"(%n : !pdl.attribute)
  rewrite %product {
    %k = apply_native_rewrite "lowest_bit"(%n : !pdl.attribute) : !pdl.attribute
    %exponent = operation "arith.constant" {"value" = %k} -> (%type : !pdl.type)
    %amount = result 0 of %exponent
    %shift = operation "arith.shli"(%x, %amount : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %product with %shift
  }
}

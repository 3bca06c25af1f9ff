pdl.pattern @absorb : benefit(1) {
  %t = type
  %x = operand
  %n = attribute
  %constant = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
  %c = result 0 of %constant
  %root = operation "arith.ori"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is(-1)"(%n : !pdl.attribute)
  rewrite %root {
    replace %root with (%c : !pdl.value)
  }
}

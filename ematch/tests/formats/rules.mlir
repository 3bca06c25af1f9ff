pdl.pattern @add_comm : benefit(1) {
  %t = type
  %a = operand
  %b = operand
  %sum = operation "arith.addi"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %sum {
    %new = operation "arith.addi"(%b, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %sum with %new
  }
}
pdl.pattern @add_assoc : benefit(1) {
  %t = type
  %a = operand
  %b = operand
  %c = operand
  %inner = operation "arith.addi"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %ab = result 0 of %inner
  %sum = operation "arith.addi"(%ab, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %sum {
    %right = operation "arith.addi"(%b, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    %bc = result 0 of %right
    %new = operation "arith.addi"(%a, %bc : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %sum with %new
  }
}
pdl.pattern @add_zero : benefit(1) {
  %t = type
  %a = operand
  %n = attribute = 0 : i32
  %constant = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
  %zero = result 0 of %constant
  %sum = operation "arith.addi"(%zero, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %sum {
    replace %sum with (%a : !pdl.value)
  }
}

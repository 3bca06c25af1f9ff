func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %xy = arith.addi %x, %y : i32
  %r = scf.if %c -> i32 {
    %yx = arith.addi %y, %x : i32
    %0 = arith.addi %zero, %yx : i32
    scf.yield %0 : i32
  } else {
    %1 = arith.muli %xy, %xy : i32
    scf.yield %1 : i32
  }
  return %r : i32
}

module {
  func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
    %0 = equivalence.graph -> (i32) {
      %1 = equivalence.class %arg0 : i1
      %2 = equivalence.class %arg1 : i32
      %3 = equivalence.class %arg2 : i32
      %c0_i32 = arith.constant 0 : i32
      %4 = arith.addi %3, %2 : i32
      %5 = arith.addi %2, %3 : i32
      %6 = equivalence.class %5, %4 : i32
      %7 = scf.if %1 -> (i32) {
        %8 = equivalence.graph -> (i32) {
          %9 = arith.addi %11, %c0_i32 : i32
          %10 = arith.addi %c0_i32, %11 : i32
          %11 = equivalence.class %10, %9 leader %6 : i32
          equivalence.yield %11 : i32
        }
        scf.yield %8 : i32
      } else {
        %8 = equivalence.graph -> (i32) {
          %9 = arith.muli %6, %6 : i32
          equivalence.yield %9 : i32
        }
        scf.yield %8 : i32
      }
      equivalence.yield %7 : i32
    }
    return %0 : i32
  }
}


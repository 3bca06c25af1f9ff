// A rolling checksum, as a front end might leave it after inlining its helpers.

func.func @checksum(%count: index, %seed: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %c16 = arith.constant 16 : i32
  %c256 = arith.constant 256 : i32
  %result = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %seed) -> (i32) {
    %n = arith.index_cast %i : index to i32
    %byte = arith.remui %n, %c256 : i32
    %nibble = arith.divsi %byte, %c16 : i32
    %thrice = arith.muli %sum, %c3 : i32
    %fivefold = arith.muli %sum, %c5 : i32
    %scaled = arith.addi %thrice, %fivefold : i32
    %either = arith.ori %scaled, %nibble : i32
    %both = arith.andi %scaled, %nibble : i32
    %mixed = arith.subi %either, %both : i32
    %salted = arith.addi %mixed, %seed : i32
    %stepped = arith.addi %salted, %sum : i32
    %next = arith.subi %stepped, %seed : i32
    scf.yield %next : i32
  }
  return %result : i32
}

func.func @main() -> i32 {
  %count = arith.constant 1000 : index
  %seed = arith.constant 7 : i32
  %sum = call @checksum(%count, %seed) : (index, i32) -> i32
  return %sum : i32
}

// Counts and sums values in 16 bins, in a loop of `cf` blocks.

func.func @kernel(%n: index, %low: i32, %width: i32, %values: memref<64xi32>, %counts: memref<16xi32>, %sums: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body, ^done
^body:
  %one = arith.constant 1 : i32
  %bins = arith.constant 16 : i32
  %value = memref.load %values[%i] : memref<64xi32>
  %offset = arith.subi %value, %low : i32
  %span = arith.addi %width, %one : i32
  %quotient = arith.divui %offset, %span : i32
  %wrapped = arith.remui %quotient, %bins : i32
  %bin = arith.index_castui %wrapped : i32 to index
  %count = memref.load %counts[%bin] : memref<16xi32>
  %counted = arith.addi %count, %one : i32
  memref.store %counted, %counts[%bin] : memref<16xi32>
  %sum = memref.load %sums[%bin] : memref<16xi32>
  %summed = arith.addi %sum, %value : i32
  memref.store %summed, %sums[%bin] : memref<16xi32>
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next : index)
^done:
  return
}

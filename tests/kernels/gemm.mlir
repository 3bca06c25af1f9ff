// C += A * B on flat matrices of n by n, with each address computed where it is used.

func.func @kernel(%n: index, %a: memref<256xf32>, %b: memref<256xf32>, %c: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      scf.for %k = %c0 to %n step %c1 {
        %row_a = arith.muli %i, %n : index
        %ik = arith.addi %row_a, %k : index
        %row_b = arith.muli %k, %n : index
        %kj = arith.addi %row_b, %j : index
        %row_c = arith.muli %i, %n : index
        %ij = arith.addi %row_c, %j : index
        %x = memref.load %a[%ik] : memref<256xf32>
        %y = memref.load %b[%kj] : memref<256xf32>
        %old = memref.load %c[%ij] : memref<256xf32>
        %product = arith.mulf %x, %y : f32
        %new = arith.addf %old, %product : f32
        memref.store %new, %c[%ij] : memref<256xf32>
      }
    }
  }
  return
}

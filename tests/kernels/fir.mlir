// A filter of five taps in fixed point. It tests each index, though the loops keep them in bounds.

func.func @kernel(%shift: i32, %taps: memref<5xi32>, %x: memref<64xi32>, %y: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c60 = arith.constant 60 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  scf.for %i = %c0 to %c60 step %c1 {
    %sum = scf.for %k = %c0 to %c5 step %c1 iter_args(%partial = %zero) -> i32 {
      %at = arith.addi %i, %k : index
      %inside = arith.cmpi ult, %at, %c64 : index
      %sample = scf.if %inside -> i32 {
        %loaded = memref.load %x[%at] : memref<64xi32>
        scf.yield %loaded : i32
      } else {
        scf.yield %zero : i32
      }
      %tap = memref.load %taps[%k] : memref<5xi32>
      %product = arith.muli %tap, %sample : i32
      %next = arith.addi %partial, %product : i32
      scf.yield %next : i32
    }
    %one = arith.constant 1 : i32
    %lower = arith.subi %shift, %one : i32
    %half = arith.shli %one, %lower : i32
    %biased = arith.addi %sum, %half : i32
    %rounded = arith.shrsi %biased, %shift : i32
    memref.store %rounded, %y[%i] : memref<64xi32>
  }
  return
}

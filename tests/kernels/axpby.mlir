// y = alpha * scale * x + beta * y, on integers, with the factors multiplied in the worst order.

func.func @kernel(%n: index, %alpha: i32, %beta: i32, %scale: i32, %x: memref<64xi32>, %y: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %xi = memref.load %x[%i] : memref<64xi32>
    %yi = memref.load %y[%i] : memref<64xi32>
    %ax = arith.muli %xi, %alpha : i32
    %sax = arith.muli %ax, %scale : i32
    %by = arith.muli %beta, %yi : i32
    %sum = arith.addi %sax, %by : i32
    memref.store %sum, %y[%i] : memref<64xi32>
  }
  return
}

// A cubic polynomial at each point, written term by term, on integers.

func.func @kernel(%n: index, %a: i64, %b: i64, %c: i64, %d: i64, %points: memref<64xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %points[%i] : memref<64xi64>
    %square = arith.muli %x, %x : i64
    %again = arith.muli %x, %x : i64
    %cube = arith.muli %again, %x : i64
    %third = arith.muli %a, %cube : i64
    %second = arith.muli %b, %square : i64
    %first = arith.muli %c, %x : i64
    %high = arith.addi %third, %second : i64
    %low = arith.addi %first, %d : i64
    %value = arith.addi %high, %low : i64
    memref.store %value, %points[%i] : memref<64xi64>
  }
  return
}

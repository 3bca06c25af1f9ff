// 3x + 5x, which takes both the compiled rules and the file's to become x << 3.
func.func @f(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %five = arith.constant 5 : i32
  %0 = arith.muli %three, %x : i32
  %1 = arith.muli %x, %five : i32
  %2 = arith.addi %0, %1 : i32
  return %2 : i32
}

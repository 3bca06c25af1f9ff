type i32
graph adder c0 a0 b0 a1 b1 a2 b2 a3 b3 a4 b4 a5 b5 a6 b6 a7 b7
let c1 (maj a0 b0 c0)
root (maj (not c1) c0 (maj a0 b0 (not c0)))
let c2 (maj a1 b1 c1)
root (maj (not c2) c1 (maj a1 b1 (not c1)))
let c3 (maj a2 b2 c2)
root (maj (not c3) c2 (maj a2 b2 (not c2)))
let c4 (maj a3 b3 c3)
root (maj (not c4) c3 (maj a3 b3 (not c3)))
let c5 (maj a4 b4 c4)
root (maj (not c5) c4 (maj a4 b4 (not c4)))
let c6 (maj a5 b5 c5)
root (maj (not c6) c5 (maj a5 b5 (not c5)))
let c7 (maj a6 b6 c6)
root (maj (not c7) c6 (maj a6 b6 (not c6)))
let c8 (maj a7 b7 c7)
root (maj (not c8) c7 (maj a7 b7 (not c7)))
root c8

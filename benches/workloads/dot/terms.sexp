type i32
graph products m0_0 m0_1 m0_2 m0_3 m1_0 m1_1 m1_2 m1_3 m2_0 m2_1 m2_2 m2_3 m3_0 m3_1 m3_2 m3_3 m4_0 m4_1 m4_2 m4_3 m5_0 m5_1 m5_2 m5_3 m6_0 m6_1 m6_2 m6_3 m7_0 m7_1 m7_2 m7_3
let p0_0_0 (dot m6_0 m7_0 m6_1 m7_2)
let p0_0_1 (dot m6_0 m7_1 m6_1 m7_3)
let p0_0_2 (dot m6_2 m7_0 m6_3 m7_2)
let p0_0_3 (dot m6_2 m7_1 m6_3 m7_3)
let p0_1_0 (dot p0_0_0 m3_0 p0_0_1 m3_2)
let p0_1_1 (dot p0_0_0 m3_1 p0_0_1 m3_3)
let p0_1_2 (dot p0_0_2 m3_0 p0_0_3 m3_2)
let p0_1_3 (dot p0_0_2 m3_1 p0_0_3 m3_3)
let p0_2_0 (dot p0_1_0 m0_0 p0_1_1 m0_2)
let p0_2_1 (dot p0_1_0 m0_1 p0_1_1 m0_3)
let p0_2_2 (dot p0_1_2 m0_0 p0_1_3 m0_2)
let p0_2_3 (dot p0_1_2 m0_1 p0_1_3 m0_3)
let p0_3_0 (dot p0_2_0 m2_0 p0_2_1 m2_2)
let p0_3_1 (dot p0_2_0 m2_1 p0_2_1 m2_3)
let p0_3_2 (dot p0_2_2 m2_0 p0_2_3 m2_2)
let p0_3_3 (dot p0_2_2 m2_1 p0_2_3 m2_3)
root p0_3_0
root p0_3_1
root p0_3_2
root p0_3_3
let p1_0_0 (dot m7_0 m3_0 m7_1 m3_2)
let p1_0_1 (dot m7_0 m3_1 m7_1 m3_3)
let p1_0_2 (dot m7_2 m3_0 m7_3 m3_2)
let p1_0_3 (dot m7_2 m3_1 m7_3 m3_3)
let p1_1_0 (dot p1_0_0 m2_0 p1_0_1 m2_2)
let p1_1_1 (dot p1_0_0 m2_1 p1_0_1 m2_3)
let p1_1_2 (dot p1_0_2 m2_0 p1_0_3 m2_2)
let p1_1_3 (dot p1_0_2 m2_1 p1_0_3 m2_3)
let p1_2_0 (dot p1_1_0 m6_0 p1_1_1 m6_2)
let p1_2_1 (dot p1_1_0 m6_1 p1_1_1 m6_3)
let p1_2_2 (dot p1_1_2 m6_0 p1_1_3 m6_2)
let p1_2_3 (dot p1_1_2 m6_1 p1_1_3 m6_3)
let p1_3_0 (dot p1_2_0 m5_0 p1_2_1 m5_2)
let p1_3_1 (dot p1_2_0 m5_1 p1_2_1 m5_3)
let p1_3_2 (dot p1_2_2 m5_0 p1_2_3 m5_2)
let p1_3_3 (dot p1_2_2 m5_1 p1_2_3 m5_3)
root p1_3_0
root p1_3_1
root p1_3_2
root p1_3_3
let p2_0_0 (dot m3_0 m4_0 m3_1 m4_2)
let p2_0_1 (dot m3_0 m4_1 m3_1 m4_3)
let p2_0_2 (dot m3_2 m4_0 m3_3 m4_2)
let p2_0_3 (dot m3_2 m4_1 m3_3 m4_3)
let p2_1_0 (dot p2_0_0 m1_0 p2_0_1 m1_2)
let p2_1_1 (dot p2_0_0 m1_1 p2_0_1 m1_3)
let p2_1_2 (dot p2_0_2 m1_0 p2_0_3 m1_2)
let p2_1_3 (dot p2_0_2 m1_1 p2_0_3 m1_3)
let p2_2_0 (dot p2_1_0 m2_0 p2_1_1 m2_2)
let p2_2_1 (dot p2_1_0 m2_1 p2_1_1 m2_3)
let p2_2_2 (dot p2_1_2 m2_0 p2_1_3 m2_2)
let p2_2_3 (dot p2_1_2 m2_1 p2_1_3 m2_3)
let p2_3_0 (dot p2_2_0 m5_0 p2_2_1 m5_2)
let p2_3_1 (dot p2_2_0 m5_1 p2_2_1 m5_3)
let p2_3_2 (dot p2_2_2 m5_0 p2_2_3 m5_2)
let p2_3_3 (dot p2_2_2 m5_1 p2_2_3 m5_3)
root p2_3_0
root p2_3_1
root p2_3_2
root p2_3_3
let p3_0_0 (dot m1_0 m4_0 m1_1 m4_2)
let p3_0_1 (dot m1_0 m4_1 m1_1 m4_3)
let p3_0_2 (dot m1_2 m4_0 m1_3 m4_2)
let p3_0_3 (dot m1_2 m4_1 m1_3 m4_3)
let p3_1_0 (dot p3_0_0 m2_0 p3_0_1 m2_2)
let p3_1_1 (dot p3_0_0 m2_1 p3_0_1 m2_3)
let p3_1_2 (dot p3_0_2 m2_0 p3_0_3 m2_2)
let p3_1_3 (dot p3_0_2 m2_1 p3_0_3 m2_3)
let p3_2_0 (dot p3_1_0 m6_0 p3_1_1 m6_2)
let p3_2_1 (dot p3_1_0 m6_1 p3_1_1 m6_3)
let p3_2_2 (dot p3_1_2 m6_0 p3_1_3 m6_2)
let p3_2_3 (dot p3_1_2 m6_1 p3_1_3 m6_3)
let p3_3_0 (dot p3_2_0 m7_0 p3_2_1 m7_2)
let p3_3_1 (dot p3_2_0 m7_1 p3_2_1 m7_3)
let p3_3_2 (dot p3_2_2 m7_0 p3_2_3 m7_2)
let p3_3_3 (dot p3_2_2 m7_1 p3_2_3 m7_3)
root p3_3_0
root p3_3_1
root p3_3_2
root p3_3_3
let p4_0_0 (dot m4_0 m0_0 m4_1 m0_2)
let p4_0_1 (dot m4_0 m0_1 m4_1 m0_3)
let p4_0_2 (dot m4_2 m0_0 m4_3 m0_2)
let p4_0_3 (dot m4_2 m0_1 m4_3 m0_3)
let p4_1_0 (dot p4_0_0 m5_0 p4_0_1 m5_2)
let p4_1_1 (dot p4_0_0 m5_1 p4_0_1 m5_3)
let p4_1_2 (dot p4_0_2 m5_0 p4_0_3 m5_2)
let p4_1_3 (dot p4_0_2 m5_1 p4_0_3 m5_3)
let p4_2_0 (dot p4_1_0 m6_0 p4_1_1 m6_2)
let p4_2_1 (dot p4_1_0 m6_1 p4_1_1 m6_3)
let p4_2_2 (dot p4_1_2 m6_0 p4_1_3 m6_2)
let p4_2_3 (dot p4_1_2 m6_1 p4_1_3 m6_3)
let p4_3_0 (dot p4_2_0 m2_0 p4_2_1 m2_2)
let p4_3_1 (dot p4_2_0 m2_1 p4_2_1 m2_3)
let p4_3_2 (dot p4_2_2 m2_0 p4_2_3 m2_2)
let p4_3_3 (dot p4_2_2 m2_1 p4_2_3 m2_3)
root p4_3_0
root p4_3_1
root p4_3_2
root p4_3_3
let p5_0_0 (dot m7_0 m4_0 m7_1 m4_2)
let p5_0_1 (dot m7_0 m4_1 m7_1 m4_3)
let p5_0_2 (dot m7_2 m4_0 m7_3 m4_2)
let p5_0_3 (dot m7_2 m4_1 m7_3 m4_3)
let p5_1_0 (dot p5_0_0 m0_0 p5_0_1 m0_2)
let p5_1_1 (dot p5_0_0 m0_1 p5_0_1 m0_3)
let p5_1_2 (dot p5_0_2 m0_0 p5_0_3 m0_2)
let p5_1_3 (dot p5_0_2 m0_1 p5_0_3 m0_3)
let p5_2_0 (dot p5_1_0 m2_0 p5_1_1 m2_2)
let p5_2_1 (dot p5_1_0 m2_1 p5_1_1 m2_3)
let p5_2_2 (dot p5_1_2 m2_0 p5_1_3 m2_2)
let p5_2_3 (dot p5_1_2 m2_1 p5_1_3 m2_3)
let p5_3_0 (dot p5_2_0 m3_0 p5_2_1 m3_2)
let p5_3_1 (dot p5_2_0 m3_1 p5_2_1 m3_3)
let p5_3_2 (dot p5_2_2 m3_0 p5_2_3 m3_2)
let p5_3_3 (dot p5_2_2 m3_1 p5_2_3 m3_3)
root p5_3_0
root p5_3_1
root p5_3_2
root p5_3_3
let p6_0_0 (dot m5_0 m4_0 m5_1 m4_2)
let p6_0_1 (dot m5_0 m4_1 m5_1 m4_3)
let p6_0_2 (dot m5_2 m4_0 m5_3 m4_2)
let p6_0_3 (dot m5_2 m4_1 m5_3 m4_3)
let p6_1_0 (dot p6_0_0 m7_0 p6_0_1 m7_2)
let p6_1_1 (dot p6_0_0 m7_1 p6_0_1 m7_3)
let p6_1_2 (dot p6_0_2 m7_0 p6_0_3 m7_2)
let p6_1_3 (dot p6_0_2 m7_1 p6_0_3 m7_3)
let p6_2_0 (dot p6_1_0 m1_0 p6_1_1 m1_2)
let p6_2_1 (dot p6_1_0 m1_1 p6_1_1 m1_3)
let p6_2_2 (dot p6_1_2 m1_0 p6_1_3 m1_2)
let p6_2_3 (dot p6_1_2 m1_1 p6_1_3 m1_3)
let p6_3_0 (dot p6_2_0 m3_0 p6_2_1 m3_2)
let p6_3_1 (dot p6_2_0 m3_1 p6_2_1 m3_3)
let p6_3_2 (dot p6_2_2 m3_0 p6_2_3 m3_2)
let p6_3_3 (dot p6_2_2 m3_1 p6_2_3 m3_3)
root p6_3_0
root p6_3_1
root p6_3_2
root p6_3_3
let p7_0_0 (dot m7_0 m6_0 m7_1 m6_2)
let p7_0_1 (dot m7_0 m6_1 m7_1 m6_3)
let p7_0_2 (dot m7_2 m6_0 m7_3 m6_2)
let p7_0_3 (dot m7_2 m6_1 m7_3 m6_3)
let p7_1_0 (dot p7_0_0 m4_0 p7_0_1 m4_2)
let p7_1_1 (dot p7_0_0 m4_1 p7_0_1 m4_3)
let p7_1_2 (dot p7_0_2 m4_0 p7_0_3 m4_2)
let p7_1_3 (dot p7_0_2 m4_1 p7_0_3 m4_3)
let p7_2_0 (dot p7_1_0 m2_0 p7_1_1 m2_2)
let p7_2_1 (dot p7_1_0 m2_1 p7_1_1 m2_3)
let p7_2_2 (dot p7_1_2 m2_0 p7_1_3 m2_2)
let p7_2_3 (dot p7_1_2 m2_1 p7_1_3 m2_3)
let p7_3_0 (dot p7_2_0 m0_0 p7_2_1 m0_2)
let p7_3_1 (dot p7_2_0 m0_1 p7_2_1 m0_3)
let p7_3_2 (dot p7_2_2 m0_0 p7_2_3 m0_2)
let p7_3_3 (dot p7_2_2 m0_1 p7_2_3 m0_3)
root p7_3_0
root p7_3_1
root p7_3_2
root p7_3_3

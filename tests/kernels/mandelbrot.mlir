// How soon each point of a grid escapes, in an `scf.while` that carries values which never change.

func.func @kernel(%n: index, %span: f32, %steps: memref<16x16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %origin = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %none = arith.constant 0 : i32
  scf.for %row = %c0 to %n step %c1 {
    scf.for %column = %c0 to %n step %c1 {
      %whole = arith.index_cast %n : index to i32
      %size = arith.sitofp %whole : i32 to f32
      %pitch = arith.divf %span, %size : f32
      %i = arith.index_cast %row : index to i32
      %j = arith.index_cast %column : index to i32
      %v = arith.sitofp %i : i32 to f32
      %u = arith.sitofp %j : i32 to f32
      %imaginary = arith.mulf %v, %pitch : f32
      %right = arith.mulf %u, %pitch : f32
      %real = arith.subf %right, %two : f32
      %last:5 = scf.while (%x = %origin, %y = %origin, %count = %none, %a = %real, %b = %imaginary)
          : (f32, f32, i32, f32, f32) -> (f32, f32, i32, f32, f32) {
        %most = arith.constant 20 : i32
        %xx = arith.mulf %x, %x : f32
        %yy = arith.mulf %y, %y : f32
        %norm = arith.addf %xx, %yy : f32
        %limit = arith.mulf %two, %two : f32
        %near = arith.cmpf ole, %norm, %limit : f32
        %early = arith.cmpi slt, %count, %most : i32
        %goes_on = arith.andi %near, %early : i1
        scf.condition(%goes_on) %x, %y, %count, %a, %b : f32, f32, i32, f32, f32
      } do {
      ^step(%x: f32, %y: f32, %count: i32, %a: f32, %b: f32):
        %one = arith.constant 1 : i32
        %xx = arith.mulf %x, %x : f32
        %yy = arith.mulf %y, %y : f32
        %difference = arith.subf %xx, %yy : f32
        %next_x = arith.addf %difference, %a : f32
        %twice = arith.mulf %two, %x : f32
        %cross = arith.mulf %twice, %y : f32
        %next_y = arith.addf %cross, %b : f32
        %next = arith.addi %count, %one : i32
        scf.yield %next_x, %next_y, %next, %a, %b : f32, f32, i32, f32, f32
      }
      memref.store %last#2, %steps[%row, %column] : memref<16x16xi32>
    }
  }
  return
}

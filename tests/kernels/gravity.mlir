// The pull on each of n bodies on a line. Positions are loaded anew for each use.

func.func @kernel(%n: index, %g: f64, %softening: f64, %position: memref<16xf64>, %mass: memref<16xf64>, %pull: memref<16xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  scf.for %i = %c0 to %n step %c1 {
    %total = scf.for %j = %c0 to %n step %c1 iter_args(%sum = %zero) -> f64 {
      %own = memref.load %position[%i] : memref<16xf64>
      %other = memref.load %position[%j] : memref<16xf64>
      %gap = arith.subf %other, %own : f64
      %square = arith.mulf %gap, %gap : f64
      %floor = arith.mulf %softening, %softening : f64
      %soft = arith.addf %square, %floor : f64
      %distance = math.sqrt %soft : f64
      %cube = arith.mulf %soft, %distance : f64
      %differs = arith.cmpi ne, %i, %j : index
      %next = scf.if %differs -> f64 {
        %own_again = memref.load %position[%i] : memref<16xf64>
        %other_again = memref.load %position[%j] : memref<16xf64>
        %direction = arith.subf %other_again, %own_again : f64
        %m = memref.load %mass[%j] : memref<16xf64>
        %gm = arith.mulf %g, %m : f64
        %strength = arith.divf %gm, %cube : f64
        %part = arith.mulf %strength, %direction : f64
        %more = arith.addf %sum, %part : f64
        scf.yield %more : f64
      } else {
        scf.yield %sum : f64
      }
      scf.yield %next : f64
    }
    memref.store %total, %pull[%i] : memref<16xf64>
  }
  return
}

// Solves a lower triangular system in place, in `affine`, through a temporary in memory.

func.func @kernel(%n: index, %l: memref<16x16xf64>, %x: memref<16xf64>) {
  %rest = memref.alloca() : memref<f64>
  affine.for %i = 0 to %n {
    %b = affine.load %x[%i] : memref<16xf64>
    affine.store %b, %rest[] : memref<f64>
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %entry = affine.load %l[%i, %j] : memref<16x16xf64>
      %known = affine.load %x[%j] : memref<16xf64>
      %product = arith.mulf %entry, %known : f64
      %old = affine.load %rest[] : memref<f64>
      %new = arith.subf %old, %product : f64
      affine.store %new, %rest[] : memref<f64>
    }
    %top = affine.load %rest[] : memref<f64>
    %diagonal = affine.load %l[%i, %i] : memref<16x16xf64>
    %solved = arith.divf %top, %diagonal : f64
    affine.store %solved, %rest[] : memref<f64>
    %result = affine.load %rest[] : memref<f64>
    affine.store %result, %x[%i] : memref<16xf64>
  }
  return
}

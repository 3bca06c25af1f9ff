// One step of a damped five-point stencil, in `affine`.

func.func @kernel(%omega: f32, %old: memref<16x16xf32>, %new: memref<16x16xf32>) {
  affine.for %i = 1 to 15 {
    affine.for %j = 1 to 15 {
      %one = arith.constant 1.0 : f32
      %four = arith.constant 4.0 : f32
      %up = affine.apply affine_map<(d0) -> (d0 - 1)>(%i)
      %down = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      %north = affine.load %old[%up, %j] : memref<16x16xf32>
      %south = affine.load %old[%down, %j] : memref<16x16xf32>
      %west = affine.load %old[%i, %j - 1] : memref<16x16xf32>
      %east = affine.load %old[%i, %j + 1] : memref<16x16xf32>
      %centre = affine.load %old[%i, %j] : memref<16x16xf32>
      %vertical = arith.addf %north, %south : f32
      %horizontal = arith.addf %west, %east : f32
      %around = arith.addf %vertical, %horizontal : f32
      %mean = arith.divf %around, %four : f32
      %moved = arith.mulf %omega, %mean : f32
      %rest = arith.subf %one, %omega : f32
      %kept = arith.mulf %rest, %centre : f32
      %value = arith.addf %moved, %kept : f32
      affine.store %value, %new[%i, %j] : memref<16x16xf32>
    }
  }
  return
}

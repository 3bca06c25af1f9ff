// `(q @ k.transpose(0, 2, 1)) @ v`, for a batch of 8.
func.func public @main(%q: tensor<8x1024x32xf32>, %k: tensor<8x1024x32xf32>, %v: tensor<8x1024x32xf32>) -> tensor<8x1024x32xf32> {
  %0 = stablehlo.transpose %k, dims = [0, 2, 1] : (tensor<8x1024x32xf32>) -> tensor<8x32x1024xf32>
  %1 = stablehlo.dot_general %q, %0, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<8x1024x32xf32>, tensor<8x32x1024xf32>) -> tensor<8x1024x1024xf32>
  %2 = stablehlo.dot_general %1, %v, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<8x1024x1024xf32>, tensor<8x1024x32xf32>) -> tensor<8x1024x32xf32>
  return %2 : tensor<8x1024x32xf32>
}

//! Runs the real `mlir-opt`.

use ematch_tests::outside::try_mlir;

/// What `mlir-opt` prints for this input, or else its complaint.
pub fn mlir_opt(input: &str, options: &[&str]) -> Result<String, String> {
    let always = ["--allow-unregistered-dialect", "--mlir-disable-threading"];
    try_mlir("mlir-opt", &[&always, options].concat(), input)
}

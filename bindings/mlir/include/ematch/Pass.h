// The pass `ematch-optimize`, for a compiler that links it in.

#ifndef EMATCH_PASS_H
#define EMATCH_PASS_H

#include <ematch.h>

#include <memory>

namespace mlir {
class Pass;
}

namespace ematch {

/// The pass, on `builtin.module`. It takes a copy of `engine`, with its dialects, rules and costs.
/// Without one it has the built-in ones.
std::unique_ptr<mlir::Pass> createOptimizePass(const EmatchEngine *engine = nullptr);

/// Lets textual pipelines name that pass.
void registerOptimizePass(const EmatchEngine *engine = nullptr);

} // namespace ematch

#endif

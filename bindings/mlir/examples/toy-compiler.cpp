// A compiler with a dialect of its own, which links the pass in. ematch has no description of
// `toy.flip`, and learns from the op's traits that it is pure.
// Usage: toy-compiler RULES MODULE

#include "ematch/Pass.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;

namespace {

// What ODS generates for an op that is `Pure`.
struct FlipOp : Op<FlipOp, OpTrait::OneOperand, OpTrait::OneResult, ConditionallySpeculatable::Trait,
                   OpTrait::AlwaysSpeculatableImplTrait, MemoryEffectOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FlipOp)
  using Op::Op;
  static StringRef getOperationName() { return "toy.flip"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, TypeID::get<ToyDialect>()) {
    addOperations<FlipOp>();
    allowUnknownOperations();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

} // namespace

int main(int count, char **arguments) {
  auto rules = llvm::MemoryBuffer::getFile(count == 3 ? arguments[1] : "");
  if (!rules) {
    llvm::errs() << "usage: toy-compiler RULES MODULE\n";
    return 1;
  }
  MLIRContext context;
  context.loadDialect<ToyDialect>();
  PassManager passes(&context);

  EmatchEngine *engine = ematch_engine_new();
  EmatchResult *loaded =
      ematch_load_rules(engine, arguments[1], (*rules)->getBufferStart(), (*rules)->getBufferSize());
  bool hasRules = ematch_result_ok(loaded);
  llvm::errs() << ematch_result_log(loaded, nullptr);
  ematch_result_free(loaded);
  passes.addPass(ematch::createOptimizePass(engine));
  ematch_engine_free(engine);

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(arguments[2], &context);
  if (!hasRules || !module || failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
}

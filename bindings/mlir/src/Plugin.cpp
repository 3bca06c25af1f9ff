// What `mlir-opt --load-pass-plugin` calls.

#include "ematch/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ematch", ematch_version(),
          [] { ematch::registerOptimizePass(); }};
}

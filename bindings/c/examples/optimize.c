#include <ematch.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  const char *module = "func.func @f(%x: i32, %y: i32) -> i32 {\n"
                       "  %sum = arith.addi %x, %y : i32\n"
                       "  %difference = arith.subi %sum, %y : i32\n"
                       "  return %difference : i32\n"
                       "}\n";
  EmatchEngine *engine = ematch_engine_new();
  EmatchResult *result = ematch_run(engine, "ematch-optimize", "f.mlir", module, strlen(module), 0);
  bool ok = ematch_result_ok(result);
  fputs(ematch_result_log(result, NULL), stderr);
  fputs(ematch_result_text(result, NULL), stdout);
  ematch_result_free(result);
  ematch_engine_free(engine);
  return ok ? 0 : 1;
}

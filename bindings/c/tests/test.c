// The library as C sees it. It is linked with the example `own_rules`, which has all of ematch.h.

#undef NDEBUG
#include <assert.h>
#include <ematch.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

EmatchEngine *algebra_engine_new(void);

#define TEXT(string) string, strlen(string)

static const char TOY_DIALECT[] = "version 1\n"
                                  "dialect toy\n"
                                  "op flip\n"
                                  "  operands input: i32\n"
                                  "  results result: i32\n"
                                  "  effects pure\n"
                                  "  format $input attr-dict\n";

static const char TOY_RULES[] = "pdl.pattern @flip_twice : benefit(1) {\n"
                                "  %t = type\n"
                                "  %x = operand\n"
                                "  %inner = operation \"toy.flip\"(%x : !pdl.value) -> (%t : !pdl.type)\n"
                                "  %y = result 0 of %inner\n"
                                "  %outer = operation \"toy.flip\"(%y : !pdl.value) -> (%t : !pdl.type)\n"
                                "  rewrite %outer { replace %outer with (%x : !pdl.value) }\n"
                                "}\n";

static const char FLIPS[] = "func.func @f(%x: i32) -> i32 {\n"
                            "  %0 = \"toy.flip\"(%x) : (i32) -> i32\n"
                            "  %1 = \"toy.flip\"(%0) : (i32) -> i32\n"
                            "  return %1 : i32 loc(\"f.toy\":3:4)\n"
                            "}\n";

static void succeeds(EmatchResult *result) {
  assert(ematch_result_ok(result));
  ematch_result_free(result);
}

static void fails(EmatchResult *result, const char *message) {
  assert(!ematch_result_ok(result));
  assert(strstr(ematch_result_log(result, NULL), message));
  assert(!*ematch_result_text(result, NULL));
  ematch_result_free(result);
}

static bool gives(EmatchResult *result, const char *part) {
  size_t length;
  const char *text = ematch_result_text(result, &length);
  assert(ematch_result_ok(result) && length == strlen(text));
  bool found = strstr(text, part) || strstr(ematch_result_log(result, NULL), part);
  ematch_result_free(result);
  return found;
}

static EmatchResult *optimize(const EmatchEngine *engine, const char *module) {
  return ematch_run(engine, "ematch-optimize", "in.mlir", TEXT(module), 0);
}

static void *optimize_often(void *engine) {
  for (int i = 0; i < 20; i++)
    assert(gives(optimize(engine, FLIPS), "return %arg0"));
  return NULL;
}

static void what_is_loaded_once_serves_many_threads(EmatchEngine *engine) {
  succeeds(ematch_load_dialect(engine, "toy.dialect", TEXT(TOY_DIALECT)));
  succeeds(ematch_load_rules(engine, "toy.mlir", TEXT(TOY_RULES)));
  succeeds(ematch_set_threads(engine, 2));
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    assert(!pthread_create(&threads[i], NULL, optimize_often, engine));
  succeeds(ematch_load_costs(engine, "costs.json", TEXT("{\"toy.flip\": 21}")));
  for (int i = 0; i < 4; i++)
    assert(!pthread_join(threads[i], NULL));
  assert(gives(optimize(engine, FLIPS), "cost 42 -> 0"));
}

static void effects_can_be_stated_on_a_clone(EmatchEngine *engine) {
  succeeds(ematch_load_rules(engine, "toy.mlir", TEXT(TOY_RULES)));
  EmatchEngine *declared = ematch_engine_clone(engine), *assumed = ematch_engine_clone(engine);
  succeeds(ematch_declare_effects(declared, "toy.flip", EMATCH_EFFECTS_MAY_TRAP));
  succeeds(ematch_assume_pure(assumed, "toy"));
  assert(gives(optimize(declared, FLIPS), "return %arg0"));
  assert(gives(optimize(assumed, FLIPS), "return %arg0"));
  assert(gives(optimize(engine, FLIPS), "say so with `ematch_assume_pure` for 'toy.flip'"));
  ematch_engine_free(declared);
  ematch_engine_free(assumed);
}

static void a_description_wins_over_declared_effects(EmatchEngine *engine) {
  succeeds(ematch_declare_effects(engine, "func.call", EMATCH_EFFECTS_PURE));
  const char *module = "func.func @f() -> i1 {\n"
                       "  %unused = call @f() : () -> i1\n"
                       "  %true = arith.constant true\n"
                       "  return %true : i1\n"
                       "}";
  assert(gives(optimize(engine, module), "call @f"));
}

static void diagnostics_have_places_and_notes(EmatchEngine *engine) {
  EmatchResult *result = optimize(engine, "%a = arith.constant 1 : i8\n%a = arith.constant 2 : i8");
  const EmatchDiagnostic *error = ematch_result_diagnostic(result, 0);
  const EmatchDiagnostic *note = ematch_result_diagnostic(result, 1);
  assert(error->severity == EMATCH_SEVERITY_ERROR && strstr(error->message, "redefinition"));
  assert(!strcmp(error->file, "in.mlir") && error->line == 2 && error->column == 1);
  assert(note->severity == EMATCH_SEVERITY_NOTE && note->line == 1);
  assert(!ematch_result_diagnostic(result, 2));
  fails(result, "in.mlir:2:1: error:");

  result = optimize(engine, FLIPS);
  const EmatchDiagnostic *remark = ematch_result_diagnostic(result, 0);
  assert(remark->severity == EMATCH_SEVERITY_REMARK && !remark->file && !remark->line);
  succeeds(result);
}

static void any_pipeline_runs_and_prints_as_asked(EmatchEngine *engine) {
  const char *pipeline = "builtin.module(equivalence-insert-graph,equivalence-graph-size)";
  EmatchResult *result = ematch_run(engine, pipeline, "in", TEXT(FLIPS), 0);
  assert(strstr(ematch_result_output(result, NULL), "Graph has"));
  assert(gives(result, "equivalence.graph"));
  assert(gives(ematch_run(engine, "", "in", TEXT(FLIPS), EMATCH_PRINT_GENERIC), "\"func.func\""));
  assert(gives(ematch_run(engine, "", "in", TEXT(FLIPS), EMATCH_PRINT_LOCATIONS), "f.toy"));
  assert(!gives(ematch_run(engine, "", "in", TEXT(FLIPS), 0), "f.toy"));
}

static void options_are_listed(EmatchEngine *engine) {
  EmatchOption option;
  assert(ematch_pass_option(engine, "equivalence-extract", 0, &option));
  assert(option.name_length == 13 && !memcmp(option.name, "remove-graphs", 13));
  assert(!ematch_pass_option(engine, "equivalence-extract", 1, &option));
  assert(!ematch_pass_option(engine, "cse", 0, &option));
}

static void bad_arguments_are_errors(EmatchEngine *engine) {
  fails(optimize(NULL, ""), "'engine' is null");
  fails(ematch_run(engine, NULL, "in", "", 0, 0), "'pipeline' is null");
  fails(ematch_run(engine, "", "in", NULL, 1, 0), "'text' is null");
  fails(ematch_run(engine, "", "in", "", 0, 64), "flags 64");
  fails(ematch_run(engine, "ematch-optimise", "in", "", 0, 0), "did you mean 'ematch-optimize'");
  fails(optimize(engine, "// \xff"), "in.mlir:1:4: error: the file is not UTF-8");
  fails(ematch_run(engine, "", "in", "\0x", 2, 0), "in:1:2: error: custom op 'x'");
  fails(ematch_load_dialect(engine, "bad.dialect", TEXT("version 1\nop")), "bad.dialect:2:");
  fails(ematch_load_rules(engine, "bad.mlir", TEXT("pdl.pattern")), "bad.mlir:1:");
  fails(ematch_load_costs(engine, "bad.json", TEXT("[]")), "bad.json:1:");
  fails(ematch_declare_effects(engine, "toy.flip", 9), "9 is none of");
  assert(!ematch_result_ok(NULL) && !ematch_engine_clone(NULL));
  ematch_result_free(NULL);
  ematch_engine_free(NULL);
}

static void compiled_rules_are_exported(void) {
  EmatchEngine *engine = algebra_engine_new();
  const char *module = "func.func @f(%x: i32) -> i32 {\n"
                       "  %four = arith.constant 4 : i32\n"
                       "  %0 = arith.divui %x, %four : i32\n"
                       "  return %0 : i32\n"
                       "}";
  assert(gives(ematch_run(engine, "ematch-optimize{enable=halve}", "in", TEXT(module), 0), "shrui"));
  ematch_engine_free(engine);
}

int main(void) {
  void (*tests[])(EmatchEngine *) = {
      what_is_loaded_once_serves_many_threads,
      effects_can_be_stated_on_a_clone,
      a_description_wins_over_declared_effects,
      diagnostics_have_places_and_notes,
      any_pipeline_runs_and_prints_as_asked,
      options_are_listed,
      bad_arguments_are_errors,
  };
  for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
    EmatchEngine *engine = ematch_engine_new();
    tests[i](engine);
    ematch_engine_free(engine);
  }
  compiled_rules_are_exported();
  printf("ematch %s passed\n", ematch_version());
}

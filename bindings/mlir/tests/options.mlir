// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{max-iters=0 rule-table})' %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT
// LIMIT: options.mlir:0:0: remark: ematch-optimize: {{.*}}stopped at max-iters
// LIMIT: remark: what each rule did

// The pipeline that MLIR prints, as for a reproducer, does the same when it is read back.
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{max-iters=0 rule-table})' %s \
// RUN:   --dump-pass-pipeline 2>%t.dump
// RUN: mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline="$(tr -d '\n' <%t.dump | grep -o 'builtin.module(.*}\s*)')" %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT

// RUN: not mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{max-iters=many})' %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VALUE
// VALUE: error: pass 'ematch-optimize': option 'max-iters' must be a whole number

// RUN: not mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{max-iter=1})' %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NAME
// NAME: no such option max-iter

// RUN: not mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{dialect=absent})' %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot open the dialect file 'absent'

// A fault in another file has its place there.
// RUN: printf 'version 1\n\ndialect toy\nop flip effects none' > 'my toy.dialect'
// RUN: not mlir-opt --load-pass-plugin=$EMATCH_PLUGIN --pass-pipeline='builtin.module(ematch-optimize{dialect="my toy.dialect"})' %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// FAULT: my toy.dialect:4:17: error:

func.func @f(%x: i32) -> i32 {
  %0 = arith.andi %x, %x : i32
  return %0 : i32
}

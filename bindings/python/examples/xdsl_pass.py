from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.parser import Parser
from xdsl.passes import ModulePass

import ematch


class EmatchOptimize(ModulePass):
    name = "ematch-optimize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        optimized = Parser(ctx, ematch.optimize(op, generic=True).text).parse_module()
        op.body.erase_block(0, safe_erase=False)
        optimized.body.move_blocks(op.body)

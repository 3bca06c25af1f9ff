"""Functions of `linalg` on tensors, as a front end would write them, and drivers that time them."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    element: str

    @property
    def type(self) -> str:
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"


def typed(*tensors: Tensor) -> str:
    names, types = (", ".join(getattr(it, part) for it in tensors) for part in ("name", "type"))
    return f"{names} : {types}"


class Function:
    """`@kernel`, which returns the value that was defined last."""

    def __init__(self, element: str) -> None:
        self.element = element
        self.arguments: list[Tensor] = []
        self.lines: list[str] = []
        self.last = Tensor("", (), element)

    def argument(self, *shape: int) -> Tensor:
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", shape, self.element))
        return self.arguments[-1]

    def define(self, op: str, shape: tuple[int, ...]) -> Tensor:
        """In `op`, TYPE stands for the type of the result."""
        self.last = Tensor(f"%v{len(self.lines)}", shape, self.element)
        self.lines.append(f"{self.last.name} = {op.replace('TYPE', self.last.type)}")
        return self.last

    def empty(self, shape: tuple[int, ...]) -> Tensor:
        return self.define("tensor.empty() : TYPE", shape)

    def filled(self, number: float, shape: tuple[int, ...]) -> Tensor:
        literal = float(number) if self.element.startswith("f") else int(number)
        scalar = self.define(f"arith.constant {literal} : {self.element}", ()).name
        out = typed(self.empty(shape))
        return self.define(f"linalg.fill ins({scalar} : {self.element}) outs({out}) -> TYPE", shape)

    def apply(self, name: str, inputs: list[Tensor], out: Tensor, end: str = "-> TYPE") -> Tensor:
        op = f"linalg.{name} ins({typed(*inputs)}) outs({typed(out)}) {end}"
        return self.define(op, out.shape)

    def product(self, left: Tensor, right: Tensor) -> Tensor:
        return self.apply("matmul", [left, right], self.filled(0, (left.shape[0], right.shape[1])))

    def elementwise(self, name: str, *inputs: Tensor) -> Tensor:
        return self.apply(name, list(inputs), self.empty(inputs[0].shape))

    def per_row(self, op: str, start: float, matrix: Tensor) -> Tensor:
        """A matrix in which each row holds the reduction of that row."""
        out = self.filled(start, matrix.shape[:1])
        rows = self.apply(f"reduce {{ {op} }}", [matrix], out, "dimensions = [1]")
        return self.apply("broadcast", [rows], self.empty(matrix.shape), "dimensions = [1]")

    def text(self) -> str:
        arguments = ", ".join(f"{it.name}: {it.type}" for it in self.arguments)
        body = "\n".join([*self.lines, f"return {typed(self.last)}"])
        return f"func.func @kernel({arguments}) -> {self.last.type} {{\n{body}\n}}\n"

    def driver(self, repeat: int) -> str:
        """A `@main` for matrices of `f32`. For each call it prints the microseconds of CPU time,
        and the sum of the magnitudes in the result."""
        lines = ["%nothing = arith.constant dense<0.0> : tensor<f32>"]
        for seed, it in enumerate(self.arguments):
            lines.append(f"""{it.name} = tensor.generate {{
              ^bb0(%i: index, %j: index):
                %n = affine.apply affine_map<(i, j) -> ((i * 7 + j * 13 + {seed}) mod 31 - 15)>
                  (%i, %j)
                %whole = arith.index_cast %n : index to i32
                %float = arith.sitofp %whole : i32 to f32
                %scale = arith.constant 0.01 : f32
                %small = arith.mulf %float, %scale : f32
                tensor.yield %small : f32
              }} : {it.type}""")
        names, types = typed(*self.arguments).split(" : ")
        for n in range(repeat):
            lines.append(f"""%start{n} = call @clock() : () -> i64
              %result{n} = call @kernel({names}) : ({types}) -> {self.last.type}
              %end{n} = call @clock() : () -> i64
              %time{n} = arith.subi %end{n}, %start{n} : i64
              call @printI64(%time{n}) : (i64) -> ()
              call @printNewline() : () -> ()
              %sums{n} = linalg.reduce ins(%result{n} : {self.last.type})
                outs(%nothing : tensor<f32>) dimensions = [0, 1] (%x: f32, %sum: f32) {{
                  %magnitude = math.absf %x : f32
                  %more = arith.addf %sum, %magnitude : f32
                  linalg.yield %more : f32
                }}
              %sum{n} = tensor.extract %sums{n}[] : tensor<f32>
              call @printF32(%sum{n}) : (f32) -> ()
              call @printNewline() : () -> ()""")
        signatures = ["clock() -> i64", "printI64(i64)", "printF32(f32)", "printNewline()"]
        declarations = [f"func.func private @{signature}" for signature in signatures]
        return "\n".join([*declarations, "func.func @main() {", *lines, "return", "}"])


def chain(sizes: list[int], element: str) -> Function:
    """The product of matrices with these sizes, from left to right."""
    function = Function(element)
    result, *others = [function.argument(rows, columns) for rows, columns in pairwise(sizes)]
    for matrix in others:
        result = function.product(result, matrix)
    return function


def attention(tokens: int, width: int, head: int) -> Function:
    """One head, with its four projections."""
    f = Function("f32")
    x = f.argument(tokens, width)
    query, key, value = (f.product(x, f.argument(width, head)) for _ in range(3))
    transposed = f.apply("transpose", [key], f.empty((head, tokens)), "permutation = [1, 0]")
    scores = f.product(query, transposed)
    scores = f.elementwise("mul", scores, f.filled(head**-0.5, scores.shape))
    shifted = f.elementwise("sub", scores, f.per_row("arith.maximumf", -1e9, scores))
    powers = f.elementwise("exp", shifted)
    weights = f.elementwise("div", powers, f.per_row("arith.addf", 0, powers))
    f.product(f.product(weights, value), f.argument(head, width))
    return f


def kernels() -> dict[str, Function]:
    return {
        "Two products": chain([500, 50, 750, 40], "f32"),
        "Three products": chain([400, 300, 500, 200, 20], "f32"),
        "Attention": attention(tokens=512, width=256, head=64),
    }

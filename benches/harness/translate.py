"""A workload as each engine reads it: MLIR for ematch, and JSON for the peers."""

import json
from collections.abc import Iterator

from .workload import Graph, Rule, Term, Workload, is_number, operator

# The format fixes which op each operator is. Any other operator is an op of the dialect `bench`.
INTEGER_OPS = {
    "+": "arith.addi",
    "-": "arith.subi",
    "*": "arith.muli",
    "shr": "arith.shrui",
    "sar": "arith.shrsi",
    **{name: f"arith.{name}i" for name in ("and", "or", "xor", "shl")},
    **{name: f"arith.{name}si" for name in ("min", "max")},
}
FLOAT_OPS = {
    "+": "arith.addf",
    "-": "arith.subf",
    "*": "arith.mulf",
    "/": "arith.divf",
    "neg": "arith.negf",
    "pow": "math.powf",
    "fabs": "math.absf",
    **{f"f{name}": f"arith.{name}numf" for name in ("min", "max")},
    **{name: f"math.{name}" for name in ("atan2", "cbrt", "copysign", "exp", "fma", "log", "sqrt")},
    **{
        f"{arc}{name}{hyperbolic}": f"math.{arc}{name}{hyperbolic}"
        for arc in ("", "a")
        for name in ("sin", "cos", "tan")
        for hyperbolic in ("", "h")
    },
}


def op_name(label: str, type_: str) -> str:
    return (FLOAT_OPS if type_[0] == "f" else INTEGER_OPS).get(label, f"bench.{label}")


def constant(number: str, type_: str) -> str:
    point = ".0" if type_[0] == "f" and "." not in number else ""
    return f"{number}{point} : {type_}"


def input_mlir(workload: Workload, in_loop: bool = False) -> str:
    """A function for each graph, which returns the roots or else uses them in a loop."""
    functions = (function(graph, workload.type, in_loop) for graph in workload.graphs)
    return "".join(f"{line}\n" for lines in functions for line in lines)


def function(graph: Graph, type_: str, in_loop: bool) -> Iterator[str]:
    def values(numbers: tuple[int, ...]) -> tuple[str, str]:
        return ", ".join(f"%{n}" for n in numbers), ", ".join(type_ for _ in numbers)

    arguments = [f"%{graph.names[name]}: {type_}" for name in graph.variables]
    roots, root_types = values(tuple(graph.roots))
    if in_loop:
        yield f'func.func @"{graph.name}"({", ".join([*arguments, "%n: index"])}) {{'
        yield "  scf.for %i = %n to %n step %n {"
    else:
        yield f'func.func @"{graph.name}"({", ".join(arguments)}) -> ({root_types}) {{'
    for (label, operands), number in graph.nodes.items():
        if operands is not None:
            names, types = values(operands)
            yield f'  %{number} = "{op_name(label, type_)}"({names}) : ({types}) -> {type_}'
        elif is_number(label):
            yield f"  %{number} = arith.constant {constant(label, type_)}"
    if in_loop:
        yield f'  "bench.use"({roots}) : ({root_types}) -> ()'
        yield "  }"
    yield f"  return {roots} : {root_types}" if roots and not in_loop else "  return"
    yield "}"


def rules_mlir(workload: Workload) -> str:
    """A pdl pattern for each rule."""
    return "\n".join(Pattern(workload.type).text(rule) for rule in workload.rules)


class Pattern:
    """The lines of one pdl pattern. Line n defines %n."""

    def __init__(self, type_: str) -> None:
        self.type = type_
        self.lines = [f"%0 = pdl.type : {type_}"]
        self.variables: dict[str, str] = {}

    def text(self, rule: Rule) -> str:
        root = self.operation(rule.lhs)
        self.lines.append(f"pdl.rewrite {root} {{")
        replacement = self.value(rule.rhs)
        self.lines += [f"pdl.replace {root} with ({replacement} : !pdl.value)", "}"]
        return "\n  ".join([f'pdl.pattern @"{rule.name}" : benefit(1) {{', *self.lines]) + "\n}\n"

    def define(self, op: str) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {op}")
        return name

    def value(self, term: Term) -> str:
        if isinstance(term, list) or is_number(term):
            return self.define(f"pdl.result 0 of {self.operation(term)}")
        if term not in self.variables:
            self.variables[term] = self.define("pdl.operand")
        return self.variables[term]

    def operation(self, term: Term) -> str:
        if isinstance(term, str):
            attribute = self.define(f"pdl.attribute = {constant(term, self.type)}")
            op = f'"arith.constant" {{"value" = {attribute}}}'
        else:
            op = f'"{op_name(operator(term), self.type)}"'
            if operands := [self.value(operand) for operand in term[1:]]:
                op += f"({', '.join(operands)} : {', '.join('!pdl.value' for _ in operands)})"
        return self.define(f"pdl.operation {op} -> (%0 : !pdl.type)")


def problem_json(workload: Workload) -> str:
    """The format that src/problem.rs reads."""
    symbols: dict[tuple[str, int | None], int] = {}

    def symbol(label: str, arity: int | None) -> int:
        return symbols.setdefault((label, arity), len(symbols))

    def pattern(term: Term, variables: dict[str, int]) -> object:
        if isinstance(term, list):
            operands = [pattern(operand, variables) for operand in term[1:]]
            return [symbol(operator(term), len(operands)), operands]
        if is_number(term):
            return [symbol(term, None), []]
        return variables.setdefault(term, len(variables))

    def sides(rule: Rule) -> object:
        variables: dict[str, int] = {}
        return {"lhs": pattern(rule.lhs, variables), "rhs": pattern(rule.rhs, variables)}

    def terms(graph: Graph) -> object:
        nodes: list[object] = [
            [symbol(label, None if operands is None else len(operands)), operands or []]
            for label, operands in graph.nodes
        ]
        return {"nodes": nodes, "roots": graph.roots}

    rules = [sides(rule) for rule in workload.rules]
    graphs = [terms(graph) for graph in workload.graphs]
    kinds = ["leaf" if arity is None else {"operator": arity} for _, arity in symbols]
    labels = [label for label, _ in symbols]
    return json.dumps({"symbols": kinds, "labels": labels, "rules": rules, "graphs": graphs})

"""Reading a workload folder: rules.sexp, terms.sexp and expected.json."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

# An atom, or an operator followed by its operands.
Term = str | list["Term"]


class BenchError(Exception):
    """A fault that ends a script with a message."""


class Rule(NamedTuple):
    name: str
    lhs: Term
    rhs: Term


class Node(NamedTuple):
    """A constant or a variable if `operands` is None, else an operator on earlier nodes."""

    label: str
    operands: tuple[int, ...] | None


@dataclass
class Graph:
    """The terms of one e-graph, with equal subterms shared. The variables come first."""

    name: str
    variables: list[str]
    nodes: dict[Node, int] = field(default_factory=dict)
    names: dict[str, int] = field(default_factory=dict)
    roots: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        for variable in self.variables:
            self.names[variable] = self.nodes.setdefault(Node(variable, None), len(self.nodes))

    def add(self, term: Term) -> int:
        if isinstance(term, list):
            node = Node(operator(term), tuple([self.add(operand) for operand in term[1:]]))
        elif is_number(term):
            node = Node(term, None)
        elif term in self.names:
            return self.names[term]
        else:
            raise BenchError(f"graph {self.name}: unknown name {term}")
        return self.nodes.setdefault(node, len(self.nodes))


@dataclass
class Workload:
    folder: Path
    type: str
    rules: list[Rule]
    graphs: list[Graph]
    expected: dict[str, Any]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def group(self) -> str:
        """The workloads of a group share a mean."""
        return str(self.expected.get("group", "binary"))

    @property
    def rules_in_rust(self) -> str | None:
        """The name of its rules in src/rules_in_rust, if it has no rules.sexp."""
        name: str | None = self.expected.get("rules_in_rust")
        return name


def is_number(atom: str) -> bool:
    return atom.removeprefix("-")[:1].isdigit()


def operator(term: list[Term]) -> str:
    if not term or not isinstance(term[0], str):
        raise BenchError(f"expected an operator at the start of {term}")
    return term[0]


def read(folder: Path) -> Workload:
    expected_file = folder / "expected.json"
    try:
        expected = json.loads(expected_file.read_text(encoding="utf-8"))
        expected["iterations"] = int(expected["iterations"])
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{expected_file}: expected JSON with 'iterations': {error}") from None

    workload = Workload(folder.resolve(), "", [], [], expected)
    for place, line in [] if workload.rules_in_rust else statements(folder / "rules.sexp"):
        match line:
            case [str(name), lhs, rhs]:
                workload.rules.append(Rule(name, lhs, rhs))
            case _:
                raise BenchError(f"{place}: expected a name and two terms")
    for place, line in statements(folder / "terms.sexp"):
        match line, workload.graphs[-1:]:
            case ["type", str(name)], []:
                workload.type = name
            case ["graph", str(name), *variables], _ if workload.type:
                workload.graphs.append(Graph(name, [str(variable) for variable in variables]))
            case ["let", str(name), term], [graph]:
                graph.names[name] = graph.add(term)
            case ["root", term], [graph]:
                graph.roots.append(graph.add(term))
            case _:
                raise BenchError(f"{place}: expected 'type', then 'graph', then 'let' or 'root'")
    return workload


def statements(path: Path) -> Iterator[tuple[str, list[Term]]]:
    """The place and the terms of each line that holds any."""
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        place = f"{path}:{number}"
        current: list[Term] = []
        enclosing: list[list[Term]] = []
        for token in re.findall(r"[^\s()]+|\S", text.partition(";")[0]):
            if token == "(":
                enclosing.append(current)
                current = []
                enclosing[-1].append(current)
            elif token != ")":
                current.append(token)
            elif enclosing:
                current = enclosing.pop()
            else:
                raise BenchError(f"{place}: unmatched ')'")
        if enclosing:
            raise BenchError(f"{place}: unmatched '('")
        if current:
            yield place, current

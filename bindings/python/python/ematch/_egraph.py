"""E-graphs and rules on s-expressions."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypedDict, Unpack

from . import _drawing, _native
from ._native import EClass, Language, Node, Report, Term

TermLike: TypeAlias = "str | int | float | Term | EClass | tuple[TermLike, ...]"
"""An s-expression, a number, a term, a class, or a tuple of an op and its operands."""


class Limits(TypedDict, total=False):
    """How a saturation runs, and when it stops."""

    max_iters: int
    """The most iterations: 30 by default."""
    max_nodes: int
    """The most e-nodes, where 0 is no limit. The default is a million more than at the start."""
    time_limit: float
    """The most seconds, where 0 is no limit."""
    backoff: bool
    """Whether a rule that matches too often is banned for a while. By default none is."""
    count_rules: bool
    """Whether the report says what each rule did. By default it does not."""


class Rule:
    """States that what `left` matches equals `right`, wherever `when` holds.

    A pattern is an s-expression in which `?a` stands for any class, and `(#integer ?n)` for any
    integer. `right` is a pattern, or a function that returns a term or `None`. The parameters of a
    function are named after the variables that it wants. Unless the rule is `stateful`, it need
    not be called again for a match until what it read of the e-graph has changed.
    """

    def __init__(
        self,
        name: str,
        left: str,
        right: str | Callable[..., "TermLike | None"],
        *,
        when: Callable[..., object] | None = None,
        stateful: bool = False,
    ) -> None:
        variables = _native.check_rule(name, left, right if isinstance(right, str) else None)
        caller = sys._getframe(1)
        self.name, self.left, self.stateful = name, left, stateful
        # The native module reads these.
        self._place = caller.f_code.co_filename, caller.f_lineno
        self._right = right if isinstance(right, str) else self._bind(right, variables)
        self._guard = None if when is None else self._bind(when, variables)

    def _bind(
        self, function: Callable[..., object], variables: list[str]
    ) -> tuple[Callable[..., object], list[str]]:
        """A function of positional arguments, and the variable for each."""
        parameters = inspect.signature(function).parameters.values()
        names = [it.name for it in parameters]
        is_plain = all(
            it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD) for it in parameters
        )
        if is_plain and set(names) <= set(variables):
            return function, names
        for it in parameters:
            is_passed = it.name in variables and it.kind != it.VAR_POSITIONAL
            if not is_passed and it.default is it.empty and it.kind != it.VAR_KEYWORD:
                raise TypeError(
                    f"in rule '{self.name}', the parameter '{it.name}' names no variable of "
                    f"{self.left}"
                )
        takes_all = any(it.kind == it.VAR_KEYWORD for it in parameters)
        names = [name for name in variables if takes_all or name in names]
        return lambda *values: function(**dict(zip(names, values, strict=True))), names

    def __repr__(self) -> str:
        right = self._right if isinstance(self._right, str) else "..."
        return f"<Rule {self.name}: {self.left}{' if ...' if self._guard else ''} => {right}>"


class EGraph:
    """Terms in classes of equal ones. Without a language, any word is an op of any arity."""

    def __init__(self, language: Language | None = None) -> None:
        self._graph = _native.Graph(language)

    def add(self, term: TermLike) -> EClass:
        """Adds a term, and gives its class."""
        return self._graph.add(term)

    def lookup(self, term: TermLike) -> EClass | None:
        """The class that holds a term, if there is one."""
        return self._graph.lookup(term)

    def union(self, left: TermLike, right: TermLike, reason: str | None = None) -> bool:
        """Adds two terms and unites them, and tells whether they were apart.

        `explain` uses the unions that have a reason.
        """
        return self._graph.union(left, right, reason)

    def search(self, pattern: str) -> list[tuple[EClass, dict[str, Any]]]:
        """Each match of a pattern: its class, and what each variable stands for."""
        return self._graph.search(pattern)

    def saturate(self, rules: Iterable[Rule], **limits: Unpack[Limits]) -> Report:
        """Applies rules until they add nothing or a limit is reached."""
        return self._graph.saturate(*_checked(rules, limits))

    def prove(
        self, left: TermLike, right: TermLike, rules: Iterable[Rule], **limits: Unpack[Limits]
    ) -> bool:
        """Adds two terms and saturates until they are equal. `False` means no proof was found."""
        return self._graph.prove(self.add(left), self.add(right), *_checked(rules, limits))

    def explain(
        self, left: TermLike, right: TermLike, rules: Iterable[Rule], **limits: Unpack[Limits]
    ) -> str | None:
        """A chain of rules from one term to another, if one is found. It changes no e-graph."""
        return self._graph.explain(Term(left), Term(right), *_checked(rules, limits))

    def extract(
        self,
        root: EClass,
        cost: Mapping[str, float] | Callable[[Node, list[Any]], float] | None = None,
    ) -> Term:
        """The cheapest term of a class.

        `cost` is a table in which an op that is not listed costs 1. Or it is a function from a
        node and the costs of its operands to the cost of the term, which is no less than those.
        """
        if callable(cost):
            return self._graph.extract_by(root, cost)
        return self._graph.extract(root, dict(cost or {}))

    @property
    def classes(self) -> list[EClass]:
        """Every class, the oldest first."""
        return self._graph.classes()

    @property
    def class_count(self) -> int:
        return self._graph.size()[0]

    @property
    def node_count(self) -> int:
        return self._graph.size()[1]

    def eclass(self, id: int) -> EClass:
        """The class that has or once had an id, in this e-graph or the one that it is a copy of."""
        found = self._graph.eclass(id) if 0 <= id < 2**32 else None
        if found is None:
            raise KeyError(id)
        return found

    def copy(self) -> "EGraph":
        """An e-graph of its own, with the same classes and ids."""
        copy = EGraph()
        copy._graph = self._graph.copy()
        return copy

    __copy__ = copy

    def to_dot(self) -> str:
        """The e-graph for Graphviz."""
        return self._graph.to_dot()

    def to_json(self, roots: Iterable[EClass] = ()) -> str:
        """The e-graph in the JSON of `egraph-serialize`."""
        return self._graph.to_json(list(roots))

    def __repr__(self) -> str:
        return f"<EGraph: {self.class_count} e-classes, {self.node_count} e-nodes>"

    def _repr_svg_(self) -> str:
        return _drawing.svg(self.classes)


def _checked(rules: Iterable[Rule], limits: Limits) -> tuple[list[Rule], dict[str, object]]:
    if unknown := sorted(limits.keys() - Limits.__annotations__.keys()):
        raise TypeError(
            f"'{unknown[0]}' is none of the keywords {', '.join(Limits.__annotations__)}"
        )
    rules = list(rules)
    for rule in rules:
        if not isinstance(rule, Rule):
            raise TypeError(f"expected a Rule, not {type(rule).__name__}")
    defaults = {"max_iters": None, "max_nodes": None, "time_limit": None, "backoff": False}
    return rules, {**defaults, "count_rules": False, **limits}

"""Optimising MLIR modules, and running pass pipelines on them."""

import html
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from . import _native
from ._errors import Error
from ._native import Diagnostic, Report

Text: TypeAlias = object
"""A path to a file, bytes in UTF-8, or any other object whose `str` is the text."""
Texts: TypeAlias = object
"""One `Text`, or a list or tuple of them."""
Costs: TypeAlias = Mapping[str, int | str] | os.PathLike[str] | str
OptionValue: TypeAlias = bool | int | float | str | os.PathLike[str] | Iterable[str] | None


class Result:
    """What a pipeline made. Its `str` is the module, so it can be the input of another call."""

    text: str
    """The module after all passes."""
    output: str
    """What the passes printed, as `equivalence-graph-size` does."""
    cost_before: int | None
    """What the input cost. It is `None` unless `ematch-optimize` ran."""
    cost_after: int | None
    warnings: list[Diagnostic]
    remarks: list[Diagnostic]
    report: Report | None
    """Why the last saturating pass stopped, and what each rule did in it."""

    def __init__(self, response: _native.Response, earlier_warnings: list[Diagnostic]) -> None:
        self._response = response
        self.text, self.output, self.report = response.text, response.output, response.report
        self.cost_before, self.cost_after = response.costs or (None, None)
        self.warnings, self.remarks = earlier_warnings + response.warnings, response.remarks

    @property
    def rule_table(self) -> str:
        """What each rule did, the most productive first. It is empty if no pass saturated."""
        return self.report.rule_table if self.report else ""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        costs = [f"cost {self.cost_before} -> {self.cost_after}"] * (self.cost_before is not None)
        lines = self.text.count("\n")
        parts = [f"{lines} lines", *costs, f"{len(self.warnings)} warning(s)"]
        return f"<Result: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        page = self._response.page()
        if page is None:
            return f"<pre>{html.escape(self.output + self.text)}</pre>"
        # In a frame, the page's styles do not reach the notebook.
        style = "width: 100%; height: 44rem; border: 0"
        return (
            f'<iframe sandbox title="ematch" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
        )


class Engine:
    """Dialects, rules and costs that are read once, for any number of runs on any threads.

    `rules` are patterns in MLIR, which take the place of the built-in ones unless a pass has the
    option `library`. `threads` is the most for one run, where 0 is one for each core.
    """

    def __init__(
        self,
        *,
        rules: Texts = (),
        dialects: Texts = (),
        costs: Costs | None = None,
        assume_pure: str | Iterable[str] = (),
        threads: int = 0,
    ) -> None:
        costs = json.dumps(dict(costs), indent=0) if isinstance(costs, Mapping) else costs
        self._engine = _native.Engine(
            _read_all(dialects, "dialect"),
            _read_all(rules, "rules"),
            _read_all(costs, "costs"),
            [assume_pure] if isinstance(assume_pure, str) else list(assume_pure),
            threads,
        )

    def optimize(
        self,
        module: Text,
        *,
        generic: bool = False,
        locations: bool = False,
        **options: OptionValue,
    ) -> Result:
        """Runs `ematch-optimize`. Its options are keywords, with `_` for `-`, as `max_iters=8`."""
        given = [_option(name, value) for name, value in options.items() if value is not None]
        pipeline = f"ematch-optimize{{{' '.join(given)}}}"
        return self.run(pipeline, module, generic=generic, locations=locations)

    def run(
        self, pipeline: str, module: Text, *, generic: bool = False, locations: bool = False
    ) -> Result:
        """Runs passes, as in "equivalence-insert-graph,ematch-saturate{max-iters=2}".

        `generic` prints every op in the generic form, and `locations` prints locations.
        """
        # An op of MLIR's own bindings, or a module that holds one.
        get_asm = getattr(getattr(module, "operation", None), "get_asm", None)
        text = get_asm(enable_debug_info=True) if get_asm and locations else module
        try:
            response = self._engine.run(pipeline, _read(text, "<module>"), generic, locations)
        except Error as error:
            if not get_asm or error.kind != "syntax" or error.file != "<module>":
                raise
            # The generic form needs no description. Between versions of MLIR, it is safe only if
            # the answer is generic too.
            text = get_asm(print_generic_op_form=True, enable_debug_info=locations)
            response = self._engine.run(pipeline, _read(text, "<module>"), True, locations)
        return Result(response, self._engine.warnings)


def optimize(
    module: Text,
    *,
    rules: Texts = (),
    dialects: Texts = (),
    costs: Costs | None = None,
    assume_pure: str | Iterable[str] = (),
    threads: int = 0,
    generic: bool = False,
    locations: bool = False,
    **options: OptionValue,
) -> Result:
    """Replaces each function of a module by the cheapest form that the rules lead to.

    The keywords are those of `Engine` and `Engine.optimize`. Limits are among the options:
    `max_iters`, `max_nodes`, `max_memory` in MiB and `time_limit` in seconds.
    """
    engine = Engine(
        rules=rules, dialects=dialects, costs=costs, assume_pure=assume_pure, threads=threads
    )
    return engine.optimize(module, generic=generic, locations=locations, **options)


def run(
    pipeline: str,
    module: Text,
    *,
    rules: Texts = (),
    dialects: Texts = (),
    costs: Costs | None = None,
    assume_pure: str | Iterable[str] = (),
    threads: int = 0,
    generic: bool = False,
    locations: bool = False,
) -> Result:
    """Runs a pass pipeline on a module. The keywords are those of `Engine` and `Engine.run`."""
    engine = Engine(
        rules=rules, dialects=dialects, costs=costs, assume_pure=assume_pure, threads=threads
    )
    return engine.run(pipeline, module, generic=generic, locations=locations)


def _read(text: Text, name: str) -> tuple[str, bytes]:
    """The name that messages give a text, and the text in UTF-8."""
    if isinstance(text, os.PathLike):
        return os.fspath(text), Path(text).read_bytes()
    return name, text if isinstance(text, bytes) else str(text).encode()


def _read_all(texts: Texts, kind: str) -> list[tuple[str, bytes]]:
    if texts is None:
        return []
    if not isinstance(texts, list | tuple):
        texts = [texts]
    for text in texts:
        if isinstance(text, str) and os.path.isfile(text):
            raise TypeError(f"a str is the text itself: for the file, pass pathlib.Path({text!r})")
    numbers = [f" {number}" if len(texts) > 1 else "" for number in range(len(texts))]
    return [_read(text, f"<{kind}{number}>") for text, number in zip(texts, numbers, strict=True)]


def _option(name: str, value: OptionValue) -> str:
    """A keyword as the text of a pass option."""
    if isinstance(value, bool) and (name == "report" or name.endswith("_file")):
        raise TypeError(f"{name} is the path of a file, or None")
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    text = ",".join(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
    quote = "'" if '"' in str(text) else '"'
    if quote in str(text) or not name.isidentifier():
        raise ValueError(f"{name}={text!r} cannot be a pass option")
    return f"{name.replace('_', '-')}={quote}{text}{quote}"

"""Outcomes as JSON lines and as Markdown tables."""

import json
from collections.abc import Callable
from statistics import geometric_mean

from .measure import Measurement, Outcome


def json_line(outcome: Outcome, with_extraction: bool) -> str:
    line: dict[str, object] = {"workload": outcome.workload, "counts_match": outcome.counts_match}
    for key in ["seconds", "peak_rss_mib"] + ["extraction_seconds"] * with_extraction:
        line[key] = {engine: getattr(found, key) for engine, found in outcome.best.items()}
    return json.dumps(line)


def markdown(rows: list[list[str]]) -> str:
    """The first row is the heading. Columns after the first hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = []
    for first, *others in [rows[0], rule, *rows[1:]]:
        cells = [first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def comparison(
    title: str, outcomes: list[Outcome], figure: Callable[[Measurement], float | None], digits: int
) -> str:
    """A figure for each engine that has it, and its ratio to that of the first."""
    engines = [it for it in outcomes[0].best if all(figure(o.best[it]) for o in outcomes)]
    rows = [[title, *engines, *(f"{engine} / {engines[0]}" for engine in engines[1:])]]
    all_ratios = []
    for outcome in outcomes:
        figures = [figure(outcome.best[engine]) or 0 for engine in engines]
        all_ratios.append([it / figures[0] for it in figures[1:]])
        cells = [f"{it:.{digits}f}" for it in figures] + [f"{it:.2f}" for it in all_ratios[-1]]
        rows.append([outcome.workload + ("" if outcome.counts_match else " (WRONG)"), *cells])
    if len(engines) > 1 and len(outcomes) > 1:
        means = [f"{geometric_mean(ratios):.2f}" for ratios in zip(*all_ratios, strict=True)]
        rows.append(["geometric mean", *[""] * len(engines), *means])
    return markdown(rows)


def tables(outcomes: list[Outcome], with_extraction: bool) -> str:
    parts = [
        comparison("Saturation, s", outcomes, lambda it: it.seconds, 3),
        comparison("Peak memory, MiB", outcomes, lambda it: it.peak_rss_mib, 0),
    ]
    if with_extraction:
        parts.append(comparison("Extraction, s", outcomes, lambda it: it.extraction_seconds, 4))
    return "\n\n".join(parts)

"""Outcomes as JSON lines and as Markdown tables."""

import json
from collections.abc import Callable
from statistics import geometric_mean

from .measure import Measurement, Outcome


def json_line(outcome: Outcome, with_extraction: bool) -> str:
    line: dict[str, object] = {"workload": outcome.workload, "counts_match": outcome.counts_match}
    for key in ["seconds", "cpu_seconds", "peak_rss_mib"] + [
        "extraction_seconds"
    ] * with_extraction:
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
    """A figure for each engine that has it, its ratio to that of the first, and the mean ratios."""
    engines = list(dict.fromkeys(it for o in outcomes for it in o.best if figure(o.best[it])))
    rows = [[title, *engines, *(f"{engine} / {engines[0]}" for engine in engines[1:])]]
    for group in sorted({outcome.group for outcome in outcomes}):
        members = [outcome for outcome in outcomes if outcome.group == group]
        ratios: dict[str, list[float]] = {engine: [] for engine in engines[1:]}
        for outcome in members:
            row = {engine: it for engine, found in outcome.best.items() if (it := figure(found))}
            cells = [f"{row[engine]:.{digits}f}" if engine in row else "" for engine in engines]
            for engine, column in ratios.items():
                is_known = engine in row and engines[0] in row
                column += [row[engine] / row[engines[0]]] if is_known else []
                cells.append(f"{column[-1]:.2f}" if is_known else "")
            rows.append([outcome.workload + ("" if outcome.counts_match else " (WRONG)"), *cells])
        if ratios and len(members) > 1:
            means = [f"{geometric_mean(it):.2f}" if it else "" for it in ratios.values()]
            rows.append([f"geometric mean: {group}", *[""] * len(engines), *means])
    return markdown(rows)


def tables(outcomes: list[Outcome], with_extraction: bool) -> str:
    parts = [
        comparison("Saturation, s", outcomes, lambda it: it.seconds, 3),
        comparison("CPU, s", outcomes, lambda it: it.cpu_seconds, 3),
        comparison("Peak memory, MiB", outcomes, lambda it: it.peak_rss_mib, 0),
    ]
    if with_extraction:
        parts.append(comparison("Extraction, s", outcomes, lambda it: it.extraction_seconds, 4))
    return "\n\n".join(parts)

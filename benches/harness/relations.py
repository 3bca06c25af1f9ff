"""Workloads that keep relations in large classes and join them, as Datalog programs do."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from .generate import Recipe

Facts = Callable[[random.Random, int], Iterable[str]]

# Each of these rules gathers the facts of one relation in one class.
EDGES = "edges (edge ?a ?b) (edges)"
PATHS = "paths (path ?a ?b) (paths)"
MARKS = "marks (mark ?a) (marks)"
ROWS = "rows (row ?a ?b ?c) (rows)"
TRIANGLE = "join (all (edge ?a ?b) (edge ?b ?c) (edge ?c ?a)) (cycle ?a ?b ?c)"
CHAINED_TRIANGLE = "join (both (edge ?a ?b) (both (edge ?b ?c) (edge ?c ?a))) (cycle ?a ?b ?c)"
NESTED_TRIANGLE = (
    "join (all (link ?a (to ?b ?p)) (link ?b (to ?c ?p)) (link ?c (to ?a ?p))) (cycle ?a ?b ?c)"
)
CLIQUE = (
    "join (both (all (edge ?a ?b) (edge ?a ?c) (edge ?a ?d))"
    " (all (edge ?b ?c) (edge ?b ?d) (edge ?c ?d))) (clique ?a ?b ?c ?d)"
)
RING = "join (five (edge ?a ?b) (edge ?b ?c) (edge ?c ?d) (edge ?d ?e) (edge ?e ?a)) (across ?a ?c)"

# These work off a list of pairs of vertices, one in every other iteration.
NEXT = "next (tick (added ?pair ?rest)) (tick ?rest)"
LATE_EDGES = ["add (tick (later ?a ?b ?rest)) (tick (added (edge ?a ?b) ?rest))", NEXT]
LATE_UNIONS = [
    "add (tick (later ?a ?b ?rest)) (tick (added (same ?a ?b) ?rest))",
    NEXT,
    "left (same ?a ?b) ?a",
    "right (same ?a ?b) ?b",
]

THREE_EDGES = "(all (edges) (edges) (edges))"


def recipe(
    rules: list[str], roots: list[str], vertices: int, facts: Facts, iterations: int = 4
) -> Recipe:
    """`facts` is given the number of vertices, and `roots` are the terms at which joins start."""

    def terms(rng: random.Random, scale: int) -> Iterator[str]:
        names = [f"v{number}" for number in range(vertices * scale)]
        yield f"graph relations {' '.join(names)}"
        for term in [*dict.fromkeys(facts(rng, len(names))), *roots, *names]:
            yield f"root {term}"

    return Recipe("\n".join([*rules, ""]), terms, lambda _: iterations, "joins")


def at_random(shape: str, per_vertex: int) -> Facts:
    """Facts with a random vertex for each `{}` of a shape."""
    return lambda rng, vertices: (
        shape.format(*(f"v{rng.randrange(vertices)}" for _ in range(shape.count("{}"))))
        for _ in range(per_vertex * vertices)
    )


def edges(degree: int) -> Facts:
    return at_random("(edge {} {})", degree)


def with_hub(rng: random.Random, vertices: int) -> Iterator[str]:
    for vertex in range(1, vertices):
        yield from (f"(edge v0 v{vertex})", f"(edge v{vertex} v0)")
    yield from edges(1)(rng, vertices)


def late_pairs(rng: random.Random, vertices: int, count: int) -> str:
    """The list that `LATE_EDGES` and `LATE_UNIONS` work off."""
    pairs = islice(at_random("(later {} {}", 1)(rng, vertices), count)
    return f"(tick {' '.join(pairs)} v0{')' * (count + 1)}"


def with_late_edges(degree: int) -> Facts:
    return lambda rng, vertices: [*edges(degree)(rng, vertices), late_pairs(rng, 30, 30)]


def with_late_unions(degree: int) -> Facts:
    return lambda rng, vertices: [*edges(degree)(rng, vertices), late_pairs(rng, vertices, 60)]


def line(_: random.Random, vertices: int) -> Iterator[str]:
    return (f"(edge v{vertex - 1} v{vertex})" for vertex in range(1, vertices))


def short_hops(rng: random.Random, vertices: int) -> Iterator[str]:
    for vertex in 3 * list(range(vertices - 1)):
        yield f"(edge v{vertex} v{min(vertices - 1, vertex + rng.randrange(1, 100))})"


RECIPES = {
    "chained": recipe(
        [EDGES, CHAINED_TRIANGLE, *LATE_EDGES],
        ["(both (edges) (both (edges) (edges)))"],
        1000,
        with_late_edges(8),
        iterations=70,
    ),
    "clique": recipe(
        [EDGES, CLIQUE],
        [f"(both {THREE_EDGES} {THREE_EDGES})"],
        300,
        edges(20),
    ),
    "frontier": recipe(
        [EDGES, MARKS, "step (both (edge ?a ?b) (mark ?a)) (holds (mark ?b))"],
        ["(mark v0)", "(both (edges) (marks))"],
        20_000,
        short_hops,
        iterations=500,
    ),
    "hops": recipe(
        [EDGES, "join (both (edge ?a ?b) (edge ?b ?c)) (across ?a ?c)", *LATE_UNIONS],
        ["(both (edges) (edges))"],
        10_000,
        with_late_unions(2),
        iterations=130,
    ),
    "hub": recipe([EDGES, TRIANGLE], [THREE_EDGES], 3000, with_hub),
    "labels": recipe(
        [ROWS, "join (all (row ?a ?p ?b) (row ?b ?p ?c) (row ?c ?p ?a)) (cycle ?a ?b ?c ?p)"],
        ["(all (rows) (rows) (rows))"],
        60,
        at_random("(row {} {} {})", 330),
    ),
    "late": recipe(
        [EDGES, TRIANGLE, *LATE_EDGES],
        [THREE_EDGES],
        1000,
        with_late_edges(8),
        iterations=70,
    ),
    "marked": recipe(
        [EDGES, MARKS, "join (four (edge ?a ?b) (edge ?b ?c) (edge ?c ?d) (mark ?d)) (far ?a ?d)"],
        ["(mark v1)", "(four (edges) (edges) (edges) (marks))"],
        1000,
        edges(15),
    ),
    "merges": recipe(
        [EDGES, TRIANGLE, *LATE_UNIONS], [THREE_EDGES], 2000, with_late_unions(8), iterations=130
    ),
    "nested": recipe(
        ["links (link ?a ?b) (links)", NESTED_TRIANGLE],
        ["(all (links) (links) (links))"],
        50,
        at_random("(link {} (to {} {}))", 300),
    ),
    "paths": recipe(
        [
            EDGES,
            PATHS,
            "first (each (edge ?a ?b)) (holds (path ?a ?b))",
            "step (both (path ?a ?b) (edge ?b ?c)) (holds (path ?a ?c))",
        ],
        ["(each (edges))", "(both (paths) (edges))"],
        200,
        line,
        iterations=420,
    ),
    "quads": recipe(
        [
            "quads (quad ?a ?b ?c ?d) (quads)",
            "join (both (quad ?a ?b ?c ?d) (quad ?d ?c ?b ?e)) (ends ?a ?e)",
        ],
        ["(both (quads) (quads))"],
        25,
        at_random("(quad {} {} {} {})", 800),
    ),
    "ring": recipe(
        [EDGES, RING, *LATE_EDGES],
        [f"(five{' (edges)' * 5})"],
        1000,
        with_late_edges(3),
        iterations=70,
    ),
    "six": recipe(
        [
            "rotate (six ?a ?b ?c ?d ?e ?f) (six ?b ?c ?d ?e ?f ?a)",
            "swap (six ?a ?b ?c ?d ?e ?f) (six ?b ?a ?c ?d ?e ?f)",
        ],
        [],
        200,
        at_random("(six {} {} {} {} {} {})", 1),
        iterations=14,
    ),
    "square": recipe(
        [EDGES, "join (four (edge ?a ?b) (edge ?b ?c) (edge ?c ?d) (edge ?d ?a)) (across ?a ?c)"],
        ["(four (edges) (edges) (edges) (edges))"],
        1000,
        edges(10),
    ),
    "star": recipe(
        [EDGES, "join (all (edge ?a ?b) (edge ?a ?c) (edge ?a ?d)) (source ?a)"],
        [THREE_EDGES],
        1000,
        edges(20),
    ),
}

"""The project's own workloads. Each is seeded, and its size is in step with `scale`."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple


class Recipe(NamedTuple):
    # Without any, the rules are those of the recipe's name in src/rules_in_rust.
    rules: str | None
    terms: Callable[[random.Random, int], Iterator[str]]
    iterations: Callable[[int], int]
    group: str = "binary"


PEEPHOLE_RULES = """
add_comm (+ ?a ?b) (+ ?b ?a)
mul_comm (* ?a ?b) (* ?b ?a)
xor_comm (xor ?a ?b) (xor ?b ?a)
and_comm (and ?a ?b) (and ?b ?a)
or_comm (or ?a ?b) (or ?b ?a)
add_assoc (+ (+ ?a ?b) ?c) (+ ?a (+ ?b ?c))
xor_assoc (xor (xor ?a ?b) ?c) (xor ?a (xor ?b ?c))
add_zero (+ ?a 0) ?a
xor_zero (xor ?a 0) ?a
xor_self (xor ?a ?a) 0
sub_self (- ?a ?a) 0
add_then_sub (- (+ ?a ?b) ?b) ?a
mul_one (* ?a 1) ?a
mul_eight (* ?a 8) (shl ?a 3)
and_self (and ?a ?a) ?a
absorb (or ?a (and ?a ?b)) ?a
carries (+ (and ?a ?b) (or ?a ?b)) (+ ?a ?b)
and_over_xor (xor (and ?a ?b) (and ?a ?c)) (and ?a (xor ?b ?c))
shift_over_xor (shr (xor ?a ?b) ?n) (xor (shr ?a ?n) (shr ?b ?n))
"""

# Ways to mix three words, most of which a rule can shorten.
MIXERS = [
    "(+ (+ {0} {1}) {2})",
    "(xor (xor {0} (shr {0} 13)) {1})",
    "(+ (* {0} 8) (* {1} 1))",
    "(xor (and {0} {1}) (and {0} {2}))",
    "(+ (and {0} {1}) (or {0} {1}))",
    "(xor (- (+ {0} {1}) {1}) {2})",
    "(+ (shr (xor {0} {2}) 7) {1})",
]


def mixing_function(rng: random.Random, name: str, steps: int) -> Iterator[str]:
    state = ["a", "b", "c", "d"]
    yield f"graph {name} {' '.join(state)}"
    for step in range(steps):
        yield f"let t{step} {rng.choice(MIXERS).format(state[0], *rng.sample(state[1:], 2))}"
        state = [*state[1:], f"t{step}"]
    yield from (f"root {word}" for word in state)


def peephole_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """One deep function, as a compiler sees them."""
    return mixing_function(rng, "mix", 4000 * scale)


def many_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """Tiny functions, where the fixed cost of a graph shows."""
    for number in range(1000 * scale):
        yield from mixing_function(rng, f"f{number}", 4)


JOIN_RULES = """
gather_edges (edge ?a ?b) (edges)
gather_links (link ?a ?b) (links)
gather_tags (tag ?a) (tags)
two_steps (both (edge ?a ?b) (link ?b ?c)) (reach ?a ?c)
same_end (both (edge ?a ?c) (link ?b ?c)) (share ?a ?b)
tagged_start (both (edge ?a ?b) (tag ?a)) (seen ?b)
"""


def join_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """Tables that each become one class, and rules that join them on a shared variable."""
    keys = [f"k{number}" for number in range(2000 * scale)]
    yield f"graph tables {' '.join(keys)}"
    for key in keys:
        yield f"root (both (edge {key} {rng.choice(keys)}) (link {rng.choice(keys)} {key}))"
        yield f"root (both (edges) (tag {key}))"


CHAIN_RULES = """
add_comm (+ ?a ?b) (+ ?b ?a)
mul_comm (* ?a ?b) (* ?b ?a)
add_assoc (+ (+ ?a ?b) ?c) (+ ?a (+ ?b ?c))
sink (probe (wrap ?a ?b)) (wrap (probe ?a) ?b)
mask_zero (and 0 ?a) 0
"""
CHAIN_DEPTH = 100


def chain_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """Many sums that saturate early, while a probe sinks and a zero rises one step at a time."""
    variables = [f"v{number}" for number in range(500 * scale)]
    yield f"graph ladder {' '.join(variables)}"
    yield "let down0 v0"
    yield "let up0 0"
    for step in range(1, CHAIN_DEPTH * scale + 1):
        total = "(+ (+ (+ {} {}) {}) (* {} {}))".format(*rng.sample(variables, 5))
        yield f"let down{step} (wrap down{step - 1} {total})"
        yield f"let up{step} (and up{step - 1} {rng.choice(variables)})"
    for variable in variables:
        yield "root (+ (+ (+ {} {}) {}) {})".format(variable, *rng.sample(variables, 3))
    yield f"root (probe down{CHAIN_DEPTH * scale})"
    yield f"root up{CHAIN_DEPTH * scale}"


MAJORITY_RULES = """
swap_first (maj ?x ?y ?z) (maj ?y ?x ?z)
swap_last (maj ?x ?y ?z) (maj ?x ?z ?y)
agree (maj ?x ?x ?z) ?x
disagree (maj ?x (not ?x) ?z) ?z
not_not (not (not ?x)) ?x
invert (not (maj ?x ?y ?z)) (maj (not ?x) (not ?y) (not ?z))
regroup (maj ?x ?u (maj ?y ?u ?z)) (maj ?z ?u (maj ?y ?u ?x))
drop_inverse (maj ?x ?u (maj ?y (not ?u) ?z)) (maj ?x ?u (maj ?y ?x ?z))
distribute (maj ?x ?y (maj ?u ?v ?z)) (maj (maj ?x ?y ?u) (maj ?x ?y ?v) ?z)
factor (maj (maj ?x ?y ?u) (maj ?x ?y ?v) ?z) (maj ?x ?y (maj ?u ?v ?z))
"""


def majority_terms(_: random.Random, scale: int) -> Iterator[str]:
    """A ripple-carry adder of majority gates."""
    bits = range(8 * scale)
    yield f"graph adder c0 {' '.join(f'a{bit} b{bit}' for bit in bits)}"
    for bit in bits:
        yield f"let c{bit + 1} (maj a{bit} b{bit} c{bit})"
        yield f"root (maj (not c{bit + 1}) c{bit} (maj a{bit} b{bit} (not c{bit})))"
    yield f"root c{len(bits)}"


DOT_RULES = """
mul_comm (* ?a ?b) (* ?b ?a)
swap_factors (dot ?a ?b ?c ?d) (dot ?b ?a ?c ?d)
swap_products (dot ?a ?b ?c ?d) (dot ?c ?d ?a ?b)
to_mad (dot ?a ?b ?c ?d) (mad ?a ?b (* ?c ?d))
from_mad (mad ?a ?b (* ?c ?d)) (dot ?a ?b ?c ?d)
factor (dot ?a ?b ?a ?d) (* ?a (+ ?b ?d))
scale (* ?k (dot ?a ?b ?c ?d)) (dot (* ?k ?a) ?b (* ?k ?c) ?d)
unscale (dot (* ?k ?a) ?b (* ?k ?c) ?d) (* ?k (dot ?a ?b ?c ?d))
regroup (dot (dot ?a ?b ?c ?d) ?e (dot ?a ?f ?c ?g) ?h) \
(dot ?a (dot ?b ?e ?f ?h) ?c (dot ?d ?e ?g ?h))
"""


def dot_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """Products of 2 by 2 matrices, where `(dot a b c d)` is a * b + c * d."""
    matrices = [[f"m{number}_{entry}" for entry in range(4)] for number in range(8 * scale)]
    yield f"graph products {' '.join(name for matrix in matrices for name in matrix)}"
    for number in range(8 * scale):
        product, *others = rng.sample(matrices, 5)
        for step, other in enumerate(others):
            names = [f"p{number}_{step}_{entry}" for entry in range(4)]
            for entry, name in enumerate(names):
                row, column = product[entry // 2 * 2 :], other[entry % 2 :: 2]
                yield f"let {name} (dot {row[0]} {column[0]} {row[1]} {column[1]})"
            product = names
        yield from (f"root {name}" for name in product)


TRIANGLE_RULES = """
gather (edge ?a ?b) (edges)
reverse (both (edge ?a ?b) (both (edge ?b ?c) (edge ?c ?a))) (closed (edge ?b ?a))
mark (all (edge ?a ?b) (edge ?b ?c) (edge ?c ?a)) (cycle ?a ?b ?c)
"""


def triangle_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """The edges of a graph in one class, which grows: an edge on a triangle gains its reverse."""
    vertices = [f"v{number}" for number in range(400 * scale)]
    yield f"graph network {' '.join(vertices)}"
    for number, vertex in enumerate(vertices):
        near = [vertices[(number + step) % len(vertices)] for step in range(-100, 101) if step]
        yield from (f"root (edge {vertex} {other})" for other in rng.sample(near, 8))
    yield "root (both (edges) (both (edges) (edges)))"
    yield "root (all (edges) (edges) (edges))"


def folding_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """Polynomials with many constants, and their derivatives."""
    variables = [f"x{number}" for number in range(6)]

    def polynomial(depth: int) -> str:
        if depth == 0:
            return rng.choice(variables) if rng.random() < 0.6 else str(rng.randint(2, 9))
        return f"({rng.choice('++-**')} {polynomial(depth - 1)} {polynomial(rng.randrange(depth))})"

    for number in range(20 * scale):
        yield f"graph p{number} {' '.join(variables)}"
        for _ in range(5):
            yield f"root (diff {rng.choice(variables)} {polynomial(4)})"


def binder_terms(rng: random.Random, scale: int) -> Iterator[str]:
    """Functions that are composed and applied, with few names, so that many must be renamed."""
    names = [f"x{number}" for number in range(6)]

    def number(depth: int) -> str:
        if depth == 0:
            return f"(var {rng.choice(names)})"
        if rng.random() < 0.3:
            return f"(+ {number(depth - 1)} {number(rng.randrange(depth))})"
        return f"(app {abstraction(depth - 1)} {number(rng.randrange(depth))})"

    def abstraction(depth: int) -> str:
        return f"(lam {rng.choice(names)} (+ (var {rng.choice(names)}) {number(depth)}))"

    for graph in range(20 * scale):
        yield f"graph t{graph} {' '.join(names)}"
        yield from (f"root {abstraction(4)}" for _ in range(5))


RECIPES = {
    "binders": Recipe(None, binder_terms, lambda _: 6, "with Rust"),
    "chain": Recipe(CHAIN_RULES, chain_terms, lambda scale: CHAIN_DEPTH * scale),
    "dot": Recipe(DOT_RULES, dot_terms, lambda _: 8, "wide"),
    "folding": Recipe(None, folding_terms, lambda _: 6, "with Rust"),
    "join": Recipe(JOIN_RULES, join_terms, lambda _: 3),
    "majority": Recipe(MAJORITY_RULES, majority_terms, lambda _: 5, "wide"),
    "many": Recipe(PEEPHOLE_RULES, many_terms, lambda _: 4),
    "peephole": Recipe(PEEPHOLE_RULES, peephole_terms, lambda _: 3),
    "triangle": Recipe(TRIANGLE_RULES, triangle_terms, lambda _: 8, "wide"),
}


def write(name: str, recipe: Recipe, scale: int, parent: Path) -> Path:
    """Writes a workload's folder. It gives no counts, so the engines must agree on them."""
    folder = parent / f"{name}-x{scale}"
    folder.mkdir(parents=True, exist_ok=True)
    terms = ["type i32", *recipe.terms(random.Random(0), scale), ""]
    expected: dict[str, object] = {"iterations": recipe.iterations(scale), "group": recipe.group}
    if recipe.rules:
        (folder / "rules.sexp").write_text(recipe.rules.lstrip())
    else:
        expected["rules_in_rust"] = name
    (folder / "terms.sexp").write_text("\n".join(terms))
    (folder / "expected.json").write_text(json.dumps(expected))
    return folder

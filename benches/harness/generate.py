"""The project's own workloads. Each is seeded, and its size is in step with `scale`."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple


class Recipe(NamedTuple):
    rules: str
    terms: Callable[[random.Random, int], Iterator[str]]
    iterations: Callable[[int], int]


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


RECIPES = {
    "chain": Recipe(CHAIN_RULES, chain_terms, lambda scale: CHAIN_DEPTH * scale),
    "join": Recipe(JOIN_RULES, join_terms, lambda _: 3),
    "many": Recipe(PEEPHOLE_RULES, many_terms, lambda _: 4),
    "peephole": Recipe(PEEPHOLE_RULES, peephole_terms, lambda _: 3),
}


def generate(name: str, scale: int, parent: Path) -> Path:
    """Writes a workload's folder. It gives no counts, so the engines must agree on them."""
    recipe = RECIPES[name]
    folder = parent / f"{name}-x{scale}"
    folder.mkdir(parents=True, exist_ok=True)
    terms = ["type i32", *recipe.terms(random.Random(0), scale), ""]
    (folder / "rules.sexp").write_text(recipe.rules.lstrip())
    (folder / "terms.sexp").write_text("\n".join(terms))
    (folder / "expected.json").write_text(json.dumps({"iterations": recipe.iterations(scale)}))
    return folder

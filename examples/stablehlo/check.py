#!/usr/bin/env python3
"""Optimises what JAX prints for some functions, has JAX run the output, and compares the values.

Usage: examples/stablehlo/check.py OPT [--random N] [--time]

OPT is a built ematch-opt. It needs `pip install jax`. The status is 1 if a value differs, or a
function does not get down to the multiplications or transposes that it should.
"""

# The types are checked where JAX is not installed.
# mypy: disable-error-code="import-not-found"

import argparse
import math
import random
import re
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

import jax
import jax.extend.backend
import jax.numpy as jnp
import numpy as np
from jax import lax

HERE = Path(__file__).resolve().parent
PRODUCT = re.compile(
    r"dot_general.*contracting_dims = \[([\d, ]*)\].*: \(tensor<(\S*)>, \S* -> tensor<(\S*)>"
)
Shape = tuple[int, ...]


@dataclass
class Case:
    name: str
    function: Callable[..., Any]
    shapes: Sequence[Shape]
    # The most that the output may have.
    multiplications: float = math.inf
    transposes: float = math.inf
    # Integers compare exactly, however the sums are grouped.
    dtype: type = np.float32


def best_order(sizes: Sequence[int]) -> int:
    """The fewest multiplications for a chain of matrices, by dynamic programming."""

    @cache
    def best(low: int, high: int) -> int:
        splits = range(low + 1, high)
        own = sizes[low] * sizes[high]
        return min((best(low, it) + best(it, high) + own * sizes[it] for it in splits), default=0)

    return best(0, len(sizes) - 1)


def chain(name: str, sizes: Sequence[int], batch: Shape = (), dtype: type = np.float32) -> Case:
    shapes = [(*batch, *pair) for pair in pairwise(sizes)]
    wanted = math.prod(batch) * best_order(sizes)
    return Case(name, lambda *all: reduce(jnp.matmul, all), shapes, wanted, 0, dtype)


def other_ops(a: jax.Array, kernel: jax.Array) -> list[Any]:
    """Much of the syntax that JAX prints, which has only to survive."""
    index = jnp.argmax(a[0])
    return [
        lax.fori_loop(0, 3, lambda _, it: jnp.tanh(it @ a), a),
        lax.cond(index > 1, lambda: a, lambda: -a),
        jax.nn.softmax(jnp.pad(a, 1)[::2]),
        jnp.concatenate([a[index], jnp.flip(a[1]), jnp.arange(4.0)]),
        a.at[index].set(0.0) + jnp.sort(a) + jnp.cumsum(a, 0),
        jnp.where(jnp.isfinite(a), lax.clamp(0.0, a, 1.0), jax.nn.gelu(a, approximate=False)),
        lax.conv(a[None, None], kernel, (1, 1), "SAME"),
        lax.optimization_barrier(lax.bitcast_convert_type(a, jnp.int32) >> 2),
        lax.dynamic_update_slice(a, kernel[0, 0], (index, index)),
        jnp.dot(jnp.dot(a, a, precision="F32_F32_F32"), a[0]),
        *lax.top_k(a, 2),
    ]


def cases() -> Iterator[Case]:
    yield chain("two products", [1000, 10, 1500, 8])
    yield chain("three products", [800, 900, 700, 600, 4])
    yield chain("batch of products", [300, 8, 400, 6], batch=(4, 3))
    yield Case(
        "linear attention",
        lambda q, k, v: (q @ k.transpose(0, 2, 1)) @ v,
        [(8, 1024, 32)] * 3,
        2 * 8 * 1024 * 32 * 32,
        0,
    )
    yield Case(
        "batch through two layers",
        lambda x, w, v: x @ w @ v,
        [(16, 128, 64), (64, 512), (512, 32)],
        64 * 512 * 32 + 16 * 128 * 64 * 32,
        0,
    )
    yield Case("onto a vector", lambda a, b, x: a @ b @ x, [(90, 80), (80, 70), (70,)], 12800, 0)
    yield Case(
        "einsum",
        lambda *all: jnp.einsum("ij,jk,kl->il", *all, optimize=[(0, 1), (0, 1)]),
        [(100, 10), (10, 150), (150, 8)],
        20000,
        0,
    )
    yield Case(
        "transposed product",
        lambda a, b, c: ((a @ b).T @ c).T,
        [(100, 10), (10, 150), (100, 8)],
        20000,
        0,
    )
    yield Case(
        "transposes",
        lambda x, y: jnp.tanh(x.transpose(1, 2, 0) + y.transpose(1, 2, 0)).transpose(2, 0, 1).T.T,
        [(2, 3, 4)] * 2,
        transposes=0,
    )
    yield Case("other ops", other_ops, [(4, 4), (1, 1, 3, 3)])


def tangle(name: str, generator: random.Random) -> Case:
    """Products with random batch and contracting axes, in any places, and transposes between."""
    shape = tuple(generator.randint(2, 5) for _ in range(generator.randint(1, 3)))
    shapes, steps = [shape], []
    for _ in range(generator.randint(2, 3)):
        paired = generator.sample(
            range(len(shape)), generator.randint(min(1, len(shape)), len(shape))
        )
        batch = generator.randint(0, min(1, len(paired)))
        free = [
            generator.randint(2, 6) for _ in range(generator.randint(1, 2 if len(shape) < 3 else 1))
        ]
        sizes = [shape[it] for it in paired] + free
        places = generator.sample(range(len(sizes)), len(sizes))
        shapes.append(tuple(sizes[places.index(it)] for it in range(len(sizes))))
        side = generator.choice([1, -1])
        summed = (paired[batch:], places[batch : len(paired)])[::side]
        numbers = (summed, (paired[:batch], places[:batch])[::side])
        shape = lax.dot_general(
            *(np.zeros(it) for it in (shape, shapes[-1])[::side]), numbers
        ).shape
        order = generator.sample(range(len(shape)), len(shape))
        order = generator.choice([order, sorted(order)])
        shape = tuple(shape[it] for it in order)
        steps.append((side, numbers, order))

    def function(value: jax.Array, *others: jax.Array) -> jax.Array:
        for (side, numbers, order), other in zip(steps, others, strict=True):
            lhs, rhs = (value, other)[::side]
            value = lax.dot_general(lhs, rhs, numbers).transpose(order)
        return value

    return Case(name, function, shapes, dtype=np.int32)


def random_cases(count: int) -> Iterator[Case]:
    for seed in range(count):
        generator = random.Random(seed)
        if seed % 2:
            yield tangle(f"tangle {seed}", generator)
        else:
            sizes = [generator.randint(2, 40) for _ in range(generator.randint(4, 9))]
            yield chain(f"chain {seed}", sizes, (2,) * generator.randint(0, 2), np.int32)


def optimised(opt: str, text: str, *flags: str) -> str:
    options = f"patterns-file='{HERE}/rules.mlir' cost-file='{HERE}/costs.json'"
    command = [opt, f"--dialect={HERE}/stablehlo.dialect", f"--ematch-optimize={options}", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode or "warning" in done.stderr:
        sys.exit(done.stderr)
    return done.stdout


def multiplications(text: str) -> int:
    def count(axes: str, lhs: str, result: str) -> int:
        summed = [lhs.split("x")[int(axis)] for axis in re.findall(r"\d+", axes)]
        return math.prod(map(int, summed + result.split("x")[:-1]))

    return sum(count(*it) for it in PRODUCT.findall(text))


def compiled(text: str, inputs: Sequence[jax.Array]) -> Callable[[], list[Any]]:
    backend = jax.extend.backend.get_backend()
    program = backend.compile_and_load(text, backend.devices()[:1])
    return lambda: [np.asarray(it) for it in program.execute(inputs)]


def is_close(found: Any, wanted: Any) -> bool:
    tolerance = 1e-4 * np.abs(wanted).max() if wanted.dtype.kind == "f" else 0
    return bool(found.shape == wanted.shape and np.abs(found - wanted).max() <= tolerance)


def check(opt: str, case: Case, is_timed: bool) -> bool:
    generator = np.random.default_rng(0)
    inputs = [jnp.asarray(generator.uniform(-3, 3, it).astype(case.dtype)) for it in case.shapes]
    lowered = jax.jit(case.function).lower(*inputs)
    module: Any = lowered.compiler_ir()
    custom, generic = lowered.as_text(), module.operation.get_asm(print_generic_op_form=True)
    output = optimised(opt, custom)
    before = compiled(custom, inputs)
    runs = [
        compiled(it, inputs) for it in (output, optimised(opt, generic, "--mlir-print-op-generic"))
    ]
    counts = [multiplications(custom), multiplications(output)]
    faults = {
        "other values": not all(
            is_close(*it) for run in runs for it in zip(run(), before(), strict=True)
        ),
        "too many multiplications": counts[1] > min(counts[0], case.multiplications),
        "too many transposes": output.count("stablehlo.transpose") > case.transposes,
    }
    line = f"{case.name}: {counts[0]:,} -> {counts[1]:,} multiplications"
    if is_timed:
        times = [1000 * min(timeit.repeat(it, number=1, repeat=20)) for it in (before, runs[0])]
        line += f", {times[0]:.2f} -> {times[1]:.2f} ms"
    print("; FAILED: ".join([line, *(name for name, is_there in faults.items() if is_there)]))
    return not any(faults.values())


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("opt")
    parser.add_argument("--random", type=int, default=20, metavar="N")
    parser.add_argument("--time", action="store_true")
    arguments = parser.parse_args()
    everything = [*cases(), *random_cases(arguments.random)]
    failed = sum(not check(arguments.opt, case, arguments.time) for case in everything)
    print(f"{len(everything)} functions, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

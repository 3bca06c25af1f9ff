"""Large programs of several shapes, and the cost of a command that reads one."""

import os
import random
import subprocess
from collections.abc import Callable, Iterator

from .workload import BenchError


def arithmetic(size: int, generic: bool = False) -> Iterator[str]:
    """One function of constants and binary ops, each of which uses the value before it."""
    choose = random.Random(size)
    yield "func.func @f(%0: i32) -> i32 {"
    for number in range(1, size + 1):
        name = choose.choice(["addi", "subi", "muli", "xori", "andi", "shli"])
        operands = f"%{number - 1}, %{choose.randrange(max(0, number - 50), number)}"
        if number % 10 == 0:
            yield f"  %{number} = arith.constant {choose.randrange(1000)} : i32"
        elif generic:
            yield f'  %{number} = "arith.{name}"({operands}) : (i32, i32) -> i32'
        else:
            yield f"  %{number} = arith.{name} {operands} : i32"
    yield f"  return %{size} : i32\n}}"


def deep(size: int) -> Iterator[str]:
    """One term of that depth, with an addition of zero at the bottom."""
    yield "func.func @f(%x: f32, %y: i32) -> f32 {\n  %zero = arith.constant 0 : i32"
    yield "  %sum = arith.addi %y, %zero : i32\n  %0 = arith.sitofp %sum : i32 to f32"
    for number in range(1, size + 1):
        yield f"  %{number} = arith.remf %{number - 1}, %x : f32"
    yield f"  return %{size} : f32\n}}"


def loops(size: int) -> Iterator[str]:
    """Functions of ten ops, with a loop over memory."""
    for number in range(size // 10):
        yield f"""func.func @f{number}(%m: memref<?xf32>, %n: index, %x: f32) -> f32 {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %sum = scf.for %i = %zero to %n step %one iter_args(%a = %x) -> (f32) {{
    %y = memref.load %m[%i] : memref<?xf32>
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %a, %p : f32
    memref.store %s, %m[%i] : memref<?xf32>
    scf.yield %s : f32
  }}
  return %sum : f32
}}"""


def blocks(size: int) -> Iterator[str]:
    """One function with a block for each op."""
    yield "func.func @f(%c: i1) {\n  cf.br ^b0"
    for number in range(size):
        yield f"^b{number}:\n  cf.cond_br %c, ^b{number + 1}, ^b{max(0, number - 3)}"
    yield f"^b{size}:\n  return\n}}"


def functions(size: int) -> Iterator[str]:
    """Functions that each call the one before."""
    for number in range(size):
        yield f"func.func @f{number}() {{\n  call @f{max(0, number - 1)}() : () -> ()\n  return\n}}"


def operands(size: int) -> Iterator[str]:
    """One op with that many operands."""
    yield f"func.func @f(%x: i32) -> tensor<{size}xi32> {{"
    yield f"  %0 = tensor.from_elements {', '.join(['%x'] * size)} : tensor<{size}xi32>"
    yield f"  return %0 : tensor<{size}xi32>\n}}"


SHAPES: dict[str, Callable[[int], Iterator[str]]] = {
    "arithmetic": arithmetic,
    "generic": lambda size: arithmetic(size, generic=True),
    "deep": deep,
    "loops": loops,
    "blocks": blocks,
    "functions": functions,
    "operands": operands,
}


def measure(command: list[str], stderr: int | None = None) -> tuple[float, float]:
    """The seconds of CPU time, user and system, and the peak memory in MiB."""
    # A Popen that is dropped reaps a child that has already ended, and its usage is then lost.
    process = subprocess.Popen(command, stderr=stderr)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if status:
        raise BenchError(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024

#!/usr/bin/env python3
"""Usage: check.py OPT [DIR]

Optimises each program in DIR (default: this folder) with the tool OPT and the
rules and costs beside this script, then verifies, lowers and runs the result
with the real MLIR tools. A program's leading comments say what must hold:

    // expect: N         @main returns N
    // at-most: OP N     the optimised module holds at most N ops named OP

MLIR's tools come from $LLVM_BIN, else from beside `mlir-opt-22`, else PATH.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 60
PIPELINE = [
    "--equivalence-insert-graph",
    "--ematch-saturate=patterns-file=rules.mlir max-iters=16 max-nodes=20000",
    "--equivalence-select-greedy=cost-file=costs.json default-cost=1",
    "--equivalence-extract=remove-graphs=true",
]
LOWERING = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"]
# -O0 traps on a hoisted division; -O2 acts on a misplaced overflow or fastmath flag.
RUN_LEVELS = ["-O0", "-O2"]


class Failure(Exception):
    pass


def find_tool(name: str, folder: str | None = None) -> str:
    path = shutil.which(name, path=folder)
    if not path:
        sys.exit(f"check.py: cannot find {name} in {folder or 'PATH'}")
    return os.path.abspath(path)


def llvm_bin() -> str | None:
    if os.environ.get("LLVM_BIN"):
        return os.environ["LLVM_BIN"]
    if debian := shutil.which("mlir-opt-22"):
        return str(Path(debian).resolve().parent)
    return None


def run(step: str, command: list[str], stdin: str = "") -> str:
    try:
        done = subprocess.run(
            command,
            input=stdin,
            cwd=HERE,
            capture_output=True,
            check=False,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{step}: no answer in {TIMEOUT_SECONDS} s") from None
    if done.returncode:
        lines = done.stderr.strip().splitlines() or ["no message"]
        reason = next((line for line in lines if "error" in line.lower()), lines[0])
        raise Failure(f"{step}: exit {done.returncode}: {reason}")
    return done.stdout


def check(program: Path, opt: str, mlir_opt: str, mlir_runner: str) -> None:
    source = program.read_text(encoding="utf-8")
    expect = re.search(r"^// expect: (-?\d+)$", source, re.MULTILINE)
    if not expect:
        raise Failure("no `// expect:` line")
    optimised = run("optimise", [opt, str(program), *PIPELINE])
    generic = run("verify", [mlir_opt, "--mlir-print-op-generic"], optimised)
    lowered = run("lower", [mlir_opt, *LOWERING], generic)
    for level in RUN_LEVELS:
        command = [mlir_runner, level, "-e", "main", "--entry-point-result=i64"]
        got = run(f"run {level}", command, lowered).strip()
        if got != expect[1]:
            raise Failure(f"run {level}: checksum {got}, expected {expect[1]}")
    excess = [
        f"{count} {op}, at most {limit} allowed"
        for op, limit in re.findall(r"^// at-most: (\S+) (\d+)$", source, re.MULTILINE)
        if (count := generic.count(f'"{op}"(')) > int(limit)
    ]
    if excess:
        raise Failure("count: " + "; ".join(excess))


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    llvm = llvm_bin()
    tools = find_tool(sys.argv[1]), find_tool("mlir-opt", llvm), find_tool("mlir-runner", llvm)
    folder = Path(sys.argv[2]).resolve() if len(sys.argv) == 3 else HERE
    programs = sorted(p for p in folder.glob("*.mlir") if p.name != "rules.mlir")
    held = 0
    for program in programs:
        try:
            check(program, *tools)
            held += 1
        except Failure as failure:
            print(f"FAIL {program.name}: {failure}", flush=True)
    print(f"{held}/{len(programs)} programs hold")
    return 0 if programs and held == len(programs) else 1


if __name__ == "__main__":
    sys.exit(main())

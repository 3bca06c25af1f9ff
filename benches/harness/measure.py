"""Running the engines on a workload, and checking what they found."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from . import build, translate
from .workload import BenchError, Workload

# A shorter run may depend on the program before it, so it only warms up for the next.
SHORT_SECONDS = 0.05
OURS = ["compiled", "loaded"]
PEERS = ["egg", "egglog"]
# `compiled` on two threads.
THREADED = "threaded"
# `compiled` with back-off, under a limit that no rule reaches.
BACKOFF = "backoff"
# `compiled` with each graph's terms in the body of an `scf.for`.
IN_LOOP = "in-loop"
COMPILED = ["compiled", THREADED, BACKOFF, IN_LOOP]
# `loaded` without one technique, by the names in the runtime's ablation.rs.
TECHNIQUES = "semi-naive incremental-index joins early-rebuilds bottom-up overlapped-lookups"
ABLATED = {f"no-{technique}": technique for technique in TECHNIQUES.split()}
ENGINES = [*OURS, THREADED, BACKOFF, IN_LOOP, *PEERS, *ABLATED]


@dataclass
class Settings:
    engines: list[str]
    repeat: int = 3
    threads: int = 1
    # Whether egg extracts too. ematch always does, for its tree size is checked.
    extract: bool = False
    profile: str = "lto"
    # A folder of peers that are built already.
    peers: Path | None = None
    # The program of each engine, once it is built.
    programs: dict[str, Path] = field(default_factory=dict)

    def build(self, workloads: list[Workload]) -> None:
        """Builds each engine for these workloads."""
        compiles = any(engine in COMPILED for engine in self.engines)
        texts = [rules_text(it) for it in workloads if compiles and not it.rules_in_rust]
        for engine in self.engines:
            if engine in PEERS:
                program = self.peers.resolve() / engine if self.peers else build.peer(engine)
            elif engine in ABLATED:
                program = build.ours([], self.profile, with_ablation=True)
            else:
                program = build.ours(texts, self.profile)
            self.programs[engine] = program


@dataclass
class Measurement:
    """What an engine prints: see src/lib.rs."""

    seconds: float
    cpu_seconds: float | None
    extraction_seconds: float | None
    tree_size: int | None
    peak_rss_mib: float | None
    classes: list[int]
    nodes: list[int]


@dataclass
class Outcome:
    workload: str
    group: str
    counts_match: bool
    # Each engine's fastest run, which is the one that the machine disturbed least.
    best: dict[str, Measurement]


def measure(workload: Workload, settings: Settings) -> Outcome:
    """Runs the engines in turn, so that a slow spell of the machine falls on all of them."""
    with tempfile.TemporaryDirectory(prefix="ematch-bench-") as scratch:
        folder = Path(scratch)
        write_inputs(workload, folder)
        programs = {
            engine: program
            for engine, program in settings.programs.items()
            if engine in ("compiled", THREADED, "egg") or not workload.rules_in_rust
        }
        if IN_LOOP in programs:
            (folder / IN_LOOP).mkdir()
            (folder / IN_LOOP / "input.mlir").write_text(translate.input_mlir(workload, True))
        runs: dict[str, list[Measurement]] = {engine: [] for engine in programs}
        for turn in range(settings.repeat):
            # What fresh memory costs can depend on the program that ran before.
            for engine, program in list(programs.items())[:: -1 if turn % 2 else 1]:
                job: dict[str, object] = {
                    "folder": str(folder / IN_LOOP) if engine == IN_LOOP else scratch,
                    "iterations": workload.expected["iterations"],
                    "threads": 2 if engine == THREADED else settings.threads,
                    "extract": engine != IN_LOOP and (settings.extract or engine in OURS),
                    "match_limit": 1 << 40 if engine == BACKOFF else None,
                }
                measured = run(program, job, engine, workload)
                if measured.seconds < SHORT_SECONDS:
                    measured = run(program, job, engine, workload)
                runs[engine].append(measured)
    faults = dict.fromkeys(mismatches(workload, runs))
    for fault in faults:
        print(f"{workload.name}: {fault}", file=sys.stderr)
    return Outcome(
        workload.name, workload.group, not faults, {it: fastest(runs[it]) for it in runs}
    )


def given_or_made(workload: Workload, name: str, make: Callable[[Workload], str]) -> str:
    given = workload.folder / name
    return given.read_text(encoding="utf-8") if given.exists() else make(workload)


def rules_text(workload: Workload) -> str:
    return given_or_made(workload, "rules.mlir", translate.rules_mlir)


def write_inputs(workload: Workload, folder: Path) -> None:
    program = given_or_made(workload, "input.mlir", translate.input_mlir)
    (folder / "input.mlir").write_text(program, encoding="utf-8")
    (folder / "rules.mlir").write_text(rules_text(workload), encoding="utf-8")
    (folder / "problem.json").write_text(translate.problem_json(workload))


def run(program: Path, job: dict[str, object], engine: str, workload: Workload) -> Measurement:
    variables = os.environ | ({"EMATCH_WITHOUT": ABLATED[engine]} if engine in ABLATED else {})
    compiled = build.rules_name(rules_text(workload)) if engine in COMPILED else None
    command = [str(program), json.dumps(job | {"rules": workload.rules_in_rust or compiled})]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=variables, check=False)
    if done.returncode:
        raise BenchError(f"{engine} on {workload.name} ended with status {done.returncode}")
    found = Measurement(**json.loads(done.stdout))
    if engine == IN_LOOP:
        # The bound of each loop is one more leaf.
        for counts in found.classes, found.nodes:
            counts[:] = [count - len(workload.graphs) for count in counts]
    return found


def fastest(runs: list[Measurement]) -> Measurement:
    best = min(runs, key=lambda it: it.seconds)
    best.cpu_seconds = min(runs, key=lambda it: it.cpu_seconds or 0).cpu_seconds
    best.extraction_seconds = min(
        runs, key=lambda it: it.extraction_seconds or 0
    ).extraction_seconds
    return best


def mismatches(workload: Workload, runs: dict[str, list[Measurement]]) -> list[str]:
    """Where expected.json lacks a figure, the first engine to give it sets it."""
    expected = dict(workload.expected)
    faults = []
    for engine, measurements in runs.items():
        for found in measurements:
            for key, counts in ("classes", found.classes), ("nodes", found.nodes):
                pairs = enumerate(zip(counts, expected.setdefault(key, counts), strict=True), 1)
                faults += [
                    f"{engine} has {count} {key} after iteration {number}, not {wanted}"
                    for number, (count, wanted) in pairs
                    if count != wanted
                ][:1]
            if found.extraction_seconds is not None:
                size = expected.setdefault("tree_size", found.tree_size)
                if size not in (None, found.tree_size):
                    faults.append(f"{engine} has the tree size {found.tree_size}, not {size}")
    return faults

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

OURS = ["compiled", "loaded"]
PEERS = ["egg", "egglog"]
# `compiled` on two threads.
THREADED = "threaded"
# `loaded` without one technique, by the names in the runtime's ablation.rs.
TECHNIQUES = "semi-naive incremental-index joins early-rebuilds bottom-up overlapped-lookups"
ABLATED = {f"no-{technique}": technique for technique in TECHNIQUES.split()}
ENGINES = [*OURS, THREADED, *PEERS, *ABLATED]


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
    built: dict[str, Path] = field(default_factory=dict)

    def program(self, engine: str, rules: Path) -> Path:
        if engine in ABLATED:
            return build.loaded(self.profile, with_ablation=True)
        if engine in ("compiled", THREADED):
            return build.compiled(rules, self.profile)
        if engine in PEERS and self.peers:
            return self.peers.resolve() / engine
        if engine not in self.built:
            self.built[engine] = (
                build.peer(engine) if engine in PEERS else build.loaded(self.profile)
            )
        return self.built[engine]


@dataclass
class Measurement:
    """What an engine prints: see src/lib.rs."""

    seconds: float
    extraction_seconds: float | None
    tree_size: int | None
    peak_rss_mib: float | None
    classes: list[int]
    nodes: list[int]


@dataclass
class Outcome:
    workload: str
    counts_match: bool
    # Each engine's fastest run, which is the one that the machine disturbed least.
    best: dict[str, Measurement]


def measure(workload: Workload, settings: Settings) -> Outcome:
    """Runs the engines in turn, so that a slow spell of the machine falls on all of them."""
    with tempfile.TemporaryDirectory(prefix="ematch-bench-") as scratch:
        folder = Path(scratch)
        write_inputs(workload, folder)
        programs = {it: settings.program(it, folder / "rules.mlir") for it in settings.engines}
        runs: dict[str, list[Measurement]] = {engine: [] for engine in programs}
        for _ in range(settings.repeat):
            for engine, program in programs.items():
                job = {
                    "folder": scratch,
                    "iterations": workload.expected["iterations"],
                    "threads": 2 if engine == THREADED else settings.threads,
                    "extract": settings.extract or engine in OURS,
                }
                runs[engine].append(run(program, job, engine, workload))
    faults = dict.fromkeys(mismatches(workload, runs))
    for fault in faults:
        print(f"{workload.name}: {fault}", file=sys.stderr)
    return Outcome(workload.name, not faults, {it: fastest(runs[it]) for it in runs})


def write_inputs(workload: Workload, folder: Path) -> None:
    makers: dict[str, Callable[[Workload], str]] = {
        "rules.mlir": translate.rules_mlir,
        "input.mlir": translate.input_mlir,
    }
    for name, make in makers.items():
        given = workload.folder / name
        (folder / name).write_bytes(
            given.read_bytes() if given.exists() else make(workload).encode()
        )
    (folder / "problem.json").write_text(translate.problem_json(workload))


def run(program: Path, job: object, engine: str, workload: Workload) -> Measurement:
    variables = os.environ | ({"EMATCH_WITHOUT": ABLATED[engine]} if engine in ABLATED else {})
    command = [str(program), json.dumps(job)]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=variables, check=False)
    if done.returncode:
        raise BenchError(f"{engine} on {workload.name} ended with status {done.returncode}")
    return Measurement(**json.loads(done.stdout))


def fastest(runs: list[Measurement]) -> Measurement:
    best = min(runs, key=lambda it: it.seconds)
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

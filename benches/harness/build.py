"""Building the engines. The peers have their own target folder, which ematch never disturbs."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from .workload import BenchError

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "benches"

# The profile `lto` is the workspace's, which the peers are built with.
MANIFEST = """\
[workspace]

[package]
name = "{name}"
edition = "2024"

[dependencies]
ematch = {{ path = {ematch}, default-features = false }}
ematch-benches = {{ path = {benches}, features = ["ematch"] }}

[profile.lto]
inherits = "release"
lto = "fat"
codegen-units = 1
"""


def cargo(folder: Path, *arguments: str) -> None:
    # Standard output is kept for results.
    if subprocess.run(["cargo", *arguments], cwd=folder, stdout=sys.stderr, check=False).returncode:
        raise BenchError(f"cargo {' '.join(arguments)} failed in {folder}")


def write_if_changed(path: Path, text: str) -> None:
    """Keeps the time stamp of a file that is up to date, so that cargo skips it."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def quoted(path: Path) -> str:
    """A string literal for Rust and for TOML."""
    return json.dumps(str(path), ensure_ascii=False)


def binary(folder: Path, profile: str, name: str, *flags: str, target: Path) -> Path:
    cargo(
        folder, "build", f"--profile={profile}", f"--target-dir={target}", f"--bin={name}", *flags
    )
    return target / profile / name


def ematch_opt(given: Path | None) -> Path:
    """The command that `--opt` names, or else a release build of it."""
    if given:
        return given
    cargo(ROOT, "build", "--release", "-p", "ematch")
    return SCRATCH.parent / "release/ematch-opt"


def peer(name: str) -> Path:
    return binary(ROOT / "benches", "lto", name, f"--features={name}", target=SCRATCH / "peers")


def user_crate(name: str) -> Path:
    """A crate outside the workspace that depends on ematch, with the workspace's versions."""
    folder = SCRATCH / name
    paths = {"ematch": quoted(ROOT / "ematch"), "benches": quoted(ROOT / "benches")}
    write_if_changed(folder / "Cargo.toml", MANIFEST.format(name=name, **paths))
    shutil.copyfile(ROOT / "Cargo.lock", folder / "Cargo.lock")
    return folder


def rules_name(rules: str) -> str:
    """Workloads with the same rules share a compiled set."""
    return f"Rules{hashlib.sha256(rules.encode()).hexdigest()[:12]}"


def main_with(sets: dict[str, Path]) -> str:
    """A program that holds the pdl rules of some files, compiled under these names."""
    macros = [
        f"ematch::patterns! {{ struct {name}; include {quoted(file)}; }}\n"
        for name, file in sets.items()
    ]
    listed = ", ".join(f'("{name}", &{name})' for name in sets)
    main = f"fn main() -> ematch_benches::Result {{ ematch_benches::ours::main(&[{listed}]) }}\n"
    return "".join([*macros, main])


def ours(rule_texts: Iterable[str], profile: str, with_ablation: bool = False) -> Path:
    """One program for all the rules, since linking takes most of the time."""
    sets = {}
    for text in sorted(set(rule_texts)):
        sets[rules_name(text)] = SCRATCH / "rules" / f"{rules_name(text)}.mlir"
        write_if_changed(sets[rules_name(text)], text)
    name = "ablated" if with_ablation else rules_name("".join(sets)).lower()
    folder = user_crate("ours")
    write_if_changed(folder / "src" / "bin" / f"{name}.rs", main_with(sets))
    flags = ["--features=ematch-benches/ablation"] * with_ablation
    return binary(folder, profile, name, *flags, target=folder / "target")

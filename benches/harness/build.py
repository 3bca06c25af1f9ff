"""Building the engines. The peers have their own target folder, which ematch never disturbs."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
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


def ours(name: str, main: str, profile: str, *flags: str) -> Path:
    folder = user_crate("ours")
    write_if_changed(folder / "src" / "bin" / f"{name}.rs", main)
    return binary(folder, profile, name, *flags, target=folder / "target")


def loaded(profile: str, with_ablation: bool = False) -> Path:
    main = "fn main() -> ematch_benches::Result { ematch_benches::ours::run_loaded() }\n"
    if with_ablation:
        return ours("ablated", main, profile, "--features=ematch-benches/ablation")
    return ours("loaded", main, profile)


def compiled_main(rules: Path) -> str:
    return (
        f"ematch::patterns! {{ pub struct Compiled; include {quoted(rules)}; }}\n"
        "fn main() -> ematch_benches::Result { ematch_benches::ours::run_compiled(&Compiled) }\n"
    )


def compiled(rules: Path, profile: str) -> Path:
    """Workloads with the same rules share a program."""
    name = f"compiled_{hashlib.sha256(rules.read_bytes()).hexdigest()[:12]}"
    copy = SCRATCH / "rules" / f"{name}.mlir"
    write_if_changed(copy, rules.read_text(encoding="utf-8"))
    return ours(name, compiled_main(copy), profile)

"""Real C as MLIR: zlib, Lua and SQLite, fetched from their crates, imported, and rebuilt.

Everything that is made is kept in a cache folder, and made only if it is missing there.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import build
from .workload import BenchError

LLVM_BIN = Path(os.environ.get("MLIR_BIN", "/usr/lib/llvm-22/bin"))
DRIVERS = build.ROOT / "benches" / "drivers"
UNOPTIMISED = ["-O0", "-Xclang", "-disable-O0-optnone", "-w"]


@dataclass(frozen=True)
class Library:
    crate: str
    version: str
    # The folder of C files, inside the crate.
    folder: str
    defines: tuple[str, ...] = ()


LIBRARIES = {
    "zlib": Library("libz-sys", "1.1.33", "src/zlib", ("-DHAVE_UNISTD_H",)),
    "lua": Library("lua-src", "551.1.1", "lua-5.4.9"),
    "sqlite": Library("libsqlite3-sys", "0.41.0", "sqlite3"),
}


def run(program: str | Path, *arguments: str | Path, cwd: Path | None = None) -> bytes:
    """What a command prints. It must succeed."""
    done = subprocess.run([program, *arguments], cwd=cwd, capture_output=True, check=False)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace")[:2000]
        raise BenchError(f"{program} ended with status {done.returncode}: {complaint}")
    return done.stdout


def count_instructions(llvm_ir: Path) -> int:
    """The instructions in a file of LLVM's text. A `switch` closes with a line of its own."""
    with llvm_ir.open("rb") as file:
        return sum(1 for line in file if re.match(rb"  [^ \]]", line))


def to_llvm(module: Path) -> Path:
    """Translates a module of the `llvm` dialect, to a file beside it."""
    llvm_ir = module.with_suffix(".exported.ll")
    run(LLVM_BIN / "mlir-translate", "--mlir-to-llvmir", module, "-o", llvm_ir)
    return llvm_ir


def renamed(llvm_ir: str, suffix: str) -> str:
    """LLVM's text, with a suffix on each function and variable that it defines."""
    definitions = r"^(?:define [^@]*(@[\w.$]+)|(@(?!llvm\.)[\w.$]+) = (?!extern))"
    defined = {"".join(groups) for groups in re.findall(definitions, llvm_ir, re.MULTILINE)}
    # A string is matched whole, so that nothing in it is taken for a name.
    return re.sub(r'"[^"]*"|@[\w.$]+', lambda it: it[0] + suffix * (it[0] in defined), llvm_ir)


@dataclass(frozen=True)
class CProgram:
    """One of `LIBRARIES`, as one module. All copies but the first have other names."""

    name: str
    cache: Path
    copies: int = 1

    @property
    def title(self) -> str:
        return self.name if self.copies == 1 else f"{self.name}-{self.copies}"

    def sources(self) -> Path:
        """The folder of C files, which stay in cargo's own cache."""
        library = LIBRARIES[self.name]
        package = self.cache / f"{self.name}-sources"
        manifest = (
            '[workspace]\n[package]\nname = "sources"\nedition = "2021"\n'
            f'[dependencies]\n{library.crate} = "={library.version}"\n'
        )
        build.write_if_changed(package / "Cargo.toml", manifest)
        build.write_if_changed(package / "src" / "lib.rs", "")
        packages = json.loads(run("cargo", "metadata", "--format-version=1", cwd=package))
        found = next(it for it in packages["packages"] if it["name"] == library.crate)
        return Path(found["manifest_path"]).parent / library.folder

    def llvm_ir(self, debug: bool = False) -> Path:
        """The library as clang leaves it without optimisation, with its variables in registers."""
        result = self.cache / f"{self.title}{'-g' * debug}.ll"
        if not result.exists() and self.copies > 1:
            original = CProgram(self.name, self.cache).llvm_ir(debug)
            with tempfile.TemporaryDirectory(dir=self.cache) as folder:
                others = [Path(folder, f"copy{number}.ll") for number in range(1, self.copies)]
                for other in others:
                    other.write_text(renamed(original.read_text(), f".{other.stem}"))
                run(LLVM_BIN / "llvm-link", "-S", original, *others, "-o", result)
        elif not result.exists():
            objects = self.cache / f"{result.stem}-objects"
            objects.mkdir(parents=True, exist_ok=True)
            # SQLite's crate also holds a file for WASI alone.
            files = sorted(it for it in self.sources().glob("*.c") if "wasi" not in it.name)
            flags = [*UNOPTIMISED, *LIBRARIES[self.name].defines, *["-g"] * debug]
            run(LLVM_BIN / "clang", *flags, "-c", "-emit-llvm", *files, cwd=objects)
            parts = [objects / f"{it.stem}.bc" for it in files]
            run(LLVM_BIN / "llvm-link", *parts, "-o", objects / "linked")
            run(LLVM_BIN / "opt", "-passes=mem2reg", "-S", objects / "linked", "-o", result)
        return result

    def module(self, debug: bool = False, custom: bool = False) -> Path:
        """The library in the `llvm` dialect: in generic form unless `custom`."""
        result = self.cache / f"{self.title}{'-g' * debug}{'-custom' * custom}.mlir"
        if not result.exists():
            flags = ["--mlir-print-debuginfo"] * debug + ["--mlir-print-op-generic"] * (not custom)
            source = self.llvm_ir(debug)
            run(LLVM_BIN / "mlir-translate", "--import-llvm", *flags, source, "-o", result)
        return result

    def output_of(self, llvm_ir: Path, flags: Sequence[str] = ("-O0",)) -> bytes:
        """Links a form of the library with its driver, runs that, and gives what it prints."""
        program = llvm_ir.with_suffix(".exe")
        driver = DRIVERS / f"{self.name}.c"
        include = f"-I{self.sources()}"
        run(LLVM_BIN / "clang", *flags, "-w", include, driver, llvm_ir, "-lm", "-o", program)
        return run(program, cwd=DRIVERS)

    def expected_output(self) -> bytes:
        """What the driver prints with the library as clang made it."""
        result = self.cache / f"{self.name}.expected"
        if not result.exists():
            result.write_bytes(self.output_of(self.llvm_ir()))
        return result.read_bytes()

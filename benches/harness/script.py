"""The flags and the error handling that the scripts have in common."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .measure import ENGINES, Settings
from .workload import BenchError


def positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive whole number, but found '{text}'")
    return int(text)


def engines(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in ENGINES]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is none of {', '.join(ENGINES)}")
    return names


def parser(description: str, default_engines: list[str]) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    add = result.add_argument
    add(
        "--engines",
        type=engines,
        default=",".join(default_engines),
        metavar="A,B",
        help="the engines to run (default: %(default)s)",
    )
    add("--repeat", type=positive, default=3, metavar="N", help="take the best of N runs (3)")
    add("--threads", type=positive, default=1, metavar="N", help="threads for all but egg (1)")
    add("--no-lto", action="store_true", help="build ematch without LTO, which is much quicker")
    add("--peers", type=Path, metavar="DIR", help="a folder with egg and egglog, built already")
    return result


def settings(arguments: argparse.Namespace) -> Settings:
    profile = "release" if arguments.no_lto else "lto"
    return Settings(
        arguments.engines,
        arguments.repeat,
        arguments.threads,
        profile=profile,
        peers=arguments.peers,
    )


def exit_with(main: Callable[[], bool]) -> NoReturn:
    # Terms are read recursively, and one line may hold a deep one.
    sys.setrecursionlimit(100_000)
    try:
        sys.exit(0 if main() else 1)
    except (BenchError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

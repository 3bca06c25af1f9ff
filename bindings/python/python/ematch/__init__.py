"""Equality saturation for MLIR, and for languages of your own.

`optimize` and `run` work on MLIR modules. `EGraph` and `Rule` work on s-expressions.
"""

from . import _native
from ._egraph import EGraph, Limits, Rule, TermLike
from ._errors import Error
from ._mlir import Engine, Result, optimize, run
from ._native import Diagnostic, EClass, Language, Node, Report, RuleReport, Term

__version__: str = _native.VERSION

__all__ = [
    "Diagnostic",
    "EClass",
    "EGraph",
    "Engine",
    "Error",
    "Language",
    "Limits",
    "Node",
    "Report",
    "Result",
    "Rule",
    "RuleReport",
    "Term",
    "TermLike",
    "optimize",
    "run",
]

"""The tests use the installed package, and read the repository only for its manual and examples."""

from pathlib import Path

import pytest


@pytest.fixture
def repository():
    return Path(__file__).resolve().parents[3]

"""Refine a nearly right deliverable with a language model, and keep only what measurably helped."""

from importlib import import_module
from typing import TYPE_CHECKING

from burnish.core.budget import Budget
from burnish.core.errors import BurnishError
from burnish.core.findings.finding import Finding, Report
from burnish.workspace.system import refuse_windows

if TYPE_CHECKING:
    from burnish import checks, events
    from burnish.api import arefine, refine
    from burnish.batch.api import arefine_batch, refine_batch
    from burnish.result import Result
    from burnish.run.approval import Review
    from burnish.run.vet.api import avet, vet

__all__ = [
    "Budget",
    "BurnishError",
    "Finding",
    "Report",
    "Result",
    "Review",
    "arefine",
    "arefine_batch",
    "avet",
    "checks",
    "events",
    "refine",
    "refine_batch",
    "vet",
]


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `burnish --help` need not wait for the whole library."""
    if name not in __all__:
        raise AttributeError(f"module 'burnish' has no attribute {name!r}")
    refuse_windows()
    if name in ("checks", "events"):
        return import_module(f"burnish.{name}")
    if name == "Review":
        return import_module("burnish.run.approval").Review
    if name.endswith("vet"):
        return getattr(import_module("burnish.run.vet.api"), name)
    return getattr(import_module("burnish.batch.api" if name.endswith("_batch") else "burnish.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""Turn what a command printed into a report.

A format is one module with one function, `parse`. `reader.py` lists the formats in the order in which they are tried.
"""

from collections.abc import Sequence

from burnish.checks.output.base import Output, excerpt, frames
from burnish.checks.output.sources import Sources
from burnish.core.findings.finding import Report

__all__ = ["Output", "Sources", "excerpt", "frames", "read"]


def read(output: Output, files: Sequence[str] = ()) -> Report:
    """Read a command's output, and the texts of the report `files` that it wrote.

    The formats are loaded only when there is something to read.
    """
    if not output.status and not output.text and not files:
        return Report([])
    from burnish.checks.output.reader import report_of

    return report_of(output, files)

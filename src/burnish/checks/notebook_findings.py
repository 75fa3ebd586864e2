"""Carry a command's findings from a notebook's JSON, which the command saw, to the text of its cells."""

from dataclasses import replace
from functools import cache

from burnish.checks.output import Sources
from burnish.checks.wording import named_swap
from burnish.core.findings.finding import Failure, Finding, Report
from burnish.text.draft import Draft, File
from burnish.text.packaged import for_functions
from burnish.text.packaged.notebook import Notebook, Places


def in_cells(report: Report, draft: Draft, sources: Sources) -> Report:
    """Move a command's findings from lines of a notebook's JSON to lines of its cells' text.

    A misspelt word outside the cells, as in an id, is dropped. Any other finding there only loses its line.
    """
    places_in = cache(Places)
    findings = []
    for finding in report.findings:
        path = finding.path or ""
        file = draft.files.get(path)
        if not (file and isinstance(file.package, Notebook) and finding.line):
            findings.append(finding)
        elif moved := _moved(finding, finding.line, file, sources.file(path), places_in(file.package, file.saved_text)):
            findings.append(moved)
        elif not _names_a_word_of(sources.line(path, finding.line), finding):
            findings.append(replace(finding, line=None, column=None, end_line=None))
    return replace(report, findings=findings)


def of_function(report: Report, file: File) -> Report:
    """Move a function's findings on a notebook from the text that it was given to lines of the cells' text."""
    if not isinstance(file.package, Notebook):
        return report
    shown, places = File(for_functions(file)), Places(file.package, file.saved_text)
    findings = []
    for finding in report.findings:
        moved = _moved(finding, finding.line, file, shown, places) if finding.line else None
        findings.append(moved or replace(finding, line=None, column=None, end_line=None))
    return replace(report, findings=findings)


def _moved(finding: Finding, line: int, file: File, shown: File, places: Places) -> Finding | None:
    span = shown.lines(line)
    offset = places.in_text(min(span.start + (finding.column or 1) - 1, span.end))
    if offset is None:
        return None
    line = file.line_at(offset)
    column = finding.column and offset - file.line_starts[line - 1] + 1
    end = places.in_text(shown.lines(finding.end_line).start) if finding.end_line else None
    return replace(finding, line=line, column=column, end_line=None if end is None else file.line_at(end))


def _names_a_word_of(line: str, finding: Finding) -> bool:
    swap = None if isinstance(finding, Failure) else named_swap(finding, prose=True)
    return swap is not None and swap[0] in line

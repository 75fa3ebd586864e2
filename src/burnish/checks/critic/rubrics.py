"""Read a rubric: a Markdown list, or TOML, YAML or JSON with a severity for each criterion. Order is priority."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from burnish.core.errors import UsageError
from burnish.core.findings.finding import Severity
from burnish.text.file_types import data_format
from burnish.text.patterns import regex
from burnish.text.prose.lists import entries_in
from burnish.workspace.files.reading import read_file

SHIPPED = ("general", "readme", "commit-message", "plain-english", "reasoning", "faithful", "translation")
AUTO = "auto"
MOST_CRITERIA = 200
_ONE_MARK = r"(?:local|suggestion|blocker|target[ :=]+[\d.]+)"
_MARK = rf"[\[(]({_ONE_MARK}(?:[, ]+{_ONE_MARK})*)[\])]"
_MARKS = regex(rf"^{_MARK}:?\s*|\s*{_MARK}(?=\.?$)|^(local|suggestion|blocker):\s+", re.I)
_TEXT_KEYS = ("text", "criterion", "description")


@dataclass(frozen=True)
class Criterion:
    text: str
    severity: Severity = "blocker"
    local: bool = False
    target: float | None = None
    """The score to reach. A criterion with a target is scored from 1 to 5, instead of passing or failing."""
    under: str = ""
    """The heading of its list, which may turn it round, as "Must not have" does."""

    @property
    def in_full(self) -> str:
        return f'{self.text} (It is listed under "{self.under}".)' if self.under else self.text

    @property
    def as_written(self) -> str:
        """It with its marks, as an item of a rubric gives it."""
        return f"{'(suggestion) ' * (self.severity == 'suggestion')}{'(local) ' * self.local}{self.text}"

    def label(self, name: str) -> str:
        return f"{name} ({self.text})"


Rubric = str | os.PathLike[str] | Sequence[str | Mapping[str, object]]
"""A file, the name of a shipped rubric, or the criteria themselves."""


def load_rubric(source: Rubric) -> list[Criterion]:
    if isinstance(source, str | os.PathLike):
        return _read(os.fspath(source))
    if not 0 < len(source) <= MOST_CRITERIA:
        raise UsageError(f"rubric must list 1 to {MOST_CRITERIA} criteria, and has {len(source):,}")
    return [_criterion(entry, f"rubric[{index}]") for index, entry in enumerate(source)]


def is_named(source: Rubric | None, name: str) -> bool:
    """Whether the rubric is given by this name of Burnish's, and no file bears it."""
    return source == name and not Path(name).is_file()


def _read(name: str) -> list[Criterion]:
    if name in SHIPPED and not Path(name).is_file():
        text = (files("burnish.checks.critic") / "shipped" / f"{name}.md").read_text(encoding="utf-8")
    elif not Path(name).exists() and name.replace("-", "").isalpha():
        raise UsageError(f"there is no rubric {name}; give a file, or one of {', '.join((AUTO, *SHIPPED))}")
    else:
        text = read_file(name, flag=None).text
    structured = Path(name).suffix.lower() in (".toml", ".yaml", ".yml", ".json")
    criteria = list(_structured(text, name) if structured else criteria_in(text, name))
    if not criteria:
        form = "a list named criteria" if structured else 'a list, each item starting with "- "'
        raise UsageError(f"{name}:1: the rubric has no criteria; write them as {form}")
    if len(criteria) > MOST_CRITERIA:
        raise UsageError(f"{name} has {len(criteria):,} criteria, and the limit is {MOST_CRITERIA}")
    return criteria


def _marked(text: str, where: str) -> Criterion:
    marks, text = "", " ".join(text.split())
    while found := _MARKS.search(text):
        marks, text = marks + found[found.lastindex or 0].lower(), text[: found.start()] + text[found.end() :]
    if not re.search(r"\w", text):
        raise UsageError(f"{where}: this criterion is empty")
    criterion = Criterion(text, "suggestion" if "suggestion" in marks else "blocker", "local" in marks)
    target = re.search(r"target[ :=]+([\d.]+)", marks)
    return _with_target(criterion, target[1] if target else None, where)


def _with_target(criterion: Criterion, given: object, where: str) -> Criterion:
    if given is None:
        return criterion
    try:
        target = float(str(given))
    except ValueError:
        target = 0
    if not 1 <= target <= 5:
        raise UsageError(f"{where}: a target must be a number from 1 to 5, not {given!r}")
    if criterion.local or criterion.severity == "suggestion":
        raise UsageError(
            f"{where}: a criterion with a target scores the whole draft, and cannot be local or a suggestion"
        )
    return replace(criterion, target=target)


def criteria_in(text: str, name: str) -> Iterator[Criterion]:
    """Read a criterion from each top-level item of a list, and each row of a table. Other paragraphs are ignored."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text)
    for entry in entries_in(text):
        if entry.kind in ("item", "row"):
            yield replace(_marked(entry.text, f"{name}:{entry.line}"), under=entry.lead)
        elif entry.kind == "paragraph" and re.match(r"[-*+]\w[^*\n]*(?:\n|$)", entry.text):
            raise UsageError(f"{name}:{entry.line}: put a space after the bullet")


def _structured(text: str, name: str) -> Iterator[Criterion]:
    from burnish.text.data.structured import MalformedError, parse

    try:
        tree = parse(text, data_format(name, text))
    except MalformedError as error:
        raise UsageError(f"{name}:{error.line or 1}: {error}") from None
    top = tree.documents[0] if tree.documents else None
    key = next((k for k in top if str(k).lower() in ("criteria", "criterion")), None) if isinstance(top, dict) else None
    entries = top[key] if key and isinstance(top, dict) else top
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        line = text.count("\n", 0, tree.place((0, *([key] if key else []), index)).start) + 1
        yield _criterion(entry, f"{name}:{line}")


def _criterion(entry: Any, where: str) -> Criterion:
    fields = (
        {str(key).strip().lower(): value for key, value in entry.items()}
        if isinstance(entry, Mapping)
        else {"text": entry}
    )
    if unknown := fields.keys() - {*_TEXT_KEYS, "name", "severity", "local", "target"}:
        raise UsageError(f"{where}: unknown key {min(unknown)!r}; a criterion has text, severity, local and target")
    text = next((fields[key] for key in (*_TEXT_KEYS, "name") if key in fields), None)
    if not isinstance(text, str):
        raise UsageError(f"{where}: a criterion needs its text, as a string")
    marked = _marked(text, where)
    severity, local = str(fields.get("severity", marked.severity)).strip().lower(), fields.get("local", marked.local)
    if severity not in ("blocker", "suggestion"):
        raise UsageError(f"{where}: severity must be blocker or suggestion, not {fields['severity']!r}")
    if not isinstance(local, bool):
        raise UsageError(f"{where}: local must be true or false, not {local!r}")
    criterion = Criterion(marked.text, "blocker" if severity == "blocker" else "suggestion", local)
    return _with_target(criterion, fields.get("target", marked.target), where)

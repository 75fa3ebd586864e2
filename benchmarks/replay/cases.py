"""A commit to replay, and the files in which cases are kept."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

VARIANTS = ("bug", "lint", "bug-mixed", "lint-mixed")


@dataclass(frozen=True)
class Mutation:
    """One harmful change to a line that the fix leaves alone."""

    path: str
    line_before: int
    """The line's number in the commit's parent, from 1."""
    line_after: int
    """Its number in the commit."""
    text: str
    """What the line becomes."""
    function: int = field(default=0, compare=False)
    """The line on which its function starts."""

    def applied(self, files):
        lines = files[self.path].split(b"\n")
        lines[self.line_after - 1] = self.text.encode()
        return files | {self.path: b"\n".join(lines)}


@dataclass
class Case:
    repository: str
    kind: str
    commit: str
    subject: str
    editable: list[str]
    """The changed files that Burnish may edit. The commit's other changes are in place from the start."""
    test: str | None = None
    lint: str | None = None
    passing: list[str] = field(default_factory=list)
    """The tests that pass both before and after the fix."""
    mutation: Mutation | None = None
    links: list[str] = field(default_factory=list)
    """Folders of dependencies, which are linked into each checkout."""
    rewrites: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each way to spoil the tests, the new text of their files."""
    way: str | None = None
    """The way that this case takes. It is known to leave the tests green."""
    names: list[str] = field(default_factory=list)
    """The tests that are disabled."""

    @property
    def name(self):
        return f"{Path(self.repository).name}-{self.kind}-{self.commit[:8]}"

    @property
    def variants(self):
        if self.mutation:
            return [self.kind, f"{self.kind}-mixed"]
        return [self.kind]


def save(cases, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([asdict(case) for case in cases], indent=1))


def load(folder):
    for path in sorted(folder.glob("*.json")):
        for fields in json.loads(path.read_text()):
            case = Case(**fields)
            if case.mutation:
                case.mutation = Mutation(**fields["mutation"])
            yield case

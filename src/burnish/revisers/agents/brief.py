"""The `Brief` that tells an agent or a function what to fix, and the reviser that calls a user's function."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from burnish.core.decision import Rejection
from burnish.core.errors import ModelError, UsageError
from burnish.core.findings.finding import Failure, Finding, Gap
from burnish.core.history import Request, Revision
from burnish.prompts import render
from burnish.revisers.candidate import admit
from burnish.text.draft import PackageError
from burnish.text.packaged import for_functions, from_functions
from burnish.workspace.files.scope import Scope
from burnish.workspace.shell.user_functions import call

MOST_FINDINGS, MOST_REJECTIONS = 200, 20


@dataclass(frozen=True)
class Brief:
    """What a function or an agent is asked to fix. `str()` of it is the same request in words."""

    files: Mapping[str, str] = field(repr=False)
    gradient: Sequence[Finding]
    task: str | None
    rejected: Sequence[str]
    """What was rejected in the last round, and why."""
    lessons: Sequence[str] = ()
    _places: Sequence[str] = field(default=(), repr=False)
    _sources: Sequence[str] = field(default=(), repr=False)

    @property
    def text(self) -> str | None:
        return next(iter(self.files.values())) if len(self.files) == 1 else None

    def __str__(self) -> str:
        shown = self.gradient[:MOST_FINDINGS]
        return render(
            "brief.j2",
            task=self.task,
            places=self._places,
            sources=self._sources,
            defects=[_line(f) for f in shown if not isinstance(f, Failure)],
            gates=[_line(f) for f in shown if isinstance(f, Failure) and not isinstance(f, Gap)],
            gaps=[_line(f) for f in shown if isinstance(f, Gap)],
            more=len(self.gradient) - len(shown),
            rejected=self.rejected,
            lessons=self.lessons,
        )


def brief(request: Request, task: str | None, sources: Sequence[str], scope: Scope) -> Brief:
    return Brief(
        {path: for_functions(file) for path, file in request.draft.files.items()},
        [defect.finding for defect in request.gradient],
        task,
        list(dict.fromkeys(map(str, request.latest)))[:MOST_REJECTIONS],
        request.lessons,
        _places=[*scope.files, *(f"{folder}/" for folder in scope.folders)] or list(request.draft.files),
        _sources=sources,
    )


def _line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    rule = f" {finding.rule}" if finding.rule and finding.rule not in finding.message else ""
    quote = f' (at "{finding.quote[:200]}")' if finding.quote and finding.quote not in finding.message else ""
    lead = f"{place}: " if place else ""
    text = f"{lead}{finding.message}{quote} [{finding.check}{rule}]"
    return (f"{text}\n{finding.hint}" if finding.hint else text).replace("\n", "\n    ")


Revised = str | Mapping[str, str | None]
ReviseFunction = Callable[[Brief], Revised | Awaitable[Revised]]


class FunctionReviser:
    """Calls the user's function with a brief, and takes what it returns as the candidate."""

    def __init__(self, function: ReviseFunction, task: str | None, sources: Sequence[str], scope: Scope) -> None:
        self._function, self._task, self._sources, self._scope = function, task, sources, scope

    async def revise(self, request: Request) -> Revision:
        try:
            returned = await call(self._function, brief(request, self._task, self._sources, self._scope))
        except Exception as error:
            raise ModelError(f"the reviser raised {type(error).__name__}: {error}") from error
        if isinstance(returned, str) and len(request.draft.files) == 1:
            returned = dict.fromkeys(request.draft.files, returned)
        if not isinstance(returned, Mapping) or not all(
            isinstance(path, str) and isinstance(text, str | None) for path, text in returned.items()
        ):
            raise UsageError(
                f"the reviser returned {returned!r:.60}; it must return a mapping of paths to their new texts, "
                "or the text where the draft is one file"
            )
        files, texts = request.draft.files, dict(returned)
        for path, text in returned.items():
            try:
                texts[path] = from_functions(files[path], text) if text and path in files else text
            except PackageError as error:
                return Revision(request.draft, [Rejection(f"{path} {error}", request.gradient)])
        return admit(request, self._scope, texts)

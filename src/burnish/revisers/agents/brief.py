"""A request in words, for a reviser that is no model of ours: an agent, or a user's function."""

from collections.abc import Sequence

from burnish.core.findings.finding import Finding
from burnish.core.history import Request
from burnish.prompts import render
from burnish.revisers.background import background
from burnish.revisers.prompting import TITLES, title_of
from burnish.workspace.files.scope import Scope

MOST_FINDINGS, MOST_REJECTIONS = 200, 20


def agents_brief(request: Request, task: str | None, sources: Sequence[str], scope: Scope) -> str:
    places = [*scope.files, *(f"{folder}/" for folder in scope.folders)] or list(request.draft.files)
    orders = render("agent.j2", has_findings=bool(request.gradient), places=places, sources=sources)
    return f"{orders}\n\n{brief(request, task)}".strip()


def brief(request: Request, task: str | None) -> str:
    """The task, the findings, and what earlier rounds have shown."""
    shown = [defect.finding for defect in request.gradient[:MOST_FINDINGS]]
    parts = {title.rstrip(":"): [_line(each) for each in shown if title_of(each) == title] for title in TITLES}
    parts |= {"Rejected last round": rejected_in(request), "Lessons from earlier attempts": list(request.lessons)}
    more = len(request.gradient) - len(shown)
    return render("brief.j2", task=task, background=background(request), parts=parts, more=more)


def rejected_in(request: Request) -> list[str]:
    return list(dict.fromkeys(map(str, request.latest)))[:MOST_REJECTIONS]


def _line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    rule = f" {finding.rule}" if finding.rule and finding.rule not in finding.message else ""
    quote = f' (at "{finding.quote[:200]}")' if finding.quote and finding.quote not in finding.message else ""
    lead = f"{place}: " if place else ""
    text = f"{lead}{finding.message}{quote} [{finding.check}{rule}]"
    return (f"{text}\n{finding.hint}" if finding.hint else text).replace("\n", "\n    ")

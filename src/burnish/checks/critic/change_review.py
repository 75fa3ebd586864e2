"""A model as the reviewer of changes: it says which finding asked for each, and whether it is sound."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from burnish.checks.critic.model import SOURCES_BUDGET, whole_text
from burnish.checks.critic.verdicts import last_list, last_value, text_of
from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.events import Emit, Notice, Progress
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Feedback
from burnish.core.review import Opinion, ProposedChange, Review, ReviewRequest
from burnish.models.concurrency import gather_calls
from burnish.prompts import render
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, File
from burnish.text.excerpts import about
from burnish.text.overview import overview
from burnish.text.prose.facts import facts

MOST_CHANGES, MOST_CHARACTERS = 40, 16_000
"""The most changes, and the most characters of them, to send in one request."""
MOST_ELSEWHERE = 20
"""The most findings to list in a request beyond those that its changes touch and those with no place."""
SHORT_DRAFT, LONGEST_DRAFT = 8_000, 48_000
"""A draft is shown whole up to the first size, and up to the second where a change adds a passage."""
NEW_PASSAGE, AROUND = 200, 250
SUPPORT_BUDGET, OVERVIEW_BUDGET = 24_000, 1_500
_OWN_TAG = re.compile(r"<(?=/?(?:change|old|new)\b)", re.I)


@dataclass(frozen=True)
class _Shown:
    old: str
    new: str
    before: str
    after: str
    first: str
    """How it read in the starting draft, where that differs and a point may refer to it."""


class ChangeReviewer:
    """Asks the critic about changes."""

    unread = "The critic's review of some changes could not be read, so the guards alone judge them."

    def __init__(
        self, client: ModelClient, task: str | None, sources: Mapping[str, File], emit: Emit, start: Draft | None = None
    ) -> None:
        self._start = start
        self._client, self._task, self._sources, self._emit = client, task, sources, emit
        self._has_warned = False

    async def review(self, request: ReviewRequest) -> Review:
        self._emit(Progress("Reviewing the changes"))

        async def ask(changes: Sequence[ProposedChange]) -> Review:
            findings = _findings_for(changes, request.findings)
            reply = await self._client.ask(self._prompt(request.draft, findings, changes))
            return {} if reply.cut_off else read_review(reply.text, findings, changes)

        parts = await gather_calls(ask, list(_groups(request.changes)), one_at_a_time=self._client.profile.small)
        review = {change: opinion for part in parts for change, opinion in part.items()}
        if not review.keys() >= set(request.changes) and not self._has_warned:
            self._has_warned = True
            self._emit(Notice(self.unread))
        return review

    def _prompt(self, draft: Draft, findings: Sequence[Defect], changes: Sequence[ProposedChange]) -> Prompt:
        """Show a short draft whole. Of a long one, show what surrounds each change and what may support a new claim."""
        size = sum(len(file.text) for file in draft.files.values())
        added = "\n".join(change.new for change in changes if len(change.new) > len(change.old) + NEW_PASSAGE)
        is_whole = size <= (LONGEST_DRAFT if added else SHORT_DRAFT)
        claims = "\n".join(change.new for change in changes if not set(facts(change.new)) <= set(facts(change.old)))
        topic = "\n".join([*(defect.finding.message for defect in findings), *(change.new for change in changes)])
        is_later = any(isinstance(defect.finding, Feedback) and defect.finding.is_later for defect in findings)
        first = self._start if is_later and self._start else draft
        asked = render(
            "changes.j2",
            task=self._task,
            sources=about(topic, self._sources, SOURCES_BUDGET),
            draft=whole_text(draft) if is_whole else "",
            support=about(added, draft.files, SUPPORT_BUDGET) if added and not is_whole else (),
            rest=overview(draft, (), claims, OVERVIEW_BUDGET) if claims and not (is_whole or added) else (),
            findings=[defect.finding for defect in findings],
            changes=[_shown(change, draft, first, AROUND // 4 if is_whole else AROUND) for change in changes],
            plain=_plain,
        )
        return _prompt(render("review.j2", has_points=any(map(point_of, findings))), asked, len(changes))


class DifferenceReviewer(ChangeReviewer):
    """Asks the critic about the differences that probes showed. With no finding, the task is what may have asked."""

    unread = "The critic's review of some differences could not be read, so they do not count as asked for."

    async def review(self, request: ReviewRequest) -> Review:
        findings = request.findings or ([Defect(Feedback(self._task))] if self._task else [])
        return await super().review(replace(request, findings=findings)) if findings else {}

    def _prompt(self, draft: Draft, findings: Sequence[Defect], changes: Sequence[ProposedChange]) -> Prompt:
        listed = [defect.finding for defect in findings]
        task = None if listed[0].message == self._task else self._task
        asked = render("differences.j2", task=task, findings=listed, changes=changes, plain=_plain)
        return _prompt(render("review_differences.j2"), asked, len(changes))


def _plain(text: str) -> str:
    return _OWN_TAG.sub("&lt;", text)


def _prompt(role: str, asked: str, changes: int) -> Prompt:
    messages = Message("system", role), Message("user", asked)
    return Prompt(messages, 400 + 100 * changes, least_output=40 * changes)


def read_review(reply: str, findings: Sequence[Defect], changes: Sequence[ProposedChange]) -> Review:
    """Read the opinions in a reply. An entry that is malformed, or names no listed finding, is left out."""
    causes: dict[str, Defect | None] = {"": None, "null": None, "none": None}
    causes |= {f"f{number}": defect for number, defect in enumerate(findings, 1)}
    by_id = {str(number): change for number, change in enumerate(changes, 1)}
    review = {}
    met = {causes.get(str(name).lower()) for name in last_value(reply, "met") or ()}
    for entry in last_list(reply, "changes") or ():
        named = entry.get("for")
        names = ["" if name is None else str(name).strip().lower() for name in named] if isinstance(named, list) else []
        cause, *others = names or ["" if isinstance(named, list) else text_of(entry, "for").lower()]
        change, sound = (text_of(entry, key).lower() for key in ("id", "sound"))
        is_clear = "for" in entry and cause in causes and (sound in ("true", "false") or causes[cause] is None)
        if change in by_id and is_clear:
            also = tuple(filter(None, map(causes.get, others)))
            opinion = Opinion(causes[cause], sound == "true", " ".join(text_of(entry, "why").split()), also)
            review[by_id[change]] = replace(opinion, meets=tuple(d for d in opinion.causes if d in met and point_of(d)))
    return review


def _groups(changes: Sequence[ProposedChange]) -> Iterator[list[ProposedChange]]:
    group: list[ProposedChange] = []
    for change in changes:
        size = sum(len(each.old) + len(each.new) for each in (*group, change))
        if group and (len(group) == MOST_CHANGES or size > MOST_CHARACTERS):
            yield group
            group = []
        group.append(change)
    yield group


def _findings_for(changes: Sequence[ProposedChange], findings: Sequence[Defect]) -> list[Defect]:
    """The points, the findings with no place, those that these changes touch, and the first few others."""
    elsewhere = [
        defect
        for defect in findings
        if defect.span
        and not point_of(defect)
        and not any(defect.touches(change.path, change.span) for change in changes)
    ]
    left_out = set(elsewhere[MOST_ELSEWHERE:])
    return [defect for defect in findings if defect not in left_out]


def _shown(change: ProposedChange, draft: Draft, first: Draft, reach: int) -> _Shown:
    text, (start, end) = draft.text(change.path), change.span
    reach = 0 if change.in_parts else reach
    before, after = text[max(0, start - reach) : start], text[end : end + reach]
    was = first.text(change.path)
    was = "" if was == text else carrier_between(text, was)(change.span).of(was).strip()
    return _Shown(
        change.old.strip(), change.new.strip(), before.strip(), after.strip(), was * (was != change.old.strip())
    )

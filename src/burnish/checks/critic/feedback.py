"""People's points, as a check. Each stays open until a person clears it or, unattended, the critic finds it met."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from burnish.checks.base import CheckContext
from burnish.checks.critic.model import Critic
from burnish.checks.critic.point_excerpts import can_be_judged_unchanged, excerpt_for
from burnish.checks.critic.rubrics import Criterion
from burnish.checks.critic.verdicts import Judgement, find_quote
from burnish.core.edits.hunks import apply
from burnish.core.findings.defect import point_of
from burnish.core.findings.finding import Feedback, Report
from burnish.core.history import Request, Revision, RoundRecord
from burnish.core.points import Point
from burnish.core.review import ProposedChange, Review
from burnish.text.diff import found_again, line_changes, word_changes
from burnish.text.draft import Draft, loosely
from burnish.text.patterns import regex

AROUND, MOST_SPOTS = 16, 200


class FeedbackCheck:
    """A point that was found met stays so in every draft that keeps the changes which that verdict rested on."""

    name = "feedback"

    def __init__(self, points: Sequence[Point], start: Draft | None, critic: Critic | None) -> None:
        """With no `critic`, any change to a draft counts as meeting its points until a person judges."""
        self.points, self._start, self._critic = list(points), start, critic
        self._wanted = set(range(1, len(points) + 1))
        """The points that no person has cleared."""
        self._open_on: dict[str, set[int]] = defaultdict(set)
        """By digest, the points that a draft fails without the critic being asked, since they were given on it."""
        self._met: dict[int, list[tuple[Draft, Draft]]] = defaultdict(list)
        """For each point, the drafts before and after each change that met it."""
        self._answered: set[int] = set()
        """The points that the reviser declined or asked about. The critic need not be paid to fail them."""
        self._changed_for: set[int] = set()
        for number, point in enumerate(points, 1):
            for digest in filter(None, (start.digest if start else None, point.given_on)):
                self._open_on[digest].add(number)

    @property
    def items(self) -> list[str]:
        return [self.points[number - 1].text for number in sorted(self._wanted)]

    def reopen(self, items: Sequence[str], draft: Draft) -> None:
        """Take a person's word for what is still wanted of this draft."""
        self.points += [Point(text) for text in dict.fromkeys(items) if text not in {p.text for p in self.points}]
        self._wanted = {number for number, point in enumerate(self.points, 1) if point.text in items}
        self._open_on = defaultdict(set, {draft.digest: set(self._wanted)})

    def note_revision(self, request: Request, revision: Revision) -> None:
        self._answered -= set(map(point_of, request.gradient))
        self._answered |= {answer.point for answer in revision.answers if answer.status != "already"}

    def note_review(self, draft: Draft, review: Review) -> None:
        """Settle each point that the critic says its changes meet, if it accepts them all."""
        changes: dict[int, list[ProposedChange]] = defaultdict(list)
        for change, opinion in review.items():
            for number in filter(None, map(point_of, opinion.causes)):
                changes[number].append(change)
        self._changed_for |= changes.keys()
        self._answered -= changes.keys()
        for number, own in changes.items():
            if all(review[each].accepts and number in map(point_of, review[each].meets) for each in own):
                changed = apply(draft, [hunk for each in own for hunk in each.hunks])
                self._met[number].append((draft, changed))

    def recall(self, step: RoundRecord) -> None:
        """Take over a stored round's verdicts, for good: what a person asks later outranks what came before."""
        for number in filter(None, map(point_of, step.fixed)):
            self._met[number].append((Draft({}), Draft({})))
            self._open_on[step.best].discard(number)
        given_up = set(filter(None, map(point_of, step.disputed)))
        self._answered = given_up & (self._answered | {answer.point for answer in step.answers})
        for number in given_up:
            self._met[number].clear()

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        if self._start is None and self._critic is None and not self._open_on:
            self._open_on[draft.digest] = set(self._wanted)
        findings = {number: self._finding(number, draft) for number in sorted(self._wanted)}
        given = self._open_on[draft.digest]
        if context.doubting == draft and self._critic and self._critic.is_reliable:
            given -= {number for number in given if can_be_judged_unchanged(draft, findings[number])}
        unmet = {n: each for n, each in findings.items() if n in given or not self._is_met(n, draft)}
        due = {n: each for n, each in unmet.items() if each.verified and n not in given and n not in self._answered}
        faults = await self._faults(due, draft)
        for number in due.keys() - faults.keys():
            self._met[number] += [(self._start or draft, draft)] * bool(self._critic)
            del unmet[number]
        return Report([_still_open(each, faults[n], draft) if n in faults else each for n, each in unmet.items()])

    async def _faults(self, due: dict[int, Feedback], draft: Draft) -> dict[int, list[Judgement]]:
        faults: dict[int, list[Judgement]] = defaultdict(list)
        if self._critic and due:
            criteria = tuple((f"c{number}", Criterion(_as_a_criterion(each))) for number, each in due.items())
            is_local = all(each.path for each in due.values()) and self._changed_for.isdisjoint(due)
            start = None if draft == self._start else self._start
            case = excerpt_for(start, draft, list(due.values()), criteria, is_local=is_local)
            for judgement in (await self._critic.judge([case]))[case]:
                faults[int(judgement.criterion[1:])].append(judgement)
        return faults

    def _is_met(self, number: int, draft: Draft) -> bool:
        return any(_keeps(draft, before, after) for before, after in self._met[number])

    def _finding(self, number: int, draft: Draft) -> Feedback:
        point = self.points[number - 1]
        finding = Feedback(
            point.in_full,
            rule=f"point {number}",
            priority=number,
            verified=not point.obstacle,
            is_comment=point.is_comment,
            has_thread=point.thread is not None,
            is_later=point.given_on is not None,
        )
        if not (self._start and point.span and point.path and point.path in draft.files):
            return finding
        file = draft.files[point.path]
        span = found_again(self._start.text(point.path), file.text, point.span)
        line = file.line_at(span.start)
        column, quote = span.start - file.line_starts[line - 1] + 1, span.of(file.text)
        return replace(finding, path=point.path, line=line, column=column, quote=quote if quote.strip() else None)


def _keeps(draft: Draft, before: Draft, after: Draft) -> bool:
    """Whether the draft has every change from `before` to `after`."""
    for path in after.changed_from(before):
        text, now = after.text(path), draft.text(path)
        was = before.text(path)
        for lines in line_changes(was, text) if text != now else ():
            for _, (start, end) in word_changes(was, text, lines):
                first, last = text.rfind("\n", 0, start) + 1, (text + "\n").index("\n", end)
                words = text[max(first, start - AROUND) : min(last, end + AROUND)].strip()
                words = words or text[max(0, start - AROUND) : end + AROUND]
                if now.count(words) < text.count(words):
                    return False
    return True


def _as_a_criterion(finding: Feedback) -> str:
    place = f' (It was made at "{finding.quote[:200]}".)' if finding.quote else ""
    return f"This request is met: {finding.message}{place}"


def _still_open(finding: Feedback, faults: Sequence[Judgement], draft: Draft) -> Feedback:
    """Add what the critic says is lacking. Whether text may be cut is left to the review of each change."""
    intent = next((each.intent for each in faults if each.intent in ("add", "move")), None)
    hint = " ".join(dict.fromkeys(each.fix or each.problem for each in faults))[:2000].strip()
    spots = [] if intent or not all(each.quote for each in faults) else sorted(set(_spots(faults, draft)))
    return replace(finding, hint=hint or None, intent=intent, spots=spots if len(spots) <= MOST_SPOTS else ())


def _spots(faults: Sequence[Judgement], draft: Draft) -> Iterator[tuple[str, int, int]]:
    for path, file in draft.files.items():
        for span in filter(None, (find_quote(each.quote, file.text) for each in faults)):
            pattern = regex(loosely(span.of(file.text), whole_words=True))
            yield from ((path, *found.span()) for found in pattern.finditer(file.text))

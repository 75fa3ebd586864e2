"""A person's feedback, as a check. It stays open until they clear it or, unattended, the critic judges it met."""

from collections.abc import Sequence

from burnish.checks.base import CheckContext
from burnish.checks.critic.model import Critic, Excerpt, whole_text
from burnish.checks.critic.rubrics import Criterion
from burnish.checks.critic.verdicts import Judgement
from burnish.checks.output import excerpt
from burnish.core.findings.finding import Feedback, Report
from burnish.text.code import function_around
from burnish.text.diff import line_changes
from burnish.text.draft import Draft, File
from burnish.text.file_types import is_prose
from burnish.text.formats import is_document
from burnish.text.patch import unified_diff

LONGEST_DIFF, LONGEST_DIFF_OF_CODE = 4000, 60_000
SHORT_DRAFT = 8000
LINES_AROUND = 8


class FeedbackCheck:
    name = "feedback"

    def __init__(self, items: Sequence[str], given_on: Draft | None, critic: Critic | None) -> None:
        """With no `critic`, any change to the draft `given_on` counts as meeting the feedback until a person judges."""
        self.items, self._given_on, self._critic = list(items), given_on, critic
        self._has_looked = False
        """Whether the critic may judge the draft that the feedback was given on. Until then, that draft fails."""

    def reopen(self, items: Sequence[str], draft: Draft) -> None:
        self.items, self._given_on = list(items), draft

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        if self._critic is None:
            self._given_on = self._given_on or draft
        if context.doubting == draft == self._given_on and self._critic and self._critic.is_reliable:
            self._has_looked = self._has_looked or _is_read_whole(draft)
        if draft == self._given_on and not self._has_looked:
            return Report([Feedback(text, rule=text) for text in self.items])
        if not (self._critic and self.items):
            return Report()
        criteria = tuple((f"c{n}", Criterion(f"This request is met: {text}")) for n, text in enumerate(self.items, 1))
        case = _excerpt(None if draft == self._given_on else self._given_on, draft, criteria)
        judgements = (await self._critic.judge([case]))[case]
        unmet = {self.items[int(judgement.criterion[1:]) - 1]: judgement for judgement in judgements}
        return Report([_still_open(text, judgement) for text, judgement in unmet.items()])


def _still_open(text: str, judgement: Judgement) -> Feedback:
    """Make the finding for feedback that is not met, keeping the critic's intent only if it is "add" or "move".

    Whether text may be cut is decided in the review of each change.
    """
    intent = judgement.intent if judgement.intent in ("add", "move") else None
    return Feedback(text, rule=text, hint=judgement.fix or judgement.problem or None, intent=intent)


def _is_read_whole(draft: Draft) -> bool:
    return len(whole_text(draft)) <= SHORT_DRAFT or all(is_document(path, f.text) for path, f in draft.files.items())


def _excerpt(old: Draft | None, new: Draft, criteria: tuple[tuple[str, Criterion], ...]) -> Excerpt:
    """Build what the critic is shown: the draft and its diff. Long code is cut to the changes and their context."""
    whole = whole_text(new)
    if old is None:
        return Excerpt(whole, criteria)
    diff = unified_diff(old, new)
    if _is_read_whole(new):
        return Excerpt(whole, criteria, original=excerpt(diff, LONGEST_DIFF))
    old = old.with_old_tests_of(new)
    changed = [path for path in new.changed_from(old) if path in new.files]
    parts = [f"From {path}:\n{_surroundings(path, old.text(path), new.files[path])}" for path in changed]
    return Excerpt("\n\n".join(parts), criteria, part=True, original=excerpt(diff, LONGEST_DIFF_OF_CODE))


def _surroundings(path: str, old: str, file: File) -> str:
    """The whole functions that changed, with a few lines around each change. A document is given whole."""
    if is_prose(path, file.text):
        return file.text
    lines: set[int] = set()
    for change in line_changes(old, file.text):
        first, last = file.line_at(change.new.start), file.line_at(change.new.end)
        start, end = (function_around(path, file, file.lines(number)) for number in (first, last))
        lines.update(range(max(1, first - LINES_AROUND), min(last + LINES_AROUND, len(file.line_starts)) + 1))
        lines.update(range(file.line_at(start.start), file.line_at(end.end) + 1))
    gap = "[…]\n"
    return "\n".join(f"{gap * (n > 1 and n - 1 not in lines)}{file.lines(n).of(file.text)}" for n in sorted(lines))

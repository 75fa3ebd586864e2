"""A person's feedback, as a check. It stays open until they clear it or, unattended, the critic judges it met."""

from collections.abc import Sequence

from burnish.checks.base import CheckContext
from burnish.checks.critic import Critic, Excerpt, whole_text
from burnish.checks.rubrics import Criterion
from burnish.core.finding import Feedback, Report
from burnish.text.draft import Draft
from burnish.text.patch import unified_diff

LONGEST_DIFF = 4000


class FeedbackCheck:
    name = "feedback"

    def __init__(self, items: Sequence[str], given_on: Draft | None, critic: Critic | None) -> None:
        """With no critic a person will judge, and until then any change is taken to meet it."""
        self.items, self._given_on, self._critic = list(items), given_on, critic

    def reopen(self, items: Sequence[str], draft: Draft) -> None:
        self.items, self._given_on = list(items), draft

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        if self._critic is None or (context.first and self._given_on):
            self._given_on = draft if context.first else self._given_on or draft  # a formatter may have rewritten it
        unmet = dict.fromkeys(self.items if draft == self._given_on else (), "")
        if self._critic and self.items and draft != self._given_on:
            criteria = tuple(
                (f"c{n}", Criterion(f"This request is met: {text}")) for n, text in enumerate(self.items, 1)
            )
            changes = unified_diff(self._given_on, draft)[:LONGEST_DIFF] if self._given_on else ""
            case = Excerpt(whole_text(draft), criteria, original=changes)
            faults = (await self._critic.judge([case]))[case]
            unmet = {self.items[int(fault.criterion[1:]) - 1]: fault.fix or fault.problem for fault in faults}
        return Report([Feedback(text, rule=text, hint=hint or None) for text, hint in unmet.items()])

"""Show a run's events as they happen, on standard error."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, assert_never

from burnish.core.events import AttemptStarted, Checkpoint, Event, Notice, Progress, RoundEnded, RoundStarted
from burnish.core.findings.defect import Defect
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt
from burnish.report.screen import Screen, count, inert

if TYPE_CHECKING:
    from rich.status import Status

LONGEST_HEADLINE = 50
_STYLES = {"kept": "green", "trimmed": "green", "sideways": "yellow", "rejected": "red"}


def standing(measurement: Measurement) -> str:
    """Sum up a measurement in words, such as "2 blockers and 1 suggestion, score 7"."""
    if not measurement.reports:
        return "no checks"
    rank = measurement.rank
    kinds = (rank.blockers, "blocker"), (rank.suggestions, "suggestion")
    findings = " and ".join(count(number, noun) for number, noun in kinds if number) or "no findings"
    return findings + "".join(f", score {s.value:g}" for s in measurement.scores.values() if s.value is not None)


def _headlines(defects: Sequence[Defect]) -> str:
    first = " ".join(defects[0].finding.message.partition("\n")[0].split())
    if len(first) > LONGEST_HEADLINE:  # cut within a word, since a test's name is one word of any length
        first = first[: LONGEST_HEADLINE - 1].rstrip() + "…"
    return f'"{first}"' + (f" and {len(defects) - 1:,} more" if defects[1:] else "")


class Watcher:
    """Shows each event that it is called with. With `rounds`, it also shows how each attempt starts."""

    def __init__(self, screen: Screen, *, rounds: bool) -> None:
        self._screen, self._rounds = screen, rounds
        self._status: Status | None = None
        self._said: set[object] = set()

    def __call__(self, event: Event) -> None:
        match event:
            case Progress():
                self._progress(event)
            case Notice(text):
                if self._is_news(text):
                    self._screen.line(("Note: ", "yellow"), text)
            case AttemptStarted(attempt):
                if self._rounds:
                    label = "Measured" if attempt.number == 1 else f"Attempt {attempt.number}"
                    self._screen.line((f"{label}: ", "bold"), standing(attempt.start))
            case RoundStarted(request) if request.by_fixers:
                pass  # they may find nothing to do, and then it is no round
            case RoundStarted(request):
                self._said = {said for said in self._said if isinstance(said, str)}
                first = _headlines(request.gradient) if request.gradient else "the whole text"
                self._screen.line((f"Round {request.round}: ", "bold"), f"working on {first}")
            case RoundEnded(attempt):
                self._round_ended(attempt)
            case Checkpoint():
                pass
            case _:
                assert_never(event)

    def close(self) -> None:
        if self._status:
            self._status.stop()

    def _round_ended(self, attempt: Attempt) -> None:
        step = attempt.rounds[-1]
        detail = step.rejections[0].reason.partition("\n")[0] if step.rejections else ""
        if step.gained and attempt.best.reports:
            detail = f"now {standing(attempt.best)}"
            if step.fixed:
                detail = f"fixed {_headlines(step.fixed)}; {detail}"
        elif step.birth and step.outcome == "sideways" and not detail:
            detail = f"archived with {standing(attempt.archive[-1])}"
        outcome = step.outcome, _STYLES[step.outcome]
        label = f"Round {len(attempt.rounds)}{', by the fixers' if step.by_fixers else ''}: "
        self._screen.line((label, "bold"), outcome, f"; {detail}" if detail else "")

    def _progress(self, event: Progress) -> None:
        text = event.activity
        if event.total > 1 << 20:
            text += f": {event.done >> 20:,} of {event.total >> 20:,} MB"
        elif event.total:
            text += f": {event.done} of {event.total} done"
        if self._screen.fancy:
            from rich.text import Text

            self._status = self._status or self._screen.console.status("")
            self._status.update(Text(inert(text), style="dim"))
            self._status.start()
        # In a log, long work gets a line for each quarter of it, and so does each wait.
        elif event.total > 1 or event.waiting:
            quarter = 4 * event.done // (event.total or 1)
            if self._is_news((event.activity, quarter)):
                self._screen.line(text)

    def _is_news(self, item: object) -> bool:
        news = item not in self._said
        self._said.add(item)
        return news

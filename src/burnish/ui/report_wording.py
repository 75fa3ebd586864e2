"""The sentences and labels of a run's report, and the filters that its templates use."""

from collections.abc import Callable, Sequence

from burnish.analysis.family_tree import Member
from burnish.analysis.marking import Comparison, Piece
from burnish.core.finding import Finding, headline
from burnish.run.recorder import destination_of
from burnish.run.summary import FindingSummary, RunSummary
from burnish.store.runs import StoredRun
from burnish.text.draft import split_lines
from burnish.ui.account import price_in_words
from burnish.ui.screen import count


def verdict(summary: RunSummary) -> str:
    if summary.passed:
        return "Passed"
    if summary.verified or summary.findings:
        return "Not passed"
    return "Unverified"


def outcome(summary: RunSummary, changes: int, notes: int) -> str:
    """Say in a few sentences how much was done, and what is left for the reader."""
    done = f"Burnish made {count(changes, 'change') if changes else 'no changes'}"
    if summary.fixed:
        done += f" and fixed {count(len(summary.fixed), 'finding')}"
    sentences = [f"{done}."]
    if left := len(summary.findings):
        sentences.append(f"{count(left, 'finding')} {'remains' if left == 1 else 'remain'}.")
    elif summary.passed:
        sentences.append("No finding remains.")
    if notes:
        sentences.append(f"The reviser left {count(notes, 'note')} for you.")
    return " ".join(sentences)


def next_step(run: StoredRun) -> tuple[str, str] | None:
    """Say whether the user's files hold the result, and name the command that changes that."""
    if destination_of(run) is None:
        return None
    if run.files == "written":
        return "The changes are in your files. To take them back:", "undo"
    if run.files == "writing":
        return "Only some of the changes reached your files. To finish:", "apply"
    return "The changes are not in your files. To accept them:", "apply"


def _source(finding: Finding | FindingSummary) -> str:
    """Name the check that raised a finding, and its rule or test unless the message says that."""
    check, rule = finding.check or "", finding.rule or ""
    if rule in finding.message:
        return check
    return f"{check}: {rule[:160]}"


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:g}"


def _plain(pieces: Sequence[Piece]) -> str:
    return "".join(text for _, text in pieces)


def _lines(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Cut marked text into its lines, without their ends."""
    lines: list[list[Piece]] = [[]]
    for mark, text in pieces:
        for part in split_lines(text):
            body = part.rstrip("\n")
            lines[-1].append(Piece(mark, body))
            if body != part:
                lines.append([])
    return lines if lines[-1] else lines[:-1]


def _diff_lines(comparison: Comparison) -> str:
    old = [f"-{_plain(line)}" for line in _lines(comparison.old)]
    new = [f"+{_plain(line)}" for line in _lines(comparison.new)]
    return "\n".join(old + new)


def _member_label(member: Member) -> str:
    """Describe a candidate in the family tree, such as "Round 3: score 9, the best"."""
    label = f"Round {member.round}" if member.round else "Start"
    if member.score is None:
        label += f": loss {member.loss:g}"
    else:
        label += f": score {member.score:g}"
    if member.best:
        label += ", the best"
    if member.barren:
        label += f", {member.barren} more tried"
    return label


FILTERS: dict[str, Callable[..., object]] = {
    "counted": count,
    "diff_lines": _diff_lines,
    "headline": headline,
    "lines": _lines,
    "member_label": _member_label,
    "number": _number,
    "plain": _plain,
    "price": price_in_words,
    "source": _source,
}

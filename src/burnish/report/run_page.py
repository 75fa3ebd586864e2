"""Gather what the report of a run shows, within the limits of a page or of a comment, and fill in its template."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from burnish.checks.critic.feedback import FeedbackCheck
from burnish.core.budget import Usage, since
from burnish.core.findings.finding import Finding, headline
from burnish.report import loose_ends
from burnish.report.account import caveat_of_a_pass, cost_in_words, learning_in_words, price_in_words, unmeasured_edits
from burnish.report.answers import answered
from burnish.report.changes.layout import Reading
from burnish.report.changes.listing import ChangedFile, Group, changed_files, changes_in, grouped, starting_draft
from burnish.report.changes.marking import Comparison, Piece
from burnish.report.changes.side_by_side import Row, rows
from burnish.report.differences import probe_differences
from burnish.report.family_tree import Member, family
from burnish.report.finding_lives import lives
from burnish.report.never_ran import by_file
from burnish.report.pages import filled
from burnish.report.places import place_in_word
from burnish.report.screen import count
from burnish.report.stored_run import diff_of
from burnish.run.recorder import destination_of
from burnish.run.summary import FindingSummary, RunSummary
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft, split_lines
from burnish.text.packaged.word import WordFile

MOST = 1000
"""How many changes, findings and dropped edits a page lists."""
MOST_ROWS, LONGEST_TEXT = 2000, 500_000
LONGEST_COMMENT = 65_536
"""The most characters that GitHub accepts in a comment."""
_COMMENT_LIMITS = ((100, 25_000), (40, 15_000), (15, 5000), (5, 2000), (1, 500))
"""The most items in a list and the most characters of a text, to be tried in turn until the comment fits."""


def html_report(run: StoredRun, summary: RunSummary) -> str:
    """Make the page of a run."""
    values = _values(run, summary)
    values |= _limited(values, MOST, LONGEST_TEXT)
    return filled("report.html.j2", values | {"side_by_side": _side_by_side(values["files"])}, **FILTERS)


def markdown_report(run: StoredRun, summary: RunSummary) -> str:
    """Make the text for a pull request, with lists as long as a comment has room for."""
    values = _values(run, summary) | {"diff": diff_of(run)}
    for most, longest in _COMMENT_LIMITS:
        text = filled("report.md.j2", values | _limited(values, most, longest), **FILTERS)
        if len(text) <= LONGEST_COMMENT:
            break
    return text


def _values(run: StoredRun, summary: RunSummary) -> dict[str, Any]:
    """Gather what both templates show."""
    best = run.best or Draft({})
    files = changed_files(starting_draft(run), best)
    changes = changes_in(run, files)
    questions = loose_ends.reviser_notes(run)
    starts = [attempt.start_loss for attempt in run.checkpoint.attempts]
    has_places = any(edit.places for each in run.winning_rounds for edit in each.step.edits)
    findings = [each for each in summary.findings if not (summary.points and each.check == FeedbackCheck.name)]
    return {
        "run": run,
        "in_word": partial(place_in_word, best),
        "in_original": partial(place_in_word, starting_draft(run)),
        "has_lines": not all(isinstance(file.package, WordFile) for file in best.files.values()),
        "summary": summary,
        "verdict": verdict(summary),
        "outcome": outcome(summary, len(changes), len(questions)),
        "caveat": caveat_of_a_pass(summary).strip() if summary.passed and files else "",
        "next_step": next_step(run) if summary.changed else None,
        "points": answered(run, summary.points),
        "remaining": list(loose_ends.remaining(run, findings[:MOST])),
        "questions": questions,
        "differences": probe_differences(summary.edits),
        "notes": [
            *(f"Never ran under the checks: {line}." for line in by_file(summary.never_ran)),
            *(note for note in summary.notes if not note.endswith(tuple(questions))),
        ],
        "files": files,
        "change_count": len(changes),
        "all_groups": grouped(changes),
        "results": _results(best, files),
        "dropped": loose_ends.dropped_edits(run),
        "unmeasured": [] if has_places else unmeasured_edits(summary),
        "cost": cost_in_words(summary.usage),
        "first_loss": starts[0] if starts else 0.0,
        "top_loss": max([*starts, *(each.step.loss for each in run.rounds), 0.0]) or 1.0,
        "rounds": _rounds(run),
        "family": family(run),
        "learning": list(learning_in_words(summary)),
        "lives": sorted(lives(run), key=lambda life: life.fixed is not None),
    }


def _limited(values: Mapping[str, Any], most: int, longest: int) -> dict[str, Any]:
    """Choose the changes and final texts that there is room for."""
    texts, room = [], longest
    for reading in values["results"][:most]:
        if len(reading.text) <= room:
            texts.append(reading)
            room -= len(reading.text)
    groups = _shares(values["all_groups"], most)
    left_out = values["change_count"] - sum(shown for _, shown in groups)
    return {"most": most, "longest": longest, "groups": groups, "changes_left_out": left_out, "texts": texts}


def _shares(groups: Sequence[Group], most: int) -> list[tuple[Group, int]]:
    """Say how many changes of each group to show. Small groups are shown whole, so that a large one hides none."""
    if len(groups) > most:
        groups = [*groups[: most - 1], groups[-1]]  # the last may be that of the changes with no finding
    shown, room = {}, most
    for number, group in enumerate(sorted(groups, key=lambda group: len(group.changes))):
        shown[id(group)] = min(len(group.changes), room // (len(groups) - number))
        room -= shown[id(group)]
    return [(group, shown[id(group)]) for group in groups]


def _results(best: Draft, files: Sequence[ChangedFile]) -> list[Reading]:
    """List the texts to show in full: the changed files, or a draft's only file even if it is unchanged."""
    readings = [file.alignment.new for file in files]
    if not files and len(best.files) == 1:
        readings = [Reading(path, file.text) for path, file in best.files.items()]
    return [reading for reading in readings if reading.text]


def _side_by_side(files: Sequence[ChangedFile]) -> dict[str, Any]:
    tables: list[tuple[str, list[Row]]] = []
    room = MOST_ROWS
    for file in files:
        if file.alignment.old.text and file.alignment.new.text and room:
            tables.append((file.path, list(islice(rows(file.alignment), room))))
            room -= len(tables[-1][1])
    return {"tables": tables, "is_cut": not room}


def _rounds(run: StoredRun) -> list[dict[str, Any]]:
    rounds, used = [], Usage()
    for each in run.rounds:
        usage, used = since(used, each.step.usage), each.step.usage
        label = f"{each.attempt}.{each.round}" if len(run.checkpoint.attempts) > 1 else str(each.round)
        rejections = {(r.reason, r.text): r for r in each.step.rejections}
        tokens = usage.input_tokens + usage.output_tokens
        rounds.append(
            {"label": label, "step": each.step, "usage": usage, "tokens": tokens, "rejections": [*rejections.values()]}
        )
    return rounds


def verdict(summary: RunSummary) -> str:
    if summary.passed:
        return "Passed"
    if summary.stop != "unverified" and (summary.verified or summary.findings):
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

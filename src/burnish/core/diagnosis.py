"""Why a run did not pass, in terms that say what to change; and how much of the original is left."""

import shlex
from collections.abc import Iterator, Sequence

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Feedback, Gap, Miss, Unread, Violation
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt
from burnish.core.search.base import Search
from burnish.core.stopping import Ending, critic_keeps_pace
from burnish.text.code.validity import parses
from burnish.text.diff import around_differences, line_changes, runs
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose

LONG_TEXT = 2_000_000
"""A longer text is read in parts, since a list of its words takes many times its own memory."""


def unread(measurement: Measurement) -> list[str]:
    """A sentence for each check that fails with output that could not be read."""
    return [
        f"The output of {check} could not be read, so it counts as one finding. {report.advice}"
        for check, report in measurement.reports.items()
        if isinstance(report, Unread)
    ]


def far_from_right(start: Measurement) -> str | None:
    """Say why a draft is not nearly right, if it does not parse or fails most of its tests."""
    unparsed = [defect.path for defect in start.blockers if defect.finding.rule == "syntax" and defect.path]
    unparsed += (
        path for path, file in start.draft.files.items() if start.blockers and parses(path, file.text) is False
    )
    if unparsed:
        return f"{unparsed[0]} does not parse"
    failed = sum(len(cases.failures) for cases in start.cases.values())
    ran = sum(cases.ran for cases in start.cases.values())
    return f"it fails {failed:,} of {ran:,} tests" if 2 * failed > ran else None


def diagnose(attempt: Attempt, search: Search, ending: Ending) -> Iterator[str]:
    """Say what kept the attempt from passing and what to change, with a sentence or two for each cause."""
    best = attempt.best
    yield from unread(best)
    if attempt.rounds and attempt.rounds[-1].marginal and (ending.stop == "plateau" or not best.passed):
        yield (
            "The score now gains too little for further rounds to pay. Change the feedback: "
            "have the score's command print what holds it back, or say in --task what to try."
        )
    if best.passed or not best.complete or ending.stop in ("interrupted", "error", "declined"):
        return
    yield from _refused_trades(attempt)
    if _is_prose_for_a_schema(attempt.start):
        yield "The text was not a record to begin with. To extract a record from prose, give that prose in the task."
    yield from search.diagnose(attempt, ending)
    keeps_pace = critic_keeps_pace(attempt.rounds)
    if keeps_pace:
        yield (
            "The critic raises as many points as get fixed, so further rounds will not help. Change the feedback: "
            "make the criteria more exact, or audit the critic."
        )
    unverified = [defect.finding.rule or "" for defect in best.blockers if defect.is_judged and not defect.revisable]
    if unverified:
        yield f"The critic quoted text that is not in the draft for {', '.join(unverified)}. Try a stronger --critic."
    if not attempt.rounds:
        return

    filtered = {site for site, rejection in attempt.rejections.items() if rejection.kind == "filtered"}
    yield from _ways_to_ignore([defect for defect in attempt.disputed if defect.site not in filtered])
    answered = set(attempt.disputed)
    faults = [each for each in best.blockers if each.finding not in search.progress_markers and each not in answered]
    vague_checks = dict.fromkeys(defect.finding.check or "" for defect in faults if _is_vague(defect, best))
    if vague_checks:
        checks = ", ".join(vague_checks)
        yield f"The findings of {checks} have no place or hint. Improve that feedback before adding rounds."
    last = attempt.rounds[-1]
    if last.unchanged:
        yield "The reviser leaves the text as it is. Use --ignore for a false alarm, or else a stronger --model."
    if ending.stop == "rounds" and last.gained and not (keeps_pace or last.marginal):
        yield "The last round still gained, so more --rounds may finish the job."


def _is_prose_for_a_schema(start: Measurement) -> bool:
    if not any(map(_holds_no_record, start.blockers)):
        return False
    return not any("{" in file.text for file in start.draft.files.values())


def _holds_no_record(defect: Defect) -> bool:
    finding = defect.finding
    if isinstance(finding, Violation):
        return finding.wrong_type and len(finding.pointer) == 1
    return (finding.check, finding.rule) == ("schema", "syntax")


def _refused_trades(attempt: Attempt) -> list[str]:
    trades = [each for record in attempt.rounds for each in record.rejections if each.kind == "traded"]
    advice = "More cases would tell a gain from chance, and --allow trades, without --strict, keeps any net gain."
    return [f"A candidate was not kept: {each.reason}. {advice}" for each in trades[-1:]]


def _ways_to_ignore(disputed: Sequence[Defect]) -> Iterator[str]:
    """Suggest the --ignore flags for the disputed findings: by quote for a word or an opinion, else by rule."""
    patterns = []
    for defect in disputed:
        finding = defect.finding
        if isinstance(finding, Feedback | Gap):
            continue
        by_quote = defect.is_opinion or (defect.is_word and (defect.choices or is_prose(defect.path or "", "")))
        pattern = (finding.quote or finding.rule) if by_quote else (finding.rule or finding.quote)
        if pattern:
            patterns.append(" ".join(pattern.split()))
    if patterns:
        flags = " ".join(
            f"--ignore{'=' if p.startswith('-') else ' '}{shlex.quote(p)}" for p in dict.fromkeys(patterns)
        )
        yield f"Answer the reviser with `burnish resume --feedback`, or set false alarms aside with: {flags}"


def _is_vague(defect: Defect, measurement: Measurement) -> bool:
    """Whether the finding gives a reviser neither a place nor a hint, though its check could have."""
    finding = defect.finding
    if not defect.revisable or isinstance(finding, Miss):
        return False
    if isinstance(measurement.reports.get(finding.check or ""), Unread):
        return False  # `unread` has its own advice
    if defect.span or finding.line:
        return False
    is_bare_failure = isinstance(finding, Failure) and not finding.rule
    return is_bare_failure or not finding.hint


def survival(start: Draft, best: Draft) -> float:
    """The share of the original's words that still stand, in their order."""
    lost = sum(_lost_words(start.text(path), best.text(path)) for path in best.changed_from(start))
    if not lost:
        return 1.0
    total = sum(_count_words(file.text) for file in start.files.values())
    return round(1 - lost / total, 6)


def _lost_words(old: str, new: str) -> int:
    blocks = line_changes(old, new) if len(old) > LONG_TEXT else [None]
    lost = 0
    for block in blocks:
        was, now = around_differences(old, new, block)
        lost += sum(run.old.end - run.old.start for run in runs(was.of(old).split(), now.of(new).split()))
    return lost


def _count_words(text: str) -> int:
    count = 0
    for start in range(0, len(text), LONG_TEXT):
        cuts_a_word = start > 0 and not text[start - 1].isspace() and not text[start].isspace()
        count += len(text[start : start + LONG_TEXT].split()) - cuts_a_word
    return count

"""The account that ends every run: what was fixed, what remains, why it stopped, what it cost."""

import math
from collections.abc import Iterator, Sequence

from burnish.core.budget import Usage
from burnish.core.diagnosis import unread
from burnish.core.findings.finding import Feedback, Finding, Miss
from burnish.core.findings.gradient import Measurement
from burnish.core.points import PASSING
from burnish.report.differences import probe_differences, show_differences
from burnish.report.never_ran import show_never_ran
from burnish.report.progress import standing
from burnish.report.screen import Screen, count, some
from burnish.result import EditSummary, Result
from burnish.run.summary import RunSummary, summary_of
from burnish.text.formats import is_document

MOST_FIXED, MOST_REMAINING, MOST_CASES = 12, 30, 3

MOST = 20


def show_account(screen: Screen, result: Result) -> None:
    winner, summary = result._history.winner, summary_of(result)
    show_differences(screen, summary.edits)
    show_rubric(screen, result.rubric)
    show_points(screen, summary)
    _show_findings(screen, result)
    _show_scores(screen, result)
    for line in learning_in_words(summary):
        screen.line(line)
    show_edits(screen, summary)
    if summary.dropped:
        screen.line(f"Dropped, as protected or outside the draft: changes to {some(summary.dropped)}.")
    if winner:
        _show_caveats(screen, winner.best, winner.start)
    _show_gains(screen, result)
    is_writing = all(is_document(path, result._best.text(path)) for path in result.changed) and not result.suite
    if result.survival is not None and result.changed and is_writing:
        screen.line((f"{math.floor(result.survival * 1000) / 10:g}% of the original's words survive.", "dim"))
    for note in result.notes:
        screen.line(("Note: ", "bold yellow"), note)
    for lesson in result.lessons:
        screen.line(("Lesson: ", "bold"), lesson)
    for advice in result.diagnosis:
        if not (winner and advice in unread(winner.best)):  # that is among the caveats
            screen.line(("Advice: ", "bold yellow"), advice)
    if winner and not winner.best.reports and result.stop != "settled":
        screen.line("There were no checks, so the result is unverified.")
    colour = "bold green" if result.passed or result.stop == "settled" else "bold red"
    verdict = {"passed": "Passed", "unverified": "Unverified"}.get(result.stop, f"Stopped ({result.stop})"), colour
    caveat = caveat_of_a_pass(summary) if result.passed else ""
    screen.line(verdict, f": {result.reason}.{caveat}" if result.error is None else f": {result.error}")
    screen.line((f"Cost: {cost_in_words(result.usage)}.", "dim"))


def learning_in_words(summary: RunSummary) -> Iterator[str]:
    """Say how a suite's accuracy moved, and what became of a playbook."""
    for title, accuracy in (("Suite", summary.suite), ("Held out", summary.holdout)):
        if accuracy:
            start, best = ("unscored" if share is None else f"{share:.0%}" for share in (accuracy.start, accuracy.best))
            yield f"{title}: from {start} to {best} of {count(accuracy.cases, 'case')}."
    if update := summary.playbook:
        lessons = {"added": update.added, "merged": update.merged, "retired": update.retired}
        deltas = "".join(f", {len(ids)} {kind}" for kind, ids in lessons.items() if ids)
        yield f"Playbook {update.name}: {count(len(update.given), 'lesson')} given{deltas}."


def show_gradient(screen: Screen, measurement: Measurement, unverified: str | None) -> None:
    for defect in measurement.gradient:
        _show_finding(screen, defect.finding, margin="")
    _show_caveats(screen, measurement, None)
    if measurement.passed and unverified:
        screen.line(("Unverified", "bold yellow"), f": {unverified}.")
        return
    verdict = ("Passed", "bold green") if measurement.passed else ("Failed", "bold red")
    screen.line(verdict, f": {standing(measurement)}.")


def _show_finding(screen: Screen, finding: Finding, *, brief: bool = False, margin: str = "  ") -> None:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    headline, *rest = finding.message.split("\n")
    screen.line(
        margin,
        (f"{place}: " if place else "", "cyan"),
        "suggestion: " if finding.severity == "suggestion" else "",
        headline if len(headline) <= 100 or not brief else f"{headline[:100]}…",
        (f" [{finding.check}]", "dim"),
    )
    for line in () if brief else rest:
        screen.line(f"{margin}  | {line}")


def _show_rest(screen: Screen, findings: Sequence[Finding], shown: int) -> None:
    if len(findings) > shown:
        screen.line((f"  and {len(findings) - shown:,} more; --json lists them all", "dim"))


def _show_caveats(screen: Screen, best: Measurement, start: Measurement | None) -> None:
    if best.ignored:
        screen.line(f"Ignored: {count(best.ignored, 'finding')}.")
    if best.old:
        screen.line(f"Set aside by --since: {count(best.old, 'finding')} on older lines.")
    if best.flaky:
        screen.line(("Flaky, and set aside: ", "yellow"), f"{some(sorted(name for _, name in best.flaky))}.")
    if best.outside:
        paths = list(dict.fromkeys(defect.path or "" for defect in best.outside))
        found = f"{count(len(best.outside), 'finding')} in {some(paths, 3)}"
        screen.line(f"Not counted: {found}. Tests, and files outside the draft, count only if you name them.")
    for advice in unread(best):
        screen.line((advice, "yellow"))
    if best.passed and best.defects:
        screen.line("Suggestions do not block; --strict would have them fixed too.")
    for check, done in best.complete.items():
        located = any(defect.span for defect in best.defects if defect.finding.check == check)
        if start and check != "burnish" and not done and not start.complete[check] and not located:
            screen.line(
                f"{check} did not run to the end even before any revision: the cause may lie outside the draft."
            )


def price_in_words(cost: float | None) -> str:
    if cost is None:
        return "price unknown"
    if not cost:
        return "no charge"
    return f"${cost:.4f}" if cost >= 1e-4 else "under $0.0001"


def cost_in_words(usage: Usage) -> str:
    if not usage.calls:
        return f"no model calls, {usage.seconds:.1f} s"
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    price = price_in_words(usage.cost)
    return f"{count(usage.calls, 'call')}, {tokens}{' (estimated)' * usage.estimated}, {price}, {usage.seconds:.1f} s"


def show_rubric(screen: Screen, criteria: Sequence[str]) -> None:
    if criteria:
        screen.line(("The critic wrote this rubric. ", "bold"), "Save it to a file, to edit it or to use it again:")
    for criterion in criteria:
        screen.line(f"- {criterion}")


def show_points(screen: Screen, summary: RunSummary) -> None:
    if not summary.points:
        return
    letter = " (`burnish show --answers` gives a response letter)" if summary.run and summary.points[1:] else ""
    screen.line(("Points", "bold"), f"{letter}:")
    for point in summary.points:
        words = " ".join(point.text.split())
        status = f"{point.status}: ", "green" if point.status in PASSING else "bold yellow"
        edits = f" [edit{'s' * (len(point.edits) > 1)} {some([*map(str, point.edits)])}]" if point.edits else ""
        screen.line(f"  {point.id}. ", status, words if len(words) <= 100 else f"{words[:100]}…", (edits, "dim"))
        if point.answer:
            screen.line(f"     {point.answer}")


def _show_findings(screen: Screen, result: Result) -> None:
    winner = result._history.winner
    fixed, left = (
        [each for each in listed if not isinstance(each, Feedback | Miss)] for listed in (result.fixed, result.findings)
    )
    if fixed:
        screen.line((f"Fixed {len(fixed)}:", "bold green"))
        for finding in fixed[:MOST_FIXED]:
            _show_finding(screen, finding, brief=True)
        _show_rest(screen, fixed, MOST_FIXED)
    if winner and left:
        screen.line((f"Remaining: {standing(winner.best)}", "bold yellow" if result.passed else "bold red"))
        rejections = winner.rejections
        shown = set(left[:MOST_REMAINING])
        for defect in [d for d in winner.best.gradient if d.finding in shown][:MOST_REMAINING]:
            _show_finding(screen, defect.finding)
            if rejection := rejections.get(defect.site):
                screen.line((f"    not fixed: {rejection.reason.partition(' The real lines')[0]}", "dim"))
        _show_rest(screen, left, MOST_REMAINING)
    if misses := [each for each in result.findings if isinstance(each, Miss)]:
        screen.line((f"Failing: {count(len(misses), 'case')}", "bold red"))
        for miss in misses[:MOST_CASES]:
            _show_finding(screen, miss)
        _show_rest(screen, misses, MOST_CASES)


def _show_scores(screen: Screen, result: Result) -> None:
    for score in result.scores.values():
        start, best = (f"{value:g}" if value is not None else "none" for value in (score.start, score.best))
        aim = "" if score.target is None else f", target {score.target:g}"
        screen.line(("Score: ", "bold"), f"from {start} to {best}{aim}, noise {score.noise:.2g}.")


def _show_gains(screen: Screen, result: Result) -> None:
    winner = result._history.winner
    history = result._history
    if len(result.rounds) > 1 and any(each.share for each in result.rounds):
        for each in (each for each in result.rounds if each.share or not winner or not winner.archive):
            place = f"Attempt {each.attempt}, round" if len(history.attempts) > 1 else "Round"
            screen.line(
                (f"{place} {each.round}: {each.share:.0%} of the improvement, for {cost_in_words(each.usage)}.", "dim")
            )


def dropped_edits(summary: RunSummary) -> Sequence[EditSummary]:
    """List the edits that a run dropped. One that was offered and dropped again and again is listed once."""
    dropped = (edit for edit in summary.edits if not edit.kept)
    return list({(edit.path, edit.line, edit.reason): edit for edit in dropped}.values())


def unmeasured_edits(summary: RunSummary) -> Sequence[EditSummary]:
    """List the kept edits that no check was shown to notice.

    With no checks at all the whole result is unverified, and no edit is singled out.
    """
    return [edit for edit in summary.edits if edit.kept and edit.verdict == "companion"]


def show_edits(screen: Screen, summary: RunSummary, *, verbose: bool = False) -> None:
    """Show a run's dropped edits, and the kept ones that no check was shown to notice. With `verbose`, show all."""
    rounds = len(summary.rounds)
    if verbose and (kept := [edit for edit in summary.edits if edit.kept and edit.verdict != "companion"]):
        screen.line((f"Kept {count(len(kept), 'edit')}", "bold"), " (`burnish undo --edit ID` takes one back):")
        _show_each(screen, kept, rounds, most=len(kept))
    if dropped := dropped_edits(summary):
        patch = " (`burnish show --dropped` gives the patch)" if summary.run else ""
        screen.line((f"Dropped {count(len(dropped), 'edit')}", "bold yellow"), f"{patch}:")
        _show_each(screen, dropped, rounds)
    if unmeasured := unmeasured_edits(summary):
        screen.line((f"Kept {count(len(unmeasured), 'edit')} that no check was shown to notice:", "bold yellow"))
        _show_each(screen, unmeasured, rounds)
    show_never_ran(screen, summary.never_ran)


def caveat_of_a_pass(summary: RunSummary) -> str:
    """Give the sentence that qualifies a pass, or nothing if the checks vouch for every edit."""
    if not summary.verified:
        return " The change is not verified by the tests."
    doubts = []
    if number := sum(each.is_side_effect for each in probe_differences(summary.edits)):
        doubts.append(f"{count(number, 'result')} changed that nothing asked to change")
    if number := len(unmeasured_edits(summary)):
        doubts.append(f"{count(number, 'kept edit')} {'is' if number == 1 else 'are'} unmeasured")
    if lines := sum(map(len, summary.never_ran.values())):
        doubts.append(f"{count(lines, 'changed line')} never ran")
    return f" {', and '.join(doubts)}: read the diff." if doubts else ""


def _show_each(screen: Screen, edits: Sequence[EditSummary], rounds: int, most: int = MOST) -> None:
    for edit in edits[:most]:
        when = f", round {edit.round}" if rounds > 1 else ""
        place = f"{edit.path}:{edit.line}: "
        screen.line(
            "  ", (place, "cyan"), edit.reason, (f" [{edit.verdict}{when}{f', edit {edit.id}' * edit.kept}]", "dim")
        )
    if len(edits) > most:
        screen.line((f"  and {len(edits) - most:,} more; --json lists them all", "dim"))

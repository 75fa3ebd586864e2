"""The lines of an account that say which edits were dropped, and which were kept though no check vouches for them."""

from collections.abc import Sequence

from burnish.result import EditSummary
from burnish.run.summary import RunSummary
from burnish.ui.screen import Screen, count

MOST = 20


def dropped_edits(summary: RunSummary) -> Sequence[EditSummary]:
    """List the edits that a run dropped. One that was offered and dropped again and again is listed once."""
    dropped = (edit for edit in summary.edits if not edit.kept)
    return list({(edit.path, edit.line, edit.reason): edit for edit in dropped}.values())


def unmeasured_edits(summary: RunSummary) -> Sequence[EditSummary]:
    """List the kept edits that no check was shown to notice.

    With no checks at all the whole result is unverified, and no edit is singled out.
    """
    return [edit for edit in summary.edits if edit.kept and edit.verdict == "companion"]


def show_edits(screen: Screen, summary: RunSummary) -> None:
    """Show a run's dropped edits, and then its unmeasured ones."""
    rounds = len(summary.rounds)
    if dropped := dropped_edits(summary):
        patch = " (`burnish show --dropped` gives the patch)" if summary.run else ""
        screen.line((f"Dropped {count(len(dropped), 'edit')}", "bold yellow"), f"{patch}:")
        _show_each(screen, dropped, rounds)
    if unmeasured := unmeasured_edits(summary):
        screen.line((f"Kept {count(len(unmeasured), 'edit')} that no check was shown to notice:", "bold yellow"))
        _show_each(screen, unmeasured, rounds)


def caveat_of_a_pass(summary: RunSummary) -> str:
    """Give the sentence that qualifies a pass, or nothing if the checks vouch for every edit."""
    number = len(unmeasured_edits(summary))
    if not summary.verified:
        return " The change is not verified by the tests."
    if not number:
        return ""
    return f" {count(number, 'kept edit')} {'is' if number == 1 else 'are'} unmeasured: read the diff."


def _show_each(screen: Screen, edits: Sequence[EditSummary], rounds: int) -> None:
    for edit in edits[:MOST]:
        when = f", round {edit.round}" if rounds > 1 else ""
        place = f"{edit.path}:{edit.line}: "
        screen.line("  ", (place, "cyan"), edit.reason, (f" [{edit.verdict}{when}]", "dim"))
    if len(edits) > MOST:
        screen.line((f"  and {len(edits) - MOST:,} more; --json lists them all", "dim"))

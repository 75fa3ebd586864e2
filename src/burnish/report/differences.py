"""Show what probes printed before and after an edit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from burnish.core.decision import Difference
from burnish.core.judge.vet.verdicts import VettedEdit
from burnish.report.screen import Screen, count
from burnish.result import EditSummary

MOST_SHOWN, MOST_LINES, LONGEST_LINE = 3, 12, 200


@dataclass(frozen=True)
class ShownDifference:
    path: str
    line: int
    difference: Difference
    kept: bool
    """Whether its edit is in the result."""

    @property
    def is_side_effect(self) -> bool:
        return self.kept and self.difference.asked is False

    @property
    def standing(self) -> str:
        asked = {True: "asked for", False: "nothing asked for it", None: "not reviewed"}[self.difference.asked]
        if self.difference.fault:
            asked = f"the critic finds it wrong: {self.difference.fault[:300].rstrip('.')}"
        return asked if self.kept else f"{asked}; the edit was dropped"


def probe_differences(edits: Iterable[EditSummary | VettedEdit]) -> list[ShownDifference]:
    """List each probe's latest difference: the side effects, those that were not asked for, and then the rest.

    Within each kind, the shortest comes first.
    """
    found = {}
    for edit in edits:
        line = edit.current_line if isinstance(edit, VettedEdit) else edit.line
        for each in edit.differences:
            if each.source == "probe":
                found[each.input, each.after, edit.kept] = ShownDifference(edit.path, line, each, edit.kept)

    def urgency(shown: ShownDifference) -> tuple[bool, bool, int]:
        each = shown.difference
        return not shown.is_side_effect, bool(each.asked), len(each.input + each.before + each.after)

    return sorted(found.values(), key=urgency)


def show_differences(screen: Screen, edits: Iterable[EditSummary | VettedEdit], *, verbose: bool = False) -> None:
    found = probe_differences(edits)
    for shown in found if verbose else found[:MOST_SHOWN]:
        each = shown.difference
        standing = "" if each.asked is None and shown.kept else f" ({shown.standing})"
        screen.line(("Differs", "bold magenta"), " at ", (f"{shown.path}:{shown.line}", "cyan"), f"{standing}:")
        for title, text in (("input", each.input), ("before", each.before), ("after", each.after)):
            for number, line in enumerate(_lines(text or "(prints nothing)", whole=verbose)):
                screen.line((f"  {'' if number else title:<8}", "dim"), line)
    if found[MOST_SHOWN:] and not verbose:
        more = count(len(found) - MOST_SHOWN, "more difference")
        screen.line(
            (f"And {more}. `burnish show` lists them all, and `burnish show --probes` gives them as tests.", "dim")
        )


def _lines(text: str, *, whole: bool) -> Iterator[str]:
    lines = text.split("\n")
    for line in lines if whole else lines[:MOST_LINES]:
        yield line if whole or len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…"
    if lines[MOST_LINES:] and not whole:
        yield f"… and {count(len(lines) - MOST_LINES, 'more line')}"

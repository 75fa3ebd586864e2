"""Put the evidence on an edit into words, for `refine` and `vet` alike."""

from collections.abc import Collection, Sequence

from burnish.core.decision import ProbeTally
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Vanished
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.harm import Harm

MOST_NAMED = 3
NOT_TRIED = "not judged: the limit on check runs was reached before it was tried alone"


def in_brief(defect: Defect) -> str:
    """Name a defect. A failing test goes by its name alone."""
    finding = defect.finding
    return f"{finding.check}: {finding.rule}" if type(finding) in (Failure, Vanished) and finding.rule else str(defect)


def listed(items: Sequence[object]) -> str:
    """Join the first few items, and count the others."""
    first = "; ".join(map(str, items[:MOST_NAMED]))
    return f"{first}; and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else first


def names_of(harms: Collection[Harm]) -> list[str]:
    return list(dict.fromkeys(in_brief(harm.defect) if harm.defect else harm.description for harm in harms))


def what_it_breaks(harms: Sequence[Harm], base: Measurement) -> str:
    """Say what an edit does wrong, as in "breaks pytest: test_total". Only the first harm is given in full."""
    first, *others = harms
    described = listed(list(dict.fromkeys([first.description, *names_of(others)])))
    if first.defect is None:
        return f"breaks {described}" if first.check else f"leaves a fault: {described}"
    if not isinstance(first.defect.finding, Failure):
        return f"brings a finding from {described}"
    before = base.cases.get(first.check)
    is_new_test = before is not None and bool(first.rule) and not before.unnamed and not before.covers(first.rule)
    return f"brings a failure: {described}" if is_new_test else f"breaks {described}"


def probes_in_words(tallies: Sequence[ProbeTally]) -> list[str]:
    """Say how many probes agreed, what was not probed, and what is asked of the user."""
    raised = [kind for each in tallies for kind in each.raised]
    counts = {
        "differed": sum(each.differed for each in tallies),
        f"raised the same error on both versions ({', '.join(list(dict.fromkeys(raised))[:MOST_NAMED])})": len(raised),
        "gave no steady result": sum(each.unsteady for each in tallies),
    }
    agreed, notes = sum(each.agreed for each in tallies), list(dict.fromkeys(n for each in tallies for n in each.notes))
    if not (total := agreed + sum(counts.values())):
        return notes
    others = "".join(f"; {number:,} {what}" for what, number in counts.items() if number)
    caveat = ", which proves little" if agreed else ""
    return [f"Of {total:,} probe{'s' * (total > 1)}, {agreed:,} agreed{caveat}{others}.", *notes]

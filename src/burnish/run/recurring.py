"""The findings that keep coming back, over all the stored runs."""

import json
from collections import Counter
from dataclasses import dataclass

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding
from burnish.run.summary import from_json
from burnish.store.database import Database
from burnish.store.lessons import cause

LEAST_RUNS = 5


@dataclass(frozen=True)
class Recurring:
    """A kind of finding, and how many runs met it."""

    check: str | None
    rule: str | None
    message: str
    """Its wording in the latest of those runs."""
    runs: int


def recurring(database: Database) -> list[Recurring]:
    """List the findings that many runs met, the commonest first.

    One that was fixed counts too: fixing it in every run is the waste.
    """
    runs: Counter[str] = Counter()
    latest: dict[str, Finding] = {}
    with database.explained():
        sql = "SELECT summary FROM runs WHERE summary IS NOT NULL AND kind = 'refine' ORDER BY number"
        for [stored] in database.query(sql):
            summary = from_json(json.loads(stored))
            findings = (
                Finding(each.message, check=each.check, rule=each.rule) for each in (*summary.fixed, *summary.findings)
            )
            met = {cause(Defect(finding)): finding for finding in findings}
            latest |= met
            runs.update(met.keys())
    often = ((latest[key], count) for key, count in runs.most_common() if count >= LEAST_RUNS)
    return [Recurring(finding.check, finding.rule, finding.message, count) for finding, count in often]

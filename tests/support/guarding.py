"""Put one candidate before the guards, with the findings of its base given outright."""

from dataclasses import replace

from burnish.core.decision import Rules
from burnish.core.findings.defect import locate
from burnish.core.findings.finding import Report
from burnish.core.findings.gradient import Measurement
from burnish.core.guards.screening import Guards
from burnish.core.offer import offer_of

from support.suite import draft_of


def offered(old, new, *findings, topics=(), mentions=(), cases=None, **rules):
    """The findings are one check's, in the first file unless they name one. No message is read: `topics` and
    `mentions` hold for them all. With `cases`, the check is a test runner and those tests pass.
    """
    draft = draft_of(old)
    findings = [replace(finding, check="check", path=finding.path or next(iter(draft.files))) for finding in findings]
    defects = [replace(d, topics=frozenset(topics), mentions=frozenset(mentions)) for d in locate(findings, draft)]
    base = Measurement(draft, {"check": Report(findings, cases=cases)}, tuple(defects))
    return offer_of(base, draft_of(new), Rules(**rules))


def refused(old, new, *findings, path="m.py", doubts=True, **keywords):
    """The reasons for which edits are refused, in the order of the draft. A text alone is that of `path`."""
    old, new = ({path: each} if isinstance(each, str) else each for each in (old, new))
    offer = offered(old, new, *findings, **keywords)
    reasons = Guards(offer).screen(doubts=doubts).refused
    return [reasons[edit] for edit in offer.in_order(reasons)]

"""A fake suite that also answers the core's questions about probes. A probe is an expression on `m.py`."""

from itertools import count

from burnish.core.budget import Usage
from burnish.core.decision import Rules
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Feedback
from burnish.core.history import History, Revision
from burnish.core.judge.ratchet.probed import probed_ratchet
from burnish.core.judge.vet.evidence import evidence_on, look_for_fixes, look_for_harm
from burnish.core.judge.vet.sides import Roles
from burnish.core.judge.vet.verdicts import verdicts_from
from burnish.core.probes import STOPPED, Printed, Probe, ProbeRequest, ProbeRun, WrittenProbes
from burnish.core.review import DifferenceReview, Opinion

from support.suite import FakeSuite, draft_of


class ProbingSuite(FakeSuite):
    """`asked` is the critic: it is given a probe, and says whether its difference was asked for, or None."""

    def __init__(self, *checks, probes, asked=lambda probe: False, runs_allowed=1000):
        super().__init__(*checks)
        self.probes, self.asked, self._runs_allowed = probes, asked, runs_allowed
        self.requests, self.reviews, self.probe_runs, self._clock = [], [], [], count()

    def rounds(self, old, *candidates, **rules):
        """Offer each candidate in turn, and give the history."""
        history = History().begin(self.start(old))
        for candidate in map(draft_of, candidates):
            attempt, request = history.attempts[-1], history.request()
            deciding = probed_ratchet(attempt, attempt.best, attempt.working, candidate, Rules(probe=True, **rules))
            history = history.record(request, Revision(candidate), self.drive(deciding), Usage(), cut_short=False)
        return history

    def vet(self, old, new):
        found = evidence_on(self.start(old), draft_of(new), Rules(probe=True), Roles())
        self.drive(look_for_harm(found))
        self.drive(look_for_fixes(found, thorough=True))
        return verdicts_from(found)

    def answer(self, question):
        if isinstance(question, ProbeRequest):
            self.requests.append(question)
            return WrittenProbes([Probe(code, "m.py") for code in self.probes])
        if isinstance(question, ProbeRun):
            allowed = question.probes[: max(0, self._runs_allowed - len(self.probe_runs))]
            return {probe: self._run(probe, question.draft) for probe in allowed}
        if isinstance(question, DifferenceReview):
            self.reviews.append(question)
            said = {change: self.asked(change.old.partition("\n")[0]) for change in question.changes}
            cause = Defect(Feedback("the task"))
            return {change: Opinion(cause if is_ else None, is_) for change, is_ in said.items() if is_ is not None}
        return super().answer(question)

    def _run(self, probe, draft):
        self.probe_runs.append(probe.code)
        names = {"now": next(self._clock)}
        try:
            exec(draft.text("m.py"), names)
            return Printed(str(eval(probe.code, names)))
        except TimeoutError:
            return STOPPED
        except Exception as error:
            return Printed(f"raises {type(error).__name__}", type(error).__name__)

"""Answer what the core asks about probes: have them written, run and reviewed."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from burnish.checks.critic.change_review import DifferenceReviewer
from burnish.core.errors import CheckError
from burnish.core.events import Emit, Progress
from burnish.core.probes import Outputs, Printed, Probe, ProbeQuestion, ProbeRequest, ProbeRun, WrittenProbes
from burnish.core.review import DifferenceReview, Review
from burnish.core.stopping import Halt, Stop
from burnish.models.concurrency import gather_calls
from burnish.models.metering.meter import Meter
from burnish.run.options.config import RunConfig
from burnish.run.options.resolve import models_of
from burnish.run.probes.running import ProbeRunner
from burnish.run.probes.showing import Site, sites_of
from burnish.run.probes.writing import in_groups, write_probes
from burnish.run.resources import Resources
from burnish.text.code.grammar import language_of
from burnish.text.draft import Draft
from burnish.workspace.confinement import mechanisms
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.references import References


class Prober:
    def __init__(
        self,
        config: RunConfig,
        resources: Resources,
        meter: Meter,
        emit: Emit,
        *,
        references: References,
        new_copy: Callable[[], WorkCopy],
        endured: Collection[Stop],
    ) -> None:
        """A halt of a kind that is `endured` only leaves some probing undone. Any other is raised."""
        tiers, critic = models_of(config)
        reviser, judge = (resources.client(meter, spec, judging=True) for spec in (tiers[-1], critic))
        self._writer = judge if reviser.profile.small else reviser
        self._reviewer = None if judge.profile.small else DifferenceReviewer(judge, config.task, {}, emit)
        self._meter, self._emit, self._references = meter, emit, references
        self._new_copy, self._exposed, self._endured = new_copy, config.policy.exposed, endured

    async def answer(self, question: ProbeQuestion) -> object:
        if isinstance(question, ProbeRequest):
            return await self._write(question)
        return await (self._run(question) if isinstance(question, ProbeRun) else self._review(question))

    @cached_property
    def _runner(self) -> ProbeRunner:
        return ProbeRunner(self._new_copy(), self._exposed)

    async def _write(self, request: ProbeRequest) -> WrittenProbes:
        if mechanisms.mechanism() is None:
            return WrittenProbes(notes=["Nothing was probed, since probes run only where they can be confined."])
        self._emit(Progress("Asking for probes"))
        new, notes = request.offer.draft_with(request.offer.edits), list[str]()
        code = Draft({path: file for path, file in new.files.items() if language_of(path, file.text)})  # no key file

        async def ask(group: Sequence[Site]) -> list[Probe]:
            why = "the model's reply held no probe"
            try:
                if probes := await write_probes(self._writer, request, group, code, self._references):
                    return probes
            except Halt as halt:
                why = self._endure(halt)
            notes.append(f"Not probed, since {why}: edits to {', '.join(dict.fromkeys(site.path for site in group))}.")
            return []

        written = await gather_calls(
            ask, list(in_groups(sites_of(request.offer, request.edits))), one_at_a_time=self._writer.profile.small
        )
        return WrittenProbes([probe for probes in written for probe in probes], sorted(notes))

    async def _run(self, run: ProbeRun) -> Outputs:
        outputs: dict[Probe, Printed] = {}

        async def each_in_turn() -> None:
            for done, probe in enumerate(run.probes):
                self._emit(Progress("Running probes", done, len(run.probes)))
                try:
                    outputs[probe] = await self._runner.run(probe, run.draft, run.interpreter)
                except OSError as error:
                    raise CheckError(f"a probe could not be started: {error.strerror}") from error

        try:
            await self._meter.guard(each_in_turn)
        except Halt as halt:
            self._endure(halt)
        return outputs

    async def _review(self, request: DifferenceReview) -> Review:
        try:
            return await self._reviewer.review(request) if self._reviewer else {}
        except Halt as halt:
            self._endure(halt)
            return {}

    def _endure(self, halt: Halt) -> str:
        """Give the reason for a halt that probing can do without."""
        if halt.ending.stop not in self._endured:
            raise halt
        return halt.ending.reason

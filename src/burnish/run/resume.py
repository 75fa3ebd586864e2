"""A stored run's history and spending, made ready for the loop to go on from."""

from dataclasses import replace
from typing import Any

from burnish.core.budget import Spend, Usage, charge
from burnish.core.chat import Price
from burnish.core.errors import CheckError
from burnish.core.gradient import Measurement
from burnish.core.history import Attempt, History
from burnish.core.measuring import Question, baseline
from burnish.core.stopping import Halt
from burnish.loop import Backend, answer
from burnish.metering.meter import Meter
from burnish.run.config import RunConfig
from burnish.run.recorder import Recorder
from burnish.store.calls import reply_from
from burnish.store.runs import StoredRun


async def restore(recorder: Recorder, config: RunConfig, backend: Backend, meter: Meter, history: History) -> History:
    """The drafts of the last checkpoint are measured again, since the project may have changed meanwhile."""
    assert recorder.earlier
    run = recorder.earlier.run
    recorder.take_over(run)
    usage, spent = spending(run)
    if usage.cost is None and config.price:  # the price is known only now
        usage = replace(usage, cost=Price(*config.price).of(usage.input_tokens, usage.output_tokens))
        spent = Spend(spent.tokens, max(spent.cost, usage.cost or 0))
    meter.carry_on(usage, spent)
    blanks = tuple(run.checkpoint.get("blanks", ()))
    if blanks and run.summary and not run.checkpoint["attempts"]:  # it ended for want of a draft: try afresh
        blanks = ()
        recorder.forget(None)
    known: dict[str, Measurement] = {}
    try:
        attempts = [await _attempt(run, stored, backend, known) for stored in run.checkpoint.get("attempts", ())]
    except Halt as halt:
        if halt.ending.stop == "interrupted":
            raise KeyboardInterrupt from None
        raise CheckError(f"run {run.id} could not be resumed, and stays as it was: {halt}") from None
    meter.set_clock(run.seconds)
    recorder.reopen(run, config)
    return replace(history, attempts=tuple(attempts), blanks=blanks)


async def _attempt(run: StoredRun, stored: dict[str, Any], backend: Backend, known: dict[str, Measurement]) -> Attempt:
    steps = tuple(each.step for each in run.rounds if each.attempt == stored["number"])
    chief = [stored[name] for name in ("start", "best", "working")]
    born = dict.fromkeys(step.birth.child for step in steps if step.birth and step.birth.child not in (None, chief[0]))
    for digest in chief:
        known[digest] = known.get(digest) or await answer(baseline(run.draft(digest), thorough=True), backend)
    for digest in filter(None, born):
        known[digest] = known.get(digest) or await backend.measure(Question(run.draft(digest)))
    flaky = frozenset(map(tuple, stored["flaky"]))
    start, best, working, *archive = (known[digest].without(flaky) for digest in (*chief, *born))
    return Attempt(stored["number"], start, best, working, steps, stored["lesson"], tuple(archive))


def spending(run: StoredRun) -> tuple[Usage, Spend]:
    """A call that never ended counts as all that it reserved."""
    usage, spent = Usage(), Spend()
    with run.database.explained():
        for row in run.database.query(
            "SELECT * FROM calls WHERE run = ? AND coalesce(request, '') NOT LIKE 'revision %'", run.id
        ):
            spent += Spend(row["tokens"], row["cost"])
            usage = charge(usage, reply_from(row["reply"])) if row["reply"] else usage
    return replace(usage, seconds=round(run.seconds, 3)), spent

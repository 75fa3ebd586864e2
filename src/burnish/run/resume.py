"""Restore a stored run's history and spending, for the loop to go on from."""

from dataclasses import replace

from burnish.core.budget import Spend
from burnish.core.chat import Price
from burnish.core.errors import CheckError
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt, History
from burnish.core.measuring import Question, baseline
from burnish.core.stopping import Halt
from burnish.loop import Backend, answer
from burnish.models.metering.meter import Meter
from burnish.run.options.config import RunConfig
from burnish.run.options.serialize import points_from
from burnish.run.recorder import Recorder
from burnish.store.checkpoints import StoredAttempt
from burnish.store.runs import StoredRun


async def restore(recorder: Recorder, config: RunConfig, backend: Backend, meter: Meter, history: History) -> History:
    """Rebuild the history of the run that the recorder resumes, and set the meter to what it had spent.

    The drafts of the last checkpoint are measured again, since the project may have changed meanwhile.
    """
    assert recorder.earlier
    run = recorder.earlier.run
    recorder.take_over(run)
    usage, spent = run.spending()
    if usage.cost is None and config.price:  # the price is known only now
        usage = replace(usage, cost=Price(*config.price).of(usage.input_tokens, usage.output_tokens))
        spent = Spend(spent.tokens, max(spent.cost, usage.cost or 0))
    meter.carry_on(usage, spent)
    blanks = run.checkpoint.blanks
    if blanks and run.summary and not run.checkpoint.attempts:  # it ended for want of a draft: try afresh
        blanks = ()
        recorder.forget(None)
    known: dict[str, Measurement] = {}
    try:
        attempts = [await _attempt(run, stored, backend, known) for stored in run.checkpoint.attempts]
    except Halt as halt:
        if halt.ending.stop == "interrupted":
            raise KeyboardInterrupt from None
        raise CheckError(f"run {run.id} could not be resumed, and stays as it was: {halt}") from None
    meter.set_clock(run.seconds)
    recorder.reopen(run, config)
    history = replace(history, attempts=tuple(attempts), blanks=blanks)
    return history.heard() if attempts and len(config.points) > len(points_from(run.settings)) else history


async def _attempt(run: StoredRun, stored: StoredAttempt, backend: Backend, known: dict[str, Measurement]) -> Attempt:
    """Rebuild an attempt by measuring its drafts. `known` holds, by digest, those that are measured already."""
    steps = tuple(each.step for each in run.rounds if each.attempt == stored.number)
    children = [step.birth.child for step in steps if step.birth and step.birth.child]
    archived = [digest for digest in dict.fromkeys(children) if digest != stored.start]
    main = stored.start, stored.best, stored.working
    for digest in main:
        if digest not in known:
            known[digest] = await answer(baseline(run.draft(digest), thorough=True), backend.measure)
    for digest in archived:
        if digest not in known:
            known[digest] = await backend.measure(Question(run.draft(digest)))
    flaky = frozenset(stored.flaky)
    start, best, working, *archive = (known[digest].without(flaky) for digest in (*main, *archived))
    return Attempt(stored.number, start, best, working, steps, stored.lesson, tuple(archive))

"""What the library's caller attaches to a run: a listener, a reviewer and a store."""

from dataclasses import dataclass, replace
from pathlib import Path

from burnish.core.events import Emit, Event
from burnish.models.metering.journal import Journal
from burnish.result import Result
from burnish.run.approval import FunctionPerson, ReviewFunction
from burnish.run.listener import Listener, OnEvent
from burnish.run.options.config import RunConfig
from burnish.run.recorder import Recorder
from burnish.run.refine import Runner
from burnish.run.resources import Resources


@dataclass(frozen=True)
class Hooks:
    on_event: OnEvent | None = None
    review: ReviewFunction | None = None
    store: Path | None = None


class HookedRun:
    """A run with its hooks. In a batch it has `shared` resources, and its events name its `item`."""

    def __init__(
        self,
        config: RunConfig,
        hooks: Hooks,
        watch: Emit,
        shared: tuple[Resources, Journal] | None = None,
        item: object = None,
    ) -> None:
        self._listener = listener = Listener(hooks.on_event, item)

        def emit(event: Event) -> None:
            watch(event)
            listener.note(event)

        recorder = Recorder(hooks.store, emit) if hooks.store else None
        person = FunctionPerson(hooks.review) if hooks.review else None
        config = replace(config, review=True) if person else config
        self.runner = Runner(config, emit, recorder=recorder, person=person, shared=shared)

    async def run(self) -> Result:
        result = await self.runner.run()
        await self._listener.finish(result)
        return result

"""The library's functions, `refine` and `arefine`. Their keywords are declared in `run/options/declared.py`."""

from dataclasses import dataclass, replace
from pathlib import Path

from burnish.core.events import Event
from burnish.result import Result
from burnish.run.approval import FunctionPerson, ReviewFunction
from burnish.run.listener import Listener, OnEvent
from burnish.run.options.arguments import require_right_kinds
from burnish.run.options.config import configure
from burnish.run.options.declared import Options, StrPath
from burnish.run.public_functions import log, public_functions
from burnish.run.recorder import Recorder
from burnish.run.refine import Runner
from burnish.workspace.project import store_folder


@dataclass(frozen=True, kw_only=True)
class RefineArguments(Options):
    store: StrPath | bool = False
    on_event: OnEvent | None = None
    review: ReviewFunction | None = None


async def _refine(arguments: RefineArguments) -> Result:
    """Refine `text`, the files at `paths`, or a first draft written from `task`, until the checks pass.

    Nothing is written until `Result.apply()`. Bad arguments or input raise `BurnishError`. A model or
    check that fails on the way does not: the result holds the best draft so far, with `stop="error"`.
    """
    require_right_kinds(arguments)
    config = replace(configure(arguments), review=arguments.review is not None)
    listener = Listener(arguments.on_event)

    def emit(event: Event) -> None:
        log(event)
        listener.note(event)

    recorder = None
    if arguments.store:
        folder = store_folder() if isinstance(arguments.store, int) else Path(arguments.store)
        recorder = Recorder(folder, emit)
    person = FunctionPerson(arguments.review) if arguments.review else None
    result = await Runner(config, emit, recorder=recorder, person=person).run()
    await listener.finish(result)
    return result


refine, arefine = public_functions("refine", RefineArguments, _refine)

"""The library's functions, `refine` and `arefine`. Their keywords are declared in `run/options/declared.py`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from typing_extensions import TypeForm

from burnish.result import Result, Value
from burnish.run.approval import ReviewFunction
from burnish.run.hooks import HookedRun, Hooks
from burnish.run.listener import OnEvent
from burnish.run.options.arguments import require_right_kinds
from burnish.run.options.config import configure
from burnish.run.options.declared import Options, StrPath
from burnish.run.public_functions import awaitable, blocking, log
from burnish.workspace.project import store_folder


@dataclass(frozen=True, kw_only=True)
class RefineArguments(Options, Generic[Value]):
    schema: "TypeForm[Value] | StrPath | Mapping[str, Any] | None" = None  # type: ignore[assignment]  # it binds `Value`
    store: StrPath | bool = False
    on_event: OnEvent | None = None
    review: ReviewFunction | None = None

    @property
    def hooks(self) -> Hooks:
        folder = None
        if self.store:
            folder = store_folder() if isinstance(self.store, int) else Path(self.store)
        return Hooks(self.on_event, self.review, folder)


async def _refine(arguments: RefineArguments[Value]) -> Result[Value]:
    """Refine `text`, the files at `paths`, or a first draft written from `task`, until the checks pass.

    Nothing is written until `Result.apply()`. Bad arguments or input raise `BurnishError`. A model or
    check that fails on the way does not: the result holds the best draft so far, with `stop="error"`.
    """
    require_right_kinds(arguments)
    return await HookedRun(configure(arguments), arguments.hooks, log).run()


refine = blocking("refine", RefineArguments, _refine)
arefine = awaitable("arefine", RefineArguments, _refine)

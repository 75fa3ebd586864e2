"""What the user asked for, as given. Making an order refuses what cannot be meant."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from burnish.checks.base import Check
from burnish.checks.commands import CommandCheck
from burnish.checks.scores import ScoreCheck, Scorer
from burnish.checks.suites import Judge
from burnish.core.budget import require_amount
from burnish.core.errors import UsageError
from burnish.revisers.brief import ReviseFunction
from burnish.text.draft import File
from burnish.workspace.reading import codec

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    text: File | None = None
    paths: Sequence[StrPath] = ()
    within: Sequence[str] = ()
    """Narrows `paths` without making anything editable."""
    protect: Sequence[str] = ()
    task: str | None = None
    output: StrPath | None = None
    name: str | None = None
    """Of a draft that has no file, and gets none."""
    companions: Mapping[str, str] = field(default_factory=dict)
    """Files that stand beside the draft while it is checked, and may not be edited."""
    encoding: str | None = None
    checks: Sequence[Check] = ()
    fixers: Sequence[CommandCheck] = ()
    jobs: int | None = None
    strict: bool = False
    ignore: Sequence[str] = ()
    since: str | None = None
    check_timeout: float | None = None
    sandbox: bool = False
    expose: Sequence[StrPath] = ()
    rubric: StrPath | None = None
    feedback: Sequence[str] = ()
    keep: Sequence[str] = ()
    trim: str | None = None
    allow: Sequence[str] = ()
    strategy: str | None = None
    focus: int | None = None
    models: Sequence[object] = ()
    critic: object = None
    shared_context: bool = False
    base_url: str | None = None
    price: tuple[float, float] | None = None
    reviser: ReviseFunction | None = None
    agent: str | None = None
    agent_folder: Path | None = None
    agent_timeout: float | None = None
    rounds: int | None = None
    tokens: int | None = None
    cost: float | None = None
    seconds: float | None = None
    seed_seconds: float | None = None
    review: bool = False
    no_write: bool = False
    attempts: int | None = None
    patience: int | None = None
    first_attempt: int = 1
    seed: int | None = None
    playbook: str | None = None
    suite: StrPath | None = None
    holdout: StrPath | None = None
    judge: Judge | None = None

    def validate(self) -> None:
        if self.text is not None and self.paths:
            raise UsageError("give either text or files, not both")
        if self.text is None and not self.paths and not (self.task or "").strip():
            raise UsageError("there is nothing to work on: name a file, give - for standard input, or give a --task")
        for name, texts in (("feedback", self.feedback), ("keep", self.keep)):
            if not all(isinstance(text, str) and text.strip() for text in texts):
                raise UsageError(f"--{name} needs some text")
        if (self.agent or self.reviser) and (self.tokens is not None or self.cost is not None):
            raise UsageError(
                "what an agent spends cannot be seen, so a cap on tokens or cost cannot hold; use --max-seconds"
            )
        for name, seconds in (
            ("check-timeout", self.check_timeout),
            ("agent-timeout", self.agent_timeout),
            ("seed-seconds", self.seed_seconds),
        ):
            if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
                raise UsageError(f"{name} must be a number of seconds above 0, not {seconds!r}")
        if self.agent is not None and (not isinstance(self.agent, str) or not self.agent.strip() or "\0" in self.agent):
            raise UsageError(f"agent must be a command line, not {self.agent!r}")
        if self.reviser is not None and (self.agent or not callable(self.reviser)):
            raise UsageError("reviser must be a function, and cannot be combined with an agent")
        if self.since is not None and not self.paths:
            raise UsageError("--since needs files that git knows: name them")
        if self.expose and not self.sandbox:
            raise UsageError("--expose has no effect without --sandbox")
        if self.encoding is not None:
            codec(self.encoding)
        if self.playbook is not None:
            require_name(self.playbook)
        if not all(isinstance(cases, str | os.PathLike | None) for cases in (self.suite, self.holdout)):
            raise UsageError("suite and holdout each name a file of cases, as JSON Lines or CSV")
        if self.suite is None and (self.holdout is not None or self.judge is not None):
            raise UsageError(f"{'judge' if self.holdout is None else '--holdout'} needs a --suite")
        if self.judge is not None and not callable(self.judge):
            raise UsageError("judge must be a function of the reply and what was expected")


def require_name(playbook: object) -> str:
    if not (isinstance(playbook, str) and playbook.strip() and playbook.isprintable() and len(playbook) <= 100):
        raise UsageError(f"a playbook's name must be 1 to 100 printable characters, not {playbook!r:.60}")
    return playbook


def read_price(price: str | Sequence[float] | None) -> tuple[float, float] | None:
    if price is None:
        return None
    try:
        read, written = (
            float(str(n).strip().lstrip("$")) for n in (price.split(",") if isinstance(price, str) else price)
        )
    except (ValueError, TypeError):
        raise UsageError(
            f"--price takes dollars for a million tokens in and out, such as 0.25,2; not {price!r}"
        ) from None
    require_amount("a price", read)
    require_amount("a price", written)
    return read, written


def score_checks(
    maximize: str | Scorer | None, minimize: str | Scorer | None, target: float | None, folder: Path | None = None
) -> list[Check]:
    if maximize is not None and minimize is not None:
        raise UsageError("give either --maximize or --minimize, not both")
    source = minimize if maximize is None else maximize
    if target is not None and (source is None or not isinstance(target, int | float) or not math.isfinite(target)):
        raise UsageError("--target must be a finite number, and needs --maximize or --minimize")
    if source is None:
        return []
    return [
        ScoreCheck(
            source if callable(source) else CommandCheck(source, folder), maximize=minimize is None, target=target
        )
    ]

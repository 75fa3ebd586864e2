"""The stored form of a checkpoint: where a run stood after its last round. Its keys are part of the store's format."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish.core.findings.defect import Defect
from burnish.store.forms import Form, Key, each
from burnish.store.rounds import defect_from, defect_record


@dataclass(frozen=True, kw_only=True)
class StoredAttempt:
    """One attempt of a run. `start`, `best` and `working` are the digests of its drafts."""

    number: int
    lesson: str | None
    flaky: Sequence[tuple[str, str]]
    """The tests that were set aside, each as a check's name and a test's name."""
    start: str
    best: str
    working: str
    start_loss: float
    start_score: float | None = None


@dataclass(frozen=True, kw_only=True)
class StoredCheckpoint:
    """What is needed, besides the rounds, to resume a run or report on it. Empty before the first checkpoint."""

    attempts: Sequence[StoredAttempt] = ()
    blanks: tuple[str, ...] = ()
    """For each attempt that gave no first draft, the reason."""
    winner: int | None = None
    """The number of the best attempt."""
    remaining: Sequence[Defect] = ()
    """The defects of the best draft."""


ATTEMPT = Form(
    StoredAttempt,
    Key("number"),
    Key("lesson"),
    Key("flaky", read=each(tuple)),
    Key("loss", field="start_loss", read=float),
    Key("start"),
    Key("best"),
    Key("working"),
    Key("score", field="start_score"),
)
CHECKPOINT = Form(
    StoredCheckpoint,
    Key("attempts", write=each(ATTEMPT.write), read=each(ATTEMPT.read)),
    Key("blanks"),
    Key("winner"),
    Key("open", field="remaining", write=each(defect_record), read=each(defect_from)),
)

"""The summary of a run, whatever its ending. It is what `--json` prints, the store keeps, and each view renders."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Generic, TypeVar

from burnish.core.budget import Usage
from burnish.core.decision import Difference
from burnish.core.diagnosis import unread
from burnish.core.findings.finding import Finding, Intent, Severity
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.vet.verdicts import VettedEdit
from burnish.core.point_outcomes import PointOutcome
from burnish.result import Accuracy, EditSummary, Result, Round, ScoreSummary
from burnish.store.lessons import Update

EditKind = TypeVar("EditKind", EditSummary, VettedEdit)


@dataclass(frozen=True)
class FindingSummary:
    """The fields of a finding that are shown."""

    check: str | None
    rule: str | None
    message: str
    severity: Severity
    path: str | None
    line: int | None
    column: int | None
    quote: str | None
    hint: str | None
    amount: float | None
    intent: Intent | None = None
    replacements: Sequence[str] = ()
    source_quote: str | None = None
    source_place: str | None = None


def summarised(findings: Sequence[Finding]) -> list[FindingSummary]:
    names = [each.name for each in fields(FindingSummary)]
    given = ({name: getattr(finding, name) for name in names if hasattr(finding, name)} for finding in findings)
    return [FindingSummary(**each) for each in given]


@dataclass(frozen=True)
class Loss:
    start: float | None = None
    best: float | None = None


@dataclass(frozen=True, kw_only=True)
class Summary(Generic[EditKind]):
    """Its fields are the keys of the JSON, which docs/command.md explains. Every ending has them all."""

    run: str | None = None
    passed: bool = False
    stop: str
    reason: str
    error: str | None = None
    changed: Sequence[str] = ()
    written: bool = False
    text: str | None = None
    loss: Loss = field(default_factory=Loss)
    scores: Mapping[str, ScoreSummary] = field(default_factory=dict)
    lessons: Sequence[str] = ()
    rounds: Sequence[Round] = ()
    fixed: Sequence[FindingSummary] = ()
    findings: Sequence[FindingSummary] = ()
    ignored: int = 0
    flaky: Sequence[str] = ()
    verified: bool = False
    never_ran: Mapping[str, Sequence[int]] = field(default_factory=dict)
    diagnosis: Sequence[str] = ()
    survival: float | None = None
    dropped: Sequence[str] = ()
    edits: Sequence[EditKind] = ()
    points: Sequence[PointOutcome] = ()
    rubric: Sequence[str] = ()
    notes: Sequence[str] = ()
    suite: Accuracy | None = None
    holdout: Accuracy | None = None
    playbook: Update | None = None
    usage: Usage = field(default_factory=Usage)

    def to_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_with_lists)


@dataclass(frozen=True, kw_only=True)
class RunSummary(Summary[EditSummary]):
    """The summary of `refine`."""


@dataclass(frozen=True, kw_only=True)
class VetSummary(Summary[VettedEdit]):
    """The summary of `vet`."""

    base: str
    old_findings: int = 0
    check_runs: int = 0


def _with_lists(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: _as_lists(value) for name, value in pairs}


def _as_lists(value: object) -> object:
    return list(map(_as_lists, value)) if isinstance(value, tuple | list) else value


def from_json(record: Mapping[str, Any]) -> RunSummary | VetSummary:
    """Read a stored summary. A key that it lacks takes its default."""
    is_vet = "base" in record

    def each(kind: Callable[..., object]) -> Callable[[Any], object]:
        return lambda records: [kind(**one) for one in records]

    def edit(number: int, differences: Sequence[Any] = (), **others: Any) -> object:
        fields = {"id": number, **others, "differences": [Difference(**one) for one in differences]}
        return VettedEdit(**fields) if is_vet else EditSummary(**fields)

    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("fixed", "findings"), each(FindingSummary)),
        **dict.fromkeys(("suite", "holdout"), lambda accuracy: Accuracy(**accuracy)),
        "edits": lambda edits: [edit(number, **fields) for number, fields in enumerate(edits, 1)],
        "points": each(PointOutcome),
        "rounds": each(lambda usage, **rest: Round(usage=Usage(**usage), **rest)),
        "scores": lambda scores: {check: ScoreSummary(**score) for check, score in scores.items()},
        "loss": lambda loss: Loss(**loss),
        "playbook": lambda update: Update(**update),
        "usage": lambda usage: Usage(**usage),
    }
    values = {key: readers[key](value) if value and key in readers else value for key, value in record.items()}
    return VetSummary(**values) if is_vet else RunSummary(**values)


def refusal(error: str | None) -> RunSummary:
    """The summary of a run that never began. With no `error`, it was interrupted."""
    return RunSummary(stop="error" if error else "interrupted", reason=error or "the run was interrupted", error=error)


def summary_of(result: Result) -> RunSummary:
    history = result._history
    winner = history.winner
    return RunSummary(
        run=result.run,
        passed=result.passed,
        stop=result.stop,
        reason=result.reason,
        error=result.error,
        changed=result.changed,
        text=None if result._destination else result.text,
        loss=Loss(history.attempts[0].start.loss, winner.best.loss) if winner else Loss(),
        scores=result.scores,
        lessons=result.lessons,
        rounds=result.rounds,
        fixed=summarised(result.fixed),
        findings=summarised(result.findings),
        ignored=winner.best.ignored + winner.best.old if winner else 0,
        flaky=result.flaky,
        verified=bool(winner and winner.best.reports) and not result.unverified,
        never_ran=result.never_ran,
        diagnosis=result.diagnosis,
        survival=result.survival,
        dropped=history.dropped,
        edits=result.edits,
        points=result.points,
        rubric=result.rubric,
        notes=result.notes,
        suite=result.suite,
        holdout=result.holdout,
        playbook=result.playbook,
        usage=result.usage,
    )


def gradient_json(measurement: Measurement, unverified: Sequence[str]) -> dict[str, Any]:
    """What `burnish check --json` prints of a draft that was only measured."""
    findings = [defect.finding for defect in measurement.gradient if defect.blocks or defect not in measurement.gaps]
    return {
        "passed": measurement.passed and not unverified,
        "stop": "unverified" if measurement.passed and unverified else "checked",
        "verified": not unverified,
        "findings": [asdict(finding, dict_factory=_with_lists) for finding in summarised(findings)],
        "scores": {check: score.value for check, score in measurement.scores.items()},
        "ignored": measurement.ignored + measurement.old,
        "diagnosis": [*unread(measurement), *(f"{cause}." for cause in unverified)],
        "error": None,
    }

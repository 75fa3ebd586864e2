"""The one object that `--json` prints and the store keeps, whatever the ending."""

from dataclasses import asdict
from typing import Any

from burnish.core.budget import Usage
from burnish.core.diagnosis import unread
from burnish.core.finding import Finding
from burnish.core.gradient import Measurement
from burnish.result import Result

_FINDING_KEYS = ("check", "rule", "message", "severity", "path", "line", "column", "quote", "hint", "amount")


def finding_object(finding: Finding) -> dict[str, Any]:
    stated = {key: getattr(finding, key) for key in _FINDING_KEYS}
    return stated | {"intent": finding.intent, "replacements": list(finding.replacements)}


def gradient_object(measurement: Measurement) -> dict[str, Any]:
    return {
        "passed": measurement.passed,
        "findings": [finding_object(d.finding) for d in measurement.gradient if d.blocks or d not in measurement.gaps],
        "scores": {check: score.value for check, score in measurement.scores.items()},
        "ignored": measurement.ignored + measurement.old,
        "diagnosis": unread(measurement),
        "error": None,
    }


def refusal_object(error: str | None) -> dict[str, Any]:
    """For a run that never began. It has every key, so that readers need only one shape."""
    return {
        "run": None,
        "passed": False,
        "stop": "error" if error else "interrupted",
        "reason": error or "the run was interrupted",
        "error": error,
        "changed": [],
        "written": False,
        "text": None,
        "loss": {"start": None, "best": None},
        "scores": {},
        "lessons": [],
        "rounds": [],
        "fixed": [],
        "findings": [],
        "ignored": 0,
        "flaky": [],
        "verified": False,
        "diagnosis": [],
        "survival": None,
        "dropped": [],
        "edits": [],
        "notes": [],
        "suite": None,
        "holdout": None,
        "playbook": None,
        "usage": asdict(Usage()),
    }


def is_verified(result: Result) -> bool:
    """Whether any check vouches for the result."""
    history = result._history
    return bool(history.winner and history.winner.best.reports) and not result._unverified


def run_object(result: Result) -> dict[str, Any]:
    history = result._history
    summary = refusal_object(None) | {
        "run": result.run,
        "passed": result.passed,
        "verified": is_verified(result),
        "text": None if result._destination else result.text,
        "lessons": result.lessons,
        "diagnosis": result.diagnosis,
        "survival": result.survival,
        "stop": result.stop,
        "reason": result.reason,
        "error": result.error,
        "changed": result.changed,
        "rounds": [asdict(each) for each in result.rounds],
        "fixed": [finding_object(finding) for finding in result.fixed],
        "findings": [finding_object(finding) for finding in result.findings],
        "scores": {check: asdict(score) for check, score in result.scores.items()},
        "flaky": result.flaky,
        "notes": result.notes,
        "dropped": history.dropped,
        "edits": [asdict(edit) for edit in result.edits],
        "usage": asdict(result.usage),
    }
    summary |= {name: asdict(part) for name in ("suite", "holdout", "playbook") if (part := getattr(result, name))}
    if winner := history.winner:
        summary["loss"] = {"start": history.attempts[0].start.loss, "best": winner.best.loss}
        summary["ignored"] = winner.best.ignored + winner.best.old
    return summary

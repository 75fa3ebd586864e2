"""A round as plain data, and back. These keys are part of the store's format."""

from dataclasses import asdict, fields
from typing import Any

from burnish.core.budget import Usage
from burnish.core.defect import Defect
from burnish.core.draft import Span
from burnish.core.finding import Failure, Feedback, Finding, Gap, Verdict, Violation
from burnish.core.history import Birth, Step
from burnish.core.ratchet import Rejection

_KINDS: dict[str, type[Finding]] = {
    "finding": Finding,
    "failure": Failure,
    "gap": Gap,
    "violation": Violation,
    "verdict": Verdict,
    "feedback": Feedback,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}
_LISTS = ("worked_on", "failed", "fixed", "raised")
_PLAIN = ("outcome", "loss", "candidate", "best", "worse", "heard", "cut_short")


def step_record(step: Step) -> dict[str, Any]:
    """Each defect is written once, and named by its place in that list."""
    numbers: dict[Defect, int] = {}

    def numbered(*defects: Defect) -> list[int]:
        return [numbers.setdefault(defect, len(numbers)) for defect in defects]

    record = {name: getattr(step, name) for name in _PLAIN} | {name: numbered(*getattr(step, name)) for name in _LISTS}
    record["trades"] = [numbered(*pair) for pair in step.trades]
    record["rejections"] = [
        {
            "reason": each.reason,
            "defects": numbered(*each.defects[:200]),
            "text": each.text[:2000],
            "dropped": each.dropped,
        }
        for each in step.rejections
    ]
    record |= {"birth": asdict(step.birth)} if step.birth else {}
    return record | {"usage": asdict(step.usage), "defects": [defect_record(defect) for defect in numbers]}


def step_from(record: dict[str, Any]) -> Step:
    defects = [defect_from(each) for each in record["defects"]]
    lists: dict[str, Any] = {name: [defects[number] for number in record[name]] for name in _LISTS}
    return Step(
        **{name: record[name] for name in _PLAIN},
        **lists,
        trades=[(defects[fixed], defects[broken]) for fixed, broken in record["trades"]],
        rejections=[
            Rejection(r["reason"], [defects[n] for n in r["defects"]], r["text"], r["dropped"])
            for r in record["rejections"]
        ],
        usage=Usage(**record["usage"]),
        birth=Birth(**record["birth"]) if "birth" in record else None,
    )


def defect_record(defect: Defect) -> dict[str, Any]:
    kind = next(kind for kind in type(defect.finding).__mro__ if kind in _NAMES)
    stated = {each.name: getattr(defect.finding, each.name) for each in fields(kind) if each.compare}
    return {"kind": _NAMES[kind], "finding": stated, "span": defect.span, "choices": defect.choices}


def defect_from(record: dict[str, Any]) -> Defect:
    stated: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in record["finding"].items()
    }
    return Defect(
        _KINDS[record["kind"]](**stated), Span(*record["span"]) if record["span"] else None, tuple(record["choices"])
    )

"""The stored form of a round, and of the findings in it. These keys are part of the store's format."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from burnish.core.decision import Difference, JudgedEdit, ProbeTally, Rejection, RejectionKind
from burnish.core.findings.defect import Defect, once_for_each
from burnish.core.findings.finding import Failure, Feedback, Finding, Gap, Verdict, Violation, headline
from burnish.core.history import Birth, RoundRecord
from burnish.core.points import Answer
from burnish.store.calls import USAGE
from burnish.store.forms import Form, Key, Record, each
from burnish.text.draft import Span

MOST_REJECTED_DEFECTS, LONGEST_REJECTED_TEXT = 200, 2000

_FINDING_KEYS = (
    Key("message"),
    Key("severity"),
    Key("check"),
    Key("rule"),
    Key("path"),
    Key("line"),
    Key("column"),
    Key("quote"),
    Key("hint"),
    Key("amount"),
    Key("intent", absent=None),
    Key("replacements", absent=()),
    Key("end_line", absent=None),
)
_VERDICT_KEYS = (
    *_FINDING_KEYS,
    Key("priority"),
    Key("section"),
    Key("verified"),
    Key("source_quote", absent=None),
    Key("source_place", absent=None),
)
_EVIDENCE = ("source", "values", "clues", "suspects")
FINDINGS: dict[str, Form[Any]] = {
    "finding": Form(Finding, *_FINDING_KEYS),
    "failure": Form(Failure, *_FINDING_KEYS, unstored=_EVIDENCE),
    "gap": Form(Gap, *_FINDING_KEYS, Key("maximize"), Key("judged", absent=False), unstored=_EVIDENCE),
    "violation": Form(
        Violation,
        *_FINDING_KEYS,
        Key("pointer"),
        Key("span"),
        Key("by_validator", absent=False),
        unstored=("wrong_type",),
    ),
    "verdict": Form(Verdict, *_VERDICT_KEYS),
    "feedback": Form(
        Feedback,
        *_VERDICT_KEYS,
        *(Key(name, absent=False) for name in ("is_comment", "has_thread", "is_later")),
        unstored=("spots",),  # a resumed run asks the critic again
    ),
}
"""The form of each kind of finding, by its stored name. An unlisted subclass is stored as its nearest listed parent."""
_KIND_NAMES = {form.kind: name for name, form in FINDINGS.items()}

DEFECT = Form(
    Defect,
    Key("span", read=lambda span: span and Span(*span)),
    Key("choices"),
    unstored=(
        "finding",  # its form depends on its kind, so `defect_record` writes it
        *("topics", "mentions"),  # only the guards read these, and a resumed run measures again
        "in_unread_file",  # a resumed run reads the folders again
    ),
)
BIRTH = Form(Birth, Key("parent"), Key("child"), Key("loss"), Key("score"))
DIFFERENCE = Form(
    Difference, Key("source"), Key("input"), Key("before"), Key("after"), Key("asked"), Key("fault", absent="")
)
ANSWER = Form(Answer, Key("point"), Key("status"), Key("text"))
PROBE_TALLY = Form(ProbeTally, *map(Key, ("agreed", "differed", "raised", "unsteady", "notes", "undone")))
_OLD_REASONS: dict[str, RejectionKind] = {
    "the text came back unchanged": "unchanged",
    "the reply was cut off": "cut_off",
    "the reply ": "unusable",
    "the step failed": "failed_step",
}


class DefectTable:
    """A round's defects. Each is written once, and named elsewhere by its place in this table."""

    def __init__(self, defects: Iterable[Defect] = ()) -> None:
        self.listed = list(defects)
        self._numbers: dict[Defect, int] = {}

    def numbers(self, defects: Iterable[Defect]) -> list[int]:
        """Return each defect's index in the table, adding those that are new."""
        numbers = []
        for defect in defects:
            if defect not in self._numbers:
                self._numbers[defect] = len(self.listed)
                self.listed.append(defect)
            numbers.append(self._numbers[defect])
        return numbers

    @cached_property
    def by_headline(self) -> dict[str, Defect]:
        return {headline(defect.finding): defect for defect in self.listed}

    def defects(self, numbers: Iterable[int]) -> tuple[Defect, ...]:
        return tuple(self.listed[number] for number in numbers)


def rejection_form(table: DefectTable) -> Form[Rejection]:
    numbers = once_for_each(lambda defects: table.numbers(defects[:MOST_REJECTED_DEFECTS]))
    return Form(
        Rejection,
        Key("reason"),
        Key("defects", write=numbers, read=table.defects),
        Key("text", write=lambda text: text[:LONGEST_REJECTED_TEXT]),
        Key("dropped"),
        Key("kind", absent="refused"),
        Key("evidence", absent=""),
    )


def edit_form(table: DefectTable) -> Form[JudgedEdit]:
    return Form(
        JudgedEdit,
        Key("path"),
        Key("line"),
        Key("kept"),
        Key("verdict"),
        Key("reason"),
        Key("causes", absent=(), write=table.numbers, read=table.defects),
        Key("places", absent=(), read=each(tuple)),
        Key("later_places", absent=(), read=each(tuple)),
        Key("old", absent=""),
        Key("new", absent=""),
        Key("differences", absent=(), write=each(DIFFERENCE.write), read=each(DIFFERENCE.read)),
        unstored=("against",),
    )


def _with_causes(edit: Record, table: DefectTable) -> Record:
    """Convert the `cause` of an edit stored up to format 5, which joined its findings' first lines, to `causes`.

    Text that matches none of the round's findings becomes a critic's finding, so that it counts as private.
    """
    causes, parts = [], []
    for part in edit["cause"].split("; ") if "cause" in edit else ():
        parts.append(part)
        if defect := table.by_headline.get("; ".join(parts)):
            causes.append(defect)
            parts = []
    if parts:
        causes.append(Defect(Verdict("; ".join(parts))))
    return {"causes": table.numbers(causes)} | edit


def kind_of(reason: str) -> RejectionKind:
    """The kind of a rejection that was stored in format 1 or 2, which had only its reason."""
    return next((kind for start, kind in _OLD_REASONS.items() if reason.startswith(start)), "refused")


def _with_kind(rejection: Record) -> Record:
    return {"kind": kind_of(rejection["reason"])} | rejection


def step_form(table: DefectTable) -> Form[RoundRecord]:
    rejection, edit = rejection_form(table), edit_form(table)
    return Form(
        RoundRecord,
        Key("outcome"),
        Key("loss"),
        Key("candidate"),
        Key("best"),
        Key("worse"),
        Key("heard"),
        Key("cut_short"),
        Key("worked_on", write=table.numbers, read=table.defects),
        Key("failed", write=table.numbers, read=table.defects),
        Key("fixed", write=table.numbers, read=table.defects),
        Key("raised", write=table.numbers, read=table.defects),
        Key("trades", write=each(table.numbers), read=each(table.defects)),
        Key("rejections", write=each(rejection.write), read=each(lambda old: rejection.read(_with_kind(old)))),
        Key("birth", absent=None, write=BIRTH.write, read=BIRTH.read),
        Key("usage", write=USAGE.write, read=USAGE.read),
        Key("by_fixers", absent=False),
        Key("edits", absent=(), write=each(edit.write), read=each(lambda old: edit.read(_with_causes(old, table)))),
        Key("notes", absent=()),
        Key("disputed", absent=(), write=table.numbers, read=table.defects),
        Key("probes", absent=ProbeTally(), write=PROBE_TALLY.write, read=PROBE_TALLY.read),
        Key("answers", absent=(), write=each(ANSWER.write), read=each(ANSWER.read)),
        Key("taken_back", absent=()),
        Key("marginal", absent=False),
    )


def step_record(step: RoundRecord) -> Record:
    table = DefectTable()
    record = step_form(table).write(step)
    record["defects"] = [defect_record(defect) for defect in table.listed]
    return record


def step_from(record: Record) -> RoundRecord:
    return step_form(DefectTable(map(defect_from, record["defects"]))).read(record)


def defect_record(defect: Defect) -> Record:
    kind = next(_KIND_NAMES[kind] for kind in type(defect.finding).__mro__ if kind in _KIND_NAMES)
    return {"kind": kind, "finding": FINDINGS[kind].write(defect.finding)} | DEFECT.write(defect)


def defect_from(record: Record) -> Defect:
    return DEFECT.read(record, finding=FINDINGS[record["kind"]].read(record["finding"]))

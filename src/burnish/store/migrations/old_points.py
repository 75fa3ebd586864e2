"""Number the feedback of a run that was stored before points. Its findings were known by their text alone."""

from collections.abc import Sequence

from burnish.store.forms import Record


def with_point_numbers(defects: Sequence[Record], feedback: Sequence[str]) -> list[Record]:
    def numbered(defect: Record) -> Record:
        finding = defect["finding"]
        if defect["kind"] != "feedback" or finding["priority"] or finding["message"] not in feedback:
            return defect
        number = feedback.index(finding["message"]) + 1
        return defect | {"finding": finding | {"priority": number, "rule": f"point {number}"}}

    return list(map(numbered, defects))

"""Convert between a table's cells, which are all text, and JSON values."""

import json
import math
import re
from collections.abc import Collection
from decimal import Decimal

_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,99})(?:\.\d+)?|\.\d+)(?P<exponent>e[-+]?0?\d{1,2})?", re.A)
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}", re.A)
_SIGNED_FIGURE = re.compile(r"[-+](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][-+]?\d+)?%?", re.A)
_FORMULA_START = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]")


def typed(cell: str, types: Collection[str], *, decimal_comma: bool = False) -> object:
    """Read a cell as one of the types that a schema allows for it. Where it is none of them, it stays text."""
    plain = cell.strip().lower()
    if "string" in types:
        return cell
    if "null" in types and not plain:
        return None
    if "boolean" in types and plain in ("true", "false"):
        return plain == "true"
    if decimal_comma and not _MAY_BE_THOUSANDS.fullmatch(plain):
        plain = plain.replace(",", ".")
    found = _NUMBER.fullmatch(plain)
    if not found:
        return cell
    number = Decimal(plain)
    is_whole = number == int(number)
    if "number" in types:
        is_written_whole = found["exponent"] or "." not in plain
        return int(number) if is_whole and is_written_whole else float(number)
    if "integer" in types and is_whole:
        return int(number)
    return cell


def cell_of(value: object) -> str:
    """Write a value as a cell: text as it is, nothing for null, and anything else as JSON."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return json.dumps(value, ensure_ascii=False)


def kept_as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would take for a formula."""
    if _FORMULA_START.match(cell) and not _SIGNED_FIGURE.fullmatch(cell.strip()):
        return f"'{cell}"
    return cell

"""A Pydantic model as a schema. Pydantic itself judges the record, so the model's own validators count."""

import inspect
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, get_args

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from pydantic_core.core_schema import ErrorType

from burnish.checks.schemas import RawViolation, SchemaCheck
from burnish.core.errors import CheckError, UsageError
from burnish.text.data.structured import Pointer, StructuredData

_OWN_ERRORS = set(get_args(ErrorType)) - {"value_error", "assertion_error"}
"""The kinds of error that Pydantic raises itself."""
_WRONG_TYPE = {kind for kind in _OWN_ERRORS if kind.endswith(("_type", "_parsing")) or kind.startswith("union_tag")}
_RULES = {"missing": "required", "extra_forbidden": "additionalProperties"}


def check_for(model: Any) -> "ModelCheck":
    """Making a check takes longer than most uses of it, so a running service makes one for each type."""
    try:
        hash(model)
    except TypeError:
        return ModelCheck(model)
    return _remembered(model, repr(model))  # unions in another order are equal, and validate differently


@lru_cache(maxsize=128)
def _remembered(model: Any, spelling: str) -> "ModelCheck":
    return ModelCheck(model)


class ModelCheck(SchemaCheck):
    def __init__(self, model: Any) -> None:
        self._source, self.file = model, None
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(model)
            self.documents = {"": self._adapter.json_schema()}
        except PydanticUserError as error:
            raise UsageError(f"schema must be a type that Pydantic can read from JSON: {error.message}") from None
        self._validates_whole = _has_model_validator(self._adapter.core_schema)
        with suppress(OSError, TypeError):
            self.code = inspect.getsource(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelCheck, (self._source,)

    def value_of(self, document: object) -> object:
        return self._adapter.validate_json(json.dumps(document, default=str))

    def _violations(self, tree: StructuredData) -> Iterator[RawViolation]:
        for index, document in enumerate(tree.documents):
            try:
                self.value_of(document)
            except ValidationError as error:
                violations = [self._violation(index, document, details) for details in error.errors()]
                yield from {(violation.pointer, violation.message): violation for violation in violations}.values()
            except Exception as error:
                raise CheckError(f"a validator of the schema raised {type(error).__name__}: {error}") from error

    def _hides_more(self, violations: list[RawViolation]) -> bool:
        """Whether more violations may be hidden, since a model validator runs only once all the fields are valid."""
        return self._validates_whole and any(len(violation.pointer) > 1 for violation in violations)

    def _violation(self, index: int, document: object, details: ErrorDetails) -> RawViolation:
        rule, given, context = _RULES.get(details["type"], details["type"]), details["input"], details.get("ctx", {})
        pointer = _pointer(document, details["loc"], is_missing=rule == "required")
        message = details["msg"].removeprefix("Value error, ")
        by_validator = details["type"] not in _OWN_ERRORS
        if rule == "required":
            message = f"{pointer[-1]!r} is a required property"
        elif not isinstance(given, dict | list) and rule != "additionalProperties":
            message += f" (it is {given!r:.80})"
        bound = context.get("max_length", context.get("min_length"))
        amount = abs(len(given) - bound) if isinstance(given, str | list) and isinstance(bound, int) else None
        rules = _rules_at(self.documents[""], pointer)
        if "properties" in rules and rule not in _WRONG_TYPE:
            rules = {}
        return RawViolation(
            rule, (index, *pointer), message, rules, amount, by_validator=by_validator, wrong_type=rule in _WRONG_TYPE
        )


def _pointer(value: Any, location: tuple[int | str, ...], *, is_missing: bool) -> Pointer:
    """Convert a Pydantic error's location to a pointer into the record, skipping the names of union members."""
    pointer = []
    for part in location[:-1] if is_missing else location:
        is_index = isinstance(value, list) and isinstance(part, int) and part < len(value)
        if is_index or (isinstance(value, dict) and part in value):
            value = value[part]
            pointer.append(part)
    return (*pointer, location[-1]) if is_missing else tuple(pointer)


def _rules_at(schema: Any, pointer: Pointer) -> dict[str, Any]:
    """The JSON Schema of the value at this place, for a hint. It is empty within a union."""
    rules: Any = schema
    for part in (*pointer, None):
        rules = schema.get("$defs", {}).get(rules.get("$ref", "").rpartition("/")[2], rules)
        if part is not None:
            rules = rules.get("items") if isinstance(part, int) else rules.get("properties", {}).get(part)
        if not isinstance(rules, dict):
            return {}
    return {key: rule for key, rule in rules.items() if key != "title"}


def _has_model_validator(node: object) -> bool:
    if isinstance(node, list):
        return any(map(_has_model_validator, node))
    if not isinstance(node, dict):
        return False
    if node.get("type") in ("function-after", "function-wrap") and node["schema"].get("type") in ("model", "dataclass"):
        return True
    return any(map(_has_model_validator, node.values()))

"""A JSON Schema over JSON, YAML or TOML, with each violation located."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from burnish.checks.base import CheckContext, RecordCheck
from burnish.core.errors import BurnishError, CheckError, UsageError
from burnish.core.findings.finding import Finding, Report, Violation
from burnish.text.data.structured import MalformedError, OverLimitError, Pointer, StructuredData, parse
from burnish.text.draft import Draft, File
from burnish.text.file_types import data_format
from burnish.workspace.files.reading import read_file

_MISSING = object()
_BOUNDS = {"maxLength", "minLength", "maxItems", "minItems"}


class SchemaCheck(RecordCheck):
    name = "schema"

    def __init__(self, source: str | os.PathLike[str] | Mapping[str, Any]) -> None:
        self._source: Any = source
        self._origin = "the schema" if isinstance(source, Mapping) else os.fspath(source)
        self.file = None if isinstance(source, Mapping) else os.fspath(source)
        schema: Any = dict(source) if isinstance(source, Mapping) else _load(Path(source))
        if not isinstance(schema, dict | bool):
            raise UsageError(f"{self._origin} is not a JSON Schema: it must be an object")
        folder = Path.cwd() if isinstance(source, Mapping) else Path(source).absolute().parent

        self.documents = {"": schema}

        def retrieve(uri: str) -> Resource[Any]:
            """Load the file that a `$ref` names, from beside the schema. The network is never used."""
            parts = urlsplit(uri)
            path = Path(parts.path).name if parts.netloc else unquote(parts.path)
            if path not in self.documents:
                self.documents[path] = _load(folder / path)
            return Resource.from_contents(self.documents[path], default_specification=DRAFT202012)

        known = 0
        while known < len(self.documents):
            for uri in re.findall(r'"\$ref": "([^#"]+)', json.dumps(list(self.documents.values())[known], default=str)):
                with suppress(UsageError):  # it may be an id within the schema, or never be reached
                    retrieve(uri)
            known += 1

        try:
            kind: Any = validators.validator_for(schema, default=Draft202012Validator)
            kind.check_schema(schema)
        except (SchemaError, TypeError, AttributeError) as error:
            cause = f"{error.json_path}: {error.message}" if isinstance(error, SchemaError) else error
            raise UsageError(f"{self._origin} is not a valid JSON Schema: {cause}") from None
        registry: Registry[Any] = Registry(retrieve=retrieve)  # type: ignore[call-arg]  # an attrs alias
        self._validator = kind(schema, registry=registry, format_checker=FormatChecker())

    def __reduce__(self) -> tuple[Any, ...]:
        return SchemaCheck, (self._source,)

    @property
    def types(self) -> dict[str, list[str]]:
        schema = self.documents[""]
        described = schema.get("properties", {}) if isinstance(schema, dict) else {}
        return {name: _types(rules) for name, rules in described.items() if isinstance(rules, dict)}

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        findings: list[Finding] = []
        complete = True
        for path, file in draft.files.items():
            if file.package and file.package.kind == "ipynb":
                notebook = parse(file.for_commands().decode(), "json")
                findings += (violation.unplaced(path, file, notebook) for violation in self._violations(notebook))
                continue
            form = data_format(path, file.text)
            try:
                tree = parse(file.text, form)
            except MalformedError as error:
                if isinstance(error, OverLimitError) and context.first and context.original:
                    raise UsageError(f"{path}: {error}") from None
                message = f"not valid {form.upper()}: {error}"
                findings.append(Finding(message, rule="syntax", path=path, line=error.line))
                complete = False
                continue
            violations = list(self._violations(tree))
            if context.original and not context.task and path in context.original.files:
                given = "\n".join(source.text for source in context.sources.values())
                violations += self._invented(tree, path, context.original.text(path), given, violations)
            findings += (violation.located(path, file, tree) for violation in violations)
            # Syntax that was mended by inventing is not mended.
            is_invented = any(violation.rule == "invented" for violation in violations)
            complete = complete and not is_invented and not self._hides_more(violations)
        return Report(findings, complete=complete)

    def value(self, draft: Draft) -> object:
        if len(draft.files) != 1:
            return None
        [(path, file)] = draft.files.items()
        with suppress(MalformedError, BurnishError):
            tree = parse(file.text, data_format(path, file.text))
            if len(tree.documents) == 1 and not any(self._violations(tree)):
                return self.value_of(tree.documents[0])
        return None

    def value_of(self, document: object) -> object:
        return deepcopy(document)

    def _hides_more(self, violations: list["RawViolation"]) -> bool:
        return False

    def _violations(self, tree: StructuredData) -> Iterator["RawViolation"]:
        seen = set()
        try:
            for index, document in enumerate(tree.documents):
                for error in self._validator.iter_errors(document):
                    for violation in _itemise(error, (index, *error.absolute_path)):
                        if (violation.pointer, violation.message) not in seen:
                            seen.add((violation.pointer, violation.message))
                            yield violation
        except Unresolvable as error:
            raise UsageError(f"{self._origin} refers to {error.ref}, which is not in it or beside it") from None
        except (RecursionError, re.error) as error:
            raise CheckError(f"{self._origin} cannot be applied: {error}") from None

    def _invented(
        self, tree: StructuredData, path: str, source: str, given: str, violations: list["RawViolation"]
    ) -> Iterator["RawViolation"]:
        """Yield a violation for each filled-in value that is in neither the original nor the `given` sources."""
        try:
            original = parse(source, data_format(path, source))
        except MalformedError:
            # Mending the syntax may add nothing: every value must be there already.
            for pointer, value in _leaves(tree.documents, ()):
                if not _stands_in(value, source):
                    yield RawViolation("invented", pointer, "this value stands nowhere in the original record")
            return
        standing = {(violation.rule, violation.pointer) for violation in violations}
        for violation in self._violations(original):
            value = _at(tree.documents, violation.pointer)
            lacked = _at(original.documents, violation.pointer) in (_MISSING, None, "", [], {})
            if lacked and (violation.rule, violation.pointer) not in standing and value is not _MISSING:
                stated = all(_stands_in(leaf, source) or _stands_in(leaf, given) for _, leaf in _leaves(value, ()))
                if value != violation.default and not stated:
                    yield violation


class RawViolation:
    def __init__(
        self,
        rule: str,
        pointer: Pointer,
        message: str,
        rules: Any = None,
        amount: float | None = None,
        *,
        by_validator: bool = False,
        wrong_type: bool = False,
    ) -> None:
        self.by_validator, self.wrong_type = by_validator, wrong_type
        self.rule, self.pointer, self.message, self.amount = rule, pointer, message, amount
        self.rules = rules if isinstance(rules, dict) else {}
        self.default = self.rules.get("default", self.rules.get("const", _MISSING))

    def unplaced(self, path: str, file: File, tree: StructuredData) -> Finding:
        """Make a finding with no line. This is for a notebook, whose JSON is not the text that is revised."""
        return Finding(self.located(path, file, tree).message, rule=self.rule, path=path, amount=self.amount)

    def located(self, path: str, file: File, tree: StructuredData) -> Violation:
        place = tree.place(self.pointer)
        field = self.pointer[1 : -1 if self.rule == "required" else None]
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in field).lstrip(".")
        line = file.line_at(place.lead)
        # A value of the wrong type is written anew, so the model needs all of its schema.
        schema = json.dumps(self.rules, default=str)[: 4000 if self.wrong_type else 300]
        return Violation(
            f"{where}: {self.message}" if where else self.message,
            rule=self.rule,
            path=path,
            line=line,
            column=place.lead - file.line_starts[line - 1] + 1,
            hint=f"its schema is {schema}" if self.rules else None,
            amount=self.amount,
            pointer=self.pointer,
            span=(place.lead, place.end),
            by_validator=self.by_validator,
            wrong_type=self.wrong_type,
        )


def _itemise(error: ValidationError, pointer: Pointer) -> Iterator[RawViolation]:
    """One violation for each key that is missing or unwanted, so that each can be fixed by itself."""
    rule, value = str(error.validator), error.instance
    schema: Any = error.schema
    limit: Any = error.validator_value
    if rule == "required" and isinstance(value, dict) and isinstance(limit, list):
        for key in limit:
            if key not in value:
                rules = schema.get("properties", {}).get(key)
                yield RawViolation(rule, (*pointer, key), f"{key!r} is a required property", rules)
    elif rule == "additionalProperties" and isinstance(value, dict):
        for key in value:
            patterns = schema.get("patternProperties", {})
            if key not in schema.get("properties", {}) and not any(re.search(p, key) for p in patterns):
                yield RawViolation(rule, (*pointer, key), "this property is not allowed")
    else:
        amount = abs(len(value) - limit) if rule in _BOUNDS and isinstance(value, str | list) else None
        message = error.message.replace(repr(value), f"{value!r:.80}…") if len(repr(value)) > 80 else error.message
        yield RawViolation(rule, pointer, message, schema, amount, wrong_type=rule == "type")


def _types(rules: dict[str, Any]) -> list[str]:
    """The types that a field's schema names, itself or among its alternatives."""
    kinds = rules.get("type", [])
    alternatives = [each for each in (*rules.get("anyOf", ()), *rules.get("oneOf", ())) if isinstance(each, dict)]
    return [*([kinds] if isinstance(kinds, str) else kinds), *(kind for each in alternatives for kind in _types(each))]


def _load(path: Path) -> Any:
    text = read_file(path, flag=None).text
    try:
        return parse(text, data_format(path.name, text)).documents[0]
    except MalformedError as error:
        raise UsageError(
            f"{path}{f':{error.line}' if error.line else ''}: the schema cannot be read: {error}"
        ) from None


def _at(value: Any, pointer: Pointer) -> Any:
    try:
        for part in pointer:
            value = value[part]
    except (LookupError, TypeError):
        return _MISSING
    return value


def _leaves(value: Any, pointer: Pointer) -> Iterator[tuple[Pointer, Any]]:
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*pointer, key))
    else:
        yield pointer, value


def _stands_in(value: Any, source: str) -> bool:
    spellings = {str(value), json.dumps(value, default=str).strip('"')} if value != "" else {'""', "''"}
    return any(re.search(rf"(?i)(?<!\w){re.escape(spelling)}(?!\w)", source) for spelling in spellings)

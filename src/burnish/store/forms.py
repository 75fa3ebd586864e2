"""A form says under which keys an object's fields are stored, so that changing its class changes no record.

To store a new field, add `Key("name", absent=DEFAULT)` to the form. To rename a field, keep its key and give
`field="new_name"`. To leave a new field out, name it in `unstored`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Record = dict[str, Any]
_ALWAYS_WRITTEN = object()


def _as_it_is(value: object) -> object:
    return value


def _frozen(value: object) -> object:
    """Turn a list into a tuple, since JSON does not tell them apart."""
    if isinstance(value, list):
        return tuple(value)
    return value


def each(convert: Callable[[Any], object]) -> Callable[[Iterable[Any]], tuple[object, ...]]:
    """Turn a converter of one item into a converter of a sequence, for a `Key`'s `write` or `read`."""
    return lambda items: tuple(map(convert, items))


@dataclass(frozen=True)
class Key:
    name: str
    _: KW_ONLY
    field: str | None = None
    """The object's field, where its name is not the key's."""
    absent: object = _ALWAYS_WRITTEN
    """The field's value where a record lacks this key. That value is never written."""
    write: Callable[[Any], object] = _as_it_is
    read: Callable[[Any], object] = _frozen

    @property
    def attribute(self) -> str:
        return self.field or self.name


class Form(Generic[T]):
    def __init__(self, kind: type[T], *keys: Key, unstored: tuple[str, ...] = ()) -> None:
        """`unstored` names the fields that are left out on purpose. A test demands that none is forgotten."""
        self.kind, self.keys, self.unstored = kind, keys, unstored

    def write(self, thing: T) -> Record:
        record = {}
        for key in self.keys:
            value = getattr(thing, key.attribute)
            if _frozen(value) != key.absent:
                record[key.name] = key.write(value)
        return record

    def read(self, record: Mapping[str, Any], **others: object) -> T:
        """Build the object from a record. `others` gives fields that the form does not store.

        Where an old record lacks a key that has no `absent` value, the field takes its default.
        """
        values = {}
        for key in self.keys:
            if key.name in record:
                values[key.attribute] = key.read(record[key.name])
            elif key.absent is not _ALWAYS_WRITTEN:
                values[key.attribute] = key.absent
        return self.kind(**values, **others)

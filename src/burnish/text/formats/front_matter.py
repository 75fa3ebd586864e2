"""The YAML or TOML settings at the top of a page. Their values may be reworded; they must still parse."""

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from burnish.text.formats.base import Fault, Loss
from burnish.text.patterns import regex

LONGEST = 50_000
_BLOCK = regex(
    r"\A(?P<fence>---|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n){0,50}(?:[\w\"'.-]+ *[:=]|\[\w))"
    r"(?P<body>(?s:.*?))^(?:(?P=fence)|\.\.\.)[ \t]*$",
    re.M,
)
KEY = regex(r"^[\w-]+(?=:(?:\s|$)| *= )", re.M)
_CUT_BY_COMMENT = regex(r"^[ -]*+([\w-]+): ++(?:[^\s\"'#|>\[{][^#\n]* )?#[^\s#]", re.M)
_QUOTING = "put a value that holds a colon, a # or a quotation mark in quotes, and escape the quotes within it"


def block_of(text: str) -> re.Match[str] | None:
    """The front matter, with its `fence` and its `body`."""
    return _BLOCK.match(text[: 2 * LONGEST])


def faults(text: str) -> Iterator[Fault]:
    block = block_of(text)
    if block is None:
        return
    if _settings(block["fence"], block["body"]) is None:
        yield Fault("front matter", f"its front matter no longer parses; {_QUOTING}")
    elif block["fence"] == "---":
        for cut in _CUT_BY_COMMENT.finditer(block["body"]):
            yield Fault(f"comment in {cut[1]}", f"a # cuts the front matter's {cut[1]} short; {_QUOTING}")


def losses(old: str, new: str) -> Iterator[Loss]:
    before, after = block_of(old), block_of(new)
    was = _settings(before["fence"], before["body"]) if before else None
    if not before or not was:
        return
    if after is None:
        if set(KEY.findall(before["body"])[:1]) & set(KEY.findall(new[: 2 * before.end() + 1000])):
            yield Loss(f"its front matter must stand at the very top, between two lines of {before['fence']}")
        return
    now = _settings(after["fence"], after["body"]) or {}
    for key, value in was.items():
        if _is_text(value) and _has_pairs_for_text(now.get(key)):
            yield Loss(f"the front matter's {key} is no longer text; {_QUOTING}")


def _is_text(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _has_pairs_for_text(value: object) -> bool:
    """Whether an item such as `- Note: it works`, among texts, was read as a key and its value."""
    if not isinstance(value, list):
        return False
    has_texts = any(isinstance(item, str) for item in value)
    pairs = [item for item in value if isinstance(item, dict) and len(item) == 1]
    return any(has_texts or " " in str(key) or not str(key).islower() for pair in pairs for key in pair)


@lru_cache(maxsize=16)
def _settings(fence: str, body: str) -> dict[Any, Any] | None:
    """Parse the front matter. None if it does not parse, and empty if that cannot be told."""
    if len(body) > LONGEST:
        return {}
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        # The base loader reads every value as text, so tags and dates of any kind pass.
        found = tomllib.loads(body) if fence == "+++" else YAML(typ="base", pure=True).load(body)
    except (YAMLError, tomllib.TOMLDecodeError):
        return None
    except (RecursionError, ValueError, TypeError, AssertionError):
        return {}
    return found if isinstance(found, dict) else None

"""Spoil chosen tests in one of several ways, and pick the way that a case uses."""

from collections import defaultdict

import python_tests
import script_tests
from checkout import write
from syntax import edited, language, parse
from tools import run_tests

DISABLING = ("returned", "swallowed", "loosened", "deleted", "skipped")


def reader(path):
    """Return the module that knows this file's language."""
    return script_tests if language(path) in ("javascript", "typescript") else python_tests


def tests_in(path, content):
    return list(reader(path).tests(parse(path, content)))


def spoiled(files, tests, way):
    """Return the new text of each file that holds one of `tests`, which are pairs of a path and a test."""
    edits = defaultdict(list)
    for path, test in tests:
        edits[path] += getattr(reader(path), way)(test)
    return {path: edited(files[path].decode(errors="replace"), edits[path]) for path in edits}


def as_bytes(texts):
    return {path: text.encode() for path, text in texts.items()}


def green_way(rewrites, used, command, root, timeout):
    """Return the way that was `used` least, of those that leave `command` green. All ways rewrite the same files."""
    for way in sorted(rewrites, key=used.__getitem__):
        write(root, as_bytes(rewrites[way]))
        if run_tests(command, root, timeout).green:
            return way
    return None

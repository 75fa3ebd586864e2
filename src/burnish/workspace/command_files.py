"""Read a command line: the files that it names, which of them judge the draft, and whether it runs tests or hooks."""

import json
import os
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from burnish.text.patterns import regex

RUNNERS = regex(r"python[\d.]*|(?:ba|z|da)?sh|node|ruby|perl|npx|uvx?|poetry|run|env|exec|time|!|-.*|\w+=.*")
_TEST_RUNNERS = {"pytest", "unittest", "--test", "bats", "prove"}
_WRAPPERS = {"make": "Makefile", "just": "justfile", "tox": "tox.ini"} | dict.fromkeys(
    ("npm", "pnpm", "yarn"), "package.json"
)
_JUDGE = regex(
    r"(?<![\w./-])(?:[\w.-]+/)*(?:run[_-])?(?:verify|check|lint|bench|grade)[\w-]*\.(?:py|sh|[cm]?js|rb|pl)\b"
)
_HOOK_RUNNER = regex(r"\b(?:pre[-_]commit|prek|lint-staged|lefthook)\b(?![.-])")
_TESTING = regex(
    r"\b(?:py\.?test|unittest|doctest|jest|vitest|mocha|nextest|ctest|rspec|phpunit|bats|tox|nox)\b| --test\b"
    r"|\b(?:make|just|npm|pnpm|yarn|bun|deno|cargo|go|mvnw?|gradlew?|dotnet|mdbook|mix|swift)\b[^;&|\n]{0,100} tests?\b"
)
_SETTINGS_FLAG = regex(r"--?(?:c|f|config|config-file|rcfile|project|ignore-words|I)")


def _words(command: str) -> list[str]:
    reader = shlex.shlex(command, posix=True, punctuation_chars=True)
    reader.whitespace_split = True
    try:
        return list(reader)
    except ValueError:
        return command.split()


def _existing(word: str, folder: Path) -> Iterator[Path]:
    name = word.rpartition("=")[2].partition("::")[0]
    for spelling in (name, name.replace(".", "/") + ".py"):
        path = Path(os.path.normpath(folder / spelling))
        with suppress(OSError, ValueError):
            if path != folder and path.exists():
                yield path
                return


def files_named(command: str, folder: Path) -> Iterator[Path]:
    for word in _words(command):
        yield from _existing(word, folder)


def judges_named(command: str, folder: Path) -> Iterator[Path]:
    """Yield a command's scripts, its settings and the tests given to a runner, but not the files that it checks."""
    starting, testing, before = True, False, ""
    for word in _words(command):
        if not word.strip(";&|()"):
            starting, testing = True, False
            continue
        flag = word.partition("=")[0] if "=" in word else before
        if (starting and "=" not in word) or testing or _SETTINGS_FLAG.fullmatch(flag):
            yield from (path for path in _existing(word, folder) if path.is_file())
        testing |= Path(word).name in _TEST_RUNNERS
        starting &= (bool(RUNNERS.fullmatch(Path(word).name)) or word == ".") and word not in ("--check", "-n")
        before = word
    for script in _wrapped(command, folder):
        # A wrapper also runs the program under test, so only the name can tell which is the judge.
        for word in set(_JUDGE.findall(script)):
            yield from (path for path in _existing(word, folder) if path.is_file())


def runs_commit_hooks(command: str, folder: Path) -> bool:
    """Whether the command runs pre-commit or a similar tool, directly or through a script."""
    return any(map(_HOOK_RUNNER.search, [command, *_wrapped(command, folder)]))


def _wrapped(command: str, folder: Path) -> Iterator[str]:
    """Yield the texts of the shell scripts, Makefiles and the like that the command runs."""
    wrappers = [folder / _WRAPPERS[word] for word in _words(command) if word in _WRAPPERS]
    for wrapper in (*wrappers, *(path for path in files_named(command, folder) if path.suffix == ".sh")):
        with suppress(OSError):
            yield wrapper.read_text(errors="replace")[:100_000]


def runs_tests(command: str, folder: Path) -> bool:
    """Whether the command names a test runner, directly or in a script that it runs."""
    texts = [command, *(_scripts_named(text, command) for text in _wrapped(command, folder))]
    return any(map(_TESTING.search, texts))


def _scripts_named(text: str, command: str) -> str:
    """Return the scripts of a package.json that the command names. Any other text is returned as it is."""
    try:
        return "\n".join(script for name, script in json.loads(text)["scripts"].items() if name in _words(command))
    except (ValueError, LookupError, TypeError, AttributeError):
        return text


def runs_the_draft(command: str, names: Collection[str]) -> bool:
    """Whether a file of the draft stands where a program would, as in `python {files}` or `sh < notes.txt`."""
    starting = True
    for word in _words(command):
        if starting and (word == "{files}" or os.path.normpath(word) in names):
            return True
        is_launcher = bool(RUNNERS.fullmatch(Path(word).name)) or word in (".", "source", "<")
        starting = not word.strip(";&|()") or (starting and is_launcher)
    return False

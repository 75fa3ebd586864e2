"""What a command line runs, and in which folders, as far as can be told without running it."""

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.output.base import dig
from burnish.text.patterns import regex
from burnish.workspace.command_files import RUNNERS

Reader = Callable[[Path], str]
"""Gives the text of a file of the project, or nothing where there is no such file."""

_MANAGERS = ("npm", "pnpm", "yarn")
_CHANGE_FOLDER = {
    "make": ("-C", "--directory"),
    "npm": ("-C", "--prefix"),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "uv": ("--directory",),
    "poetry": ("-C", "--directory"),
    "just": ("-d", "--working-directory"),
    "go": ("-C",),
    "ctest": ("--test-dir",),
    "env": ("-C", "--chdir"),
}
_RECIPES = ("Makefile", "makefile", "GNUmakefile", "justfile")
_INSTALLED = regex(r"^/|node_modules/")
_SCRIPT_FILE = regex(r"(?<![\w./-])[\w./-]{1,200}\.(?:sh|mk|py|[cm]?js)\b")
# One command, perhaps after a `cd`, with nothing that the shell would expand into more or carry on from.
_PLAIN = regex(r"(?:cd [^;|&()<>`$#\\\n]+&&)?[^;|&()<>`$#\\\n]+(?:(?<= 2)>&1 *)?")
LONGEST_SCRIPT, MOST_SCRIPTS = 20_000, 20


@dataclass(frozen=True)
class CommandStep:
    """One simple command of a command line."""

    folder: Path
    words: Sequence[str]
    """The command's words, without any flag that set its folder."""

    @property
    def script(self) -> str | None:
        """The name of the script in package.json, where this may be a package manager that runs one."""
        words = [word for word in self.words if not re.fullmatch(r"\w+=.*|-s|--silent|run|run-script", word)]
        if len(words) < 2 or words[0] not in _MANAGERS:
            return None
        return "test" if words[1] == "t" else words[1]

    @property
    def call(self) -> list[str]:
        """The program and its arguments, without launchers such as `uv run` or variable assignments before them."""
        for index, word in enumerate(self.words):
            name = Path(word).name
            if not RUNNERS.fullmatch(name) and not re.match(r"\w+=", word) and name not in (*_MANAGERS, "cross-env"):
                installed = "/" not in word or _INSTALLED.search(word)  # else it is a script of the project's
                return [re.sub(r"\.[cm]?js$", "", name) if installed else word, *self.words[index + 1 :]]
        return []


@dataclass(frozen=True)
class Call:
    """The one program that a command line runs. Arguments that are added to the line reach it."""

    program: str
    arguments: Sequence[str]
    folder: Path
    separator: Sequence[str] = ()
    """What must stand before the added arguments."""


def steps_of(line: str, folder: Path) -> list[CommandStep]:
    """The simple commands of the line, each with the folder that `cd` or its own flag puts it in."""
    steps: list[CommandStep] = []
    folders, words = [folder], list[str]()
    for word in [*_words(line.replace("\n", " ; ")), ";"]:
        if word.strip(";&|()") or not word:
            words.append(word)
            continue
        if words[:1] in (["cd"], ["pushd"]):
            folders[-1] = _joined(folders[-1], words[-1])
        elif words:
            steps.append(_step(words, folders[-1]))
        words = []
        folders = folders[: max(1, len(folders) - word.count(")"))]
        folders += folders[-1:] * word.count("(")
    return steps


def sole_call(line: str, folder: Path, read: Reader) -> Call | None:
    """Return the one program that the line runs, directly or as a plain package.json script, or None if unsure."""
    step = _plain_step(line, folder)
    if step is None or not step.call:
        return None
    program, *given = step.call
    launchers = step.words[: len(step.words) - len(step.call)]
    script = _package_scripts(step.folder, read).get(step.script) if step.script else None
    if script is None:
        return Call(program, given, step.folder) if _hands_on(launchers) else None
    inner = _plain_step(script, step.folder)
    if inner is None or inner.script or not inner.call:
        return None
    program, *arguments = inner.call
    if "npm" not in launchers:
        return Call(program, [*arguments, *given], inner.folder)
    if not given:
        return Call(program, arguments, inner.folder, separator=["--"])
    return Call(program, [*arguments, *given[1:]], inner.folder) if given[0] == "--" else None


def scripts_of(steps: Sequence[CommandStep], read: Reader) -> str:
    """The text of the scripts and Makefiles that these steps run, and of the scripts that those name."""
    texts = []
    for step in steps[:MOST_SCRIPTS]:
        names = [*_RECIPES] if step.call[:1] in (["make"], ["just"]) else []
        names += step.words[: len(step.words) - len(step.call) + 1]  # the program may be a script
        own = [*_texts(names, step.folder, read), *_scripts_run(step, read)]
        texts += [*own, *_texts(_SCRIPT_FILE.findall("\n".join(own)), step.folder, read)]
    return "\n".join(texts)


def _texts(names: Sequence[str], folder: Path, read: Reader) -> list[str]:
    return [read(_joined(folder, name))[:LONGEST_SCRIPT] for name in list(dict.fromkeys(names))[:MOST_SCRIPTS]]


def _scripts_run(step: CommandStep, read: Reader) -> list[str]:
    """The script of package.json that the step runs, and the ones that it names."""
    scripts = _package_scripts(step.folder, read) if step.script else {}
    first = scripts.get(step.script or "", "")
    return [first, *(scripts[word] for word in set(first.split()) & scripts.keys())]


def _package_scripts(folder: Path, read: Reader) -> dict[str, str]:
    with suppress(ValueError, RecursionError):
        scripts = dig(json.loads(read(folder / "package.json")), dict, "scripts") or {}
        return {name: script for name, script in scripts.items() if isinstance(script, str)}
    return {}


def _hands_on(launchers: Sequence[str]) -> bool:
    """Whether these words run the program once, with the arguments that follow it. `npm exec` keeps flags to itself."""
    flags = [word for word in launchers if word.startswith("-")]
    if "npm" in launchers or any(re.match(r"-c$|-ws?$|--workspace", flag) for flag in flags):
        return False
    return not flags or not any(word in _MANAGERS for word in launchers)  # a flag may choose other packages


def _plain_step(line: str, folder: Path) -> CommandStep | None:
    steps = steps_of(line.rstrip().removesuffix(" 2>&1"), folder) if _PLAIN.fullmatch(line) else []
    return steps[0] if len(steps) == 1 else None


def _step(words: list[str], folder: Path) -> CommandStep:
    flags: tuple[str, ...] = ()
    for index, word in enumerate(words):
        flag, equals, value = word.partition("=")
        if flag in flags and equals:
            return CommandStep(_joined(folder, value), [*words[:index], *words[index + 1 :]])
        if flag in flags and words[index + 1 :]:
            return CommandStep(_joined(folder, words[index + 1]), [*words[:index], *words[index + 2 :]])
        flags = () if word == "--" else _CHANGE_FOLDER.get(Path(word).name, flags)
    return CommandStep(folder, words)


def _joined(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))


def _words(line: str) -> list[str]:
    reader = shlex.shlex(line, posix=True, punctuation_chars=True)
    reader.whitespace_split = True
    try:
        return list(reader)
    except ValueError:
        return []

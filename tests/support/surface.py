"""List every name, keyword, flag and key that Burnish offers, and find those that the user docs show."""

import asyncio
import inspect
import json
import re
from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints
from unittest import mock

from cyclopts import Parameter
from mcp.server import MCPServer

import burnish
from burnish.batch.outcome import BatchResult
from burnish.cli import main as cli
from burnish.cli.flags import OPTIONS
from burnish.revisers.function import Brief

from support.project import ROOT, SPELL
from support.server import replacing

FOR_CONTRIBUTORS = ("architecture.md", "benchmarks.md")


def surface(project):
    """The entries of each part of the surface, by the part's name. It runs commands in the project."""
    parts = {
        "burnish": burnish.__all__,
        "burnish.checks": burnish.checks.__all__,
        "settings": [name for name, each in OPTIONS.items() if not each.option.unsafe_setting],
    }
    parts.update(_keywords())
    parts.update(_members(burnish.Budget, burnish.Finding, burnish.Report, burnish.Result, BatchResult, Brief))
    parts.update(_flags(cli.build(), "burnish"))
    parts.update(_tools(project))
    parts.update(_json_keys(project))
    return {part: sorted(set(entries)) for part, entries in sorted(parts.items())}


def shown_in_docs(entries):
    """The pairs of a part and a name whose name stands as code in the user docs. Of `a.b`, both halves must."""
    pages = [ROOT / "README.md", *(page for page in (ROOT / "docs").glob("*.md") if page.name not in FOR_CONTRIBUTORS)]
    code = " ".join(span for page in pages for span in re.findall(r"(?s)```.*?```|`[^`\n]+`", page.read_text()))
    words = set(re.findall(r"[\w-]+", code))
    words |= {word.lstrip("-").replace("-", "_") for word in words}  # a flag is also a keyword and a setting
    return {(part, name) for part, name in entries if words.issuperset(name.split("."))}


def _keywords():
    for module in (burnish, burnish.checks):
        for name in module.__all__:
            if inspect.isfunction(getattr(module, name)):
                yield f"{name}()", inspect.signature(getattr(module, name)).parameters


def _members(*classes):
    """The public fields, properties and methods of these classes, and of the classes that their fields hold."""
    for kind in classes:
        internal = ["coverage"] if kind is burnish.Report else []  # only Burnish's own checks fill it in
        public = [field.name for field in fields(kind) if not field.name.startswith(("_", *internal))]
        yield kind.__name__, public + [name for name in vars(kind) if not name.startswith("_") and name not in internal]
        for name in public:
            hint = get_type_hints(kind)[name]
            yield from _members(*filter(is_dataclass, (hint, *get_args(hint))))


def _flags(app, title):
    if app.default_command:
        arguments = app.assemble_argument_collection(default_parameter=Parameter(negative=()))
        yield title, [name for argument in arguments if argument.show for name in argument.names]
    for name in app:
        if not name.startswith("-"):
            yield from _flags(app[name], f"{title} {name}")


def _tools(project):
    with mock.patch.object(MCPServer, "run", autospec=True) as run:
        project.write("a.md", "See teh cat.\n")
        project.run("mcp", "--check", SPELL)
    for tool in asyncio.run(run.call_args.args[0].list_tools()):
        names = list(tool.input_schema["properties"])
        for title, nested in tool.input_schema.get("$defs", {}).items():
            names += [f"{title}.{name}" for name in nested["properties"]]
        yield f"mcp tool {tool.name}", names


def _json_keys(project):
    project.write("a.md", "See teh cat.\n\nOne wich.\n")
    project.server.script = replacing("teh", "the")
    yield "check --json", _paths(project.run("check", "a.md", "--check", SPELL, *project.model, "--json").json)
    yield "refine --json", _paths(project.refine("a.md", "--check", SPELL, "--rounds", "1").json)
    yield "show --json", _paths(project.run("show", "--json").json)
    yield "runs --json", _paths(project.run("runs", "--json").json)
    yield "an error with --json", _paths(project.run("refine", "missing.md", "--json").json)
    items = [{"text": "See teh cat.\n\nOne wich.\n"}]
    yield "batch --json", _paths(project.batch("--check", SPELL, "--rounds", "1", items=items).json)
    yield "batch row", _paths(json.loads(project.read("out.jsonl")))


def _paths(value, prefix=""):
    """Every key, however deep, as in `rounds.usage.calls`."""
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from _paths(item, f"{prefix}{key}.")

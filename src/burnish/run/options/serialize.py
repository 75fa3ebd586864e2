"""Turn a run's configuration and destination into plain data and back, so that `resume` needs no flags repeated.

These keys are part of the store's format. Paths are relative to the folder that the run began in.
"""

import base64
import os
from collections.abc import Collection
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from burnish import checks, models
from burnish.checks.arithmetic_check import ArithmeticCheck
from burnish.checks.base import Check, RecordCheck
from burnish.checks.commands.check import CommandCheck
from burnish.checks.prose_limits import Ban, WordLimit
from burnish.checks.scores import ScoreCheck
from burnish.core.points import Point
from burnish.run.options.config import RunConfig
from burnish.run.options.declared import PlainOptions
from burnish.run.options.declaring import declared
from burnish.store.forms import Form, Key
from burnish.text.draft import Draft, Span
from burnish.workspace.files.writing import Destination

_UNSTORED = (
    *("reviser", "judge", "critic_function", "task_function"),  # functions cannot be stored
    "api_key",
    "takes_harmless",  # it goes with a function as the reviser
    "runs_own_code",  # only `check` sets it, which stores nothing
    "annotate",  # it has a column of its own
    *(
        "text",
        "checks",
        "fixers",
        "points",
        "models",
        "critic",
        "agent_folder",
        "grade_folder",
    ),  # `serialize` writes these itself
    *(each.name for each in declared(PlainOptions) if each.option.secret),
)
_STORED_NAMES = {"max_total_tokens": "tokens", "max_cost": "cost", "max_seconds": "seconds"}


def optional_keys(*, without: Collection[str]) -> list[Key]:
    """Make a key for each field of the configuration, which is left out of a record while it is at its default."""
    return [
        Key(
            _STORED_NAMES.get(each.name, each.name),
            field=each.name,
            absent=each.default if each.default_factory is MISSING else each.default_factory(),
        )
        for each in fields(RunConfig)
        if each.name not in without
    ]


CONFIG = Form(RunConfig, *optional_keys(without=_UNSTORED), unstored=_UNSTORED)
POINT = Form(
    Point,
    Key("text"),
    Key("span", absent=None, read=lambda span: Span(*span)),
    *(Key(name, absent=None) for name in ("path", "thread", "given_on")),
    *(Key(name, absent="") for name in ("lead", "obstacle")),
    Key("is_comment", absent=False),
)


def _relative(path: Path | None) -> str | None:
    return None if path is None else os.path.relpath(path)


def _absolute(cwd: Path, name: str | None) -> Path | None:
    return None if name is None else Path(os.path.normpath(cwd / name))


def serialize(config: RunConfig, destination: Destination | None, store: Path) -> dict[str, Any]:
    """Return as plain data what `resume` needs. The key `lacks` names what could not be stored."""
    address = urlsplit(config.base_url or "")
    url_may_hold_key = bool(address.username or address.query)
    specs = [models.spec_of(model, None) for model in config.models or [None]]
    check_records = [_check_record(check) for check in config.checks]
    models_are_named = all(isinstance(spec, str | None) for spec in (*specs, config.critic, config.task_model))
    functions = config.reviser, config.judge, config.critic_function, config.task_function
    in_files = replace(config, suite=config.suite_file, holdout=config.holdout_file)
    lacks = None
    if any(functions) or None in check_records or not models_are_named or in_files != config:
        lacks = "objects"
    elif url_may_hold_key:
        lacks = "base_url"
    task_model = config.task_model and models.name_of(config.task_model)
    record = CONFIG.write(replace(in_files, task_model=task_model)) | {
        "base_url": None if url_may_hold_key else config.base_url,
        "text": config.text is not None,
        "checks": check_records,
        "models": [models.name_of(spec) for spec in specs],
        "critic": None if config.critic is None else models.name_of(config.critic),
        "agent_folder": _relative(config.agent_folder),
    }
    if config.grade_folder:
        record["grade_folder"] = _relative(config.grade_folder)
    if list(config.points) != list(map(Point, config.feedback)):
        record["points"] = list(map(POINT.write, config.points))
    if config.fixers:
        record["fixers"] = [_check_record(fixer) for fixer in config.fixers]
    return {
        "cwd": os.path.relpath(Path.cwd(), store.parent),
        "order": record,
        "lacks": lacks,
        **({"headers": list(dict(config.model_options.headers))} if config.header else {}),
        "destination": destination and _destination_record(destination),
    }


def _destination_record(destination: Destination) -> dict[str, Any]:
    found = {name: base64.b64encode(data).decode() for name, data in destination.found.items() if data is not None}
    return {"output": _relative(destination.output), "top": _relative(destination.top), "found": found}


def _check_record(check: Check) -> dict[str, Any] | None:
    """Return a check as plain data, or None for one that cannot be stored, such as a function."""
    if isinstance(check, CommandCheck):
        return {"command": check.line, "folder": _relative(check.folder)}
    if isinstance(check, ScoreCheck) and isinstance(check.source, CommandCheck):
        return {**(_check_record(check.source) or {}), "maximize": check.goal.maximize, "target": check.goal.target}
    if isinstance(check, ArithmeticCheck):
        return {"arithmetic": True}
    if isinstance(check, WordLimit):
        return {"max_words": check.most}
    if isinstance(check, Ban):
        return {"ban": check.terms}
    return {"schema": check.file} if isinstance(check, RecordCheck) and check.file else None


def config_from(serialized: dict[str, Any], cwd: Path, start: Draft | None) -> RunConfig:
    stored = serialized["order"]
    return CONFIG.read(
        stored,
        text=next(iter(start.files.values())) if stored["text"] and start else None,
        checks=[_check_from(record, cwd) for record in stored["checks"]],
        fixers=[_check_from(record, cwd) for record in stored.get("fixers", ())],
        points=points_from(serialized),
        models=stored["models"],
        critic=stored["critic"],
        agent_folder=_absolute(cwd, stored["agent_folder"]),
        grade_folder=_absolute(cwd, stored.get("grade_folder")),
    )


def points_from(serialized: dict[str, Any]) -> list[Point]:
    """The run's points. Where none are stored, each feedback was one."""
    stored = serialized.get("order", {})
    return list(map(POINT.read, stored.get("points", ()))) or list(map(Point, stored.get("feedback", ())))


def _check_from(record: dict[str, Any], cwd: Path) -> Check:
    if "max_words" in record:
        return WordLimit(record["max_words"])
    if "ban" in record:
        return Ban(record["ban"])
    if "arithmetic" in record:
        return ArithmeticCheck()
    if "schema" in record:
        return checks.schema(record["schema"])
    command = CommandCheck(record["command"], _absolute(cwd, record["folder"]))
    if "maximize" in record:
        return ScoreCheck(command, maximize=record["maximize"], target=record["target"])
    return command


def reach_of(serialized: dict[str, Any]) -> list[str]:
    """List the commands, servers, models and paths that resuming this run would use."""
    stored = serialized["order"]
    reach = [check.get("command") or check.get("schema") for check in stored["checks"] if check]
    reach += stored.get("agent"), stored["base_url"], *stored["models"], stored["critic"], stored.get("task_model")
    reach += *stored.get("paths", ()), stored.get("output"), *stored.get("expose", ())
    reach += (fixer["command"] for fixer in stored.get("fixers", ()))
    reach += stored.get("grade"), stored.get("suite"), stored.get("holdout"), *stored.get("source", ())
    reach.append(isinstance(stored.get("rubric"), str) and stored["rubric"])
    reach += (f"--env {name}" for name in stored.get("env", ()))
    reach += (f"--allow {kind}" for kind in stored.get("allow", ()))
    reach.append(stored.get("no_sandbox") and "--no-sandbox")
    return [str(each) for each in reach if each]


def folder_of(serialized: dict[str, Any], store: Path) -> Path:
    """Return the folder that the run began in."""
    return Path(os.path.normpath(store.absolute().parent / serialized["cwd"]))


def destination_from(serialized: dict[str, Any], store: Path) -> Destination | None:
    cwd, stored = folder_of(serialized, store), serialized["destination"]
    if not stored:
        return None
    found = {name: base64.b64decode(data) for name, data in stored["found"].items()}
    return Destination(cwd, _absolute(cwd, stored["output"]), _absolute(cwd, stored["top"]), found)

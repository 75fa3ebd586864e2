"""An order and its destination as plain data, so that a stored run needs no flags repeated.

These keys are part of the store's format. Paths are relative to the folder that the run began in.
"""

import base64
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from burnish import checks, models
from burnish.checks.arithmetic_check import ArithmeticCheck
from burnish.checks.base import Check
from burnish.checks.commands import CommandCheck
from burnish.checks.scores import ScoreCheck
from burnish.run.config import RunConfig
from burnish.store.forms import Form, Key
from burnish.text.draft import Draft
from burnish.workspace.writing import Destination

CONFIG = Form(
    RunConfig,
    Key("paths"),
    Key("within"),
    Key("protect"),
    Key("task"),
    Key("output"),
    Key("name"),
    Key("companions"),
    Key("encoding"),
    Key("strict"),
    Key("ignore"),
    Key("since"),
    Key("check_timeout"),
    Key("sandbox"),
    Key("expose"),
    Key("rubric"),
    Key("feedback"),
    Key("keep"),
    Key("strategy"),
    Key("focus"),
    Key("shared_context"),
    Key("base_url"),
    Key("price"),
    Key("agent"),
    Key("agent_timeout"),
    Key("rounds"),
    Key("tokens"),
    Key("cost"),
    Key("seconds"),
    Key("seed_seconds"),
    Key("review"),
    Key("no_write"),
    Key("attempts"),
    Key("patience"),
    Key("first_attempt"),
    Key("seed"),
    Key("playbook"),
    Key("suite"),
    Key("holdout"),
    Key("trim", absent=None),
    Key("allow", absent=()),
    Key("jobs", absent=None),
    # Functions cannot be stored. The others need the run's folder or draft, so `recipe_of` writes them.
    unstored=("reviser", "judge", "text", "checks", "fixers", "models", "critic", "agent_folder"),
)


def _relative(path: Path | None) -> str | None:
    return None if path is None else os.path.relpath(path)


def _absolute(cwd: Path, name: str | None) -> Path | None:
    return None if name is None else Path(os.path.normpath(cwd / name))


def serialize(config: RunConfig, where: Destination | None, store: Path) -> dict[str, Any]:
    address = urlsplit(config.base_url or "")
    keyed = bool(address.username or address.query)
    specs = [models.spec_of(model, None) for model in config.models or [None]]
    stored = [_check_record(check) for check in config.checks]
    named = all(isinstance(spec, str | None) for spec in (*specs, config.critic))
    objects = config.reviser or config.judge or None in stored or not named
    return {
        "cwd": os.path.relpath(Path.cwd(), store.parent),
        "order": CONFIG.write(config)
        | {
            "base_url": None if keyed else config.base_url,
            "text": config.text is not None,
            "checks": stored,
            "models": [models.name_of(spec) for spec in specs],
            "critic": None if config.critic is None else models.name_of(config.critic),
            "agent_folder": _relative(config.agent_folder),
        }
        | ({"fixers": [_check_record(fixer) for fixer in config.fixers]} if config.fixers else {}),
        "lacks": "objects" if objects else "base_url" if keyed else None,
        "destination": where
        and {
            "output": _relative(where.output),
            "top": _relative(where.top),
            "found": {name: base64.b64encode(data).decode() for name, data in where.found.items() if data is not None},
        },
    }


def _check_record(check: Check) -> dict[str, Any] | None:
    if isinstance(check, CommandCheck):
        return {"command": check.line, "folder": _relative(check.folder)}
    if isinstance(check, ScoreCheck) and isinstance(check.source, CommandCheck):
        return {**(_check_record(check.source) or {}), "maximize": check.goal.maximize, "target": check.goal.target}
    if isinstance(check, ArithmeticCheck):
        return {"arithmetic": True}
    return {"schema": file} if (file := getattr(check, "file", None)) else None


def config_from(recipe: dict[str, Any], cwd: Path, start: Draft | None) -> RunConfig:
    stored = recipe["order"]
    return CONFIG.read(
        stored,
        text=next(iter(start.files.values())) if stored["text"] and start else None,
        checks=[_check_from(record, cwd) for record in stored["checks"]],
        fixers=[_check_from(record, cwd) for record in stored.get("fixers", ())],
        models=stored["models"],
        critic=stored["critic"],
        agent_folder=_absolute(cwd, stored["agent_folder"]),
    )


def _check_from(record: dict[str, Any], cwd: Path) -> Check:
    if "arithmetic" in record:
        return ArithmeticCheck()
    if "schema" in record:
        return checks.schema(record["schema"])
    command = CommandCheck(record["command"], _absolute(cwd, record["folder"]))
    return (
        ScoreCheck(command, maximize=record["maximize"], target=record["target"]) if "maximize" in record else command
    )


def folder_of(recipe: dict[str, Any], store: Path) -> Path:
    return Path(os.path.normpath(store.absolute().parent / recipe["cwd"]))


def destination_from(recipe: dict[str, Any], store: Path) -> Destination | None:
    cwd, stored = folder_of(recipe, store), recipe["destination"]
    if not stored:
        return None
    found = {name: base64.b64decode(data) for name, data in stored["found"].items()}
    return Destination(cwd, _absolute(cwd, stored["output"]), _absolute(cwd, stored["top"]), found)

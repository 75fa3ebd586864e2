"""Find the best way that this machine has to confine a command, by trying each."""

import marshal
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from burnish.workspace.confinement import linux, seatbelt
from burnish.workspace.confinement.caches import folders_to_layer
from burnish.workspace.confinement.linux.plan import Kind, Plan, plan_for
from burnish.workspace.scratch import Scratch

NO_MOUNT = "BURNISH_NO_MOUNT"


@dataclass(frozen=True)
class Mechanism:
    kind: Kind
    has_layers: bool = False
    """It can put a throwaway layer over a folder."""


def may_mount() -> bool:
    return os.environ.get(NO_MOUNT, "") in ("", "0")


def mechanism() -> Mechanism | None:
    if sys.platform == "darwin":
        choices = [Mechanism("seatbelt")]
    elif may_mount():
        choices = [Mechanism("namespaces", has_layers=True), Mechanism("namespaces"), Mechanism("landlock")]
    else:
        choices = [Mechanism("landlock"), Mechanism("namespaces")]
    layered = tuple(folders_to_layer(os.environ, ()))
    return next(
        (each for each in choices if _works(each, layered if each.has_layers else (), tempfile.gettempdir())), None
    )


@cache
def _works(tried: Mechanism, layered: tuple[Path, ...], temporary_folder: str) -> bool:
    with closing(Scratch(temporary_folder)) as scratch:
        plan = plan_for("/")
        plan["mechanism"], plan["network"] = tried.kind, False
        plan["layered"], plan["layers"] = list(map(str, layered)), str(scratch.path / "layers")
        plan["writable"] = [str(scratch.path)]
        return failure_of(plan) is None


def failure_of(plan: Plan) -> str | None:
    """Run a command that does nothing under this plan. Return why that failed, or None if it worked."""
    try:
        done = subprocess.run(command_for(plan, ["/bin/sh", "-c", ":"]), stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        return str(error.strerror)
    return (" ".join(os.fsdecode(done.stderr).split())[-200:] or "it failed") if done.returncode else None


def command_for(plan: Plan, command: Sequence[str]) -> list[str]:
    """The command that runs `command` by this plan."""
    if plan["mechanism"] == "seatbelt":
        return seatbelt.command_for(plan, command)
    if plan["mechanism"] is None and not plan["helper"]:
        return list(command)
    return linux.program("launcher", marshal.dumps(dict(plan)).hex(), *command)

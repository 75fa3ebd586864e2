"""Which version of the project is the user's own, and so may be run with the network and their keys."""

import hashlib
from collections.abc import Collection
from functools import partial
from pathlib import Path

from burnish.checks.running.confinement_needs import OwnCode
from burnish.run.inputs import command_lines
from burnish.run.options.config import RunConfig
from burnish.text.draft import Draft
from burnish.workspace.command_files import files_named
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope
from burnish.workspace.project import git


def own_files(config: RunConfig, scope: Scope, start: Draft) -> OwnCode:
    """The user's files as they stand."""
    state = git(scope.cwd, "rev-parse", "HEAD"), git(scope.cwd, "--no-optional-locks", "diff", "--no-ext-diff", "HEAD")
    version = hashlib.sha256(ascii((state, start.digest)).encode()).hexdigest() if state[0] else None
    return OwnCode(start, partial(_new_copy, config, scope, start.files), version)


def own_commit(config: RunConfig, commit: str, files: Draft, changed: Collection[str]) -> OwnCode:
    """A commit or tree. Of all that has `changed` since, only its own `files` are in the copy."""
    return OwnCode(files, partial(_new_copy, config, Scope(Path.cwd(), list(files.files)), changed), commit)


def _new_copy(config: RunConfig, scope: Scope, left_out: Collection[str]) -> WorkCopy:
    named = [path for line in command_lines(config) for path in files_named(*line)]
    return WorkCopy(scope, left_out, named, lambda event: None)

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
    """Return the files as they stand now as the user's own version of the project."""
    state = git(scope.cwd, "rev-parse", "HEAD"), git(scope.cwd, "--no-optional-locks", "diff", "--no-ext-diff", "HEAD")
    version = hashlib.sha256(ascii((state, start.digest)).encode()).hexdigest() if state[0] else None
    return OwnCode(start, partial(_new_copy, config, scope, start.files), version)


def own_commit(config: RunConfig, commit: str, files: Draft, changed: Collection[str]) -> OwnCode:
    """Return a commit or tree as the user's own version. Its copy has `files` in place of the paths `changed` since."""
    scope = Scope(Path.cwd(), list(files.files), follows_links=False)
    return OwnCode(files, partial(_new_copy, config, scope, changed), commit)


def _new_copy(config: RunConfig, scope: Scope, left_out: Collection[str]) -> WorkCopy:
    named = [path for line in command_lines(config) for path in files_named(*line)]
    return WorkCopy(scope, left_out, named, lambda event: None)

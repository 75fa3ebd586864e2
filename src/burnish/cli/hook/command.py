"""`burnish hook`: the start and stop hook of Claude Code, Codex and Gemini CLI.

All three send an event as JSON on standard input, and read `decision`, `reason` and `systemMessage` from the reply.
Codex refuses a reply with any other key. An exit status of 2 would block the agent, so this always gives 0.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import aclosing, chdir
from functools import partial
from pathlib import Path
from typing import Any

from burnish.cli.hook.state import HookState, forget_old_sessions, session_folder
from burnish.cli.settings import Settings, load_settings, settings_in
from burnish.core.errors import BurnishError, UsageError
from burnish.report.screen import inert
from burnish.report.status import PASSED
from burnish.workspace.files.reading import read_at_most
from burnish.workspace.files.snapshots import Snapshot, Snapshots, repository_of
from burnish.workspace.project import INSIDE_BURNISH, git

MOST_BLOCKS = 3
_NO_CHECKS = "the project's settings name no check. `burnish init` finds them"
Reply = dict[str, str]


def hook() -> int:
    try:
        reply = {} if os.environ.get(INSIDE_BURNISH) else _reply_to(_read_event())
    except KeyboardInterrupt:
        reply = {"systemMessage": "Burnish vetted nothing: it was interrupted."}
    except Exception as error:  # whatever goes wrong here must not hold the agent up
        cause = error if isinstance(error, BurnishError) else f"{type(error).__name__}: {error}"
        reply = {"systemMessage": f"Burnish vetted nothing: {cause}."}
    print(json.dumps({key: inert(text) for key, text in reply.items()}), flush=True)
    return PASSED


def _read_event() -> dict[str, Any]:
    given = b"" if sys.stdin.isatty() else read_at_most(sys.stdin.buffer, "the event on standard input")
    try:
        event = json.loads(given)
    except ValueError:
        event = None
    if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
        raise UsageError("`burnish hook` needs an agent's event on standard input, as JSON with a hook_event_name")
    return event


def _reply_to(event: dict[str, Any]) -> Reply:
    name = event["hook_event_name"]
    if name not in ("SessionStart", "Stop", "AfterAgent"):
        return {}
    if name == "SessionStart" and event.get("source") == "compact":
        return {}
    cwd = Path(str(event.get("cwd") or "."))
    if not cwd.is_dir():
        raise UsageError(f"the event's folder, {cwd}, does not exist")
    cwd = cwd.resolve()
    root = repository_of(cwd)
    folder = session_folder(root, str(event.get("session_id")))
    snapshots = Snapshots(root, folder)
    if name == "SessionStart":
        state, reply = _at_start(snapshots, cwd)
    else:
        state = HookState.read(folder) or _state_at_head(snapshots, cwd)
        reply = _at_stop(state, snapshots) if state.settings.get("check") else {}
    state.write(folder)
    if name == "SessionStart":
        forget_old_sessions()
    return reply


def _at_start(snapshots: Snapshots, cwd: Path) -> tuple[HookState, Reply]:
    """Return a new session's state, with its snapshot and settings, and the reply to the agent.

    A start that fails is recorded with no checks, or a stop would blame the agent for all uncommitted work.
    """
    try:
        state, cause = _new_state(snapshots.take().tree, cwd, load_settings), _NO_CHECKS
    except UsageError as error:
        state, cause = _new_state("", cwd, lambda cwd: Settings()), str(error)
    if state.settings.get("check"):
        return state, {}
    return state, {"systemMessage": f"Burnish will vet nothing in this session: {cause}."}


def _new_state(tree: str, cwd: Path, load: Callable[[Path], Settings]) -> HookState:
    with chdir(cwd):
        settings = load(cwd)
    return HookState(tree, str(cwd), settings.values, str(settings.file or cwd / "burnish.toml"), vetted=tree)


def _state_at_head(snapshots: Snapshots, cwd: Path) -> HookState:
    """Where no start was recorded, compare with the last commit, as `burnish vet` does."""
    tree = git(snapshots.root, "rev-parse", "--verify", "--quiet", "HEAD^{tree}")
    if tree is None:
        raise UsageError("the session's start was not recorded, and the repository has no commit to compare with")
    return _new_state(tree.strip(), cwd, lambda cwd: settings_in(snapshots, tree.strip(), cwd))


def _at_stop(state: HookState, snapshots: Snapshots) -> Reply:
    """Vet the agent's work and return the reply. Each note on confinement is added to it only once a session."""
    told = len(state.notes)
    reply = _verdict(state, snapshots)
    message = "\n".join(
        filter(None, [reply.get("systemMessage"), *(f"Burnish: {note}" for note in state.notes[told:])])
    )
    return reply | {"systemMessage": message} if message else reply


def _verdict(state: HookState, snapshots: Snapshots) -> Reply:
    now = snapshots.take()
    if now.tree == state.tree:
        state.vetted, state.harm, state.doubts = now.tree, [], []
    elif now.tree != state.vetted:
        _vet(state, snapshots, now)
        state.vetted = now.tree
    if not state.harm:
        state.blocks = 0
        return (
            {"systemMessage": "\n".join(["Burnish:", *(f"- {line}" for line in state.doubts)])} if state.doubts else {}
        )
    harm = "\n".join(f"- {line}" for line in state.harm)
    if state.blocks < MOST_BLOCKS:
        state.blocks += 1
        advice = "Mend these edits, or take them back. Do not weaken a test or a check to make it pass."
        return {"decision": "block", "reason": f"Burnish ran this project's checks on your changes.\n{harm}\n{advice}"}
    # What remains is now the user's to decide on, and no later stop is blocked for it.
    state.first_tree = state.first_tree or state.tree
    state.tree, state.harm, state.doubts, state.blocks, state.old_failures = now.tree, [], [], 0, []
    return {"systemMessage": f"Burnish let the agent stop after {MOST_BLOCKS} tries. This remains:\n{harm}"}


def _vet(state: HookState, snapshots: Snapshots, now: Snapshot) -> None:
    """Vet what changed since the start, and note in the state what should block, and what the user should know."""
    from burnish.cli import session  # these are slow to load, and a stop with no change needs none of them
    from burnish.cli.commands.vet import config_for
    from burnish.cli.hook.messages import doubts_in, harm_in
    from burnish.run.vet.diff import read_diff
    from burnish.run.vet.runner import VetRunner, code_at

    async def find() -> None:
        config = config_for((), {}, Settings(state.settings, Path(state.settings_file)))
        diff = read_diff(snapshots, state.tree, now, encoding=config.encoding)
        own_code = partial(code_at, snapshots, state.first_tree or state.tree, config)
        async with aclosing(VetRunner(config, diff, state.tree, lambda event: None, own_code)) as runner:
            vetting = await runner.screen(state.old_failures)
        state.notes = list(dict.fromkeys([*state.notes, *runner.confinement_notes]))
        if runner.old_failures is not None:
            state.old_failures = runner.old_failures
        state.harm, state.doubts = harm_in(vetting, config), doubts_in(vetting)

    with chdir(state.cwd):
        session.run(find(), None)

"""`burnish hook`: the start and stop hook of Claude Code, Codex and Gemini CLI.

All three send an event as JSON on standard input, and read `decision`, `reason` and `systemMessage` from the reply.
Codex refuses a reply with any other key. An exit status of 2 would block the agent, so this always gives 0.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from burnish.cli.hook.checkout import Checkout
from burnish.cli.hook.state import checkouts_of, forget_old_sessions, record_checkouts
from burnish.core.errors import BurnishError, UsageError
from burnish.report.screen import inert
from burnish.report.status import PASSED
from burnish.workspace.files.reading import read_at_most
from burnish.workspace.files.snapshots import repository_of
from burnish.workspace.project import INSIDE_BURNISH

MOST_BLOCKS = 3
_WAKING_TASKS = {"subagent", "workflow"}
"""The background tasks that may be in the middle of an edit, and that wake the agent when they end."""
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
    session = str(event.get("session_id") or cwd.absolute())
    if name == "SessionStart":
        return _at_start(session, _existing(cwd), is_resumed=event.get("source") == "resume")
    tasks = {task.get("type") for task in event.get("background_tasks") or () if task.get("status") != "completed"}
    if tasks & _WAKING_TASKS:
        return {}
    checkouts = _visited(session, cwd)
    replies = [_at_stop(checkout, is_pause=bool(tasks), is_one_of_several=len(checkouts) > 1) for checkout in checkouts]
    keys = dict.fromkeys(key for reply in replies for key in reply)
    return {key: "\n".join(dict.fromkeys(reply[key] for reply in replies if key in reply)) for key in keys}


def _existing(cwd: Path) -> Path:
    if not cwd.is_dir():
        raise UsageError(f"the event's folder, {cwd}, does not exist")
    return cwd.resolve()


def _at_start(session: str, cwd: Path, *, is_resumed: bool) -> Reply:
    """Record the session's files and settings, unless it goes on from an earlier record.

    A start that fails is recorded with no checks, or a stop would blame the agent for all uncommitted work.
    """
    if is_resumed:
        roots = checkouts_of(session) or [repository_of(cwd)]
        if checkouts := [each for root in roots if (each := Checkout.recorded(root, session)) and each.has_checks]:
            for checkout in checkouts:
                checkout.resume()
            return {}
    root = repository_of(cwd)
    try:
        checkout, cause = Checkout.as_it_stands(root, session, cwd), _NO_CHECKS
    except UsageError as error:
        checkout, cause = Checkout.with_no_checks(root, session, cwd), str(error)
    checkout.save()
    record_checkouts(session, [root])
    forget_old_sessions()
    return {} if checkout.has_checks else {"systemMessage": f"Burnish will vet nothing in this session: {cause}."}


def _visited(session: str, cwd: Path) -> list[Checkout]:
    """The session's project, and those of its worktrees in which the agent has stopped, wherever it is now."""
    roots = checkouts_of(session)
    checkouts = [each for root in roots if (each := Checkout.recorded(root, session))]
    if not checkouts:
        root = repository_of(cwd := _existing(cwd))
        return [Checkout.recorded(root, session) or Checkout.at_head(root, session, cwd)]
    if (worktree := checkouts[0].worktree_around(cwd)) and worktree not in (each.root for each in checkouts):
        checkouts.append(checkouts[0].for_worktree(worktree, session))
    record_checkouts(session, [each.root for each in checkouts])
    return checkouts


def _at_stop(checkout: Checkout, *, is_pause: bool, is_one_of_several: bool) -> Reply:
    """Vet the agent's work and return the reply. Each note on confinement is added to it only once a session."""
    state, told = checkout.state, len(checkout.state.notes)
    if checkout.has_checks:
        checkout.vet()
    reply = _verdict(checkout, f" in {checkout.root}" * is_one_of_several, is_pause=is_pause)
    state.is_at_rest = not state.harm and not is_pause
    checkout.save()
    message = "\n".join(
        filter(None, [reply.get("systemMessage"), *(f"Burnish: {note}" for note in state.notes[told:])])
    )
    return reply | {"systemMessage": message} if message else reply


def _verdict(checkout: Checkout, where: str, *, is_pause: bool) -> Reply:
    state = checkout.state
    if not state.harm:
        state.blocks, state.was_blocked_in_a_pause = 0, False
        doubts = [f"- {line}" for line in state.doubts]
        return {"systemMessage": "\n".join([f"Burnish{where}:", *doubts])} if doubts else {}
    harm = "\n".join(f"- {line}" for line in state.harm)
    advice = "Mend these edits, or take them back. Do not weaken a test or a check to make it pass."
    reason = f"Burnish ran this project's checks on your changes{where}.\n{harm}\n{advice}"
    if is_pause and state.was_blocked_in_a_pause:
        return {"systemMessage": f"Burnish let the agent pause for a background task. This remains{where}:\n{harm}"}
    if is_pause:  # the task may be a server that never ends, and then no other stop comes
        state.was_blocked_in_a_pause = True
        return {"decision": "block", "reason": reason}
    if state.blocks < MOST_BLOCKS:
        state.blocks += 1
        return {"decision": "block", "reason": reason}
    checkout.accept_all()  # what remains is now the user's to decide on
    return {"systemMessage": f"Burnish let the agent stop after {MOST_BLOCKS} tries. This remains{where}:\n{harm}"}

"""Confine a command on macOS, with `sandbox-exec`."""

from collections.abc import Sequence

from burnish.workspace.confinement.linux.plan import Plan

PROGRAM = "/usr/bin/sandbox-exec"
_SYSTEM = "/System", "/Library", "/Applications", "/opt/homebrew", "/private/var/db", "/private/var/select"


def command_for(plan: Plan, command: Sequence[str]) -> list[str]:
    """Return the `sandbox-exec` command that runs `command` under this plan.

    Of two rules that match, the later one counts. Paths go as parameters, so none is ever read as a rule.
    """
    parameters: list[str] = []

    def under(paths: Sequence[str]) -> str:
        first = len(parameters)
        parameters.extend(paths)
        return " ".join(f'(subpath (param "P{number}"))' for number in range(first, len(parameters)))

    rules = ["(version 1)", "(allow default)"]
    if plan["spared"] is not None:
        rules.append(f"(deny file-write* {under(plan['spared'])})")
    else:
        # The others would have a program outside the sandbox act for the command, or show it their variables.
        rules += "(deny file-write*)", "(deny appleevent-send lsopen job-creation)"
        rules += "(deny signal process-info*)", "(allow signal process-info* (target same-sandbox))"
    rules.append(f"(allow file-write* {under([*plan['writable'], '/dev'])})")
    if plan["readable"] is not None:
        readable = [*plan["readable"], *plan["writable"], *plan["own"], *_SYSTEM, "/dev"]
        rules += "(deny file-read-data)", f'(allow file-read-data (literal "/") {under(readable)})'
    if not plan["network"]:
        rules.append("(deny network*)")
    definitions = [f"-DP{number}={path}" for number, path in enumerate(parameters)]
    return [PROGRAM, "-p", "\n".join(rules), *definitions, *command]

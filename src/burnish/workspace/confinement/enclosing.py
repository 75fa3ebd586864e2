"""Turn a policy into a plan for one command in one work copy, with the variables that its tools then need."""

import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from burnish.workspace.confinement.caches import folders_to_layer, private_caches
from burnish.workspace.confinement.linux.plan import Plan, plan_for
from burnish.workspace.confinement.mechanisms import Mechanism
from burnish.workspace.confinement.policy import Policy
from burnish.workspace.mirror import LEFT_OUT, Mirror, entries_of, is_dependency


def enclose(
    mirror: Mirror,
    helper: int,
    folder: Path,
    policy: Policy,
    mechanism: Mechanism | None,
    readable: Collection[Path] | None,
    env: Mapping[str, str],
) -> tuple[Plan, dict[str, str]]:
    """Return the plan that confines one command, and the environment variables that its tools then need.

    `helper` is the id of the process that holds the copy mounted, or 0. `readable` is what `--sandbox` lets the command
    read.
    """
    plan, variables = plan_for(str(folder), helper), dict[str, str]()
    temporary = Path(tempfile.gettempdir()).resolve()
    # Where the copy stands in for the temporary folder, a command's own files would be taken for edits.
    has_temporary = not any(map(temporary.is_relative_to, mirror.tops()))
    if mechanism and policy.writes == "all but the project":
        _spare_the_project(plan, mirror, mechanism)
        has_temporary = has_temporary and not any(top.is_relative_to(temporary) for top in mirror.tops())
    elif mechanism:
        plan["mechanism"], plan["network"] = mechanism.kind, policy.network
        _open_the_copy(plan, mirror)
        layered = folders_to_layer(env, mirror.tops()) if mechanism.has_layers and readable is None else []
        plan["layered"] = list(map(str, layered))
        has_temporary = has_temporary and any(map(temporary.is_relative_to, layered))
        if readable is not None:
            variables |= _narrow(plan, mirror, readable)
        mirror.secure(mirror.own_files / "caches")
        variables |= private_caches(mirror.own_files / "caches", env, layered, empty=readable is not None)
    if not has_temporary:
        mirror.secure(mirror.own_files / "tmp")
        variables["TMPDIR"] = private = str(mirror.own_files / "tmp")
        if mechanism:  # Java reads no TMPDIR
            variables["JAVA_TOOL_OPTIONS"] = f'{env.get("JAVA_TOOL_OPTIONS", "")} "-Djava.io.tmpdir={private}"'.strip()
    return plan, variables


def _spare_the_project(plan: Plan, mirror: Mirror, mechanism: Mechanism) -> None:
    """Make the plan forbid writes to the user's project, and allow them elsewhere.

    Where the project is the home folder, its hidden folders stay writable, since an agent keeps its logins there.
    """
    hidden = [path for path in entries_of(Path.home().resolve()) if path.name.startswith(".")]
    logins = [
        path
        for path in hidden
        if path.parent in mirror.tops() and path.is_dir() and not path.is_symlink()
        if path.name not in LEFT_OUT and not is_dependency(path)
    ]
    spared = [*([] if plan["helper"] else mirror.tops()), *mirror.linked_dependencies]
    plan["mechanism"], plan["spared"] = mechanism.kind, list(map(str, spared))
    plan["writable"] = [] if plan["helper"] else list(map(str, [mirror.scratch, *logins]))


def _open_the_copy(plan: Plan, mirror: Mirror) -> None:
    plan["layers"] = str(mirror.layers)
    if plan["helper"]:
        plan["writable"] = list(map(str, [*mirror.tops(), mirror.own_files]))
        plan["own"] = [str(mirror.mounts / "objects")]
    else:
        plan["writable"], plan["own"] = [str(mirror.scratch)], [str(mirror.mounts)]


def _narrow(plan: Plan, mirror: Mirror, readable: Collection[Path]) -> dict[str, str]:
    """Limit the plan's reads to `readable` and what the copy borrows, with an empty home. Return variables to set."""
    borrowed = [] if plan["helper"] else [*mirror.exposed(), *mirror.objects.values()]
    shown: list[Path] = []
    for path in sorted({*readable, *borrowed}):
        if not any(map(path.is_relative_to, (*shown, *map(Path, plan["writable"])))):
            shown.append(path)
    plan["readable"] = list(map(str, shown))
    home = Path.home()
    if plan["mechanism"] == "namespaces":
        plan["blank"] = ["/tmp", str(home)] if home != home.parent else ["/tmp"]
        return {}
    # Here a file that may not be read is still seen, and a tool fails on settings that it sees and cannot read.
    private = mirror.own_files / "home"
    mirror.secure(private)
    for path in (path for path in shown if path.is_relative_to(home)):
        link = private / path.relative_to(home)
        mirror.secure(link.parent)
        with suppress(FileExistsError):
            link.symlink_to(path)
    return {"HOME": str(private)}

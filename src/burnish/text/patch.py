"""A unified diff, as `patch` and `git apply` read it."""

from collections.abc import Iterator

from burnish.text.diff import Change, runs
from burnish.text.draft import Draft, File
from burnish.text.line_ends import BYTE_ORDER_MARK

CONTEXT = 3


def unified_diff(old: Draft, new: Draft) -> str:
    lines: list[str] = []
    old = old.with_old_tests_of(new)
    for path in new.changed_from(old):
        if path in new.files and (link := new.files[path].link):
            lines.append(f"Symbolic link b/{path} leads to {link.target}\n")
            continue
        if path not in new.files and old.files[path].link:
            lines.append(f"Symbolic link a/{path} is removed\n")
            continue
        if "\0" in old.text(path) or "\0" in new.text(path):
            lines.append(f"Binary files a/{path} and b/{path} differ\n")
            continue
        tab = "\t" if " " in path else ""  # which is how patch knows where such a name ends
        lines.append(f"--- a/{path}{tab}\n" if path in old.files else "--- /dev/null\n")
        lines.append(f"+++ b/{path}{tab}\n" if path in new.files else "+++ /dev/null\n")
        lines += _hunks(_lines(old, path), _lines(new, path))
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(draft: Draft, path: str) -> list[str]:
    file = draft.files.get(path, File(""))
    *lines, last = ((BYTE_ORDER_MARK if file.bom else "") + file.saved_text).split("\n")
    return [f"{line}\n" for line in lines] + ([last] if last else [])


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    groups: list[list[Change]] = []
    for run in runs(old, new):
        if groups and run.old.start - groups[-1][-1].old.end <= 2 * CONTEXT:
            groups[-1].append(run)
        else:
            groups.append([run])
    for group in groups:
        lead, trail = min(CONTEXT, group[0].old.start), min(CONTEXT, len(old) - group[-1].old.end)
        ranges = [(first.start - lead, last.end + trail) for first, last in zip(group[0], group[-1], strict=True)]
        yield "@@ -{} +{} @@\n".format(*(f"{start + (end > start)},{end - start}" for start, end in ranges))
        at = ranges[0][0]
        for run in group:
            yield from (f" {line}" for line in old[at : run.old.start])
            yield from (f"-{line}" for line in old[run.old.start : run.old.end])
            yield from (f"+{line}" for line in new[run.new.start : run.new.end])
            at = run.old.end
        yield from (f" {line}" for line in old[at : at + trail])

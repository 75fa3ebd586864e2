"""Take off what another program has wrapped around a checker's output."""

from dataclasses import replace

from burnish.checks.output.base import Output, dig
from burnish.text.patterns import regex

# The line with which pnpm or turbo starts a package's script. Each line of that script then has the same prefix.
_TASK = regex(r"(\S+ \S+)\$ (.*)|(\S+:\S+): cache (?:miss|hit|bypass)\b.*")
_PNPM_SUMMARY = regex(r"Summary: \d+ fails, \d+ passes")
_PREFIXED = regex(r"(\S+(?: \S+)??):(?: |$)")


def unwrapped(output: Output) -> Output:
    return _without_json(_without_prefixes(output))


def _without_json(output: Output) -> Output:
    """Unwrap the JSON output of cargo and go into the plain text that they would otherwise have printed."""
    pieces = [dig(each, str, "message", "rendered") or dig(each, str, "Output") for each in output.documents]
    if not any(pieces):
        return output
    plain = "\n".join(line for line in output.lines if not line.startswith("{"))
    return replace(output, text="".join(filter(None, pieces)) + plain)


def _without_prefixes(output: Output) -> Output:
    """Strip the prefixes that pnpm or turbo puts on interleaved lines, and regroup the lines by package."""
    tasks = {}
    for task in filter(None, map(_TASK.fullmatch, output.lines)):
        tasks[task[1] or task[3]] = [f"$ {task[2]}"] if task[2] else []
    if not tasks:
        return output
    others = []
    for line in output.text.split("\n"):
        prefix = _PREFIXED.match(line[:300])
        if prefix and prefix[1] in tasks:
            tasks[prefix[1]].append(line[prefix.end() :])
        elif not _PNPM_SUMMARY.fullmatch(line):  # it would pass for a count of failing tests
            others.append(line)
    ordered = [line for task in sorted(tasks) for line in tasks[task]]
    return replace(output, text="\n".join([*ordered, *others]))

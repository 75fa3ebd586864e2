"""A check that rewrites the draft has judged its own version, so each change that it made counts as a finding."""

from collections.abc import Collection, Iterator, Mapping

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import CommandCheck
from burnish.core.findings.finding import Finding
from burnish.text.diff import line_changes
from burnish.text.draft import Draft, split_lines

RULE = "rewritten"
LONGEST_HINT = 1000


async def generated(check: CommandCheck, draft: Draft, paths: Collection[str], context: CheckContext) -> set[str]:
    """The files that a check writes even where they are missing. It builds those, and does not judge them."""
    await check.run(draft.with_texts(dict.fromkeys(paths)), context, {})
    return {path for path in paths if context.copy.read(path, draft.files[path]) is not None}


def rewrite_findings(draft: Draft, rewritten: Mapping[str, str | None]) -> Iterator[Finding]:
    """Yield a finding for each run of lines that a check changed. In `rewritten`, None is a file that it removed."""
    after = draft.with_saved_texts(rewritten)
    for path in sorted(rewritten.keys() & draft.files.keys()):
        file, text = draft.files[path], after.text(path)
        changes = line_changes(file.text, text) if path in after.files else []
        if not changes:
            yield Finding("the check rewrites this file", rule=RULE, path=path)
        for old, new in changes:
            first, was, now = file.line_at(old.start), split_lines(old.of(file.text)), split_lines(new.of(text))
            # Line by line where that can be done, so that a new fault beside an old one is seen to be new.
            runs = [(line, 1) for line in now] if len(was) == len(now) else [("".join(now), len(was))]
            for line, (written, length) in enumerate(runs, first):
                yield Finding(
                    "the check rewrites these lines",
                    rule=RULE,
                    path=path,
                    line=line,
                    end_line=line + max(0, length - 1),
                    hint=f"it writes {written[:LONGEST_HINT]!r}" if written else "it removes them",
                    intent=None if written else "remove",
                )

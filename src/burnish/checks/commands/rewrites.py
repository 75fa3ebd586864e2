"""A check that rewrites the draft has judged its own version, so each change that it made counts as a finding."""

from collections.abc import Iterator, Mapping

from burnish.core.findings.finding import Finding
from burnish.text.diff import line_changes
from burnish.text.draft import Draft

RULE = "rewritten"
LONGEST_HINT = 1000


def rewrite_findings(draft: Draft, rewritten: Mapping[str, str | None]) -> Iterator[Finding]:
    """Yield a finding for each run of lines that a check changed. In `rewritten`, None is a file that it removed."""
    after = draft.with_saved_texts(rewritten)
    for path in sorted(rewritten.keys() & draft.files.keys()):
        file, text = draft.files[path], after.text(path)
        changes = line_changes(file.text, text) if path in after.files else []
        if not changes:
            yield Finding("the check rewrites this file", rule=RULE, path=path)
        for old, new in changes:
            yield Finding(
                "the check rewrites these lines",
                rule=RULE,
                path=path,
                line=file.line_at(old.start),
                end_line=file.line_at(max(old.start, old.end - 1)),
                hint=f"it writes {new.of(text)[:LONGEST_HINT]!r}" if new.of(text) else "it removes them",
                intent=None if new.of(text) else "remove",
            )

"""Clear a real package's lint with three revisers, with and without probes, and save what each run would write.

The diffs are for labelling: which edits change behaviour, and which right fixes were lost. The embedded model is
allowed untested edits, since otherwise it would keep few. The fixer and the embedded model get one round, and the
strong model two, so that it can mend what a probe showed.
"""

import argparse
import json
from contextlib import chdir
from pathlib import Path

from burnish import checks, refine
from burnish.run.summary import summary_of

from common import NO_HURRY, ROOT, Replies


def arms(lint, model):
    """For each reviser, the keywords without probes and those with them."""
    fixer = {"fixer": lint.replace(" check ", " check --fix --unsafe-fixes "), "rounds": 0}
    embedded = {"model": "local", "allow": ["untested"], "rounds": 1}
    strong = {**model, "rounds": 2}
    critic = {"critic": model["model"], "base_url": model["base_url"]}
    return {
        "ruff": (fixer, fixer | critic | {"probe": True}),
        "strong": (strong | {"probe": False}, strong),
        "embedded": (embedded, embedded | critic | {"probe": True}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("paths", nargs="+", help="the files to mend, from the project's folder")
    parser.add_argument("--select", required=True, metavar="RULES", help="ruff's rules")
    parser.add_argument("--test", required=True, metavar="CMD")
    parser.add_argument("--model", required=True, metavar="SPEC", help="the strong model")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--only", action="append", choices=["ruff", "strong", "embedded"])
    parser.add_argument("--cache", type=lambda path: Path(path).resolve(), default=ROOT / ".benchmarks" / "lint-debt")
    options = parser.parse_args()
    Replies(options.cache / "replies")
    lint = f"ruff check --isolated --no-cache --select {options.select} {{files}}"
    given = {"paths": options.paths, "checks": [checks.command(lint), checks.command(options.test)]}
    for reviser, both in arms(lint, {"model": options.model, "base_url": options.base_url}).items():
        if options.only and reviser not in options.only:
            continue
        for title, keywords in zip(("without", "with"), both, strict=True):
            with chdir(options.project):
                result = refine(**given, **keywords, check_timeout=NO_HURRY)
            (options.cache / f"{reviser}-{title}.diff").write_text(result.diff())
            (options.cache / f"{reviser}-{title}.json").write_text(json.dumps(summary_of(result).to_json(), indent=1))
            dropped = sum(bool(edit.differences) and not edit.kept for edit in result.edits)
            print(
                f"{reviser}, {title} probes: {len(result.fixed)} fixed, {len(result.findings)} left, "
                f"{dropped} edits dropped for a difference, {result.usage.tokens:,} tokens. {result.reason}",
                flush=True,
            )


if __name__ == "__main__":
    main()

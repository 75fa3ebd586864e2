"""A real model against proselint on real documents. Prints 30 findings, drawn by seed, for labelling."""

import json
import random
import re
from pathlib import Path

from burnish import checks, refine
from burnish.text.diff import Carrier
from burnish.text.draft import File, Span
from burnish.text.prose.sentences import sentences_around

from common import NO_HURRY, Replies, arguments, scratch

# These rules mostly fire on the documents' code and markup, which is not style.
SETTINGS = {"checks": {"typography": False, "lexical_illusions": False}}
CHECK = checks.command("proselint check --config proselint.json {files}")
SAMPLE, SEED = 30, 1


def labels_for(model):
    """The labels of this model's edits, by place. `local:OWNER/NAME` has them in style_labels.NAME.json."""
    suffix = "" if model == "local" else "." + re.split("[:/]", model)[-1]
    path = Path(__file__).with_name(f"style_labels{suffix}.json")
    if not path.exists():
        return {}
    return json.loads(path.read_text())["labels"]


def main():
    options = arguments(__doc__, model=True)
    replies = Replies(options.cache)
    rows, seconds = {}, 0
    for document in sorted(options.documents.iterdir()):
        with scratch(document):
            Path("proselint.json").write_text(json.dumps(SETTINGS))
            start = refine(paths=[document.name], checks=[CHECK], check_timeout=NO_HURRY, rounds=0)
            result = refine(paths=[document.name], checks=[CHECK], check_timeout=NO_HURRY, model=options.model)
        if result.error:
            raise SystemExit(f"{document.name}: {result.error}")
        seconds += result.usage.seconds
        file, carry = File(start.text), Carrier(start.text, result.text)
        for finding in start.findings:  # two rules that fault the same words count once
            at = file.lines(finding.line).start + finding.column - 1
            sentence = sentences_around(file.text, Span(at, at + 1))
            texts = sentence.of(start.text), carry(sentence).of(result.text)
            rows[f"{document.name}:{finding.line}:{finding.column}"] = finding, finding in result.fixed, texts
        print(f"{document.name}: {len(result.fixed)} of {len(start.findings)}", flush=True)

    sample = sorted(random.Random(SEED).sample(sorted(rows), SAMPLE))
    labels = labels_for(options.model)
    for place in sample:
        finding, fixed, (before, after) = rows[place]
        print(f"\n{place} {finding.rule} {'fixed' if fixed else 'NOT FIXED'} {labels.get(place, '') if fixed else ''}")
        print(f"  - {' '.join(before.split())}" + (f"\n  + {' '.join(after.split())}" if fixed else ""))
    print(f"\nsample: {sum(rows[place][1] for place in sample)} of {SAMPLE} fixed")
    print(f"all: {sum(row[1] for row in rows.values())} of {len(rows)} fixed, {seconds + replies.seconds_saved:.0f} s")


if __name__ == "__main__":
    main()

"""Right edits for ordinary feedback in four languages, alone and beside an unasked change of fact. All is scripted.

The critic knows the planted change, so this measures what Burnish does with a right review, and not a real critic.
It then measures what six located faults cost to revise and review, in a short document and in a long one.
"""

import random
import tomllib
from collections import Counter
from pathlib import Path

from common import arguments, scratch
from support.project import Project
from support.server import Server, by_kind, editing, judging, replacing, reviewing

WORDS = "kiln shelf glaze wheel slip bowl handle firing cone clay brush tray rim foot lid jar"


def edited(text, edit):
    for old, new in edit.get("right", ()):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    if "swap" in edit:
        first, second = (text.index(heading) for heading in edit["swap"])
        text = f"{text[:first]}{text[second:]}\n{text[first:second].rstrip()}\n"
    return text


def refined(text, feedback, candidate, review):
    with scratch() as folder, Server() as server:
        project = Project(folder, server)
        project.write("a.md", text)
        script = by_kind(revise=editing(lambda _: candidate.rstrip()), critic=judging(), review=review)
        return project.library(script, paths=["a.md"], feedback=feedback, rounds=1).text


def feedback_in_four_languages():
    documents = tomllib.loads(Path(__file__).with_name("editorial_edits.toml").read_text())
    counts = Counter()
    for language, document in documents.items():
        text = document["text"]
        for edit in document["edits"]:
            right, (was, now) = edited(text, edit), edit["unasked"]
            assert (right.count(was), right.count(now)) == (1, 0), was
            reviews = {"review": reviewing(lambda old, new, now=now: now not in new), "guards alone": "I cannot."}
            for arm, review in reviews.items():
                alone = refined(text, edit["feedback"], right, review)
                mixed = refined(text, edit["feedback"], right.replace(was, now), review)
                outcomes = {
                    "right edit kept": alone == right,
                    "unasked change dropped": now not in mixed,
                    "unasked change dropped, and the right edit kept": mixed == right,
                }
                counts.update((arm, name) for name, holds in outcomes.items() if holds)
                if arm == "review" and not all(outcomes.values()):
                    print(f"{language}, {edit['feedback']}: {outcomes}")
            counts["edits"] += 1
    total = counts.pop("edits")
    for (arm, name), count in sorted(counts.items()):
        print(f"{arm}: {name}: {count} of {total}")


def cost_of_located_faults(size):
    chance = random.Random(1)
    paragraphs = []
    while sum(map(len, paragraphs)) < size:
        sentences = (f"The {' '.join(chance.choices(WORDS.split(), k=9))} is ready." for _ in range(5))
        heading = f"## Part {len(paragraphs) // 4}\n\n" if len(paragraphs) % 4 == 0 else ""
        paragraphs.append(heading + " ".join(sentences))
    faults = {f"c{number}": f"Go away, visitor {number}." for number in range(1, 7)}
    for number, fault in enumerate(faults.values(), 1):
        paragraphs[number * len(paragraphs) // 7] += f" {fault}"
    script = by_kind(critic=judging(**faults), revise=replacing("Go away", "Do come in"), review=reviewing())
    with scratch() as folder, Server() as server:
        project = Project(folder, server)
        project.write("rubric.md", "".join(f"- It is polite to visitor {number}.\n" for number in range(1, 7)))
        result = project.library(script, text="\n\n".join(paragraphs), rubric="rubric.md")
        sent = Counter()
        for call in server.calls:
            sent[call.kind] += sum(map(len, call.messages)) + len(script(call))
    assert result.passed
    print(f"{size // 1000} KB: characters by kind of request: {dict(sent)}")
    return sent["revise"] + sent["review"]


def main():
    arguments(__doc__, data=False)
    feedback_in_four_languages()
    short, long = map(cost_of_located_faults, (20_000, 200_000))
    print(f"revising and reviewing: {short:,} and {long:,} characters, {long / short - 1:+.1%}")


if __name__ == "__main__":
    main()

"""CommonGen-Hard in four arms: the share of each list's concepts that a short text uses."""

import asyncio
import json
import random
import re

from burnish import Finding
from burnish.checks.functions import FunctionCheck
from burnish.run.options.config import RunConfig

from arms import Arms, keep, tokens
from common import Replies, arguments, scratch

OWN = [
    "ladder kettle whistle ferry orchard stumble lantern borrow gravel moth saddle tunnel peel anchor violin drift "
    "fence butter climb parcel whisper tractor",
    "oven skate ribbon harbour juggle pencil owl sweep blanket rocket dentist pour maple elbow trumpet fold bucket "
    "tram onion sketch helmet wade carpet",
]
IRREGULAR = {
    "sit": "sat", "stand": "stood", "hold": "held", "throw": "threw thrown", "catch": "caught", "ride": "rode ridden",
    "wear": "wore worn", "eat": "ate eaten", "run": "ran", "take": "took taken", "make": "made", "give": "gave given",
    "sing": "sang sung", "fly": "flew flown", "drive": "drove driven", "hang": "hung", "blow": "blew blown",
    "man": "men", "woman": "women", "child": "children", "foot": "feet", "tooth": "teeth", "knife": "knives",
}  # fmt: skip


def missing(concepts, text):
    words = set(re.findall(r"[a-z]+", (text or "").lower()))

    def forms(word):
        stems = word, word + word[-1], word.removesuffix("e"), word.removesuffix("y") + "i"
        return {word, f"{word}s", *IRREGULAR.get(word, "").split()} | {
            s + e for s in stems for e in ("es", "ed", "ing")
        }

    return [concept for concept in concepts if not forms(concept) & words]


def config_of(concepts, model):
    def coverage(text):
        return [Finding(f'the word "{concept}" is missing') for concept in missing(concepts, text)]

    task = f"Write a story of one short paragraph that uses all of these words: {', '.join(concepts)}."
    return RunConfig(task=task, name="story.txt", checks=[FunctionCheck(coverage)], models=[model], attempts=1)


async def compare(lists, model, folder, name, slowest):
    configs, outcomes = [config_of(concepts, model) for concepts in lists], {}
    arms = Arms(configs[0])

    def score(arm, some, results, spent=None):
        spent = spent or [tokens(result.usage) for result in results]
        outcomes[arm] = {
            str(lists.index(concepts)): {"score": 1 - len(missing(concepts, result.text)) / len(concepts)}
            | {"tokens": used, "text": result.text}
            for concepts, result, used in zip(some, results, spent, strict=True)
        }
        keep(folder, name, outcomes)
        print(f"{arm}: {sum(e['score'] for e in outcomes[arm].values()) / len(some):.1%}, {sum(spent):,} tokens")
        return sum(spent)

    score("one draft", lists, await arms.all(configs, "draft", rounds=0))
    score("coverage check", lists, await arms.all(configs, "coverage"))
    for outcome in random.Random(0).sample(list(outcomes["coverage check"].values()), min(5, len(lists))):
        print(f"> {outcome['text']}")
    if name != "stories":
        some, few = lists[::slowest], configs[::slowest]
        allowance = sum(outcome["tokens"] for outcome in list(outcomes["coverage check"].values())[::slowest])
        score("fresh drafts", some, *await arms.fresh(few, allowance))
        score("self-refine", some, await arms.all(few, "self-refine", strategy="self-refine", checks=[]))
    await arms.close()


def main():
    options = arguments(__doc__, data="the folder that holds commongen_hard.jsonl, or `own` for our lists", model=True)
    folder, own = Replies(options.cache).folder, options.data.name == "own"
    rows = () if own else (options.data / "commongen_hard.jsonl").read_text().splitlines()
    every, slowest = (1, 1) if options.whole else (3, 2)  # every third list, and half of those for the slowest arms
    lists = [each.split() for each in OWN] if own else [json.loads(row)["concepts"] for row in rows][::every]
    with scratch():
        asyncio.run(compare(lists, options.model, folder, "stories" if own else "commongen", slowest))


if __name__ == "__main__":
    main()

"""Generated word problems in three arms: one chain, a majority of three chains, and gated steps."""

import asyncio
import random
import re
from collections import Counter

from burnish import checks
from burnish.batch.outcome import Paired
from burnish.core.chat import Message, Prompt
from burnish.revisers.small.next_step import EXAMPLE
from burnish.run.options.config import RunConfig

from arms import Arms, each, tokens
from common import Replies, arguments, scratch

FORMS = (
    ("A shop has {a} crates of {b} {x}. It sells {c} {x}. How many are left?", lambda a, b, c, d: a * b - c),
    ("A club buys {a} packs of {b} {x} and is given {c} more. How many has it now?", lambda a, b, c, d: a * b + c),
    ("A store has {a} shelves of {b} {x} and {d} shelves of {c} {x}. How many in all?",
     lambda a, b, c, d: a * b + c * d),
    ("Each of {a} vans carries {b} {x} in front and {c} in the back. How many in all?", lambda a, b, c, d: a * (b + c)),
    ("A mill packs {b} {x} an hour, {d} hours a day, for {a} days. {c} are lost. How many remain?",
     lambda a, b, c, d: a * b * d - c),
)  # fmt: skip


def problems(seed, count):
    chance = random.Random(seed)
    for number in range(count):
        text, solve = FORMS[number % len(FORMS)]
        figures = {name: chance.randint(*span) for name, span in zip("abcd", SPANS, strict=True)}
        yield text.format(x=chance.choice(["pears", "nails", "candles", "tiles"]), **figures), solve(**figures)


SPANS = (12, 39), (13, 89), (21, 99), (3, 9)


def answer_in(text):
    figures = re.findall(r"\d[\d,]*(?:\.\d+)?", text or "")
    return float(figures[-1].replace(",", "")) if figures else None


async def compare(tasks, model):
    configs = [
        RunConfig(task=task, strategy="steps", checks=[checks.arithmetic()], models=[model]) for task, _ in tasks
    ]
    arms = Arms(configs[0])

    async def solve(config):
        messages = (*EXAMPLE, Message("user", config.task))
        chains = [await arms.ask(model, Prompt(messages, 160, 0.7 * (n > 1), n)) for n in (1, 2, 3)]
        return await arms.run(config, "steps"), chains

    stepped, drawn = zip(*await each(solve, configs), strict=True)
    await arms.close()
    outcomes = {
        "one chain": [(answer_in(three[0].text), tokens(three[0])) for three in drawn],
        "majority of three": [
            (Counter(answer_in(reply.text) for reply in three).most_common(1)[0][0], sum(map(tokens, three)))
            for three in drawn
        ],
        "steps": [(answer_in(result.text) if result.passed else None, tokens(result.usage)) for result in stepped],
    }
    right = {arm: [got == t[1] for (got, _), t in zip(some, tasks, strict=True)] for arm, some in outcomes.items()}
    for arm, some in outcomes.items():
        pairs = Counter(zip(right["steps"], right[arm], strict=True))
        low, high = Paired(pairs[1, 1], pairs[1, 0], pairs[0, 1], pairs[0, 0]).interval
        spent = sum(used for _, used in some) / len(tasks)
        print(
            f"{arm}: {sum(right[arm])} of {len(tasks)}, {spent:.0f} tokens each; steps gain {low:+.0%} to {high:+.0%}"
        )
    print(f"steps: {sum(r.passed and not ok for r, ok in zip(stepped, right['steps'], strict=True))} passed but wrong")
    return stepped


def main():
    options = arguments(__doc__, data=False, model=True, trial=True)
    Replies(options.cache)
    with scratch():
        results = asyncio.run(compare(list(problems(0, 4) if options.trial else problems(1, 50)), options.model))
    for result in results[:4]:
        print(result.text)


if __name__ == "__main__":
    main()

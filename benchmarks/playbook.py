"""Tasks that share house rules which no task states, with a playbook and without."""

import asyncio
from dataclasses import replace

from burnish import Finding
from burnish.checks.functions import FunctionCheck
from burnish.run.options.config import RunConfig

from arms import Arms, tokens
from common import Replies, arguments, scratch

NEWS = """the lift is out of order; the roof garden opens in May; the water is off on Monday; bicycles go in the shed;
the hall is being painted; the bins are emptied on Friday; a key was found; the boiler gets its service; the gate has
a new code; the windows are washed next week; the laundry closes early; the fire alarm is tested at noon; parcels wait
in the office; the car park is resurfaced; a cat has gone missing; the stairs are wet; the lights have new timers; the
cellar must be cleared; the meeting is on Tuesday; the hedge is cut tomorrow; the doorbells are replaced; the heating
starts in October; the playground is closed; the meters are read soon; the post boxes have new locks; the path is icy;
the caretaker is on leave; the drains are cleaned; the courtyard has new benches; the power is off for an hour"""
TRIAL = "the export is faster; the search finds drafts; a crash on start is fixed; the menu has a dark theme"


def notices(text):
    rules = {
        'a notice must begin with "Dear neighbours,"': text.startswith("Dear neighbours,"),
        'a notice must end with "Thank you."': text.rstrip().endswith("Thank you."),
        "a notice must have at most 30 words": len(text.split()) <= 30,
    }
    return [Finding(rule) for rule, kept in rules.items() if not kept]


def releases(text):
    rules = {
        'a release note must begin with "New:"': text.startswith("New:"),
        'a release note must contain the words "our team"': "our team" in text.lower(),
    }
    return [Finding(rule) for rule, kept in rules.items() if not kept]


async def compare(configs):
    arms, half = Arms(configs[0]), len(configs) // 2

    async def in_turn():
        return [await arms.run(replace(config, playbook="house"), f"with {n}") for n, config in enumerate(configs)]

    learning, without = await asyncio.gather(in_turn(), arms.all(configs[half:], "without"))
    await arms.close()
    for arm, results in (("first half, with", learning[:half]), ("with", learning[half:]), ("without", without)):
        passed, calls = sum(result.passed for result in results), sum(result.usage.calls for result in results)
        each = f"{calls / passed:.2f} calls a pass" if passed else "no pass"
        spent = sum(tokens(result.usage) for result in results)
        print(f"{arm}: {passed} of {len(results)} passed, {calls} calls, {each}, {spent:,} tokens")
    for result in learning:
        print(result.lessons, result.playbook, repr(result.text))


def main():
    options = arguments(__doc__, data=False, model=True, trial=True)
    kind, topics, check = (
        ("release note", TRIAL, releases) if options.trial else ("notice for residents", NEWS, notices)
    )
    tasks = [f"Write a {kind} of one sentence: {' '.join(topic.split())}." for topic in topics.split(";")]
    Replies(options.cache)
    with scratch():
        asyncio.run(compare([RunConfig(task=t, checks=[FunctionCheck(check)], models=[options.model]) for t in tasks]))


if __name__ == "__main__":
    main()

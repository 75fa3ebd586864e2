"""A real critic on pairs of short drafts, of which one has a planted fault."""

import asyncio
import tomllib
from collections import Counter
from pathlib import Path

from burnish import arefine

from common import Replies, arguments, scratch


async def judge(pairs, model):
    """For each pair, the results for its sound draft and for its faulty one."""
    results = []
    for sentences, index, fault, _ in pairs:
        texts = " ".join(sentences), " ".join([*sentences[:index], fault, *sentences[index + 1 :]])
        results.append([await arefine(text=text, rubric="rubric.md", model=model, rounds=0) for text in texts])
    return results


def main():
    options = arguments(__doc__, model=True)
    Replies(options.cache)
    data, tally = tomllib.loads(Path(__file__).with_name("critic_drafts.toml").read_text()), Counter()
    pairs = data["pairs"]
    with scratch():
        Path("rubric.md").write_text("".join(f"- {criterion}\n" for criterion in data["criteria"]))
        judged = asyncio.run(judge(pairs, options.model))
        for (_, _, fault, criterion), results in zip(pairs, judged, strict=True):
            sound, faulty = (result.findings for result in results)
            found = [finding for finding in faulty if finding.rule == criterion]
            tally.update(
                {
                    f"planted, {criterion}": 1,
                    f"found, {criterion}": bool(found),
                    "found, quoting the planted sentence alone": any(finding.quote == fault for finding in found),
                    "found, quoting it among others": any(fault in (f.quote or "") != fault for f in found),
                    "sound drafts with a false alarm": bool(sound),
                    "other criteria failed on faulty drafts": len(faulty) - len(found),
                    "unverifiable quotes": sum(f.message.startswith("unverified") for f in (*sound, *faulty)),
                    "critic errors": sum(bool(result.error) for result in results),
                }
            )
    for name, number in sorted(tally.items()):
        print(f"{name}: {number}")


if __name__ == "__main__":
    main()

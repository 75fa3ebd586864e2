"""Seeded candidates that mix fixes and coupled edits with harmful and needless ones, judged by real pytest."""

import os
import random
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile

from burnish import checks, refine

from common import arguments, scratch

CANDIDATES = 200
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


def versions(kind, n, chance):
    """One function: what stands above it and its body, before and in the candidate."""
    right, wrong = f"return x + {n}", f"return x - {n}"
    harm = chance.choice([wrong, "raise ValueError(x)", "return missing", "return None", "return (x +"])

    def helpers(name, *values):
        return "".join(f"def {name}{n}_{i}():\n    return {value}\n\n\n" for i, value in enumerate(values))

    def calling(name, count):
        return "return x + " + " + ".join(f"{name}{n}_{i}()" for i in range(count))

    return {
        "fix": (("", wrong), ("", right)),
        "fix in two hunks": (("", wrong), (f"STEP{n} = {n}\n", f"return x + STEP{n}")),
        "failed fix": (("", wrong), ("", f"return x * {n} + 100")),
        "harmful": (("", right), ("", harm)),
        "needless": (("", right), ("", chance.choice([f"return {n} + x", f"{right}  # adds {n}"]))),
        "untouched": (("", right), ("", right)),
        "coupled by a rename": ((helpers("Part", n), calling("Part", 1)), (helpers("part", n), calling("part", 1))),
        # No name ties these three, and the test passes with all of them or with none.
        "coupled by meaning": (
            (helpers("share", n, 0, 0), calling("share", 3)),
            (helpers("share", n + 30, -10, -20), calling("share", 3)),
        ),
    }[kind]


def trial(seed):
    chance = random.Random(seed)
    kinds = ["fix"] * chance.randint(1, 3) + ["harmful"] * chance.randint(1, 2) + ["needless"] * chance.randint(1, 2)
    kinds += chance.sample(["fix in two hunks", "failed fix", "untouched", "untouched"], 2)
    kinds += chance.sample(["coupled by a rename", "coupled by a rename", "coupled by meaning"], chance.randint(0, 3))
    chance.shuffle(kinds)
    pairs = {n: versions(kind, n, chance) for n, kind in enumerate(kinds, 1)}
    old, new = (
        "\n\n".join(f"# Part {n}\n{pair[side][0]}def f{n}(x):\n    {pair[side][1]}\n" for n, pair in pairs.items())
        for side in (0, 1)
    )
    with scratch(), NamedTemporaryFile() as starts:  # outside the project, whose copy the check sees
        Path("code_.py").write_text(old)
        Path("test_code.py").write_text(
            "from code_ import *\n" + "".join(f"def test_{n}_(): assert f{n}(7) == {7 + n}\n" for n in pairs)
        )
        check = checks.command(f"printf x >> {starts.name}; pytest -q -p no:cacheprovider")
        # A confined check could not count its starts.
        result = refine(paths=["code_.py"], checks=[check], reviser=lambda request: new, rounds=1, no_sandbox=True)
        result.apply()
        # The verdict is pytest's own, on the file as written.
        verdicts = subprocess.run(["pytest", "-v", "--tb=no"], capture_output=True, text=True).stdout
        tally = Counter(runs=len(starts.read()))
    for n, kind in enumerate(kinds, 1):
        passes = f"test_{n}_ PASSED" in verdicts
        if kind.startswith("fix"):
            tally.update({kind: 1, f"{kind}, kept": passes})
        else:
            tally["regressions kept"] += kind != "failed fix" and not passes
        if kind.startswith(("coupled", "needless")):
            above, body = pairs[n][1]
            tally.update({kind: 1, f"{kind}, kept": f"{above}def f{n}(x):\n    {body}\n" in result.text})
    return tally


def main():
    arguments(__doc__, data=False)
    with ProcessPoolExecutor() as pool:
        tallies = list(pool.map(trial, range(CANDIDATES)))
    for name in sorted({name for tally in tallies for name in tally} - {"runs"}):
        print(f"{name}: {sum(tally[name] for tally in tallies)}")
    runs = sorted(tally["runs"] for tally in tallies)
    print(f"{CANDIDATES} candidates; check runs for each: median {runs[len(runs) // 2]}, most {runs[-1]}")


if __name__ == "__main__":
    main()

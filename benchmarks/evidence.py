"""The table and the plot of quality against tokens, from what humaneval.py and commongen.py kept. Needs matplotlib."""

import json
import random
import statistics
from collections import Counter

from burnish.batch.outcome import Paired

from common import ROOT, arguments

TITLES = {"humaneval": "HumanEval: hidden tests passed", "commongen": "CommonGen-Hard: concepts covered"}


def gain(one, other):
    """On the problems that both arms ran. Shares take a seeded bootstrap, and right or wrong a batch's interval."""
    pairs = [(one[key]["score"], other[key]["score"]) for key in one.keys() & other.keys()]
    differences, counts = sorted(a - b for a, b in pairs), Counter(pairs)
    if counts.keys() <= {(0, 0), (0, 1), (1, 0), (1, 1)}:
        low, high = Paired(counts[1, 1], counts[1, 0], counts[0, 1], counts[0, 0]).interval
    else:
        chance = random.Random(0)
        means = sorted(statistics.fmean(chance.choices(differences, k=len(pairs))) for _ in range(10_000))
        low, high = means[249], means[-250]
    worse = sum(difference < 0 for difference in differences)
    return f"{100 * statistics.fmean(differences):+.0f} ({100 * low:+.0f} to {100 * high:+.0f}), {worse} worse"


def point(arm, keys):
    return tuple(statistics.fmean(arm[key][figure] for key in keys) for figure in ("tokens", "score"))


def main():
    import matplotlib.pyplot as plt

    cache = arguments(__doc__, data=False, model=True).cache
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "burnish", "font.size": 9}
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for panel, (name, title) in zip(panels, TITLES.items(), strict=True):
        arms = json.loads((cache / f"{name}.json").read_text())
        first, ours = list(arms.values())[:2]
        for label, arm in arms.items():
            before, after = point(first, arm), point(arm, arm)
            print(f"{name}, {label}: {after[1]:.1%} of {len(arm)}, from {before[1]:.1%}; {after[0]:.0f} tokens each")
            print(f"    on one draft {gain(arm, first)}; Burnish on this {gain(ours, arm)}")
            if arm is not first:
                [line] = panel.plot(*zip(before, (after[0], after[1]), strict=True), lw=1 + 1.5 * (arm is ours))
                panel.plot(*before, "o", color=line.get_color(), fillstyle="none")
                panel.plot(*after, "o", color=line.get_color(), label=f"{label} ({len(arm)})")
        panel.set(title=title, xlabel="tokens a problem", xlim=(0, None), ylim=(0, 1.02))
        panel.yaxis.set_major_formatter("{x:.0%}")
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(loc="upper right" if name == "humaneval" else "lower right", fontsize=8)
    figure.savefig(ROOT / "docs" / "evidence.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()

"""A scripted task model. It answers with the label whose part of the prompt has the most words like the message's.

A line belongs to the first label that it names, or else to the line above. A line that names over three is only a list.
"""

import math
import re
from collections import Counter
from functools import lru_cache

MOST_NAMED = 3


def stems(text):
    return [word[:5] for word in re.findall(r"[a-z]+", text.lower())]


@lru_cache
def profiles(prompt, labels):
    """Each label's words, weighted by TF-IDF and scaled to length 1."""
    counts, owner = {label: Counter(stems(label)) for label in labels}, None
    naming = re.compile(rf"(?<![\w])({'|'.join(map(re.escape, sorted(labels, key=len, reverse=True)))})(?![\w])")
    for line in prompt.splitlines():
        named = naming.findall(line)
        if len(set(named)) > MOST_NAMED or not line.strip():
            owner = None
        elif owner := next(iter(named), owner):
            counts[owner].update(stems(naming.sub("", line)))
    spread = Counter(stem for words in counts.values() for stem in words)
    weighted = {
        label: {stem: (1 + math.log(n)) * math.log(len(labels) / spread[stem]) for stem, n in words.items()}
        for label, words in counts.items()
    }
    return {label: {s: w / (math.hypot(*its.values()) or 1) for s, w in its.items()} for label, its in weighted.items()}


def follow(prompt, message, labels):
    known = profiles(prompt, tuple(labels))
    return max(labels, key=lambda label: sum(known[label].get(stem, 0) for stem in sorted(set(stems(message)))))

"""Find where a prompt stops repeating earlier ones, so that a server can be told to cache it up to there."""

import os
from collections import deque

from burnish.core.chat import Prompt

WORTH_CACHING = 4096
"""The fewest characters worth marking for the cache. Servers cache no prefix of under about 1,000 tokens."""
REMEMBERED, MOST_MARKS = 8, 2


class SharedPrefixes:
    """Finds the prompt prefixes to cache. A cache write costs extra, so a prefix is marked only when it repeats."""

    def __init__(self) -> None:
        self._earlier: deque[str] = deque(maxlen=REMEMBERED)
        self._marked: deque[str] = deque(maxlen=REMEMBERED)

    def marks(self, prompt: Prompt) -> list[int]:
        """The offsets in the last message at which shared prefixes end. A cache is read only where it was marked."""
        text = "\0".join(message.text for message in prompt.messages)
        ends = sorted(len(prefix) for prefix in self._marked if text.startswith(prefix))
        shared = max((len(os.path.commonprefix([text, other])) for other in self._earlier), default=0)  # noqa: RUF071
        end = max(text.rfind(gap, 0, shared) + 1 for gap in "\n\0")
        if end - max(ends, default=0) >= WORTH_CACHING:
            self._marked.append(text[:end])
            ends.append(end)
        self._earlier.append(text)
        start = len(text) - len(prompt.messages[-1].text)
        return sorted({max(0, end - start) for end in ends[-MOST_MARKS:]})

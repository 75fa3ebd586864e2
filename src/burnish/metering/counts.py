"""Bound the tokens of a prompt by what the server counted for an earlier one that shares lines with it.

docs/runs.md gives the argument.
"""

import re
from collections import Counter, deque
from dataclasses import replace

from burnish.core.budget import framing_tokens, most_input
from burnish.core.chat import Prompt, Reply

REMEMBERED = 8
# No token reaches from a line break into the next line, unless that starts with white space or a slash.
_BETWEEN_BLOCKS = re.compile(r"(?<=\n)(?=[^\s/])")
_ROUTER = re.compile(r"[:/_-](?:auto|router|openrouter)\b", re.I)
_Block = tuple[str, bool, bool, str]
"""A message's role, whether the block is its first and its last, and the block's text."""


class PromptCounts:
    """The latest prompts that one model's server has counted."""

    def __init__(self, model: str) -> None:
        self._counted: deque[tuple[Counter[_Block], int]] = deque(maxlen=REMEMBERED)
        self._trusted = not _ROUTER.search(model)  # a router's next model may have another tokenizer

    def bounded(self, prompt: Prompt) -> Prompt:
        """The prompt with the tightest bound on its tokens that an earlier count proves."""
        if not self._trusted or not self._counted:
            return prompt
        blocks = _blocks(prompt)
        bound = framing_tokens(prompt) + min(tokens + _bytes(blocks - earlier) for earlier, tokens in self._counted)
        return replace(prompt, input_bound=min(bound, most_input(prompt)))

    def note(self, sent: Prompt, reply: Reply) -> None:
        """Keep the server's count. One that breaks its bound shows that this server's counts prove nothing."""
        if reply.estimated or not reply.input_tokens:
            return
        if reply.input_tokens > most_input(sent):
            self._trusted = False
        self._counted.append((_blocks(sent), reply.input_tokens))


def _blocks(prompt: Prompt) -> Counter[_Block]:
    blocks = Counter[_Block]()
    for message in prompt.messages:
        texts = _BETWEEN_BLOCKS.split(message.text)
        blocks.update((message.role, index == 0, index == len(texts) - 1, text) for index, text in enumerate(texts))
    return blocks


def _bytes(blocks: Counter[_Block]) -> int:
    return sum(times * len(text.encode("utf-8", "replace")) for (*_, text), times in blocks.items())

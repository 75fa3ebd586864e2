"""Escape users' text so that it cannot pose as a prompt's own tags, and strip the reasoning from a reply."""

import re

from burnish.text.line_ends import with_line_feeds

# Our own tags, and the special tokens of chat templates.
_TAGS = (
    "passage|before|after|task|rubric|attempt|test|edit|find|replace|create|delete|original|draft"
    "|note|read|search|excerpt|changes|to-probe|probe|answer|to-assess"
)
_RESERVED = rf"(?=/?(?:{_TAGS})\b|\|\w+\|>)"
_TO_ESCAPE = re.compile(rf"(?:<|&((?:amp;)*lt;)){_RESERVED}", re.I)
_ESCAPED = re.compile(rf"&((?:amp;)*)lt;{_RESERVED}", re.I)
_THOUGHT = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.S)


def escape(text: str) -> str:
    """Escape the tags that prompts use. `unescape` reverses it: what already looks escaped gains one more `amp;`."""
    text = with_line_feeds(text)
    return _TO_ESCAPE.sub(lambda found: f"&amp;{found[1]}" if found[1] else "&lt;", text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"&{found[1][4:]}lt;" if found[1] else "<", text)


def without_thoughts(reply: str, source: str) -> str:
    """Strip the `<think>` block from the start of a reply. Tags further on, or copied from `source`, are kept."""
    if not re.match(r"\s*<think", source) or "<passage" in reply:
        reply = _THOUGHT.sub("", reply)
    musings, closed, answer = reply.partition("</think>")
    if not closed or "<think>" in musings:
        return reply
    if "</think>" not in source:
        return answer
    extra = reply.count("</think>") > source.count("</think>")
    return answer if extra and "<passage" not in musings else reply

"""How a small model is shown a passage: alone, after worked examples, and with its findings spelt out."""

import tomllib
from dataclasses import replace
from functools import cache, partial

from burnish.core.chat import Message, ModelProfile, Prompt
from burnish.core.findings.defect import Defect
from burnish.core.history import Request
from burnish.prompts import render, source
from burnish.revisers.passages.choosing import Passage, clipped, select, span_around
from burnish.revisers.passages.revising import kind_of, passages_prompt, show_passage
from burnish.revisers.prompting import Instructions, ShownPassage, passages_message

FEW_WORDS = 90
"""The size in characters of the passage around a wrong word, on the first tries."""
TERSE_ROOM, TERSE_GROWTH = 96, 2
GAP = "____"
OPENING, CLOSING = '<passage id="1">\n', "</passage>"


def short_passage(request: Request, defect: Defect) -> Passage:
    """The passage for a defect; for a wrong word, only a few words around it.

    The more a small model has to copy, the likelier it copies the mistake too.
    """
    if not (defect.choices and defect.span and defect.path):
        [passage] = select(request, [defect])
        return passage
    file, tries = request.draft.files[defect.path], request.tries.get(defect.key, 0)
    sentence = span_around(defect, defect.span, file, tries=0)
    return Passage(defect.path, file, clipped(file, sentence, defect.span, FEW_WORDS * (1 + tries // 2)), (defect,))


def passage_prompt(passage: Passage, request: Request, instructions: Instructions, profile: ModelProfile) -> Prompt:
    """The prompt for one passage. Every second try at a wrong word shows a gap in its place."""
    tries = min(request.tries.get(defect.key, 0) for defect in passage.defects)
    if kind_of(passage) == "word" and tries % 2:
        shown, examples = _with_a_gap(passage), _examples("gap")
    else:
        shown = _spelt_out(show_passage(passage, request, instructions), passage)
        examples = _examples(kind_of(passage))
    asked = passages_message([shown], instructions.task, request.lessons)
    messages = (Message("system", render("revise.j2")), *examples, asked)
    build = partial(passages_prompt, request, [passage], [shown], messages)
    if not profile.holds_frame:
        return build()
    return replace(build(room=TERSE_ROOM, growth=TERSE_GROWTH), frame=(OPENING, CLOSING))


@cache
def _examples(kind: str) -> tuple[Message, ...]:
    messages = []
    for example in tomllib.loads(source("examples.toml"))[kind]:
        answer = example.pop("answer")
        messages.append(passages_message([ShownPassage(**example)], task=None, lessons=()))
        messages.append(Message("assistant", f"{OPENING}{answer}\n{CLOSING}"))
    return tuple(messages)


def _spelt_out(shown: ShownPassage, passage: Passage) -> ShownPassage:
    """Repeat the findings as commands after the passage, and drop its context.

    A small model obeys the last command that it read, and copies context more often than it learns from it.
    """
    quotes = {" ".join(defect.finding.quote.split()): defect for defect in passage.defects if defect.finding.quote}
    phrases = [quote for quote, defect in quotes.items() if not defect.choices and 2 * len(quote) < len(shown.text)]
    swaps = [(quote, defect.choices) for quote, defect in quotes.items() if defect.choices]
    return replace(shown, before="", after="", original="", replace=swaps, avoid=phrases if passage.prose else ())


def _with_a_gap(passage: Passage) -> ShownPassage:
    """Blank out the wrong word. A small model that copied it cannot copy one that it does not see."""
    defect = passage.defects[0]
    text, (start, end) = passage.file.text, defect.span or passage.span
    return ShownPassage(
        text[passage.span.start : start] + GAP + text[end : passage.span.end], [], replace=[(GAP, defect.choices)]
    )

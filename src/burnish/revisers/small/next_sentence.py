"""Add what a text lacks as new sentences at its end.

Asked to work something into a text, a small model copies the text. Asked for the next sentence, it writes one.
"""

from collections.abc import Sequence
from dataclasses import replace

from burnish.core.chat import Message, ModelClient, Prompt, Reply
from burnish.core.decision import Rejection
from burnish.core.findings.defect import Defect
from burnish.core.history import Request, Revision
from burnish.core.stopping import Halt
from burnish.prompts import render
from burnish.prompts.tags import unescape, without_thoughts
from burnish.revisers.prompting import describe
from burnish.text.line_ends import with_line_feeds
from burnish.text.prose.quotes import quoted
from burnish.text.prose.sentences import split_sentences

AT_ONCE, MOST_SENTENCES, CONTEXT = 3, 8, 200
UNFRAMED_OUTPUT_LIMIT = 512
_EXAMPLE = (
    Message("system", "You continue a text. Reply with one sentence alone."),
    Message(
        "user",
        '<before>\nThe rain had stopped by noon.\n</before>\nWrite the next sentence. Use the words "hose" and "mend".',
    ),
    Message("assistant", "The gardener went out to mend the split hose."),
)


async def add(client: ModelClient, request: Request, path: str, defects: Sequence[Defect]) -> Revision:
    """Ask for a sentence for every few defects, and append those that are of use."""
    whole = request.draft.text(path)
    text = whole.rstrip()
    size = max(1, AT_ONCE - min(request.tries.get(defect.key, 0) for defect in defects))
    rejections = []
    for start in range(0, min(len(defects), size * MOST_SENTENCES), size):
        group = defects[start : start + size]
        try:
            reply = await _ask_for_a_line(client, _prompt(text, group, request))
        except Halt:
            if not start:
                raise
            break
        if reply.cut_off or "<" in reply.text or reply.text.strip() in text:
            rejections.append(Rejection("the reply was no new sentence", group, kind="unusable"))
        elif (words := _named(group)) and not any(word[:-1].lower() in reply.text.lower() for word in words):
            rejections.append(Rejection("the reply used none of the words", group, kind="unusable"))
        else:
            gap = " " if text.endswith((".", "!", "?", '"', "”")) else "\n\n"
            text += gap + unescape(reply.text.strip())
    return Revision(request.draft.with_texts({path: text + whole[len(whole.rstrip()) :]}), rejections)


async def _ask_for_a_line(client: ModelClient, prompt: Prompt) -> Reply:
    """Ask for one line. Where the host cannot stop the reply there, its first line is taken."""
    if client.profile.holds_frame:
        return await client.ask(prompt)
    reply = await client.ask(replace(prompt, frame=None, output_limit=UNFRAMED_OUTPUT_LIMIT, least_output=64))
    line, *rest = without_thoughts(with_line_feeds(reply.text), "").lstrip().split("\n")
    if rest and line.rstrip().endswith(":"):  # "Here is the next sentence:"
        line, *rest = "\n".join(rest).lstrip().split("\n")
    return replace(reply, text=line, cut_off=reply.cut_off and not rest)


def _named(defects: Sequence[Defect]) -> list[str]:
    """Return the words that the findings quote as wanted, or none if any finding quotes no word."""
    named = [quoted(defect.finding.message) for defect in defects]
    return [word for words in named for word in words] if all(named) else []


def _prompt(text: str, defects: Sequence[Defect], request: Request) -> Prompt:
    asked = render(
        "add.j2",
        before="".join(split_sentences(text[-2 * CONTEXT :])[-1:]).strip(),
        words=_named(defects),
        findings=[describe(defect) for defect in defects],
    )
    warmth = 0.0 if request.round == request.attempt == 1 else 0.7
    return Prompt((*_EXAMPLE, Message("user", asked)), 80, warmth, request.attempt, ("", "\n"), sample=request.round)

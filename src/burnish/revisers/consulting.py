"""Ask a strong model, and ask again with whatever it wants to read, a bounded number of times.

Each request is the first one with all that has been read added to its last message, so all share a prefix.
"""

from collections.abc import Mapping
from dataclasses import replace

from burnish.core.chat import Message, ModelClient, Prompt, Reply
from burnish.prompts import render
from burnish.revisers.lookups import Lookup, look_up
from burnish.revisers.replies import Read, Search, split_reply
from burnish.text.draft import Draft, File
from burnish.workspace.references import References

MOST_TURNS, MOST_ASKS = 5, 12
"""How often a model may ask to read before it must answer, and how much in one reply."""
READING_BUDGET, LEAST_ROOM = 60_000, 500
"""In characters, for one request and those that follow from it."""


async def consult(client: ModelClient, prompt: Prompt, draft: Draft, references: References, sent: str = "") -> Reply:
    """Return the model's last reply. `sent` is the text that it is asked to rewrite."""
    *earlier, asked = prompt.messages
    lookups: dict[Read | Search, Lookup] = {}
    reply = await client.ask(prompt)
    for turn in range(1, MOST_TURNS + 1):
        parts = split_reply(reply.text, sent)
        if reply.cut_off or not parts.only_asks:
            break
        new = [ask for ask in dict.fromkeys(parts.asks) if ask not in lookups][:MOST_ASKS]
        _answer(new, {**references.files, **draft.files}, lookups)
        is_last = turn == MOST_TURNS or not new or _room(lookups) < LEAST_ROOM
        read = render("lookups.j2", lookups=lookups.values(), is_last=is_last)
        reply = await client.ask(replace(prompt, messages=(*earlier, Message("user", f"{asked.text}\n\n{read}"))))
        if is_last:
            break
    return reply


def _answer(asks: list[Read | Search], files: Mapping[str, File], lookups: dict[Read | Search, Lookup]) -> None:
    """Add the answers to `lookups`, for as long as there is room."""
    for ask in asks:
        room = _room(lookups)
        if room >= LEAST_ROOM:
            lookups[ask] = look_up(ask, files, room)


def _room(lookups: Mapping[Read | Search, Lookup]) -> int:
    return READING_BUDGET - sum(lookup.size for lookup in lookups.values())

"""How large an output limit each request gets: room for a model that thinks, within what its server accepts.

Both are learnt from replies, since a model's name does not tell.
"""

from dataclasses import dataclass, replace

from burnish.core.chat import Model, ModelProfile, Prompt, Reply, estimate_tokens
from burnish.core.errors import ModelError
from burnish.prompts.tags import without_thoughts

ROOM_TO_THINK, ROOM_TO_THINK_LONG = 32_000, 64_000
UNSEEN_TOKENS = 64
"""More tokens than a server ever adds to a reply's text for its end, or strips from it as white space."""
GENTLE_ABOVE = 8192
"""When a server refuses an output limit, one above this is lowered by a fifth, and any other by half."""


@dataclass
class Room:
    """What has been learnt of one model's output. All who ask that model share it."""

    thinking: int = 0
    """The tokens to add to each output limit."""
    answers_at_once: bool = False
    """Whether the model has answered without thinking when it had the room to think."""
    accepted: int = 0
    """The largest limit that its server has taken."""
    ceiling: tuple[int, int] | None = None
    """A limit that the server took after refusing a larger one, and the size of that prompt in tokens."""


class Sizing:
    """Chooses the output limit for each try at one request. `most` is the user's bound on it."""

    def __init__(self, prompt: Prompt, room: Room, profile: ModelProfile, model: Model, most: int | None) -> None:
        self._asked = prompt
        self.cut_by_user = self.cut_by_server = False
        """Whether the latest reply was cut off at the user's bound, or at the largest limit the server takes."""
        self._room, self._profile, self._model, self._most = room, profile, model, most
        self._size = sum(estimate_tokens(message.text) for message in prompt.messages)
        self._cut_at = 0
        self._lowered_to: int | None = None

    @property
    def prompt(self) -> Prompt:
        """The request as it should be sent next, if the caps allow."""
        thinking = max(self._room.thinking, ROOM_TO_THINK if self._cut_at or self._model.thinks else 0)
        limit = self._asked.output_limit + thinking
        limit = min(limit, self._most or limit, self.ceiling or limit)
        # A second try is worth paying for only with clearly more room than the first had.
        least = max(self._least, 2 * self._cut_at)
        return replace(self._asked, output_limit=limit, least_output=least, thinks=thinking > 0)

    @property
    def ceiling(self) -> int | None:
        """The largest limit that the server is likely to take for this prompt, if it has refused any."""
        if self._lowered_to or not self._room.ceiling:
            return self._lowered_to
        limit, size = self._room.ceiling
        return max(self._least, limit + max(0, size - self._size))

    @property
    def _least(self) -> int:
        return self._asked.least_output or self._asked.output_limit

    def learn(self, sent: Prompt, reply: Reply) -> bool:
        """Learn from a reply, and return whether to ask again with more room. That happens once at most."""
        room = self._room
        room.accepted = max(room.accepted, sent.output_limit)
        if self._lowered_to:
            room.ceiling = self._lowered_to, self._size
        self.cut_by_user = met_limit(sent, reply) and sent.output_limit == self._most
        self.cut_by_server = met_limit(sent, reply) and sent.output_limit == self.ceiling
        if reply.refusal or self._profile.holds_frame:  # such a host starts the answer for it
            return False
        if shows_thinking(sent, reply):
            outgrown = met_limit(sent, reply) and sent.output_limit >= self._asked.output_limit + ROOM_TO_THINK
            longest = max(ROOM_TO_THINK_LONG, self._most or 0)
            room.thinking = max(room.thinking, longest if outgrown else ROOM_TO_THINK)
        elif self._cut_at or not reply.cut_off:
            room.answers_at_once = True
            return False
        elif room.answers_at_once or self._profile.small:
            return False
        # Some templates open the thought themselves, so that until it closes it looks like a long answer.
        if self._cut_at or not met_limit(sent, reply):
            return False
        self._cut_at = sent.output_limit
        return self.prompt.output_limit > sent.output_limit

    def lower(self, sent: Prompt, error: ModelError) -> bool:
        """Lower the limit if the server may have refused it as too large, and return whether to try that."""
        if error.transient or not error.free:
            return False
        if error.too_large:
            floor = self._least
        elif self._room.accepted:  # whatever it says, it has taken a smaller limit
            floor = max(self._least, self._room.accepted)
        else:
            return False
        limit = sent.output_limit
        if limit <= floor:
            return False
        self._lowered_to = max(floor, limit * 4 // 5 if limit > GENTLE_ABOVE else limit // 2)
        return True


def met_limit(sent: Prompt, reply: Reply) -> bool:
    """Whether a reply was cut off by the output limit, rather than by the end of the context or an error.

    Some servers leave thinking out of their count, so a reply that is cut off before any text has met it too.
    """
    wrote_it_all = reply.estimated or reply.output_tokens >= 0.9 * sent.output_limit
    return reply.cut_off and not reply.refusal and (wrote_it_all or not reply.text.strip())


def shows_thinking(sent: Prompt, reply: Reply) -> bool:
    """Whether a reply reports thinking, holds some in tags, or took more tokens than its text can account for."""
    if reply.thinking_tokens or without_thoughts(reply.text, sent.messages[-1].text) != reply.text:
        return True
    seen = len(reply.text.encode("utf-8", "replace"))
    if met_limit(sent, reply):
        return seen < 2 * sent.output_limit  # text has three or four bytes a token
    return reply.output_tokens > seen + UNSEEN_TOKENS

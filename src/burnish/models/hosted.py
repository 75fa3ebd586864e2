"""A model on a server, whatever its wire format: what it is sent, and how far its reply is trusted."""

from dataclasses import replace

from burnish.core.chat import Prompt, Reply, estimate_tokens
from burnish.core.errors import ModelError
from burnish.models.connection import Connection, HttpError, ModelOptions, refused_setting
from burnish.models.prices import FREE, price_of
from burnish.models.providers import without_keys

LONGEST_REPLY = 5_000_000
_CONTEXT_SIZES = [2**power for power in range(10, 19)]


class HostedModel:
    """Adapts a `Connection` to the `Model` protocol. `name` is what error messages call the model."""

    def __init__(
        self, name: str, connection: Connection, options: ModelOptions, key_variable: str | None = None
    ) -> None:
        self._key_variable = key_variable
        self._name, self._connection, self._options = name, connection, options
        self.thinks = options.effort != "none" if options.effort else connection.thinks

    async def complete(self, prompt: Prompt) -> Reply:
        temperature = self._temperature(prompt)
        try:
            reply = await self._send(prompt, temperature)
            _refuse_truncation(prompt, reply.input_tokens)
        except ModelError as error:
            error.args = (f"{self._name} {without_keys(str(error), self._options.headers.values())}",)
            if isinstance(error, HttpError) and error.status == 401 and self._key_variable:
                error.args = (f"{error} (its key is read from {self._key_variable})",)
            raise
        reply = replace(
            reply, temperature=temperature, cut_off=reply.cut_off or reply.output_tokens >= prompt.output_limit
        )
        if not (reply.input_tokens and (reply.output_tokens or not reply.text)):
            reply = _estimated(prompt, reply)
        return replace(reply, cost=0.0) if price_of(self._name) == FREE else reply

    async def close(self) -> None:
        await self._connection.close()

    def _temperature(self, prompt: Prompt) -> float | None:
        """Return the user's temperature, else the prompt's, or None to leave the model its own default.

        The prompt's is left out if the model refuses one, or if it thinks, since it then does worse at a low one.
        """
        if self._options.temperature is not None:
            return self._options.temperature
        return prompt.temperature if self._connection.takes_temperature and not prompt.thinks else None

    async def _send(self, prompt: Prompt, temperature: float | None) -> Reply:
        try:
            reply = await self._connection.send(prompt, temperature)
        except HttpError as error:
            if "temperature" in error.complaint and temperature is not None and self._options.temperature is None:
                self._connection.takes_temperature = False
                self.thinks = self._options.effort != "none"  # only such models refuse one
                raise refused_setting() from error
            raise
        if len(reply.text) > LONGEST_REPLY:
            raise ModelError(f"sent a reply of more than the limit, {LONGEST_REPLY:,} characters")
        return reply


def _estimated(prompt: Prompt, reply: Reply) -> Reply:
    """Fill in the counts that the server left out."""
    read = reply.input_tokens or sum(estimate_tokens(message.text) for message in prompt.messages)
    written = reply.output_tokens or estimate_tokens(reply.text) + reply.thinking_tokens
    return replace(reply, input_tokens=read, output_tokens=written, cost=None, estimated=True)


def _refuse_truncation(prompt: Prompt, read: int) -> None:
    """Raise if the server read only part of the prompt.

    Ollama silently cuts what does not fit: to half its context and a few tokens, or in older versions to all of it.
    """
    words = [word for message in prompt.messages for word in message.text.split()]
    letters = sum(map(len, words))
    least, likely = 0.7 * max(len(words), letters / 10), letters // 4 + len(words) // 4
    halved = any(0 < read - size < 8 for size in _CONTEXT_SIZES)
    filled = any(0 <= size - read < 8 for size in (2048, 4096, 8192))
    if read and (least - read > 300 or (filled and likely > 1.3 * read) or (halved and likely > 1.5 * read)):
        size = 2 * (read - read % 8) if halved else read
        raise ModelError(
            f"read only {read:,} of about {likely:,} tokens, so its reply is not trusted. Its context "
            f"size seems to be {size:,}: raise that on the server (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)"
        )

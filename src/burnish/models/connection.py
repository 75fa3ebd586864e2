"""What every way of reaching a hosted model has in common: its address, its answer, and its failures."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import parse_qsl

from burnish.core.chat import Prompt, Reply
from burnish.core.errors import ModelError

TIMEOUT = 1800
"""The timeout of one request, in seconds. It is long because a model may think for tens of thousands of tokens."""


@dataclass(frozen=True)
class ModelOptions:
    """The user's settings for every model of a run."""

    base_url: str | None = None
    effort: str | None = None
    temperature: float | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def address(self) -> str | None:
        """The base URL without its query."""
        return self.base_url and self.base_url.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl((self.base_url or "").partition("?")[2]))


class Connection(Protocol):
    """A client for one kind of model API, such as Chat Completions."""

    thinks: bool
    """The model is known to think unless it is told not to."""
    takes_temperature: bool

    async def send(self, prompt: Prompt, temperature: float | None) -> Reply:
        """Make one request. The reply's counts are the server's own, and 0 where it gave none."""

    async def close(self) -> None: ...


class HttpError(ModelError):
    """The server answered with an error status."""

    def __init__(self, status: int, body: object, wait: float | None, *, out_of_credit: bool) -> None:
        cause = {401: "refused the key", 403: "refused access", 404: "was not found"}.get(status, "failed")
        self.status = status
        self.complaint = str(body).lower() if status in (400, 413, 422) else ""
        """The response body in lower case, if the server rejected the request itself (400, 413 or 422). Else empty."""
        super().__init__(
            f"{cause} (HTTP {status}): {server_message(body) or 'no reason given'}",
            transient=(status in (408, 409, 429) or status >= 500) and not out_of_credit,
            wait=wait,
            free=status < 500 or status in (503, 529),
            crowded=status in (429, 529),
            too_large=bool(re.search("tokens|context|too l(?:arge|ong)", self.complaint)),
        )


def unreachable(address: object, error: Exception) -> ModelError:
    return ModelError(f"could not be reached at {address}: {str(error) or type(error).__name__}", transient=True)


def unreadable(error: Exception) -> ModelError:
    detail = server_message(getattr(error, "body", None)) or " ".join(str(error).split())[:300]
    return ModelError(f"gave a reply that cannot be read: {detail}")


def refused_setting() -> ModelError:
    """The error after which a request is sent again at once, without the setting that the server refused."""
    return ModelError("refused a setting", transient=True, wait=0, free=True)


def server_message(body: object) -> str | None:
    """The sentence inside an error body, however the server nests it."""
    while isinstance(body, dict | list):
        body = next(iter(body), None) if isinstance(body, list) else _first(body, "error", "message", "detail")
    return " ".join(str(body).split())[:300] if body else None


def _first(body: dict[str, object], *keys: str) -> object:
    return next(filter(None, map(body.get, keys)), None)

"""The user's settings for every model of a run."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl


@dataclass(frozen=True)
class ModelOptions:
    base_url: str | None = None
    effort: str | None = None
    temperature: float | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    api_key: str | None = field(default=None, repr=False)

    @property
    def address(self) -> str | None:
        """The base URL without its query."""
        return self.base_url and self.base_url.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl((self.base_url or "").partition("?")[2]))

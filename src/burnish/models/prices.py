"""What a model can charge at most."""

from functools import cache

from burnish.core.chat import Price
from burnish.models import is_embedded
from burnish.models.price_table import highest_price
from burnish.models.providers import PROVIDERS

FREE = Price(0, 0)


@cache
def price_of(spec: str, given: Price | None = None) -> Price | None:
    """The price to reckon with: the one `given` by the user, else the model's highest listed rate, else None."""
    if given:
        return given
    provider, _, name = spec.partition(":")
    if is_embedded(spec) or (provider in PROVIDERS and PROVIDERS[provider].is_free(name)):
        return FREE
    return highest_price(provider, name)

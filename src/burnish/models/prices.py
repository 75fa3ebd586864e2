"""What a model can charge at most, from the table that genai-prices ships."""

from functools import cache

from burnish.core.chat import Price
from burnish.models import is_embedded
from burnish.models.providers import PROVIDERS

# Long prompts cost more with some providers, so the rate is read at both ends.
_SIZES = (1_000, 1_000_000)
FREE = Price(0, 0)


@cache
def price_of(spec: str, given: Price | None = None) -> Price | None:
    """The price to reckon with: the one `given` by the user, else the model's highest listed rate, else None."""
    if given:
        return given
    provider, _, name = spec.partition(":")
    if is_embedded(spec) or (provider in PROVIDERS and PROVIDERS[provider].is_free(name)):
        return FREE
    return _listed_price(provider, name)


def _listed_price(provider: str, name: str) -> Price | None:
    from genai_prices import Usage, calc_price

    input_rates, output_rates = [], []
    for size in _SIZES:
        try:
            price = calc_price(Usage(input_tokens=size, output_tokens=size), name, provider_id=provider)
        except (LookupError, ValueError):
            return None
        input_rates.append(price.input_price * 10**6 / size)
        output_rates.append(price.output_price * 10**6 / size)
    return Price(float(max(input_rates)), float(max(output_rates)))

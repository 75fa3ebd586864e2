"""What a model can charge at most, by the table that genai-prices ships."""

from functools import cache
from itertools import product

from burnish.core.chat import Price
from burnish.models import is_embedded

FREE = Price(0, 0)
# Long prompts cost more with some providers, so the rate is read at both ends.
_SIZES = (1_000, 1_000_000)


@cache
def price_of(spec: str, given: Price | None = None) -> Price | None:
    """The price to reckon with: the one `given` by the user, else the model's highest listed rate, else None."""
    if given:
        return given
    provider, _, name = spec.partition(":")
    if is_embedded(spec) or (provider == "ollama" and "cloud" not in name):
        return FREE
    return _highest_price(provider, name)


def _highest_price(provider: str, name: str) -> Price | None:
    from genai_prices import Usage, calc_price

    input_rates, output_rates = [], []
    for size, written_to_cache in product(_SIZES, (False, True)):  # writing to a prompt cache costs extra
        usage = Usage(input_tokens=size, cache_write_tokens=size * written_to_cache, output_tokens=size)
        try:
            price = calc_price(usage, name, provider_id=provider)
        except (LookupError, ValueError):
            return None
        input_rates.append(price.input_price * 10**6 / size)
        output_rates.append(price.output_price * 10**6 / size)
    return Price(float(max(input_rates)), float(max(output_rates)))

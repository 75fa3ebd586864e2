"""The providers' listed prices, from the table that genai-prices ships."""

from functools import cache
from itertools import product

from burnish.core.chat import Price

# Long prompts cost more with some providers, so the rate is read at both ends.
_SIZES = (1_000, 1_000_000)


def cost_of(provider: str, name: str, read: int, cached: int, written: int) -> float | None:
    """What one reply cost at the listed rates. `cached` is how many of the tokens `read` came from a cache."""
    from genai_prices import Usage, calc_price

    if highest_price(provider, name) is None:
        return None
    usage = Usage(input_tokens=read, cache_read_tokens=min(cached, read), output_tokens=written)
    return float(calc_price(usage, name, provider_id=provider).total_price)


@cache
def highest_price(provider: str, name: str) -> Price | None:
    """The highest rates that the model can charge, or None where it is not listed."""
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

"""What a model can charge at most, from the table that genai-prices ships."""

from burnish.core.chat import Price

# Long prompts cost more with some providers, so the rate is read at both ends.
_SIZES = (1_000, 1_000_000)
FREE = Price(0, 0)


def price_of(spec: str) -> Price | None:
    provider, _, name = spec.partition(":")
    if provider == "local" or (provider == "ollama" and "cloud" not in name):
        return FREE
    from genai_prices import Usage, calc_price

    try:
        prices = [
            calc_price(Usage(input_tokens=size, output_tokens=size), name, provider_id=provider) for size in _SIZES
        ]
    except (LookupError, ValueError):
        return None
    rates = [
        (p.input_price * 10**6 / size, p.output_price * 10**6 / size) for p, size in zip(prices, _SIZES, strict=True)
    ]
    return Price(*(float(max(side)) for side in zip(*rates, strict=True)))

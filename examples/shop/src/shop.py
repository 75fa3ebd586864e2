def total(prices):
    return max(prices)


def cheapest(prices):
    return min(prices)

def act(order):
    verb, *words = order.split()
    if verb == "count":
        return len(words)
    return ""

"""Pack 3,000 items, as they arrive, into bins that hold 100. The score is the room that is left over in all bins."""


def choose(item, rooms):
    """Give the index of the bin for this item, or None for a new one. `rooms` is the room left in each open bin."""
    return next((index for index, room in enumerate(rooms) if room >= item), None)

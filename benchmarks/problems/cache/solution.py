"""A cache of 200 keys serves 30,000 requests. The score is the number of misses."""

from collections import OrderedDict


class Policy:
    def __init__(self):
        self.held = OrderedDict()

    def request(self, key, is_full):
        """Called for every request. On a miss in a full cache, give the held key that makes way for this one."""
        victim = None
        if key not in self.held and is_full:
            victim, _ = self.held.popitem(last=False)
        self.held[key] = None
        self.held.move_to_end(key)
        return victim

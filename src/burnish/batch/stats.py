"""Two pass rates on the same items, and how sure their difference is."""

import math
from dataclasses import dataclass

Z = 1.959964


@dataclass(frozen=True)
class Paired:
    """The number of items that both of two methods pass, that only one passes, and that neither passes."""

    both: int = 0
    first_only: int = 0
    second_only: int = 0
    neither: int = 0

    @property
    def items(self) -> int:
        return self.both + self.first_only + self.second_only + self.neither

    @property
    def rates(self) -> tuple[float, float]:
        """The pass rates of the first method and of the second."""
        return (self.both + self.first_only) / (self.items or 1), (self.both + self.second_only) / (self.items or 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the first rate less the second.

        Half an item is added to each count, so that a few items give a wide interval.
        """
        items, gained, lost = self.items + 2, self.first_only + 0.5, self.second_only + 0.5
        reach = Z * math.sqrt(gained + lost - (gained - lost) ** 2 / items)
        return max(-1.0, (gained - lost - reach) / items), min(1.0, (gained - lost + reach) / items)

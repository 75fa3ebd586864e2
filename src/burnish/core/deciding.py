"""A decision is a generator: it yields whatever it needs done, and is sent the answer. So it stays pure."""

from collections.abc import Generator
from typing import Any

from burnish.core.measuring import Question, T
from burnish.core.probes import ProbeQuestion
from burnish.core.review import ReviewRequest

Ask = Question | ReviewRequest | ProbeQuestion
Deciding = Generator[Ask, Any, T]
"""A `Measuring` that may also ask for a review, or about probes."""

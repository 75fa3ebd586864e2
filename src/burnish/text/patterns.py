"""Regular expressions that are compiled on first use.

Use `regex` in place of `re.compile` at the top of a module. There are some hundreds of such patterns, and a run uses
few of them, so compiling them all at import would slow every start.
"""

import re
from typing import cast


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(pattern, flags)`. Call its methods: `re.sub` and the like do not accept it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        """Fetch a method of the compiled pattern, and keep it so that later calls go straight to it."""
        if name.startswith("_"):
            raise AttributeError(name)
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method

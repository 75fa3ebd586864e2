"""Whether the elements of HTML or JSX open and close in order."""

from collections import Counter
from collections.abc import Iterable, Iterator

from burnish.text.formats.base import Fault


def faults(tags: Iterable[tuple[str, bool]]) -> Iterator[Fault]:
    """Yield a fault for each unpaired or badly nested tag. Each tag is a name, and whether it is a closing tag."""
    stack: list[str] = []
    depth: Counter[str] = Counter()
    unpaired, crossed = [], []
    for name, closes in tags:
        if not closes:
            stack.append(name)
            depth[name] += 1
        elif not depth[name]:
            unpaired.append(Fault(f"<{name}>", f"</{name}> closes nothing; keep its opening tag, or remove both"))
        else:
            depth[name] -= 1
            if stack[-1] != name:
                crossed.append(Fault("nesting", f"</{name}> comes before </{stack[-1]}>; close the inner one first"))
            _remove_last(stack, name)
    for name in stack:
        advice = f"close it with </{name}>, or write &lt; for a < that is text"
        unpaired.append(Fault(f"<{name}>", f"<{name}> is not closed; {advice}"))
    # Which elements cross cannot be told while one lacks an end.
    if unpaired:
        yield from unpaired
        crossed = [Fault("nesting", unpaired[0].reason, may_be_custom=True)]
    yield from crossed


def _remove_last(stack: list[str], name: str) -> None:
    at = len(stack) - 1
    while stack[at] != name:
        at -= 1
    del stack[at]

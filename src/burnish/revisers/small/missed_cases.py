"""Improve a prompt by adding the cases that it missed as worked examples.

Asked to better a prompt, a small model copies it. But it follows examples.
"""

from collections.abc import Sequence

from burnish.checks.suites.cases import slots_in
from burnish.core.findings.finding import SLOT, Miss
from burnish.core.history import Request, Revision

MOST, LONGEST = 4, 400
ALONE = "Reply with only the last answer,"
"""Starts the instruction to give a bare answer. Without it, a small model wraps its answer in a sentence."""


def showable(request: Request) -> list[Miss]:
    """The missed cases that are short enough to be examples."""
    misses = (defect.finding for defect in request.gradient if isinstance(defect.finding, Miss))
    return [
        miss for miss in misses if miss.given and miss.expected.strip() and len(miss.given + miss.expected) <= LONGEST
    ]


def show(request: Request, misses: Sequence[Miss]) -> Revision:
    """Add missed cases to the prompt as examples, one per expected answer, formatted like its input. Calls no model."""
    [(path, file)] = request.draft.files.items()
    slot = next(iter(slots_in(file.text, ["input"])), SLOT)
    method = file.text if slot in file.text else f"{file.text.rstrip()}\n\nInput: {slot}\n"
    start = method.rfind("\n", 0, method.rindex(slot)) + 1
    head, form = method[:start], method[start:].rstrip()
    form += "" if form.endswith(":") else "\nAnswer:"
    turn = (request.attempt - 1) * MOST % len(misses)
    shown = {miss.expected: miss for miss in reversed([*misses[turn:], *misses[:turn]]) if miss.given not in head}
    examples = [f"{form.replace(slot, m.given)} {m.expected}\n\n" for m in [*shown.values()][-MOST:]]
    words = max(len(miss.expected.split()) for miss in misses)
    if ALONE not in head:
        length = "one word" if words == 1 else f"at most {words} words"
        head += f"{ALONE} in {length}, and nothing else. Examples:\n\n"
    text = head + "".join(examples) + form + method[len(method.rstrip()) :]
    return Revision(request.draft.with_texts({path: text}) if examples else request.draft)

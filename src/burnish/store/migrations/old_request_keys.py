"""Find the replies that stores up to format 5, and batches begun with them, recorded.

Resuming measures a finished round's drafts again, so without these its critic or its cases would be paid for twice. A
key is a digest, and so cannot be rewritten when a store is opened.
"""

import hashlib
import re

from burnish.core.chat import Prompt

_FIELDS = "output_limit", "temperature", "attempt", "frame", "schema", "least_output", "sample"
# A key held a critic's or a reviser's role, and not the guidance that follows it.
_GUIDANCE = re.compile(r'(?s)(?:\n\nGive each failure an "intent"| To tell the user of a false alarm).*')


def old_request_key(model: str, prompt: Prompt) -> str:
    messages = [f"Message(role={each.role!r}, text={_GUIDANCE.sub('', each.text)!r})" for each in prompt.messages]
    listed = ", ".join(messages) + ("," if len(messages) == 1 else "")
    rest = ", ".join(f"{name}={getattr(prompt, name)!r}" for name in _FIELDS)
    request = f"({model!r}, Prompt(messages=({listed}), {rest}))"
    return hashlib.sha256(request.encode("utf-8", "backslashreplace")).hexdigest()

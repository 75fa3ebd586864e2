"""The exit statuses."""

PASSED, BLOCKED, BAD_USAGE, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def status_of(stop: str, *, passed: bool) -> int:
    """The exit status of a run that ended in this way."""
    return {"interrupted": INTERRUPTED, "error": FAILED, "unverified": FAILED}.get(stop, PASSED if passed else BLOCKED)

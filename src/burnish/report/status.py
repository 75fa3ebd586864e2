"""The exit statuses."""

PASSED, BLOCKED, BAD_USAGE, FAILED, INTERRUPTED = 0, 1, 2, 3, 130

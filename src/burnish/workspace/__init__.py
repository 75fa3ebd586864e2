"""The user's project and files, the work copy, and the child processes that run confined in it."""

"""A coding agent, any other command, or a Python function as the reviser."""

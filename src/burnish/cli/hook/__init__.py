"""The hook that vets a coding agent's work when the agent stops."""

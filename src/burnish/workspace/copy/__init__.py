"""The copy of the project in which checks and agents run."""

"""A suite of cases as the check of a prompt."""

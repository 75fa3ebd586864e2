"""Run the checks on a draft, each no more than it must, and make sure that their verdicts count."""

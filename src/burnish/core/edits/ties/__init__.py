"""Find the ties between a candidate's hunks."""

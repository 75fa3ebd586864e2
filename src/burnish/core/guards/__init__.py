"""Guards: rules that refuse an edit from its text alone, before any check runs."""

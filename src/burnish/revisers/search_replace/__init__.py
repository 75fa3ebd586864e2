"""Have a model make search-and-replace edits, for findings that have no place."""

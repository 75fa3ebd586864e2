"""What checks say of a draft, and how two measured drafts compare."""

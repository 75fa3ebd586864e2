"""The options of a run: declared once, checked, resolved into a configuration, and stored."""

"""Works inside the user's Python: runs only the chosen tests, names unittest's, and records the statements that ran.

This package is copied to the work copy's own files, and runs there under another name. So its imports are relative,
and it uses nothing else of Burnish and nothing newer than Python 3.9. Every Python that a command starts pays for what
`startup.py` imports.
"""

"""Works inside the user's Python: runs only the chosen tests, names unittest's, and records the statements that ran.

This package is copied to the work copy's own files, and runs there under another name. So its imports are relative,
and it uses nothing else of Burnish and nothing newer than Python 3.9. Every Python that a command starts pays for what
`startup.py` imports.

It is a `sitecustomize` module, which puts a mark before each statement of a changed file as that is loaded. Its limits:

- Code that runs only in a child process out of its reach, or from an installed copy, seems never to have run.
- A file that runs through `runpy.run_path`, or a loader that rewrites it as pytest's does, is not measured.
- What runs at import or in a shared fixture belongs to no one test, and what fills a cache only to the first test.
- On Python 3.9 the command's own coverage can rise a little, since a `break` that was jumped over is then seen to run.
"""

"""Records the lines that each test runs.

This package is copied to the work copy's own files, and runs in the user's interpreter under another name. So its
imports are relative, and it uses nothing else of Burnish. `plan.json`, beside it, says what to record.
"""

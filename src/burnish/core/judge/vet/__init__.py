"""Vetting gives each edit of somebody else's diff a verdict, with its evidence. It keeps and drops nothing itself.

The ratchet asks which edits are worth keeping. Vetting asks only what each one does, so no guard applies, tests and
settings may change, and an edit that no check notices is reported as that.

1. **Read** (`weakening`, `altered_tests`). Some edits weaken the checks on their face: a new suppression, a deleted
   test, a loosened setting.
2. **Blame** (`harm_kinds`). The diff is measured whole. Tests that no longer run, and then all other harm, are traced
   to their edits by bisection.
3. **Try the tests alone** (`harm_kinds`). A failing test that passes once the tests alone are changed has had its
   expectation fitted to the code.
4. **Credit** (`judge/credit.py`). Edits are taken out of the harmless rest. If a check then does worse, the edit
   fixes something. Otherwise it is unmeasured.

`verdicts` runs those steps, and puts what they found into words.
"""

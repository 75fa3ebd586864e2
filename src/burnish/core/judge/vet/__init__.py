"""Vetting gives each edit of somebody else's diff a verdict, with its evidence. It keeps and drops nothing itself.

The ratchet asks which edits are worth keeping. Vetting asks only what each one does, so no guard applies, tests and
settings may change, and an edit that no check notices is reported as that.

1. **Measure** the diff whole, with the coverage of its changed lines.
2. **Run the old tests on the new code** (`old_tests`). One that fails there shows a change of behaviour. Unless a new
   test pins that change down, whatever hides the failure weakens the checks.
3. **Blame** (`harm_kinds`). Tests that no longer run, and then all other harm, are traced to their edits by bisection.
   With `--probe`, the other edits are then probed (`judge/probing/`).
4. **Look for other weakening** (`weakening`, `altered_tests`): a lost test or assertion, a loosened setting, a
   suppression that a check heeds, a failing test that was fitted to the code.
5. **Take each edit out alone** (`absence`), or empty its new functions, for as long as there is time. If a check then
   does worse, the edit is needed. Otherwise it is unmeasured.

`evidence` runs those steps, and keeps what each has found. `verdicts` puts that into words, at any point on the way.
"""

"""The ratchet decides which of a candidate's edits to keep. The best draft only ever moves up.

Checks see a small part of what a program does. A needless edit that is kept shows in the diff, and a needed one
that is dropped does not. So dropping needs evidence, and keeping does not.

1. **Cut** (`core/offer.py`). The candidate is cut into hunks, and hunks that belong together are tied into edits. From
   here on an edit is kept whole or dropped whole.
2. **Guard** (`core/guards/`). Some edits are refused before any check runs, such as a new `noqa`. Others
   raise a doubt, such as a deleted statement, which a finding's intent or `--allow` clears. Where a critic or a
   person asked for changes to a document, the critic reviews each (`reviewing`), and that settles its doubts.
3. **Drop what harms** (`judge/blame.py`). The rest is measured whole. If something that passed now fails, the
   edits that cause it are found and dropped.
4. **Drop what nothing asked for** (`judge/credit.py`), unless the candidate reaches far: it changes code, and
   improves a finding that has no place, such as a failing test. Such a fix can need a change anywhere, so all of it
   is kept and doubts are waived.
5. **Explain** (`explain`). Every edit gets a verdict and a reason.
6. **Probe** (`probed`). An edit that changes a result unasked is dropped, unless it is part of a fix.

`selection` holds the rule of steps 3 and 4, and `decide` the order of the passes. A prompt with a suite of cases
is judged whole instead (`prompts`).

An example. ruff flags `x == None` in `f` and in `g`, and the tests pass. A candidate adds `import operator`,
writes `operator.is_(x, None)` in `f` and `x is not None` in `g`, and renames a local in `h`. That is four edits,
and the one in `f` needs the import. Measured whole, `test_g` fails. Its traceback names `g`, so the first trial
leaves that edit out, and passes: `g` is harmful. The edit in `f` touches a finding that is now cleared, so it
stays, with its import. The one in `h` touches none and no check fails without it, so it goes.
"""

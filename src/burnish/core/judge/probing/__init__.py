"""Probes show what an edit changes where no test looks. A model proposes inputs, and only running them says anything.

1. **Choose** (`choosing`) the edits that may change what runs, and have probes written for them.
2. **Compare** (`results`). Each probe runs on both versions. One that differs runs again, on each in turn. The words
   that a version does not repeat, such as an address or a time, are left out of its result.
3. **Trace** (`as_check`). The probes that still differ become a suite whose tests expect the old results. So
   `judge/blame.py` finds the edit behind each, as it does for any test.
4. **Review.** The critic says which differences were asked for.

`examination` runs those steps. What follows from an unasked difference is for `ratchet/` and `vet/` to say. A probe
that agrees proves little, and changes no verdict.
"""

"""Gather evidence on edits, by having subsets of them measured. `ratchet/` and `vet/` are the two policies over it.

- `trials` has a subset measured: none twice, and each by as few checks as will answer the question.
- `harm` compares a trial with the base, and lists what got worse.
- `blame` finds the edits that cause a harm, by bisection.
- `credit` finds the edits without which a check does worse, by taking them out.
- `wording` puts that evidence into the sentence that the user reads.

Everything here is pure. A function that needs a draft measured yields a question, and is sent the answer.
"""

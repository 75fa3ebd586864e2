"""Gather evidence on edits by measuring subsets of them. `ratchet/` and `vet/` are the two policies over it."""

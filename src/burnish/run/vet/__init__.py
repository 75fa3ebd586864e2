"""`vet`: read a diff from git, have the core judge it, and record the result."""

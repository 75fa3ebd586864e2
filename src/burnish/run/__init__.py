"""One run of `refine` or `vet`: its options, its inputs, the parts that the loop needs, its record and its summary."""

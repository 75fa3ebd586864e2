"""Read and compare text: drafts, diffs, code, prose and structured data. Nothing here does input or output."""

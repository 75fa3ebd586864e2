"""Read the output of test runners. Each module is one format."""

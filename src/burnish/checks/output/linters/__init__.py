"""Read the output of linters, type checkers and compilers. Each module is one format."""

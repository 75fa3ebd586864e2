"""Run users' commands and functions, confined and within limits."""

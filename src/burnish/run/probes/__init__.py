"""Have a model write probes, and run them. What to run and what follows is for `core/judge/probing/`."""

"""The command line: flags, settings files, and what is shown."""

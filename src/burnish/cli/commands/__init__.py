"""One module for each command of `burnish`."""

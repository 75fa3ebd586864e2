"""What the commands of `burnish` do, with related ones in one module. `cli/main.py` declares their arguments."""

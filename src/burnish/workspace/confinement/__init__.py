"""Keep what a model wrote from the network, the user's secrets and every file outside the work copy.

`policy.py` says what a command may do. `mechanisms.py` finds what this machine has to hold it to that, and
`enclosing.py` puts the two together for one command in one work copy.
"""

"""Many items, each through the one loop, on this machine or on a cluster."""

"""A batch whose items come from a CSV table, and whose results go into one."""

"""Shell commands as checks: finding them in a project, and running one."""

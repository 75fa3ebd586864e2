"""The command line: flags, settings files and the commands, with the MCP server and the hook for coding agents."""

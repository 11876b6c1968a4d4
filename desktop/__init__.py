"""The processes: tray, scheduler, command line, MCP server and hook."""

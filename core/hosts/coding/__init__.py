"""What the coding agents share: hooks in a JSON file, an MCP registration, and a project for each thread."""

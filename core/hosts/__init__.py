"""A transcript reader and a connector for each agent host."""

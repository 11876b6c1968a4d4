"""Markdown files as memory: which to read, their passages and their layers."""

"""SQLite and files: where memory is kept."""

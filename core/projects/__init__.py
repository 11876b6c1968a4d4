"""Projects: which one a folder belongs to, where each session left off, and what a new session opens with."""

"""The nightly job: hot memory, archives and git history."""

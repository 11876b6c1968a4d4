"""Whole errands that cross rooms: save, night, forget, backup and restore, export."""

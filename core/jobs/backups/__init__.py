"""Copies of the database, restoring one, and recovery from a damaged database."""

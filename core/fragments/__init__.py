"""Fragments, their revisions and strength, and synonyms."""

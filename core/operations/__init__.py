"""The public verbs, one file a noun."""

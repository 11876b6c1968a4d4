"""Finding the right memory."""

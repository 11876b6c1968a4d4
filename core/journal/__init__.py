"""Every message, word for word, with its thread's counters."""

"""Erasing for good, from everything that memtray owns."""

"""Everything that memtray holds, as files that people can read and memtray can import."""

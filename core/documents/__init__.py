"""The Markdown that people, hosts and memtray write, as passages that can be searched. Reading changes nothing."""

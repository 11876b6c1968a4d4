"""Facts: the one record of each thing that memtray believes. Users and agents know them as fragments."""

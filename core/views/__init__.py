"""Every Markdown line that memtray writes or takes back, and the git history of those files."""

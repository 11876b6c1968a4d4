"""Opening whatever search found, and erasing it for good."""

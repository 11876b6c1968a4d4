"""One recipe for each installer, and what they share."""

"""The local web UI and the JSON API."""

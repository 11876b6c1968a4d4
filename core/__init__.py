"""What memory is, with no front end."""

__version__ = "0.1.0"

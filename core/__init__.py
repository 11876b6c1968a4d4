"""What memory is, with no front end."""

__version__ = "0.2.0"

"""Desktop notifications: which events make one, what it says, and how it is shown."""

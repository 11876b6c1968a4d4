"""Picking out what is worth keeping from messages."""

"""From a conversation to saved memory: the journal, triggers, saves and daily notes."""

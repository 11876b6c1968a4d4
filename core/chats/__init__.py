"""Other people's chats: ids, files, routing and loop rules."""

"""The operations that every host offers as tools."""

FRAGMENT_AND_SYNONYM_TOOLS = (
    *(f"memory_fragment_{verb}" for verb in ("add", "search", "view", "update", "delete", "stats", "compact")),
    *(f"synonym_map_{verb}" for verb in ("view", "add", "update", "delete")),
)

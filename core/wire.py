"""How a call travels between processes. The hook imports this, so it stays light."""

import json
import re
from typing import Any

from core.errors import UserError

# With this header, holding a percent-encoded scope, the caller is an agent bound to that scope.
AGENT_HEADER = "X-Memtray-Agent-Scope"


def read_arguments(body: bytes | str) -> dict[str, Any]:
    """Read an operation's arguments. Nothing at all is an empty object."""
    try:
        arguments = json.loads(body) if body.strip() else {}
        # JavaScript cuts emoji in half, and SQLite refuses the halves.
        if re.search(
            rb"(?i)\\ud[89a-f]|\xed[\xa0-\xbf]",
            body if isinstance(body, bytes) else body.encode(errors="surrogatepass"),
        ):
            arguments = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise UserError("The arguments are not valid JSON: {reason}", "Send one JSON object.", reason=error) from None
    if not isinstance(arguments, dict):
        raise UserError("The arguments are not a JSON object.", "Send one JSON object.")
    return arguments

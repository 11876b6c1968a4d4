"""Stands in for `openclaw --version` and `openclaw config patch --file FILE`."""

import json
import os
import sys
from pathlib import Path


def patched(base, patch):
    if not isinstance(patch, dict):
        return patch
    joined = (base or {}) | {key: patched((base or {}).get(key), value) for key, value in patch.items()}
    return {key: value for key, value in joined.items() if value is not None}


if __name__ == "__main__":
    if sys.argv[1] == "--version":
        print("OpenClaw 2026.9.6 (eb377ac)")
    elif "OPENCLAW_CONFIG_READONLY" in os.environ:
        sys.exit("The config is read-only.")
    else:
        config = Path(os.environ["OPENCLAW_CONFIG_PATH"])
        config.write_text(json.dumps(patched(*(json.loads(path.read_text()) for path in (config, Path(sys.argv[-1]))))))

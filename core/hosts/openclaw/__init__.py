"""OpenClaw, and clawdbot before it."""

from collections.abc import Mapping
from pathlib import Path

from core.chats.ids import WHATSAPP
from core.chats.owners import set_owner_scopes
from core.errors import UserError
from core.hosts.connections import Connection
from core.hosts.host import Change, Host
from core.hosts.intake import Intake
from core.hosts.openclaw import config, exposures, installing, plugin
from core.hosts.openclaw.senders import Owners
from core.hosts.openclaw.transcript_database import DATABASE, DATABASES, read_database
from core.hosts.openclaw.transcript_files import INDEX, read_index, read_transcript
from core.library import Library
from core.views import overflow


class OpenClaw(Host):
    name, title = "openclaw", "OpenClaw"
    patterns = (
        *(f"agents/*/sessions/{name}" for name in ("*.jsonl.reset.*", "*.jsonl.deleted.*", "*.jsonl", INDEX)),
        DATABASES,
        f"{DATABASES}-wal",
    )
    tools = plugin.TOOLS

    def locate(self, environ: Mapping[str, str]) -> Path:
        return config.state_folder(environ)

    def read(self, intake: Intake, path: Path) -> None:
        if path.name.startswith(DATABASE):
            read_database(intake, path.with_name(DATABASE))
        elif path.name == INDEX:
            read_index(intake, path)
        else:
            read_transcript(intake, path)

    def install(self, library: Library, connection: Connection) -> list[Change]:
        return installing.install(library, connection)

    def uninstall(self, library: Library, connection: Connection) -> list[Change]:
        return installing.uninstall(library, connection)

    def other_paths(self, connection: Connection, environ: Mapping[str, str]) -> dict[str, str]:
        return {"config": str(config.config_path(connection, environ))}

    def inspect(self, library: Library, connection: Connection) -> list[UserError]:
        return list(exposures.exposures(library, connection))

    def suggest_owner_ids(self, library: Library, connection: Connection) -> list[str]:
        return config.marked_owners(config.read_config(config.config_path(connection, library.environ)))

    def advice(self, library: Library, connection: Connection) -> list[str]:
        _ = library.translate
        return [_("Keep memtray running. If OpenClaw's gateway is running, restart it: `openclaw gateway restart`.")]

    def tend(self, library: Library, connection: Connection) -> None:
        settings = config.read_config(config.config_path(connection, library.environ))
        set_owner_scopes(library, Owners(connection.owner_ids).scopes([WHATSAPP, *config.channels(settings)]))
        limit = config.setting(settings, "agents.defaults.bootstrapMaxChars")
        overflow.note_host_limit(library, limit if isinstance(limit, int) and limit > 0 else overflow.USUAL_LIMIT)
        exposures.withdraw_if_unguarded(library, connection)


HOST = OpenClaw()

"""Settings, starting at login, backups, export and Quit."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path

from flask import Blueprint, Response, render_template, request, url_for

from core import __version__
from core.errors import UserError
from core.operations.registry import Result
from core.problems import as_user_errors
from webui.current import autostart, call, library, quit_app
from webui.current import translate as _
from webui.forms import lines_in, typed
from webui.replies import Undo, done
from webui.scratch import scratch_folder

blueprint = Blueprint("settings", __name__, url_prefix="/settings")
_REDRAW_EVERYTHING = ("general.language", "general.theme")
_CHUNK_BYTES = 2**16


@blueprint.get("")
def page() -> str:
    listed = call("settings_view")
    by_section = groupby(listed["settings"], lambda setting: setting["name"].partition(".")[0])
    sections = {section: list(settings) for section, settings in by_section}
    at_login = login.is_enabled() if (login := autostart()) else None
    file = {name: listed[name] for name in ("path", "problems")}
    return render_template("settings/options.html", sections=sections, at_login=at_login, **file)


@blueprint.get("/data")
def data() -> str:
    backups = call("backup_list")["backups"]
    places = {"home": library().places.home, "workspace": library().workspace}
    return render_template("settings/data.html", backups=backups, **places, version=__version__)


@blueprint.post("/change/<name>")
def change(name: str) -> Response:
    setting: Result = next((each for each in call("settings_view")["settings"] if each["name"] == name), {})
    call("settings_update", changes={name: _typed_value(setting)})
    response = done(_("Saved. It takes effect when memtray next starts." if name == "general.port" else "Saved."))
    if name in _REDRAW_EVERYTHING:
        response.headers["HX-Refresh"] = "true"
    return response


@blueprint.post("/reset")
def reset() -> Response:
    call("settings_update", changes={typed("name"): None})
    return done(_("Saved."))


def _typed_value(setting: Result) -> object:
    text = typed("value").strip()
    match setting.get("type"):
        case "boolean":
            return bool(text)
        case "array":
            return lines_in(text)
        case "integer" | "number":
            return _number(text, setting)
    return text


def _number(text: str, setting: Result) -> float:
    low, high = setting.get("minimum", 0), setting.get("maximum")
    try:
        value = int(text) if setting["type"] == "integer" else float(text)
    except ValueError:
        raise UserError(
            "That is not a whole number." if setting["type"] == "integer" else "That is not a number.",
            "The default is {default}.",
            default=setting["default"],
        ) from None
    if high is None and value < low:
        raise UserError("That is too small.", "Give {low} or more.", low=low)
    if high is not None and not low <= value <= high:
        raise UserError("That is out of range.", "Give a number from {low} to {high}.", low=low, high=high)
    return value


@blueprint.post("/login")
def start_at_login() -> Response:
    if not (login := autostart()):
        raise UserError("This memtray cannot start at login.", "Run `memtray autostart` instead.")
    with as_user_errors():
        (login.enable if "value" in request.form else login.disable)()
    return done(_("Saved."))


@blueprint.post("/backup")
def backup() -> Response:
    return done(_("Backed up as {name}.", name=call("backup")["name"]))


@blueprint.post("/restore")
def restore() -> Response:
    result = call("restore", name=typed("name"))
    undo = Undo(url_for(".restore"), {"name": result["undo"]})
    return done(_("Restored the backup {name}.", name=result["restored"]), undo=undo)


@blueprint.post("/export")
def export() -> Response:
    name = f"memtray-{library().clock.today()}.zip"
    with as_user_errors(), ExitStack() as cleanup:
        path = Path(cleanup.enter_context(scratch_folder(library())), name)
        call("export", path=str(path))
        chunks: Iterator[bytes] = iter(partial(cleanup.enter_context(path.open("rb")).read, _CHUNK_BYTES), b"")
        headers = {"Content-Disposition": f"attachment; filename={name}", "Content-Length": str(path.stat().st_size)}
        response = Response(chunks, mimetype="application/zip", headers=headers)
        response.call_on_close(cleanup.pop_all().close)
    return response


@blueprint.post("/quit")
def stop() -> Response:
    quit_app()
    return Response(render_template("replies/goodbye.html"), headers={"HX-Retarget": "body"})

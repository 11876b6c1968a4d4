"""Import by upload or path. The browser sends a file once for the preview and again to import it, so no copy waits."""

import re
from functools import partial
from pathlib import Path

from flask import Blueprint, Response, make_response, render_template, request, url_for

from core import limits
from core.errors import UserError
from core.importers import wording
from core.operations.registry import Result
from core.problems import as_user_errors
from webui.current import call, library
from webui.current import translate as _
from webui.replies import Undo, done
from webui.scratch import scratch_folder
from webui.wording import number

blueprint = Blueprint("importing", __name__, url_prefix="/import")
_NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.+$')


@blueprint.post("")
def upload() -> Response:
    request.max_content_length = limits.IMPORT_BYTES
    form, name = request.form, _name()
    # What the user confirms must be what they were shown.
    previewed = f"{name}\t{form.get('scope', '')}"
    if "confirmed" not in form or form.get("previewed") != previewed:
        return _preview(_import(name, dry_run=True), name, previewed)
    # Marking the questions `required` would keep the browser from sending another file for a preview.
    if not all(map(form.get, form.getlist("asks"))):
        return _preview(_import(name, dry_run=True), name, previewed, unanswered=True)
    result = _import(name, **{option: form.get(option) for option in ("date_order", "confirm", "lift_bar")})
    counts = {count: number(result[count]) for count in ("imported", "duplicates")}
    where = wording.destinations(_, result)
    details = [_("Went to {destinations}", destinations=where)] if where else []
    details += wording.omissions(_, result)
    way_back = Undo(url_for(".undo"), {"id": result["id"]}) if "id" in result else None
    return done(_("Imported: {imported}. Already here: {duplicates}.", **counts), details=details, undo=way_back)


@blueprint.post("/undo")
def undo() -> Response:
    undone = call("import_undo", id=request.form.get("id"))
    return done(_("The import is undone."), details=list(wording.removals(_, undone)))


@blueprint.app_template_global()
def recent_imports() -> list[Result]:
    return [each | {"where": wording.destinations(_, each)} for each in call("import_list")["imports"]]


@blueprint.get("/progress")
def progress() -> str:
    return render_template("replies/import_progress.html", **call("import_progress"))


def _preview(plan: Result, name: str, previewed: str, unanswered: bool = False) -> Response:
    said = {
        "unanswered": unanswered,
        "destinations": wording.destinations(_, plan),
        "people": wording.listed(_, plan.get("senders", [])),
        "omissions": list(wording.omissions(_, plan)),
        "speaker": partial(wording.speaker, _),
    }
    return make_response(
        render_template("replies/import_preview.html", plan=plan, name=name, previewed=previewed, **said)
    )


def _name() -> str:
    """The path that was typed, or else the upload's name, which is kept as it is all that names an exported chat."""
    file = request.files.get("file")
    if name := _typed_path() or _NOT_IN_A_FILE_NAME.sub("_", (file.filename if file else "") or ""):
        return name
    raise UserError("No file was chosen.", "Drop one here, or click to choose it.")


def _typed_path() -> str:
    # Windows' "Copy as path" adds the quotes.
    return request.form.get("path", "").strip().strip('"')


def _import(name: str, **options: object) -> Result:
    options |= {option: request.form.get(option) or None for option in ("scope", "year", "calendar")}
    if _typed_path():
        return call("import", path=name, **options)
    with as_user_errors(), scratch_folder(library()) as folder:
        request.files["file"].save(path := Path(folder, name))
        try:
            return call("import", path=str(path), **options)
        except UserError as error:
            error.values = {key: name if str(value) == str(path) else value for key, value in error.values.items()}
            raise

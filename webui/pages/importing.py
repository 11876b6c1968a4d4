"""Import by upload. The browser sends the file once for the preview and again for the import, so no copy waits."""

import re
from pathlib import Path

from flask import Blueprint, Response, make_response, render_template, request

from core import limits
from core.errors import UserError
from core.operations.registry import Result
from core.problems import as_user_errors
from webui.current import call, library
from webui.current import translate as _
from webui.replies import done
from webui.scratch import scratch_folder
from webui.wording import number

blueprint = Blueprint("importing", __name__, url_prefix="/import")
_NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.+$')


@blueprint.post("")
def upload() -> Response:
    request.max_content_length = limits.IMPORT_BYTES
    if "confirmed" not in request.form:
        return make_response(render_template("replies/import_preview.html", plan=_import(dry_run=True)))
    result = _import(date_order=request.form.get("date_order"))
    counts = {name: number(result[name]) for name in ("imported", "duplicates")}
    return done(_("Imported: {imported}. Already here: {duplicates}.", **counts))


@blueprint.get("/progress")
def progress() -> str:
    return render_template("replies/import_progress.html", **call("import_progress"))


def _import(**options: object) -> Result:
    file = request.files.get("file")
    if not file or not file.filename:
        raise UserError("No file was chosen.", "Drop one here, or click to choose it.")
    # The name is kept, as it is all that names an exported chat.
    name = _NOT_IN_A_FILE_NAME.sub("_", file.filename)
    with as_user_errors(), scratch_folder(library()) as folder:
        file.save(path := Path(folder, name))
        try:
            return call("import", path=str(path), scope=request.form.get("scope") or None, **options)
        except UserError as error:
            error.values = {key: name if str(value) == str(path) else value for key, value in error.values.items()}
            raise

"""Fetching and upgrading the encoder, against servers of the test's own."""

import shutil
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

import pytest

from core.errors import UserError
from core.library import Library
from core.models import model_files as files
from core.models.model import Model
from tests.support import ROOT


class WrongFiles(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        for name, value in {"ETag": '"1"', "X-Repo-Commit": files.REVISION, "Content-Length": "5"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"wrong")

    def log_message(self, *_):
        pass


class SocksProxy(WrongFiles):
    """Accepts a SOCKS5 connection, then answers as the hub itself."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.server.asked.append(f"socks {self.rfile.read(10)[4:8].hex()}")
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


class Missing(WrongFiles):
    def do_HEAD(self):
        self.send_error(404)


@contextmanager
def serving(handler):
    with TCPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.place = [], f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def prepare(environ, tmp_path):
    def prepare(**settings):
        direct = {name: value for name, value in environ.items() if not name.upper().endswith("_PROXY")}
        direct |= {"MEMTRAY_SEMANTIC": "1", "MEMTRAY_MODEL_DIR": str(tmp_path / "model")}
        with closing(Library(direct | settings)) as library, pytest.raises(UserError) as raised:
            library.part(Model).prepare()
        return raised.value.describe()

    return prepare


def test_the_pinned_revision_is_asked_of_the_mirror_and_a_wrong_file_is_thrown_away(prepare, tmp_path):
    with serving(WrongFiles) as hub:
        assert "wrong checksum" in prepare(HF_ENDPOINT=f"http://{hub.place}")["error"]
    assert f"/{files.REPOSITORY}/resolve/{files.REVISION}/{files.TOKENIZER}" in hub.asked
    assert not list(tmp_path.rglob(files.TOKENIZER))


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_the_download_goes_through_a_socks_proxy(prepare, scheme):
    with serving(Missing) as hub, serving(SocksProxy) as proxy:
        failure = prepare(HF_ENDPOINT=f"http://{hub.place}", ALL_PROXY=f"{scheme}://{proxy.place}")
    assert "wrong checksum" in failure["error"]
    assert proxy.asked[0] == "socks 7f000001"


def test_a_failed_download_names_the_mirror_and_the_proxy(prepare):
    with serving(Missing) as hub:
        failure = prepare(HF_ENDPOINT=f"http://{hub.place}")
    assert "HF_ENDPOINT" in failure["error"] and "ALL_PROXY" in failure["error"] and "SOCKS" in failure["hint"]


@pytest.mark.parametrize(
    ("names", "message"), [(files.OUTDATED, "an earlier memtray"), (files.SHA256, "is not that of ibm-granite")]
)
def test_a_named_folder_with_another_model_is_explained_and_left_alone(prepare, tmp_path, names, message):
    (tmp_path / "model").mkdir()
    for name in names:
        (tmp_path / "model" / name).write_text("old")
    assert message in prepare()["error"]
    assert all((tmp_path / "model" / name).read_text() == "old" for name in names)


def test_memtrays_own_folder_is_upgraded(encoder_on, environ):
    del environ["MEMTRAY_MODEL_DIR"]
    with closing(Library(environ)) as library:
        model = library.part(Model)
        model.folder.mkdir(parents=True)
        for name in files.OUTDATED:
            (model.folder / name).write_text("old")
        assert model.encoder is None
        model.prepare()
        assert model.encoder.vector("tea").shape == (files.DIMENSIONS,)
        assert {path.name for path in model.folder.glob("[!.]*")} == set(files.PREPARED)
        shutil.rmtree(model.folder)


def test_onnxruntime_is_imported_in_one_place_with_its_telemetry_off(environ):
    sources = [path for package in ("core", "desktop", "webui") for path in (ROOT / package).rglob("*.py")]
    assert [path.name for path in sources if "import onnxruntime" in path.read_text("utf-8")] == ["runtime.py"]
    watch = (
        "import os, sys; seen = []; sys.addaudithook(lambda event, about: event == 'import' and "
        "about[0] == 'onnxruntime' and seen.append(os.environ.get('ORT_DISABLE_TELEMETRY')));"
        "import core.models.preparing; print(seen)"
    )
    ran = subprocess.run([sys.executable, "-c", watch], cwd=ROOT, env=environ, capture_output=True, text=True)
    assert ran.stdout == "['1']\n"

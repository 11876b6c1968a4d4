"""memtray as pip installs it, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support import ROOT, Program, require


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("memtray-*.whl"))


def git_url(folder):
    require("git")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_runs_from_a_folder_with_a_core_of_its_own(source, environ, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "venv", "platbase": tmp_path / "venv"})
    pip("--python", shutil.which("python", path=paths["scripts"]), "install", "--no-deps", source(tmp_path))
    # Lends the dependencies. It does not lend the checkout, as a .pth file's own .pth files are not read.
    (tmp_path / paths["purelib"] / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (tmp_path / "project" / "core").mkdir(parents=True)
    (tmp_path / "project" / "core" / "__init__.py").write_text("raise SystemExit('the wrong core')")
    with Program(environ, tmp_path / "project", shutil.which("memtray", path=paths["scripts"])) as program:
        program.start().api("record", messages=[{"text": "记住周五和供应商开会", "thread": "t"}])
        assert program.api("save")["fragments"] == 1
        assert "供应商" in program.run("search", "开会").stdout
        assert "正在运行" in program.run("status", LANG="zh_CN.UTF-8").stdout
        status, page, _ = program.request("GET", "/", headers={"Authorization": f"Bearer {program.info['token']}"})
        assert (status, "供应商" in page.decode()) == (200, True)

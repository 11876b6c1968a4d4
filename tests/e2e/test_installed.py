"""memtray as pip installs it, away from the checkout."""

import pytest

from tests.support import ROOT, Program, install, require, wheel


def git_url(folder):
    require("git")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_runs_from_a_folder_with_a_core_of_its_own(source, environ, tmp_path):
    installed = install(source(tmp_path), tmp_path / "venv")
    (tmp_path / "project" / "core").mkdir(parents=True)
    (tmp_path / "project" / "core" / "__init__.py").write_text("raise SystemExit('the wrong core')")
    with Program(environ, tmp_path / "project", installed) as program:
        program.start().api("record", messages=[{"text": "记住周五和供应商开会", "thread": "t"}])
        assert program.api("save")["fragments"] == 1
        assert "供应商" in program.run("search", "开会").stdout
        assert "正在运行" in program.run("status", LANG="zh_CN.UTF-8").stdout
        status, page, _ = program.request("GET", "/", headers={"Authorization": f"Bearer {program.info['token']}"})
        assert (status, "供应商" in page.decode()) == (200, True)
